#pragma once

#include "model/reports/highlights.h"

#include <QWidget>

namespace kernlane {

/// A row of cards, one for each key figure. Where they do not all fit, the last ones are left out.
class KeyFigureRow : public QWidget {
    Q_OBJECT

public:
    KeyFigureRow();

    /// The row is hidden while it has no figures.
    void setFigures(const std::vector<KeyFigure>& figures);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<KeyFigure> m_figures;
};

} // namespace kernlane
