#include "app/gui/shell/welcome_page.h"

#include "parsers/format.h"
#include "views/common/style.h"

#include <QBoxLayout>
#include <QFileInfo>
#include <QGridLayout>
#include <QIcon>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QScrollArea>

namespace kernlane {
namespace {

QLabel* mutedLabel(const QString& text) { return makeLabel(text, TypeRole::Body, mutedColour); }

QWidget* makeFormatList()
{
    auto* list = new QWidget;
    auto* grid = new QGridLayout(list);
    grid->setHorizontalSpacing(list->fontMetrics().height());
    grid->setColumnStretch(0, 1);
    grid->setColumnStretch(3, 1);
    for (const Format& format : formats()) {
        const int row = grid->rowCount();
        grid->addWidget(makeLabel(toQString(format.title), TypeRole::Body), row, 1, Qt::AlignRight);
        grid->addWidget(mutedLabel(toQString(format.howToRecord)), row, 2, Qt::AlignLeft);
    }
    grid->setRowStretch(grid->rowCount(), 1);
    auto* area = new QScrollArea;
    area->setAccessibleName(WelcomePage::tr("Formats, and how to record them"));
    area->setFrameShape(QFrame::NoFrame);
    area->setBackgroundRole(QPalette::Base);
    area->setWidgetResizable(true);
    area->setWidget(list);
    return area;
}

} // namespace

WelcomePage::WelcomePage(const std::vector<ButtonSpec>& buttons)
    : m_recentBox(new QWidget(this))
    , m_recent(new QListWidget(this))
{
    fillWithBase(*this);
    const int gap = fontMetrics().height();

    auto* buttonRow = new QHBoxLayout;
    buttonRow->addStretch();
    for (const ButtonSpec& spec : buttons) {
        auto* button = new QPushButton(spec.text);
        button->setMinimumSize(gap * 9, gap * 2);
        connect(button, &QPushButton::clicked, this, spec.onChosen);
        buttonRow->addWidget(button);
    }
    buttonRow->addStretch();

    m_recent->setAccessibleName(tr("Recent files"));
    m_recent->setTextElideMode(Qt::ElideMiddle);
    m_recent->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_recent->setFixedSize(gap * 40, gap * 6);
    for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated}) {
        connect(m_recent, signal, this, [this](const QListWidgetItem* item) {
            if (item->flags().testFlag(Qt::ItemIsEnabled)) {
                Q_EMIT recentFileChosen(item->data(Qt::UserRole).toString());
            }
        });
    }
    auto* recentLayout = new QVBoxLayout(m_recentBox);
    recentLayout->addWidget(mutedLabel(tr("Recent")), 0, Qt::AlignHCenter);
    recentLayout->addWidget(m_recent, 0, Qt::AlignHCenter);

    auto* icon = new QLabel;
    icon->setPixmap(QIcon(":/kernlane.png").pixmap(gap * 4));
    auto* layout = new QVBoxLayout(this);
    layout->addSpacing(gap * 2);
    layout->addWidget(icon, 0, Qt::AlignHCenter);
    layout->addWidget(makeLabel(tr("Drop a trace, a folder or an archive."), TypeRole::Display), 0, Qt::AlignHCenter);
    layout->addWidget(makeLabel(tr("Drop two to compare."), TypeRole::Headline, mutedColour), 0, Qt::AlignHCenter);
    layout->addSpacing(gap);
    layout->addLayout(buttonRow);
    layout->addWidget(m_recentBox);
    layout->addSpacing(gap);
    layout->addWidget(makeFormatList(), 1);
}

void WelcomePage::setRecentFiles(const QStringList& paths)
{
    m_recent->clear();
    for (const QString& path : paths) {
        auto* item = new QListWidgetItem(displayText(path.toStdString()), m_recent);
        item->setData(Qt::UserRole, path);
        item->setFlags(QFileInfo::exists(path) ? item->flags() : Qt::NoItemFlags);
    }
    m_recentBox->setVisible(!paths.empty());
}

} // namespace kernlane
