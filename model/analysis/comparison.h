#pragma once

#include "model/analysis/grouping.h"
#include "model/table/table.h"

namespace kernlane {

/// What each side's figures are divided by.
enum class Per : std::uint8_t { Auto, Total, Step, Launch };

/// As the command line spells it: "auto", "total".
std::string_view perName(Per per);

/// One side's share of a row. With no launches, its figures are unknown.
struct ComparedLaunches {
    SelectedLaunches launches;
    std::optional<double> count;
    Maybe<Picoseconds> time;
};

struct ComparisonRow {
    GroupKey key;
    ComparedLaunches base;
    ComparedLaunches candidate;

    /// Candidate minus baseline. A side with no launches counts as 0.
    [[nodiscard]] Maybe<Picoseconds> delta() const;
    /// Of the baseline; unknown if a side has no launches.
    [[nodiscard]] std::optional<double> deltaPercent() const;
};

struct Comparison {
    SelectionPtr base;
    SelectionPtr candidate;
    GroupBy by = GroupBy::Shape;
    /// Never Auto.
    Per per = Per::Total;
    /// The largest absolute change first.
    std::vector<ComparisonRow> rows;
    /// All rows together.
    ComparisonRow total;
    /// What was left out, and how the sides are unlike.
    Diagnostics diagnostics;
};

using ComparisonPtr = std::shared_ptr<const Comparison>;

/// A full outer join of the two sides' groups. With no `by`, it matches by shape if both sides have shapes, and else
/// by kernel. Throws UsageError for Per::Step if a side has no steps in scope.
ComparisonPtr compare(SelectionPtr base, SelectionPtr candidate, std::optional<GroupBy> by, Per per);

Table comparisonTable(const ComparisonPtr& comparison);
/// "Figures are per step (6 against 6 steps)".
std::string basisOf(const Comparison& comparison);
/// "83,594.5 µs against 151,207.5 µs (+80.9%), 1,575 against 2,503 launches a step".
std::string headlineOf(const Comparison& comparison);

} // namespace kernlane
