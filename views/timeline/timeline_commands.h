#pragma once

#include <QKeySequence>

#include <span>

namespace kernlane {

class TimelineView;

/// What a key does while a timeline has the keyboard. Menus list the same.
struct TimelineCommand {
    QString text;
    /// The first is the one to show.
    QList<QKeySequence> keys;
    /// The view has a scene.
    void (*run)(TimelineView& view) = nullptr;

    /// With the key after a tab, as a menu shows it without taking the key for itself.
    [[nodiscard]] QString menuText() const { return text + '\t' + keys.front().toString(QKeySequence::NativeText); }
};

std::span<const TimelineCommand> timelineCommands();

/// One press of W or S, or one notch of the wheel.
inline constexpr double zoomStep = 1.3;

} // namespace kernlane
