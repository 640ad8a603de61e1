#pragma once

#include "views/table/column_widths.h"
#include "views/table/table_header.h"
#include "views/table/table_model.h"

#include <QTableView>
#include <QTimer>

#include <set>

namespace kernlane {

/// The user's column settings, by column name.
struct ColumnChoices {
    std::set<std::string> hidden;
    /// Columns that are on show although they are not among the default ones.
    std::set<std::string> shown;
    std::vector<std::string> order;
};

/// Shows a ShownTable, or a message if it has no rows, and manages the columns' order, width and visibility. The first
/// column is frozen.
class TableView : public QTableView {
    Q_OBJECT

public:
    explicit TableView(QWidget* parent = nullptr);

    void setShown(ShownTable shown);
    [[nodiscard]] const ShownTable& shown() const { return m_model->shown(); }
    /// Dims the current table if its replacement takes a while to arrive.
    void markStale();
    void setEmptyText(const QString& text);
    /// The columns with these names are shown first. Exports keep the table's own order.
    void setLeadingColumns(std::vector<std::string> names);
    /// Only these columns are shown, until the user asks for others. Exports have the others too. Empty for all.
    void setDefaultColumns(std::vector<std::string> names);
    /// These columns are left out while the table is too narrow for its text.
    void setDispensableColumns(std::vector<std::string> names) { m_dispensable = std::move(names); }
    void setBands(std::vector<ColumnBand> bands);

    [[nodiscard]] const ColumnChoices& columnChoices() const { return m_choices; }
    void setColumnChoices(ColumnChoices choices);
    /// Whether the column is shown if it has values that differ.
    [[nodiscard]] bool isColumnOn(const std::string& name) const;
    void toggleColumn(const std::string& name);

    /// The selected rows as indices into the Table, in display order.
    [[nodiscard]] RowIndices selectedTableRows() const;
    /// All columns that the user has not hidden.
    [[nodiscard]] std::vector<std::size_t> chosenColumns() const;
    /// In display order.
    [[nodiscard]] std::vector<std::size_t> visibleColumns() const;
    /// The columns whose cell in this row of the Table can be read in full without scrolling sideways.
    [[nodiscard]] std::vector<std::size_t> columnsReadInFull(std::uint32_t row) const;
    /// The first column while the others are scrolled under it, or else -1.
    [[nodiscard]] int frozenColumn() const;
    /// The column that is visible at `x`, which may be the frozen column.
    [[nodiscard]] int columnUnder(int x) const;

    [[nodiscard]] QModelIndex indexAt(const QPoint& point) const override;
    void scrollTo(const QModelIndex& index, ScrollHint hint = EnsureVisible) override;

Q_SIGNALS:
    void columnsFitted();

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;

private:
    void paintFrozenColumn(QPainter& painter, int column) const;
    void orderColumns();
    void rememberOrder();
    void sizeColumns();
    [[nodiscard]] ColumnNeed needOf(std::size_t column, bool isFirst) const;
    [[nodiscard]] bool isWanted(std::size_t column) const;
    [[nodiscard]] std::vector<ColumnNeed> needsOfVisibleColumns() const;
    void leaveOutDispensableColumns();
    void fitToViewport();

    TableModel* m_model;
    TableHeader* m_header;
    QString m_emptyText;
    std::vector<std::string> m_leading;
    std::vector<std::string> m_default;
    std::vector<std::string> m_dispensable;
    ColumnChoices m_choices;
    std::vector<int> m_contentWidths;
    QHash<QString, int> m_textWidths;
    QFont m_measuredFont;
    QTimer m_staleTimer;
    bool m_isDimmed = false;
    /// True while the view resizes its own columns, so that the changes are not taken for the user's.
    bool m_isSizing = false;
    bool m_wasSizedByUser = false;
};

} // namespace kernlane
