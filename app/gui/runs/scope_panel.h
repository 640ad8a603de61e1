#pragma once

#include "app/gui/runs/run_set.h"

#include <QWidget>

class QCheckBox;
class QLabel;

namespace kernlane {

class ElidedLabel;
class ScopeBar;

/// The active run's scope bar and its count of launches. A comparison has one bar while A and B share a scope, and
/// otherwise one bar for each run.
class ScopePanel : public QWidget {
    Q_OBJECT

public:
    explicit ScopePanel(RunSet& runs);

    /// On entering a comparison, a run with no scope takes the other run's scope. Two different scopes are both kept.
    void setComparing(bool isComparing);
    void focusFilter();

private:
    struct Side {
        QWidget* row = nullptr;
        QLabel* mark = nullptr;
        ScopeBar* bar = nullptr;
        ElidedLabel* summary = nullptr;
    };

    [[nodiscard]] bool showsPair() const { return m_isComparing && m_runs.hasPair(); }
    void editFirst(const Scope& scope);
    void adoptPair();
    void refresh();

    RunSet& m_runs;
    std::array<Side, 2> m_sides;
    QCheckBox* m_linked;
    QLabel* m_error;
    bool m_isComparing = false;
    /// The runs for which `m_linked` was last decided.
    std::pair<const Run*, const Run*> m_pair;
};

} // namespace kernlane
