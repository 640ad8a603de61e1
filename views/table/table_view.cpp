#include "views/table/table_view.h"

#include "views/common/style.h"
#include "views/table/bar_delegate.h"
#include "views/table/column_widths.h"

#include <QHeaderView>
#include <QMouseEvent>
#include <QPainter>
#include <QProxyStyle>
#include <QScopedValueRollback>
#include <QScrollBar>

namespace kernlane {
namespace {

/// Pads the cells, so that right-aligned numbers do not run into the text of the next column.
class PaddedStyle : public QProxyStyle {
public:
    int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override
    {
        if (metric == PM_HeaderMargin) {
            return TableView::cellPadding;
        }
        return metric == PM_FocusFrameHMargin ? TableView::cellPadding - 1
                                              : QProxyStyle::pixelMetric(metric, option, widget);
    }
};

/// Keeps the frozen column's heading fixed while the other headings scroll.
class FreezingHeader : public QHeaderView {
public:
    explicit FreezingHeader(TableView& view)
        : QHeaderView(Qt::Horizontal, &view)
        , m_view(view)
    {
        setSectionsClickable(true);
    }

protected:
    void paintEvent(QPaintEvent* event) override
    {
        QHeaderView::paintEvent(event);
        if (const int column = m_view.frozenColumn(); column >= 0) {
            QPainter painter(viewport());
            paintSection(&painter, {0, 0, sectionSize(column), height()}, column);
        }
    }

    /// A click on the frozen heading first scrolls to the left edge, so that Qt finds the right section.
    void mousePressEvent(QMouseEvent* event) override
    {
        if (event->button() == Qt::LeftButton && m_view.columnUnder(event->pos().x()) == m_view.frozenColumn()) {
            m_view.horizontalScrollBar()->setValue(0);
        }
        QHeaderView::mousePressEvent(event);
    }

private:
    TableView& m_view;
};

} // namespace

TableView::TableView(QWidget* parent)
    : QTableView(parent)
    , m_model(new TableModel(this))
{
    setHorizontalHeader(new FreezingHeader(*this));
    QTableView::setModel(m_model);
    setItemDelegate(new BarDelegate(this));
    setSelectionBehavior(SelectRows);
    setAlternatingRowColors(true);
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setMinimumSectionSize(1);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 7);

    QHeaderView* header = horizontalHeader();
    auto* padded = new PaddedStyle;
    padded->setParent(this);
    setStyle(padded);
    header->setStyle(padded);
    header->setHighlightSections(false);
    header->setSectionsMovable(true);
    header->setSortIndicator(-1, Qt::AscendingOrder);
    header->setSortIndicatorShown(true);
    header->setSortIndicatorClearable(true);
    header->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(header, &QHeaderView::sortIndicatorChanged, this, &TableView::fitToViewport, Qt::QueuedConnection);
    connect(header, &QHeaderView::sectionMoved, this, &TableView::rememberOrder);
    connect(header, &QHeaderView::sectionResized, this, [this] { m_wasSizedByUser = m_wasSizedByUser || !m_isSizing; });

    m_staleTimer.setSingleShot(true);
    m_staleTimer.setInterval(300);
    connect(&m_staleTimer, &QTimer::timeout, this, [this] {
        m_isDimmed = true;
        viewport()->update();
    });
}

void TableView::setShown(ShownTable shown)
{
    const QScopedValueRollback sizing(m_isSizing, true);
    const bool hasSameColumns
        = std::ranges::equal(shown.table.columns, this->shown().table.columns, {}, &Column::name, &Column::name);
    const bool hasSameFormat = shown.format == this->shown().format;
    m_staleTimer.stop();
    m_isDimmed = false;
    m_model->setShown(std::move(shown));
    if (!hasSameColumns) {
        m_wasSizedByUser = false;
        orderColumns();
    }
    if (!hasSameFormat) {
        sizeColumns();
    }
}

void TableView::markStale()
{
    if (!m_staleTimer.isActive()) {
        m_staleTimer.start();
    }
}

void TableView::setEmptyText(const QString& text)
{
    m_emptyText = text;
    viewport()->update();
}

void TableView::setLeadingColumns(std::vector<std::string> names)
{
    if (names != m_leading) {
        m_leading = std::move(names);
        orderColumns();
    }
}

