#pragma once

#include <QWidget>

namespace kernlane {

class TimelineView;

/// The timeline with its buttons and a line on how to move in it.
class TimelinePage : public QWidget {
    Q_OBJECT

public:
    explicit TimelinePage(QWidget* parent = nullptr);

    [[nodiscard]] TimelineView* view() const { return m_view; }

private:
    TimelineView* m_view;
};

} // namespace kernlane
