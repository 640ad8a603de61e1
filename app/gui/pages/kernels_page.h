#pragma once

#include "app/gui/runs/run_set.h"
#include "model/reports/kernels/kernel_list.h"

#include <QWidget>

class QComboBox;
class QTabWidget;

namespace kernlane {

class BarListView;
class DriftView;
class HistogramView;
class LaunchPanel;
class TablePanel;

/// The kernel list, above the launches of its selected rows and the charts.
class KernelsPage : public QWidget {
    Q_OBJECT

public:
    explicit KernelsPage(QWidget* parent = nullptr);

    /// Null for none.
    void showRun(const Run* run);
    void selectKernel(const std::string& name);

private:
    void regroup();
    void present(const KernelListPtr& list);
    void showMessage(const QString& message);
    void showLaunches(const RowIndices& rows);
    void drawChart();

    QComboBox* m_grouping;
    TablePanel* m_kernels;
    LaunchPanel* m_launches;
    QTabWidget* m_charts;
    HistogramView* m_histogram;
    DriftView* m_drift;
    BarListView* m_largest;
    SelectionPtr m_selection;
    /// What the table's rows refer to, and the selection that it was made of.
    KernelListPtr m_shown;
    SelectionPtr m_listed;
    /// The row that stays selected when the scope changes.
    std::string m_wantedKernel;
    std::string m_wantedShape;
    BackgroundJob m_job;
};

} // namespace kernlane
