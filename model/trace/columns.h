#pragma once

#include "model/base/maybe.h"
#include "model/base/string_pool.h"
#include "model/trace/needs.h"

#include <span>
#include <variant>

namespace kernlane {

// Optional columns hold what only some formats record about a launch or a slice. The values of one launch or slice are
// encoded together and interned in the Source's string pool, like Perfetto's argument sets. A launch therefore spends
// four bytes on any number of columns, equal sets are stored once, and the values move wherever the launch moves.

enum class ValueType : std::uint8_t { Text, Integer, Real };
/// std::monostate is "unknown".
using ColumnValue = std::variant<std::monostate, std::string_view, std::int64_t, double>;

enum class ColumnRole : std::uint8_t {
    Data,
    /// How a kernel was compiled or launched. A comparison lists the settings that changed, and every load keeps them.
    LaunchSetting,
};

struct NamedValue {
    std::string_view column;
    ColumnValue value;
    ColumnRole role = ColumnRole::Data;
};

struct ColumnKey {
    /// For scripts and SQL, so it never changes.
    std::string_view name;
    std::string_view title;
    std::string_view description;
    ColumnRole role = ColumnRole::Data;
    ValueType type = ValueType::Text;

    /// The value that `text` spells. It is unknown if a numeric column gets text that is not a number.
    [[nodiscard]] NamedValue parse(std::string_view text) const;
    /// Whether people see the values as they see a launch's shape.
    [[nodiscard]] bool holdsShapes() const { return name.ends_with("shape"); }
};
using ColumnKeys = std::vector<ColumnKey>;

/// Declares a column: `inline constexpr IntegerColumn warpsColumn("num_warps", "Warps", "The warps of a block")`.
template <class Value, ValueType Type>
struct TypedColumn : ColumnKey {
    constexpr TypedColumn(std::string_view columnName, std::string_view columnTitle, std::string_view meaning,
        ColumnRole columnRole = ColumnRole::Data)
        : ColumnKey{columnName, columnTitle, meaning, columnRole, Type}
    {
    }

    template <class Optional>
    [[nodiscard]] NamedValue with(const Optional& value) const
    {
        return {name, value ? ColumnValue(Value{*value}) : ColumnValue(), role};
    }
};
using TextColumn = TypedColumn<std::string_view, ValueType::Text>;
using IntegerColumn = TypedColumn<std::int64_t, ValueType::Integer>;
using RealColumn = TypedColumn<double, ValueType::Real>;

/// Encodes the values of one launch or slice that `needs` asks for. Returns StringId::Empty if all are unknown.
StringId internValues(StringPool& strings, std::span<const NamedValue> values, const Needs& needs = {});
inline StringId internValues(StringPool& strings, std::initializer_list<NamedValue> values, const Needs& needs = {})
{
    return internValues(strings, std::span(values), needs);
}

/// Reads one column from the result of `internValues`.
ColumnValue decodeValue(std::string_view encoded, const ColumnKey& column);
/// Empty for an unknown value.
std::string valueText(const ColumnValue& value);

/// Null if no column has this name.
const ColumnKey* findColumn(const ColumnKeys& columns, std::string_view name);

} // namespace kernlane
