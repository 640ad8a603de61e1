#include "views/sql/schema_tree.h"

#include "views/common/qt_text.h"

namespace kernlane {

SchemaTree::SchemaTree()
{
    setAccessibleName(tr("Tables and columns"));
    setHeaderLabel(tr("Tables"));
    setExpandsOnDoubleClick(false);
    connect(this, &QTreeWidget::itemActivated, this,
        [this](QTreeWidgetItem* item) { Q_EMIT nameActivated(item->text(0)); });
    connect(this, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
        Q_EMIT meaningShown(item != nullptr ? item->data(0, Qt::AccessibleDescriptionRole).toString() : QString());
    });
}

void SchemaTree::setTables(const std::vector<SqlTable>& tables)
{
    const auto describe = [](QTreeWidgetItem* item, std::string_view name, std::string_view meaning) {
        item->setText(0, displayText(name));
        item->setToolTip(0, plainToolTip(toQString(meaning)));
        item->setData(0, Qt::AccessibleDescriptionRole, toQString(meaning));
    };
    clear();
    for (const SqlTable& table : tables) {
        auto* item = new QTreeWidgetItem(this);
        describe(item, table.name, table.description);
        for (const Column& column : table.header.columns) {
            describe(new QTreeWidgetItem(item), column.name, column.description);
        }
    }
}

} // namespace kernlane
