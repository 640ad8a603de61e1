#pragma once

#include "model/reports/highlights.h"

#include <QWidget>

class QLabel;

namespace kernlane {

/// The findings of a report under a title, each with a link to what it refers to.
class FindingsList : public QWidget {
    Q_OBJECT

public:
    FindingsList();

    /// The list is hidden while it has no findings.
    void setFindings(std::vector<Finding> findings);

Q_SIGNALS:
    void findingActivated(const kernlane::Finding& finding);

private:
    void showRows();

    std::vector<Finding> m_findings;
    QLabel* m_rows;
};

} // namespace kernlane
