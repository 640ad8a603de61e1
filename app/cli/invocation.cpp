#include "app/cli/invocation.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/export/export_content.h"
#include "model/files/output_file.h"
#include "model/reports/sweep/sweep.h"
#include "model/scope/filters.h"
#include "model/table/tree.h"
#include "model/table/writers.h"
#include "model/trace/run_names.h"
#include "parsers/loading/output_guard.h"
#include "parsers/loading/runs.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <sstream>

namespace kernlane {
namespace {

std::vector<std::string> withSortColumn(std::vector<std::string> columns, const std::string& sort)
{
    const std::string name = sort.substr(sort.starts_with('-') ? 1 : 0);
    columns.insert(columns.end(), std::ranges::count(columns, name) == 0 ? 1 : 0, name);
    return columns;
}

void writeAs(std::string_view format, std::ostream& out, const Table& table, Colour colour)
{
    if (format == "csv") {
        writeCsv(out, table);
    } else if (format == "json") {
        writeJson(out, table);
    } else if (format == "folded") {
        writeFoldedStacks(out, table);
    } else if (format == "md") {
        writeMarkdown(out, table);
    } else {
        writeText(out, table, colour);
    }
}

void anonymiseColumns(Table& table, const std::function<std::string(std::string_view)>& anonymised)
{
    for (Column& column : table.columns) {
        if (column.type == ColumnType::Path || column.type == ColumnType::Sentences) {
            rewriteTexts(column, anonymised);
        }
        column.title = column.change ? anonymised(column.title) : column.title;
    }
}

} // namespace

void checkOutputEnding(const std::string& path, std::initializer_list<std::string_view> endings)
{
    constexpr auto writers = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{".html .htm", "`kernlane report`"}, {".sqlite .sqlite3 .db .json.gz .launches", "`kernlane export`"},
            {".png .svg .kernlane", "the window"}, {".csv .json .md", "a subcommand that prints a table"}});
    for (const auto& [ofWriter, writer] : writers) {
        for (const std::string_view ending : split(ofWriter, ' ')) {
            if (lowered(path).ends_with(ending) && std::ranges::count(endings, ending) == 0) {
                throw UsageError(fmt::format(
                    "\"{}\" ends in {}, which this subcommand cannot write. Use {} for that, or end the name in {}.",
                    path, ending, writer, fmt::join(endings, " or ")));
            }
        }
    }
}

TracePtr Invocation::load(const std::vector<std::string>& paths, const Needs& needs)
{
    std::vector<Input> inputs;
    std::ranges::transform(paths, std::back_inserter(inputs), [](const std::string& path) { return Input{path}; });
    LoadResult loaded = [&] {
        ProgressLine progressLine(m_console.err);
        LoadOptions options{.read = {.threads = m_options.load.threads,
                                .launchesFrom = m_options.choices.launchesFrom,
                                .kindRules = m_options.kindRules,
                                .needs = needs},
            .maxMemory = m_options.load.maxMemory,
            .captures = m_options.choices.captures};
        if (m_console.errIsTerminal) {
            options.onProgress = std::ref(progressLine);
        }
        return kernlane::load(std::move(inputs), options);
    }();
    if (!loaded.errors.empty()) {
        throw std::runtime_error(fmt::format("{}", fmt::join(loaded.errors, " ")));
    }
    TracePtr trace = m_traces.emplace_back(asOneRun(loaded));
    std::ranges::copy(filesOnDisk(*trace), std::back_inserter(m_inputs));
    std::ranges::copy(loaded.filesRead, std::back_inserter(m_inputs));
    if (!m_options.choices.rulesFile.empty()) {
        m_inputs.push_back(m_options.choices.rulesFile);
    }
    std::ranges::copy(loaded.unreadable, std::back_inserter(m_unreadableFiles));
    std::ranges::copy(loaded.skipped, std::back_inserter(m_skippedFiles));
    printNotices(loaded.skipped);
    printNotices(trace->notices());
    return trace;
}

