#include "views/timeline/timeline_commands.h"

#include "views/timeline/timeline_view.h"

namespace kernlane {
namespace {

template <int Direction>
void panByStride(TimelineView& view)
{
    view.panBy(Direction * view.frame().timeWidth() / 10.0);
}

template <std::optional<SliceRef> (TimelineScene::*Next)(int) const, int Direction>
void chooseNext(TimelineView& view)
{
    const TimelineScene& scene = *view.scene();
    const bool needsSelection = !scene.selected() && Next != &TimelineScene::nextMatch;
    view.choose(needsSelection ? scene.firstSliceIn(view.timeOnShow()) : (scene.*Next)(Direction));
}

void markSelection(TimelineView& view)
{
    const TimeRange shown = view.timeOnShow();
    const Picoseconds middle = shown.begin + shown.length() / 2;
    Q_EMIT view.markRequested(view.scene()->selectedTime().value_or(TimeRange{middle, middle}));
}

void useAsScope(TimelineView& view)
{
    if (const std::optional<TimeRange> time = view.scene()->selectedTime()) {
        Q_EMIT view.scopeRangeChosen(*time);
    }
}

void measureSelection(TimelineView& view) { view.measure(view.scene()->selectedTime().value_or(view.timeOnShow())); }

template <void (TimelineScene::*Toggle)(const TimelineRow&)>
void toggleSelectedTrack(TimelineView& view)
{
    view.changeScene([](TimelineScene& scene) {
        if (const std::optional<SliceRef> selected = scene.selected()) {
            (scene.*Toggle)(scene.rowOfTrack({selected->source, scene.trace().slice(*selected).track}));
        }
    });
}

/// Unfolds the frames of all listed tracks, or folds them if none is folded.
void toggleAllFrames(TimelineView& view)
{
    view.changeScene([](TimelineScene& scene) {
        std::vector<TimelineRow> rows = scene.rows();
        std::erase_if(rows, [&](const TimelineRow& row) { return !scene.hasFrames(row); });
        const bool folds = std::ranges::all_of(rows, [&](const TimelineRow& row) { return scene.showsAllFrames(row); });
        for (const TimelineRow& row : rows) {
            if (scene.showsAllFrames(row) == folds) {
                scene.toggleFrames(row);
            }
        }
    });
}

} // namespace

std::span<const TimelineCommand> timelineCommands()
{
    using Scene = TimelineScene;
    using View = TimelineView;
    static const std::vector<TimelineCommand> all{
        {View::tr("Zoom in"), {Qt::Key_W, Qt::Key_Plus}, [](View& view) { view.zoomBy(zoomStep); }},
        {View::tr("Zoom out"), {Qt::Key_S, Qt::Key_Minus}, [](View& view) { view.zoomBy(1 / zoomStep); }},
        {View::tr("Pan left"), {Qt::Key_A}, panByStride<-1>},
        {View::tr("Pan right"), {Qt::Key_D}, panByStride<1>},
        {View::tr("Fit the selection"), {Qt::Key_F, Qt::Key_Z}, [](View& view) { view.fitSelection(); }},
        {View::tr("Fit the scope"), {Qt::Key_0}, [](View& view) { view.fitScope(); }},
        {View::tr("Fit the whole trace"), {Qt::Key_Home}, [](View& view) { view.fitTrace(); }},
        {View::tr("Back to the previous view"), {Qt::Key_Backspace}, [](View& view) { view.goBack(); }},
        {View::tr("Forward to the next view"), {Qt::SHIFT | Qt::Key_Backspace}, [](View& view) { view.goForward(); }},
        {View::tr("Previous slice"), {Qt::Key_Left, Qt::Key_Comma}, chooseNext<&Scene::neighbour, -1>},
        {View::tr("Next slice"), {Qt::Key_Right, Qt::Key_Period}, chooseNext<&Scene::neighbour, 1>},
        {View::tr("Slice above"), {Qt::Key_Up}, chooseNext<&Scene::verticalNeighbour, -1>},
        {View::tr("Slice below"), {Qt::Key_Down}, chooseNext<&Scene::verticalNeighbour, 1>},
        {View::tr("Follow the flow back"), {Qt::Key_BracketLeft}, chooseNext<&Scene::alongFlow, -1>},
        {View::tr("Follow the flow forward"), {Qt::Key_BracketRight}, chooseNext<&Scene::alongFlow, 1>},
        {View::tr("Next match"), {Qt::Key_Return, Qt::Key_Enter}, chooseNext<&Scene::nextMatch, 1>},
        {View::tr("Previous match"), {Qt::SHIFT | Qt::Key_Return, Qt::SHIFT | Qt::Key_Enter},
            chooseNext<&Scene::nextMatch, -1>},
        {View::tr("Measure the selection or the view"), {Qt::Key_R}, measureSelection},
        {View::tr("Use the selection as scope"), {Qt::Key_U}, useAsScope},
        {View::tr("Add a signpost…"), {Qt::Key_M}, markSelection},
        {View::tr("Pin or unpin the selection's track"), {Qt::Key_P}, toggleSelectedTrack<&Scene::togglePinned>},
        {View::tr("Fold or unfold the selection's group"), {Qt::Key_G}, toggleSelectedTrack<&Scene::toggleFolded>},
        {View::tr("Fold or unfold the Python frames"), {Qt::Key_E}, toggleAllFrames},
        {View::tr("Collapse or expand idle time"), {Qt::Key_C},
            [](View& view) { view.changeScene([](Scene& scene) { scene.collapseIdle(!scene.axis()); }); }},
        {View::tr("Clear the selection"), {Qt::Key_Escape}, [](View& view) { view.clearSelection(); }},
    };
    return all;
}

} // namespace kernlane
