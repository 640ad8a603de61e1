#pragma once

#include "model/scope/slice_scope.h"
#include "model/scope/slice_search.h"
#include "views/timeline/user_mark.h"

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
    /// The tracks that have a lane from `first` up to `end`.
    [[nodiscard]] std::vector<TrackRef> tracksInLanes(int first, int end) const;
    /// With no place, as it may be folded away.
    [[nodiscard]] TimelineRow rowOfTrack(TrackRef track) const;
    [[nodiscard]] std::string groupTitle(const TimelineRow& row) const;
    [[nodiscard]] const std::vector<SignpostStrip>& strips() const { return m_strips; }
    /// The first in scope that has signposts. Its are shown: those of all ranks would cover each other.
    [[nodiscard]] std::uint32_t leadingSource() const { return m_leadingSource; }
    [[nodiscard]] const std::vector<UserMark>& marks() const { return m_marks; }
    /// By time.
    void setMarks(std::vector<UserMark> marks) { m_marks = std::move(marks); }
    /// In a log with no times, the number of places.
    [[nodiscard]] std::string lengthText(TimeRange time) const;
    [[nodiscard]] TimeRange timeOf(SliceRef slice) const { return m_trace->timeOf(slice); }
    [[nodiscard]] TimeRange timeOf(SignpostRef signpost) const;
    [[nodiscard]] std::optional<SignpostRef> signpostOf(SliceRef slice) const;

    [[nodiscard]] bool isFolded(const TimelineRow& row) const { return m_folded.contains({row.source, row.group}); }
    void toggleFolded(const TimelineRow& row);
    /// Pinned tracks leave their groups and come first.
    [[nodiscard]] bool isPinned(const TimelineRow& row) const
    {
        return row.track && m_pinned.contains({row.source, *row.track});
    }
    [[nodiscard]] const std::set<TrackRef>& pinned() const { return m_pinned; }
    [[nodiscard]] int pinnedLaneCount() const { return m_pinnedLaneCount; }
    void togglePinned(const TimelineRow& row);
    /// Keeps the pinned tracks, and those whose name or group has this text in any letter case.
    void filterTracks(const std::string& text);
    [[nodiscard]] const std::string& trackFilter() const { return m_trackFilter; }

    /// Null for no scope.
    void setScope(SelectionPtr selection);
    /// The times of this Source that lie in scope; null if all do.
    [[nodiscard]] const std::vector<TimeRange>* keptTimes(std::uint32_t source) const;
    [[nodiscard]] bool hasScope() const
    {
        return m_selection && (m_selection->keptTimes || !m_selection->keptLaunches.empty());
    }
    /// Whether the slice's launch is in scope, wherever it ran; nothing if it is no launch. It needs a scope.
    [[nodiscard]] std::optional<bool> launchCounts(SliceRef slice) const
    {
        return SliceScope(*m_selection).keepsAsLaunch(slice);
    }
    /// Where the leading Source's kept times begin and end.
    [[nodiscard]] TimeRange scopeEdges() const;
    /// The kept times and the launches in scope.
    [[nodiscard]] TimeRange scopeExtent() const;

    /// It unfolds the slice's group.
    void select(std::optional<SliceRef> slice);
    [[nodiscard]] std::optional<SliceRef> selected() const { return m_selected; }
    /// From the selected slice's op to its call to its launches, and the file's own flows that touch it.
    [[nodiscard]] const std::vector<Flow>& arrows() const { return m_arrows; }
    [[nodiscard]] bool showsAllFlows() const { return m_showsAllFlows; }
    void showAllFlows(bool isOn) { m_showsAllFlows = isOn; }
    void measure(std::optional<TimeRange> time) { m_measured = time; }
    [[nodiscard]] std::optional<TimeRange> measured() const { return m_measured; }
    /// The measured range, or else the selected slice's.
    [[nodiscard]] std::optional<TimeRange> selectedTime() const;

    /// Null for none.
    void setMatches(SliceMatchesPtr matches) { m_matches = std::move(matches); }
    [[nodiscard]] const SliceMatchesPtr& matches() const { return m_matches; }
    [[nodiscard]] const Lane* matchesIn(const Lane& lane) const;
    /// Of the selected slice.
    [[nodiscard]] std::optional<std::size_t> placeAmongMatches() const;

    // Where the keys lead from the selected slice. `direction` is -1 or 1.
    [[nodiscard]] std::optional<SliceRef> neighbour(int direction) const;
    /// The nearest in the next lane on show: its parent, a child, or a slice of the next track.
    [[nodiscard]] std::optional<SliceRef> verticalNeighbour(int direction) const;
    [[nodiscard]] std::optional<SliceRef> alongFlow(int direction) const;
    /// It wraps around, and needs no selection.
    [[nodiscard]] std::optional<SliceRef> nextMatch(int direction) const;
    /// In the topmost lane that has one.
    [[nodiscard]] std::optional<SliceRef> firstSliceIn(TimeRange time) const;

private:
    void layOutRows();
    [[nodiscard]] int heightOf(TrackRef track) const;
    /// Null for a heading or a counter.
    [[nodiscard]] std::pair<std::uint32_t, const Lane*> laneAt(int lane) const;
    void pinSignposts();
    [[nodiscard]] std::pair<int, Lane::const_iterator> placeInTrack(SliceRef slice) const;

    TracePtr m_trace;
    TrackChoice m_tracks;
    std::vector<TimelineRow> m_rows;
    std::vector<SignpostStrip> m_strips;
    std::set<std::pair<std::uint32_t, std::uint32_t>> m_folded;
    SelectionPtr m_selection;
    std::uint32_t m_leadingSource = 0;
    std::set<TrackRef> m_pinned;
    int m_pinnedLaneCount = 0;
    std::string m_trackFilter;
    std::vector<UserMark> m_marks;
    SliceMatchesPtr m_matches;
    std::optional<TimeRange> m_measured;
    std::optional<SliceRef> m_selected;
    std::vector<Flow> m_arrows;
    bool m_showsAllFlows = false;
};

} // namespace kernlane
