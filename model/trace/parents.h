#pragma once

#include "model/trace/source.h"

#include <mutex>

namespace kernlane {

/// The parent of each slice: the innermost slice of the same track that encloses it. The index is built on first use,
/// so a load does not pay for it. Any thread may call it.
class ParentIndex {
public:
    /// A slice and then its ancestors, for a range-based for. It is its own iterator.
    struct Stack {
        std::span<const Maybe<SliceId>> parents;
        Maybe<SliceId> slice;

        [[nodiscard]] Stack begin() const { return *this; }
        static std::default_sentinel_t end() { return {}; }
        SliceId operator*() const { return *slice; }
        void operator++() { slice = parents[*slice]; }
        bool operator==(std::default_sentinel_t /*end*/) const { return !slice || *slice >= parents.size(); }
    };

    /// `source` must outlive the index, and its slices must not change after the first lookup.
    explicit ParentIndex(const Source& source)
        : m_source(source)
    {
    }

    [[nodiscard]] Maybe<SliceId> parentOf(SliceId slice) const { return parents()[slice]; }
    /// `slice` and the slices that enclose it, innermost first. `stackOf(launch.callSlice)` is a launch's call stack.
    /// Empty if `slice` is unknown, or if the load has dropped the slices.
    [[nodiscard]] Stack stackOf(Maybe<SliceId> slice) const { return {parents(), slice}; }

private:
    [[nodiscard]] std::span<const Maybe<SliceId>> parents() const;

    const Source& m_source;
    mutable std::once_flag m_isBuilt;
    mutable std::vector<Maybe<SliceId>> m_parents;
};

} // namespace kernlane
