#pragma once

#include <vector>

namespace kernlane {

/// A column's widths in pixels. All three are equal for numbers, which must never be truncated.
struct ColumnNeed {
    int least = 0;
    int usual = 0;
    int whole = 0;
};

/// Text columns share any spare width equally. If the columns do not fit, they are resized so that the view's edge
/// falls between two columns, because a partly hidden number would read as another number.
std::vector<int> fitColumns(const std::vector<ColumnNeed>& needs, int room);

} // namespace kernlane
