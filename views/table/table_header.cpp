#include "views/table/table_header.h"

#include "views/common/icons.h"
#include "views/common/style.h"
#include "views/table/table_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

namespace kernlane {

TableHeader::TableHeader(TableView& view)
    : QHeaderView(Qt::Horizontal, &view)
    , m_view(view)
{
    setFont(fontOf(TypeRole::Caption));
    setSectionsClickable(true);
    setSectionsMovable(true);
    setSortIndicator(-1, Qt::AscendingOrder);
    setSortIndicatorShown(true);
    setSortIndicatorClearable(true);
    setContextMenuPolicy(Qt::CustomContextMenu);
    connect(this, &QHeaderView::sectionResized, viewport(), qOverload<>(&QWidget::update));
}

void TableHeader::setBands(std::vector<ColumnBand> bands)
{
    m_bands = std::move(bands);
    Q_EMIT geometriesChanged();
    viewport()->update();
}

const ColumnBand* TableHeader::bandOf(int column) const
{
    const std::string& name = m_view.shown().table.columns[column].name;
    const auto band
        = std::ranges::find_if(m_bands, [&](const ColumnBand& each) { return each.headings.contains(name); });
    return band != m_bands.end() ? &*band : nullptr;
}

QString TableHeader::headingOf(int column) const
{
    const ShownTable& shown = m_view.shown();
    const ColumnBand* band = bandOf(column);
    if (band == nullptr) {
        return toQString(shown.format->heading(column));
    }
    const std::optional<TimeUnit> unit = shown.format->unit(column);
    return band->headings.at(shown.table.columns[column].name)
        + (unit ? " (" + toQString(unit->symbol) + ')' : QString());
}

int TableHeader::shareOfBandTitle(int column) const
{
    const ColumnBand* band = bandOf(column);
    const auto columns = std::ranges::count_if(
        m_view.visibleColumns(), [&](std::size_t each) { return bandOf(static_cast<int>(each)) == band; });
    if (band == nullptr || columns == 0) {
        return 0;
    }
    const int title = std::min(fontMetrics().horizontalAdvance(band->title), listRowHeight() * 7 / 2);
    return (title + listRowHeight() + space::large + space::small) / static_cast<int>(columns);
}

std::vector<std::pair<const ColumnBand*, QRect>> TableHeader::bandAreas() const
{
    std::vector<std::pair<const ColumnBand*, QRect>> areas;
    const ColumnBand* previous = nullptr;
    for (const std::size_t each : m_view.visibleColumns()) {
        const auto column = static_cast<int>(each);
        const QRect section(sectionViewportPosition(column), 0, sectionSize(column), height());
        const ColumnBand* band = bandOf(column);
        if (band != nullptr && band == previous) {
            areas.back().second |= section;
        } else if (band != nullptr) {
            areas.emplace_back(band, section);
        }
        previous = band;
    }
    return areas;
}

QSize TableHeader::sizeHint() const
{
    const int bands = m_bands.empty() ? 0 : fontMetrics().height() + space::small;
    return {QHeaderView::sizeHint().width(), count() > 0 ? listRowHeight() + bands : 0};
}

void TableHeader::paintEvent(QPaintEvent* event)
{
    QHeaderView::paintEvent(event);
    QPainter painter(viewport());
    painter.setFont(fontOf(TypeRole::Caption));
    for (const auto& [band, area] : bandAreas()) {
        painter.fillRect(area.left(), 0, 1, height(), gridLineColour(palette()));
        QRect title = area.adjusted(space::medium, 0, -2, -listRowHeight() + 2);
        title.adjust(band->badge.isEmpty() ? 0 : paintBadge(painter, title, band->badge, palette()), 0, 0, 0);
        painter.setPen(plainColour(palette()));
        painter.drawText(
            title, Qt::AlignVCenter, fontMetrics().elidedText(band->title, Qt::ElideMiddle, title.width()));
    }
    if (const int column = m_view.frozenColumn(); column >= 0) {
        paintSection(&painter, {0, 0, sectionSize(column), height()}, column);
    }
}

void TableHeader::paintSection(QPainter* painter, const QRect& rect, int column) const
{
    painter->fillRect(rect, palette().base());
    painter->fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), controlBorderColour(palette()));
    if (std::cmp_greater_equal(column, m_view.shown().table.columns.size())) {
        return;
    }
    const bool isNumeric = m_view.shown().table.columns[column].isNumeric();
    const bool isSorted = sortIndicatorSection() == column;
    const int arrow = isSorted ? fontMetrics().height() : 0;
    const QRect room = rect.adjusted(space::medium, rect.height() - listRowHeight(), -space::medium, 0);
    const QString text = fontMetrics().elidedText(headingOf(column), Qt::ElideRight, room.width() - arrow);
    const int width = fontMetrics().horizontalAdvance(text);
    const int left = isNumeric ? room.right() + 1 - width : room.left();
    painter->setFont(fontOf(TypeRole::Caption));
    painter->setPen(isSorted ? plainColour(palette()) : mutedColour(palette()));
    painter->drawText(QRect(left, room.top(), width + 1, room.height()), Qt::AlignVCenter, text);
    if (isSorted) {
        paintIcon(*painter, sortIndicatorOrder() == Qt::AscendingOrder ? Icon::ChevronUp : Icon::ChevronDown,
            QRect(isNumeric ? left - arrow : left + width, room.top(), arrow, room.height()), plainColour(palette()));
    }
}

void TableHeader::mousePressEvent(QMouseEvent* event)
{
    // A click on the frozen heading first scrolls to the left edge, so that Qt finds the right section.
    if (event->button() == Qt::LeftButton && m_view.columnUnder(event->pos().x()) == m_view.frozenColumn()) {
        m_view.horizontalScrollBar()->setValue(0);
    }
    QHeaderView::mousePressEvent(event);
}

} // namespace kernlane
