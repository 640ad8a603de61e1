#pragma once

#include "app/gui/runs/run_set.h"
#include "model/reports/report.h"

#include <QWidget>

class QLabel;
class QToolButton;

namespace kernlane {

/// Says why the page with this name has nothing to show, and how to get what it needs. Empty if the page applies.
QString whyNotPage(std::string_view name, const RunSet& runs);

/// Stands in for a page that does not apply.
class WhyNotPage : public QWidget {
    Q_OBJECT

public:
    WhyNotPage();

    void explain(const QString& title, const QString& reason, RunsTaken takes);

Q_SIGNALS:
    void comparisonRequested();

private:
    QLabel* m_title;
    QLabel* m_reason;
    QToolButton* m_compare;
};

} // namespace kernlane
