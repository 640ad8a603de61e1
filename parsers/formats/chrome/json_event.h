#pragma once

#include "parsers/formats/chrome/argument_columns.h"

#include <string_view>
#include <utility>

namespace kernlane::chrome {

/// A field for each of `argumentColumns`. Base classes are used, because a member pointer cannot point into an array.
template <std::size_t Index>
struct ColumnField {
    std::string_view text;
};
template <class Indices>
struct ColumnFields;
template <std::size_t... Index>
struct ColumnFields<std::index_sequence<Index...>> : ColumnField<Index>... { };
using ColumnIndices = std::make_index_sequence<argumentColumns.size()>;

/// The fields of an event that the reader uses, each as a number's digits, a string's content or a container's JSON. A
/// missing or null field has a null `data()`. The views are valid until the parser runs again.
struct JsonEvent : ColumnFields<ColumnIndices> {
    std::string_view phase;
    std::string_view name;
    std::string_view category;
    std::string_view pid;
    std::string_view tid;
    std::string_view time;
    std::string_view duration;
    std::string_view id;
    std::string_view bindingPoint;
    std::string_view bindId;
    std::string_view flowIn;
    std::string_view flowOut;
    bool isLocalId = false;
    bool isEmpty = true;

    /// The whole `args` object. The fields below are extracted from it.
    std::string_view arguments;
    std::string_view correlation;
    std::string_view device;
    std::string_view stream;
    std::string_view grid;
    std::string_view block;
    std::string_view collective;
    std::string_view inputDims;
    std::string_view inputTypes;
    std::string_view metadataValue;
    /// Set by any argument that only the TensorCast simulator writes.
    std::string_view simulation;

    void clear();
    /// The same event in a copy of the text that it was read from, which begins at `original`.
    [[nodiscard]] JsonEvent copiedTo(const char* copy, const char* original) const;
    /// The values of the event's `argumentColumns`, or StringId::Empty if it has none.
    [[nodiscard]] StringId columnValues(StringPool& strings, const Needs& needs) const;
};

/// Null for a key that the reader ignores.
using EventField = std::string_view JsonEvent::*;

EventField fieldOfKey(std::string_view key);
/// For a key inside `args`.
EventField fieldOfArgument(std::string_view key);

} // namespace kernlane::chrome
