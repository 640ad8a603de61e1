#include "views/table/column_widths.h"

#include <algorithm>
#include <numeric>

namespace kernlane {
namespace {

void growText(std::vector<int>& widths, const std::vector<ColumnNeed>& needs, int spare)
{
    constexpr int stride = 4;
    for (int before = 0; spare > 0 && spare != before;) {
        before = spare;
        for (std::size_t column = 0; column < needs.size(); ++column) {
            const int growth = std::min({stride, spare, needs[column].whole - widths[column]});
            widths[column] += growth;
            spare -= growth;
        }
    }
}

} // namespace

std::vector<int> fitColumns(const std::vector<ColumnNeed>& needs, int room)
{
    std::vector<int> widths(needs.size());
    std::ranges::transform(needs, widths.begin(), &ColumnNeed::usual);
    const int total = std::accumulate(widths.begin(), widths.end(), 0);
    if (total <= room) {
        growText(widths, needs, room - total);
        return widths;
    }
    int left = 0;
    std::size_t cut = 0;
    while (cut + 1 < widths.size() && left + widths[cut] <= room) {
        left += widths[cut++];
    }
    if (cut > 0) {
        const int slack = widths.front() - needs.front().least;
        const int overhang = total - room <= slack ? total - room : left + widths[cut] - room;
        if (overhang <= slack) {
            widths.front() -= overhang;
        } else {
            // A first column of text takes all the spare width. Otherwise the visible columns share it.
            const std::size_t takers = needs.front().least < needs.front().whole ? 1 : cut;
            for (std::size_t column = 0; column < takers; ++column) {
                widths[column] += (room - left + static_cast<int>(column)) / static_cast<int>(takers);
            }
        }
    }
    return widths;
}

} // namespace kernlane
