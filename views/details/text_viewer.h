#pragma once

#include <QDialog>

class QLabel;
class QLineEdit;

namespace kernlane {

class NumberedText;

/// Shows source code, IR or any other long value at the size of the window, with line numbers and a search. It deletes
/// itself when it closes.
class TextViewer : public QDialog {
    Q_OBJECT

public:
    TextViewer(const QString& title, const QString& text, int firstLine, QWidget& parent);

private:
    void search();
    /// `direction` is -1, 0 or 1.
    void stepToMatch(int direction);

    NumberedText* m_text;
    QLineEdit* m_search;
    QLabel* m_count;
    /// The position of each match in the text.
    std::vector<int> m_matches;
    int m_current = 0;
};

} // namespace kernlane
