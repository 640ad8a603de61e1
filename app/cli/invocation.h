#pragma once

#include "app/cli/console.h"
#include "app/cli/options.h"
#include "app/cli/progress_line.h"
#include "model/export/anonymiser.h"
#include "model/reports/report.h"

namespace kernlane {

/// Throws UsageError if `path` has the ending of one of kernlane's formats that is not among `endings`.
void checkOutputEnding(const std::string& path, std::initializer_list<std::string_view> endings);
inline void checkEndingOfTable(const std::string& path) { checkOutputEnding(path, {".csv", ".json", ".md"}); }

/// The steps that all subcommands share: loading runs, printing notices, and writing a table as the output flags ask.
class Invocation {
public:
    Invocation(const Options& options, const Console& console)
        : m_options(options)
        , m_console(console)
    {
    }

    [[nodiscard]] const Options& options() const { return m_options; }

    /// Loads the paths as one run. Throws if any path holds no trace.
    TracePtr load(const std::vector<std::string>& paths, const Needs& needs = {});
    /// Loads the run, and the baseline if there is one, and applies their scopes.
    ReportInput loadInput(Needs needs = {});
    /// Makes a run of each path, which is loaded when the report asks for it.
    ReportInput seriesInput();

    /// Runs `work`, whose progress from 0 to 1 is shown on a terminal as that of a load is.
    void showProgress(
        const std::string& file, const std::function<void(const std::function<void(double)>&)>& work) const;

    /// Runs an analysis or a query, which prints nothing. A terminal shows for how long a slow one has been running.
    [[nodiscard]] auto whileShowingTime(const auto& work) const
    {
        std::optional<ElapsedTimeLine> line;
        if (m_console.errIsTerminal) {
            line.emplace(m_console.err);
        }
        return work();
    }

    /// The files that were read, which no output may replace.
    [[nodiscard]] const std::vector<std::filesystem::path>& inputs() const { return m_inputs; }
    void addInput(const std::filesystem::path& path) { m_inputs.push_back(path); }
    /// Adds the files that are given to these parameters.
    void addInputsNamedBy(std::span<const Param> params);
    /// Throws if there was a warning and `--strict` is set. Call this before anything is written.
    void checkStrictness() const;

    /// The traces that the loads skipped because they are damaged.
    [[nodiscard]] const std::vector<std::string>& unreadableFiles() const { return m_unreadableFiles; }
    [[nodiscard]] const std::vector<Notice>& skippedFiles() const { return m_skippedFiles; }
    /// Each notice that was printed as a warning.
    [[nodiscard]] const std::vector<std::string>& warnings() const { return m_warnings; }

    /// Removes the inputs' folders, host names and addresses from a text, because reports are shared.
    [[nodiscard]] std::function<std::string(std::string_view)> anonymiser() const;

    // Notices and notes go to the standard error, and plain lines to the standard output.
    void printNotices(const std::vector<Notice>& notices);
    void printNote(std::string_view note, std::string_view label = "note") const;
    void printLine(std::string_view line) const;

    [[nodiscard]] std::string format() const;
    [[nodiscard]] Audience audience() const;
    [[nodiscard]] bool writesFile() const;
    [[nodiscard]] Table sortedAndLimited(const Table& table, std::size_t rowsInGroup = 1) const;
    /// Writes the table. On the screen, the summary and the findings follow it.
    void write(const ReportResult& result) const;

    enum class Content : std::uint8_t { Exact, Printable };
    /// Writes a file atomically. An empty path and "-" stand for the standard output.
    void writeTo(const std::string& path, const std::function<void(std::ostream&)>& write,
        Content content = Content::Exact) const;

    void setExitCode(ExitCode code) { m_exitCode = code; }
    [[nodiscard]] ExitCode exitCode() const { return m_exitCode; }

private:
    /// The findings and warnings that follow a table for people. `anonymised` is null unless the format is md.
    void writeRemarks(std::ostream& out, std::span<const Finding> findings,
        const std::function<std::string(std::string_view)>& anonymised) const;
    SelectionPtr selectAndNote(const TracePtr& trace, const Scope& scope);
    /// The baseline's scope for another run, with a note if the steps then go by position.
    [[nodiscard]] Scope scopeBeside(const Scope& scope, const Trace& base, const Trace& trace) const;
    [[nodiscard]] ReportInput inputWithoutRuns() const;

    const Options& m_options;
    const Console& m_console;
    std::vector<std::filesystem::path> m_inputs;
    std::vector<TracePtr> m_traces;
    /// For the runs of a series, which are not kept.
    std::vector<Anonymiser> m_anonymisers;
    std::vector<std::string> m_unreadableFiles;
    std::vector<Notice> m_skippedFiles;
    std::vector<std::string> m_warnings;
    bool m_hasWarned = false;
    ExitCode m_exitCode = ExitCode::Done;
};

} // namespace kernlane
