#include "views/table/table_panel.h"

#include "model/base/text.h"
#include "model/table/writers.h"
#include "views/common/chip.h"
#include "views/common/elided_label.h"
#include "views/common/flow_layout.h"
#include "views/common/kept_state.h"
#include "views/common/style.h"
#include "views/table/totals_row.h"

#include <QApplication>
#include <QClipboard>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QToolButton>

#include <sstream>

namespace kernlane {

TablePanel::TablePanel(const QString& name, const QString& title)
    : m_bar(new QHBoxLayout(new QWidget))
    , m_title(makeLabel({}, TypeRole::Strong))
    , m_count(new ElidedLabel)
    , m_search(new QLineEdit(this))
    , m_exportButton(makeButton(tr("Export…")))
    , m_filterBar(new QWidget(this))
    , m_uniformValues(new ElidedLabel)
    , m_view(new TableView(this))
    , m_totals(new TotalsRow(*m_view))
{
    setObjectName(name);
    keepState(*this, name);
    setTitle(title);
    setTextColour(*m_count, mutedColour);
    m_search->setPlaceholderText(tr("Search"));
    m_search->setAccessibleName(tr("Search the table"));
    m_search->setToolTip(tr("Text in any column, or /a regular expression/"));
    m_search->setClearButtonEnabled(true);
    m_search->setMinimumWidth(controlHeight() * 3);
    m_search->setMaximumWidth(controlHeight() * 6);
    m_exportButton->setToolTip(tr("Save the shown rows as CSV (Ctrl+E)"));
    m_filterBar->setLayout(new FlowLayout);
    m_filterBar->hide();
    m_uniformValues->setObjectName("uniformValues");
    m_uniformValues->hide();
    setTextColour(*m_uniformValues, mutedColour);
    m_view->setContextMenuPolicy(Qt::CustomContextMenu);
    m_view->installEventFilter(this);
    setFocusProxy(m_view);

    m_bar->setContentsMargins({});
    m_bar->addWidget(m_title);
    m_bar->addWidget(m_count, 1);
    m_bar->addWidget(m_search, 1);
    m_bar->addWidget(m_exportButton);
    auto* rows = new QVBoxLayout;
    rows->setSpacing(0);
    rows->addWidget(m_view, 1);
    rows->addWidget(m_totals);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(space::small);
    layout->addWidget(m_bar->parentWidget());
    layout->addWidget(m_filterBar);
    layout->addWidget(m_uniformValues);
    layout->addLayout(rows, 1);

    connect(m_search, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_arrangement.search = text.toStdString();
        arrange();
    });
    connect(m_exportButton, &QToolButton::clicked, this, &TablePanel::requestExport);
    connect(m_view, &QWidget::customContextMenuRequested, this, &TablePanel::showRowMenu);
    connect(m_view->horizontalHeader(), &QWidget::customContextMenuRequested, this, &TablePanel::showHeaderMenu);
    connect(m_view, &QAbstractItemView::doubleClicked, this,
        [this](const QModelIndex& index) { Q_EMIT rowActivated(m_view->shown().rows[index.row()]); });
    connect(
        m_view->horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, [this](int column, Qt::SortOrder order) {
            if (!m_isPresenting) {
                setSort(column >= 0 ? m_view->shown().table.columns[column].name : "",
                    order == Qt::DescendingOrder ? SortOrder::Descending : SortOrder::Ascending);
            }
        });
    connect(m_view->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (!m_isPresenting) {
            Q_EMIT rowsSelected(m_view->selectedTableRows());
            Q_EMIT rowsChosen();
        }
    });
}

void TablePanel::setTable(Table table, std::optional<std::uint32_t> rowToSelect, std::function<void()> onShown)
{
    m_table = std::move(table);
    m_format.reset();
    m_rowToSelect = rowToSelect;
    m_onShown = std::move(onShown);
    m_view->setEmptyText({});
    arrange();
}

void TablePanel::setMessage(const QString& message)
{
    m_job.cancel();
    m_table = {};
    m_onShown = {};
    m_format.reset();
    present({});
    m_view->setEmptyText(message);
}

void TablePanel::setTitle(const QString& title)
{
    m_title->setText(title);
    m_view->setAccessibleName(title);
}

void TablePanel::addControl(const QString& label, QWidget* control, QBoxLayout* bar)
{
    bar = bar != nullptr ? bar : m_bar;
    const int index = bar == m_bar ? m_bar->indexOf(m_search) : bar->count();
    bar->insertWidget(index, control);
    if (!label.isEmpty()) {
        bar->insertWidget(index, makeLabel(label, TypeRole::Body, mutedColour));
    }
}

