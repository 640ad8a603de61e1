#include "views/charts/picture.h"

#include "views/charts/chart_view.h"
#include "views/timeline/timeline_view.h"

#include <QBuffer>
#include <QPainter>
#include <QSvgGenerator>

namespace kernlane {
namespace {

void paintPicture(QWidget& view, QPaintDevice& device)
{
    QPainter painter(&device);
    if (auto* chart = qobject_cast<ChartView*>(&view)) {
        painter.setRenderHints(chart->renderHints());
        painter.fillRect(chart->viewport()->rect(), chart->palette().base());
        chart->render(&painter, chart->viewport()->rect());
    } else {
        static_cast<TimelineView&>(view).paintOn(painter);
    }
}

} // namespace

QList<QWidget*> picturesIn(const QWidget& parent)
{
    QList<QWidget*> views = parent.findChildren<QWidget*>();
    views.removeIf([](const QWidget* view) {
        return !view->isVisible()
            || (qobject_cast<const ChartView*>(view) == nullptr && qobject_cast<const TimelineView*>(view) == nullptr);
    });
    return views;
}

QByteArray pictureOf(QWidget& view, PictureFormat format)
{
    const QRect area = static_cast<QAbstractScrollArea&>(view).viewport()->rect();
    QBuffer file;
    file.open(QIODevice::WriteOnly);
    if (format == PictureFormat::Svg) {
        QSvgGenerator svg;
        svg.setOutputDevice(&file);
        svg.setResolution(view.logicalDpiX());
        svg.setSize(area.size());
        svg.setViewBox(area);
        svg.setTitle(view.accessibleName());
        svg.setDescription({});
        paintPicture(view, svg);
    } else {
        QPixmap pixmap(area.size() * view.devicePixelRatio());
        pixmap.setDevicePixelRatio(view.devicePixelRatio());
        paintPicture(view, pixmap);
        pixmap.save(&file, "PNG");
    }
    return file.data();
}

} // namespace kernlane
