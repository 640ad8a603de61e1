#include "model/trace/arguments.h"

#include "model/base/text.h"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>

namespace kernlane {
namespace {

std::string mergedArguments(JsonView begin, JsonView end)
{
    const std::vector<JsonMember> first = begin.members();
    const std::vector<JsonMember> second = end.members();
    std::string merged;
    for (const auto& [key, value] : first) {
        const JsonView newer = findMember(second, key);
        merged.append(",").append(jsonString(key)).append(":").append((newer ? newer : value).json());
    }
    for (const auto& [key, value] : second) {
        if (!findMember(first, key)) {
            merged.append(",").append(jsonString(key)).append(":").append(value.json());
        }
    }
    return merged.replace(0, 1, 1, '{') + '}';
}

} // namespace

struct ArgumentReader::ThreadBuffers {
    struct Buffer {
        Maybe<std::uint32_t> source;
        std::unique_ptr<RecordStore::Reader> records;
        std::string json;
    };
    tbb::enumerable_thread_specific<Buffer> byThread;

    Buffer& of(const Trace& trace, std::uint32_t source)
    {
        Buffer& buffer = byThread.local();
        if (buffer.source != source) {
            buffer = {source, std::make_unique<RecordStore::Reader>(trace.source(source).records)};
        }
        return buffer;
    }
};

ArgumentReader::ArgumentReader(const Trace& trace)
    : m_trace(&trace)
    , m_buffers(std::make_shared<ThreadBuffers>())
{
}

JsonView ArgumentReader::of(std::uint32_t source, Maybe<RecordId> record) const
{
    if (!record) {
        return {};
    }
    ThreadBuffers::Buffer& buffer = m_buffers->of(*m_trace, source);
    buffer.json = buffer.records->json(*record);
    return JsonView(buffer.json);
}

JsonView ArgumentReader::of(SliceRef slice) const
{
    const JsonView begin = of(slice.source, m_trace->slice(slice).record);
    const auto& endRecords = m_trace->source(slice.source).endRecords;
    const auto end = std::ranges::lower_bound(endRecords, std::pair(slice.slice, RecordId{0}));
    if (end == endRecords.end() || end->first != slice.slice) {
        return begin;
    }
    const std::string beginJson(begin.json());
    return JsonView(
        m_buffers->byThread.local().json = mergedArguments(JsonView(beginJson), of(slice.source, end->second)));
}

JsonView ArgumentReader::numbersOf(SliceRef slice) const
{
    const Maybe<RecordId> record = m_trace->slice(slice).record;
    if (!record || !m_trace->source(slice.source).endRecords.empty()) {
        return of(slice);
    }
    return JsonView(trimmed(m_buffers->of(*m_trace, slice.source).records->jsonWithSecrets(*record)));
}

JsonView ArgumentReader::of(LaunchRef launch) const
{
    const Maybe<SliceId> slice = m_trace->field(launch, &Launch::slice);
    return slice ? of(SliceRef{launch.source, *slice}) : of(launch.source, m_trace->field(launch, &Launch::record));
}

} // namespace kernlane
