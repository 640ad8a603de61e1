#pragma once

#include "model/analysis/selection.h"
#include "views/background_job.h"
#include "views/timeline/user_mark.h"

#include <QObject>

#include <filesystem>

namespace kernlane {

/// Where a run came from.
struct RunOrigin {
    /// As the user named them, made absolute.
    std::vector<std::filesystem::path> inputs;
    std::vector<std::pair<std::filesystem::path, std::filesystem::file_time_type>> filesRead;
    /// The files beside the traces that were passed over.
    std::vector<Notice> skipped;

    /// Whether it came from this input, and no file of it has changed since.
    [[nodiscard]] bool isCurrentCopyOf(const std::filesystem::path& input) const;
};

/// An open trace with its scope.
class Run : public QObject {
    Q_OBJECT

public:
    Run(TracePtr trace, RunOrigin origin, QObject* parent);

    [[nodiscard]] const TracePtr& trace() const { return m_trace; }
    [[nodiscard]] const RunOrigin& origin() const { return m_origin; }
    [[nodiscard]] QString name() const;
    [[nodiscard]] std::vector<Notice> notices() const;
    [[nodiscard]] bool hasWarnings() const;

    [[nodiscard]] const Scope& scope() const { return m_scope; }
    /// The selection follows in the background.
    void setScope(const Scope& scope);
    /// Null at first, and while the scope is in error. It may lag behind `scope`.
    [[nodiscard]] const SelectionPtr& selection() const { return m_selection; }
    [[nodiscard]] const QString& summary() const { return m_summary; }
    [[nodiscard]] const QString& scopeError() const { return m_scopeError; }

    /// The signposts that the user added, by time.
    [[nodiscard]] const std::vector<UserMark>& marks() const { return m_marks; }
    void setMarks(std::vector<UserMark> marks);

Q_SIGNALS:
    void changed();

private:
    void resolveScope();

    TracePtr m_trace;
    RunOrigin m_origin;
    Scope m_scope;
    SelectionPtr m_selection;
    std::vector<UserMark> m_marks;
    QString m_summary;
    QString m_scopeError;
    BackgroundJob m_job;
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

    /// It takes the place of A or B if that is free.
    Run* add(TracePtr trace, RunOrigin origin);
    void close(Run* run);
    /// Closes `old`. The other, which is open, takes its place and marks.
    void replace(Run* old, Run* run);
    void activate(Run* run);
    /// If the run has the other mark, the two swap.
    void markBaseline(Run* run);
    void markCandidate(Run* run);

Q_SIGNALS:
    /// The runs, their marks, or the scope or selection of one of them.
    void changed();

private:
    void fillMarks();

    std::vector<Run*> m_runs;
    Run* m_active = nullptr;
    Run* m_baseline = nullptr;
    Run* m_candidate = nullptr;
};

} // namespace kernlane
