#pragma once

#include "views/common/flat_style.h"
#include "views/common/qt_text.h"
#include "views/common/tokens.h"

#include <QWidget>

#include <functional>

class QLabel;
class QSplitter;
class QToolButton;

namespace kernlane {

/// `System` is the light or the dark theme, whichever is nearer to the desktop's colours.
enum class Theme : std::uint8_t { System, Light, Dark };

/// Sets the application's style, font and palette. Call it before the first widget is made.
void applyTheme(Theme theme);
/// Sets the one callback of a widget that stores colours instead of reading its palette while it paints.
void whenThemeChanges(QWidget& widget, const std::function<void()>& recolour);

/// Makes a label for plain, selectable text that wraps instead of widening the window.
QLabel* makeTextLabel(QWidget* parent = nullptr);
/// Makes a label for one line of plain text, such as a card's title or the name of a control.
QLabel* makeLabel(const QString& text, TypeRole role, QColor (*colourIn)(const QPalette&) = plainColour);
QLabel* makeHeadline();
QToolButton* makeButton(const QString& text, ButtonLook look = ButtonLook::Plain);
/// A thin line between two parts of the window.
QWidget* makeRule(Qt::Orientation orientation);
/// Each part is a widget and its percentage of the space.
QSplitter* makeSplitter(Qt::Orientation orientation, std::initializer_list<std::pair<QWidget*, int>> parts);
/// Calls `colourIn` again whenever the theme changes.
void setTextColour(QWidget& widget, QColor (*colourIn)(const QPalette&));
/// Gives the widget the background of a card.
void fillWithBase(QWidget& widget);
/// Draws the letter that marks a run as A or B at the left of `area`. Returns the width that it takes.
int paintBadge(QPainter& painter, const QRect& area, const QString& letter, const QPalette& palette);

} // namespace kernlane
