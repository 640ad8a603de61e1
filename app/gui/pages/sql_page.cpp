#include "app/gui/pages/sql_page.h"

#include "app/gui/common/dialogs.h"
#include "app/gui/common/settings.h"
#include "model/base/text.h"
#include "model/sql/examples.h"
#include "model/sql/query.h"
#include "views/common/card.h"
#include "views/common/kept_state.h"
#include "views/common/style.h"
#include "views/sql/schema_tree.h"
#include "views/sql/sql_editor.h"
#include "views/table/table_panel.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QMenu>
#include <QRegularExpression>
#include <QShortcut>
#include <QSplitter>
#include <QToolButton>
#include <QTreeWidgetItemIterator>

namespace kernlane {
namespace {

QWidget* cardWith(std::initializer_list<QWidget*> widgets)
{
    auto* box = new QWidget;
    auto* layout = new QVBoxLayout(box);
    layout->setContentsMargins({});
    layout->setSpacing(space::small);
    for (QWidget* widget : widgets) {
        layout->addWidget(widget, widget == *widgets.begin() ? 1 : 0);
    }
    return onCard(box);
}

bool namesRunAOrB(const QString& sql)
{
    static const QRegularExpression otherRun(
        R"(\b(from|join)\s+([ab]\s*\.|"?compare\b))", QRegularExpression::CaseInsensitiveOption);
    return sql.contains(otherRun);
}

} // namespace

SqlPage::SqlPage(const RunSet& runs, Settings& settings)
    : m_runs(runs)
    , m_settings(settings)
    , m_schema(new SchemaTree)
    , m_editor(new SqlEditor)
    , m_cancel(makeButton(tr("Cancel")))
    , m_withinScope(new QCheckBox(tr("Within scope")))
    , m_status(makeTextLabel())
    , m_error(makeTextLabel())
    , m_notices(makeTextLabel())
    , m_result(new TablePanel("query", tr("Result")))
{
    setFocusProxy(m_editor);
    m_editor->setFrameShape(QFrame::NoFrame);
    m_schema->setFrameShape(QFrame::NoFrame);
    m_status->setObjectName("queryStatus");
    m_error->setObjectName("queryError");
    m_error->hide();
    m_notices->setObjectName("queryNotices");
    m_notices->hide();
    QLabel* meaning = makeTextLabel();
    setTextColour(*meaning, mutedColour);
    setTextColour(*m_status, mutedColour);
    setTextColour(*m_error, errorColour);

    QSplitter* console
        = makeSplitter(Qt::Vertical, {{cardWith({m_editor, m_error, m_notices}), 28}, {onCard(m_result), 72}});
    QSplitter* splitter = makeSplitter(Qt::Horizontal, {{cardWith({m_schema, meaning}), 20}, {console, 80}});
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(makeBar());
    layout->addWidget(splitter, 1);

    keepState(*m_editor, "sql/Editor");
    m_job.setRestart([this] { runTyped(); });
    keepState(*m_withinScope, "sql/Within scope");
    m_result->setOrigin([this] { return origin(); });
    connect(m_editor, &SqlEditor::runRequested, this, &SqlPage::runTyped);
    connect(m_withinScope, &QCheckBox::toggled, this, &SqlPage::run);
    connect(m_cancel, &QToolButton::clicked, this, &SqlPage::cancel);
    connect(new QShortcut(Qt::Key_Escape, this, nullptr, nullptr, Qt::WidgetWithChildrenShortcut),
        &QShortcut::activated, m_cancel, &QToolButton::click);
    connect(m_schema, &SchemaTree::meaningShown, meaning, [meaning](const QString& text) {
        meaning->setText(
            text.isEmpty() ? tr("With two runs open, write a.launches for A's and b.launches for B's.") : text);
    });
    Q_EMIT m_schema->meaningShown({});
    connect(m_schema, &SchemaTree::nameActivated, this, [this](const QString& name) {
        m_editor->insertPlainText(name);
        m_editor->setFocus();
    });
    connect(m_result, &TablePanel::rowActivated, this, [this](std::uint32_t row) {
        if (selectEvent(row)) {
            Q_EMIT sliceActivated();
        }
    });
}