void TableView::setColumnsByUser(std::set<std::string> hidden, std::vector<std::string> order)
{
    m_hiddenByUser = std::move(hidden);
    m_orderByUser = std::move(order);
    const QScopedValueRollback sizing(m_isSizing, true);
    orderColumns();
    sizeColumns();
}

void TableView::toggleColumn(const std::string& name)
{
    if (m_hiddenByUser.erase(name) == 0) {
        m_hiddenByUser.insert(name);
    }
    setColumnsByUser(m_hiddenByUser, m_orderByUser);
}

RowIndices TableView::selectedTableRows() const
{
    // Use the selection's ranges, because selectedRows() would make an index for each of millions of rows.
    std::vector<std::pair<int, int>> ranges;
    for (const QItemSelectionRange& range : selectionModel()->selection()) {
        ranges.emplace_back(range.top(), range.bottom() + 1);
    }
    std::ranges::sort(ranges);
    RowIndices rows;
    int next = 0;
    for (const auto& [top, end] : ranges) {
        for (next = std::max(next, top); next < end; ++next) {
            rows.push_back(shown().rows[next]);
        }
    }
    return rows;
}

std::vector<std::size_t> TableView::chosenColumns() const
{
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < shown().table.columns.size(); ++column) {
        if (!m_hiddenByUser.contains(shown().table.columns[column].name)) {
            columns.push_back(column);
        }
    }
    return columns;
}

std::vector<std::size_t> TableView::visibleColumns() const
{
    std::vector<std::size_t> columns;
    for (int position = 0; position < horizontalHeader()->count(); ++position) {
        if (const int column = horizontalHeader()->logicalIndex(position); !isColumnHidden(column)) {
            columns.push_back(column);
        }
    }
    return columns;
}

int TableView::frozenColumn() const
{
    const std::vector<std::size_t> columns = horizontalOffset() > 0 ? visibleColumns() : std::vector<std::size_t>();
    const int first = columns.empty() ? -1 : static_cast<int>(columns.front());
    // Freezing a wider column would leave no room for the columns that scroll.
    return first >= 0 && columnWidth(first) <= viewport()->width() * 2 / 3 ? first : -1;
}

int TableView::columnUnder(int x) const
{
    const int frozen = frozenColumn();
    return frozen >= 0 && x >= 0 && x < columnWidth(frozen) ? frozen : columnAt(x);
}

QModelIndex TableView::indexAt(const QPoint& point) const
{
    return QTableView::indexAt(point).siblingAtColumn(columnUnder(point.x()));
}

void TableView::scrollTo(const QModelIndex& index, ScrollHint hint)
{
    QScrollBar* bar = horizontalScrollBar();
    const int before = bar->value();
    const bool staysInSight = index.column() == frozenColumn();
    QTableView::scrollTo(index, hint);
    if (const int frozen = frozenColumn(); staysInSight) {
        bar->setValue(before);
    } else if (frozen >= 0 && index.isValid()) {
        bar->setValue(bar->value() - std::max(0, columnWidth(frozen) - columnViewportPosition(index.column())));
    }
}

void TableView::paintEvent(QPaintEvent* event)
{
    QTableView::paintEvent(event);
    QPainter painter(viewport());
    if (const int column = frozenColumn(); column >= 0) {
        paintFrozenColumn(painter, column);
    }
    if (m_isDimmed) {
        QColor veil = palette().color(QPalette::Base);
        veil.setAlphaF(0.6F);
        painter.fillRect(viewport()->rect(), veil);
    }
    if (m_model->rowCount() == 0) {
        painter.setPen(mutedColour(palette()));
        painter.drawText(viewport()->rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap,
            m_isDimmed ? tr("Working…") : m_emptyText);
    }
}

void TableView::paintFrozenColumn(QPainter& painter, int column) const
{
    QStyleOptionViewItem option;
    initViewItemOption(&option);
    option.palette.setCurrentColorGroup(isActiveWindow() ? QPalette::Active : QPalette::Inactive);
    for (int row = rowAt(0); row >= 0 && row < m_model->rowCount() && rowViewportPosition(row) < height(); ++row) {
        const QModelIndex index = m_model->index(row, column);
        option.rect = {0, rowViewportPosition(row), columnWidth(column), rowHeight(row)};
        option.state.setFlag(QStyle::State_Selected, selectionModel()->isSelected(index));
        painter.fillRect(option.rect, row % 2 == 0 ? palette().base() : palette().alternateBase());
        itemDelegate()->paint(&painter, option, index);
    }
    painter.fillRect(columnWidth(column) - 1, 0, 1, height(), gridLineColour(palette()));
}

