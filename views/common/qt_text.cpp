#include "views/common/qt_text.h"

#include "model/base/text.h"

#include <QStringList>

namespace kernlane {

QString toQString(std::string_view utf8) { return QString::fromUtf8(utf8.data(), std::ssize(utf8)); }

QString durationLabel(Picoseconds time) { return toQString(durationText(time)); }

QString displayText(std::string_view utf8) { return toQString(printable(utf8)); }

QString sentence(std::string_view utf8)
{
    const QString text = displayText(utf8);
    // A file name at the start keeps its spelling.
    const QString firstWord = text.section(' ', 0, 0);
    const bool isWord = std::ranges::all_of(firstWord, [](QChar c) { return c.isLower(); });
    return isWord ? text.left(1).toUpper() + text.mid(1) : text;
}

QString plainToolTip(const QString& text)
{
    if (text.isEmpty()) {
        return {};
    }
    constexpr qsizetype longest = 2000;
    constexpr qsizetype shortLine = 70;
    QStringList lines = (text.size() > longest ? text.left(longest) + QChar(u'…') : text).split('\n');
    for (QString& line : lines) {
        line = displayText(line.toStdString());
    }
    const bool fits = std::ranges::all_of(lines, [](const QString& line) { return line.size() <= shortLine; });
    return QStringLiteral("<p style='white-space:%1'>%2</p>")
        .arg(fits ? "pre" : "pre-wrap", lines.join('\n').toHtmlEscaped());
}

QString menuText(const QString& text) { return displayText(text.toStdString()).replace('&', "&&"); }

QString titleText(const QString& text) { return displayText(text.toStdString()).replace("[*]", "[*][*]"); }

} // namespace kernlane
