#pragma once

#include "app/gui/runs/run_set.h"

#include <QWidget>

class QCheckBox;
class QLabel;

namespace kernlane {

class ScopeBar;

/// The scope bar of the active run with its count of launches. In a comparison it serves A and B: by one bar while
/// they are linked, else by one each.
class ScopePanel : public QWidget {
    Q_OBJECT

public:
    explicit ScopePanel(RunSet& runs, QWidget* parent = nullptr);

    /// On entering a comparison, a run with no scope takes the other's. Two different scopes stay apart.
    void setComparing(bool isComparing);
    void focusFilter();

private:
    struct Side {
        QLabel* mark = nullptr;
        ScopeBar* bar = nullptr;
        QLabel* summary = nullptr;
    };

    [[nodiscard]] bool showsPair() const { return m_isComparing && m_runs.hasPair(); }
    void editFirst(const Scope& scope);
    void adoptPair();
    void refresh();

    RunSet& m_runs;
    std::array<Side, 2> m_sides;
    QCheckBox* m_linked;
    bool m_isComparing = false;
    /// The runs for which `m_linked` was last decided.
    std::pair<const Run*, const Run*> m_pair;
};

} // namespace kernlane
