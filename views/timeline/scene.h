#pragma once

#include "model/scope/slice_scope.h"
#include "views/timeline/timeline_index.h"

#include <set>

namespace kernlane {

/// A heading or a track, at its position in the scrolling part of the timeline.
struct TimelineRow {
    std::uint32_t source = 0;
    std::uint32_t group = 0;
    /// Unknown for the group's heading.
    Maybe<TrackId> track;
    /// Counted in lanes, which all have the same height.
    int top = 0;
    int height = 1;
};

/// A row of the strip that stays above the tracks: the steps, or the point signposts, of one Source.
using SignpostStrip = std::vector<SignpostRef>;

/// A signpost that the user added. Its time counts from the trace's start, and has zero length for a point.
struct UserMark {
    std::string name;
    TimeRange time;

    bool operator==(const UserMark&) const = default;
};

struct Arrow {
    SliceRef from;
    SliceRef to;
};

/// What gives a slice its colour: its name, the kind of its launch, or the category that the file gives it.
enum class ColourBy : std::uint8_t { Name, Kind, Category };

/// Chooses the tracks that a timeline shows. Null shows all.
using TrackChoice = bool (*)(const Source& source, TrackId track);

/// The timeline's content, independent of scrolling, zoom and pixels.
class TimelineScene {
public:
    explicit TimelineScene(TracePtr trace, TrackChoice tracks = nullptr);

    [[nodiscard]] const Trace& trace() const { return *m_trace; }
    /// The trace's time span with a margin.
    [[nodiscard]] TimeRange bounds() const;
    [[nodiscard]] const TimelineIndex& index() const { return *m_index; }
    void setIndex(TimelineIndexPtr index);
    /// Null for a group without launches.
    [[nodiscard]] const GroupActivity* activityOf(const TimelineRow& row) const;

    /// Null while time is drawn to scale.
    [[nodiscard]] TimeAxisPtr axis() const;
    [[nodiscard]] bool canCollapseIdle() const { return !m_needsLinearAxis && m_index->collapsedAxis; }
    /// Nothing until the user has chosen. A mesh is then collapsed, as its chips are idle nearly all the time.
    [[nodiscard]] std::optional<bool> collapsesIdle() const { return m_collapsesIdle; }
    void collapseIdle(std::optional<bool> isOn) { m_collapsesIdle = isOn; }
    /// Two views can share a scale only if it is linear.
    void requireLinearAxis(bool isRequired) { m_needsLinearAxis = isRequired; }
    [[nodiscard]] ColourBy colouring() const { return m_colouring; }
    void colourBy(ColourBy colouring) { m_colouring = colouring; }

    [[nodiscard]] const std::vector<TimelineRow>& rows() const { return m_rows; }
    [[nodiscard]] int laneCount() const { return m_rows.empty() ? 0 : m_rows.back().top + m_rows.back().height; }
    /// The first row that reaches below the top of this lane.
    [[nodiscard]] std::vector<TimelineRow>::const_iterator rowFrom(int lane) const;
    /// Nothing while the slice's group is folded.
    [[nodiscard]] std::optional<int> laneOf(SliceRef slice) const;
    /// The tracks that have a lane from `first` up to `end`.
    [[nodiscard]] std::vector<TrackRef> tracksInLanes(int first, int end) const;
    /// The row's `top` is not set, since the track may be folded away.
    [[nodiscard]] TimelineRow rowOfTrack(TrackRef track) const;
    [[nodiscard]] std::string groupTitle(const TimelineRow& row) const;
    [[nodiscard]] std::string trackTitle(const TimelineRow& row) const;
    /// The lanes that are drawn, which are fewer than the track's while its Python frames are folded.
    [[nodiscard]] const std::vector<Lane>& lanesOf(TrackRef track) const;
    [[nodiscard]] const Steps& steps() const
    {
        return m_selection ? *m_selection->allSteps : *m_trace->recordedSteps();
    }
    [[nodiscard]] const std::vector<SignpostStrip>& strips() const { return m_strips; }
    /// The first Source in scope that has signposts. Only its signposts are shown, as those of all ranks would overlap.
    [[nodiscard]] std::uint32_t leadingSource() const { return m_leadingSource; }
    [[nodiscard]] const std::vector<UserMark>& marks() const { return m_marks; }
    /// The marks must be sorted by time.
    void setMarks(std::vector<UserMark> marks) { m_marks = std::move(marks); }
    /// Formats the duration or, for a log with no times, the number of positions.
    [[nodiscard]] std::string lengthText(TimeRange time) const;
    [[nodiscard]] TimeRange timeOf(SliceRef slice) const { return m_trace->timeOf(slice); }
    [[nodiscard]] TimeRange timeOf(SignpostRef signpost) const;
    [[nodiscard]] std::optional<SignpostRef> signpostOf(SliceRef slice) const;

    [[nodiscard]] bool isFolded(const TimelineRow& row) const { return m_folded.contains({row.source, row.group}); }
    void toggleFolded(const TimelineRow& row);
    /// Until the user chooses, all devices but the first are folded if they have many lanes.
    [[nodiscard]] bool hasChosenFolds() const { return m_hasChosenFolds; }
    void setFolded(std::set<GroupRef> groups);
    [[nodiscard]] bool hasFrames(const TimelineRow& row) const
    {
        return row.track && m_index->foldedLanes.contains({row.source, *row.track});
    }
    /// Whether the user has unfolded the track's Python frames.
    [[nodiscard]] bool showsAllFrames(const TimelineRow& row) const
    {
        return row.track && m_unfoldedFrames.contains({row.source, *row.track});
    }
    void toggleFrames(const TimelineRow& row);
    /// Pinned tracks leave their groups and come first.
    [[nodiscard]] bool isPinned(const TimelineRow& row) const
    {
        return row.track && m_pinned.contains({row.source, *row.track});
    }
    [[nodiscard]] const std::set<TrackRef>& pinned() const { return m_pinned; }
    [[nodiscard]] int pinnedLaneCount() const { return m_pinnedLaneCount; }
    /// The devices follow the pinned tracks, and end before this lane.
    [[nodiscard]] int endOfDevices() const { return m_endOfDevices; }
    void togglePinned(const TimelineRow& row);
    /// Keeps the pinned tracks, and the tracks whose name or group contains `text`, ignoring case.
    void filterTracks(const std::string& text);
    [[nodiscard]] const std::string& trackFilter() const { return m_trackFilter; }

