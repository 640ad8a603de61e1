#pragma once

#include <QPlainTextEdit>

class QCompleter;
class QStringListModel;

namespace kernlane {

/// An editor that highlights SQL and completes keywords, tables and columns.
class SqlEditor : public QPlainTextEdit {
    Q_OBJECT

public:
    SqlEditor();

    void setNames(QStringList names);
    /// The selected text or, without a selection, the statement at the cursor.
    [[nodiscard]] QString currentStatement() const;
    /// Unlike `setPlainText`, keeps the undo history.
    void replaceAll(const QString& text);

Q_SIGNALS:
    void runRequested();

protected:
    void keyPressEvent(QKeyEvent* event) override;
    bool focusNextPrevChild(bool next) override;

private:
    [[nodiscard]] QString wordBeforeCursor() const;
    void offerCompletions();
    void insertCompletion(const QString& word);

    QStringListModel* m_words;
    QCompleter* m_completer;
};

} // namespace kernlane
