#pragma once

#include "model/base/json_view.h"
#include "model/trace/record_store.h"

#include <unordered_map>

namespace kernlane {

/// Reads the same few keys of many records, on one thread. It parses a pattern once, however many records share it.
class RecordMembers {
public:
    RecordMembers(const RecordStore& store, std::vector<std::string> keys);

    void moveTo(RecordId id);
    /// For a caller that has a quicker way with a record that has no pattern. Returns false for such a record.
    bool moveToPatterned(RecordId id);
    /// The value of the key with this index, minified and without secrets. It lasts until the next call.
    JsonView operator[](std::size_t key);
    /// Quicker for a number that is written as a string.
    Maybe<std::int64_t> integer(std::size_t key);

private:
    /// A value in the JSON of a pattern or of a record.
    struct Place {
        JsonView value;
        /// Known if the value has a gap.
        Maybe<std::uint32_t> gap;
    };

    [[nodiscard]] std::vector<Place> placesIn(const RecordPattern& pattern) const;
    void parseText();

    RecordStore::Reader m_reader;
    std::vector<std::string> m_keys;
    std::unordered_map<const RecordPattern*, std::vector<Place>> m_patternPlaces;
    std::vector<Place> m_textPlaces;

    RecordId m_id = 0;
    PatternedRecord m_record;
    const std::vector<Place>* m_places = nullptr;
    /// The record, if it has no pattern.
    std::string_view m_json;
    std::string m_text;
    std::string m_value;
};

} // namespace kernlane
