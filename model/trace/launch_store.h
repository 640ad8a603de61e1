#pragma once

#include "model/base/block_vector.h"
#include "model/base/maybe.h"
#include "model/base/packed_integers.h"
#include "model/base/string_pool.h"
#include "model/base/time.h"
#include "model/trace/record_store.h"

#include <algorithm>
#include <functional>

namespace kernlane {

using SliceId = std::uint32_t;
using LaunchIndex = std::uint32_t;
/// Gives a string's id in another pool.
using StringMapping = std::function<StringId(StringId)>;

enum class LaunchKind : std::uint8_t { Compute, Communication, Memory };

/// One execution on a device: what analyses count.
struct Launch {
    Maybe<Picoseconds> start;
    Maybe<Picoseconds> duration;
    /// When the host issued the launch.
    Maybe<Picoseconds> issued;
    Maybe<std::int64_t> device;
    Maybe<std::int64_t> stream;
    Maybe<std::int64_t> step;
    StringId kernel{};
    StringId shape{};
    StringId dtype{};
    StringId op{};
    StringId grid{};
    StringId block{};
    /// The hash of the compiled kernel.
    StringId hash{};
    /// The values of its optional columns, from `internValues`.
    StringId values{};
    Maybe<SliceId> slice;
    Maybe<SliceId> callSlice;
    Maybe<SliceId> opSlice;
    Maybe<RecordId> record;
    /// The launch's line in a line-based file, from 0.
    Maybe<std::uint32_t> line;
    LaunchKind kind = LaunchKind::Compute;
    /// When the chips of a mesh are merged, this op takes their mean duration and not the longest.
    bool isAveragedOverChips = false;
    /// A comparison of a simulation with a measurement leaves this launch out, since only one side lists its kind.
    bool hasNoCounterpart = false;
    /// For a launch whose op comes from a graph's capture, and so has no slice: the same call issued the node before.
    bool continuesOpCall = false;

    void translateStrings(const auto& newId)
    {
        for (StringId* id : {&kernel, &shape, &dtype, &op, &grid, &block, &hash, &values}) {
            *id = newId(*id);
        }
    }
};

/// The launches of a Source. Once they are packed they can only be read.
class LaunchStore {
public:
    [[nodiscard]] std::size_t size() const { return m_whole.size() + m_packedCount; }
    [[nodiscard]] bool empty() const { return size() == 0; }
    // NOLINTNEXTLINE(readability-const-return-type): an assignment to the copy must not compile.
    const Launch operator[](std::size_t index) const { return m_whole.empty() ? unpacked(index) : m_whole[index]; }
    /// Quicker than copying the whole launch.
    template <class Value>
    [[nodiscard]] Value field(std::size_t index, Value Launch::* member) const
    {
        return m_whole.empty() ? packedField(index, member) : m_whole[index].*member;
    }
    [[nodiscard]] IndexCursor<const LaunchStore> begin() const { return {this, 0}; }
    [[nodiscard]] IndexCursor<const LaunchStore> end() const { return {this, size()}; }

    /// For a reader to fill and change.
    BlockVector<Launch>& whole() { return m_whole; }
    LaunchIndex add(const Launch& launch) { return m_whole.add(launch); }

    [[nodiscard]] bool isPacked() const { return m_packedCount > 0; }
    /// Shrinks each launch to about 10 bytes: its times, and the index of the fields that it shares with other
    /// launches. Its record, line and slices are dropped, and so is its issue time unless `keepsIssueTimes`. `opSlice`
    /// stays, but only to distinguish one call of an op from the next.
    void pack(const StringMapping& newId, bool keepsIssueTimes);
    /// Makes packed launches whole again, without the fields that were dropped.
    void unpack();

private:
    static Maybe<Picoseconds> timeOf(Maybe<std::int64_t> count)
    {
        return count ? Picoseconds(*count) : Maybe<Picoseconds>();
    }

    template <class Value>
    [[nodiscard]] Value packedField(std::size_t index, Value Launch::* member) const
    {
        if constexpr (std::is_same_v<Value, Maybe<Picoseconds>>) {
            const PackedIntegers& other = member == &Launch::duration ? m_durations : m_issueTimes;
            return timeOf((member == &Launch::start ? m_starts : other)[index]);
        }
        if constexpr (std::is_same_v<Value, Maybe<std::int64_t>>) {
            if (member == &Launch::step) {
                return m_steps[std::ranges::upper_bound(m_stepStarts, index) - m_stepStarts.begin() - 1];
            }
        }
        if constexpr (std::is_same_v<Value, Maybe<SliceId>>) {
            if (const Maybe<std::int64_t> op = member == &Launch::opSlice ? m_opSlices[index] : std::nullopt) {
                return static_cast<SliceId>(*op);
            }
        }
        return m_traits[*m_traitIndices[index]].*member;
    }
    [[nodiscard]] Launch unpacked(std::size_t index) const;

    BlockVector<Launch> m_whole;
    std::size_t m_packedCount = 0;
    PackedIntegers m_starts;
    PackedIntegers m_durations;
    PackedIntegers m_issueTimes;
    PackedIntegers m_opSlices;
    PackedIntegers m_traitIndices;
    std::vector<Launch> m_traits;
    /// The step of each run of launches, and the first launch of that run.
    std::vector<Maybe<std::int64_t>> m_steps;
    std::vector<std::size_t> m_stepStarts;
};

} // namespace kernlane
