#pragma once

#include <QWidget>

namespace kernlane {

enum class PictureFormat : std::uint8_t { Png, Svg };

/// The visible charts and timelines inside `parent`.
QList<QWidget*> picturesIn(const QWidget& parent);
/// Renders a chart or a timeline to the bytes of an image file, without its frame and scroll bars.
QByteArray pictureOf(QWidget& view, PictureFormat format);

} // namespace kernlane