QWidget* TablePanel::takeTools()
{
    m_title->hide();
    m_count->hide();
    m_search->setFixedWidth(controlHeight() * 7 / 2);
    layout()->removeWidget(m_bar->parentWidget());
    return m_bar->parentWidget();
}

TimeUnit TablePanel::unitOf(std::string_view column) const
{
    const ShownTable& shown = m_view->shown();
    const std::optional<std::size_t> index = shown.table.find(column);
    return index ? shown.format->unit(*index).value_or(unitUs) : unitUs;
}

void TablePanel::setFilter(const std::string& column, const std::string& condition)
{
    m_arrangement.filters[column] = condition;
    std::erase_if(m_arrangement.filters, [](const auto& filter) { return filter.second.empty(); });
    arrange();
}

void TablePanel::setSort(const std::string& column, SortOrder order)
{
    m_arrangement.sortColumn = column;
    m_arrangement.order = order;
    arrange();
}

void TablePanel::selectRow(std::uint32_t row)
{
    const RowIndices& rows = m_view->shown().rows;
    if (const auto position = std::ranges::find(rows, row); position != rows.end()) {
        m_view->selectRow(static_cast<int>(position - rows.begin()));
    } else {
        m_view->clearSelection();
        m_rowToSelect = row;
        showAllRows();
    }
}

void TablePanel::focusSearch()
{
    m_search->setFocus();
    m_search->selectAll();
}

void TablePanel::showAllRows()
{
    m_search->clear();
    if (!std::exchange(m_arrangement.filters, {}).empty()) {
        arrange();
    }
}

void TablePanel::requestExport()
{
    const ShownTable& shown = m_view->shown();
    if (!shown.format) {
        return;
    }
    // Columns that are hidden only for being empty or uniform are exported, so that the file matches the command's.
    const std::vector<std::size_t> chosen = m_view->chosenColumns();
    std::vector<ExportChoice> choices;
    const auto offer = [&](const RowIndices& rows, const std::string& content) {
        const Table table = withRows(shown.table, rows);
        if (const auto& [form, tableOf] = m_longForm; tableOf) {
            choices.push_back({tr("%1 with %2").arg(toQString(content), form), tableOf(rows)});
        }
        choices.push_back({toQString(content), withColumns(table, chosen)});
        if (chosen.size() < table.columns.size()) {
            choices.push_back({tr("%1 with all columns").arg(toQString(content)), table});
        }
    };
    offer(shown.rows, counted(shown.rows.size(), "row", "rows"));
    if (const RowIndices rows = m_view->selectedTableRows(); !rows.empty() && rows.size() < shown.rows.size()) {
        offer(rows, counted(rows.size(), "selected row", "selected rows"));
    }
    Q_EMIT exportRequested(choices, objectName());
}

Table TablePanel::selectedPart() const
{
    const ShownTable& shown = m_view->shown();
    const RowIndices rows = m_view->selectedTableRows();
    std::vector<std::size_t> columns = m_view->visibleColumns();
    columns.insert(columns.end(), shown.uniformColumns.begin(), shown.uniformColumns.end());
    return withColumns(withRows(shown.table, rows.empty() ? shown.rows : rows), columns);
}

void TablePanel::copySelection()
{
    if (m_view->selectionModel()->hasSelection()) {
        m_copyJob.start(
            [table = selectedPart()](const std::stop_token& stop) {
                std::ostringstream text;
                writeTabSeparated(text, table, stop);
                return toQString(text.view());
            },
            [](const QString& text) { QApplication::clipboard()->setText(text); },
            [this](const QString& message) { m_count->setFullText(message); });
    }
}

bool TablePanel::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() != QEvent::KeyPress) {
        return false;
    }
    const auto* key = static_cast<QKeyEvent*>(event);
    if (key->matches(QKeySequence::Copy)) {
        copySelection();
        return true;
    }
    if ((key->key() == Qt::Key_Return || key->key() == Qt::Key_Enter) && m_view->currentIndex().isValid()) {
        // A click below the last row leaves a current row that is not selected.
        if (!m_view->selectionModel()->isSelected(m_view->currentIndex())) {
            m_view->selectRow(m_view->currentIndex().row());
        }
        Q_EMIT rowActivated(m_view->shown().rows[m_view->currentIndex().row()]);
        return true;
    }
    return false;
}

