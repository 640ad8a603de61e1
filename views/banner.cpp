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
    layout->addWidget(copyButton, 0, Qt::AlignTop);
    layout->addWidget(dismissButton, 0, Qt::AlignTop);
    hide();
}

void Banner::post(const QString& message)
{
    constexpr qsizetype shown = 3;
    m_messages.removeAll(message);
    m_messages.prepend(message);
    QStringList lines = m_messages.mid(0, shown);
    if (m_messages.size() > shown) {
        lines << tr("And %1 more; Copy takes them all.").arg(m_messages.size() - shown);
    }
    m_label->setText(lines.join('\n'));
    show();
}

void Banner::dismiss()
{
    m_messages.clear();
    hide();
}

} // namespace kernlane
