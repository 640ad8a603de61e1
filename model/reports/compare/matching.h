#pragma once

#include "model/reports/compare/comparison.h"

namespace kernlane {

/// The figures of some launches of one side. With a key by op, count and speed refer to calls of the op.
ComparedLaunches measure(SelectedLaunches launches, const ComparedSide& side, Per per, GroupBy by = GroupBy::Kernel);

/// The launches of both halves of `part`, joined by a key and in the order of the keys. The rows have no verdicts yet.
std::vector<ComparisonRow> joinedRows(
    const Comparison& comparison, const ComparisonRow& part, GroupBy by, const std::stop_token& stop = {});

/// The launches of all these rows as one row. `rows` were joined from `whole`.
ComparisonRow combinedRow(
    const Comparison& comparison, const ComparisonRow& whole, std::span<const ComparisonRow* const> rows);

/// The percentage of each side's time that is in matched rows. With no times, launches are counted instead.
struct MatchedShares {
    double base = 0;
    double candidate = 0;

    [[nodiscard]] double lesser() const { return std::min(base, candidate); }
};

/// Nothing if a side has no launches.
std::optional<MatchedShares> matchedShares(std::span<const ComparisonRow> rows);

/// The keys from the finest to the coarsest. Keys that need shapes are omitted if a side records none, or if paired
/// steps differ in size.
std::vector<GroupBy> keysToTry(const Comparison& comparison);

/// Sets `by` and `rows`: to the first key that pairs nine tenths of both sides' time, and else to the one that pairs
/// most.
void matchByBestKey(Comparison& comparison, Diagnostics& notes, const std::stop_token& stop);

} // namespace kernlane
