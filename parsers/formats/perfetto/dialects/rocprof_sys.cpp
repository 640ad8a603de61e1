// rocprof-sys, formerly Omnitrace. A flow joins a launch to its call.

#include "parsers/formats/perfetto/categories.h"

namespace kernlane::perfetto {

std::span<const CategoryRole> rocprofSysCategories()
{
    static constexpr auto table = std::to_array<CategoryRole>({
        {"rocm_kernel_dispatch", Role::Kernel},
        {"rocm_memory_copy", Role::MemoryOp},
        {"rocm_hip_api", Role::HostCall},
        {"rocm_hsa_api", Role::HostCall},
        {"rocm_marker_api", Role::Annotation},

        // Omnitrace. The annotation `op` tells the copies and barriers of `device_hip` from its kernels.
        {"device_hip", Role::Kernel},
        {"rocm_hip", Role::HostCall},
        {"rocm_hsa", Role::HostCall},
        {"rocm_roctx", Role::Annotation},

        {"host", Role::HostActivity},
        {"kokkos", Role::HostActivity},
        {"mpi", Role::HostActivity},
        {"numa", Role::HostActivity},
        {"pthread", Role::HostActivity},
        {"python", Role::HostActivity},
        {"rocm_rccl", Role::HostActivity},
        {"rocm_rccl_api", Role::HostActivity},
        {"sampling", Role::HostActivity},
        {"timer_sampling", Role::HostActivity},
    });
    return table;
}

} // namespace kernlane::perfetto
