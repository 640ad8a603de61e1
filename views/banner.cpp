#include "views/banner.h"

#include "views/look.h"
#include "views/theme.h"

#include <QApplication>
#include <QClipboard>
#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace kernlane {

Banner::Banner(QWidget* parent)
    : QFrame(parent)
    , m_label(makeTextLabel(this))
    , m_remedyButton(new QPushButton(tr("Repair"), this))
{
    const auto tint = [this] {
        QPalette tinted;
        tinted.setColor(QPalette::Window, blended(worseColour(tinted), tinted.color(QPalette::Base), 0.18F));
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
    layout->addWidget(m_remedyButton, 0, Qt::AlignTop);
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

void Banner::offer(const QString& message, const QString& buttonText, const std::function<void()>& remedy)
{
    post(message);
    m_remedyButton->setText(buttonText);
    m_remedyButton->show();
    disconnect(m_remedyButton, nullptr, this, nullptr);
    connect(m_remedyButton, &QPushButton::clicked, this, [this, message, remedy] {
        m_messages.removeAll(message);
        m_remedyButton->hide();
        showMessages();
        remedy();
    });
}

void Banner::showMessages()
{
    constexpr qsizetype shown = 3;
    QStringList lines = m_messages.mid(0, shown);
    if (m_messages.size() > shown) {
        lines << tr("And %1 more; Copy takes them all.").arg(m_messages.size() - shown);
    }
    m_label->setText(lines.join('\n'));
    setVisible(!lines.empty());
}

void Banner::dismiss()
{
    m_messages.clear();
    m_remedyButton->hide();
    hide();
}

} // namespace kernlane
