#pragma once

#include "app/gui/pages/page.h"
#include "views/report/report_panel.h"

class QBoxLayout;
class QLabel;
class QVBoxLayout;

namespace kernlane {

class LaunchPanel;

/// The page of a report: a headline, key figures and findings above its table. Custom pages derive from this class.
class ReportPage : public Page {
    Q_OBJECT

public:
    /// Makes the page for a report that has no custom page.
    static ReportPage* makeDefault(const Report& report);

    void showRuns(const PageRuns& runs) override;

protected:
    /// `name` and `title` belong to the table. The subclass adds the parts that it wants to `m_layout`.
    ReportPage(const Report& report, const QString& name, const QString& title, QBoxLayout* controlBar = nullptr);

    // Each of these widgets updates itself when the report's result changes.
    QLabel* makeSummary();
    QWidget* makeKeyFigures();
    QWidget* makeFindings();
    QWidget* makeNotices();
    LaunchPanel* makeLaunches(const QString& name);

    const Report& m_report;
    ReportPanel* m_table;
    QVBoxLayout* m_layout;
};

} // namespace kernlane
