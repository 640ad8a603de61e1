#include "tests/support/window_driver.h"

#include "app/gui/runs/scope_panel.h"
#include "views/common/banner.h"
#include "views/details/details_pane.h"
#include "views/report/key_figure_row.h"

#include <QTest>
#include <QtWidgets>

namespace kernlane::test {
namespace {

int columnNamed(const TablePanel& panel, const QString& name)
{
    const std::optional<std::size_t> column = panel.view()->shown().table.find(name.toStdString());
    if (!column) {
        qFatal("the table %s has no column %s", qPrintable(panel.objectName()), qPrintable(name));
    }
    return static_cast<int>(*column);
}

} // namespace

void settle()
{
    constexpr int timeoutMs = 60'000;
    QCoreApplication::processEvents();
    if (!QTest::qWaitFor(BackgroundJob::areAllIdle, timeoutMs)) {
        qFatal("a background job never ended");
    }
    QCoreApplication::processEvents();
}

QString shownCells(const TablePanel& panel, const QStringList& columns, int maxRows)
{
    const QAbstractItemModel& model = *panel.view()->model();
    QStringList lines;
    for (int row = 0; row < std::min(maxRows, model.rowCount()); ++row) {
        QStringList cells;
        for (const QString& column : columns) {
            const QString text = model.index(row, columnNamed(panel, column)).data().toString();
            cells << (text.isEmpty() ? "-" : text);
        }
        lines << cells.join(' ');
    }
    return lines.join(" | ");
}

void clickRow(TablePanel& panel, int row, Qt::KeyboardModifiers modifiers)
{
    TableView& view = *panel.view();
    view.setFocus();
    QTest::mouseClick(
        view.viewport(), Qt::LeftButton, modifiers, {8, view.rowViewportPosition(row) + view.rowHeight(row) / 2});
    settle();
}

void clickHeader(TablePanel& panel, const QString& column)
{
    const QHeaderView& header = *panel.view()->horizontalHeader();
    const int section = columnNamed(panel, column);
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
        {header.sectionViewportPosition(section) + header.sectionSize(section) / 2, 5});
    settle();
}

void clickInMenu(const QStringList& texts)
{
    QWidget* window = QApplication::activePopupWidget()->parentWidget()->window();
    for (const QString& text : texts) {
        auto& menu = *qobject_cast<QMenu*>(QApplication::activePopupWidget());
        const QList<QAction*> actions = menu.actions();
        const auto entry = std::ranges::find_if(
            actions, [&](const QAction* action) { return action->text().remove('&').startsWith(text); });
        if (entry == actions.end()) {
            qFatal("the menu has no \"%s\"", qPrintable(text));
        }
        if ((*entry)->menu() != nullptr) {
            menu.setActiveAction(*entry);
        } else {
            QTest::mouseClick(&menu, Qt::LeftButton, {}, menu.actionGeometry(*entry).center());
        }
    }
    if (QApplication::activeModalWidget() == nullptr) {
        window->windowHandle()->requestActivate();
    }
    settle();
}

void useCellMenu(TablePanel& panel, int row, const QString& column, const QStringList& texts)
{
    TableView& view = *panel.view();
    const QPoint point = view.visualRect(view.model()->index(row, columnNamed(panel, column))).center();
    view.setFocus();
    QTest::mouseClick(view.viewport(), Qt::RightButton, {}, point);
    QContextMenuEvent event(QContextMenuEvent::Mouse, point, view.viewport()->mapToGlobal(point));
    QApplication::sendEvent(view.viewport(), &event);
    clickInMenu(texts);
}

void clickButton(QWidget& parent, const QString& text)
{
    for (QAbstractButton* button : parent.findChildren<QAbstractButton*>()) {
        if (button->text() == text && button->isVisible()) {
            QTest::mouseClick(button, Qt::LeftButton, {}, {8, button->height() / 2});
            settle();
            return;
        }
    }
    qFatal("no button \"%s\" is on show", qPrintable(text));
}

WindowDriver::WindowDriver()
{
    m_window.resize(1366, 768);
    m_window.show();
    if (!QTest::qWaitForWindowActive(&m_window)) {
        qFatal("the window never became active");
    }
}

