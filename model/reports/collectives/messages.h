#pragma once

#include "model/trace/arguments.h"

#include <deque>
#include <stop_token>
#include <unordered_map>

namespace kernlane {

/// What a file records of one communication launch.
struct Message {
    /// allreduce, allgather, reduce_scatter, all_to_all, broadcast and the like, or else the kernel's family.
    std::string collective;
    std::string dtype;
    /// The larger of the input and the output.
    Maybe<std::int64_t> bytes;
    Maybe<std::int64_t> groupSize;
    /// Tells one group of ranks from another, and is the same on all ranks of a group.
    std::string group;
    /// One rank's piece, if `bytes` is unknown only because `groupSize` is.
    std::optional<double> pieceBytes;

    bool operator==(const Message&) const = default;

    /// Whether each rank can send another amount.
    [[nodiscard]] bool isUneven() const { return collective == "all_to_allv" || collective == "sendrecv"; }
    [[nodiscard]] bool hasOnePeer() const { return collective == "send" || collective == "recv"; }
};

/// Reads Kineto's fields, NCCL's NVTX payloads, Ascend's communication records and a launch file's columns.
class MessageReader {
public:
    /// `groupSize` applies where the file records none.
    MessageReader(const Trace& trace, std::uint32_t source, Maybe<std::int64_t> groupSize);

    Message read(LaunchIndex index);

private:
    void readColumns(LaunchIndex index, Message& message) const;
    bool readKinetoFields(JsonView arguments, Message& message) const;
    bool readKinetoOp(LaunchIndex index, Message& message) const;
    void readNcclRanges(SliceId op, Message& message) const;
    void readAscendRecord(LaunchIndex index, Message& message) const;
    [[nodiscard]] std::string_view nameOf(SliceId slice) const { return m_source.strings[m_source.slices[slice].name]; }

    const Trace& m_trace;
    std::uint32_t m_index;
    const Source& m_source;
    Maybe<std::int64_t> m_givenGroupSize;
    bool m_hasColumns;
    ArgumentReader m_arguments{m_trace};
    /// By id, the ranks of each NCCL communicator that was set up during the recording.
    std::unordered_map<std::string, std::int64_t> m_communicators;
    /// By name, the events that describe Ascend's collectives.
    std::unordered_map<std::string_view, SliceRef> m_ascendRecords;
    std::unordered_map<StringId, std::string> m_namesOfKernels;
};

/// Every communication launch of a trace, with its message.
struct TraceMessages {
    /// A job repeats these on every rank and in every step.
    std::deque<Message> distinct;
    /// By Source, then in issue order.
    std::vector<std::pair<LaunchRef, const Message*>> launches;
};

/// Without a `groupSize`, the result is computed once for a Trace.
std::shared_ptr<const TraceMessages> messagesOf(
    const Trace& trace, Maybe<std::int64_t> groupSize, const std::stop_token& stop);

/// The message as the values of `messageColumns`, in their order.
std::vector<NamedValue> valuesOf(const Message& message);

/// The factor of nccl-tests, from algorithm bandwidth to bus bandwidth. Unknown if it depends on more than the group.
std::optional<double> busFactor(const Message& message);

} // namespace kernlane
