#include "views/table/table_view.h"

#include "model/table/writers.h"
#include "views/common/style.h"
#include "views/table/cell_delegate.h"

#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>

namespace kernlane {

TableView::TableView(QWidget* parent)
    : QTableView(parent)
    , m_model(new TableModel(this))
    , m_header(new TableHeader(*this))
{
    setHorizontalHeader(m_header);
    m_header->setMinimumSectionSize(listRowHeight());
    QTableView::setModel(m_model);
    setItemDelegate(new CellDelegate(this));
    setSelectionBehavior(SelectRows);
    setFrameShape(NoFrame);
    setShowGrid(false);
    setWordWrap(false);
    setTabKeyNavigation(false);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setMinimumSectionSize(1);
    verticalHeader()->setDefaultSectionSize(listRowHeight());

    const QHeaderView* header = m_header;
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

void TableView::setDefaultColumns(std::vector<std::string> names)
{
    if (std::exchange(m_default, std::move(names)) != m_default) {
        setColumnChoices(m_choices);
    }
}

void TableView::setBands(std::vector<ColumnBand> bands)
{
    const QScopedValueRollback sizing(m_isSizing, true);
    m_header->setBands(std::move(bands));
    sizeColumns();
}

void TableView::setColumnChoices(ColumnChoices choices)
{
    m_choices = std::move(choices);
    const QScopedValueRollback sizing(m_isSizing, true);
    orderColumns();
    sizeColumns();
}

bool TableView::isColumnOn(const std::string& name) const
{
    return !m_choices.hidden.contains(name)
        && (m_default.empty() || m_choices.shown.contains(name) || std::ranges::count(m_default, name) > 0);
}

void TableView::toggleColumn(const std::string& name)
{
    const bool wasOn = isColumnOn(name);
    m_choices.hidden.erase(name);
    m_choices.shown.erase(name);
    if (isColumnOn(name) == wasOn) {
        (wasOn ? m_choices.hidden : m_choices.shown).insert(name);
    }
    setColumnChoices(m_choices);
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
        if (!m_choices.hidden.contains(shown().table.columns[column].name)) {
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

std::vector<std::size_t> TableView::columnsReadInFull(std::uint32_t row) const
{
    std::vector<std::size_t> columns = visibleColumns();
    std::erase_if(columns, [&](std::size_t column) {
        const Column& definition = shown().table.columns[column];
        const Cell cell = definition.cell(row);
        const std::string text = shown().format->text(column, cell);
        const int left = columnViewportPosition(static_cast<int>(column));
        const int width = columnWidth(static_cast<int>(column));
        const bool isShortened = definition.type == ColumnType::Shape
            ? text.ends_with("…")
            : !definition.isNumeric() && definition.labels.empty() && text != exactText(cell);
        return isShortened || left < 0 || left + width > viewport()->width()
            || fontMetrics().horizontalAdvance(toQString(text)) > width - 2 * space::medium;
    });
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
    const int bottom = std::min(viewport()->height(), verticalHeader()->length() - verticalOffset());
    for (const auto& [band, area] : m_header->bandAreas()) {
        painter.fillRect(area.left(), 0, 1, bottom, gridLineColour(palette()));
    }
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
        painter.drawText(viewport()->rect().adjusted(space::large, 0, -space::large, 0),
            Qt::AlignCenter | Qt::TextWordWrap, m_isDimmed ? tr("Working…") : m_emptyText);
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
        painter.fillRect(option.rect, palette().base());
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
    std::erase_if(names, [this](const std::string& name) { return std::ranges::count(m_choices.order, name) > 0; });
    names.insert(names.end(), m_choices.order.begin(), m_choices.order.end());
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
        m_choices.order.clear();
        for (int position = 0; position < horizontalHeader()->count(); ++position) {
            m_choices.order.push_back(shown().table.columns[horizontalHeader()->logicalIndex(position)].name);
        }
    }
}

void TableView::sizeColumns()
{
    constexpr int sampledRows = 200;
    const QFontMetrics metrics = fontMetrics();
    // Shaping text takes most of the time to show a table, and a new scope leaves most texts as they were.
    constexpr qsizetype mostKnownWidths = 20'000;
    if (std::exchange(m_measuredFont, font()) != font() || m_textWidths.size() > mostKnownWidths) {
        m_textWidths.clear();
    }
    const auto measure = [&](const QString& text) {
        const auto known = m_textWidths.constFind(text);
        return known != m_textWidths.cend() ? *known : *m_textWidths.insert(text, metrics.horizontalAdvance(text));
    };
    const auto widthOf = [&](std::string_view text) { return measure(toQString(text)); };
    const int rows = m_model->rowCount();
    m_contentWidths.clear();
    for (int column = 0; column < m_model->columnCount(); ++column) {
        const Column& definition = shown().table.columns[column];
        setColumnHidden(column, !isWanted(column));
        int content = widthOf(shown().format->widestNumber(column));
        // Measure the first rows, and ever sparser rows below them. A number column fits its largest value.
        for (int row = 0; row < rows; row += row < sampledRows ? 1 : rows / sampledRows) {
            for (const int role : {int{Qt::DisplayRole}, int{TableModel::longTextRole}}) {
                content = std::max(content, measure(m_model->index(row, column).data(role).toString()));
            }
        }
        if (!shown().totals.empty()) {
            content = std::max(content, widthOf(shown().format->text(column, shown().totals[column])));
        }
        content += definition.type == ColumnType::Verdict ? CellDelegate::verdictPadding(metrics) : 0;
        m_contentWidths.push_back(content + 2 * space::medium + 2);
    }
    fitToViewport();
}

ColumnNeed TableView::needOf(std::size_t column, bool isFirst) const
{
    const Column& definition = shown().table.columns[column];
    const QFontMetrics headings = m_header->fontMetrics();
    const int heading = headings.horizontalAdvance(m_header->headingOf(static_cast<int>(column))) + 2 * space::medium
        + 2 + (std::cmp_equal(m_header->sortIndicatorSection(), column) ? headings.height() : 0);
    const int content = m_contentWidths[column];
    const int whole = std::max({content, heading, m_header->shareOfBandTitle(static_cast<int>(column))});
    if (definition.type == ColumnType::Share || definition.type == ColumnType::DurationChange) {
        const int withBar = std::max(whole, content + CellDelegate::barWidth(fontMetrics()));
        return {whole, withBar, withBar};
    }
    if (definition.isNumeric() || definition.type == ColumnType::Verdict) {
        return {whole, whole, whole};
    }
    const int unit = listRowHeight();
    const auto atMost = [&](int width) { return std::clamp(width, heading, whole); };
    const int least = atMost(isFirst ? unit * 7 : unit * 4);
    return {
        least, std::max(least, atMost(isFirst ? std::min(unit * 16, viewport()->width() / 3) : unit * 8)), whole, true};
}

bool TableView::isWanted(std::size_t column) const
{
    return std::ranges::count(shown().format->filledColumns(), column) > 0
        && std::ranges::count(shown().uniformColumns, column) == 0 && isColumnOn(shown().table.columns[column].name);
}

std::vector<ColumnNeed> TableView::needsOfVisibleColumns() const
{
    std::vector<ColumnNeed> needs;
    for (const std::size_t column : visibleColumns()) {
        needs.push_back(needOf(column, needs.empty()));
    }
    return needs;
}

void TableView::leaveOutDispensableColumns()
{
    const auto setHidden = [this](bool isHidden) {
        for (const std::string& name : m_dispensable) {
            if (const std::optional<std::size_t> column = shown().table.find(name)) {
                setColumnHidden(static_cast<int>(*column), isHidden || !isWanted(*column));
            }
        }
    };
    setHidden(false);
    int width = 0;
    for (const ColumnNeed& need : needsOfVisibleColumns()) {
        width += need.isText ? std::min(need.usual, need.least + listRowHeight() * 3) : need.least;
    }
    setHidden(width > viewport()->width());
}

void TableView::fitToViewport()
{
    if (!m_wasSizedByUser) {
        const QScopedValueRollback sizing(m_isSizing, true);
        leaveOutDispensableColumns();
        const std::vector<std::size_t> columns = visibleColumns();
        const std::vector<int> widths = fitColumns(needsOfVisibleColumns(), viewport()->width());
        for (std::size_t position = 0; position < columns.size(); ++position) {
            setColumnWidth(static_cast<int>(columns[position]), widths[position]);
        }
    }
    Q_EMIT columnsFitted();
}

} // namespace kernlane
