#include "views/charts/flame_view.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/reports/compare/output/code_changes.h"
#include "model/reports/compare/output/comparison_text.h"
#include "model/table/kernel_labels.h"
#include "views/common/style.h"

#include <QMouseEvent>
#include <QPainter>
#include <QRegularExpression>
#include <QScrollBar>
#include <QToolTip>

#include <cmath>

namespace kernlane {
namespace {

int flameRowHeight() { return QFontMetrics(fontOf(TypeRole::Caption)).height() + space::small; }

} // namespace

FlameView::FlameView()
{
    setAccessibleName(tr("Flame graph"));
    setFrameShape(NoFrame);
    setMinimumHeight(flameRowHeight() * 3);
    viewport()->setMouseTracking(true);
}

void FlameView::setTree(const CallTreePtr& tree)
{
    std::vector<Frame> frames;
    const auto add = [&](const TreeRow& row, std::size_t depth) {
        Frame& frame = frames.emplace_back(Frame{row.isKernel ? shortKernelName(row.name) : std::string(row.name),
            durationText(row.total) + ", " + percentText(percentOf(row.total, tree->total()).value_or(0)), depth,
            inUnit(row.total, unitNs), static_cast<std::uint32_t>(frames.size() - 1)});
        for (std::size_t pass = 0; pass < frame.passes.size(); ++pass) {
            frame.passes.at(pass) = percentOf(row.passes.at(pass), row.total).value_or(0) / 100;
        }
    };
    const bool isDrawn = tree && !tree->options().isFlat && tree->total() > Picoseconds::zero();
    if (isDrawn) {
        add({.name = "all", .total = tree->total()}, 0);
        std::ranges::for_each(tree->rows(), [&](const TreeRow& row) { add(row, row.depth + 1); });
    }
    const bool hasPasses = std::ranges::any_of(frames, [](const Frame& frame) { return frame.passes[1] > 0; });
    setFrames(std::move(frames), hasPasses ? tr("blue is forward, orange backward, green recompute") : QString());
    setVisible(isDrawn || !tree);
}

void FlameView::setComparison(const ComparisonPtr& comparison)
{
    std::vector<CodeChange> changes = comparison ? codeChangesOf(comparison->leading()) : std::vector<CodeChange>();
    CodeChange all{"all"};
    for (CodeChange& change : changes) {
        all.base += change.depth == 0 ? change.base : Picoseconds::zero();
        all.candidate += change.depth++ == 0 ? change.candidate : Picoseconds::zero();
    }
    changes.insert(changes.begin(), all.base + all.candidate > Picoseconds::zero() ? 1 : 0, all);
    std::vector<Frame> frames;
    for (const CodeChange& change :
        all.base + all.candidate > Picoseconds::zero() ? changes : std::span<CodeChange>()) {
        // A change of a half or more has the full colour.
        const double percent = percentOf(change.candidate - change.base, change.base).value_or(100);
        frames.push_back({std::string(change.name), figuresText(change.base, change.candidate), change.depth,
            inUnit(change.base + change.candidate, unitNs), change.row, {}, std::clamp(percent / 50, -1.0, 1.0)});
    }
    setFrames(std::move(frames), tr("orange is slower in B, blue faster"));
}

void FlameView::setFrames(std::vector<Frame> frames, QString legend)
{
    // By depth, where the next frame begins.
    std::vector<double> next{0};
    for (Frame& frame : frames) {
        next.resize(frame.depth + 1);
        frame.left = std::exchange(next.back(), next.back() + frame.width);
        next.push_back(frame.left);
    }
    m_frames = std::move(frames);
    m_legend = std::move(legend);
    m_zoom = 0;
    updateRange();
}

void FlameView::setSearch(const QString& pattern)
{
    try {
        m_search = pattern.isEmpty() ? std::nullopt : std::optional<TextFilter>(pattern.toStdString());
    } catch (const UsageError&) {
        m_search.reset(); // The table reports the broken expression.
    }
    viewport()->update();
}

void FlameView::markRow(std::optional<std::uint32_t> row)
{
    m_marked = row;
    const QRectF box = row ? frameOfRow(*row) : QRectF();
    if (!box.isEmpty() && (box.top() < 0 || box.bottom() > viewport()->height())) {
        verticalScrollBar()->setValue(
            verticalScrollBar()->value() + qRound(box.center().y()) - viewport()->height() / 2);
    }
    viewport()->update();
}

void FlameView::updateRange()
{
    const std::size_t levels = m_frames.empty() ? 0 : std::ranges::max_element(m_frames, {}, &Frame::depth)->depth + 1;
    verticalScrollBar()->setRange(0, std::max(0, static_cast<int>(levels) * flameRowHeight() - viewport()->height()));
    verticalScrollBar()->setPageStep(viewport()->height());
    verticalScrollBar()->setSingleStep(flameRowHeight());
    viewport()->update();
}

void FlameView::resizeEvent(QResizeEvent* /*event*/) { updateRange(); }

QRectF FlameView::boxOf(const Frame& frame) const
{
    const Frame& zoom = m_frames[m_zoom];
    const double scale = viewport()->width() / zoom.width;
    const double left = std::max(0.0, (frame.left - zoom.left) * scale);
    const double right = std::min<double>(viewport()->width(), (frame.left + frame.width - zoom.left) * scale);
    const int height = flameRowHeight();
    return right - left < 1
        ? QRectF()
        : QRectF(left, static_cast<int>(frame.depth) * height - verticalScrollBar()->value(), right - left, height);
}

QRectF FlameView::frameOfRow(std::uint32_t row) const
{
    const auto found = std::find_if(
        m_frames.rbegin(), m_frames.rend(), [row](const Frame& frame) { return frame.depth > 0 && frame.row == row; });
    return found != m_frames.rend() ? boxOf(*found) : QRectF();
}

std::optional<std::size_t> FlameView::frameAt(QPointF position) const
{
    const auto found
        = std::ranges::find_if(m_frames, [&](const Frame& frame) { return boxOf(frame).contains(position); });
    return found != m_frames.end() ? std::optional<std::size_t>(found - m_frames.begin()) : std::nullopt;
}

void FlameView::paintFrame(QPainter& painter, const Frame& frame, const QRectF& box) const
{
    const QColor base = palette().color(QPalette::Base);
    const bool isDimmed = m_search && !m_search->matches(frame.name);
    painter.fillRect(box, blended(mutedColour(palette()), base, isDimmed ? 0.06F : 0.16F));
    if (frame.change && !isDimmed && std::abs(*frame.change) > 0.04) {
        painter.fillRect(box,
            blended(trendColour(palette(), *frame.change > 0 ? 1 : -1), base,
                static_cast<float>(0.15 + 0.45 * std::abs(*frame.change))));
    }
    const std::array colours{betterColour(palette()), communicationColour(palette()), memoryColour(palette())};
    double left = box.left();
    for (std::size_t pass = 0; pass < colours.size() && !isDimmed; ++pass) {
        const double width = frame.passes.at(pass) * box.width();
        painter.fillRect(QRectF(std::exchange(left, left + width), box.top(), width, box.height()),
            blended(colours.at(pass), base, 0.32F));
    }
    if (box.width() > 2 * box.height()) {
        const QString hint = m_zoom > 0 ? tr("double-click here to zoom out") : tr("double-click a frame to zoom");
        const QString text = frame.depth > 0 ? displayText(frame.name)
                                             : QStringList{tr("All: %1").arg(toQString(frame.figures)), m_legend, hint}
                                                   .filter(QRegularExpression("."))
                                                   .join("  ·  ");
        painter.setPen(isDimmed ? mutedColour(palette()) : plainColour(palette()));
        const QRectF room = box.adjusted(space::small, 0, -space::small, 0);
        painter.drawText(room, Qt::AlignVCenter,
            painter.fontMetrics().elidedText(text,
                frame.name.find(".py: ") != std::string::npos ? Qt::ElideLeft : Qt::ElideRight, qRound(room.width())));
    }
}

void FlameView::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(viewport());
    painter.setFont(fontOf(TypeRole::Caption));
    for (const Frame& frame : m_frames) {
        if (const QRectF box = boxOf(frame); box.intersects(viewport()->rect())) {
            paintFrame(painter, frame, box.adjusted(0, 0, box.width() > 3 ? -1 : 0, -1));
        }
    }
    if (const QRectF box = m_marked ? frameOfRow(*m_marked) : QRectF(); !box.isEmpty()) {
        painter.setPen(QPen(plainColour(palette()), 1.5));
        painter.drawRect(box.adjusted(1, 1, -1, -1));
    }
}

void FlameView::mouseMoveEvent(QMouseEvent* event)
{
    const std::optional<std::size_t> index = frameAt(event->position());
    QToolTip::showText(event->globalPosition().toPoint(),
        plainToolTip(index
                ? displayText(elided(m_frames[*index].name, 200)) + '\n' + toQString(m_frames[*index].figures)
                : QString()));
}

void FlameView::mousePressEvent(QMouseEvent* event)
{
    if (const std::size_t index = frameAt(event->position()).value_or(0); index > 0) {
        Q_EMIT rowClicked(m_frames[index].row);
    }
}

void FlameView::mouseDoubleClickEvent(QMouseEvent* event)
{
    m_zoom = frameAt(event->position()).value_or(0);
    viewport()->update();
}

} // namespace kernlane
