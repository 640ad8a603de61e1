#pragma once

#include "model/reports/launches/details.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;
class QTreeWidget;

namespace kernlane {

/// Shows the fields of the selected item as a searchable tree, and the current field's whole value below the tree.
class DetailsPane : public QWidget {
    Q_OBJECT

public:
    DetailsPane();

    void setDetails(const Details& details);
    [[nodiscard]] QSize sizeHint() const override;

Q_SIGNALS:
    void timelineRequested();

private:
    void applySearch();

    QLabel* m_title;
    QLineEdit* m_search;
    QTreeWidget* m_tree;
    QPlainTextEdit* m_value;
    QPushButton* m_timelineButton;
};

} // namespace kernlane
