#pragma once

#include "views/table/arrangement.h"

#include <QAbstractTableModel>

namespace kernlane {

/// Adapts a ShownTable for Qt's views, and computes nothing.
class TableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    /// The length of the cell's bar, from -1 to 1; invalid if it has none.
    static constexpr int barRole = Qt::UserRole;
    /// 1 if the cell is a change for the worse, -1 if for the better, else 0.
    static constexpr int trendRole = Qt::UserRole + 1;
    /// The column's ColumnType.
    static constexpr int typeRole = Qt::UserRole + 2;
    /// False in a row whose change is within the threshold or the noise.
    static constexpr int realChangeRole = Qt::UserRole + 3;
    /// A text as wide as the column's widest number, which a bar must leave room for.
    static constexpr int widestTextRole = Qt::UserRole + 4;
    /// A kernel's name without the gaps of its label, for a column that has room. Invalid if there are no gaps.
    static constexpr int longTextRole = Qt::UserRole + 5;
    /// From 0 to 1, how large the change is that the cell's column gives it. Invalid without a real change.
    static constexpr int heatRole = Qt::UserRole + 6;

    using QAbstractTableModel::QAbstractTableModel;

    void setShown(ShownTable shown);
    [[nodiscard]] const ShownTable& shown() const { return m_shown; }

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    ShownTable m_shown;
};

} // namespace kernlane
