#pragma once

#include "app/gui/common/settings.h"
#include "app/gui/pages/workbench.h"
#include "app/gui/shell/main_window.h"
#include "parsers/loading/loader.h"
#include "tests/support/files.h"
#include "views/table/table_panel.h"

#include <QComboBox>

namespace kernlane::test {

/// Waits until every background job has delivered its result.
void settle();

/// The displayed text of the given columns, as "a b | a b". `columns` holds the names that exports use.
QString shownCells(const TablePanel& panel, const QStringList& columns, int maxRows = 20);
void clickRow(TablePanel& panel, int row, Qt::KeyboardModifiers modifiers = {});
void clickHeader(TablePanel& panel, const QString& column);
/// Clicks a path of entries through the open menu and its submenus. Each text is a prefix of an entry.
void clickInMenu(const QStringList& texts);
/// Right-clicks the cell, and then clicks in its menu.
void useCellMenu(TablePanel& panel, int row, const QString& column, const QStringList& texts);
void clickButton(QWidget& parent, const QString& text);

/// Drives the real window with mouse, keyboard and drops. Each action returns once the window has settled.
class WindowDriver {
public:
    WindowDriver();

    [[nodiscard]] MainWindow& window() { return m_window; }
    [[nodiscard]] Scratch& scratch() { return m_scratch; }

    /// Finds the first visible widget of that type and name. Ends the test program if there is none.
    template <class Widget>
    Widget& find(const QString& name = {})
    {
        for (Widget* widget : m_window.findChildren<Widget*>()) {
            if (widget->isVisible() && (name.isEmpty() || widget->objectName() == name)) {
                return *widget;
            }
        }
        qFatal("no %s \"%s\" is on show", Widget::staticMetaObject.className(), qPrintable(name));
    }
    [[nodiscard]] bool shows(const QString& name) const;
    TablePanel& table(const QString& name) { return find<TablePanel>(name); }

    /// Drops the files on the centre of `target` or, without a target, on one half of the window.
    void drop(const QStringList& paths, QWidget* target = nullptr, Qt::Alignment side = Qt::AlignLeft);
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
    /// Runs a command through the command palette.
    void runCommand(const QString& words);
    /// Opens a drop-down list and clicks the entry with this value.
    static void choose(QComboBox& box, const QString& value);
    /// Opens the form of the first scope bar, or of B's, unless a form is open.
    void openScopeForm(bool isOfB = false);
    /// Presses Esc in the popup that is open, if any, and gives the keyboard back to the window.
    void closePopup();
    /// Picks a signpost in the scope's form, and closes the form.
    void pick(const QString& picker, const QString& reference);
    /// Replaces the text of a field and presses Enter. A field that is not on show is sought in the scope's form.
    void type(const QString& field, const QString& text);
    /// Types into the first field of the dialog that is open, and presses Enter.
    void answerDialog(const QString& text);
    /// Types the path into the file dialog that is open.
    void answerFileDialog(const QString& path);
    /// Presses Ctrl+E, and returns the content of the exported file.
    QByteArray exportCurrentTable();

    /// Clicks the card's tab with this title.
    void showTab(const QString& title);
    /// Opens the timeline's View options, clicks a check box, and closes them.
    void toggleViewOption(const QString& text);

    /// The text of a label or a field, also of one in a popup that is closed.
    [[nodiscard]] QString textOf(const QString& name) const;
    /// The Compare page's sentence, as plain text.
    QString verdict();
    /// A line for each key figure.
    QString keyFigures();
    /// What the scope holds, or why it is not valid: a line for each run in the bar.
    QString summary();
    QString banner();
    /// The title and the "Field: value" lines of the details pane.
    QString details();

private:
    Scratch m_scratch;
    Settings m_settings{m_scratch.path("settings.ini")};
    MainWindow m_window{m_settings, {.read = {.threads = 2}}};
};

} // namespace kernlane::test
