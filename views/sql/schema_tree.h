#pragma once

#include "model/sql/schema.h"

#include <QTreeWidget>

namespace kernlane {

/// The SQL tables and their columns, each with its meaning as a tooltip.
class SchemaTree : public QTreeWidget {
    Q_OBJECT

public:
    SchemaTree();

    void setTables(const std::vector<SqlTable>& tables);

Q_SIGNALS:
    void nameActivated(const QString& name);
    void meaningShown(const QString& meaning);
};

} // namespace kernlane
