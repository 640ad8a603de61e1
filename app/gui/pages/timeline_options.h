#pragma once

#include "views/common/popover.h"
#include "views/timeline/scene.h"

class QCheckBox;
class QComboBox;
class QLabel;

namespace kernlane {

/// The settings behind the timeline's View button.
class TimelineOptions : public Popover {
    Q_OBJECT

public:
    explicit TimelineOptions(QWidget& button);

    /// Opens with the scene's own settings.
    void openFor(const TimelineScene& scene);
    void applyTo(TimelineScene& scene) const;
    [[nodiscard]] SearchIn searchIn() const;

Q_SIGNALS:
    void drawingChanged();
    void searchChanged();
    /// Unlike the other settings, this one belongs to a run.
    void idleCollapsed(bool isOn);

private:
    QComboBox* m_colouring;
    QLabel* m_legend;
    QCheckBox* m_collapsesIdle;
    QCheckBox* m_allFlows;
    QCheckBox* m_inArguments;
};

} // namespace kernlane
