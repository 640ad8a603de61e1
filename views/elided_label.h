#pragma once

#include <QLabel>

namespace kernlane {

/// One line of plain text that is cut to fit. The tooltip has all of it.
class ElidedLabel : public QLabel {
    Q_OBJECT

public:
    explicit ElidedLabel(QWidget* parent = nullptr);

    void setWholeText(const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace kernlane
