#include "views/common/style.h"

#include <QApplication>
#include <QLabel>
#include <QPointer>
#include <QSplitter>
#include <QStyle>
#include <QToolTip>

#include <array>

Q_DECLARE_METATYPE(std::function<void()>)

namespace kernlane {
namespace {

constexpr const char* recolourProperty = "recolour";

bool isDark(const QPalette& palette) { return palette.color(QPalette::Base).lightness() < 128; }

QPalette paletteOf(Theme theme)
{
    const auto colour = [theme](QRgb light, QRgb dark) { return QColor(theme == Theme::Dark ? dark : light); };
    QPalette palette(colour(0xEFEFEF, 0x303236), colour(0xEFEFEF, 0x2B2D30));
    const QColor text = colour(0x000000, 0xE6E6E6);
    const QColor faint = colour(0x808080, 0x909398);
    for (const QPalette::ColorRole role :
        {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, faint);
    }
    palette.setColor(QPalette::PlaceholderText, faint);
    palette.setColor(QPalette::Base, colour(0xFFFFFF, 0x1E1F22));
    palette.setColor(QPalette::AlternateBase, colour(0xF7F7F7, 0x25272A));
    palette.setColor(QPalette::ToolTipBase, colour(0xFFFFDC, 0x3A3D41));
    palette.setColor(QPalette::Highlight, colour(0x2675BF, 0x2F65A0));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, colour(0x0072B2, 0x56B4E9));
    return palette;
}

} // namespace

void applyTheme(Theme theme)
{
    // Other styles draw some parts in the desktop's colours, whatever the palette says.
    static const QString systemStyle = QApplication::style()->name();
    if (const QString style = theme == Theme::System ? systemStyle : "fusion"; style != QApplication::style()->name()) {
        QApplication::setStyle(style);
    }
    // An empty palette lets the desktop choose every colour.
    QApplication::setPalette(theme == Theme::System ? QPalette() : paletteOf(theme));
    if (theme == Theme::Dark) {
        // Fusion outlines a checkbox in a darker shade of the window's colour, which is invisible in the dark theme.
        QPalette outlined = paletteOf(theme);
        outlined.setColor(QPalette::Window, QColor(0xA0A4AAU));
        QApplication::setPalette(outlined, "QCheckBox");
    }
    QToolTip::setPalette(QApplication::palette());
    QApplication::sendPostedEvents(nullptr, QEvent::ApplicationPaletteChange);
    // Redrawing a chart may delete widgets.
    QList<QPointer<QWidget>> widgets;
    std::ranges::copy(QApplication::allWidgets(), std::back_inserter(widgets));
    for (const QPointer<QWidget>& widget : widgets) {
        if (const auto recolour
            = widget.isNull() ? nullptr : widget->property(recolourProperty).value<std::function<void()>>()) {
            recolour();
        }
    }
}

void whenThemeChanges(QWidget& widget, const std::function<void()>& recolour)
{
    widget.setProperty(recolourProperty, QVariant::fromValue(recolour));
}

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
    QFont large = boldFont(label->font());
    large.setPointSizeF(large.pointSizeF() * 1.15);
    label->setFont(large);
    label->setObjectName("headline");
    return label;
}

QFont boldFont(QFont font)
{
    font.setBold(true);
    return font;
}

QSplitter* makeSplitter(Qt::Orientation orientation, std::initializer_list<std::pair<QWidget*, int>> parts)
{
    auto* splitter = new QSplitter(orientation);
    QList<int> sizes;
    for (const auto& [widget, percent] : parts) {
        splitter->addWidget(widget);
        sizes << percent * 100; // Sizes above any widget's minimum act as proportions.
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

QColor gridLineColour(const QPalette& palette)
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

QColor blended(const QColor& colour, const QColor& background, float opacity)
{
    const auto mix = [opacity](float front, float back) { return front * opacity + back * (1 - opacity); };
    return QColor::fromRgbF(mix(colour.redF(), background.redF()), mix(colour.greenF(), background.greenF()),
        mix(colour.blueF(), background.blueF()));
}

} // namespace kernlane
