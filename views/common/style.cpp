#include "views/common/style.h"

#include <QApplication>
#include <QLabel>
#include <QPainter>
#include <QPointer>
#include <QSplitter>
#include <QToolButton>
#include <QToolTip>

Q_DECLARE_METATYPE(std::function<void()>)

namespace kernlane {
namespace {

constexpr const char* recolourProperty = "recolour";

class Rule : public QWidget {
protected:
    void paintEvent(QPaintEvent* /*event*/) override { QPainter(this).fillRect(rect(), gridLineColour(palette())); }
};

/// Returns whether the desktop's own colours are dark.
bool installStyle()
{
    const bool isDesktopDark = isDark(QApplication::palette());
    QApplication::setStyle(new FlatStyle);
    QApplication::setFont(bodyFontFrom(QApplication::font()));
    QToolTip::setFont(QApplication::font());
    return isDesktopDark;
}

} // namespace

void applyTheme(Theme theme)
{
    static const bool isDesktopDark = installStyle();
    QApplication::setPalette(
        theme == Theme::Dark || (theme == Theme::System && isDesktopDark) ? darkPalette() : lightPalette());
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

QLabel* makeLabel(const QString& text, TypeRole role, QColor (*colourIn)(const QPalette&))
{
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setFont(fontOf(role));
    setTextColour(*label, colourIn);
    return label;
}

QLabel* makeHeadline()
{
    QLabel* label = makeTextLabel();
    label->setFont(fontOf(TypeRole::Headline));
    label->setObjectName("headline");
    return label;
}

QToolButton* makeButton(const QString& text, ButtonLook look)
{
    auto* button = new QToolButton;
    button->setText(text);
    button->setToolButtonStyle(text.isEmpty() ? Qt::ToolButtonIconOnly : Qt::ToolButtonTextBesideIcon);
    button->setIconSize(button->iconSize() + QSize(space::small, 0));
    button->setPopupMode(QToolButton::InstantPopup);
    setLook(*button, look);
    if (look == ButtonLook::Link) {
        button->setCursor(Qt::PointingHandCursor);
    }
    return button;
}

QWidget* makeRule(Qt::Orientation orientation)
{
    auto* rule = new Rule;
    orientation == Qt::Horizontal ? rule->setFixedHeight(1) : rule->setFixedWidth(1);
    return rule;
}

QSplitter* makeSplitter(Qt::Orientation orientation, std::initializer_list<std::pair<QWidget*, int>> parts)
{
    auto* splitter = new QSplitter(orientation);
    QList<int> sizes;
    for (const auto& [widget, percent] : parts) {
        splitter->addWidget(widget);
        // The parts give way, so that a page never makes the window taller than a small screen.
        widget->setMinimumHeight(controlHeight() * 4);
        sizes << percent * 100; // Sizes above any widget's minimum act as proportions.
    }
    splitter->setSizes(sizes);
    return splitter;
}

void setTextColour(QWidget& widget, QColor (*colourIn)(const QPalette&))
{
    const auto recolour = [&widget, colourIn] {
        QPalette palette;
        palette.setColor(QPalette::WindowText, colourIn(QPalette()));
        palette.setColor(QPalette::Text, colourIn(QPalette()));
        widget.setPalette(palette);
    };
    recolour();
    whenThemeChanges(widget, recolour);
}

void fillWithBase(QWidget& widget)
{
    widget.setBackgroundRole(QPalette::Base);
    widget.setAutoFillBackground(true);
}

int paintBadge(QPainter& painter, const QRect& area, const QString& letter, const QPalette& palette)
{
    const QFont font = fontOf(TypeRole::Strong);
    const int side = QFontMetrics(font).height();
    const QRect badge(area.left(), area.top() + (area.height() - side) / 2, side + 2, side);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(blended(plainColour(palette), palette.color(QPalette::Base), 0.85F));
    painter.drawRoundedRect(badge, space::small, space::small);
    painter.setFont(font);
    painter.setPen(palette.color(QPalette::Base));
    painter.drawText(badge, Qt::AlignCenter, letter);
    painter.restore();
    return badge.width() + space::small;
}

} // namespace kernlane
