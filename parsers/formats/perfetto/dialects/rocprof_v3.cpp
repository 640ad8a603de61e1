// rocprofv3, and `rocpd convert`. `corr_id` joins a launch to its call.

#include "parsers/formats/perfetto/categories.h"

namespace kernlane::perfetto {

std::span<const CategoryRole> rocprofV3Categories()
{
    static constexpr auto table = std::to_array<CategoryRole>({
        {"kernel_dispatch", Role::Kernel},
        {"memory_copy", Role::MemoryOp},
        {"marker_api", Role::Annotation},
        {"hip_api", Role::HostCall},
        {"hsa_api", Role::HostCall},
        {"rccl_api", Role::HostCall},
        {"rocdecode_api", Role::HostCall},
        {"rocjpeg_api", Role::HostCall},
    });
    return table;
}

} // namespace kernlane::perfetto