ReportInput Invocation::loadInput(Needs needs)
{
    // The scopes are parsed first, so that a typing error does not have to wait for the load.
    const Scope baseScope = m_options.scopeWith(m_options.baseFilters);
    Scope scope = m_options.scopeWith(m_options.candidateFilters);
    needs = needsWithScope(needsWithScope(needs, scope), baseScope);
    const TracePtr base = m_options.baselines.empty() ? nullptr : load(m_options.baselines, needs);
    const TracePtr trace = m_options.traces == m_options.baselines ? base : load(m_options.traces, needs);
    if (base && scope.steps == baseScope.steps && scope.stepMarks == baseScope.stepMarks) {
        scope = scopeBeside(scope, *base, *trace);
    }
    ReportInput input = inputWithoutRuns();
    input.baseline = base ? selectAndNote(base, baseScope) : nullptr;
    input.run = selectAndNote(trace, scope);
    input.runWords = m_options.traces;
    std::ranges::copy(m_options.choices.flags(), std::back_inserter(input.runWords));
    return input;
}

ReportInput Invocation::seriesInput()
{
    const Scope scope = m_options.scopeWith({});
    ReportInput input = inputWithoutRuns();
    const std::vector<std::string> names = distinctRunNames(m_options.traces);
    for (std::size_t index = 0; const std::string& path : m_options.traces) {
        // The error for a mistyped path must not wait for the loads before it.
        if (std::error_code ignored; !std::filesystem::exists(path, ignored)) {
            load({path});
        }
        m_inputs.emplace_back(path);
        input.series.push_back(
            {names[index++], [this, path, scope](const Needs& needs, const Selection* first, const std::stop_token&) {
                 const TracePtr trace = load({path}, needsWithScope(needs, scope));
                 m_anonymisers.emplace_back(Selection{.trace = trace});
                 m_traces.clear();
                 return selectAndNote(trace, first != nullptr ? scopeBeside(scope, *first->trace, *trace) : scope);
             }});
    }
    return input;
}

SelectionPtr Invocation::selectAndNote(const TracePtr& trace, const Scope& scope)
{
    SelectionPtr selection = select(trace, scope);
    printNotices(selection->diagnostics.notices());
    return selection;
}

Scope Invocation::scopeBeside(const Scope& scope, const Trace& base, const Trace& trace) const
{
    Scope carried = carryOverSteps(scope, base, trace);
    if (carried.steps && carried.steps != scope.steps) {
        printNote("the runs share no step numbers, so the candidate's steps go by position: "
            + stepRangeText(*carried.steps));
    }
    return carried;
}

ReportInput Invocation::inputWithoutRuns() const
{
    return {.params = m_options.params,
        .audience = audience(),
        .rowsWanted = static_cast<std::size_t>(m_options.top.value_or(0)),
        .threads = m_options.load.threads};
}

void Invocation::addInputsNamedBy(std::span<const Param> params)
{
    for (const Param& param : params) {
        if (const std::optional<std::string> path = m_options.params.text(param);
            path && param.type == Param::Type::File) {
            addInput(*path);
        }
    }
}

void Invocation::showProgress(
    const std::string& file, const std::function<void(const std::function<void(double)>&)>& work) const
{
    ProgressLine progressLine(m_console.err);
    work([&](double share) {
        if (m_console.errIsTerminal) {
            progressLine({file, static_cast<std::uint64_t>(share * 100), 100});
        }
    });
}

std::function<std::string(std::string_view)> Invocation::anonymiser() const
{
    std::set<std::string, std::greater<>> paths;
    for (const auto* side : {&m_options.baselines, &m_options.traces}) {
        for (const std::string& path : *side) {
            paths.insert(validUtf8(path.substr(0, path.find_last_not_of('/') + 1)));
        }
    }
    const auto runs = std::make_shared<std::vector<Anonymiser>>(m_anonymisers);
    for (const TracePtr& trace : m_traces) {
        runs->emplace_back(Selection{.trace = trace});
    }
    return [runs, inputs = std::vector(paths.begin(), paths.end())](std::string_view text) {
        std::string result(text);
        for (const std::string& input : inputs) {
            if (contains(result, input)) {
                boost::replace_all(result, input, shortestDistinctTail(input, inputs));
            }
        }
        for (const Anonymiser& run : *runs) {
            result = run.text(result);
        }
        return result;
    };
}

void Invocation::printNotices(const std::vector<Notice>& notices)
{
    for (const Notice& notice : notices) {
        printNote(notice.text(), notice.severity == Severity::Note ? "note" : "warning");
        if (notice.severity != Severity::Note) {
            m_warnings.push_back(notice.text());
        }
        m_hasWarned = m_hasWarned || notice.severity == Severity::Warning;
    }
}

void Invocation::printNote(std::string_view note, std::string_view label) const
{
    m_console.err << label << ": " << printable(note) << '\n';
}

