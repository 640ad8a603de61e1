#include "model/base/errors.h"
#include "model/base/text.h"
#include "views/common/style.h"
#include "views/table/column_filter.h"
#include "views/table/table_panel.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QVBoxLayout>

namespace kernlane {
namespace {

QMenu& makeMenu(TablePanel& panel)
{
    auto* menu = new QMenu(&panel);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    return *menu;
}

QString titleInMenu(const TablePanel& panel, std::size_t column)
{
    return menuText(toQString(panel.view()->shown().table.columns[column].title));
}

/// Opens a dialog that asks for the condition that the column's cells must meet.
void askForFilter(TablePanel& panel, std::size_t column)
{
    const ShownTable& shown = panel.view()->shown();
    if (column >= shown.table.columns.size()) {
        return;
    }
    const Column& definition = shown.table.columns[column];
    auto* dialog = new QDialog(&panel);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(TablePanel::tr("Filter by %1").arg(titleText(toQString(definition.title))));
    const auto filter = panel.arrangement().filters.find(definition.name);
    auto* field = new QLineEdit(filter != panel.arrangement().filters.end() ? toQString(filter->second) : QString());
    field->setObjectName("condition");
    field->setAccessibleName(TablePanel::tr("Condition"));
    field->setMinimumWidth(panel.fontMetrics().averageCharWidth() * 60);
    field->selectAll();
    QLabel* help = makeTextLabel();
    help->setObjectName("conditionHelp");
    help->setText(TablePanel::tr("Such as %1").arg(toQString(conditionExamples(definition))));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* layout = new QVBoxLayout(dialog);
    for (QWidget* widget : std::initializer_list<QWidget*>{field, help, buttons}) {
        layout->addWidget(widget);
    }
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog,
        [&panel, dialog, field, help, definition, unit = shown.format->unit(column)] {
            const std::string typed = field->text().trimmed().toStdString();
            const std::string condition = unit ? withUnit(typed, *unit) : typed;
            try {
                if (RowIndices none; !condition.empty()) {
                    filterRows(none, definition, condition);
                }
                panel.setFilter(definition.name, condition);
                dialog->accept();
            } catch (const UsageError& error) {
                help->setText(sentence(error.what()));
                setTextColour(*help, errorColour);
            }
        });
    dialog->open();
}

void addFilterAction(QMenu& menu, TablePanel& panel, std::size_t column)
{
    menu.addAction(TablePanel::tr("Filter by %1…").arg(titleInMenu(panel, column)), &panel,
        [&panel, column] { askForFilter(panel, column); });
}

void addValueActions(QMenu& menu, TablePanel& panel, const QModelIndex& index)
{
    const ShownTable& shown = panel.view()->shown();
    const Column& column = shown.table.columns[index.column()];
    const Cell cell = column.cell(shown.rows[index.row()]);
    const QString value = isEmpty(cell) ? TablePanel::tr("empty")
                                        : menuText(toQString(elided(shown.format->text(index.column(), cell), 40)));
    for (const auto& [text, sign] : {std::pair(TablePanel::tr("Keep rows where %1 is %2"), "="),
             {TablePanel::tr("Hide rows where %1 is %2"), "!="}}) {
        menu.addAction(text.arg(titleInMenu(panel, index.column()), value), &panel,
            [&panel, name = column.name, condition = sign + conditionValue(cell)] {
                panel.setFilter(name, condition);
            });
    }
    addFilterAction(menu, panel, index.column());
}

void addColumnToggles(QMenu& menu, TablePanel& panel)
{
    TableView* view = panel.view();
    for (const std::size_t column : view->shown().format->filledColumns()) {
        const std::string& name = view->shown().table.columns[column].name;
        QAction* action = menu.addAction(titleInMenu(panel, column), view, [view, name] { view->toggleColumn(name); });
        action->setCheckable(true);
        action->setChecked(view->isColumnOn(name));
        action->setEnabled(!action->isChecked() || view->visibleColumns().size() > 1);
    }
}

/// Adds keyboard equivalents for clicking and dragging the header.
void addHeaderActions(QMenu& menu, TablePanel& panel, int column)
{
    QHeaderView* header = panel.view()->horizontalHeader();
    QMenu& actions = *menu.addMenu(TablePanel::tr("Column %1").arg(titleInMenu(panel, column)));
    actions.addAction(TablePanel::tr("Sort ascending"), header,
        [header, column] { header->setSortIndicator(column, Qt::AscendingOrder); });
    actions.addAction(TablePanel::tr("Sort descending"), header,
        [header, column] { header->setSortIndicator(column, Qt::DescendingOrder); });
    actions.addAction(TablePanel::tr("Move to the front"), header,
        [header, column] { header->moveSection(header->visualIndex(column), 0); });
}

} // namespace

void TablePanel::showHeaderMenu(QPoint position)
{
    if (!m_view->shown().format) {
        return;
    }
    QMenu& menu = makeMenu(*this);
    if (const int column = m_view->columnUnder(position.x()); column >= 0) {
        addFilterAction(menu, *this, column);
        menu.addSeparator();
    }
    addColumnToggles(menu, *this);
    menu.popup(m_view->horizontalHeader()->mapToGlobal(position));
}

void TablePanel::showRowMenu(QPoint position)
{
    if (!m_view->shown().format) {
        return;
    }
    QMenu& menu = makeMenu(*this);
    const QModelIndex index = m_view->indexAt(position).isValid() ? m_view->indexAt(position) : m_view->currentIndex();
    if (index.isValid()) {
        Q_EMIT rowMenuOpening(&menu, m_view->shown().rows[index.row()]);
        menu.addSeparator();
        addValueActions(menu, *this, index);
        addHeaderActions(menu, *this, index.column());
    }
    addColumnToggles(*menu.addMenu(tr("Columns")), *this);
    menu.addSeparator();
    menu.addAction(tr("Copy"), QKeySequence::Copy, this, &TablePanel::copySelection);
    menu.addActions(actions());
    menu.addAction(tr("Export…"), this, &TablePanel::requestExport);
    menu.popup(m_view->viewport()->mapToGlobal(position));
}

} // namespace kernlane
