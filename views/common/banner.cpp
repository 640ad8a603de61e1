#include "views/common/banner.h"

#include "views/common/style.h"

#include <QApplication>
#include <QClipboard>
#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace kernlane {

Banner::Banner()
    : m_label(makeTextLabel(this))
    , m_actionButton(new QPushButton(tr("Fix"), this))
{
    const auto tint = [this] {
        QPalette tinted;
        tinted.setColor(QPalette::Window, tintOf(worseColour(tinted), tinted));
        setPalette(tinted);
    };
    tint();
    whenThemeChanges(*this, tint);
    setAutoFillBackground(true);
    setAccessibleName(tr("Problems"));

    auto* copyButton = new QPushButton(tr("Copy"));
    auto* dismissButton = new QPushButton(tr("Dismiss"));
    connect(
        copyButton, &QPushButton::clicked, this, [this] { QApplication::clipboard()->setText(m_messages.join('\n')); });
    connect(dismissButton, &QPushButton::clicked, this, &Banner::dismiss);

    auto* layout = new QHBoxLayout(this);
    layout->addWidget(m_label, 1);
    layout->addWidget(m_actionButton, 0, Qt::AlignTop);
    layout->addWidget(copyButton, 0, Qt::AlignTop);
    layout->addWidget(dismissButton, 0, Qt::AlignTop);
    dismiss();
}

void Banner::post(const QString& message)
{
    m_messages.removeAll(message);
    m_messages.prepend(message);
    showMessages();
}

void Banner::offer(const QString& message, const QString& buttonText, const std::function<void()>& action)
{
    post(message);
    m_actionButton->setText(buttonText);
    m_actionButton->show();
    disconnect(m_actionButton, nullptr, this, nullptr);
    connect(m_actionButton, &QPushButton::clicked, this, [this, message, action] {
        m_messages.removeAll(message);
        m_actionButton->hide();
        showMessages();
        action();
    });
}

void Banner::showMessages()
{
    constexpr qsizetype shown = 3;
    QStringList lines = m_messages.mid(0, shown);
    if (m_messages.size() > shown) {
        lines << tr("And %1 more. Use Copy to get all the messages.").arg(m_messages.size() - shown);
    }
    m_label->setText(lines.join('\n'));
    setVisible(!lines.empty());
}

void Banner::dismiss()
{
    m_messages.clear();
    m_actionButton->hide();
    hide();
}

} // namespace kernlane
