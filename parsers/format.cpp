#include "parsers/format.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "parsers/kinds/kind_rules.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {

bool isGpuCollective(std::string_view kernel)
{
    return gpuKindRules().kindOfKernel(kernel) == LaunchKind::Communication;
}

void requireRoomForTrack(std::size_t tracks, FilePosition position)
{
    if (constexpr std::size_t trackLimit = 1'000'000; tracks >= trackLimit) {
        throw InputError(position,
            fmt::format("the file has more than {} tracks, which is the limit", countText(trackLimit)),
            "Check that its ids name processes, threads and streams, or record fewer of them.");
    }
}

const Format* formatOf(PeekStream& in)
{
    const auto found = std::ranges::find_if(
        formats(), [&](const Format& each) { return each.recognises != nullptr && each.recognises(in); });
    return found != formats().end() ? &*found : nullptr;
}

} // namespace kernlane
