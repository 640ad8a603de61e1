#pragma once

#include "app/gui/runs/run_set.h"
#include "model/vendors/tenstorrent/op_tables.h"
#include "views/table/table_recipe.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLabel;

namespace kernlane {

class TablePanel;

/// An op-by-op report: its groups above the tests of the selected ones, or above all tests if none is selected.
class OpsPage : public QWidget {
    Q_OBJECT

public:
    explicit OpsPage(QWidget* parent = nullptr);

    /// Either may be null. If the baseline is a report too, it shows what changed since.
    void showRuns(const Run* run, const Run* baselineRun);

private:
    struct Content {
        OpResultsPtr results;
        OpGrouping by = OpGrouping::Op;
        std::vector<OpGroup> groups;
    };

    [[nodiscard]] TableRecipe recipeBy(OpGrouping by) const;
    void regroup();
    void present(Content content);
    void showMessage(const QString& message);
    void showTests(const RowIndices& groups);

    QLabel* m_headline;
    QComboBox* m_grouping;
    QCheckBox* m_failedOnly;
    TablePanel* m_groups;
    TablePanel* m_tests;
    SelectionPtr m_selection;
    SelectionPtr m_baseline;
    /// Without a choice, it is by cause if anything failed, else by op.
    std::optional<OpGrouping> m_chosenGrouping;
    Content m_content;
    BackgroundJob m_job;
};

} // namespace kernlane
