#pragma once

#include "model/base/maybe.h"
#include "model/trace/record_store.h"

namespace kernlane {

/// Reads the arguments of slices back from their records, for the rare rules that need more than the readers pick out.
/// A record is decoded only when an argument is asked for.
class SliceArguments {
public:
    /// The records must be sealed and have their decoder.
    explicit SliceArguments(const RecordStore& records)
        : m_reader(records)
    {
    }

    void moveTo(Maybe<RecordId> record);
    /// The first of these that is there: a string's content, or else the value's JSON. Empty if none is. The text
    /// lasts until the next `moveTo`.
    std::string_view operator[](std::initializer_list<std::string_view> keys);

private:
    void decode();

    RecordStore::Reader m_reader;
    Maybe<RecordId> m_undecoded;
    std::vector<std::pair<std::string, std::string>> m_members;
};

} // namespace kernlane
