#include "model/export/export_content.h"

#include "model/base/text.h"
#include "model/reports/gaps/idle_gaps.h"
#include "model/scope/slice_scope.h"
#include "model/sql/schema.h"
#include "model/trace/arguments.h"

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

bool keepsAllButRanks(Scope scope)
{
    scope.ranks.clear();
    return scope == Scope();
}

void rewriteTexts(Column& column, std::function<std::string(std::string_view)> rewrite)
{
    column.cell
        = [cell = column.cell, rewrite = std::move(rewrite), last = std::make_shared<std::string>()](std::size_t row) {
              const Cell value = cell(row);
              const auto* text = std::get_if<std::string_view>(&value);
              return text != nullptr ? toCell(*last = rewrite(*text)) : value;
          };
}

void anonymiseColumn(Column& column, std::string_view table, const Anonymiser& anonymiser)
{
    constexpr std::array<std::string_view, 4> names{"name", "op", "event_name", "llo_scopes"};
    constexpr std::array<std::string_view, 6> texts{
        "process", "message", "cause", "details", "source_info", "source_call_stack"};
    if (column.type == ColumnType::Path) {
        rewriteTexts(column, [&anonymiser](std::string_view text) { return anonymiser.textAboutFiles(text); });
    } else if (column.name == "args") {
        rewriteTexts(column, [&anonymiser](std::string_view json) { return anonymiser.record(json); });
    } else if (std::ranges::count(texts, column.name) > 0 || (table == "tracks" && column.name == "name")) {
        rewriteTexts(column, [&anonymiser](std::string_view text) { return anonymiser.text(text); });
    } else if (std::ranges::count(names, column.name) > 0) {
        rewriteTexts(column, Anonymiser::name);
    }
}

} // namespace

ExportContent::ExportContent(SelectionPtr selection)
    : m_selection(std::move(selection))
    , m_isWhole(keepsAllButRanks(m_selection->scope))
    , m_anonymiser(*m_selection)
    , m_slices(slicesInScope(m_selection))
{
    if (!m_isWhole) {
        dropOtherCompilations();
    }
    if (m_selection->keptTimes) {
        addHostEventsOfGaps();
    }
    findShownTracks();
}

Table ExportContent::table(std::string_view name) const
{
    const std::vector<SqlTable> tables = sqlTables(m_selection);
    Table table = name == "events" ? sqlEventTable(m_selection, m_slices)
                                   : std::ranges::find(tables, name, &SqlTable::name)->load();
    for (Column& column : table.columns) {
        anonymiseColumn(column, name, m_anonymiser);
    }
    if (name == "tracks") {
        hideOtherTracks(table);
    }
    return table;
}

/// In a log of compilations, each mark that is no launch holds a kernel's source and IR, and names its hash.
void ExportContent::dropOtherCompilations()
{
    const Trace& trace = *m_selection->trace;
    std::map<std::pair<std::uint32_t, StringId>, std::set<std::string_view>> hashesOfKernel;
    for (const auto& [ref, duration] : m_selection->launches) {
        if (!trace.source(ref.source).compilations.empty()) {
            hashesOfKernel[{ref.source, trace.field(ref, &Launch::kernel)}].insert(trace.text(ref, &Launch::hash));
        }
    }
    ArgumentReader arguments(trace);
    std::erase_if(m_slices, [&](SliceRef ref) {
        if (trace.source(ref.source).compilations.empty() || trace.isLaunch(ref)) {
            return false;
        }
        const std::string_view record = arguments.of(ref);
        return std::ranges::none_of(hashesOfKernel[{ref.source, trace.slice(ref).name}],
            [record](std::string_view hash) { return hash.empty() || contains(record, jsonString(hash)); });
    });
}

/// A step lasts until its launches end, so a gap in scope can lie after the last host time that the scope keeps.
void ExportContent::addHostEventsOfGaps()
{
    for (const IdleGap& gap : longestGaps(m_selection, std::numeric_limits<std::size_t>::max())) {
        if (gap.hostEvent && !m_selection->trace->isLaunch(*gap.hostEvent)
            && m_selection->scope.keepsRank(m_selection->trace->source(gap.hostEvent->source).rank)) {
            m_slices.push_back(*gap.hostEvent);
        }
    }
    std::ranges::sort(m_slices);
    m_slices.erase(std::ranges::unique(m_slices).begin(), m_slices.end());
}

void ExportContent::findShownTracks()
{
    const Trace& trace = *m_selection->trace;
    for (const Source& source : trace.sources()) {
        std::vector<bool>& shown = m_shownTracks.emplace_back();
        for (const Track& track : source.tracks) {
            shown.push_back(m_isWhole || !track.samples.empty());
        }
    }
    for (const SliceRef ref : m_slices) {
        m_shownTracks[ref.source][trace.slice(ref).track] = true;
    }
}

/// Their rows stay, since a track's id is its place in the table.
void ExportContent::hideOtherTracks(Table& tracks) const
{
    auto isShown = std::make_shared<std::vector<bool>>();
    for (std::uint32_t source = 0; source < m_shownTracks.size(); ++source) {
        if (m_selection->scope.keepsRank(m_selection->trace->source(source).rank)) {
            isShown->insert(isShown->end(), m_shownTracks[source].begin(), m_shownTracks[source].end());
        }
    }
    for (Column& column : tracks.columns) {
        if (column.name == "name" || column.name == "process" || column.name == "position") {
            column.cell
                = [isShown, cell = column.cell](std::size_t row) { return (*isShown)[row] ? cell(row) : Cell(); };
        }
    }
}

} // namespace kernlane
