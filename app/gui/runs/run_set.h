#pragma once

#include "app/gui/runs/run_origin.h"
#include "model/scope/selection.h"
#include "views/background_job.h"
#include "views/timeline/saved_viewport.h"
#include "views/timeline/user_mark.h"

#include <QObject>
#include <QPointer>

namespace kernlane {

/// What the user made of a run.
struct RunState {
    /// In place of the trace's name, unless it is empty.
    QString label;
    Scope scope;
    std::vector<UserMark> marks;
    SavedViewport place;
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
    [[nodiscard]] bool hasWarnings() const;

    /// Its place is as of the last `RunSet::placesWanted`.
    [[nodiscard]] const RunState& state() const { return m_state; }
    void setState(RunState state);
    void rememberPlace(SavedViewport place) { m_state.place = std::move(place); }

    [[nodiscard]] const Scope& scope() const { return m_state.scope; }
    /// The selection follows in the background.
    void setScope(const Scope& scope);
    /// Null at first, and while the scope is in error. It may lag behind `scope`.
    [[nodiscard]] const SelectionPtr& selection() const { return m_selection; }
    [[nodiscard]] const QString& summary() const { return m_summary; }
    [[nodiscard]] const QString& scopeError() const { return m_scopeError; }

    /// The signposts that the user added, by time.
    [[nodiscard]] const std::vector<UserMark>& marks() const { return m_state.marks; }
    void setMarks(std::vector<UserMark> marks);

Q_SIGNALS:
    void changed();
    void placeSet();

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

/// Less those that have been closed.
std::vector<Run*> stillOpen(const std::vector<QPointer<Run>>& runs);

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

    /// It takes the place of A or B if that is free.
    Run* add(TracePtr trace, RunOrigin origin);
    void close(Run* run);
    /// Closes `old`. The others, which are open and made of the same files, take their place, scope and signposts.
    void replace(const std::vector<Run*>& old, const std::vector<Run*>& runs);
    void activate(Run* run);
    /// If the run has the other mark, the two swap.
    void markBaseline(Run* run);
    void markCandidate(Run* run);

Q_SIGNALS:
    /// The runs, their marks, or the scope or selection of one of them.
    void changed();
    /// Follows `changed` if a run is gone.
    void closed();
    /// Whoever shows a run's timeline is to tell the run where that is now.
    void placesWanted();
    /// And to go where the run says.
    void placeSet(kernlane::Run* run);

private:
    void fillMarks();

    std::vector<Run*> m_runs;
    Run* m_active = nullptr;
    Run* m_baseline = nullptr;
    Run* m_candidate = nullptr;
};

} // namespace kernlane