    /// Null for no scope.
    void setScope(SelectionPtr selection);
    /// The Source's time ranges that are in scope, or null if all times are.
    [[nodiscard]] const std::vector<TimeRange>* keptTimes(std::uint32_t source) const;
    [[nodiscard]] bool hasScope() const
    {
        return m_selection && (m_selection->keptTimes || !m_selection->keptLaunches.empty());
    }
    /// Whether the slice's launch is in scope, or nothing if the slice is not a launch. A scope must be set.
    [[nodiscard]] std::optional<bool> launchCounts(SliceRef slice) const
    {
        return SliceScope(*m_selection).keepsAsLaunch(slice);
    }
    /// Where the leading Source's kept times begin and end.
    [[nodiscard]] TimeRange scopeEdges() const;
    /// The range that covers both the scope's times and its launches.
    [[nodiscard]] TimeRange scopeExtent() const;

    /// Also unfolds the group or the Python frames that hide the slice.
    void select(std::optional<SliceRef> slice);
    [[nodiscard]] std::optional<SliceRef> selected() const { return m_selected; }
    /// The arrows from the selected slice's op to its call to its launches, and the file's flows that touch the slice.
    [[nodiscard]] const std::vector<Arrow>& arrows() const { return m_arrows; }
    [[nodiscard]] bool showsAllFlows() const { return m_showsAllFlows; }
    void showAllFlows(bool isOn) { m_showsAllFlows = isOn; }
    void measure(std::optional<TimeRange> time) { m_measured = time; }
    [[nodiscard]] std::optional<TimeRange> measured() const { return m_measured; }
    /// The measured range, or else the selected slice's time range.
    [[nodiscard]] std::optional<TimeRange> selectedTime() const;

    /// Null clears the search results.
    void setMatches(SliceMatchesPtr matches);
    [[nodiscard]] const SliceMatchesPtr& matches() const { return m_matches; }
    [[nodiscard]] const Lane* matchesIn(const Lane& lane) const;
    /// The selected slice's index among the search results.
    [[nodiscard]] std::optional<std::size_t> selectedMatchIndex() const;

    // Keyboard navigation from the selected slice. `direction` is -1 or 1.
    [[nodiscard]] std::optional<SliceRef> neighbour(int direction) const;
    /// The nearest slice in the next visible lane: a parent, a child, or a slice of the next track.
    [[nodiscard]] std::optional<SliceRef> verticalNeighbour(int direction) const;
    [[nodiscard]] std::optional<SliceRef> alongFlow(int direction) const;
    /// Wraps around, and needs no selection.
    [[nodiscard]] std::optional<SliceRef> nextMatch(int direction) const;
    /// Searches the lanes from the top.
    [[nodiscard]] std::optional<SliceRef> firstSliceIn(TimeRange time) const;

private:
    /// The order of the groups. A device without launches has only counters or the like.
    enum class GroupRank : std::uint8_t { Device, Related, Host };

    [[nodiscard]] GroupRank rankOf(const TimelineRow& heading) const;
    [[nodiscard]] std::vector<TimelineRow> headingsOf(GroupRank rank) const;
    [[nodiscard]] std::vector<TrackId> tracksOf(const TimelineRow& heading) const;
    void addRow(TimelineRow row, int height);
    void addGroup(const TimelineRow& heading);
    void layOutRows();
    [[nodiscard]] int heightOf(TrackRef track) const;
    /// Null for a heading or a counter.
    [[nodiscard]] std::pair<std::uint32_t, const Lane*> laneAt(int lane) const;
    void pinSignposts();
    [[nodiscard]] std::pair<int, Lane::const_iterator> findInTrack(SliceRef slice) const;

    TracePtr m_trace;
    TrackChoice m_tracks;
    std::vector<TimelineRow> m_rows;
    std::vector<SignpostStrip> m_strips;
    TimelineIndexPtr m_index = std::make_shared<const TimelineIndex>();
    std::optional<bool> m_collapsesIdle;
    bool m_needsLinearAxis = false;
    ColourBy m_colouring = ColourBy::Name;
    std::set<GroupRef> m_folded;
    bool m_hasChosenFolds = false;
    std::set<TrackRef> m_unfoldedFrames;
    SelectionPtr m_selection;
    std::uint32_t m_leadingSource = 0;
    std::set<TrackRef> m_pinned;
    int m_pinnedLaneCount = 0;
    int m_endOfDevices = 0;
    std::string m_trackFilter;
    std::vector<UserMark> m_marks;
    SliceMatchesPtr m_matches;
    /// The matches in the lanes of the index.
    std::map<const Lane*, Lane> m_foldedMatches;
    std::optional<TimeRange> m_measured;
    std::optional<SliceRef> m_selected;
    std::vector<Arrow> m_arrows;
    bool m_showsAllFlows = false;
};

} // namespace kernlane
