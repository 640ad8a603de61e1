#pragma once

#include "parsers/assembly/gpu_events.h"

/// What rocprof's CSV files and databases have in common.
namespace kernlane::rocprof {

inline constexpr std::array<VendorColumn, 3> hipColumns{{
    {"bytes", "Bytes", "What a copy or a memset moved", true},
    {"vgprs", "VGPRs", "Vector registers a work-item", true},
    {"shared_memory", "Shared memory", "Bytes a block, static and dynamic", true},
}};

/// A dispatch's sizes in work-items: X, Y and Z, or only their product.
struct DispatchSizes {
    std::array<Maybe<std::int64_t>, 3> grid;
    std::array<Maybe<std::int64_t>, 3> workgroup;
};

/// With the grid in workgroups, as CUDA counts it.
void setSizes(DeviceEvent& launch, const DispatchSizes& sizes, StringPool& strings);

/// A launch is on its stream, or on its queue in files that tell no streams.
void addOnLane(GpuEvents& events, const GpuRow& row, DeviceEvent launch, Maybe<std::int64_t> queue);

/// Adds a ROCTx mark or range, or else a call, as its `domain` says. `text` becomes the row's name.
void addHostRow(
    GpuEvents& events, GpuRow row, std::string_view domain, std::string_view text, Maybe<std::int64_t> thread);

/// rocprof writes 0 for a launch whose call it does not know.
inline Maybe<std::int64_t> unlessZero(Maybe<std::int64_t> id) { return id == 0 ? std::nullopt : id; }

} // namespace kernlane::rocprof
