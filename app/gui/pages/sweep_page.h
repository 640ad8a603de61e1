#pragma once

#include "app/gui/pages/report_page.h"
#include "parsers/loading/loader.h"

#include <atomic>

class QComboBox;
class QProgressBar;
class QTimer;
class QToolButton;

namespace kernlane {

/// A row for each group of launches and a column for each run, above a chart of the selected rows. The active run's
/// scope applies to all runs.
class SweepPage : public ReportPage {
    Q_OBJECT

public:
    explicit SweepPage(const Report& report);

    void showRuns(const PageRuns& runs) override;
    /// For the runs that are not open.
    void setLoadOptions(LoadOptions options) { m_loadOptions = std::move(options); }

Q_SIGNALS:
    void comparisonRequested(
        const kernlane::RunRecipe& baseline, const kernlane::RunRecipe& candidate, const kernlane::Scope& scope);

private:
    /// What a sweep's result depends on. It holds no run in memory.
    struct Member {
        std::string name;
        RunRecipe recipe;
        std::weak_ptr<const Trace> open;
    };

    QWidget* makePairBar();
    QWidget* makeProgress();
    /// In the order of the columns.
    [[nodiscard]] std::vector<Member> orderedMembers() const;
    /// The paths and the scope for a command. Empty unless each run is one whole path.
    [[nodiscard]] std::vector<std::string> wordsOfRuns() const;
    void restart();
    void showResult();
    void compare(int baseline, int candidate);
    void addRowActions(QMenu* menu, std::uint32_t row);

    std::vector<Member> m_members;
    Scope m_scope;
    std::weak_ptr<const Trace> m_scopedTrace;
    LoadOptions m_loadOptions;
    QComboBox* m_order;
    QComboBox* m_first;
    QComboBox* m_second;
    QProgressBar* m_progress;
    QToolButton* m_stopButton;
    QTimer* m_timer;
    bool m_isNewResult = false;
    /// In thousandths of a run.
    std::shared_ptr<std::atomic<int>> m_done;
};

} // namespace kernlane
