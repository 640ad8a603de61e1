#pragma once

#include <QKeySequence>
#include <QList>

#include <span>

namespace kernlane {

class TimelineView;

/// A keyboard command of the timeline. The menus list the same commands.
struct TimelineCommand {
    QString text;
    /// Menus show the first key.
    QList<QKeySequence> keys;
    /// Requires a view that has a scene.
    void (*run)(TimelineView& view) = nullptr;

    /// The key follows a tab, so that a menu shows the key without binding it.
    [[nodiscard]] QString menuText() const { return text + '\t' + keys.front().toString(QKeySequence::NativeText); }
};

std::span<const TimelineCommand> timelineCommands();

/// The zoom factor of one press of W or S, or one notch of the wheel.
inline constexpr double zoomStep = 1.3;

} // namespace kernlane
