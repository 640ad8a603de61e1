#include "parsers/format.h"

#include "model/text.h"

namespace kernlane {

bool isGpuCollective(std::string_view kernel)
{
    return contains(kernel, "nccl") || contains(kernel, "rccl") || contains(kernel, "msccl");
}

} // namespace kernlane
