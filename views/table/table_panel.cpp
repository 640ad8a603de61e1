#include "views/table/table_panel.h"

#include "model/table/writers.h"
#include "model/text.h"
#include "views/look.h"

#include <QApplication>
#include <QClipboard>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QScopedValueRollback>
#include <QToolButton>

#include <sstream>

namespace kernlane {

TablePanel::TablePanel(const QString& name, const QString& title, QWidget* parent)
    : QWidget(parent)
    , m_bar(new QHBoxLayout)
    , m_title(new QLabel(this))
    , m_count(new QLabel(this))
    , m_search(new QLineEdit(this))
    , m_exportButton(new QToolButton(this))
    , m_view(new TableView(this))
{
    setObjectName(name);
    QFont bold = font();
    bold.setBold(true);
    m_title->setFont(bold);
    m_title->setTextFormat(Qt::PlainText);
    setTitle(title);
    setTextColour(*m_count, mutedColour);
    m_count->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_search->setPlaceholderText(tr("Search"));
    m_search->setAccessibleName(tr("Search the table"));
    m_search->setToolTip(tr("Text in any column, or /a regular expression/"));
    m_search->setClearButtonEnabled(true);
    m_search->setMaximumWidth(fontMetrics().averageCharWidth() * 30);
    m_exportButton->setText(tr("Export…"));
    m_exportButton->setToolTip(tr("Save all rows on show as CSV (Ctrl+E)"));
    m_view->setContextMenuPolicy(Qt::CustomContextMenu);
    m_view->installEventFilter(this);
    setFocusProxy(m_view);

    m_bar->addWidget(m_title);
    m_bar->addWidget(m_count, 1);
    m_bar->addWidget(m_search, 1);
    m_bar->addWidget(m_exportButton);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addLayout(m_bar);
    layout->addWidget(m_view, 1);

    connect(m_search, &QLineEdit::textChanged, this, &TablePanel::arrange);
    connect(m_exportButton, &QToolButton::clicked, this, &TablePanel::requestExport);
    connect(m_view, &QWidget::customContextMenuRequested, this, &TablePanel::showRowMenu);
    connect(m_view, &QAbstractItemView::doubleClicked, this,
        [this](const QModelIndex& index) { Q_EMIT rowActivated(m_view->shown().rows[index.row()]); });
    connect(m_view->horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, [this](int column) {
        if (!m_isPresenting) {
            m_sortColumn = column >= 0 ? m_view->shown().table.columns[column].name : "";
            arrange();
        }
    });
    connect(m_view->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (!m_isPresenting) {
            Q_EMIT rowsSelected(m_view->selectedTableRows());
        }
    });
}

void TablePanel::setTable(Table table, std::optional<std::uint32_t> rowToSelect)
{
    m_table = std::move(table);
    m_format.reset();
    m_rowToSelect = rowToSelect;
    m_view->setEmptyText({});
    arrange();
}

void TablePanel::setMessage(const QString& message)
{
    m_job.cancel();
    m_table = {};
    m_format.reset();
    present({});
    m_view->setEmptyText(message);
}

void TablePanel::setTitle(const QString& title)
{
    m_title->setText(title);
    m_view->setAccessibleName(title);
}

void TablePanel::addControl(const QString& label, QWidget* control)
{
    const int place = m_bar->indexOf(m_search);
    m_bar->insertWidget(place, control);
    if (!label.isEmpty()) {
        control->setAccessibleName(label);
        m_bar->insertWidget(place, new QLabel(label));
    }
}

void TablePanel::selectRow(std::uint32_t row)
{
    const RowIndices& rows = m_view->shown().rows;
    if (const auto place = std::ranges::find(rows, row); place != rows.end()) {
        m_view->selectRow(static_cast<int>(place - rows.begin()));
    } else {
        m_view->clearSelection();
        m_rowToSelect = row;
        clearSearch();
    }
}

void TablePanel::focusSearch()
{
    m_search->setFocus();
    m_search->selectAll();
}

void TablePanel::clearSearch() { m_search->clear(); }

void TablePanel::requestExport()
{
    if (m_exportButton->isEnabled()) {
        Q_EMIT exportRequested(exported(m_view->shown().rows), objectName());
    }
}

