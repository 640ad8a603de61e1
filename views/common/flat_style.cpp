#include "views/common/flat_style.h"

#include "views/common/icons.h"
#include "views/common/tokens.h"

#include <QAbstractItemView>
#include <QPainter>
#include <QStyleOption>

namespace kernlane {
namespace {

constexpr const char* lookProperty = "buttonLook";
constexpr const char* arrowlessProperty = "hasNoArrow";
constexpr int arrowSize = 14;

ButtonLook lookOf(const QWidget* widget)
{
    return static_cast<ButtonLook>(widget != nullptr ? widget->property(lookProperty).toInt() : 0);
}

bool hasKeyboardFocus(const QStyleOption& option)
{
    return option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange);
}

QColor inkOf(ButtonLook look, const QStyleOption& option)
{
    const QPalette& palette = option.palette;
    if (!option.state.testFlag(QStyle::State_Enabled)) {
        return palette.color(QPalette::Disabled, QPalette::Text);
    }
    const std::array inks{
        plainColour(palette), mutedColour(palette), betterColour(palette), betterColour(palette), worseColour(palette)};
    return inks.at(static_cast<std::size_t>(look));
}

void paintButtonPanel(const QStyleOption& option, QPainter& painter, ButtonLook look)
{
    const QColor ink = inkOf(look, option);
    const bool isTinted = look == ButtonLook::Chip || look == ButtonLook::Warning;
    const bool isBare = look == ButtonLook::Link || option.state.testFlag(QStyle::State_AutoRaise);
    const bool isDown = option.state.testAnyFlags(QStyle::State_Sunken | QStyle::State_On);
    const bool isHovered = option.state.testFlags(QStyle::State_MouseOver | QStyle::State_Enabled);
    const QColor rest = isTinted ? tintOf(ink, option.palette) : option.palette.color(QPalette::Base);
    QPen border(isTinted ? blended(ink, rest, 0.3F) : controlBorderColour(option.palette));
    border.setStyle(look == ButtonLook::Dashed ? Qt::DashLine : Qt::SolidLine);
    if (hasKeyboardFocus(option)) {
        border = QPen(betterColour(option.palette));
    } else if (isBare && !isDown && !isHovered) {
        return;
    } else if (isBare) {
        border = Qt::NoPen;
    }
    paintPanel(painter, option.rect, blended(ink, rest, (isDown ? 0.1F : 0) + (isHovered ? 0.05F : 0)), border);
}

void paintFieldPanel(const QStyleOption& option, QPainter& painter)
{
    paintPanel(painter, option.rect, option.palette.color(QPalette::Base),
        option.state.testFlag(QStyle::State_HasFocus) ? betterColour(option.palette)
                                                      : controlBorderColour(option.palette));
}

void paintArrow(const QStyleOption& option, QPainter& painter, Icon icon, QPointF centre, double size = arrowSize)
{
    paintIcon(painter, icon, {centre - QPointF(size, size) / 2, QSizeF(size, size)}, inkOf(ButtonLook::Dashed, option));
}

QPointF arrowCentreIn(const QRectF& control)
{
    return {control.right() - space::small - arrowSize / 2.0, control.center().y()};
}

void paintCheckBox(const QStyleOption& option, QPainter& painter)
{
    const bool isOn = option.state.testFlag(QStyle::State_On);
    const QColor base = option.palette.color(QPalette::Base);
    const QColor ink = inkOf(isOn ? ButtonLook::Chip : ButtonLook::Dashed, option);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(ink);
    painter.setBrush(isOn ? ink : base);
    painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3);
    painter.restore();
    if (isOn) {
        paintIcon(painter, Icon::Check, option.rect, base);
    }
}

