#include "views/table/table_view.h"

#include "views/look.h"
#include "views/table/bar_delegate.h"
#include "views/table/column_widths.h"

#include <QHeaderView>
#include <QMenu>
#include <QPainter>
#include <QProxyStyle>
#include <QScopedValueRollback>

namespace kernlane {

namespace {

constexpr int cellPadding = 6;

/// Without it, right-aligned numbers run into the text of the next column.
class PaddedStyle : public QProxyStyle {
public:
    int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override
    {
        if (metric == PM_HeaderMargin) {
            return cellPadding;
        }
        return metric == PM_FocusFrameHMargin ? cellPadding - 1 : QProxyStyle::pixelMetric(metric, option, widget);
    }
};

} // namespace

TableView::TableView(QWidget* parent)
    : QTableView(parent)
    , m_model(new TableModel(this))
{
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
    connect(header, &QWidget::customContextMenuRequested, this, &TableView::showColumnMenu);
    connect(header, &QHeaderView::sectionResized, this, [this] { m_wasSizedByUser = m_wasSizedByUser || !m_isSizing; });
}

void TableView::setShown(ShownTable shown)
{
    const QScopedValueRollback sizing(m_isSizing, true);
    const bool hasSameColumns
        = std::ranges::equal(shown.table.columns, this->shown().table.columns, {}, &Column::name, &Column::name);
    const bool hasSameFormat = shown.format == this->shown().format;
    m_model->setShown(std::move(shown));
    if (!hasSameColumns) {
        m_wasSizedByUser = false;
        orderColumns();
    }
    if (!hasSameFormat) {
        sizeColumns();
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

RowIndices TableView::selectedTableRows() const
{
    // By ranges: selectedRows() would make an index for each of millions of rows.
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
    for (int place = 0; place < horizontalHeader()->count(); ++place) {
        if (const int column = horizontalHeader()->logicalIndex(place); !isColumnHidden(column)) {
            columns.push_back(column);
        }
    }
    return columns;
}

void TableView::paintEvent(QPaintEvent* event)
{
    QTableView::paintEvent(event);
    if (m_model->rowCount() == 0) {
        QPainter painter(viewport());
        painter.setPen(mutedColour(palette()));
        painter.drawText(viewport()->rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap, m_emptyText);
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
    QHeaderView* header = horizontalHeader();
    for (int column = 0; column < header->count(); ++column) {
        header->moveSection(header->visualIndex(column), column);
    }
    int place = 0;
    for (const std::string& name : m_leading) {
        const std::optional<std::size_t> column = shown().table.find(name);
        if (column && header->visualIndex(static_cast<int>(*column)) >= place) {
            header->moveSection(header->visualIndex(static_cast<int>(*column)), place++);
        }
    }
}

void TableView::sizeColumns()
{
    constexpr int sampledRows = 200;
    const QFontMetrics metrics = fontMetrics();
    const std::vector<std::size_t> filled
        = shown().format ? shown().format->filledColumns() : std::vector<std::size_t>();
    const int rows = m_model->rowCount();
    m_contentWidths.clear();
    for (int column = 0; column < m_model->columnCount(); ++column) {
        const Column& definition = shown().table.columns[column];
        setColumnHidden(column, std::ranges::count(filled, column) == 0 || m_hiddenByUser.contains(definition.name));
        int content = 0;
        // The first rows, then ever fewer down the table; numbers are as wide as the column's largest.
        for (int row = 0; row < rows; row += row < sampledRows ? 1 : rows / sampledRows) {
            content = std::max(content, metrics.horizontalAdvance(m_model->index(row, column).data().toString()));
        }
        content = std::max(content, metrics.horizontalAdvance(toQString(shown().format->widestNumber(column))));
        if (definition.type == ColumnType::Share || definition.type == ColumnType::DurationChange) {
            content += BarDelegate::barWidth(metrics) + metrics.averageCharWidth();
        }
        const int heading
            = metrics.horizontalAdvance(m_model->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString());
        m_contentWidths.push_back(std::max(content, heading) + 2 * cellPadding + 3);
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
    for (std::size_t place = 0; place < columns.size(); ++place) {
        setColumnWidth(static_cast<int>(columns[place]), widths[place]);
    }
}

void TableView::showColumnMenu(QPoint position)
{
    if (!shown().format) {
        return;
    }
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const std::size_t column : shown().format->filledColumns()) {
        const Column& definition = shown().table.columns[column];
        QAction* action = menu->addAction(menuText(toQString(definition.title)));
        action->setCheckable(true);
        action->setChecked(!m_hiddenByUser.contains(definition.name));
        action->setEnabled(!action->isChecked() || visibleColumns().size() > 1);
        connect(action, &QAction::triggered, this, [this, name = definition.name] {
            if (m_hiddenByUser.erase(name) == 0) {
                m_hiddenByUser.insert(name);
            }
            const QScopedValueRollback sizing(m_isSizing, true);
            sizeColumns();
        });
    }
    menu->popup(horizontalHeader()->mapToGlobal(position));
}

} // namespace kernlane