QLayout* SqlPage::makeBar()
{
    auto* bar = new QHBoxLayout;
    QToolButton* runButton = makeButton(tr("Run"));
    runButton->setToolTip(tr("Run the selection, or the statement at the cursor (Ctrl+Enter)"));
    connect(runButton, &QToolButton::clicked, this, &SqlPage::runTyped);
    m_cancel->setToolTip(tr("Stop the query (Esc)"));
    m_cancel->setEnabled(false);
    m_withinScope->setChecked(true);
    bar->addWidget(runButton);
    bar->addWidget(m_cancel);

    const auto addMenu = [&](const QString& text, const char* name, void (SqlPage::*list)(QMenu&)) {
        QToolButton* button = makeButton(text);
        auto* menu = new QMenu(button);
        menu->setObjectName(name);
        button->setMenu(menu);
        connect(menu, &QMenu::aboutToShow, this, [this, menu, list] {
            menu->clear();
            (this->*list)(*menu);
            if (menu->isEmpty()) {
                menu->addAction(tr("None"))->setEnabled(false);
            }
        });
        bar->addWidget(button);
    };
    addMenu(tr("Examples"), "examples", &SqlPage::listExamples);
    addMenu(tr("History"), "history", &SqlPage::listHistory);
    addMenu(tr("Saved"), "saved", &SqlPage::listSaved);
    bar->addWidget(m_withinScope);
    bar->addWidget(m_status, 1);
    return bar;
}

void SqlPage::listExamples(QMenu& menu)
{
    for (const ExampleQuery& example : exampleQueries()) {
        if (m_runs.active() != nullptr && example.suits(*m_runs.active()->trace())
            && (!example.needsPair || m_runs.hasPair())) {
            menu.addAction(toQString(example.title), this, [this, sql = toQString(example.sql)] { runInEditor(sql); });
        }
    }
}

void SqlPage::listHistory(QMenu& menu)
{
    for (const QString& query : m_settings.queries()) {
        menu.addAction(menuText(toQString(elided(query.simplified().toStdString(), 90))), this, [this, query] {
            m_editor->replaceAll(query);
            m_editor->setFocus();
        });
    }
}

void SqlPage::listSaved(QMenu& menu)
{
    menu.addAction(tr("Save this query…"), this, &SqlPage::askToSaveQuery);
    menu.addSeparator();
    auto* forget = new QMenu(tr("Forget"), &menu);
    for (const auto& [name, sql] : m_savedQueries.asKeyValueRange()) {
        const QString title = menuText(name);
        menu.addAction(title, this, [this, query = sql] { runInEditor(query); });
        forget->addAction(title, this, [this, key = name] { m_savedQueries.remove(key); });
    }
    menu.addSeparator();
    menu.addMenu(forget)->setEnabled(!forget->isEmpty());
}

void SqlPage::askToSaveQuery()
{
    const QInputDialog* dialog
        = askForName(this, tr("Save the query in the workspace"), tr("query %1").arg(m_savedQueries.size() + 1));
    connect(dialog, &QInputDialog::textValueSelected, this,
        [this, sql = m_editor->currentStatement().trimmed()](const QString& name) { addSavedQueries({{name, sql}}); });
}

void SqlPage::addSavedQueries(const QMap<QString, QString>& queries)
{
    for (const auto& [name, sql] : queries.asKeyValueRange()) {
        QString free = name;
        for (int number = 2; m_savedQueries.value(free, sql) != sql; ++number) {
            free = QStringLiteral("%1 (%2)").arg(name, QString::number(number));
        }
        m_savedQueries[free] = sql;
    }
}

void SqlPage::runInEditor(const QString& sql)
{
    m_editor->replaceAll(sql);
    runTyped();
}

void SqlPage::runInScope(const QString& sql)
{
    m_withinScope->setChecked(true);
    runInEditor(sql);
}

TableOrigin SqlPage::origin() const
{
    const auto queried = [this](const SelectionPtr& selection) {
        return selection && !m_withinScope->isChecked() ? std::make_shared<const Selection>(Selection{selection->trace})
                                                        : selection;
    };
    const bool isPair = namesRunAOrB(m_query);
    return {.selection = queried(m_selections.at(isPair ? 2 : 0)),
        .baseline = isPair ? queried(m_selections[1]) : nullptr,
        .query = m_query.trimmed().toStdString()};
}

