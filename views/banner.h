#pragma once

#include <QFrame>

class QLabel;

namespace kernlane {

/// Messages that stay until dismissed, block nothing and can be copied.
class Banner : public QFrame {
    Q_OBJECT

public:
    explicit Banner(QWidget* parent = nullptr);

    /// Adds to the messages on show.
    void post(const QString& message);
    void dismiss();
    [[nodiscard]] const QStringList& messages() const { return m_messages; }

private:
    QLabel* m_label;
    QStringList m_messages;
};

} // namespace kernlane
