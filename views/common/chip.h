#pragma once

#include <QToolButton>

namespace kernlane {

/// A filter that is on. A click on its cross, or the Delete key, asks to remove it.
class Chip : public QToolButton {
    Q_OBJECT

public:
    /// Shows `text` literally.
    explicit Chip(const QString& text);

    [[nodiscard]] QSize sizeHint() const override;
    [[nodiscard]] QRect crossRect() const;

Q_SIGNALS:
    /// The receiver must delete the chip with `deleteLater`, if at all.
    void removalRequested();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
};

/// Takes all chips out of the widget's layout.
void removeChips(QWidget& parent);

} // namespace kernlane
