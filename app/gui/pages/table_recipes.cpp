#include "app/gui/pages/table_recipes.h"

#include "app/gui/pages/recipe_commands.h"
#include "model/base/text.h"
#include "model/reports/launches/launch_list.h"
#include "views/look.h"

#include <QRegularExpression>

#include <set>

namespace kernlane {
namespace {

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
    case GroupBy::OpShape:
        return isText("op", trace.text(ref, &Launch::op))
            + (launch.op != StringId::Empty ? " AND " + isText("shape", trace.text(ref, &Launch::shape)) : "");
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

QString stepsCondition(const ComparedSide& side)
{
    QString condition = "step IS NOT NULL";
    for (std::uint32_t source = 0; source < side.trace().sourceCount(); ++source) {
        std::vector<std::int64_t> leftOut;
        std::ranges::set_difference(side.selection->stepsOfProcess[side.trace().processOf(source)],
            side.processOf(source).steps, std::back_inserter(leftOut));
        if (!leftOut.empty()) {
            condition += QStringLiteral(" AND NOT (source_id = %1 AND step IN (%2))")
                             .arg(QString::number(source), toQString(numberListText(leftOut)));
        }
    }
    return condition;
}

TableRecipe launchesRecipe(const SelectionPtr& selection, GroupBy by, const std::vector<const SelectedLaunches*>& rows,
    const QString& stepsKept)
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
    const QString rest = "\nFROM launches\nWHERE " + (stepsKept.isEmpty() ? any : stepsKept + " AND (" + any + ')');
    TableRecipe recipe{{"sql", "SELECT " + columns.join(", ") + rest}, {}, "SELECT *" + rest, selection};
    if (by == GroupBy::Kernel && rows.size() == 1 && stepsKept.isEmpty()) {
        recipe.subcommand = {"launches"};
        recipe.flags = flagWith("--kernel", toQString(trace.text(rows.front()->front().ref, &Launch::kernel)));
    }
    return recipe;
}

} // namespace kernlane
