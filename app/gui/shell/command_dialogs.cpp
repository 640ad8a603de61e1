#include "app/gui/shell/command_dialogs.h"

#include <QAction>
#include <QDialog>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMainWindow>
#include <QMenu>
#include <QMenuBar>
#include <QPointer>
#include <QRegularExpression>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace kernlane {
namespace {

struct ListedCommand {
    QString text;
    QString keys;
    /// Null for a mouse gesture.
    QPointer<QAction> action;
};

std::vector<ListedCommand> commandsIn(const QWidget& menu, const QString& prefix = {})
{
    std::vector<ListedCommand> commands;
    for (QAction* action : menu.actions()) {
        const QString text = action->text().section('\t', 0, 0).replace(QRegularExpression("&(.)"), "\\1");
        if (action->menu() != nullptr) {
            // Some menus are filled as they open.
            Q_EMIT action->menu()->aboutToShow();
            std::ranges::move(commandsIn(*action->menu(), prefix + text + ": "), std::back_inserter(commands));
        } else if (!action->isSeparator()) {
            commands.push_back({prefix + text,
                action->text().section('\t', 1)
                    + QKeySequence::listToString(action->shortcuts(), QKeySequence::NativeText).replace("; ", ", "),
                action});
        }
    }
    return commands;
}

/// A list of commands under a field that filters it.
class CommandDialog : public QDialog {
public:
    CommandDialog(QMainWindow& window, const QString& title, const std::vector<ListedCommand>& commands)
        : QDialog(&window)
        , m_commands(commands)
        , m_words(new QLineEdit)
        , m_list(new QTreeWidget)
    {
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle(title);
        m_words->setObjectName("commandWords");
        m_words->setPlaceholderText(tr("Type to search"));
        m_words->setAccessibleName(tr("Search the commands"));
        m_list->setAccessibleName(title);
        m_list->setColumnCount(2);
        m_list->setHeaderHidden(true);
        m_list->setRootIsDecorated(false);
        m_list->header()->setStretchLastSection(false);
        m_list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
        m_list->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
        for (const ListedCommand& command : commands) {
            m_list->addTopLevelItem(new QTreeWidgetItem({command.text, command.keys}));
        }
        auto* layout = new QVBoxLayout(this);
        layout->addWidget(m_words);
        layout->addWidget(m_list);
        resize(fontMetrics().averageCharWidth() * 80, std::min(window.height(), fontMetrics().height() * 36));
        connect(m_words, &QLineEdit::textChanged, this, &CommandDialog::filter);
        connect(m_words, &QLineEdit::returnPressed, this, &CommandDialog::runCurrent);
        connect(m_list, &QTreeWidget::itemActivated, this, &CommandDialog::runCurrent);
        filter();
    }

protected:
    /// Receives the keys that the search field ignores, so that Up and Down move through the list.
    void keyPressEvent(QKeyEvent* event) override
    {
        if (m_words->hasFocus() && (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down)) {
            const QTreeWidgetItem* current = m_list->currentItem();
            if (QTreeWidgetItem* next
                = event->key() == Qt::Key_Up ? m_list->itemAbove(current) : m_list->itemBelow(current)) {
                m_list->setCurrentItem(next);
            }
        } else {
            QDialog::keyPressEvent(event);
        }
    }

private:
    void filter()
    {
        const QStringList words = m_words->text().split(' ', Qt::SkipEmptyParts);
        QTreeWidgetItem* first = nullptr;
        for (int row = 0; row < m_list->topLevelItemCount(); ++row) {
            QTreeWidgetItem* item = m_list->topLevelItem(row);
            const QString text = item->text(0) + ' ' + item->text(1);
            item->setHidden(!std::ranges::all_of(
                words, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); }));
            first = first != nullptr || item->isHidden() ? first : item;
        }
        m_list->setCurrentItem(first);
    }

    void runCurrent()
    {
        const int row = m_list->indexOfTopLevelItem(m_list->currentItem());
        if (row >= 0 && !m_commands[row].action.isNull()) {
            accept();
            parentWidget()->activateWindow();
            // Queued until the focus is back in the window, because some commands act on the focused table.
            QMetaObject::invokeMethod(m_commands[row].action, &QAction::trigger, Qt::QueuedConnection);
        }
    }

    std::vector<ListedCommand> m_commands;
    QLineEdit* m_words;
    QTreeWidget* m_list;
};

} // namespace

void showCommandPalette(QMainWindow& window)
{
    std::vector<ListedCommand> commands = commandsIn(*window.menuBar());
    std::erase_if(commands, [](const ListedCommand& command) { return !command.action->isEnabled(); });
    (new CommandDialog(window, QDialog::tr("Commands"), commands))->open();
}

void showShortcutSheet(QMainWindow& window)
{
    std::vector<ListedCommand> commands = commandsIn(*window.menuBar());
    std::erase_if(commands, [](const ListedCommand& command) { return command.keys.isEmpty(); });
    commands.insert(commands.end(),
        {
            {QDialog::tr("Table: Go to the launches, or to the timeline"), QDialog::tr("Enter, double-click")},
            {QDialog::tr("Timeline: Zoom at the pointer"), QDialog::tr("Ctrl+wheel, pinch")},
            {QDialog::tr("Timeline: Zoom to a range"), QDialog::tr("Alt+drag")},
            {QDialog::tr("Timeline: Pan"), QDialog::tr("Drag, Shift+wheel")},
            {QDialog::tr("Timeline: Measure a range"), QDialog::tr("Shift+drag, drag on the ruler")},
            {QDialog::tr("Timeline: Move the scope's start or stop"), QDialog::tr("Drag its handle")},
        });
    (new CommandDialog(window, QDialog::tr("Shortcuts"), commands))->open();
}

} // namespace kernlane
