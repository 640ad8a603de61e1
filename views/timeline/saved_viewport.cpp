#include "views/timeline/saved_viewport.h"

#include "views/timeline/timeline_view.h"

#include <QScrollBar>

namespace kernlane {
namespace {

/// Calls `visit(row, name)` for each heading and track, including the hidden ones.
void forEachNamedRow(const Trace& trace, const auto& visit)
{
    for (std::uint32_t index = 0; index < trace.sourceCount(); ++index) {
        const Source& source = trace.source(index);
        for (std::uint32_t group = 0; group < source.trackGroups.size(); ++group) {
            const std::string name = std::to_string(index) + '/' + source.trackGroups[group].name;
            visit(TimelineRow{index, group}, name);
            for (const TrackId track : source.trackGroups[group].tracks) {
                visit(TimelineRow{index, group, track}, name + '/' + source.tracks[track].name);
            }
        }
    }
}

std::string_view nameOfSlice(const Trace& trace, SliceRef slice)
{
    return trace.source(slice.source).strings[trace.slice(slice).name];
}

void restoreRows(TimelineScene& scene, const SavedViewport& saved)
{
    std::set<GroupRef> folded;
    forEachNamedRow(scene.trace(), [&](const TimelineRow& row, const std::string& name) {
        if (!row.track && saved.foldedGroups && saved.foldedGroups->contains(name)) {
            folded.emplace(row.source, row.group);
        }
        if (row.track && scene.isPinned(row) != saved.pinnedTracks.contains(name)) {
            scene.togglePinned(row);
        }
        if (row.track && !scene.showsAllFrames(row) && saved.tracksWithAllFrames.contains(name)) {
            scene.toggleFrames(row);
        }
    });
    if (saved.foldedGroups) {
        scene.setFolded(std::move(folded));
    }
}

} // namespace

SavedViewport saveViewport(const TimelineView& view)
{
    const TimelineScene& scene = *view.scene();
    const TimeRange time = view.timeOnShow();
    const bool showsAll = time.begin <= Picoseconds::zero() && time.end >= scene.trace().span();
    SavedViewport saved{.time = showsAll ? std::nullopt : std::optional(time),
        .scrolledLanes = view.verticalScrollBar()->value() / view.frame().laneHeight,
        .collapsesIdle = scene.collapsesIdle(),
        .selected = scene.selected()};
    if (saved.selected) {
        saved.selectedName = nameOfSlice(scene.trace(), *saved.selected);
    }
    std::set<std::string> folded;
    forEachNamedRow(scene.trace(), [&](const TimelineRow& row, const std::string& name) {
        if (row.track ? scene.isPinned(row) : scene.isFolded(row)) {
            (row.track ? saved.pinnedTracks : folded).insert(name);
        }
        if (scene.showsAllFrames(row)) {
            saved.tracksWithAllFrames.insert(name);
        }
    });
    saved.foldedGroups = scene.hasChosenFolds() ? std::optional(folded) : std::nullopt;
    return saved;
}

void restoreViewport(TimelineView& view, const SavedViewport& saved)
{
    view.changeScene([&](TimelineScene& scene) {
        const Trace& trace = scene.trace();
        if (const std::optional<SliceRef> slice = saved.selected; slice && slice->source < trace.sourceCount()
            && slice->slice < trace.source(slice->source).slices.size() && trace.slice(*slice).isPlaced()
            && nameOfSlice(trace, *slice) == saved.selectedName) {
            scene.select(slice);
        }
        restoreRows(scene, saved);
        scene.collapseIdle(saved.collapsesIdle);
    });
    if (saved.time) {
        view.follow(Viewport::showing(*saved.time, view.frame().timeWidth(), view.scene()->axis()));
    }
    view.verticalScrollBar()->setValue(std::min(saved.scrolledLanes, 1'000'000) * view.frame().laneHeight);
}

} // namespace kernlane
