#include "model/trace/parents.h"

#include "model/trace/lanes.h"

namespace kernlane {

std::span<const Maybe<SliceId>> ParentIndex::parents() const
{
    std::call_once(m_isBuilt, [this, &slices = m_source.slices] {
        m_parents.resize(slices.size());
        forEachSortedTrack(m_source, 1, [&](TrackId /*track*/, std::span<const SliceId> byStart) {
            // The previous slice and its ancestors are the only candidates. Each is rejected at most once.
            Maybe<SliceId> open;
            for (const SliceId id : byStart) {
                while (open && (slices[*open].end() < slices[id].end() || slices[*open].end() <= slices[id].start)) {
                    open = m_parents[*open];
                }
                m_parents[id] = std::exchange(open, id);
            }
        });
    });
    return m_parents;
}

} // namespace kernlane
