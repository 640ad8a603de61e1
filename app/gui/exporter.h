#pragma once

#include "app/gui/run_set.h"
#include "model/table/table.h"

#include <list>

class QWidget;

namespace kernlane {

/// Asks where a table should go, and writes it there as CSV in the background.
class Exporter : public QObject {
    Q_OBJECT

public:
    Exporter(const RunSet& runs, QWidget* window);

    void exportTable(const Table& table, const QString& name);

Q_SIGNALS:
    void progressed(const QString& message);
    void failed(const QString& message);

private:
    void write(const Table& table, const QString& path);

    const RunSet& m_runs;
    QWidget* m_window;
    QString m_lastFolder;
    /// One each, as a second export must not stop the first.
    std::list<BackgroundJob> m_jobs;
};

} // namespace kernlane
