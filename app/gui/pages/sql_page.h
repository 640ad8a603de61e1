#pragma once

#include "app/gui/runs/run_set.h"
#include "model/table/table.h"
#include "views/table/table_recipe.h"

#include <QMap>
#include <QWidget>

class QCheckBox;
class QLabel;
class QMenu;
class QToolButton;

namespace kernlane {

class SchemaTree;
class Settings;
class SqlEditor;
class TablePanel;

/// The SQL console: the schema beside an editor and its result. Plain table names are the active run's.
class SqlPage : public QWidget {
    Q_OBJECT

public:
    SqlPage(const RunSet& runs, Settings& settings, QWidget* parent = nullptr);

    /// Each may be null. A result that no longer holds is worked out again.
    void showRuns(const Run* activeRun, const Run* baseline, const Run* candidate);
    void runInEditor(const QString& sql);

    /// By name.
    [[nodiscard]] const QMap<QString, QString>& savedQueries() const { return m_savedQueries; }
    /// One whose name is taken by another query gets a number.
    void addSavedQueries(const QMap<QString, QString>& queries);

Q_SIGNALS:
    void sliceSelected(const kernlane::TracePtr& trace, kernlane::SliceRef slice);
    void sliceActivated();

private:
    QLayout* makeBar();
    void listExamples(QMenu& menu);
    void listHistory(QMenu& menu);
    void listSaved(QMenu& menu);
    void askToSaveQuery();
    [[nodiscard]] TableRecipe recipe() const;
    void runTyped();
    void run();
    void cancel();
    void finish(const QString& status, const QString& error = {});
    /// Whether the row names an event.
    bool selectEvent(std::uint32_t row);

    const RunSet& m_runs;
    Settings& m_settings;
    SchemaTree* m_schema;
    SqlEditor* m_editor;
    QToolButton* m_cancel;
    QCheckBox* m_withinScope;
    QLabel* m_status;
    QLabel* m_error;
    TablePanel* m_result;

    /// The active run's, A's and B's.
    std::array<SelectionPtr, 3> m_selections;
    /// What was run last; empty once it is cancelled.
    QString m_query;
    QMap<QString, QString> m_savedQueries;
    /// The run that the event ids on show belong to; null if that is not certain.
    TracePtr m_resultTrace;
    BackgroundJob m_job;
};

} // namespace kernlane
