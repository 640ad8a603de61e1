#include "app/gui/pages/recipe_commands.h"

#include "app/gui/runs/run_set.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/table/writers.h"
#include "views/look.h"
#include "views/table/arrangement.h"

namespace kernlane {
namespace {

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
    std::ranges::transform(
        words, words.begin(), [](const QString& word) { return toQString(shellWord(word.toStdString())); });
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

QStringList flagsOfChoices(const TableRecipe& recipe, const RunSet& runs)
{
    const auto choicesOf = [&](const Selection& selection) {
        const Run* run = runs.find(selection.trace.get());
        return run != nullptr ? run->origin().choices : LaunchChoices();
    };
    const LaunchChoices choices = choicesOf(*recipe.selection);
    if (recipe.baseline && choicesOf(*recipe.baseline) != choices) {
        throw UsageError("a command counts the same tracks as launches in both runs, by the same rules.");
    }
    QStringList flags;
    for (const std::string& text : choices.launchesFrom) {
        flags << flagWith("--launches-from", toQString(text));
    }
    if (!choices.rulesFile.empty()) {
        flags << "--rules" << toQString(choices.rulesFile.string());
    }
    return flags;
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

} // namespace

QStringList flagWith(const QString& flag, const QString& value)
{
    return value.startsWith('-') ? QStringList{flag + '=' + value} : QStringList{flag, value};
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
    words << flagsOfChoices(recipe, runs);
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