void paintTab(const QStyleOptionTab& option, QPainter& painter)
{
    const bool isCurrent = option.state.testFlag(QStyle::State_Selected);
    const bool isAlone = option.position == QStyleOptionTab::OnlyOneTab;
    const QRect text = option.rect.adjusted(0, 0, -space::large, 0);
    painter.save();
    painter.setFont(fontOf(isCurrent ? TypeRole::Strong : TypeRole::Body));
    painter.setPen(isCurrent || option.state.testFlag(QStyle::State_MouseOver) ? plainColour(option.palette)
                                                                               : mutedColour(option.palette));
    painter.drawText(text, Qt::AlignCenter, option.text);
    if (isCurrent && (!isAlone || hasKeyboardFocus(option))) {
        const int thickness = hasKeyboardFocus(option) ? 4 : 2;
        painter.fillRect(text.adjusted(0, text.height() - thickness, 0, 0), betterColour(option.palette));
    }
    painter.restore();
}

void paintHeaderSection(const QStyleOption& option, QPainter& painter)
{
    painter.fillRect(option.rect, option.palette.base());
    painter.fillRect(option.rect.adjusted(0, option.rect.height() - 1, 0, 0), controlBorderColour(option.palette));
}

void paintDockTitle(const QStyleOptionDockWidget& option, QPainter& painter)
{
    painter.save();
    painter.setFont(fontOf(TypeRole::Caption));
    painter.setPen(mutedColour(option.palette));
    painter.drawText(option.rect.adjusted(space::large, 0, 0, 0), Qt::AlignVCenter, option.title);
    painter.restore();
}

} // namespace

void setLook(QWidget& button, ButtonLook look)
{
    button.setProperty(lookProperty, static_cast<int>(look));
    button.update();
}

void hideArrow(QWidget& comboBox) { comboBox.setProperty(arrowlessProperty, true); }

void paintPanel(QPainter& painter, const QRectF& area, const QColor& fill, const QPen& border)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(border);
    painter.setBrush(fill);
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), space::cornerRadius, space::cornerRadius);
    painter.restore();
}

FlatStyle::FlatStyle()
    : QProxyStyle("fusion")
{
}

