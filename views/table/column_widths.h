#pragma once

#include <vector>

namespace kernlane {

/// In pixels. For numbers, which must never be cut, all three are equal.
struct ColumnNeed {
    int least = 0;
    int usual = 0;
    int whole = 0;
};

/// Text grows into spare room in equal shares. If there is none, columns give or take so that the edge of
/// the room falls between two columns: half a number would read as another number.
std::vector<int> fitColumns(const std::vector<ColumnNeed>& needs, int room);

} // namespace kernlane
