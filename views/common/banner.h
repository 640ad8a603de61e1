#pragma once

#include <QFrame>

#include <functional>

class QLabel;
class QPushButton;

namespace kernlane {

/// Shows messages without blocking the window, until the user dismisses them.
class Banner : public QFrame {
    Q_OBJECT

public:
    Banner();

    void post(const QString& message);
    /// Posts the message with a button that removes the message and calls `action`.
    void offer(const QString& message, const QString& buttonText, const std::function<void()>& action);

private:
    void dismiss();
    void showMessages();

    QLabel* m_label;
    QPushButton* m_actionButton;
    QStringList m_messages;
};

} // namespace kernlane
