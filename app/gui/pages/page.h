#pragma once

#include "app/gui/runs/run_set.h"

#include <QWidget>

namespace kernlane {

/// The runs that a page may show. Each pointer may be null.
struct PageRuns {
    const Run* active = nullptr;
    const Run* baseline = nullptr;
    const Run* candidate = nullptr;
    std::vector<SweptRun> swept;
};

/// A page of the workbench.
class Page : public QWidget {
    Q_OBJECT

public:
    /// The workbench calls this while the page is visible. A hidden page is passed no runs, so that it frees memory.
    virtual void showRuns(const PageRuns& runs) = 0;

Q_SIGNALS:
    /// Asks the Details pane to show this slice.
    void sliceSelected(const kernlane::TracePtr& trace, kernlane::SliceRef slice);
    /// Asks the timeline to show the slice that was selected last.
    void sliceActivated();
    /// Asks the timeline to show this time of the active run, and to select the slice if there is one.
    void timeActivated(kernlane::TimeRange time, std::optional<kernlane::SliceRef> slice);
    /// Asks the timeline to highlight these slices of the active run, and to show `time` or else the first of them.
    void slicesActivated(const std::string& title, const std::vector<kernlane::SliceRef>& slices,
        std::optional<kernlane::TimeRange> time);
    /// Asks the Kernels page to show this kernel.
    void kernelActivated(const std::string& name);
    /// Asks for this scope for the active run.
    void scopeRequested(const kernlane::Scope& scope);
    /// `name` is one of `pageNames`.
    void pageRequested(std::string_view name);
};

} // namespace kernlane
