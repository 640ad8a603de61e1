#pragma once

#include "model/reports/findings/findings.h"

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
    /// Ranked findings come first, and replace the sentences that say the same. `pending` stands in for them until they
    /// arrive.
    void setRanked(RankedFindingsPtr ranked, const QString& pending = {});

Q_SIGNALS:
    void findingActivated(const kernlane::Finding& finding);
    /// The user asks for the page that a ranked finding's subcommand has.
    void subcommandActivated(const std::vector<std::string>& words, const std::vector<std::string>& rowKey);

private:
    void showRows();
    [[nodiscard]] QString rowOfRanked(std::size_t index) const;
    [[nodiscard]] QString row(const QString& gain, const QString& text, const QString& links) const;
    [[nodiscard]] QString link(const QString& target, const QString& text) const;
    void follow(const QString& target);

    std::vector<Finding> m_findings;
    RankedFindingsPtr m_ranked;
    QString m_pending;
    bool m_showsAll = false;
    QLabel* m_caption;
    QLabel* m_rows;
};

} // namespace kernlane
