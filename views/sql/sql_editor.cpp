#include "views/sql/sql_editor.h"

#include "model/sql/query.h"
#include "views/common/style.h"

#include <QAbstractItemView>
#include <QCompleter>
#include <QScrollBar>
#include <QStringListModel>
#include <QSyntaxHighlighter>

namespace kernlane {
namespace {

QStringList keywordList()
{
    QStringList words;
    std::ranges::transform(sqlKeywords(), std::back_inserter(words), toQString);
    return words;
}

class SqlHighlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& text) override
    {
        static const QRegularExpression token(R"(--.*|/\*.*?(\*/|$)|'[^']*'?|"[^"]*"?|\w+)");
        static const QStringList keywords = keywordList();
        const QPalette palette;
        for (const QRegularExpressionMatch& match : token.globalMatch(text)) {
            const QString word = match.captured();
            QTextCharFormat format;
            if (word.startsWith('-') || word.startsWith('/')) {
                format.setForeground(mutedColour(palette));
            } else if (word.startsWith('\'') || word.front().isDigit()) {
                format.setForeground(errorColour(palette));
            } else if (keywords.contains(word, Qt::CaseInsensitive)) {
                format.setForeground(betterColour(palette));
                format.setFontWeight(QFont::Bold);
            }
            setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(word.size()), format);
        }
    }
};

} // namespace

SqlEditor::SqlEditor()
    : m_words(new QStringListModel(this))
    , m_completer(new QCompleter(m_words, this))
{
    setAccessibleName(tr("SQL query"));
    setFont(fontOf(TypeRole::Code));
    setTabChangesFocus(true);
    setAcceptDrops(false);
    viewport()->setAcceptDrops(false);
    setPlaceholderText(tr("Write a query, or pick an example. Ctrl+Enter runs it."));
    whenThemeChanges(*this, [highlighter = new SqlHighlighter(document())] { highlighter->rehighlight(); });

    m_completer->setWidget(this);
    m_completer->setCaseSensitivity(Qt::CaseInsensitive);
    connect(m_completer, qOverload<const QString&>(&QCompleter::activated), this, &SqlEditor::insertCompletion);
}

void SqlEditor::setNames(QStringList names)
{
    names.removeDuplicates();
    names.sort();
    m_words->setStringList(names + keywordList());
}

QString SqlEditor::currentStatement() const
{
    const QString text = toPlainText();
    const QTextCursor cursor = textCursor();
    if (cursor.hasSelection()) {
        return text.mid(cursor.selectionStart(), cursor.selectionEnd() - cursor.selectionStart());
    }
    return toQString(statementAt(text.toStdString(), text.left(cursor.position()).toUtf8().size()));
}

void SqlEditor::replaceAll(const QString& text)
{
    selectAll();
    insertPlainText(text);
}

void SqlEditor::keyPressEvent(QKeyEvent* event)
{
    const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    QAbstractItemView* popup = m_completer->popup();
    if (isEnter && event->modifiers().testFlag(Qt::ControlModifier)) {
        popup->hide();
        Q_EMIT runRequested();
        return;
    }
    // Enter inserts a line break unless the user has selected a completion. Tab accepts the first completion.
    if (popup->isVisible() && event->key() == Qt::Key_Tab && !popup->currentIndex().isValid()) {
        popup->hide();
        insertCompletion(m_completer->currentCompletion());
        return;
    }
    const bool takesWord = (isEnter || event->key() == Qt::Key_Tab) && popup->currentIndex().isValid();
    if (popup->isVisible() && (takesWord || event->key() == Qt::Key_Escape)) {
        event->ignore();
        return;
    }
    QPlainTextEdit::keyPressEvent(event);
    if (popup->isVisible() || (!event->text().isEmpty() && event->text().front().isPrint())) {
        offerCompletions();
    }
}

bool SqlEditor::focusNextPrevChild(bool next)
{
    return !m_completer->popup()->isVisible() && QPlainTextEdit::focusNextPrevChild(next);
}

void SqlEditor::insertCompletion(const QString& word)
{
    QTextCursor cursor = textCursor();
    cursor.movePosition(QTextCursor::Left, QTextCursor::KeepAnchor, static_cast<int>(wordBeforeCursor().size()));
    cursor.insertText(word);
}

QString SqlEditor::wordBeforeCursor() const
{
    static const QRegularExpression lastWord(R"(\w+$)");
    return lastWord.match(textCursor().block().text().left(textCursor().positionInBlock())).captured();
}

void SqlEditor::offerCompletions()
{
    constexpr qsizetype shortestPrefix = 3;
    const QString word = wordBeforeCursor();
    QAbstractItemView* popup = m_completer->popup();
    m_completer->setCompletionPrefix(word);
    if (word.size() < shortestPrefix || m_words->stringList().contains(word, Qt::CaseInsensitive)) {
        popup->hide();
        return;
    }
    QRect popupRect = cursorRect();
    popupRect.setWidth(popup->sizeHintForColumn(0) + 2 * popup->verticalScrollBar()->sizeHint().width());
    m_completer->complete(popupRect);
}

} // namespace kernlane
