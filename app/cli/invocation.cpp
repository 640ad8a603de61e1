#include "app/cli/invocation.h"

#include "app/cli/progress_line.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/files/output_file.h"
#include "model/table/writers.h"
#include "parsers/loading/output_guard.h"
#include "parsers/loading/runs.h"

#include <fmt/format.h>

#include <sstream>

namespace kernlane {
namespace {

void writeAs(std::string_view format, std::ostream& out, const Table& table, Colour colour)
{
    if (format == "csv") {
        writeCsv(out, table);
    } else if (format == "json") {
        writeJson(out, table);
    } else if (format == "md") {
        writeMarkdown(out, table);
    } else {
        writeText(out, table, colour);
    }
}

} // namespace

TracePtr Invocation::load(const std::vector<std::string>& paths)
{
    std::vector<Input> inputs;
    inputs.reserve(paths.size());
    for (const std::string& path : paths) {
        inputs.push_back({path});
    }
    LoadResult loaded = [&] {
        ProgressLine progressLine(m_console.err);
        LoadOptions options{.read = {.threads = m_options.threads,
                                .launchesFrom = m_options.launchesFrom,
                                .kindRules = m_options.kindRules,
                                .needs = m_needsLaunchesOnly ? launchesOnly : Needs()},
            .maxMemory = m_options.maxMemory};
        if (m_console.errIsTerminal) {
            options.onProgress = [&](const LoadProgress& progress) { progressLine.show(progress); };
        }
        return kernlane::load(std::move(inputs), options);
    }();
    if (!loaded.errors.empty()) {
        throw std::runtime_error(fmt::format("{}", fmt::join(loaded.errors, " ")));
    }
    TracePtr trace = asOneRun(loaded);
    std::ranges::copy(filesOnDisk(*trace), std::back_inserter(m_inputs));
    std::ranges::copy(loaded.filesRead, std::back_inserter(m_inputs));
    if (!m_options.rulesFile.empty()) {
        m_inputs.push_back(m_options.rulesFile);
    }
    std::ranges::copy(loaded.unreadable, std::back_inserter(m_unreadableFiles));
    tell(loaded.skipped);
    tell(trace->notices());
    return trace;
}

SelectionPtr Invocation::select(TracePtr trace, const Scope& scope)
{
    SelectionPtr selection = kernlane::select(std::move(trace), scope);
    tell(selection->diagnostics.notices());
    return selection;
}

void Invocation::tell(const std::vector<Notice>& notices)
{
    for (const Notice& notice : notices) {
        tell(notice.text(), notice.severity == Severity::Note ? "note" : "warning");
        if (notice.severity != Severity::Note) {
            m_warnings.push_back(notice.text());
        }
        m_hasWarned = m_hasWarned || notice.severity == Severity::Warning;
    }
}

void Invocation::tell(std::string_view note, std::string_view label) const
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

bool Invocation::showsText() const { return !writesFile() && format() == "table"; }

bool Invocation::writesFile() const { return !m_options.output.empty() && m_options.output != "-"; }

Table Invocation::sortedAndCut(const Table& table) const
{
    if (m_options.sort.empty() && !m_options.top) {
        return table;
    }
    RowIndices rows = allRows(table);
    if (!m_options.sort.empty()) {
        const bool isDescending = m_options.sort.starts_with('-');
        sortRows(rows, table.column(std::string_view(m_options.sort).substr(isDescending ? 1 : 0)),
            isDescending ? SortOrder::Descending : SortOrder::Ascending);
    }
    if (m_options.top) {
        rows.resize(std::min(rows.size(), static_cast<std::size_t>(*m_options.top)));
    }
    return withRows(table, std::move(rows));
}

void Invocation::write(const Table& table, const std::vector<std::string>& footer) const
{
    const Table shown = sortedAndCut(table);
    const auto writeAll = [&](std::ostream& out) {
        writeAs(format(), out, shown, m_console.outHasColour && !writesFile() ? Colour::On : Colour::Off);
        for (std::size_t line = 0; showsText() && line < footer.size(); ++line) {
            out << (line == 0 ? "\n" : "") << printable(footer[line]) << '\n';
        }
        // A report is passed on without the terminal that showed its warnings.
        for (std::size_t index = 0; format() == "md" && index < m_warnings.size(); ++index) {
            out << "\n**Warning:** " << markdownText(m_warnings[index]) << '\n';
        }
    };
    deliver(writeAll, showsText() ? Content::Printable : Content::Exact);
}

void Invocation::checkStrictness() const
{
    if (m_options.isStrict && m_hasWarned) {
        throw std::runtime_error(std::string(strictRefusal));
    }
}

void Invocation::deliver(const std::function<void(std::ostream&)>& write, Content content) const
{
    deliverTo(m_options.output, write, content);
}

void Invocation::deliverTo(
    const std::string& path, const std::function<void(std::ostream&)>& write, Content content) const
{
    checkStrictness();
    if (!path.empty() && path != "-") {
        refuseToReplaceTrace(path, m_inputs);
        writeWholeFile(path, m_inputs, write);
        return;
    }
    if (m_console.outIsTerminal && content == Content::Exact) {
        // CSV and JSON keep every byte of a name, which a terminal would act on.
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

void Invocation::say(std::string_view line) const { m_console.out << printable(line) << '\n'; }

} // namespace kernlane
