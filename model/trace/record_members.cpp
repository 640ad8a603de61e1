#include "model/trace/record_members.h"

#include "model/base/secret_text.h"
#include "model/base/text.h"

#include <algorithm>

namespace kernlane {

RecordMembers::RecordMembers(const RecordStore& store, std::vector<std::string> keys)
    : m_reader(store)
    , m_keys(std::move(keys))
    , m_textPlaces(m_keys.size())
{
}

std::vector<RecordMembers::Place> RecordMembers::placesIn(const RecordPattern& pattern) const
{
    const std::vector<JsonMember> members = JsonView(pattern.json()).members();
    std::vector<Place> places;
    for (const std::string& key : m_keys) {
        Place& place = places.emplace_back(Place{findMember(members, key)});
        for (std::uint32_t gap = 0; gap < pattern.gaps().size() && place.value; ++gap) {
            const char* const digit = place.value.json().data() + (place.value.isString() ? 1 : 0);
            place.gap = digit == pattern.json().data() + pattern.gaps()[gap] ? gap : place.gap;
        }
    }
    return places;
}

void RecordMembers::parseText()
{
    const std::string_view json = m_json = trimmed(m_reader.jsonWithSecrets(m_id));
    // Most records lack a given key, and a search is much quicker than a parse.
    if (m_keys.size() == 1) {
        m_textPlaces.front() = {contains(json, m_keys.front()) ? JsonView(json)[m_keys.front()] : JsonView()};
        return;
    }
    const std::vector<JsonMember> members = JsonView(json).members();
    std::ranges::transform(
        m_keys, m_textPlaces.begin(), [&](const std::string& key) { return Place{findMember(members, key)}; });
}

void RecordMembers::moveTo(RecordId id)
{
    if (!moveToPatterned(id)) {
        parseText();
        m_places = &m_textPlaces;
    }
}

bool RecordMembers::moveToPatterned(RecordId id)
{
    const RecordPattern* const before = m_record.pattern;
    m_id = id;
    m_record = m_reader.patterned(id);
    if (m_record.pattern != nullptr && m_record.pattern != before) {
        const auto known = m_patternPlaces.find(m_record.pattern);
        m_places = known != m_patternPlaces.end()
            ? &known->second
            : &m_patternPlaces.emplace(m_record.pattern, placesIn(*m_record.pattern)).first->second;
    }
    return m_record.pattern != nullptr;
}

JsonView RecordMembers::operator[](std::size_t key)
{
    const auto& [value, gap] = (*m_places)[key];
    // The search for secrets takes most of the time to read a record, and it never changes a number.
    if ((value.isString() || value.isContainer())
        && (m_record.pattern == nullptr || m_record.pattern->mayHoldSecret())) {
        m_text
            = recordWithoutSecrets(minifiedJson(m_record.pattern != nullptr ? m_reader.jsonWithSecrets(m_id) : m_json));
        return JsonView(m_text)[m_keys[key]];
    }
    if (!gap) {
        return value;
    }
    const std::string_view number = m_record.numbers[*gap].text();
    return JsonView(value.isString() ? m_value.assign(1, '"').append(number).append(1, '"') : number);
}

Maybe<std::int64_t> RecordMembers::integer(std::size_t key)
{
    const auto& [value, gap] = (*m_places)[key];
    if (!value) {
        return std::nullopt;
    }
    return (gap ? JsonView(m_record.numbers[*gap].text()) : value).integer();
}

} // namespace kernlane
