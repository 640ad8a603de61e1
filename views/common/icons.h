#pragma once

#include <QIcon>

namespace kernlane {

enum class Icon : std::uint8_t {
    Check,
    ChevronDown,
    ChevronRight,
    ChevronUp,
    Close,
    Info,
    Left,
    Reload,
    Right,
    Swap,
    Warning
};

/// Draws the icon as lines, so that it is sharp at any scale, in the largest square around the centre of `area`.
void paintIcon(QPainter& painter, Icon icon, const QRectF& area, const QColor& colour);
/// The icon takes its colour from the theme each time that it is drawn.
QIcon iconOf(Icon icon);
/// The letter that marks a run as A or B.
QIcon badgeIcon(const QString& letter);

} // namespace kernlane
