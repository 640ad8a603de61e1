#pragma once

#include "model/vendors/gpu/gpu_columns.h"
#include "parsers/assembly/gpu_events.h"
#include "parsers/format.h"

#include <unordered_map>

/// What rocprof's CSV files, JSON files and databases have in common.
namespace kernlane::rocprof {

/// The rows of a table that other tables refer to, by id. An unknown id gives an empty row.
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

/// A copy belongs to its GPU, and a copy between two GPUs belongs to its source.
inline Maybe<std::int64_t> deviceOfCopy(const Agent& from, const Agent& to)
{
    return to.isGpu && !from.isGpu ? to.number : from.number;
}

/// A dispatch's sizes in work-items: X, Y and Z, or only their product.
using DispatchSizes = std::array<Maybe<std::int64_t>, 3>;

/// Sets the launch's grid and block. The grid is converted to workgroups, as CUDA counts it.
void setSizes(DeviceEvent& launch, const DispatchSizes& grid, const DispatchSizes& group, StringPool& strings);

/// Adds a launch to the track of its stream, or of its queue if the file records no streams.
void addToStreamOrQueue(GpuEvents& events, GpuRow row, DeviceEvent launch, Maybe<std::int64_t> queue);

/// Adds a ROCTx mark or range, or else a call, as its `domain` says. `text` becomes the row's name.
void addHostRow(
    GpuEvents& events, GpuRow row, std::string_view domain, std::string_view text, Maybe<std::int64_t> thread);

/// Whether this ROCTx function makes a range that may end on another thread.
inline bool opensFreeRange(std::string_view function)
{
    return function == "roctxProcessRangeA" || function == "roctxRangeStartA";
}

/// The events of a JSON file or a database. Such a file holds all kinds of events, and its records are JSON.
class FileEvents : public GpuEvents {
public:
    /// Returns a name that is unique in the file, because processes on different machines can share a `pid`.
    StringId addProcess(Maybe<std::int64_t> pid);
    /// Consumes the events, and returns a Source for each process.
    std::vector<Source> assemble(std::string_view format, const ReadOptions& options);

    /// By the agent's number.
    std::map<Maybe<std::int64_t>, std::string> deviceModels;

private:
    std::map<Maybe<std::int64_t>, std::size_t> m_pidCounts;
};

/// rocprof writes 0 for a launch whose call it does not know.
inline Maybe<std::int64_t> unlessZero(Maybe<std::int64_t> id) { return id == 0 ? std::nullopt : id; }

} // namespace kernlane::rocprof
