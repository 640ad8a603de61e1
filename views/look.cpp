#include "views/look.h"

#include "model/base/text.h"
#include "views/theme.h"

#include <QLabel>
#include <QSplitter>

#include <array>

namespace kernlane {
namespace {

bool isDark(const QPalette& palette) { return palette.color(QPalette::Base).lightness() < 128; }

} // namespace

QString toQString(std::string_view utf8) { return QString::fromUtf8(utf8.data(), std::ssize(utf8)); }

QString displayText(std::string_view utf8) { return toQString(printable(utf8)); }

QString sentence(std::string_view utf8)
{
    const QString text = displayText(utf8);
    // A file's name keeps its spelling.
    const QString firstWord = text.section(' ', 0, 0);
    const bool isWord = std::ranges::all_of(firstWord, [](QChar c) { return c.isLower(); });
    return isWord ? text.left(1).toUpper() + text.mid(1) : text;
}

QString plainToolTip(const QString& text)
{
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

QLabel* makeTextLabel(QWidget* parent)
{
    auto* label = new QLabel(parent);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setMinimumWidth(1);
    return label;
}

QLabel* makeHeadline()
{
    QLabel* label = makeTextLabel();
    QFont large = label->font();
    large.setPointSizeF(large.pointSizeF() * 1.15);
    large.setBold(true);
    label->setFont(large);
    label->setObjectName("headline");
    return label;
}

QSplitter* makeSplitter(Qt::Orientation orientation, std::initializer_list<std::pair<QWidget*, int>> parts)
{
    auto* splitter = new QSplitter(orientation);
    QList<int> sizes;
    for (const auto& [widget, percent] : parts) {
        splitter->addWidget(widget);
        sizes << percent * 100; // Above any minimum size, so that they count as proportions.
    }
    splitter->setSizes(sizes);
    return splitter;
}

void setTextColour(QWidget& widget, QColor (*colourIn)(const QPalette&))
{
    const auto recolour = [&widget, colourIn] {
        QPalette palette = widget.palette();
        palette.setColor(QPalette::WindowText, colourIn(QPalette()));
        palette.setColor(QPalette::Text, colourIn(QPalette()));
        widget.setPalette(palette);
    };
    recolour();
    whenThemeChanges(widget, recolour);
}

QColor plainColour(const QPalette& palette) { return palette.color(QPalette::WindowText); }

QColor worseColour(const QPalette& palette) { return {isDark(palette) ? 0xE69F00U : 0xD55E00U}; }

QColor betterColour(const QPalette& palette) { return {isDark(palette) ? 0x56B4E9U : 0x0072B2U}; }

QColor errorColour(const QPalette& palette) { return {isDark(palette) ? 0xFF9E80U : 0xA82A00U}; }

QColor mutedColour(const QPalette& palette)
{
    return blended(palette.color(QPalette::Text), palette.color(QPalette::Base), 0.64F);
}

QColor ruleColour(const QPalette& palette)
{
    return blended(palette.color(QPalette::Text), palette.color(QPalette::Base), 0.12F);
}

QColor outOfScopeColour(const QPalette& palette)
{
    return blended(mutedColour(palette), palette.color(QPalette::Base), 0.13F);
}

QColor colourOfName(std::string_view name)
{
    constexpr std::array<QRgb, 14> colours{0x7FB2E5, 0xF2B26B, 0x85C99A, 0xE896A0, 0xB3A2E3, 0x6FC7C9, 0xDCC866,
        0xD9A0D0, 0xA5C973, 0xE5A585, 0x9AB0C9, 0xC9B291, 0x8FD0EB, 0x9FA8F0};
    // FNV-1a: unlike std::hash it is the same everywhere, so screenshots can be compared.
    std::uint32_t hash = 2166136261U;
    for (const char c : name.substr(0, 256)) {
        hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    }
    return colours.at((hash >> 8U) % colours.size());
}

QColor blended(const QColor& colour, const QColor& background, float share)
{
    const auto mix = [share](float front, float back) { return front * share + back * (1 - share); };
    return QColor::fromRgbF(mix(colour.redF(), background.redF()), mix(colour.greenF(), background.greenF()),
        mix(colour.blueF(), background.blueF()));
}

} // namespace kernlane
