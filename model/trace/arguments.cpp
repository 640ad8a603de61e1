#include "model/trace/arguments.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace kernlane {

std::string_view ArgumentReader::of(std::uint32_t source, Maybe<RecordId> record)
{
    if (!record) {
        return {};
    }
    if (std::exchange(m_source, source) != m_source) {
        m_records = std::make_unique<RecordStore::Reader>(m_trace.source(source).records);
    }
    m_text = m_records->json(*record);
    return m_text;
}

std::string_view ArgumentReader::of(SliceRef slice)
{
    const Maybe<RecordId> begin = m_trace.slice(slice).record;
    const auto& endRecords = m_trace.source(slice.source).endRecords;
    const auto end = std::ranges::lower_bound(endRecords, std::pair(slice.slice, RecordId{0}));
    if (end == endRecords.end() || end->first != slice.slice) {
        return of(slice.source, begin);
    }
    auto both = nlohmann::ordered_json::object();
    for (const Maybe<RecordId> record : {begin, Maybe(end->second)}) {
        if (const auto part = nlohmann::ordered_json::parse(of(slice.source, record), nullptr, false);
            part.is_object()) {
            both.update(part);
        }
    }
    m_text = both.dump();
    return m_text;
}

} // namespace kernlane
