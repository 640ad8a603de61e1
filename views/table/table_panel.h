#pragma once

#include "views/background_job.h"
#include "views/table/table_view.h"

class QHBoxLayout;
class QLabel;
class QLineEdit;
class QMenu;
class QToolButton;

namespace kernlane {

/// A table with its search box and export button. It searches and sorts off the GUI thread. Row numbers in its
/// interface are those of the Table, however the rows are arranged on screen.
class TablePanel : public QWidget {
    Q_OBJECT

public:
    /// `name` is the object's name and the suggested name of an export.
    TablePanel(const QString& name, const QString& title, QWidget* parent = nullptr);

    /// Selects `rowToSelect` if the search lets it show, or else the top row.
    void setTable(Table table, std::optional<std::uint32_t> rowToSelect = std::nullopt);
    /// Shows a sentence in place of a table.
    void setMessage(const QString& message);
    void setTitle(const QString& title);
    /// Puts a labelled control into the bar above the table.
    void addControl(const QString& label, QWidget* control);

    [[nodiscard]] TableView* view() const { return m_view; }
    /// It clears a search that hides the row.
    void selectRow(std::uint32_t row);
    void focusSearch();
    void clearSearch();
    void requestExport();
    void copySelection();

Q_SIGNALS:
    /// The selection, or the table under it, has changed.
    void rowsSelected(const kernlane::RowIndices& rows);
    void rowActivated(std::uint32_t row);
    /// The receiver may add actions for this row.
    void rowMenuOpening(QMenu* menu, std::uint32_t row);
    /// `table` is what is on show, search and order kept.
    void exportRequested(const kernlane::Table& table, const QString& name);
    /// The table that was set last is now on show.
    void tableShown();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void arrange();
    void present(ShownTable shown);
    void showRowMenu(QPoint position);
    [[nodiscard]] Table exported(RowIndices rows) const;

    QHBoxLayout* m_bar;
    QLabel* m_title;
    QLabel* m_count;
    QLineEdit* m_search;
    QToolButton* m_exportButton;
    TableView* m_view;

    Table m_table;
    /// Null until `m_table` has been on show.
    std::shared_ptr<const DisplayFormat> m_format;
    std::optional<std::uint32_t> m_rowToSelect;
    std::string m_sortColumn;
    bool m_isPresenting = false;
    BackgroundJob m_job;
};

} // namespace kernlane
