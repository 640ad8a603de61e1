#pragma once

#include <QColor>
#include <QPalette>
#include <QString>

#include <string_view>

class QLabel;
class QSplitter;

namespace kernlane {

// What all views share: text from files, and colours that suit a light or a dark palette.

QString toQString(std::string_view utf8);
/// With control characters spelled out.
QString displayText(std::string_view utf8);
/// For a message of the model's, which starts in lower case.
QString sentence(std::string_view utf8);
/// Qt guesses whether a tooltip is HTML. This one shows `text` as typed, wrapped.
QString plainToolTip(const QString& text);
/// In a menu or on a button, "&" would mark a shortcut, and a tab would begin its key.
QString menuText(const QString& text);
/// In a window's title, "[*]" would stand for the mark of unsaved changes.
QString titleText(const QString& text);
/// It shows text as typed, wraps, can be copied from, and never widens the window.
QLabel* makeTextLabel(QWidget* parent = nullptr);
/// A text label for the sentence that sums up a page.
QLabel* makeHeadline();
/// Each part with its percent of the room.
QSplitter* makeSplitter(Qt::Orientation orientation, std::initializer_list<std::pair<QWidget*, int>> parts);
/// It follows the theme.
void setTextColour(QWidget& widget, QColor (*colourIn)(const QPalette&));

QColor plainColour(const QPalette& palette);
/// Orange for worse and blue for better (Okabe-Ito), which stay apart for colour-blind readers.
QColor worseColour(const QPalette& palette);
QColor betterColour(const QPalette& palette);
QColor errorColour(const QPalette& palette);
QColor mutedColour(const QPalette& palette);
QColor ruleColour(const QPalette& palette);
QColor outOfScopeColour(const QPalette& palette);
/// The same for a name in every run. Dark text is legible on it.
QColor colourOfName(std::string_view name);
/// `share` of `colour` over `background`.
QColor blended(const QColor& colour, const QColor& background, float share);

} // namespace kernlane
