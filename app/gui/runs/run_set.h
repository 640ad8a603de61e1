#pragma once

#include "app/gui/runs/run_origin.h"
#include "model/scope/selection.h"
#include "views/common/background_job.h"
#include "views/timeline/saved_viewport.h"
#include "views/timeline/scene.h"

#include <QObject>
#include <QPointer>

namespace kernlane {

/// The user's settings for one run, which a workspace saves.
struct RunState {
    /// The label replaces the trace's name, unless the label is empty.
    QString label;
    Scope scope;
    std::vector<UserMark> marks;
    SavedViewport viewport;
};

/// An open trace with its scope.
class Run : public QObject {
    Q_OBJECT

public:
    Run(TracePtr trace, RunOrigin origin, QObject* parent);

    [[nodiscard]] const TracePtr& trace() const { return m_trace; }
    [[nodiscard]] const RunOrigin& origin() const { return m_origin; }
    [[nodiscard]] RunRecipe recipe() const { return {m_trace->name(), m_origin.inputs, m_origin.choices}; }
    /// The user's label, or else the trace's name with enough of its folders to tell it from the other open runs.
    [[nodiscard]] QString name() const;
    void setLabel(const QString& label);
    [[nodiscard]] std::vector<Notice> notices() const;

    /// The viewport in the state dates from the last `RunSet::viewportsRequested`.
    [[nodiscard]] const RunState& state() const { return m_state; }
    void setState(RunState state);
    void storeViewport(SavedViewport viewport) { m_state.viewport = std::move(viewport); }

    [[nodiscard]] const Scope& scope() const { return m_state.scope; }
    /// The selection is recomputed in the background.
    void setScope(const Scope& scope);
    /// Null until the first selection is ready, and while the scope is invalid. The selection may lag behind `scope`.
    [[nodiscard]] const SelectionPtr& selection() const { return m_selection; }
    [[nodiscard]] const QString& summary() const { return m_summary; }
    [[nodiscard]] const QString& scopeError() const { return m_scopeError; }

    /// The signposts that the user added, sorted by time.
    [[nodiscard]] const std::vector<UserMark>& marks() const { return m_state.marks; }
    void setMarks(std::vector<UserMark> marks);

Q_SIGNALS:
    void changed();
    void viewportRestored();

private:
    void resolveScope();

    TracePtr m_trace;
    RunOrigin m_origin;
    RunState m_state;
    SelectionPtr m_selection;
    QString m_summary;
    QString m_scopeError;
    BackgroundJob m_job;
};

std::vector<Run*> stillOpen(const std::vector<QPointer<Run>>& runs);

/// A run of the sweep. It is open, or else it is loaded from its recipe for each sweep and then freed.
struct SweptRun {
    RunRecipe recipe;
    Run* open = nullptr;
};

/// The open runs. One is active, and two can be marked as the baseline (A) and the candidate (B).
class RunSet : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    [[nodiscard]] const std::vector<Run*>& all() const { return m_runs; }
    [[nodiscard]] Run* active() const { return m_active; }
    [[nodiscard]] Run* baseline() const { return m_baseline; }
    [[nodiscard]] Run* candidate() const { return m_candidate; }
    [[nodiscard]] bool hasPair() const { return m_baseline != nullptr && m_candidate != nullptr; }
    [[nodiscard]] Run* find(const Trace* trace) const;
    [[nodiscard]] std::vector<std::filesystem::path> filesRead() const;

    /// The runs of the sweep's list in its order, and then the other open runs.
    [[nodiscard]] std::vector<SweptRun> swept() const;
    /// Runs that are too many to be open together. The list ends when the last open run is closed.
    [[nodiscard]] const std::vector<RunRecipe>& sweepList() const { return m_sweepList; }
    void setSweepList(std::vector<RunRecipe> recipes);

    /// The new run becomes the baseline or the candidate if that role is free.
    Run* add(TracePtr trace, RunOrigin origin);
    void close(Run* run);
    /// Closes the `old` runs. `runs`, loaded from the same files, inherit their position, role, scope and signposts.
    void replace(const std::vector<Run*>& old, const std::vector<Run*>& runs);
    void activate(Run* run);
    /// If the run already has the other role, the baseline and the candidate swap.
    void markBaseline(Run* run);
    void markCandidate(Run* run);

Q_SIGNALS:
    /// A run was added or closed, or a run's role, scope or selection changed.
    void changed();
    /// Emitted after `changed` when a run was closed.
    void closed();
    /// Asks each timeline to store its current viewport in its run.
    void viewportsRequested();
    /// Asks the run's timeline to show the viewport that the run holds.
    void viewportRestored(kernlane::Run* run);

private:
    void fillVacantRoles();

    std::vector<Run*> m_runs;
    std::vector<RunRecipe> m_sweepList;
    Run* m_active = nullptr;
    Run* m_baseline = nullptr;
    Run* m_candidate = nullptr;
};

} // namespace kernlane
