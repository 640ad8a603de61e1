#pragma once

#include "parsers/assembly/gpu_events.h"
#include "parsers/format.h"

#include <unordered_map>

/// What rocprof's CSV files, JSON files and databases have in common.
namespace kernlane::rocprof {

inline constexpr std::array<VendorColumn, 3> hipColumns{{
    {"bytes", "Bytes", "What a copy or a memset moved", true},
    {"vgprs", "VGPRs", "Vector registers a work-item", true},
    {"shared_memory", "Shared memory", "Bytes a block, static and dynamic", true},
}};

/// The rows of a table that others point to, by id. An unknown id gives an empty row.
template <class Row>
class Lookup {
public:
    Row& add(Maybe<std::int64_t> id) { return m_rows[id.valueOr(-1)]; }
    const Row& operator[](Maybe<std::int64_t> id) const
    {
        const auto found = id ? m_rows.find(*id) : m_rows.end();
        return found != m_rows.end() ? found->second : m_none;
    }

private:
    std::unordered_map<std::int64_t, Row> m_rows;
    Row m_none{};
};

struct Agent {
    Maybe<std::int64_t> number;
    bool isGpu = false;
};

/// A copy belongs to its GPU, and one between two GPUs to its source.
inline Maybe<std::int64_t> deviceOfCopy(const Agent& from, const Agent& to)
{
    return to.isGpu && !from.isGpu ? to.number : from.number;
}

/// By the agent's number.
using DeviceModels = std::map<Maybe<std::int64_t>, std::string>;

/// Names the processes of one file. Those of different machines can share an id.
class ProcessNames {
public:
    std::string next(Maybe<std::int64_t> pid);

private:
    std::map<Maybe<std::int64_t>, std::size_t> m_counts;
};

/// A dispatch's sizes in work-items: X, Y and Z, or only their product.
struct DispatchSizes {
    std::array<Maybe<std::int64_t>, 3> grid;
    std::array<Maybe<std::int64_t>, 3> workgroup;
};

/// With the grid in workgroups, as CUDA counts it.
void setSizes(DeviceEvent& launch, const DispatchSizes& sizes, StringPool& strings);

/// A launch is on its stream, or on its queue in files that tell no streams.
void addOnLane(GpuEvents& events, GpuRow row, DeviceEvent launch, Maybe<std::int64_t> queue);

/// Adds a ROCTx mark or range, or else a call, as its `domain` says. `text` becomes the row's name.
void addHostRow(
    GpuEvents& events, GpuRow row, std::string_view domain, std::string_view text, Maybe<std::int64_t> thread);

/// Whether this ROCTx function makes a range that may end on another thread.
inline bool opensFreeRange(std::string_view function)
{
    return function == "roctxProcessRangeA" || function == "roctxRangeStartA";
}

/// The Sources of a file that holds all kinds of events, and whose records are JSON.
std::vector<Source> assembleFile(
    GpuEvents events, std::string_view format, const DeviceModels& models, const ReadOptions& options);

/// rocprof writes 0 for a launch whose call it does not know.
inline Maybe<std::int64_t> unlessZero(Maybe<std::int64_t> id) { return id == 0 ? std::nullopt : id; }

} // namespace kernlane::rocprof
