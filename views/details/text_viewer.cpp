#include "views/details/text_viewer.h"

#include "views/common/elided_label.h"
#include "views/common/style.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QShortcut>
#include <QTextBlock>
#include <QToolButton>

namespace kernlane {

/// Read-only text with a line number beside each line.
class NumberedText : public QPlainTextEdit {
public:
    NumberedText(const QString& text, int firstLine)
        : m_gutter(new QWidget(this))
        , m_firstLine(firstLine)
    {
        setFont(fontOf(TypeRole::Code));
        setReadOnly(true);
        setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
        setLineWrapMode(NoWrap);
        setPlainText(text);
        m_gutter->setFixedWidth(
            fontMetrics().horizontalAdvance(QString::number(firstLine + blockCount())) + 2 * space::medium);
        m_gutter->installEventFilter(this);
        setViewportMargins(m_gutter->width(), 0, 0, 0);
        connect(this, &QPlainTextEdit::updateRequest, m_gutter, qOverload<>(&QWidget::update));
    }

    [[nodiscard]] int currentLine() const { return m_firstLine + textCursor().blockNumber(); }

protected:
    void resizeEvent(QResizeEvent* event) override
    {
        QPlainTextEdit::resizeEvent(event);
        m_gutter->setGeometry(frameWidth(), viewport()->y(), m_gutter->width(), viewport()->height());
    }

    bool eventFilter(QObject* watched, QEvent* event) override
    {
        if (watched != m_gutter || event->type() != QEvent::Paint) {
            return QPlainTextEdit::eventFilter(watched, event);
        }
        QPainter painter(m_gutter);
        painter.fillRect(m_gutter->rect(), palette().window());
        painter.setPen(mutedColour(palette()));
        for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
            const double top = blockBoundingGeometry(block).translated(contentOffset()).top();
            if (top > m_gutter->height()) {
                break;
            }
            painter.drawText(QRectF(0, top, m_gutter->width() - space::medium, fontMetrics().height()), Qt::AlignRight,
                QString::number(m_firstLine + block.blockNumber()));
        }
        return true;
    }

private:
    QWidget* m_gutter;
    int m_firstLine;
};

TextViewer::TextViewer(const QString& title, const QString& text, int firstLine, QWidget& parent)
    : QDialog(&parent)
    , m_text(new NumberedText(text, firstLine))
    , m_search(new QLineEdit)
    , m_count(makeLabel({}, TypeRole::Body, mutedColour))
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(titleText(title));
    m_text->setAccessibleName(title);
    m_count->setObjectName("matchCount");
    m_search->setPlaceholderText(tr("Search"));
    m_search->setAccessibleName(tr("Search the text"));
    m_search->setToolTip(tr("Enter and Shift+Enter step through the matches"));
    m_search->setClearButtonEnabled(true);
    auto* name = new ElidedLabel;
    name->setFont(fontOf(TypeRole::Strong));
    name->setFullText(title);
    auto* wrap = new QCheckBox(tr("Wrap lines"));
    QToolButton* closeButton = makeButton(tr("Close"));

    auto* bar = new QHBoxLayout;
    bar->addWidget(name, 3);
    bar->addWidget(m_count);
    bar->addWidget(m_search, 1);
    bar->addWidget(wrap);
    bar->addWidget(closeButton);
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(bar);
    layout->addWidget(m_text, 1);

    const auto bindKey = [this](const QKeySequence& key, const std::function<void()>& act) {
        connect(new QShortcut(key, this), &QShortcut::activated, this, act);
    };
    bindKey(QKeySequence::Find, [this] {
        m_search->setFocus();
        m_search->selectAll();
    });
    bindKey(Qt::SHIFT | Qt::Key_Return, [this] { stepToMatch(-1); });
    connect(m_search, &QLineEdit::returnPressed, this, [this] { stepToMatch(1); });
    connect(m_search, &QLineEdit::textChanged, this, &TextViewer::search);
    connect(closeButton, &QToolButton::clicked, this, &QDialog::reject);
    connect(wrap, &QCheckBox::toggled, this,
        [this](bool isOn) { m_text->setLineWrapMode(isOn ? QPlainTextEdit::WidgetWidth : QPlainTextEdit::NoWrap); });
    wrap->setChecked(m_text->blockCount() == 1);
    const QWidget& window = *parent.window();
    setGeometry(QRect(window.mapToGlobal(QPoint()), window.size()) - QMargins(1, 1, 1, 1) * controlHeight());
    m_search->setFocus();
}

void TextViewer::search()
{
    // Qt lays out every marked passage, which is slow for thousands.
    constexpr qsizetype mostMarked = 1000;
    const QString wanted = m_search->text();
    const QString text = m_text->toPlainText();
    QList<QTextEdit::ExtraSelection> marks;
    QTextCharFormat marked;
    marked.setBackground(blended(communicationColour(palette()), palette().color(QPalette::Base), 0.35F));
    m_matches.clear();
    for (qsizetype at = wanted.isEmpty() ? -1 : text.indexOf(wanted, 0, Qt::CaseInsensitive); at >= 0;
        at = text.indexOf(wanted, at + wanted.size(), Qt::CaseInsensitive)) {
        m_matches.push_back(static_cast<int>(at));
        if (marks.size() < mostMarked) {
            QTextCursor cursor(m_text->document());
            cursor.setPosition(m_matches.back());
            cursor.setPosition(static_cast<int>(at + wanted.size()), QTextCursor::KeepAnchor);
            marks.push_back({cursor, marked});
        }
    }
    m_text->setExtraSelections(marks);
    m_current = 0;
    stepToMatch(0);
}

void TextViewer::stepToMatch(int direction)
{
    const auto count = static_cast<int>(m_matches.size());
    QTextCursor cursor = m_text->textCursor();
    if (count == 0) {
        cursor.clearSelection();
        m_text->setTextCursor(cursor);
        m_count->setText(m_search->text().isEmpty() ? QString() : tr("No match"));
        return;
    }
    m_current = (m_current + direction + count) % count;
    cursor.setPosition(m_matches[m_current]);
    cursor.setPosition(m_matches[m_current] + static_cast<int>(m_search->text().size()), QTextCursor::KeepAnchor);
    m_text->setTextCursor(cursor);
    m_text->centerCursor();
    m_count->setText(tr("%1 of %2, line %3").arg(m_current + 1).arg(count).arg(m_text->currentLine()));
}

} // namespace kernlane
