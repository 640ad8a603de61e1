#pragma once

#include "app/gui/run_set.h"
#include "model/analysis/kernel_list.h"

#include <QWidget>

class QComboBox;

namespace kernlane {

class HistogramView;
class LaunchPanel;
class TablePanel;

/// The kernel list, above the launches and the histogram of its selected rows.
class KernelsPage : public QWidget {
    Q_OBJECT

public:
    explicit KernelsPage(QWidget* parent = nullptr);

    /// Null for none.
    void showRun(const Run* run);
    void selectKernel(const std::string& name);

private:
    void regroup();
    void present(KernelListPtr list);
    void showMessage(const QString& message);
    void showLaunches(const RowIndices& rows);

    QComboBox* m_grouping;
    TablePanel* m_kernels;
    LaunchPanel* m_launches;
    HistogramView* m_histogram;
    SelectionPtr m_selection;
    /// The list that the table is about to show, and the one that its rows refer to now.
    KernelListPtr m_next;
    KernelListPtr m_shown;
    /// The row that stays selected when the scope changes.
    std::string m_wantedKernel;
    std::string m_wantedShape;
    BackgroundJob m_job;
    BackgroundJob m_launchesJob;
};

} // namespace kernlane
