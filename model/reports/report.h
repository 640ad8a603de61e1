#pragma once

#include "model/base/parallel.h"
#include "model/reports/highlights.h"
#include "model/reports/params.h"
#include "model/reports/sql_declarations.h"
#include "model/trace/needs.h"

#include <any>

namespace kernlane {

/// Who reads a result: a script through CSV, JSON or SQL, or a person, in a saved text or on the screen.
enum class Audience : std::uint8_t { Script, Document, Screen };

/// One of many runs. It is loaded when its turn comes, so that the runs need not fit into memory together.
struct SeriesRun {
    std::string name;
    /// Applies the scope too. `first` is the selection of the first run, or null if this is the first.
    std::function<SelectionPtr(const Needs& needs, const Selection* first, const std::stop_token& stop)> load;
};

struct ReportInput {
    SelectionPtr run;
    /// Null unless the report takes a baseline and there is one.
    SelectionPtr baseline;
    Params params;
    Audience audience = Audience::Script;
    /// A report that lists only its largest rows lists at least this many.
    std::size_t rowsWanted = 0;
    unsigned threads = availableThreads();
    std::stop_token stop;
    /// The window keeps its runs, so a costly result that is kept with a Trace pays off.
    bool isInWindow = false;
    /// For a report that takes a series, in place of `run`. The first run is the baseline.
    std::vector<SeriesRun> series;
    /// The paths and flags with which another command reads the same run. By default, the run's name.
    std::vector<std::string> runWords;
};

/// All but the table is optional. Columns are given by name, and a name that the table lacks is ignored.
struct ReportResult {
    Table table;
    /// One sentence about the whole table.
    std::string summary;
    /// The window shows these above the findings.
    std::vector<KeyFigure> keyFigures;
    std::vector<Finding> findings;
    Diagnostics notices;
    /// The values that the report picked for parameters that were not given.
    Params picked;
    /// The window shows this sentence in place of a table with no rows.
    std::string textIfEmpty;
    /// The only columns that a person sees in the terminal, in this order.
    std::vector<std::string> briefColumns;
    /// The window shows these columns first.
    std::vector<std::string> leadingColumns;
    /// The window adds these columns up below the table.
    std::vector<std::string> summedColumns;
    /// `--top` counts this many rows as one, unless they are sorted anew.
    std::size_t rowsInGroup = 1;
    /// These columns identify a row, so that the window can keep the row selected when the scope changes.
    std::vector<std::string> keyColumns;
    /// The window lists the launches of the selected rows below the table.
    std::function<const SelectedLaunches&(std::uint32_t row)> launchesOf;
    /// The analysis's own result, for a page or subcommand that shows more than the table.
    std::any data;
    /// For rows that a table would cut short: writes them as text for people. It gets the sorted and limited table.
    std::function<void(std::ostream& out, const Table& rows)> writeProse;
};

enum class RunsTaken : std::uint8_t { None, One, OptionalBaseline, Pair, Series };

/// What a subcommand helps to find out. The help lists the subcommands under these questions.
enum class Question : std::uint8_t { WhatFirst, WhereIsTheTime, WhyIsItSlow, WhatChanged, WhatIsInTheFile, Vendors };

/// An analysis, declared once. Its subcommand, SQL table and page are made from this: see docs/adding-a-report.md.
struct Report {
    /// The name of the subcommand, of the SQL table and of the page.
    std::string_view name;
    /// The page's title in the side list. A report that is only shown inside other pages has none.
    std::string_view title;
    /// One line for the help.
    std::string_view summary;
    /// A command line for the help, which must run on the files that packaging/CMakeLists.txt installs as examples.
    std::string_view example;
    Question question = Question::WhereIsTheTime;
    RunsTaken runs = RunsTaken::One;
    bool takesScope = true;
    std::vector<Param> params;
    Needs needs;
    /// Says why the report does not apply to a trace and how to record what is missing, or returns an empty text.
    std::string (*whyNot)(const Trace& trace) = [](const Trace&) { return std::string(); };
    /// Runs on any thread. Throws Cancelled once `input.stop` is set, and UsageError for a request it cannot meet.
    /// The command line and SQL also call it on a trace that `whyNot` rejects, so it must not assume any data.
    ReportResult (*run)(const ReportInput& input) = nullptr;
    /// Tables of one vendor's records, which SQL offers and exports store.
    std::vector<DataTable> dataTables;
    std::vector<ExampleQuery> exampleQueries;

    [[nodiscard]] Needs needsWith(const Params& given) const;
};

/// Every report, in the order of model/reports/registry.cmake.
const std::vector<Report>& reports();
/// Null if no report has this name.
const Report* findReport(std::string_view name);
/// The names of the window's pages, in the order of their keys, from Ctrl+1. `--view` and workspaces use these names.
std::vector<std::string_view> pageNames();

/// "--by", "shape": the flags for those of `params` that differ from the report's defaults.
std::vector<std::string> flagsOf(const Report& report, const Params& params);
/// "--steps", "3..5". `side` is "base-" or "cand-" for the scope of one of two runs.
std::vector<std::string> flagsOfScope(const Scope& scope, const std::string& side = {});
/// The words as one command, each quoted if the shell needs it.
std::string shellLine(std::vector<std::string> words);
/// The reverse of `flagsOf`. Throws UsageError.
Params parseFlags(const Report& report, std::span<const std::string_view> flags);

} // namespace kernlane