void FlatStyle::drawPrimitive(
    PrimitiveElement element, const QStyleOption* option, QPainter* painter, const QWidget* widget) const
{
    const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
    const auto* header = qstyleoption_cast<const QStyleOptionHeader*>(option);
    if (element == PE_PanelButtonCommand || element == PE_PanelButtonTool) {
        paintButtonPanel(*option, *painter, lookOf(widget));
    } else if (element == PE_PanelLineEdit) {
        if (frame != nullptr && frame->lineWidth > 0) {
            paintFieldPanel(*option, *painter);
        }
    } else if (element == PE_IndicatorCheckBox || element == PE_IndicatorItemViewItemCheck) {
        paintCheckBox(*option, *painter);
    } else if (element == PE_IndicatorHeaderArrow && header != nullptr) {
        paintArrow(*option, *painter,
            header->sortIndicator == QStyleOptionHeader::SortUp ? Icon::ChevronDown : Icon::ChevronUp,
            QRectF(option->rect).center());
    } else if (element == PE_Frame || element == PE_FrameMenu) {
        painter->save();
        painter->setPen(controlBorderColour(option->palette));
        painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
        painter->restore();
    } else if (element == PE_IndicatorDockWidgetResizeHandle) {
        painter->fillRect(option->rect, gridLineColour(option->palette));
    } else if (element == PE_PanelScrollAreaCorner) {
        painter->fillRect(option->rect, option->palette.base());
    } else if (element == PE_FrameFocusRect) {
        // An item view claims that the keyboard moved the focus, even after a click.
        const bool usesKeyboard = widget == nullptr || widget->window()->testAttribute(Qt::WA_KeyboardFocusChange);
        if (hasKeyboardFocus(*option) && usesKeyboard && !option->state.testFlag(State_Raised)) {
            paintPanel(*painter, option->rect, Qt::transparent, betterColour(option->palette));
        }
    } else if (element != PE_FrameTabWidget && element != PE_FrameTabBarBase) {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
}

void FlatStyle::drawControl(
    ControlElement element, const QStyleOption* option, QPainter* painter, const QWidget* widget) const
{
    const auto* tab = qstyleoption_cast<const QStyleOptionTab*>(option);
    const auto* header = qstyleoption_cast<const QStyleOptionHeader*>(option);
    const auto* dock = qstyleoption_cast<const QStyleOptionDockWidget*>(option);
    if (element == CE_TabBarTab && tab != nullptr) {
        paintTab(*tab, *painter);
    } else if (element == CE_HeaderSection || element == CE_HeaderEmptyArea) {
        paintHeaderSection(*option, *painter);
    } else if (element == CE_HeaderLabel && header != nullptr) {
        QStyleOptionHeader muted = *header;
        muted.palette.setColor(QPalette::ButtonText, mutedColour(option->palette));
        QProxyStyle::drawControl(element, &muted, painter, widget);
    } else if (element == CE_DockWidgetTitle && dock != nullptr) {
        paintDockTitle(*dock, *painter);
    } else if (element == CE_Splitter) {
        if (option->state.testFlag(State_MouseOver)) {
            painter->fillRect(option->rect.adjusted(3, 3, -3, -3), controlBorderColour(option->palette));
        }
    } else {
        QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void FlatStyle::drawComplexControl(
    ComplexControl control, const QStyleOptionComplex* option, QPainter* painter, const QWidget* widget) const
{
    const auto* button = qstyleoption_cast<const QStyleOptionToolButton*>(option);
    const auto* box = qstyleoption_cast<const QStyleOptionComboBox*>(option);
    if (control == CC_ToolButton && button != nullptr) {
        drawToolButton(*button, *painter, widget);
    } else if (control == CC_ComboBox && box != nullptr) {
        box->editable ? paintFieldPanel(*option, *painter) : paintButtonPanel(*option, *painter, ButtonLook::Plain);
        if (widget == nullptr || !widget->property(arrowlessProperty).toBool()) {
            paintArrow(*option, *painter, Icon::ChevronDown, arrowCentreIn(option->rect));
        }
    } else if (control == CC_SpinBox) {
        paintFieldPanel(*option, *painter);
        for (const auto& [part, icon] :
            {std::pair(SC_SpinBoxUp, Icon::ChevronUp), {SC_SpinBoxDown, Icon::ChevronDown}}) {
            paintArrow(*option, *painter, icon, QRectF(subControlRect(control, option, part, widget)).center(), 11);
        }
    } else if (control == CC_ScrollBar) {
        drawScrollBar(*option, *painter, widget);
    } else {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
    }
}

void FlatStyle::drawToolButton(const QStyleOptionToolButton& option, QPainter& painter, const QWidget* widget) const
{
    paintButtonPanel(option, painter, lookOf(widget));
    QStyleOptionToolButton label = option;
    label.palette.setColor(QPalette::ButtonText, inkOf(lookOf(widget), option));
    if (option.toolButtonStyle == Qt::ToolButtonTextBesideIcon && !option.icon.isNull()) {
        label.rect.adjust(space::small, 0, 0, 0);
    }
    if (option.features.testFlag(QStyleOptionToolButton::HasMenu)) {
        paintArrow(option, painter, Icon::ChevronDown, arrowCentreIn(option.rect));
        label.rect.adjust(0, 0, -arrowSize, 0);
    }
    QProxyStyle::drawControl(CE_ToolButtonLabel, &label, &painter, widget);
}

void FlatStyle::drawScrollBar(const QStyleOptionComplex& option, QPainter& painter, const QWidget* widget) const
{
    painter.fillRect(option.rect, option.palette.base());
    const QRect handle = subControlRect(CC_ScrollBar, &option, SC_ScrollBarSlider, widget);
    if (handle != option.rect) {
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(blended(mutedColour(option.palette), option.palette.color(QPalette::Base),
            option.state.testAnyFlags(State_MouseOver | State_Sunken) ? 0.8F : 0.45F));
        painter.drawRoundedRect(handle.adjusted(3, 3, -3, -3), 3, 3);
        painter.restore();
    }
}

QSize FlatStyle::sizeFromContents(
    ContentsType type, const QStyleOption* option, const QSize& size, const QWidget* widget) const
{
    const QSize usual = QProxyStyle::sizeFromContents(type, option, size, widget);
    const auto* button = qstyleoption_cast<const QStyleOptionToolButton*>(option);
    const auto* tab = qstyleoption_cast<const QStyleOptionTab*>(option);
    if (type == CT_ToolButton && button != nullptr) {
        const bool isBare = lookOf(widget) == ButtonLook::Link || button->text.isEmpty();
        const int arrow = button->features.testFlag(QStyleOptionToolButton::HasMenu) ? arrowSize : 0;
        return {
            std::max(controlHeight(), size.width() + arrow + (isBare ? space::small : space::large)), controlHeight()};
    }
    if (type == CT_TabBarTab && tab != nullptr) {
        return {
            QFontMetrics(fontOf(TypeRole::Strong)).horizontalAdvance(tab->text) + space::large + 2, controlHeight()};
    }
    if (type == CT_ComboBox || type == CT_PushButton) {
        return {usual.width() + space::medium, controlHeight()};
    }
    return type == CT_LineEdit || type == CT_SpinBox ? QSize(usual.width(), controlHeight()) : usual;
}

QRect FlatStyle::subControlRect(
    ComplexControl control, const QStyleOptionComplex* option, SubControl part, const QWidget* widget) const
{
    const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option);
    if (control == CC_ScrollBar && bar != nullptr) {
        if (part == SC_ScrollBarAddLine || part == SC_ScrollBarSubLine) {
            return {};
        }
        // The bar has no arrows, so they are laid out beyond its ends.
        const int extent = pixelMetric(PM_ScrollBarExtent, option, widget);
        const QPoint arrow = bar->orientation == Qt::Horizontal ? QPoint(extent, 0) : QPoint(0, extent);
        QStyleOptionSlider longer = *bar;
        longer.rect.setBottomRight(bar->rect.bottomRight() + 2 * arrow);
        return QProxyStyle::subControlRect(control, &longer, part, widget).translated(-arrow);
    }
    const QRect usual = QProxyStyle::subControlRect(control, option, part, widget);
    const bool isText = (control == CC_ComboBox && part == SC_ComboBoxEditField)
        || (control == CC_SpinBox && part == SC_SpinBoxEditField);
    return isText ? usual.adjusted(space::small, 0, 0, 0) : usual;
}

QRect FlatStyle::subElementRect(SubElement element, const QStyleOption* option, const QWidget* widget) const
{
    const QRect usual = QProxyStyle::subElementRect(element, option, widget);
    const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
    if (element == SE_LineEditContents && frame != nullptr && frame->lineWidth > 0) {
        return usual.adjusted(space::small, 0, 0, 0);
    }
    return usual;
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const
{
    switch (metric) {
    case PM_SplitterWidth:
    case PM_LayoutHorizontalSpacing:
    case PM_LayoutVerticalSpacing:
    case PM_HeaderMargin:
        return space::medium;
    case PM_ScrollBarExtent:
        return space::large;
    case PM_DockWidgetSeparatorExtent:
        return 1;
    case PM_DockWidgetTitleMargin:
        return space::small;
    case PM_TabBarTabOverlap:
    case PM_TabBarBaseOverlap:
    case PM_ButtonShiftHorizontal:
    case PM_ButtonShiftVertical:
        return 0;
    case PM_FocusFrameHMargin:
        // An item view pads its cells by one pixel more than this.
        return qobject_cast<const QAbstractItemView*>(widget) != nullptr ? space::medium - 1 : 2;
    default:
        return QProxyStyle::pixelMetric(metric, option, widget);
    }
}

int FlatStyle::styleHint(
    StyleHint hint, const QStyleOption* option, const QWidget* widget, QStyleHintReturn* result) const
{
    const bool isOff
        = hint == SH_ComboBox_Popup || hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_EtchDisabledText;
    return isOff ? 0 : QProxyStyle::styleHint(hint, option, widget, result);
}

QIcon FlatStyle::standardIcon(StandardPixmap icon, const QStyleOption* option, const QWidget* widget) const
{
    const bool closes
        = icon == SP_LineEditClearButton || icon == SP_TitleBarCloseButton || icon == SP_DockWidgetCloseButton;
    return closes ? iconOf(Icon::Close) : QProxyStyle::standardIcon(icon, option, widget);
}

} // namespace kernlane
