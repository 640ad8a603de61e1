#include "views/table/column_widths.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace kernlane {
namespace {

/// Widens the columns in turn, each up to its `limit`. Returns the width that is left over.
int growColumns(std::span<int> widths, const std::vector<ColumnNeed>& needs, int ColumnNeed::* limit, int spare)
{
    constexpr int stride = 4;
    for (int before = 0; spare > 0 && spare != before;) {
        before = spare;
        for (std::size_t column = 0; column < widths.size(); ++column) {
            const int growth = std::clamp(needs[column].*limit - widths[column], 0, std::min(stride, spare));
            widths[column] += growth;
            spare -= growth;
        }
    }
    return spare;
}

/// Shares out what no column needs. Text takes the larger part, which keeps the numbers of a row close together.
void padColumns(std::span<int> widths, const std::vector<ColumnNeed>& needs, int spare)
{
    const auto weightOf = [&](std::size_t column) { return needs[column].isText ? 4 : 1; };
    int weights = 0;
    for (std::size_t column = 0; column < widths.size(); ++column) {
        weights += weightOf(column);
    }
    for (std::size_t column = 0; column < widths.size() && weights > 0; ++column) {
        const int share = spare * weightOf(column) / weights;
        widths[column] += share;
        spare -= share;
        weights -= weightOf(column);
    }
}

} // namespace

std::vector<int> fitColumns(const std::vector<ColumnNeed>& needs, int room)
{
    std::vector<int> widths(needs.size());
    std::ranges::transform(needs, widths.begin(), &ColumnNeed::least);
    if (std::accumulate(widths.begin(), widths.end(), 0) > room) {
        std::ranges::transform(needs, widths.begin(), &ColumnNeed::usual);
    }
    int spare = room;
    std::size_t inView = 0;
    while (inView < widths.size() && widths[inView] <= spare) {
        spare -= widths[inView++];
    }
    const std::span shown = std::span(widths).first(inView);
    spare = growColumns(shown, needs, &ColumnNeed::usual, spare);
    padColumns(shown, needs, growColumns(shown, needs, &ColumnNeed::whole, spare));
    return widths;
}

} // namespace kernlane
