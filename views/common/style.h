#pragma once

#include "views/common/qt_text.h"

#include <QWidget>

#include <functional>

class QLabel;
class QSplitter;

namespace kernlane {

enum class Theme : std::uint8_t { System, Light, Dark };

void applyTheme(Theme theme);
/// Sets the one callback of a widget that stores colours instead of reading its palette while it paints.
void whenThemeChanges(QWidget& widget, const std::function<void()>& recolour);

/// Makes a label for plain, selectable text that wraps instead of widening the window.
QLabel* makeTextLabel(QWidget* parent = nullptr);
QLabel* makeHeadline();
QFont boldFont(QFont font);
/// Each part is a widget and its percentage of the space.
QSplitter* makeSplitter(Qt::Orientation orientation, std::initializer_list<std::pair<QWidget*, int>> parts);
/// Calls `colourIn` again whenever the theme changes.
void setTextColour(QWidget& widget, QColor (*colourIn)(const QPalette&));

QColor plainColour(const QPalette& palette);
/// Orange means worse and blue means better. Colour-blind readers can tell these Okabe-Ito colours apart.
QColor worseColour(const QPalette& palette);
QColor betterColour(const QPalette& palette);
QColor errorColour(const QPalette& palette);
QColor mutedColour(const QPalette& palette);
QColor gridLineColour(const QPalette& palette);
QColor outOfScopeColour(const QPalette& palette);
/// A name has the same colour in every run, and the colour is light enough for dark text.
QColor colourOfName(std::string_view name);
QColor blended(const QColor& colour, const QColor& background, float opacity);

} // namespace kernlane
