#pragma once

#include <QFrame>

#include <functional>

class QLabel;
class QPushButton;

namespace kernlane {

/// Messages that stay until dismissed, block nothing and can be copied.
class Banner : public QFrame {
    Q_OBJECT

public:
    explicit Banner(QWidget* parent = nullptr);

    /// Adds to the messages on show.
    void post(const QString& message);
    /// With a button that takes the message away and calls `remedy`.
    void offer(const QString& message, const QString& buttonText, const std::function<void()>& remedy);
    void dismiss();
    [[nodiscard]] const QStringList& messages() const { return m_messages; }

private:
    void showMessages();

    QLabel* m_label;
    QPushButton* m_remedyButton;
    QStringList m_messages;
};

} // namespace kernlane
