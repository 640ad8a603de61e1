#include "views/details/diff_view.h"

#include "views/common/style.h"

#include <QGridLayout>
#include <QLabel>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QTabBar>
#include <QTextBlock>

namespace kernlane {
namespace {

QString textOfSide(const DiffSection& section, std::size_t side)
{
    QStringList lines;
    for (const DiffLine& line : section.lines) {
        // The sign repeats the colour's meaning for colour-blind readers.
        const Maybe<std::int64_t> number = line.numbers.at(side);
        const QString sign
            = line.isChanged && (number || !line.texts.at(side).empty()) ? QString(side == 0 ? u'−' : u'+') : " ";
        lines << (number ? QString::number(*number).rightJustified(5) : QString()) + ' ' + sign + ' '
                + displayText(toQString(line.texts.at(side)).replace('\t', "    ").toStdString());
    }
    return lines.join('\n');
}

} // namespace

DiffView::DiffView()
    : m_tabs(new QTabBar)
    , m_message(makeTextLabel())
    , m_sides(new QWidget)
{
    m_tabs->setAccessibleName(tr("Parts of the compilations"));
    m_tabs->setExpanding(false);
    m_tabs->setDrawBase(false);
    m_message->setAlignment(Qt::AlignCenter);
    setTextColour(*m_message, mutedColour);
    auto* grid = new QGridLayout(m_sides);
    grid->setContentsMargins({});
    grid->setSpacing(space::small);
    for (int side = 0; side < 2; ++side) {
        QPlainTextEdit* text = m_texts.at(side) = new QPlainTextEdit;
        text->setObjectName(side == 0 ? "diffOfA" : "diffOfB");
        text->setAccessibleName(side == 0 ? tr("Compilation A") : tr("Compilation B"));
        text->setReadOnly(true);
        text->setLineWrapMode(QPlainTextEdit::NoWrap);
        text->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
        text->setFont(fontOf(TypeRole::Code));
        text->setAcceptDrops(false);
        grid->addWidget(m_titles.at(side) = makeLabel({}, TypeRole::Strong), 0, side);
        grid->addWidget(text, 1, side);
        m_titles.at(side)->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    }
    for (int side = 0; side < 2; ++side) {
        for (const auto bar : {&QAbstractScrollArea::verticalScrollBar, &QAbstractScrollArea::horizontalScrollBar}) {
            connect((m_texts.at(side)->*bar)(), &QScrollBar::valueChanged, (m_texts.at(1 - side)->*bar)(),
                &QScrollBar::setValue);
        }
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_tabs);
    layout->addWidget(m_message, 1);
    layout->addWidget(m_sides, 1);
    connect(m_tabs, &QTabBar::currentChanged, this, &DiffView::showSection);
    whenThemeChanges(*this, [this] { showSection(); });
    setMessage({});
}

void DiffView::setMessage(const QString& message)
{
    setDiff({}, {});
    m_message->setText(message);
}

void DiffView::setDiff(std::vector<DiffSection> sections, const std::array<QString, 2>& titles)
{
    const QSignalBlocker blocker(m_tabs);
    m_sections = std::move(sections);
    while (m_tabs->count() > 0) {
        m_tabs->removeTab(0);
    }
    for (const DiffSection& section : m_sections) {
        const QString count = section.changes() > 0 ? QString::number(section.changes()) : tr("same");
        m_tabs->addTab(section.remark.empty() ? QStringLiteral("%1 (%2)").arg(toQString(section.title), count)
                                              : toQString(section.title));
    }
    m_titles.front()->setText(titles.front());
    m_titles.back()->setText(titles.back());
    showSection();
}

void DiffView::showSection()
{
    const DiffSection* section = m_tabs->currentIndex() >= 0 ? &m_sections.at(m_tabs->currentIndex()) : nullptr;
    const bool hasLines = section != nullptr && !section->lines.empty();
    m_sides->setVisible(hasLines);
    m_message->setVisible(!hasLines);
    if (!hasLines) {
        m_message->setText(section == nullptr
                ? m_message->text()
                : sentence(section->remark.empty() ? "nothing differs" : section->remark) + '.');
        return;
    }
    for (std::size_t side = 0; side < m_texts.size(); ++side) {
        QPlainTextEdit& text = *m_texts.at(side);
        text.setPlainText(textOfSide(*section, side));
        QTextBlockFormat changed;
        changed.setBackground(tintOf(trendColour(palette(), side == 0 ? -1 : 1), palette()));
        QTextCursor cursor(text.document());
        cursor.beginEditBlock();
        for (const DiffLine& line : section->lines) {
            line.isChanged ? cursor.setBlockFormat(changed) : void();
            cursor.movePosition(QTextCursor::NextBlock);
        }
        cursor.endEditBlock();
    }
    const auto firstChange = std::ranges::find(section->lines, true, &DiffLine::isChanged);
    m_texts.front()->verticalScrollBar()->setValue(
        firstChange != section->lines.end() ? static_cast<int>(firstChange - section->lines.begin()) - 2 : 0);
}

} // namespace kernlane
