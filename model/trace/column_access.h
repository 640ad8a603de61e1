#pragma once

#include "model/trace/trace.h"

#include <algorithm>

namespace kernlane {

/// Unknown if the launch has no such value.
inline ColumnValue columnValue(const Trace& trace, LaunchRef ref, const ColumnKey& column)
{
    return trace.source(ref.source).launchValue(ref.index, column);
}

inline ColumnValue columnValue(const Trace& trace, SliceRef ref, const ColumnKey& column)
{
    return trace.source(ref.source).sliceValue(ref.slice, column);
}

/// The typed form, for a LaunchRef or a SliceRef: `valueIn(trace, ref, registersColumn).value_or(0)`.
template <class Ref, class Value, ValueType Type>
std::optional<Value> valueIn(const Trace& trace, Ref ref, const TypedColumn<Value, Type>& column)
{
    trace.source(ref.source).requireLoaded(column);
    const ColumnValue value = columnValue(trace, ref, column);
    const auto* known = std::get_if<Value>(&value);
    return known != nullptr ? std::optional(*known) : std::nullopt;
}

/// Whether the launches or slices of any Source have this column.
inline bool hasColumn(const Trace& trace, const ColumnKey& column)
{
    return std::ranges::any_of(trace.sources(), [&](const Source& source) {
        source.requireLoaded(column);
        return findColumn(source.launchColumns, column.name) != nullptr
            || findColumn(source.sliceColumns, column.name) != nullptr;
    });
}

} // namespace kernlane
