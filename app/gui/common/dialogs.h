#pragma once

#include <QFileDialog>
#include <QInputDialog>

#include <functional>

namespace kernlane {

// Each dialog deletes itself when it closes, and shows its title literally.

/// Opens the dialog. Connect to `textValueSelected` for the answer.
QInputDialog* askForName(QWidget* parent, const QString& title, const QString& suggestion);

struct ButtonSpec {
    QString text;
    std::function<void()> onChosen;
};

/// Opens a question with a button for each answer, and Cancel. The first answer is the default, so it should be the
/// one that loses no work. An answer's function runs after the question has closed.
void askQuestion(QWidget* parent, const QString& title, const QString& text, const std::vector<ButtonSpec>& answers);

/// The caller opens the dialog. `QFileDialog::AnyFile` makes a dialog for saving.
QFileDialog* makeFileDialog(
    QWidget* parent, const QString& title, QFileDialog::FileMode mode, const QString& folder = {});

struct ChecklistEntry {
    QString name;
    QString format;
    std::uint64_t size = 0;
    bool isChecked = false;
};

/// Asks which runs or files to open. `onChosen` gets the indices of the checked entries, unless the user cancels.
void askWhichToOpen(QWidget* window, const QString& why, const std::vector<ChecklistEntry>& entries,
    const std::function<void(const std::vector<std::size_t>&)>& onChosen);

/// Formats a size like "12 MB".
QString sizeText(std::uint64_t bytes);

} // namespace kernlane
