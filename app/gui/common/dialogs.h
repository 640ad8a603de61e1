#pragma once

#include <QFileDialog>
#include <QInputDialog>

#include <functional>

namespace kernlane {

// Each dialog deletes itself when it closes, and shows its title as typed.

/// Opens it. Its `textValueSelected` gives the answer.
QInputDialog* askForName(QWidget* parent, const QString& title, const QString& suggestion);

struct Answer {
    QString text;
    std::function<void()> onChosen;
};

/// Opens a question with a button for each answer, and Cancel. The first answer is the default, so it should lose
/// nothing. An answer's function runs once the question has closed.
void askQuestion(QWidget* parent, const QString& title, const QString& text, const std::vector<Answer>& answers);

/// The caller opens it. With `QFileDialog::AnyFile` it asks where to save.
QFileDialog* makeFileDialog(
    QWidget* parent, const QString& title, QFileDialog::FileMode mode, const QString& folder = {});

} // namespace kernlane
