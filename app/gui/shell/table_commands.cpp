#include "app/gui/shell/table_commands.h"

#include "app/gui/runs/run_set.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/export/anonymiser.h"
#include "model/scope/filters.h"
#include "model/sql/connection.h"
#include "model/table/writers.h"
#include "views/common/qt_text.h"
#include "views/table/table_panel.h"

#include <fmt/format.h>

namespace kernlane {
namespace {

using Words = std::vector<std::string>;

Words& operator+=(Words& words, const Words& more)
{
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

RunOrigin originOfRun(const Selection& selection, const RunSet& runs)
{
    const Run* run = runs.find(selection.trace.get());
    return run != nullptr ? run->origin() : RunOrigin();
}

Words pathsOfRun(const RunOrigin& run)
{
    Words paths;
    for (const RunInput& input : run.inputs) {
        if (input.isExample()) {
            throw UsageError("the example has no file for a command to read.");
        }
        for (const std::string& member : input.holdsOtherRuns ? input.members : Words{""}) {
            paths.push_back(input.path.string() + member);
            if (std::error_code ignored; !member.empty() && !std::filesystem::exists(paths.back(), ignored)) {
                throw UsageError(
                    input.path.string() + " holds other runs too, which a command would read as one. Unpack it first.");
            }
        }
    }
    return paths;
}

/// The words before the paths: a report's name, or `sql` and its query.
Words subcommandFor(const TableOrigin& origin, const Table& table)
{
    if (origin.report != nullptr) {
        return {std::string(origin.report->name)};
    }
    if (!origin.launchCondition.empty()) {
        return {"sql",
            fmt::format(
                "SELECT {}\nFROM launches\nWHERE {}", fmt::join(columnNames(table), ", "), origin.launchCondition)};
    }
    // A query that begins with a comment would be taken for a flag.
    return {"sql", (origin.query.starts_with('-') ? " " : "") + origin.query};
}

Words pathsWithBaseline(const RunOrigin& baseline, const RunOrigin& run, bool isPair)
{
    const Words basePaths = pathsOfRun(baseline);
    Words words = pathsOfRun(run);
    if (baseline.choices != run.choices) {
        throw UsageError("a command applies --launches-from, --rules and --capture to both runs, but these runs use "
                         "different values.");
    }
    if (isPair) {
        if (basePaths.size() > 1 || words.size() > 1) {
            throw UsageError("compare takes one path for each run. Put each run's files into a folder, and open that.");
        }
        words.insert(words.begin(), basePaths.begin(), basePaths.end());
        return words;
    }
    for (const std::string& path : basePaths) {
        words += {"--baseline", path};
    }
    return words;
}

Words runsAndScopes(const TableOrigin& origin, const RunSet& runs)
{
    const RunOrigin run = originOfRun(*origin.selection, runs);
    const Scope& scope = origin.selection->scope;
    const bool isPair = origin.report != nullptr && origin.report->runs == RunsTaken::Pair;
    const bool hasOneScope = !origin.baseline || origin.baseline->scope == scope;
    Words words
        = origin.baseline ? pathsWithBaseline(originOfRun(*origin.baseline, runs), run, isPair) : pathsOfRun(run);
    if (!isPair && !hasOneScope) {
        throw UsageError("this subcommand takes one scope for both runs. Give them the same scope.");
    }
    words += origin.report != nullptr ? flagsOf(*origin.report, origin.params) : Words();
    if (!hasOneScope) {
        words += flagsOfScope(origin.baseline->scope, "base-");
    }
    if (origin.report == nullptr || origin.report->takesScope) {
        words += flagsOfScope(scope, hasOneScope ? "" : "cand-");
    }
    words += run.choices.flags();
    return words;
}

} // namespace

QString commandFor(const TablePanel& panel, const RunSet& runs)
{
    const TableOrigin origin = panel.origin();
    if (!origin.seriesWords.empty()) {
        Words words{"kernlane", std::string(origin.report->name)};
        return toQString(shellLine((words += origin.seriesWords) += flagsOf(*origin.report, origin.params)));
    }
    if (!origin.selection) {
        throw UsageError("this table has no equivalent command.");
    }
    const Table& table = panel.view()->shown().table;
    Words words{"kernlane"};
    words += subcommandFor(origin, table);
    words += runsAndScopes(origin, runs);
    if (const Arrangement& arrangement = panel.arrangement(); table.find(arrangement.sortColumn)) {
        words
            += flagWithValue("sort", (arrangement.order == SortOrder::Descending ? "-" : "") + arrangement.sortColumn);
    }
    return toQString(shellLine(words));
}

QString queryFor(const TablePanel& panel)
{
    const TableOrigin origin = panel.origin();
    const Arrangement& sort = panel.arrangement();
    const std::string order = panel.view()->shown().table.find(sort.sortColumn)
        ? fmt::format(
              "\nORDER BY {} {}", sqlName(sort.sortColumn), sort.order == SortOrder::Descending ? "DESC" : "NULLS LAST")
        : "";
    if (!origin.launchCondition.empty()) {
        return "SELECT *\nFROM launches\nWHERE " + toQString(origin.launchCondition + order);
    }
    if (origin.report == nullptr) {
        return {};
    }
    const Words flags = flagsOf(*origin.report, origin.params);
    const std::string name(origin.report->name);
    return "SELECT * FROM "
        + toQString((flags.empty() ? name : sqlName(fmt::format("{} {}", name, fmt::join(flags, " ")))) + order);
}

QString sourcesInMarkdown(const TableOrigin& origin)
{
    std::string text;
    for (const auto& [mark, selection] :
        {std::pair("A: ", origin.baseline), {origin.baseline ? "B: " : "", origin.selection}}) {
        if (selection) {
            const std::string scope = shellLine(flagsOfScope(selection->scope));
            text += fmt::format("- {}**{}**, {}\n", mark,
                markdownText(Anonymiser(*selection).text(selection->trace->name())),
                scope.empty() ? "the whole trace" : "scope " + markdownText(scope));
        }
    }
    return toQString(text.empty() ? text : text + '\n');
}

} // namespace kernlane
