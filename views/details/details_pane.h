#pragma once

#include "model/reports/launches/details.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QToolButton;
class QTreeWidget;
class QTreeWidgetItem;

namespace kernlane {

/// Shows the fields of the selected item as a searchable tree. A long value opens in a TextViewer.
class DetailsPane : public QWidget {
    Q_OBJECT

public:
    DetailsPane();

    void setDetails(const Details& details);
    [[nodiscard]] QSize sizeHint() const override;

Q_SIGNALS:
    void timelineRequested();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void applySearch();
    void fitColumns();
    void openViewer(const QTreeWidgetItem* item);

    QLabel* m_title;
    QLineEdit* m_search;
    QTreeWidget* m_tree;
    QToolButton* m_timelineButton;
    QString m_titleText;
    /// The width at which no field's name has to wrap.
    int m_nameWidth = 0;
};

} // namespace kernlane
