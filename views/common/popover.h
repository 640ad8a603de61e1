#pragma once

#include <QFrame>

namespace kernlane {

/// A panel that opens below a widget, and closes on Esc or on a click elsewhere.
class Popover : public QFrame {
    Q_OBJECT

public:
    explicit Popover(QWidget& anchor);

    /// Opens at the size that the layout asks for, but at least `least`, and inside the anchor's window if it fits.
    void open(QSize least = {});

Q_SIGNALS:
    void closed();

protected:
    void hideEvent(QHideEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
};

} // namespace kernlane
