#pragma once

#include "model/trace/columns.h"

#include <array>

namespace kernlane {

// A launch file has no events from which to read a collective's message, so it stores the message in these columns. A
// load that asks for `collectiveColumn` by name keeps the events of each Source that lacks the column.

inline constexpr TextColumn collectiveColumn(
    "collective", "Collective", "The operation of a communication launch, or its kernel if the file does not name it");
inline constexpr TextColumn messageTypeColumn("message_dtype", "Message type", "The type of a message's elements");
inline constexpr IntegerColumn messageBytesColumn(
    "message_bytes", "Message bytes", "The larger of a collective's input and output");
inline constexpr RealColumn pieceBytesColumn(
    "piece_bytes", "Piece bytes", "One rank's piece of a message, where the size of the group is unknown");
inline constexpr IntegerColumn groupSizeColumn("group_size", "Group size", "The ranks that take part in a collective");
inline constexpr TextColumn groupNameColumn("group_name", "Group", "Tells one group of ranks from another");
inline constexpr auto messageColumns = std::to_array<ColumnKey>(
    {collectiveColumn, messageTypeColumn, messageBytesColumn, pieceBytesColumn, groupSizeColumn, groupNameColumn});

/// Adds those of `messageColumns` that are missing.
inline ColumnKeys withMessageColumns(ColumnKeys columns)
{
    for (const ColumnKey& column : messageColumns) {
        columns.insert(columns.end(), findColumn(columns, column.name) == nullptr ? 1 : 0, column);
    }
    return columns;
}

} // namespace kernlane
