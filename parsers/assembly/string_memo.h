#pragma once

#include "model/base/string_pool.h"

#include <optional>
#include <type_traits>

namespace kernlane {

/// Returns a function of StringIds that calls `compute` only once for each string, since millions of slices share a few
/// names and categories.
template <class Compute>
auto memoised(const StringPool& strings, const Compute& compute)
{
    using Result = std::invoke_result_t<Compute, std::string_view>;
    return [&strings, compute, results = std::vector<std::optional<Result>>()](StringId id) mutable {
        const auto index = static_cast<std::size_t>(id);
        if (index >= results.size()) {
            results.resize(index + 1);
        }
        std::optional<Result>& result = results[index];
        return result ? *result : result.emplace(compute(strings[id]));
    };
}

} // namespace kernlane
