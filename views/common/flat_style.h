#pragma once

#include <QProxyStyle>

class QStyleOptionToolButton;

namespace kernlane {

/// How a tool button is drawn.
enum class ButtonLook : std::uint8_t {
    Plain,
    /// An offer to add something.
    Dashed,
    /// A filter that is on.
    Chip,
    Link,
    Warning,
};

void setLook(QWidget& button, ButtonLook look);
/// Draws a drop-down list as a plain field, for a list whose entries are on show beside it.
void hideArrow(QWidget& comboBox);
/// Fills a rounded rectangle inside `area`. The border may be transparent.
void paintPanel(QPainter& painter, const QRectF& area, const QColor& fill, const QPen& border);

/// Fusion with flat controls, in the sizes and colours of tokens.h.
class FlatStyle : public QProxyStyle {
public:
    FlatStyle();

    void drawPrimitive(
        PrimitiveElement element, const QStyleOption* option, QPainter* painter, const QWidget* widget) const override;
    void drawControl(
        ControlElement element, const QStyleOption* option, QPainter* painter, const QWidget* widget) const override;
    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
        const QWidget* widget) const override;
    QSize sizeFromContents(
        ContentsType type, const QStyleOption* option, const QSize& size, const QWidget* widget) const override;
    QRect subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
        const QWidget* widget) const override;
    QRect subElementRect(SubElement element, const QStyleOption* option, const QWidget* widget) const override;
    int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override;
    int styleHint(
        StyleHint hint, const QStyleOption* option, const QWidget* widget, QStyleHintReturn* result) const override;
    QIcon standardIcon(StandardPixmap icon, const QStyleOption* option, const QWidget* widget) const override;

private:
    void drawToolButton(const QStyleOptionToolButton& option, QPainter& painter, const QWidget* widget) const;
    void drawScrollBar(const QStyleOptionComplex& option, QPainter& painter, const QWidget* widget) const;
};

} // namespace kernlane