void WindowDriver::drop(const QStringList& paths, QWidget* target, Qt::Alignment side)
{
    QList<QUrl> urls;
    for (const QString& path : paths) {
        urls << QUrl::fromLocalFile(path);
    }
    QMimeData data;
    data.setUrls(urls);
    const QPoint point = target != nullptr
        ? target->mapTo(&m_window, target->rect().center())
        : QPoint(m_window.width() * (side == Qt::AlignLeft ? 1 : 3) / 4, m_window.height() / 2);
    // The events go to the QWindow, which finds the target widget as it does for a real drop.
    QDragEnterEvent enter(point, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
    QDragMoveEvent move(point, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
    QDropEvent dropped(point, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
    for (QEvent* event : std::initializer_list<QEvent*>{&enter, &move, &dropped}) {
        QApplication::sendEvent(m_window.windowHandle(), event);
    }
    settle();
}

void WindowDriver::press(Qt::Key key, Qt::KeyboardModifiers modifiers)
{
    m_window.activateWindow();
    if (!QTest::qWaitForWindowActive(&m_window)) {
        qFatal("the window lost the keyboard");
    }
    QTest::keyClick(m_window.focusWidget() != nullptr ? m_window.focusWidget() : &m_window, key, modifiers);
    settle();
}

void WindowDriver::runCommand(const QString& words)
{
    press(Qt::Key_K, Qt::ControlModifier);
    answerDialog(words);
}

void WindowDriver::answerDialog(const QString& text)
{
    auto& field = *find<QDialog>().findChild<QLineEdit*>();
    field.selectAll();
    QTest::keyClicks(&field, text);
    QTest::keyClick(&field, Qt::Key_Return);
    settle();
}

void WindowDriver::choose(QComboBox& box, const QString& value)
{
    const int row = box.findData(value, Qt::EditRole);
    if (row < 0) {
        qFatal("\"%s\" is not on offer", qPrintable(value));
    }
    box.showPopup();
    QAbstractItemView& list = *box.view();
    const QModelIndex entry = list.model()->index(row, 0);
    list.scrollTo(entry);
    QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, {10, list.visualRect(entry).center().y()});
    // With no window system, nothing returns the focus to the window when the list closes.
    box.window()->windowHandle()->requestActivate();
    settle();
}

bool WindowDriver::shows(const QString& name) const
{
    return std::ranges::any_of(m_window.findChildren<QWidget*>(name), &QWidget::isVisible);
}

void WindowDriver::openScopeForm(bool isOfB)
{
    if (QApplication::activePopupWidget() == nullptr) {
        QTest::mouseClick(m_window.findChildren<QToolButton*>("addFilter").at(isOfB ? 1 : 0), Qt::LeftButton);
        settle();
    }
}

void WindowDriver::closePopup()
{
    if (QWidget* popup = QApplication::activePopupWidget()) {
        QTest::keyClick(popup, Qt::Key_Escape);
    }
    m_window.windowHandle()->requestActivate();
    settle();
}

void WindowDriver::pick(const QString& picker, const QString& reference)
{
    openScopeForm();
    choose(find<QComboBox>(picker), reference);
    closePopup();
}

void WindowDriver::type(const QString& field, const QString& text)
{
    if (!shows(field)) {
        openScopeForm();
    }
    auto& edit = find<QWidget>(field);
    edit.setFocus();
    QTest::keyClick(&edit, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(&edit, Qt::Key_Delete);
    QTest::keyClicks(&edit, text);
    QTest::keyClick(&edit, Qt::Key_Return);
    settle();
    if (QApplication::activePopupWidget() == nullptr && QApplication::activeModalWidget() == nullptr) {
        closePopup();
    }
}

void WindowDriver::answerFileDialog(const QString& path)
{
    auto& name = find<QLineEdit>("fileNameEdit");
    name.setText(path);
    QTest::keyClick(&name, Qt::Key_Return);
    settle();
}

QByteArray WindowDriver::exportCurrentTable()
{
    const QString path = m_scratch.path("export.csv");
    QFile::remove(path);
    press(Qt::Key_E, Qt::ControlModifier);
    answerFileDialog(path);
    return contentOf(path);
}

void WindowDriver::showTab(const QString& title)
{
    for (QTabBar* bar : m_window.findChildren<QTabBar*>()) {
        for (int tab = 0; bar->isVisible() && tab < bar->count(); ++tab) {
            if (bar->tabText(tab) == title && bar->isTabVisible(tab)) {
                QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
                settle();
                return;
            }
        }
    }
    qFatal("no tab \"%s\" is on show", qPrintable(title));
}

void WindowDriver::toggleViewOption(const QString& text)
{
    clickButton(m_window, "View…");
    clickButton(m_window, text);
    closePopup();
}

QString WindowDriver::textOf(const QString& name) const
{
    const auto* widget = m_window.findChild<QWidget*>(name);
    return widget->property(qobject_cast<const QComboBox*>(widget) != nullptr ? "currentText" : "text").toString();
}

QString WindowDriver::verdict() { return find<QLabel>("headline").accessibleDescription(); }

QString WindowDriver::keyFigures() { return find<KeyFigureRow>().accessibleDescription(); }

QString WindowDriver::summary() { return find<ScopePanel>().accessibleDescription(); }

QString WindowDriver::banner()
{
    // The banner shows only its first messages, but its Copy button gives them all.
    const QString clipboard = QApplication::clipboard()->text();
    for (QPushButton* button : m_window.findChild<Banner*>()->findChildren<QPushButton*>()) {
        if (button->text() == "Copy") {
            button->click();
        }
    }
    QString messages = QApplication::clipboard()->text();
    QApplication::clipboard()->setText(clipboard);
    return messages;
}

QString WindowDriver::details()
{
    const auto* pane = m_window.findChild<DetailsPane*>();
    QStringList lines{pane->findChild<QLabel*>()->text()};
    for (QTreeWidgetItemIterator item(pane->findChild<QTreeWidget*>()); *item != nullptr; ++item) {
        lines << (*item)->text(0) + ": " + (*item)->text(1);
    }
    return lines.join('\n');
}

} // namespace kernlane::test