void TableView::scrollContentsBy(int dx, int dy)
{
    QTableView::scrollContentsBy(dx, dy);
    if (dx != 0) {
        viewport()->update();
        horizontalHeader()->viewport()->update();
    }
}

void TableView::resizeEvent(QResizeEvent* event)
{
    QTableView::resizeEvent(event);
    // A change of columns resizes the viewport too, before their widths are known.
    if (!m_isSizing) {
        fitToViewport();
    }
}

void TableView::orderColumns()
{
    const QScopedValueRollback sizing(m_isSizing, true);
    QHeaderView* header = horizontalHeader();
    for (int column = 0; column < header->count(); ++column) {
        header->moveSection(header->visualIndex(column), column);
    }
    std::vector<std::string> names = m_leading;
    std::erase_if(names, [this](const std::string& name) { return std::ranges::count(m_orderByUser, name) > 0; });
    names.insert(names.end(), m_orderByUser.begin(), m_orderByUser.end());
    int position = 0;
    for (const std::string& name : names) {
        const std::optional<std::size_t> column = shown().table.find(name);
        if (column && header->visualIndex(static_cast<int>(*column)) >= position) {
            header->moveSection(header->visualIndex(static_cast<int>(*column)), position++);
        }
    }
}

void TableView::rememberOrder()
{
    if (!m_isSizing) {
        m_orderByUser.clear();
        for (int position = 0; position < horizontalHeader()->count(); ++position) {
            m_orderByUser.push_back(shown().table.columns[horizontalHeader()->logicalIndex(position)].name);
        }
    }
}

void TableView::sizeColumns()
{
    constexpr int sampledRows = 200;
    const QFontMetrics metrics = fontMetrics();
    const std::vector<std::size_t> filled
        = shown().format ? shown().format->filledColumns() : std::vector<std::size_t>();
    const auto widthOf = [&](std::string_view text) { return metrics.horizontalAdvance(toQString(text)); };
    const int rows = m_model->rowCount();
    m_contentWidths.clear();
    for (int column = 0; column < m_model->columnCount(); ++column) {
        const Column& definition = shown().table.columns[column];
        setColumnHidden(column,
            std::ranges::count(filled, column) == 0 || std::ranges::count(shown().uniformColumns, column) > 0
                || m_hiddenByUser.contains(definition.name));
        int content = widthOf(shown().format->widestNumber(column));
        // Measure the first rows, and ever sparser rows below them. A number column fits its largest value.
        for (int row = 0; row < rows; row += row < sampledRows ? 1 : rows / sampledRows) {
            content = std::max(content, metrics.horizontalAdvance(m_model->index(row, column).data().toString()));
        }
        if (!shown().totals.empty()) {
            content = std::max(content, widthOf(shown().format->text(column, shown().totals[column])));
        }
        if (definition.type == ColumnType::Share || definition.type == ColumnType::DurationChange) {
            content += BarDelegate::barWidth(metrics) + metrics.averageCharWidth();
        }
        m_contentWidths.push_back(std::max(content, widthOf(shown().format->heading(column))) + 2 * cellPadding + 3);
    }
    fitToViewport();
}

void TableView::fitToViewport()
{
    if (m_wasSizedByUser) {
        return;
    }
    const QScopedValueRollback sizing(m_isSizing, true);
    const int character = fontMetrics().averageCharWidth();
    const std::vector<std::size_t> columns = visibleColumns();
    std::vector<ColumnNeed> needs;
    for (const std::size_t column : columns) {
        const bool hasArrow = std::cmp_equal(horizontalHeader()->sortIndicatorSection(), column);
        const int whole = m_contentWidths[column] + (hasArrow ? fontMetrics().height() : 0);
        const int usual = needs.empty() ? std::min(character * 60, viewport()->width() * 2 / 5) : character * 28;
        const auto atMost
            = [&](int width) { return shown().table.columns[column].isNumeric() ? whole : std::min(whole, width); };
        needs.push_back({atMost(usual * 2 / 3), atMost(usual), whole});
    }
    const std::vector<int> widths = fitColumns(needs, viewport()->width());
    for (std::size_t position = 0; position < columns.size(); ++position) {
        setColumnWidth(static_cast<int>(columns[position]), widths[position]);
    }
}

} // namespace kernlane
