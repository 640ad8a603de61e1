#include "model/reports/collectives/messages.h"

#include "model/base/text.h"
#include "model/reports/efficiency/tensors.h"
#include "model/reports/kernels/grouping.h"
#include "model/table/text_filter.h"
#include "model/trace/column_access.h"
#include "model/trace/message_columns.h"
#include "model/vendors/ascend/ascend_data.h"

#include <algorithm>

namespace kernlane {
namespace {

constexpr std::string_view communicatorKey = "NCCL communicator ID";

/// The one spelling of a collective. Empty if the name has none.
std::string_view collectiveIn(std::string_view name)
{
    static const std::vector<std::pair<TextFilter, std::string_view>> names{{TextFilter("barrier"), "barrier"},
        {TextFilter("/all_?reduce|all-reduce|cross_device_reduce/"), "allreduce"},
        {TextFilter("/all[-_]?gather/"), "allgather"}, {TextFilter("/reduce[-_]?scatter/"), "reduce_scatter"},
        {TextFilter("/all_?to_?allv/"), "all_to_allv"}, {TextFilter("/all[-_]?to[-_]?all|all2all/"), "all_to_all"},
        {TextFilter("/broadcast|bcast/"), "broadcast"}, {TextFilter("sendrecv"), "sendrecv"},
        {TextFilter("/^(nccl|hcom_)?reduce($|_)|Kernel_Reduce_/"), "reduce"}};
    const auto found = std::ranges::find_if(names, [&](const auto& each) { return each.first.matches(name); });
    return found != names.end() ? found->second : "";
}

Maybe<std::int64_t> plausibleSize(double bytes)
{
    return bytes > 0 && bytes < 0x1p62 ? static_cast<std::int64_t>(bytes) : Maybe<std::int64_t>();
}

Maybe<std::int64_t> positiveCount(JsonView value) { return value.integer() > 0 ? value.integer() : std::nullopt; }

/// Kineto lists a split size for each rank of an all-to-all, or none if they are equal.
bool hasUnevenSplit(JsonView sizes)
{
    std::string text = sizes.text();
    std::erase_if(text, [](char c) { return !isDigit(c) && c != ','; });
    const std::vector<std::string_view> all = split(text, ',');
    return std::ranges::adjacent_find(all, std::not_equal_to()) != all.end();
}

/// For formats that give the size of some collectives as one rank's piece.
void setSizeOfPiece(double bytes, Message& message)
{
    const bool isPiece = message.collective == "allgather" || message.collective == "reduce_scatter"
        || message.collective == "all_to_all";
    message.bytes = plausibleSize(bytes * (isPiece ? static_cast<double>(message.groupSize.valueOr(0)) : 1));
    message.pieceBytes = isPiece && !message.groupSize && plausibleSize(bytes) ? std::optional(bytes) : std::nullopt;
}

/// The slices that set a communicator up, and Ascend's records of its collectives.
const std::vector<SliceId>& communicationRecordsOf(const Trace& trace, std::uint32_t index)
{
    struct Records {
        std::vector<SliceId> slices;
    };
    const auto find = [&source = trace.source(index)] {
        Records records;
        for (SliceId slice = 0; slice < source.slices.size(); ++slice) {
            const std::string_view name = source.strings[source.slices[slice].name];
            if (name.starts_with("ncclCommInit") || name.starts_with("hcom_")) {
                records.slices.push_back(slice);
            }
        }
        return records;
    };
    return trace.derived<Records>(find, index).slices;
}

} // namespace

MessageReader::MessageReader(const Trace& trace, std::uint32_t source, Maybe<std::int64_t> groupSize)
    : m_trace(trace)
    , m_index(source)
    , m_source(trace.source(source))
    , m_givenGroupSize(groupSize)
    , m_hasColumns(findColumn(m_source.launchColumns, collectiveColumn.name) != nullptr)
{
    if (m_hasColumns) {
        return;
    }
    // An Ascend profile has its launches in one file and its communication records in another.
    for (const std::uint32_t file : trace.processes()[trace.processOf(source)].sources) {
        const Source& events = trace.source(file);
        for (const SliceId slice : communicationRecordsOf(trace, file)) {
            const SliceRef ref{file, slice};
            const std::string_view name = events.strings[events.slices[ref.slice].name];
            if (name.starts_with("ncclCommInit")) {
                const JsonView arguments = m_arguments.of(ref);
                if (const Maybe<std::int64_t> ranks = positiveCount(arguments["No. of ranks"])) {
                    m_communicators[arguments[communicatorKey].text()] = *ranks;
                }
            } else if (!trace.isLaunch(ref)) {
                m_ascendRecords.try_emplace(name, ref);
            }
        }
    }
}

void MessageReader::readColumns(LaunchIndex index, Message& message) const
{
    const LaunchRef ref{m_index, index};
    message.collective = valueIn(m_trace, ref, collectiveColumn).value_or(message.collective);
    message.dtype = valueIn(m_trace, ref, messageTypeColumn).value_or("");
    message.bytes = plausibleSize(static_cast<double>(valueIn(m_trace, ref, messageBytesColumn).value_or(0)));
    message.group = valueIn(m_trace, ref, groupNameColumn).value_or("");
    if (const std::int64_t ranks = valueIn(m_trace, ref, groupSizeColumn).value_or(0); ranks > 0) {
        message.groupSize = ranks;
    }
    if (const std::optional<double> piece = valueIn(m_trace, ref, pieceBytesColumn)) {
        setSizeOfPiece(*piece, message);
    }
}

bool MessageReader::readKinetoFields(JsonView arguments, Message& message) const
{
    const std::vector<JsonMember> fields = arguments.members();
    const std::string name = findMember(fields, "Collective name").text();
    if (name.empty()) {
        return false;
    }
    message.collective = collectiveIn(name).empty() ? name : collectiveIn(name);
    if (message.collective.starts_with("all_to_all")) {
        // PyTorch gives the name all_to_allv to an even split too.
        const bool isUneven = findMember(fields, "In msg nelems").json() != findMember(fields, "Out msg nelems").json()
            || hasUnevenSplit(findMember(fields, "In split size"))
            || hasUnevenSplit(findMember(fields, "Out split size"));
        message.collective = isUneven ? "all_to_allv" : "all_to_all";
    }
    message.dtype = findMember(fields, "dtype").text();
    message.groupSize = positiveCount(findMember(fields, "Group size"));
    message.groupSize = message.groupSize ? message.groupSize : m_givenGroupSize;
    message.group = findMember(fields, "Process Group Name").text();
    const double elements = std::max(findMember(fields, "In msg nelems").real().value_or(0),
        findMember(fields, "Out msg nelems").real().value_or(0));
    const bool movesData = name != "wait" && message.collective != "barrier" && message.groupSize != 1;
    message.bytes = plausibleSize(movesData ? elements * elementTypeNamed(message.dtype).bytes : 0);
    return true;
}

bool MessageReader::readKinetoOp(LaunchIndex index, Message& message) const
{
    const Maybe<SliceId> op = m_source.launches.field(index, &Launch::opSlice);
    const auto isOfSameOp = [&](std::size_t other) {
        return other < m_source.launches.size() && m_source.launches.field(other, &Launch::opSlice) == op
            && m_source.launches.field(other, &Launch::kind) == LaunchKind::Communication;
    };
    for (const SliceId slice : m_trace.parents(m_index).stackOf(op)) {
        if (nameOf(slice) == "record_param_comms"
            && readKinetoFields(m_arguments.of(SliceRef{m_index, slice}), message)) {
            // The op does not say how it divides the message among several kernels.
            message.bytes = isOfSameOp(std::size_t{index} - 1) || isOfSameOp(index + 1) ? std::nullopt : message.bytes;
            return true;
        }
    }
    return false;
}

void MessageReader::readNcclRanges(SliceId op, Message& message) const
{
    constexpr SliceId mostEventsInGroup = 4096;
    // In a group, the calls only queue their work, and ncclGroupEnd launches it.
    const bool isGroup = nameOf(op) == "ncclGroupEnd";
    std::vector<SliceId> calls(isGroup ? 0 : 1, op);
    for (SliceId slice = op; isGroup && slice > 0 && op - slice < mostEventsInGroup;) {
        --slice;
        if (m_source.slices[slice].track != m_source.slices[op].track || !nameOf(slice).starts_with("nccl")) {
            continue;
        }
        if (nameOf(slice).starts_with("ncclGroup") && !calls.empty()) {
            break;
        }
        calls.insert(calls.end(), nameOf(slice).starts_with("ncclGroup") ? 0 : 1, slice);
    }
    std::map<std::string_view, double> bytes;
    for (const SliceId call : calls) {
        const JsonView payload = m_arguments.of(SliceRef{m_index, call});
        bytes[nameOf(call)] += payload["Message size [bytes]"].real().value_or(0);
        message.group = payload[communicatorKey].text();
    }
    if (const auto known = m_communicators.find(message.group); known != m_communicators.end()) {
        message.groupSize = known->second;
    }
    if (bytes.size() == 1 && !collectiveIn(bytes.begin()->first).empty()) {
        message.collective = collectiveIn(bytes.begin()->first);
        setSizeOfPiece(bytes.begin()->second, message);
    } else if (bytes.count("ncclSend") + bytes.count("ncclRecv") == bytes.size()) {
        message.bytes = plausibleSize(std::max(bytes["ncclSend"], bytes["ncclRecv"]));
    }
}

void MessageReader::readAscendRecord(LaunchIndex index, Message& message) const
{
    const ColumnValue instance = m_source.launchValue(index, instanceColumn);
    const auto* name = std::get_if<std::string_view>(&instance);
    if (name == nullptr) {
        return;
    }
    const auto record = m_ascendRecords.find(*name);
    const JsonView arguments
        = record != m_ascendRecords.end() ? m_arguments.of(record->second) : m_arguments.of(LaunchRef{m_index, index});
    message.dtype = arguments["data_type"].text();
    // The name reads hcom_allReduce__GROUP_CALL_ITERATION.
    const std::string_view numbers = name->substr(std::min(name->find("__"), name->size()));
    message.group = numbers.substr(0, numbers.find('_', 2));
    setSizeOfPiece(arguments["count"].real().value_or(0) * elementTypeNamed(message.dtype).bytes, message);
}

Message MessageReader::read(LaunchIndex index)
{
    const Launch launch = m_source.launches[index];
    const auto [name, isNew] = m_namesOfKernels.try_emplace(launch.kernel);
    if (isNew) {
        const std::string_view kernel = m_source.strings[launch.kernel];
        name->second = collectiveIn(kernel).empty() ? kernelFamily(kernel) : collectiveIn(kernel);
    }
    Message message{.collective = name->second, .groupSize = m_givenGroupSize};
    if (m_hasColumns) {
        readColumns(index, message);
        return message;
    }
    if (readKinetoFields(m_arguments.of(LaunchRef{m_index, index}), message) || readKinetoOp(index, message)) {
        return message;
    }
    if (launch.opSlice && nameOf(*launch.opSlice).starts_with("nccl")
        && !nameOf(*launch.opSlice).starts_with("nccl:")) {
        readNcclRanges(*launch.opSlice, message);
    } else {
        readAscendRecord(index, message);
    }
    return message;
}

std::vector<NamedValue> valuesOf(const Message& message)
{
    return {collectiveColumn.parse(message.collective), messageTypeColumn.parse(message.dtype),
        messageBytesColumn.with(message.bytes), pieceBytesColumn.with(message.pieceBytes),
        groupSizeColumn.with(message.groupSize), groupNameColumn.parse(message.group)};
}

std::optional<double> busFactor(const Message& message)
{
    const std::string& name = message.collective;
    if (name == "broadcast" || name == "reduce" || name == "sendrecv" || message.hasOnePeer()) {
        return 1;
    }
    const bool isOnePass = name == "allgather" || name == "reduce_scatter" || name == "all_to_all";
    if (message.groupSize <= 1 || (!isOnePass && name != "allreduce")) {
        return std::nullopt;
    }
    return (isOnePass ? 1 : 2) * (1 - 1 / static_cast<double>(*message.groupSize));
}

} // namespace kernlane
