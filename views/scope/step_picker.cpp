#include "views/scope/step_picker.h"

#include "views/common/style.h"
#include "views/table/cell_delegate.h"
#include "views/table/table_model.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPushButton>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace kernlane {

StepPicker::StepPicker(const TracePtr& trace, const Scope& scope, QWidget& anchor)
    : Popover(anchor)
    , m_list(new QTreeWidget)
    , m_excludeOutliers(new QPushButton(tr("Leave out the odd steps")))
{
    setAttribute(Qt::WA_DeleteOnClose);
    m_list->setFrameShape(NoFrame);
    m_list->setObjectName("stepList");
    m_list->setAccessibleName(tr("Steps"));
    m_list->setHeaderLabels({tr("Step"), tr("Duration"), tr("Looks like")});
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->setSelectionMode(QAbstractItemView::ContiguousSelection);
    m_list->setItemDelegate(new CellDelegate(this));
    m_list->installEventFilter(this);
    m_list->viewport()->installEventFilter(this);
    const int character = fontMetrics().averageCharWidth();
    m_list->header()->resizeSection(0, character * 10);
    m_list->header()->resizeSection(1, character * 27);
    m_excludeOutliers->hide();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(space::small, space::small, space::small, space::small);
    layout->addWidget(m_list);
    layout->addWidget(m_excludeOutliers);
    connect(m_excludeOutliers, &QPushButton::clicked, this, &StepPicker::pickTypical);

    constexpr std::size_t mostRows = 16;
    const int rows = static_cast<int>(scope.stepMarks.empty() ? std::min(trace->steps().size(), mostRows) : mostRows);
    open({character * 56, listRowHeight() * (rows + 3)});
    m_list->setFocus();
    m_job.start([trace, whole = Scope{.stepMarks = scope.stepMarks}](
                    const std::stop_token& stop) { return stepsOfRun(*select(trace, whole, stop)); },
        [this, chosen = scope.steps](std::vector<StepOfRun> steps) { showSteps(std::move(steps), chosen); },
        [this](const QString& message) { m_list->setHeaderLabels({message}); });
}

bool StepPicker::eventFilter(QObject* /*watched*/, QEvent* event)
{
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    if (event->type() == QEvent::MouseButtonRelease || key == Qt::Key_Return || key == Qt::Key_Enter) {
        // Queued, so that the list handles the event first.
        QMetaObject::invokeMethod(this, &StepPicker::pickSelected, Qt::QueuedConnection);
    }
    return false;
}

void StepPicker::showSteps(std::vector<StepOfRun> steps, std::optional<StepRange> chosen)
{
    m_steps = std::move(steps);
    Picoseconds longest(1);
    for (const StepOfRun& step : m_steps) {
        longest = std::max(longest, step.duration.valueOr({}));
    }
    for (const StepOfRun& step : m_steps) {
        auto* item = new QTreeWidgetItem(
            m_list, {QString::number(step.number), step.duration ? durationLabel(*step.duration) : ""});
        item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
        item->setData(1, TableModel::barRole, percentOf(step.duration.valueOr({}), longest).value_or(0) / 100);
        item->setSizeHint(0, {0, listRowHeight()});
        item->setData(1, TableModel::widestTextRole, "000.0 ms");
        item->setData(1, TableModel::realChangeRole, !step.outlier);
        if (step.outlier) {
            item->setText(2, step.outlier->kind == OutlierKind::WarmUp ? tr("warm-up") : tr("cut off"));
            item->setToolTip(2, plainToolTip(sentence(step.outlier->text)));
        }
        item->setSelected(chosen && chosen->contains(step.number));
    }
    const auto outliers
        = std::ranges::count_if(m_steps, [](const StepOfRun& step) { return step.outlier.has_value(); });
    m_list->setColumnHidden(2, outliers == 0);
    m_excludeOutliers->setVisible(outliers > 0 && outliers < std::ssize(m_steps));
}

void StepPicker::pickSelected()
{
    std::vector<int> rows;
    std::ranges::transform(m_list->selectionModel()->selectedRows(), std::back_inserter(rows), &QModelIndex::row);
    if (!rows.empty()) {
        Q_EMIT picked({m_steps[std::ranges::min(rows)].number, m_steps[std::ranges::max(rows)].number});
        close();
    }
}

void StepPicker::pickTypical()
{
    std::erase_if(m_steps, [](const StepOfRun& step) { return step.outlier.has_value(); });
    Q_EMIT picked({m_steps.front().number, m_steps.back().number});
    close();
}

} // namespace kernlane
