#include "model/export/export_content.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/reports/gaps/idle_gaps.h"
#include "model/scope/slice_scope.h"
#include "model/sql/schema.h"
#include "model/trace/column_access.h"
#include "model/vendors/vendor_exports.h"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <unordered_map>

namespace kernlane {
namespace {

bool keepsAllButRanks(Scope scope)
{
    scope.ranks.clear();
    return scope == Scope();
}

/// Names are interned, so each thread anonymises a name once and then finds it by its address.
void anonymiseNames(Column& column)
{
    using Known = std::unordered_map<const char*, std::string>;
    column.cell
        = [cell = column.cell, byThread = std::make_shared<tbb::enumerable_thread_specific<Known>>()](std::size_t row) {
              constexpr std::size_t mostKnown = 10'000;
              const Cell value = cell(row);
              const auto* name = std::get_if<std::string_view>(&value);
              if (name == nullptr) {
                  return value;
              }
              Known& known = byThread->local();
              if (known.size() == mostKnown) {
                  known.clear();
              }
              const auto [entry, isNew] = known.try_emplace(name->data());
              return toCell(isNew ? entry->second = Anonymiser::name(*name) : entry->second);
          };
}

void anonymiseColumn(Column& column, const DataTable& table, const Trace& trace, const Anonymiser& anonymiser)
{
    // Slice columns come from the events' arguments, so their text is anonymised as the arguments are.
    const bool isFreeText = column.name == "process" || std::ranges::count(table.textColumns, column.name) > 0
        || (table.name == "tracks" && column.name == "name")
        || (table.name == "events" && hasColumn(trace, {column.name}));
    if (column.type == ColumnType::Path) {
        rewriteTexts(column, [&anonymiser](std::string_view text) { return anonymiser.textAboutFiles(text); });
    } else if (column.name == "args") {
        rewriteTexts(column, [&anonymiser](std::string_view json) { return anonymiser.record(json); });
    } else if (isFreeText) {
        rewriteTexts(column, [&anonymiser](std::string_view text) { return anonymiser.text(text); });
    } else if (column.name == "name" || column.name == "op" || std::ranges::count(table.nameColumns, column.name) > 0) {
        anonymiseNames(column);
    }
}

} // namespace

std::size_t ExportContent::rowCount() const
{
    std::size_t count = m_slices.size() + m_selection->launches.size();
    for (const Source& source : m_isWhole ? m_selection->trace->sources() : std::span<const Source>()) {
        count += source.signposts.size();
    }
    return count;
}

ExportContent::ExportContent(SelectionPtr selection, std::stop_token stop)
    : m_selection(std::move(selection))
    , m_stop(std::move(stop))
    , m_isWhole(keepsAllButRanks(m_selection->scope))
    , m_anonymiser(*m_selection)
    , m_slices(slicesInScope(m_selection))
{
    if (m_selection->scope.has(FilterEffect::DefinesSteps)) {
        throw UsageError("an export cannot hold the steps of --step-marks. Export without the flag, and use the flag "
                         "on the export.");
    }
    if (!m_isWhole) {
        for (const auto filter : exportSliceFilters) {
            filter(*m_selection, m_slices);
        }
    }
    if (m_selection->keptTimes) {
        addHostEventsOfGaps();
    }
    const Trace& trace = *m_selection->trace;
    for (const Source& source : trace.sources()) {
        for (const Track& track : source.tracks) {
            m_shownTracks.push_back(m_isWhole || !track.samples.empty());
        }
    }
    for (const SliceRef ref : m_slices) {
        m_shownTracks[trace.trackId(ref.source, trace.slice(ref).track)] = true;
    }
}

Table ExportContent::table(std::string_view name) const
{
    const std::vector<DataTable> tables = dataTables();
    const DataTable& declared = *std::ranges::find(tables, name, &DataTable::name);
    Table table = name == "events" ? sqlEventTable(m_selection, m_slices) : declared.make(m_selection, Rows::InScope);
    for (Column& column : table.columns) {
        anonymiseColumn(column, declared, *m_selection->trace, m_anonymiser);
        // A hidden track keeps its row, since a track's id is its index in the table.
        if (name == "tracks" && (column.name == "name" || column.name == "process" || column.name == "position")) {
            column.cell = [this, idOf = table.column("id").cell, cell = column.cell](std::size_t row) {
                return showsTrack(std::get<std::int64_t>(idOf(row))) ? cell(row) : Cell();
            };
        }
    }
    return table;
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

} // namespace kernlane
