#include "app/gui/table_recipes.h"

#include "app/gui/run_set.h"
#include "model/analysis/launch_list.h"
#include "model/errors.h"
#include "model/table/writers.h"
#include "model/text.h"
#include "views/look.h"
#include "views/table/arrangement.h"

#include <QRegularExpression>

namespace kernlane {
namespace {

QString shellWord(QString word)
{
    static const QRegularExpression plain(R"(\A[\w@%+:,./-][\w@%+=:,./-]*\z)");
    static const QRegularExpression control(R"([\x00-\x09\x0b-\x1f\x7f-\x9f])");
    if (plain.match(word).hasMatch()) {
        return word;
    }
    if (!word.contains(control)) {
        return '\'' + word.replace('\'', R"('\'')") + '\'';
    }
    // Pasted as they are, control characters would steer the terminal.
    QString escaped;
    for (const char byte : word.toUtf8()) {
        const bool isPlain = byte >= ' ' && byte <= '~' && byte != '\'' && byte != '\\';
        escaped += isPlain ? QString(QChar(byte)) : "\\x" + toQString(hexText({&byte, 1}));
    }
    return "$'" + escaped + '\'';
}

/// Joined if the value could be taken for a flag.
QStringList flagWith(const QString& flag, const QString& value)
{
    return value.startsWith('-') ? QStringList{flag + '=' + value} : QStringList{flag, value};
}

QStringList flagsOfScope(const Scope& scope, const QString& side = {})
{
    QStringList flags;
    for (const auto& [name, text] : typedParts(scope)) {
        const QString flag = "--" + side + toQString(name);
        flags << (text.empty() ? QStringList{flag} : flagWith(flag, toQString(text)));
    }
    return flags;
}

QString shellLine(QStringList words)
{
    std::ranges::transform(words, words.begin(), shellWord);
    return words.join(' ');
}

QStringList pathsOfRun(const Selection& selection, const RunSet& runs)
{
    const Run* run = runs.find(selection.trace.get());
    QStringList paths;
    for (const RunInput& input : run != nullptr ? run->origin().inputs : std::vector<RunInput>()) {
        if (input.isExample()) {
            throw UsageError("the example has no file for a command to read.");
        }
        for (const std::string& member : input.holdsOtherRuns ? input.members : std::vector<std::string>{""}) {
            paths << toQString(input.path.string() + member);
            if (std::error_code ignored;
                !member.empty() && !std::filesystem::exists(input.path.string() + member, ignored)) {
                throw UsageError(
                    input.path.string() + " holds other runs too, which a command would read as one. Unpack it first.");
            }
        }
    }
    return paths;
}

QStringList comparedRuns(const TableRecipe& recipe, const RunSet& runs)
{
    const QStringList baseline = pathsOfRun(*recipe.baseline, runs);
    const QStringList candidate = pathsOfRun(*recipe.selection, runs);
    const bool hasOneScope = recipe.baseline->scope == recipe.selection->scope;
    if (recipe.subcommand.front() != "compare") {
        if (!hasOneScope) {
            throw UsageError("this subcommand takes one scope for both runs. Give them the same.");
        }
        QStringList words = candidate;
        for (const QString& path : baseline) {
            words << "--baseline" << path;
        }
        return words + recipe.flags + flagsOfScope(recipe.selection->scope);
    }
    if (baseline.size() > 1 || candidate.size() > 1) {
        throw UsageError("compare takes one path for each run. Put each run's files into a folder, and open that.");
    }
    return baseline + candidate + recipe.flags
        + (hasOneScope
                ? flagsOfScope(recipe.selection->scope)
                : flagsOfScope(recipe.baseline->scope, "base-") + flagsOfScope(recipe.selection->scope, "cand-"));
}

QString sqlText(std::string_view text)
{
    // The editor would change line ends and no-break spaces, and the query would then find nothing.
    static const QRegularExpression unseen(R"((?! )[\p{C}\p{Z}])");
    QString typed = toQString(text);
    return typed.contains(unseen) ? "CAST(x'" + toQString(hexText(text)) + "' AS TEXT)"
                                  : '\'' + typed.replace('\'', "''") + '\'';
}

QString isText(const char* column, std::string_view text)
{
    return column + (text.empty() ? " IS NULL" : " = " + sqlText(text));
}

QString isNumber(const char* column, Maybe<std::int64_t> number)
{
    return column + (number ? " = " + QString::number(*number) : " IS NULL");
}

/// What holds for the launches of the group that this one is in, and for no others.
QString groupCondition(const Trace& trace, LaunchRef ref, GroupBy by)
{
    const Launch& launch = trace.launch(ref);
    QString kernel = isText("kernel", trace.text(ref, &Launch::kernel));
    switch (by) {
    case GroupBy::Kernel:
    case GroupBy::Family:
        break;
    case GroupBy::Shape:
        return kernel + " AND "
            + (trace.source(ref.source).gridShapes.empty() ? isText("shape", trace.text(ref, &Launch::shape))
                                                           : isText("grid", trace.text(ref, &Launch::grid)) + " AND "
                        + isText("block", trace.text(ref, &Launch::block)));
    case GroupBy::Op:
        return isText("op", trace.text(ref, &Launch::op));
    case GroupBy::Kind:
        return isText("kind", kindName(launch.kind));
    case GroupBy::Device:
        return isNumber("source_id", std::int64_t{ref.source}) + " AND " + isNumber("device", launch.device);
    case GroupBy::Step:
        return isNumber("step", launch.step);
    case GroupBy::Rank:
        return isNumber("rank", trace.source(ref.source).rank);
    }
    return kernel;
}

} // namespace

TableRecipe kernelsRecipe(const SelectionPtr& selection, GroupBy by)
{
    const QString name = toQString(groupingName(by));
    const QString unlessShape = by == GroupBy::Device ? "source_id, rank, device" : name;
    const QString forShape = groupsByGrid(*selection->trace) ? "kernel, grid, block" : "kernel, shape";
    const QString keys = by == GroupBy::Shape ? forShape : unlessShape;
    return {{"kernels"}, by == GroupBy::Kernel ? QStringList() : QStringList{"--by", name},
        by == GroupBy::Family ? QString()
                              : "SELECT " + keys
                + ", count(*) AS launches, sum(duration_ns) AS total_ns, avg(duration_ns) AS mean_ns,\n"
                  "       min(duration_ns) AS min_ns, max(duration_ns) AS max_ns\n"
                  "FROM launches\nGROUP BY "
                + keys + "\nORDER BY total_ns DESC",
        selection};
}

TableRecipe launchesRecipe(
    const SelectionPtr& selection, GroupBy by, const std::vector<const SelectedLaunches*>& rows, bool keepsStepsOnly)
{
    const Trace& trace = *selection->trace;
    std::set<QString> conditions;
    for (const SelectedLaunches* row : rows) {
        // SQL knows no families, so a family goes by its kernels.
        for (const auto& [key, launches] : groupLaunches(trace, *row, by == GroupBy::Family ? GroupBy::Kernel : by)) {
            conditions.insert(groupCondition(trace, launches.front().ref, by));
        }
    }
    if (conditions.empty()) {
        return {};
    }
    QStringList columns;
    for (const Column& column : launchTable(std::make_shared<const LaunchList>(LaunchList{selection->trace})).columns) {
        columns << toQString(column.name);
    }
    const QString any = QStringList(conditions.begin(), conditions.end()).join("\n   OR ");
    const QString rest = "\nFROM launches\nWHERE " + (keepsStepsOnly ? "step IS NOT NULL AND (" + any + ')' : any);
    TableRecipe recipe{{"sql", "SELECT " + columns.join(", ") + rest}, {}, "SELECT *" + rest, selection};
    if (by == GroupBy::Kernel && rows.size() == 1 && !keepsStepsOnly) {
        recipe.subcommand = {"launches"};
        recipe.flags = flagWith("--kernel", toQString(trace.text(rows.front()->front().ref, &Launch::kernel)));
    }
    return recipe;
}

QString commandFor(const TableRecipe& recipe, const Arrangement& arrangement, const RunSet& runs)
{
    if (recipe.subcommand.empty() || !recipe.selection) {
        throw UsageError("no subcommand gives this table.");
    }
    QStringList words = QStringList{"kernlane"} + recipe.subcommand;
    if (recipe.baseline) {
        words << comparedRuns(recipe, runs);
    } else {
        words << pathsOfRun(*recipe.selection, runs) << recipe.flags
              << (recipe.subcommand.front() == "info" ? QStringList() : flagsOfScope(recipe.selection->scope));
    }
    if (!arrangement.sortColumn.empty()) {
        words << flagWith(
            "--sort", (arrangement.order == SortOrder::Descending ? "-" : "") + toQString(arrangement.sortColumn));
    }
    return shellLine(words);
}

QString sourcesInMarkdown(const TableRecipe& recipe)
{
    QString text;
    for (const auto& [mark, selection] :
        {std::pair("A: ", recipe.baseline), {recipe.baseline ? "B: " : "", recipe.selection}}) {
        if (selection) {
            const QString scope = shellLine(flagsOfScope(selection->scope));
            text += QStringLiteral("- %1**%2**, %3\n")
                        .arg(mark, toQString(markdownText(selection->trace->name())),
                            scope.isEmpty() ? "the whole trace"
                                            : "scope " + toQString(markdownText(scope.toStdString())));
        }
    }
    return text.isEmpty() ? text : text + '\n';
}

} // namespace kernlane
