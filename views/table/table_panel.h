#pragma once

#include "views/background_job.h"
#include "views/table/table_recipe.h"
#include "views/table/table_view.h"

class QHBoxLayout;
class QLabel;
class QLineEdit;
class QMenu;
class QToolButton;

namespace kernlane {

class ElidedLabel;
class TotalsRow;

/// One way to export a table.
struct ExportChoice {
    /// "3 selected rows".
    QString content;
    Table table;
};

/// A table with its search box, filters and export button. It arranges the rows off the GUI thread. Row numbers in its
/// interface are those of the Table, however the rows are arranged on screen.
class TablePanel : public QWidget {
    Q_OBJECT

public:
    /// `name` is the object's name and the suggested name of an export.
    TablePanel(const QString& name, const QString& title, QWidget* parent = nullptr);

    /// Selects `rowToSelect` if the search lets it show, or else the top row. The old table stays on show while this
    /// one
    /// is arranged; `onShown` is called when row numbers begin to refer to it.
    void setTable(
        Table table, std::optional<std::uint32_t> rowToSelect = std::nullopt, std::function<void()> onShown = {});
    /// Shows a sentence in place of a table.
    void setMessage(const QString& message);
    void setTitle(const QString& title);
    /// Puts a labelled control into the bar above the table. A workspace keeps its state.
    void addControl(const QString& label, QWidget* control);
    /// Both hold from the next table on.
    void setSummedColumns(std::vector<std::string> names) { m_arrangement.summedColumns = std::move(names); }
    void setFoldableColumns(std::vector<std::string> names) { m_arrangement.foldableColumns = std::move(names); }
    /// Its rows stand for things that have more to show than their cells.
    void setHasOwnDetails() { m_hasOwnDetails = true; }
    [[nodiscard]] bool hasOwnDetails() const { return m_hasOwnDetails; }
    /// `recipe` is asked only while a table is on show.
    void setRecipe(std::function<TableRecipe()> recipe) { m_recipe = std::move(recipe); }
    [[nodiscard]] TableRecipe recipe() const { return m_recipe && m_format ? m_recipe() : TableRecipe(); }

    [[nodiscard]] TableView* view() const { return m_view; }
    [[nodiscard]] const Arrangement& arrangement() const { return m_arrangement; }
    /// An empty condition removes the column's filter.
    void setFilter(const std::string& column, const std::string& condition);
    void setSort(const std::string& column, SortOrder order);
    /// It clears a search or filters that hide the row.
    void selectRow(std::uint32_t row);
    void focusSearch();
    void showAllRows();
    void requestExport();
    /// The selected rows, or else all on show, with the columns on show.
    [[nodiscard]] Table selectedPart() const;
    void copySelection();

Q_SIGNALS:
    /// The selection, or the table under it, has changed.
    void rowsSelected(const kernlane::RowIndices& rows);
    /// Follows it if the selection was asked for, and did not come with a new table.
    void rowsChosen();
    void rowActivated(std::uint32_t row);
    /// The receiver may add actions for this row.
    void rowMenuOpening(QMenu* menu, std::uint32_t row);
    /// The first choice is what is on show, search and order kept.
    void exportRequested(const std::vector<kernlane::ExportChoice>& choices, const QString& name);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void arrange();
    void present(ShownTable shown);
    void showCount(const ShownTable& shown);
    void showFilters();
    void showUniformValues();

    QHBoxLayout* m_bar;
    QLabel* m_title;
    ElidedLabel* m_count;
    QLineEdit* m_search;
    QToolButton* m_exportButton;
    QWidget* m_filterBar;
    ElidedLabel* m_uniformValues;
    TableView* m_view;
    TotalsRow* m_totals;

    Table m_table;
    /// Null until `m_table` has been on show.
    std::shared_ptr<const DisplayFormat> m_format;
    Arrangement m_arrangement;
    std::function<TableRecipe()> m_recipe;
    std::optional<std::uint32_t> m_rowToSelect;
    std::function<void()> m_onShown;
    bool m_hasOwnDetails = false;
    bool m_isPresenting = false;
    BackgroundJob m_job;
    BackgroundJob m_copyJob;
};

} // namespace kernlane
