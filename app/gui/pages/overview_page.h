#pragma once

#include "app/gui/runs/run_set.h"
#include "model/reports/steps/overview.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QMenu;

namespace kernlane {

class BreakdownView;
class TablePanel;

/// The first look at a run: findings, where the time goes, the largest kernels, and its gaps, signposts and files.
class OverviewPage : public QWidget {
    Q_OBJECT

public:
    explicit OverviewPage(QWidget* parent = nullptr);

    /// Null for none.
    void showRun(const Run* run);

Q_SIGNALS:
    void kernelActivated(const std::string& name);
    /// On the trace's clock. The slice, if any, is to be selected there.
    void timeActivated(kernlane::TimeRange time, std::optional<kernlane::SliceRef> slice);
    void signpostSelected(kernlane::SignpostRef signpost);
    void signpostActivated(kernlane::SignpostRef signpost);
    void signpostMenuOpening(QMenu* menu, kernlane::SignpostRef signpost);

private:
    struct Content {
        Overview overview;
        Table files;
        std::vector<SignpostRef> signposts;
    };

    void connectLinks();
    void setRecipes();
    void present(Content content);
    void splitTime();
    void showBreakdown(TimeBreakdownPtr breakdown);
    void showMessage(const QString& message);
    void activateBreakdownRow(std::uint32_t row);

    QLabel* m_description;
    QLabel* m_findings;
    BreakdownView* m_chart;
    QComboBox* m_split;
    TablePanel* m_steps;
    TablePanel* m_kernels;
    TablePanel* m_gaps;
    TablePanel* m_signposts;
    TablePanel* m_files;
    SelectionPtr m_selection;
    Content m_content;
    /// Without a choice, it is by step if there are any, else by device.
    std::optional<BreakdownBy> m_chosenSplit;
    TimeBreakdownPtr m_breakdown;
    BackgroundJob m_job;
    BackgroundJob m_splitJob;
};

} // namespace kernlane