std::string Invocation::format() const
{
    if (!m_options.format.empty()) {
        return m_options.format;
    }
    const std::string ending = lowered(std::filesystem::path(m_options.output).extension().string());
    return ending == ".csv" || ending == ".json" || ending == ".md" ? ending.substr(1) : "table";
}

Audience Invocation::audience() const
{
    if (format() == "csv" || format() == "json" || format() == "folded") {
        return Audience::Script;
    }
    return format() == "table" && !writesFile() ? Audience::Screen : Audience::Document;
}

bool Invocation::writesFile() const { return !m_options.output.empty() && m_options.output != "-"; }

Table Invocation::sortedAndLimited(const Table& table, std::size_t rowsInGroup) const
{
    if (m_options.sort.empty() && !m_options.top) {
        return table;
    }
    RowIndices rows = allRows(table);
    if (!m_options.sort.empty()) {
        const bool isDescending = m_options.sort.starts_with('-');
        const Column& column = table.column(std::string_view(m_options.sort).substr(isDescending ? 1 : 0));
        sortSiblings(rows, table, audience() == Audience::Script ? column : inDisplayOrder(column),
            isDescending ? SortOrder::Descending : SortOrder::Ascending);
    }
    if (m_options.top) {
        const std::size_t groups = std::min(rows.size(), static_cast<std::size_t>(*m_options.top));
        rows.resize(std::min(rows.size(), groups * (m_options.sort.empty() ? rowsInGroup : 1)));
    }
    return withRows(table, std::move(rows));
}

void Invocation::writeRemarks(std::ostream& out, std::span<const Finding> findings,
    const std::function<std::string(std::string_view)>& anonymised) const
{
    if (audience() == Audience::Screen) {
        for (const Finding& finding : findings) {
            out << printable(finding.text) << '\n';
        }
    }
    if (!anonymised) {
        return;
    }
    for (const Finding& finding : audience() != Audience::Screen ? findings : std::span<const Finding>()) {
        out << '\n' << markdownText(anonymised(finding.text)) << '\n';
    }
    // A Markdown report is shared without the terminal output, so it repeats the warnings.
    for (const std::string& warning : m_warnings) {
        out << "\n**Warning:** " << markdownText(anonymised(warning)) << '\n';
    }
}

void Invocation::write(const ReportResult& result) const
{
    Table shown = sortedAndLimited(result.table, result.rowsInGroup);
    if (audience() != Audience::Script && !result.briefColumns.empty()) {
        shown = withColumnsNamed(shown, withSortColumn(result.briefColumns, m_options.sort));
    }
    const auto anonymised = format() == "md" ? anonymiser() : nullptr;
    if (anonymised) {
        anonymiseColumns(shown, anonymised);
    }
    const bool isOnScreen = audience() == Audience::Screen;
    const auto writeAll = [&](std::ostream& out) {
        checkEndingOfTable(m_options.output);
        const bool isProse = result.writeProse && format() == "table";
        isProse ? result.writeProse(out, shown)
                : writeAs(format(), out, shown, m_console.outHasColour && !writesFile() ? Colour::On : Colour::Off);
        if ((isOnScreen || isProse) && !result.summary.empty()) {
            out << (isProse && shown.rowCount == 0 ? "" : "\n") << printable(result.summary) << '\n';
        }
        writeRemarks(out, result.findings, anonymised);
    };
    writeTo(m_options.output, writeAll, isOnScreen ? Content::Printable : Content::Exact);
}

void Invocation::checkStrictness() const
{
    if (m_options.load.isStrict && m_hasWarned) {
        throw std::runtime_error(std::string(strictRefusal));
    }
}

void Invocation::writeTo(
    const std::string& path, const std::function<void(std::ostream&)>& write, Content content) const
{
    checkStrictness();
    if (!path.empty() && path != "-") {
        refuseToReplaceTrace(path, m_inputs);
        writeWholeFile(path, m_inputs, write);
        return;
    }
    if (m_console.outIsTerminal && content == Content::Exact) {
        // CSV and JSON keep every byte of a name, including control characters that a terminal would act on.
        std::ostringstream text;
        write(text);
        std::string_view lineEnd;
        for (const std::string_view line : split(text.view(), '\n')) {
            m_console.out << std::exchange(lineEnd, "\n")
                          << printable(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
        }
    } else {
        write(m_console.out);
    }
    if (!m_console.out.flush()) {
        throw OutputError("the standard output cannot be written. Check the free space.");
    }
}

void Invocation::printLine(std::string_view line) const { m_console.out << printable(line) << '\n'; }

} // namespace kernlane
