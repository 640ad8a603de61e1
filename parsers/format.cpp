#include "parsers/format.h"

#include "model/text.h"

#include <algorithm>

namespace kernlane {

bool isGpuCollective(std::string_view kernel)
{
    return contains(kernel, "nccl") || contains(kernel, "rccl") || contains(kernel, "msccl");
}

const Format* formatOf(PeekStream& in)
{
    const auto found = std::ranges::find_if(
        formats(), [&](const Format& each) { return each.recognises != nullptr && each.recognises(in); });
    return found != formats().end() ? &*found : nullptr;
}

} // namespace kernlane