void SqlPage::showRuns(const PageRuns& runs)
{
    const auto selectionOf = [](const Run* run) { return run != nullptr ? run->selection() : nullptr; };
    const std::array selections{selectionOf(runs.active), selectionOf(runs.baseline), selectionOf(runs.candidate)};
    const SelectionPtr before = m_selections.front();
    if (std::exchange(m_selections, selections) == selections) {
        return;
    }
    if (const SelectionPtr& active = selections.front(); active && (!before || before->trace != active->trace)) {
        std::vector<SqlTable> tables = sqlTables(active);
        for (const Report& report : reports()) {
            if (report.runs != RunsTaken::Series && report.whyNot(*active->trace).empty()
                && std::ranges::count(tables, report.name, &SqlTable::name) == 0) {
                tables.push_back({report.name, report.summary});
            }
        }
        m_schema->setTables(tables);
        QStringList names;
        for (QTreeWidgetItemIterator item(m_schema); *item != nullptr; ++item) {
            names << (*item)->text(0);
        }
        m_editor->setNames(names);
        // An empty console starts with an example query, so that a new user sees a result.
        const std::vector<ExampleQuery> examples = exampleQueries();
        const auto example
            = std::ranges::find_if(examples, [&](const ExampleQuery& each) { return each.suits(*active->trace); });
        if (m_editor->document()->isEmpty() && example != examples.end()) {
            m_query = toQString(example->sql);
            m_editor->replaceAll(m_query);
        }
    }
    run();
}

void SqlPage::runTyped()
{
    m_query = m_editor->currentStatement();
    if (!m_query.trimmed().isEmpty()) {
        m_settings.addQuery(m_query.trimmed());
    }
    run();
}

void SqlPage::run()
{
    if (m_query.isEmpty() || !m_selections.front()) {
        m_resultTrace.reset();
        m_result->setMessage(m_runs.active() != nullptr ? m_runs.active()->scopeError() : QString());
        finish({});
        return;
    }
    m_cancel->setEnabled(true);
    m_result->view()->markStale();
    m_status->setText(tr("Running…"));
    m_error->hide();
    const auto started = std::chrono::steady_clock::now();
    m_job.start(
        [sql = m_query.toStdString(), selections = m_selections, isWhole = !m_withinScope->isChecked()](
            const std::stop_token& stop) {
            const auto queried = [&](const SelectionPtr& selection) {
                return selection && isWhole ? select(selection->trace, {}) : selection;
            };
            const QueryRuns runs{queried(selections[0]), queried(selections[1]), queried(selections[2])};
            Diagnostics notices;
            Table table = runQuery(sql, runs, stop, &notices);
            return std::pair(std::move(table), std::move(notices));
        },
        [this, started](std::pair<Table, Diagnostics> result) {
            auto& [table, notices] = result;
            m_resultTrace = namesRunAOrB(m_query) ? nullptr : m_selections.front()->trace;
            const auto taken = std::chrono::ceil<std::chrono::milliseconds>(std::chrono::steady_clock::now() - started);
            finish(
                tr("%1 in %2").arg(toQString(counted(table.rowCount, "row", "rows")), toQString(durationText(taken))));
            QStringList sentences;
            for (const Notice& notice : notices.notices()) {
                sentences << sentence(notice.text());
            }
            m_notices->setText(sentences.join('\n'));
            m_notices->setVisible(!sentences.isEmpty());
            m_result->setTable(std::move(table));
        },
        [this](const QString& message) {
            m_result->setMessage({});
            message == BackgroundJob::interruptedMessage() ? finish(message) : finish({}, message);
        });
}

void SqlPage::cancel()
{
    m_query.clear();
    m_result->setMessage({});
    finish(tr("Cancelled."));
}

void SqlPage::finish(const QString& status, const QString& error)
{
    m_job.cancel();
    m_cancel->setEnabled(false);
    m_status->setText(status);
    m_error->setText(error);
    m_error->setVisible(!error.isEmpty());
    m_notices->hide();
}

bool SqlPage::selectEvent(std::uint32_t row)
{
    const Table& table = m_result->view()->shown().table;
    const std::optional<std::size_t> column = table.find("event_id");
    const Cell cell = column && m_resultTrace ? table.columns[*column].cell(row) : Cell();
    const auto* id = std::get_if<std::int64_t>(&cell);
    const std::optional<SliceRef> slice = id != nullptr ? eventWithId(*m_resultTrace, *id) : std::nullopt;
    if (!slice || !m_resultTrace->slice(*slice).isPlaced()) {
        return false;
    }
    Q_EMIT sliceSelected(m_resultTrace, *slice);
    return true;
}

} // namespace kernlane
