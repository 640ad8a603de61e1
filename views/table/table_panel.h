#pragma once

#include "views/common/background_job.h"
#include "views/table/table_origin.h"
#include "views/table/table_view.h"

class QBoxLayout;
class QLabel;
class QLineEdit;
class QMenu;
class QToolButton;

namespace kernlane {

class ElidedLabel;
class TotalsRow;

/// One way to export a table.
struct ExportChoice {
    /// A description such as "3 selected rows".
    QString content;
    Table table;
};

/// A table with its search box, filters and export button. It arranges the rows off the GUI thread. Row numbers in its
/// interface are those of the Table, however the rows are arranged on screen.
class TablePanel : public QWidget {
    Q_OBJECT

public:
    /// `name` is the object's name and the suggested name of an export.
    TablePanel(const QString& name, const QString& title);

    /// Selects `rowToSelect` unless the search hides it, or else the top row. The old table stays visible while the new
    /// table is arranged. `onShown` is called when row numbers begin to refer to the new table.
    void setTable(
        Table table, std::optional<std::uint32_t> rowToSelect = std::nullopt, std::function<void()> onShown = {});
    /// Shows a sentence in place of a table.
    void setMessage(const QString& message);
    void setTitle(const QString& title);
    /// Adds a control and its label to `bar`, or to the bar above the table if that is null.
    void addControl(const QString& label, QWidget* control, QBoxLayout* bar = nullptr);
    /// Takes the search box and the controls out of the panel, for a card whose tab stands in for the title.
    [[nodiscard]] QWidget* takeTools();
    // These two take effect with the next table.
    void setSummedColumns(std::vector<std::string> names) { m_arrangement.summedColumns = std::move(names); }
    void setFoldableColumns(std::vector<std::string> names) { m_arrangement.foldableColumns = std::move(names); }
    /// Offers first to export the rows in another form, which `form` describes.
    void setLongForm(const QString& form, std::function<Table(const RowIndices&)> tableOf)
    {
        m_longForm = {form, std::move(tableOf)};
    }
    /// Declares that the rows stand for objects, such as launches, whose details go beyond the row's cells.
    void setHasOwnDetails() { m_hasOwnDetails = true; }
    [[nodiscard]] bool hasOwnDetails() const { return m_hasOwnDetails; }
    /// `origin` is called only while a table is shown.
    void setOrigin(std::function<TableOrigin()> origin) { m_origin = std::move(origin); }
    [[nodiscard]] TableOrigin origin() const { return m_origin && m_format ? m_origin() : TableOrigin(); }

    [[nodiscard]] TableView* view() const { return m_view; }
    /// The unit in which the column's times are shown, for a chart of the same figures.
    [[nodiscard]] TimeUnit unitOf(std::string_view column) const;
    [[nodiscard]] const Arrangement& arrangement() const { return m_arrangement; }
    /// An empty condition removes the column's filter.
    void setFilter(const std::string& column, const std::string& condition);
    void setSort(const std::string& column, SortOrder order);
    /// Clears the search and the filters if they hide the row.
    void selectRow(std::uint32_t row);
    void focusSearch();
    void showAllRows();
    void requestExport();
    /// The visible columns of the selected rows, or of all shown rows if none is selected.
    [[nodiscard]] Table selectedPart() const;
    void copySelection();

Q_SIGNALS:
    /// The selection, or the table under it, has changed.
    void rowsSelected(const kernlane::RowIndices& rows);
    /// Emitted after `rowsSelected` if the user changed the selection, but not if a new table did.
    void rowsChosen();
    void rowActivated(std::uint32_t row);
    /// The receiver may add actions for this row.
    void rowMenuOpening(QMenu* menu, std::uint32_t row);
    /// The first choice holds the shown rows, in display order.
    void exportRequested(const std::vector<kernlane::ExportChoice>& choices, const QString& name);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void showHeaderMenu(QPoint position);
    void showRowMenu(QPoint position);
    void arrange();
    void present(ShownTable shown);
    void showCount(const ShownTable& shown);
    void showFilters();
    void showUniformValues();

    QBoxLayout* m_bar;
    QLabel* m_title;
    ElidedLabel* m_count;
    QLineEdit* m_search;
    QToolButton* m_exportButton;
    QWidget* m_filterBar;
    ElidedLabel* m_uniformValues;
    TableView* m_view;
    TotalsRow* m_totals;

    Table m_table;
    /// Null until `m_table` has been shown.
    std::shared_ptr<const DisplayFormat> m_format;
    Arrangement m_arrangement;
    std::function<TableOrigin()> m_origin;
    std::pair<QString, std::function<Table(const RowIndices&)>> m_longForm;
    std::optional<std::uint32_t> m_rowToSelect;
    std::function<void()> m_onShown;
    bool m_hasOwnDetails = false;
    bool m_isPresenting = false;
    BackgroundJob m_job{this};
    BackgroundJob m_copyJob{this, BackgroundJob::Kind::Other};
};

} // namespace kernlane
