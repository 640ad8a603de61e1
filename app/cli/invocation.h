#pragma once

#include "app/cli/console.h"
#include "app/cli/options.h"
#include "model/scope/selection.h"
#include "model/table/table.h"

namespace kernlane {

/// What all subcommands do alike: load, tell of notices, and write a table as the output flags ask.
class Invocation {
public:
    Invocation(const Options& options, const Console& console)
        : m_options(options)
        , m_console(console)
    {
    }

    [[nodiscard]] const Options& options() const { return m_options; }

    /// The paths as one run. Throws if any of them gives no trace.
    TracePtr load(const std::vector<std::string>& paths);
    SelectionPtr select(TracePtr trace, const Scope& scope);

    /// The files that were read, which no output may replace.
    [[nodiscard]] const std::vector<std::filesystem::path>& inputs() const { return m_inputs; }
    void addInput(const std::filesystem::path& path) { m_inputs.push_back(path); }
    /// Throws if there was a warning and `--strict` is set. It comes before anything is written.
    void checkStrictness() const;

    /// The traces that the loads skipped because they are damaged.
    [[nodiscard]] const std::vector<std::string>& unreadableFiles() const { return m_unreadableFiles; }
    /// Each notice that was printed as a warning.
    [[nodiscard]] const std::vector<std::string>& warnings() const { return m_warnings; }

    void tell(const std::vector<Notice>& notices);
    void tell(std::string_view note, std::string_view label = "note") const;

    /// Whether the table goes to a person's screen, as against a file or a program.
    [[nodiscard]] bool showsText() const;
    /// `--sort` may name any column, so only an unsorted table is cut down for the screen.
    [[nodiscard]] bool wantsFewColumns() const { return showsText() && m_options.sort.empty(); }
    /// The lines of `footer` follow the table if it is shown as text.
    void write(const Table& table, const std::vector<std::string>& footer = {}) const;

    enum class Content : std::uint8_t { Exact, Printable };
    /// Writes to the output file, whole or not at all, or else to the console.
    void deliver(const std::function<void(std::ostream&)>& write, Content content = Content::Exact) const;
    /// The same for another file. An empty path and "-" stand for the console.
    void deliverTo(const std::string& path, const std::function<void(std::ostream&)>& write,
        Content content = Content::Exact) const;
    [[nodiscard]] bool writesFile() const;
    /// A line on the standard output.
    void say(std::string_view line) const;

    [[nodiscard]] std::string format() const;
    [[nodiscard]] Table sortedAndCut(const Table& table) const;

    /// For the loads that follow.
    void needLaunchesOnly() { m_needsLaunchesOnly = true; }
    void setExitCode(ExitCode code) { m_exitCode = code; }
    [[nodiscard]] ExitCode exitCode() const { return m_exitCode; }

private:
    const Options& m_options;
    const Console& m_console;
    std::vector<std::filesystem::path> m_inputs;
    std::vector<std::string> m_unreadableFiles;
    std::vector<std::string> m_warnings;
    bool m_needsLaunchesOnly = false;
    bool m_hasWarned = false;
    ExitCode m_exitCode = ExitCode::Done;
};

} // namespace kernlane
