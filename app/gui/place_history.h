#pragma once

#include "app/gui/run_set.h"
#include "app/open_request.h"

#include <QPointer>
#include <QWidget>

namespace kernlane {

/// Where the user was. A page keeps its own order and scroll position.
struct WorkbenchPlace {
    View view = View::Overview;
    QPointer<QWidget> focus;
    QPointer<Run> active;
    std::vector<std::pair<QPointer<Run>, Scope>> scopes;
};

/// The places to go back and forward to.
class PlaceHistory {
public:
    void leave(WorkbenchPlace place)
    {
        constexpr std::size_t kept = 200;
        m_back.erase(m_back.begin(), m_back.begin() + (m_back.size() == kept ? 1 : 0));
        m_back.push_back(std::move(place));
        m_forward.clear();
    }

    /// Nothing if there is nowhere to go.
    std::optional<WorkbenchPlace> back(WorkbenchPlace now) { return travel(m_back, m_forward, std::move(now)); }
    std::optional<WorkbenchPlace> forward(WorkbenchPlace now) { return travel(m_forward, m_back, std::move(now)); }

private:
    static std::optional<WorkbenchPlace> travel(
        std::vector<WorkbenchPlace>& from, std::vector<WorkbenchPlace>& to, WorkbenchPlace now)
    {
        if (from.empty()) {
            return std::nullopt;
        }
        to.push_back(std::move(now));
        WorkbenchPlace next = std::move(from.back());
        from.pop_back();
        return next;
    }

    std::vector<WorkbenchPlace> m_back;
    std::vector<WorkbenchPlace> m_forward;
};

} // namespace kernlane
