#pragma once

#include "model/base/json_view.h"
#include "model/trace/record_store.h"

#include <forward_list>
#include <utility>

namespace kernlane {

/// Reads the arguments of slices during a load, for the few rules that need more than the reader extracts. A record is
/// decoded only when an argument is requested.
class SliceArguments {
public:
    /// `records` must be sealed.
    explicit SliceArguments(const RecordStore& records)
        : m_reader(records)
    {
    }

    void moveTo(Maybe<RecordId> record)
    {
        m_undecoded = record;
        m_members.clear();
        m_texts.clear();
    }

    /// The `JsonView::text` of the first of these keys that the record has. It is valid until the next `moveTo`.
    std::string_view operator[](std::initializer_list<std::string_view> keys)
    {
        if (const Maybe<RecordId> record = std::exchange(m_undecoded, std::nullopt)) {
            m_members = JsonView(m_texts.emplace_front(m_reader.json(*record))).members();
        }
        for (const std::string_view key : keys) {
            if (const JsonView value = findMember(m_members, key)) {
                return m_texts.emplace_front(value.text());
            }
        }
        return {};
    }

private:
    RecordStore::Reader m_reader;
    Maybe<RecordId> m_undecoded;
    std::vector<JsonMember> m_members;
    /// Owns the record's JSON and the texts that were returned.
    std::forward_list<std::string> m_texts;
};

} // namespace kernlane
