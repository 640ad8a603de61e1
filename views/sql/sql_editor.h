#pragma once

#include <QPlainTextEdit>

class QCompleter;
class QStringListModel;

namespace kernlane {

/// Plain text with SQL highlighted, and completion of keywords, tables and columns.
class SqlEditor : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit SqlEditor(QWidget* parent = nullptr);

    void setNames(QStringList names);
    /// The selection, or else the statement at the cursor.
    [[nodiscard]] QString currentStatement() const;
    /// Undo brings the old text back.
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
