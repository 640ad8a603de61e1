#pragma once

#include "model/reports/launches/details.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;
class QTreeWidget;

namespace kernlane {

/// Every field of whatever is selected as a searchable tree, with the current value in full below it.
class DetailsPane : public QWidget {
    Q_OBJECT

public:
    explicit DetailsPane(QWidget* parent = nullptr);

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
