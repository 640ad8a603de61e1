#include "app/gui/runs/drop_target.h"

#include "views/common/style.h"

#include <QApplication>
#include <QDropEvent>
#include <QMimeData>
#include <QPainter>
#include <QUrl>

namespace kernlane {
namespace {

std::vector<std::filesystem::path> localPaths(const QMimeData& data)
{
    std::vector<std::filesystem::path> paths;
    for (const QUrl& url : data.urls()) {
        if (url.isLocalFile()) {
            paths.emplace_back(url.toLocalFile().toStdString());
        }
    }
    return paths;
}

} // namespace

DropTarget::DropTarget(const RunSet& runs, QWidget* window)
    : QWidget(window)
    , m_runs(runs)
{
    setAttribute(Qt::WA_TransparentForMouseEvents);
    hide();
    window->setAcceptDrops(true);
    // The filter is on the application, because text fields and views would otherwise consume the drop.
    QApplication::instance()->installEventFilter(this);
}

bool DropTarget::eventFilter(QObject* watched, QEvent* event)
{
    const QEvent::Type type = event->type();
    if (type == QEvent::DragLeave) {
        hide();
    }
    if (type != QEvent::DragEnter && type != QEvent::DragMove && type != QEvent::Drop) {
        return false;
    }
    const auto* widget = qobject_cast<QWidget*>(watched);
    auto* drag = static_cast<QDropEvent*>(event);
    const std::vector<std::filesystem::path> paths = localPaths(*drag->mimeData());
    if (widget == nullptr || widget->window() != window() || paths.empty()) {
        return false;
    }

    // Always copy: if the proposed action were a move, the sender would delete its file.
    drag->setDropAction(Qt::CopyAction);
    drag->accept();
    m_offersCompare = m_runs.active() != nullptr && paths.size() == 1;
    m_isOverCompare = m_offersCompare && widget->mapTo(window(), drag->position()).x() > window()->width() / 2.0;
    setGeometry(window()->rect());
    setVisible(type != QEvent::Drop);
    raise();
    update();
    if (type == QEvent::Drop) {
        m_isOverCompare ? Q_EMIT droppedToCompare(paths) : Q_EMIT droppedToOpen(paths);
    }
    return true;
}

void DropTarget::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    QColor overlay = palette().color(QPalette::Base);
    overlay.setAlphaF(0.9F);
    painter.fillRect(rect(), overlay);
    painter.setFont(fontOf(TypeRole::Display));

    const auto drawZone = [&](const QRect& area, const QString& text, bool isChosen) {
        const QColor colour = isChosen ? betterColour(palette()) : mutedColour(palette());
        painter.setPen(QPen(colour, 2, isChosen ? Qt::SolidLine : Qt::DashLine));
        painter.drawRoundedRect(area.adjusted(16, 16, -16, -16), 12, 12);
        painter.drawText(area.adjusted(32, 32, -32, -32), Qt::AlignCenter | Qt::TextWordWrap, text);
    };
    if (m_offersCompare && m_runs.active() != nullptr) {
        const QRect left(0, 0, width() / 2, height());
        drawZone(left, tr("Open"), !m_isOverCompare);
        drawZone(
            left.translated(left.width(), 0), tr("Compare with\n%1").arg(m_runs.active()->name()), m_isOverCompare);
    } else {
        drawZone(rect(), tr("Drop to open"), true);
    }
}

} // namespace kernlane
