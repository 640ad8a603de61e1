#pragma once

#include "app/gui/runs/run_set.h"
#include "views/timeline/timeline_view.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QLineEdit;
class QMenu;

namespace kernlane {

class ElidedLabel;
class TablePanel;
class TimelineOptions;

/// The active run's timeline, or the baseline's above the candidate's, with its search and the measured range's totals.
class TimelinePage : public QWidget {
    Q_OBJECT

public:
    explicit TimelinePage(RunSet& runs);

    void refresh();
    /// Returns the view that shows the active run.
    [[nodiscard]] TimelineView* view() const;
    [[nodiscard]] bool isStacked() const;
    void highlightSlices(const std::string& title, std::vector<SliceRef> slices, Run* run);
    /// Highlights the kernel in these runs, and in no other. An empty `shape` matches every shape.
    void highlightKernel(const std::string& kernel, const std::string& shape, const std::vector<QPointer<Run>>& runs);
    void focusSearch();

Q_SIGNALS:
    // These signals refer to the active run.
    void sliceSelected(kernlane::SliceRef slice);
    void signpostSelected(kernlane::SignpostRef signpost);
    void signpostMenuOpening(QMenu* menu, kernlane::SignpostRef signpost);
    /// `track` is spelled as --launches-from expects.
    void launchesFromToggled(const std::string& track);
    void stackingChanged();

private:
    void addLaunchesAction(QMenu& menu, const Run& run, TrackRef track, std::uint32_t group);

    struct Pane {
        QLabel* title = nullptr;
        TimelineView* view = nullptr;
        TracePtr trace;
        /// This time is lined up with the other pane's anchor when A is shown above B.
        Picoseconds anchor{};
        BackgroundJob search;
    };

    QLayout* makeBar();
    void connectPane(Pane& pane);
    void askForMark(const TracePtr& trace, TimeRange time);
    void storeViewports();
    void align();
    void search();
    void showMatchCount();
    void showTotals(const TracePtr& trace, std::optional<TimeRange> time, const std::vector<TrackRef>& tracks);

    RunSet& m_runs;
    std::array<Pane, 2> m_panes;
    QLineEdit* m_search;
    ElidedLabel* m_matchCount;
    QLineEdit* m_trackFilter;
    TimelineOptions* m_options = nullptr;
    QCheckBox* m_stacked;
    TablePanel* m_totals;
    /// The kernel and shape that are highlighted while the search box is empty.
    std::pair<std::string, std::string> m_kernel;
    /// If this trace is on show, its slices are highlighted instead, under the kernel's name as their title.
    std::weak_ptr<const Trace> m_traceOfSlices;
    std::vector<SliceRef> m_slices;
    std::vector<QPointer<Run>> m_highlightedRuns;
    BackgroundJob m_totalsJob{this};
};

} // namespace kernlane
