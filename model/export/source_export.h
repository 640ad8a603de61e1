#pragma once

#include "model/export/export_content.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace kernlane {

/// The JSON that an export stores about one Source beyond the public tables.
using StateJson = nlohmann::json;

/// One Source while it is being exported. The lists hold the indices that the scope keeps, in rising order.
struct SourceExport {
    const ExportContent& content;
    std::uint32_t index = 0;
    const Source& source = content.selection()->trace->source(index);
    std::vector<SliceId> slices;
    std::vector<LaunchIndex> launches;
    std::vector<std::uint32_t> signposts;
    StateJson state;
};

/// The index that an item has in the export, or that it would have if it were among the `kept`.
inline std::ptrdiff_t exportedIndex(const std::vector<std::uint32_t>& kept, std::uint32_t index)
{
    return std::ranges::lower_bound(kept, index) - kept.begin();
}

inline StateJson toState(Maybe<std::int64_t> number) { return number ? StateJson(*number) : StateJson(); }
inline StateJson toState(Maybe<Picoseconds> time) { return time ? StateJson((*time).count()) : StateJson(); }
inline StateJson toState(TimeRange time) { return {time.begin.count(), time.end.count()}; }

// The functions below read a state back. Each throws std::invalid_argument or nlohmann's exception for a bad value.

inline void requireConsistent(bool holds)
{
    if (!holds) {
        throw std::invalid_argument("its tables are inconsistent with each other");
    }
}

inline Maybe<std::int64_t> storedNumber(const StateJson& value)
{
    return value.is_null() ? Maybe<std::int64_t>() : value.get<std::int64_t>();
}

inline Maybe<Picoseconds> storedTime(const StateJson& value)
{
    const Maybe<std::int64_t> count = storedNumber(value);
    requireConsistent(!count || std::chrono::abs(Picoseconds(*count)) <= 2 * longestSpan);
    return count ? Picoseconds(*count) : Maybe<Picoseconds>();
}

inline TimeRange storedRange(const StateJson& value)
{
    const TimeRange time{storedTime(value.at(0)).valueOr({}), storedTime(value.at(1)).valueOr({})};
    requireConsistent(time.begin <= time.end);
    return time;
}

inline std::uint32_t storedIndex(const StateJson& value, std::size_t limit)
{
    requireConsistent(value.get<std::uint64_t>() < limit);
    return value.get<std::uint32_t>();
}

inline StringId storedText(const StateJson& value, Source& source)
{
    return source.strings.intern(value.get_ref<const std::string&>());
}

/// Records what the export of a scope needs in order to open with the same steps and gaps as the scope.
void saveScope(SourceExport& out);
void restoreScope(Source& source, StateJson& state);

} // namespace kernlane
