#include "views/theme.h"

#include <QApplication>
#include <QStyle>
#include <QToolTip>

Q_DECLARE_METATYPE(std::function<void()>)

namespace kernlane {
namespace {

constexpr const char* recolourProperty = "recolour";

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
    // A palette with no colour of its own leaves them all to the desktop.
    QApplication::setPalette(theme == Theme::System ? QPalette() : paletteOf(theme));
    if (theme == Theme::Dark) {
        // Fusion outlines a box in a darker shade of the window's colour, which nobody could see.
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

} // namespace kernlane
