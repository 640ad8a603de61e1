#include "views/common/icons.h"

#include "views/common/style.h"

#include <QIconEngine>
#include <QPainter>
#include <QPainterPath>

namespace kernlane {
namespace {

constexpr double iconGrid = 16;

QPainterPath strokesOf(std::initializer_list<QPolygonF> lines)
{
    QPainterPath path;
    for (const QPolygonF& line : lines) {
        path.addPolygon(line);
    }
    return path;
}

QPainterPath outlineOf(Icon icon)
{
    QPainterPath path;
    switch (icon) {
    case Icon::Check:
        return strokesOf({{{4, 8.5}, {7, 11.5}, {12, 5}}});
    case Icon::ChevronDown:
        return strokesOf({{{4.5, 6.5}, {8, 10}, {11.5, 6.5}}});
    case Icon::ChevronRight:
        return strokesOf({{{6.5, 4.5}, {10, 8}, {6.5, 11.5}}});
    case Icon::ChevronUp:
        return strokesOf({{{4.5, 10}, {8, 6.5}, {11.5, 10}}});
    case Icon::Close:
        return strokesOf({{{4.5, 4.5}, {11.5, 11.5}}, {{11.5, 4.5}, {4.5, 11.5}}});
    case Icon::Info:
        path = strokesOf({{{8, 7.5}, {8, 11}}, {{8, 5}, {8, 5.1}}});
        path.addEllipse(QPointF(8, 8), 6.2, 6.2);
        return path;
    case Icon::Left:
        return strokesOf({{{13, 8}, {3, 8}}, {{7, 4}, {3, 8}, {7, 12}}});
    case Icon::Reload:
        path = strokesOf({{{13, 2.5}, {13, 6}, {9.5, 6}}});
        path.arcMoveTo(3, 3, 10, 10, 30);
        path.arcTo(3, 3, 10, 10, 30, 310);
        return path;
    case Icon::Right:
        return strokesOf({{{3, 8}, {13, 8}}, {{9, 4}, {13, 8}, {9, 12}}});
    case Icon::Swap:
        return strokesOf({{{3, 5}, {13, 5}}, {{10.5, 2.5}, {13, 5}, {10.5, 7.5}}, {{13, 11}, {3, 11}},
            {{5.5, 8.5}, {3, 11}, {5.5, 13.5}}});
    case Icon::Warning:
        return strokesOf({{{8, 2}, {14.5, 13.5}, {1.5, 13.5}, {8, 2}}, {{8, 6.5}, {8, 9}}, {{8, 11.3}, {8, 11.4}}});
    }
    return path;
}

class ThemedIcon : public QIconEngine {
public:
    /// Draws on a square of `iconGrid` units.
    using Drawing = std::function<void(QPainter& painter, QIcon::Mode mode)>;

    explicit ThemedIcon(Drawing drawing)
        : m_drawing(std::move(drawing))
    {
    }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override
    {
        painter->save();
        const int side = std::min(rect.width(), rect.height());
        painter->translate(rect.topLeft() + QPoint(rect.width() - side, rect.height() - side) / 2);
        painter->scale(side / iconGrid, side / iconGrid);
        m_drawing(*painter, mode);
        painter->restore();
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override
    {
        QPixmap image(size);
        image.fill(Qt::transparent);
        QPainter painter(&image);
        paint(&painter, image.rect(), mode, state);
        return image;
    }

    [[nodiscard]] QIconEngine* clone() const override { return new ThemedIcon(m_drawing); }

private:
    Drawing m_drawing;
};

} // namespace

void paintIcon(QPainter& painter, Icon icon, const QRectF& area, const QColor& colour)
{
    const double scale = std::min(area.width(), area.height()) / iconGrid;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(area.center());
    painter.scale(scale, scale);
    painter.translate(-iconGrid / 2, -iconGrid / 2);
    painter.strokePath(outlineOf(icon), QPen(colour, 1.4, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.restore();
}

QIcon iconOf(Icon icon)
{
    return QIcon(new ThemedIcon([icon](QPainter& painter, QIcon::Mode mode) {
        const QPalette palette;
        const QColor colour = icon == Icon::Warning ? worseColour(palette) : mutedColour(palette);
        paintIcon(
            painter, icon, {0, 0, iconGrid, iconGrid}, mode == QIcon::Disabled ? controlBorderColour(palette) : colour);
    }));
}

QIcon badgeIcon(const QString& letter)
{
    return QIcon(new ThemedIcon([letter](QPainter& painter, QIcon::Mode /*mode*/) {
        const int side = QFontMetrics(fontOf(TypeRole::Strong)).height() + 2;
        painter.scale(iconGrid / side, iconGrid / side);
        paintBadge(painter, {0, 0, side, side}, letter, QPalette());
    }));
}

} // namespace kernlane