void TablePanel::arrange()
{
    if (m_table.columns.empty()) {
        return;
    }
    m_view->markStale();
    m_job.setRestart([this] { arrange(); });
    m_job.start([table = m_table, format = m_format, arrangement = m_arrangement](
                    const std::stop_token& stop) { return arranged(table, format, arrangement, stop); },
        [this](ShownTable shown) { present(std::move(shown)); },
        [this](const QString& message) {
            // The table has not been shown, and may still be once it is arranged again.
            std::function<void()> onShown = std::exchange(m_onShown, {});
            present({});
            m_onShown = std::move(onShown);
            m_view->setEmptyText(message);
        });
}

void TablePanel::present(ShownTable shown)
{
    const bool isNewTable = !m_format || !shown.format;
    const RowIndices before = isNewTable ? RowIndices() : m_view->selectedTableRows();
    const std::optional<std::uint32_t> wanted = before.empty() ? m_rowToSelect : before.front();
    const std::size_t rowCount = shown.rows.size();
    showCount(shown);
    m_format = shown.format;
    {
        const QScopedValueRollback presenting(m_isPresenting, true);
        const std::optional<std::size_t> sortColumn = shown.table.find(m_arrangement.sortColumn);
        const auto position = wanted ? std::ranges::find(shown.rows, *wanted) - shown.rows.begin() : 0;
        m_view->setShown(std::move(shown));
        m_view->horizontalHeader()->setSortIndicator(sortColumn ? static_cast<int>(*sortColumn) : -1,
            m_arrangement.order == SortOrder::Descending ? Qt::DescendingOrder : Qt::AscendingOrder);
        if (const std::vector<std::size_t> columns = m_view->visibleColumns();
            wanted && rowCount > 0 && !columns.empty()) {
            const int row = std::cmp_less(position, rowCount) ? static_cast<int>(position) : 0;
            const QModelIndex index = m_view->model()->index(row, static_cast<int>(columns.front()));
            // After a sort, the top of the table is what the user wants to see.
            m_view->setAutoScroll(false);
            m_view->selectionModel()->setCurrentIndex(
                index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
            m_view->setAutoScroll(true);
            isNewTable ? m_view->scrollTo(index) : m_view->scrollToTop();
        }
    }
    m_totals->refresh();
    showFilters();
    showUniformValues();
    if (const std::function<void()> onShown = std::exchange(m_onShown, {})) {
        onShown();
    }
    if (const RowIndices now = m_view->selectedTableRows(); isNewTable || now != before) {
        Q_EMIT rowsSelected(now);
    }
}

void TablePanel::showCount(const ShownTable& shown)
{
    m_exportButton->setEnabled(shown.format != nullptr);
    if (!shown.format) {
        m_count->setFullText({});
        return;
    }
    const QString all = toQString(counted(shown.table.rowCount, "row", "rows"));
    m_count->setFullText(shown.rows.size() < shown.table.rowCount
            ? tr("%1 of %2").arg(toQString(countText(shown.rows.size())), all)
            : all);
    const QString whyNone
        = m_arrangement.search.empty() ? tr("No row passes the filters.") : tr("No row matches the search.");
    m_view->setEmptyText(shown.table.rowCount > 0 ? whyNone : tr("No rows."));
}

void TablePanel::showFilters()
{
    removeChips(*m_filterBar);
    for (const auto& [name, condition] : m_arrangement.filters) {
        const std::optional<std::size_t> column = m_table.find(name);
        if (!column) {
            continue;
        }
        const QString text = displayText(m_table.columns[*column].title + ": " + elided(condition, 40));
        auto* chip = new Chip(text);
        chip->setToolTip(tr("Remove this filter"));
        chip->setAccessibleName(tr("Remove the filter %1").arg(text));
        const auto remove = [this, filtered = name] { setFilter(filtered, {}); };
        connect(chip, &Chip::clicked, this, remove);
        connect(chip, &Chip::removalRequested, this, remove);
        m_filterBar->layout()->addWidget(chip);
    }
    m_filterBar->setVisible(m_filterBar->layout()->count() > 0);
}

void TablePanel::showUniformValues()
{
    const ShownTable& shown = m_view->shown();
    QStringList values;
    std::vector<std::size_t> columns = shown.uniformColumns;
    std::ranges::sort(columns, {},
        [this](std::size_t column) { return m_view->horizontalHeader()->visualIndex(static_cast<int>(column)); });
    for (const std::size_t index : columns) {
        const Column& column = shown.table.columns[index];
        values << toQString(column.title + ' ' + shown.format->text(index, column.cell(0)));
    }
    m_uniformValues->setFullText(values.empty() ? QString() : tr("In all rows: %1").arg(values.join("; ")));
    m_uniformValues->setVisible(!values.empty());
}

} // namespace kernlane
