#pragma once

#include <QFont>
#include <QPalette>

#include <string_view>

namespace kernlane {

// All spacing, type sizes and colours of the window come from here, and its icons from icons.h.

/// In pixels at 100%.
namespace space {
inline constexpr int small = 4;
inline constexpr int medium = 8;
inline constexpr int large = 12;
inline constexpr int cornerRadius = 6;
} // namespace space

enum class TypeRole : std::uint8_t { Caption, Body, Strong, Headline, Display, Code };

/// The application's font, made from the desktop's. It has no ligatures, so that a name shows as it is typed.
QFont bodyFontFrom(QFont desktopFont);
QFont fontOf(TypeRole role);
/// The height of a button or a field, and that of a row in a table or a list.
int controlHeight();
int listRowHeight();

bool isDark(const QPalette& palette);
QPalette lightPalette();
QPalette darkPalette();

QColor plainColour(const QPalette& palette);
QColor mutedColour(const QPalette& palette);
/// Orange means worse and blue means better. Colour-blind readers can tell these colours apart.
QColor worseColour(const QPalette& palette);
QColor betterColour(const QPalette& palette);
/// `trend` is positive for worse, negative for better, and 0 for no real change.
QColor trendColour(const QPalette& palette, int trend);
QColor errorColour(const QPalette& palette);
QColor gridLineColour(const QPalette& palette);
QColor controlBorderColour(const QPalette& palette);
QColor idleColour(const QPalette& palette);
QColor communicationColour(const QPalette& palette);
QColor memoryColour(const QPalette& palette);
QColor outOfScopeColour(const QPalette& palette);
/// A faint background for text in `colour`.
QColor tintOf(const QColor& colour, const QPalette& palette);
QColor colourOfName(std::string_view name);
QColor blended(const QColor& colour, const QColor& background, float opacity);

} // namespace kernlane
