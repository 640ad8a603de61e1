#pragma once

#include <algorithm>
#include <cstddef>

namespace kernlane {

/// The first index from `low` up to `high` for which `isBefore` is false, or else `high`. It takes the fewer steps the
/// nearer that is to `hint`, which must lie within the same bounds.
template <class IsBefore>
std::size_t partitionPointNear(std::size_t low, std::size_t high, std::size_t hint, const IsBefore& isBefore)
{
    std::size_t reach = 1;
    if (hint < high && isBefore(hint)) {
        for (low = hint + 1; high - low >= reach && isBefore(low + reach - 1); reach *= 2) {
            low += reach;
        }
        high = std::min(high, low + reach - 1);
    } else {
        for (high = hint; high - low >= reach && !isBefore(high - reach); reach *= 2) {
            high -= reach;
        }
        low = high - std::min(high - low, reach - 1);
    }
    while (low < high) {
        if (const std::size_t middle = low + (high - low) / 2; isBefore(middle)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

} // namespace kernlane