void TablePanel::copySelection()
{
    if (RowIndices rows = m_view->selectedTableRows(); !rows.empty()) {
        std::ostringstream text;
        writeTabSeparated(
            text, withColumns(withRows(m_view->shown().table, std::move(rows)), m_view->visibleColumns()));
        QApplication::clipboard()->setText(toQString(text.view()));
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
    const bool isDescending = m_view->horizontalHeader()->sortIndicatorOrder() == Qt::DescendingOrder;
    m_job.start(
        [table = m_table, format = m_format, search = m_search->text().toStdString(),
            sortColumn = m_table.find(m_sortColumn), isDescending](const std::stop_token& stop) {
            constexpr std::size_t textWidth = 120;
            ShownTable shown{
                table, format ? format : std::make_shared<const DisplayFormat>(table, textWidth), allRows(table)};
            if (!search.empty()) {
                searchRows(shown.rows, table, search, stop);
            }
            if (sortColumn) {
                sortRows(shown.rows, table.columns[*sortColumn],
                    isDescending ? SortOrder::Descending : SortOrder::Ascending);
            }
            return shown;
        },
        [this](ShownTable shown) { present(std::move(shown)); },
        [this](const QString& message) {
            present({});
            m_view->setEmptyText(message);
        });
}

void TablePanel::present(ShownTable shown)
{
    const bool isNewTable = !m_format || !shown.format;
    const RowIndices before = isNewTable ? RowIndices() : m_view->selectedTableRows();
    const std::optional<std::uint32_t> wanted = before.empty() ? m_rowToSelect : before.front();
    const std::size_t rowCount = shown.rows.size();
    const QString all = toQString(counted(shown.table.rowCount, "row", "rows"));
    m_count->setText(rowCount < shown.table.rowCount ? tr("%1 of %2").arg(toQString(countText(rowCount)), all) : all);
    m_exportButton->setEnabled(shown.format != nullptr);
    if (!shown.format) {
        m_count->clear();
    } else {
        m_view->setEmptyText(shown.table.rowCount > 0 ? tr("No row matches the search.") : tr("No rows."));
    }
    m_format = shown.format;
    {
        const QScopedValueRollback presenting(m_isPresenting, true);
        const std::optional<std::size_t> sortColumn = shown.table.find(m_sortColumn);
        const auto place = wanted ? std::ranges::find(shown.rows, *wanted) - shown.rows.begin() : 0;
        m_view->setShown(std::move(shown));
        QHeaderView* header = m_view->horizontalHeader();
        header->setSortIndicator(sortColumn ? static_cast<int>(*sortColumn) : -1, header->sortIndicatorOrder());
        if (wanted && rowCount > 0) {
            const int row = std::cmp_less(place, rowCount) ? static_cast<int>(place) : 0;
            const QModelIndex index = m_view->model()->index(row, static_cast<int>(m_view->visibleColumns().front()));
            // After a sort, the top of the table is what the user wants to see.
            m_view->setAutoScroll(false);
            m_view->selectionModel()->setCurrentIndex(
                index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
            m_view->setAutoScroll(true);
            isNewTable ? m_view->scrollTo(index) : m_view->scrollToTop();
        }
    }
    if (isNewTable) {
        Q_EMIT tableShown();
    }
    if (const RowIndices now = m_view->selectedTableRows(); isNewTable || now != before) {
        Q_EMIT rowsSelected(now);
    }
}

void TablePanel::showRowMenu(QPoint position)
{
    const RowIndices rows = m_view->selectedTableRows();
    if (rows.empty()) {
        return;
    }
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    Q_EMIT rowMenuOpening(menu, rows.front());
    menu->addSeparator();
    menu->addAction(tr("Copy"), QKeySequence::Copy, this, &TablePanel::copySelection);
    menu->addAction(tr("Export selected rows…"), this,
        [this, table = exported(rows)] { Q_EMIT exportRequested(table, objectName()); });
    menu->addAction(tr("Export all rows…"), this, &TablePanel::requestExport);
    menu->popup(m_view->viewport()->mapToGlobal(position));
}

Table TablePanel::exported(RowIndices rows) const
{
    // Columns that are only hidden for being empty stay in, so that the file is the command line's.
    return withColumns(withRows(m_view->shown().table, std::move(rows)), m_view->chosenColumns());
}

} // namespace kernlane
