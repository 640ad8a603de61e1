#pragma once

#include <QFileDialog>
#include <QInputDialog>

namespace kernlane {

// Each dialog deletes itself when it closes, and shows its title as typed.

/// Opens it. Its `textValueSelected` gives the answer.
QInputDialog* askForName(QWidget* parent, const QString& title, const QString& suggestion);

/// The caller opens it. With `QFileDialog::AnyFile` it asks where to save.
QFileDialog* makeFileDialog(
    QWidget* parent, const QString& title, QFileDialog::FileMode mode, const QString& folder = {});

} // namespace kernlane
