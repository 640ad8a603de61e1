#pragma once

#include "app/gui/pages/report_page.h"
#include "model/reports/kernels/kernel_list.h"
#include "model/reports/steps/time_breakdown.h"

class QMenu;

namespace kernlane {

class BarListView;
class BreakdownView;
class CardTabs;
class ElidedLabel;
class FindingsList;
class StepSizeView;

/// Summarises a run: key figures, findings, steps, gaps, signposts, files and the largest kernels. What the run lacks
/// is left out.
class OverviewPage : public ReportPage {
    Q_OBJECT

public:
    OverviewPage();

    void showRuns(const PageRuns& runs) override;
    /// The findings judge ops by the peaks that these parameters choose.
    void setPeaks(const Params& peaks);

Q_SIGNALS:
    /// `words` are the name of a report that has a page, and its flags.
    void subcommandActivated(const std::vector<std::string>& words, const std::vector<std::string>& rowKey);
    void categoryActivated(const std::string& name);
    void signpostSelected(kernlane::SignpostRef signpost);
    void signpostActivated(kernlane::SignpostRef signpost);
    void signpostMenuOpening(QMenu* menu, kernlane::SignpostRef signpost);

private:
    explicit OverviewPage(CardTabs* timeTabs);
    void layOut();
    QWidget* makeStepOffer();
    void connectLinks();
    void showOverview();
    void showCharts(const TimeBreakdownPtr& breakdown);
    void showCategories();
    void showRankedFindings();
    void showCards();
    void activateBreakdownRow(std::uint32_t row);

    ElidedLabel* m_name;
    CardTabs* m_timeTabs;
    CardTabs* m_lists;
    QWidget* m_upperCards = nullptr;
    BreakdownView* m_chart;
    StepSizeView* m_stepSizes;
    BarListView* m_categoryBars;
    KernelListPtr m_categories;
    BackgroundJob m_categoryJob{this};
    FindingsList* m_findings = nullptr;
    Params m_peaks;
    /// What the ranked findings are about.
    SelectionPtr m_rankedRun;
    BackgroundJob m_findingsJob{this};
    // The `steps` report has already listed the kernels and the gaps, so these two panels run no report.
    TablePanel* m_kernels;
    TablePanel* m_gaps;
    ReportPanel* m_signposts;
    ReportPanel* m_files;
};

} // namespace kernlane
