#pragma once

#include <QStatusBar>

namespace kernlane {

/// A status bar that takes room only while it has a message or a widget to show.
class StatusBar : public QStatusBar {
    Q_OBJECT

public:
    StatusBar();

    /// The widget is hidden at first.
    void addHiddenWidget(QWidget* widget);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void refresh();

    std::vector<const QWidget*> m_widgets;
};

} // namespace kernlane
