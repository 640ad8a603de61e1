#pragma once

#include "app/gui/pages/page.h"
#include "views/table/table_origin.h"

#include <QMap>

class QCheckBox;
class QLabel;
class QMenu;
class QToolButton;

namespace kernlane {

class SchemaTree;
class Settings;
class SqlEditor;
class TablePanel;

/// The SQL console: the schema beside an editor and its result. Unqualified tables belong to the active run.
class SqlPage : public Page {
    Q_OBJECT

public:
    SqlPage(const RunSet& runs, Settings& settings);

    void showRuns(const PageRuns& runs) override;
    void runInEditor(const QString& sql);
    /// Turns "Within scope" on, and runs the query in the editor.
    void runInScope(const QString& sql);

    /// Maps each name to its SQL text.
    [[nodiscard]] const QMap<QString, QString>& savedQueries() const { return m_savedQueries; }
    /// A query whose name is already taken by a different query gets a number.
    void addSavedQueries(const QMap<QString, QString>& queries);

private:
    QLayout* makeBar();
    void listExamples(QMenu& menu);
    void listHistory(QMenu& menu);
    void listSaved(QMenu& menu);
    void askToSaveQuery();
    [[nodiscard]] TableOrigin origin() const;
    void runTyped();
    void run();
    void cancel();
    void finish(const QString& status, const QString& error = {});
    /// Selects the event in the row's `event_id` column. Returns false if the row names no event on the timeline.
    bool selectEvent(std::uint32_t row);

    const RunSet& m_runs;
    Settings& m_settings;
    SchemaTree* m_schema;
    SqlEditor* m_editor;
    QToolButton* m_cancel;
    QCheckBox* m_withinScope;
    QLabel* m_status;
    QLabel* m_error;
    /// The warnings and notes of the reports that the query reads.
    QLabel* m_notices;
    TablePanel* m_result;

    /// The selections of the active run, of A and of B.
    std::array<SelectionPtr, 3> m_selections;
    /// The query that was run last. Cancelling empties it.
    QString m_query;
    QMap<QString, QString> m_savedQueries;
    /// The trace that the result's event ids refer to. It is null if the query names run A or B.
    TracePtr m_resultTrace;
    BackgroundJob m_job{this};
};

} // namespace kernlane
