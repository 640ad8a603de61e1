#pragma once

#include "model/analysis/slice_scope.h"

#include <set>

namespace kernlane {

/// A heading or a track, at its place in the scrolling part of the timeline.
struct TimelineRow {
    std::uint32_t source = 0;
    std::uint32_t group = 0;
    /// Unknown for the group's heading.
    Maybe<TrackId> track;
    /// In lanes, which all have one height.
    int top = 0;
    int height = 1;
};

/// A row of the strip that stays above the tracks: the steps, or the point signposts, of one Source.
using SignpostStrip = std::vector<SignpostRef>;

enum class TrackChoice : std::uint8_t { All, LloUnits };

/// What the timeline shows, apart from where it is scrolled and zoomed to. It knows nothing of pixels.
class TimelineScene {
public:
    explicit TimelineScene(TracePtr trace, TrackChoice tracks = TrackChoice::All);

    [[nodiscard]] const Trace& trace() const { return *m_trace; }
    /// The trace with a margin.
    [[nodiscard]] TimeRange bounds() const;

    [[nodiscard]] const std::vector<TimelineRow>& rows() const { return m_rows; }
    [[nodiscard]] int laneCount() const { return m_rows.empty() ? 0 : m_rows.back().top + m_rows.back().height; }
    /// The first row that reaches below the top of this lane.
    [[nodiscard]] std::vector<TimelineRow>::const_iterator rowFrom(int lane) const;
    /// Nothing while its group is folded.
    [[nodiscard]] std::optional<int> laneOf(SliceRef slice) const;
    [[nodiscard]] const std::vector<SignpostStrip>& strips() const { return m_strips; }
    [[nodiscard]] TimeRange timeOf(SliceRef slice) const { return m_trace->timeOf(slice); }
    [[nodiscard]] TimeRange timeOf(SignpostRef signpost) const;
    [[nodiscard]] std::optional<SignpostRef> signpostOf(SliceRef slice) const;

    [[nodiscard]] bool isFolded(const TimelineRow& row) const { return m_folded.contains({row.source, row.group}); }
    void toggleFolded(const TimelineRow& row);
    void unfoldAround(SliceRef slice);

    /// Null for no scope.
    void setScope(SelectionPtr selection);
    /// The times of this Source that lie in scope; null if all do.
    [[nodiscard]] const std::vector<TimeRange>* keptTimes(std::uint32_t source) const;
    [[nodiscard]] bool isInScope(SliceRef slice) const { return !m_slicesKept || m_slicesKept->keeps(slice); }
    /// The kept times and the launches in scope.
    [[nodiscard]] TimeRange scopeExtent() const;

    void select(std::optional<SliceRef> slice);
    [[nodiscard]] std::optional<SliceRef> selected() const { return m_selected; }
    /// From the selected slice's op to its call to its launches, and the file's own flows that touch it.
    [[nodiscard]] const std::vector<Flow>& arrows() const { return m_arrows; }
    /// The slice before or after the selected one in its lane.
    [[nodiscard]] std::optional<SliceRef> neighbour(int direction) const;

private:
    void layOutRows();
    void pinSignposts();
    [[nodiscard]] std::pair<int, Lane::const_iterator> placeInTrack(SliceRef slice) const;

    TracePtr m_trace;
    TrackChoice m_tracks;
    std::vector<TimelineRow> m_rows;
    std::vector<SignpostStrip> m_strips;
    std::set<std::pair<std::uint32_t, std::uint32_t>> m_folded;
    SelectionPtr m_selection;
    std::optional<SliceScope> m_slicesKept;
    std::optional<SliceRef> m_selected;
    std::vector<Flow> m_arrows;
};

} // namespace kernlane
