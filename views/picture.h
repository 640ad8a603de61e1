#pragma once

#include <QWidget>

namespace kernlane {

enum class PictureFormat : std::uint8_t { Png, Svg };

/// The charts and timelines on show inside `parent`.
QList<QWidget*> picturesIn(const QWidget& parent);
/// One of those as it is now, with no frame or scroll bars.
QByteArray pictureOf(QWidget& view, PictureFormat format);

} // namespace kernlane
