#pragma once

#include <vector>

namespace kernlane {

/// A column's widths in pixels. `least` is enough for a whole number, since numbers must never be truncated.
struct ColumnNeed {
    int least = 0;
    int usual = 0;
    int whole = 0;
    bool isText = false;
};

/// The columns fill the room if their least widths fit. If not, they are sized so that the view's edge falls between
/// two columns, because a partly hidden number would read as another number.
std::vector<int> fitColumns(const std::vector<ColumnNeed>& needs, int room);

} // namespace kernlane
