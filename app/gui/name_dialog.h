#pragma once

#include <QInputDialog>

namespace kernlane {

/// Opens a dialog that deletes itself. Its `textValueSelected` gives the answer.
inline QInputDialog* askForName(QWidget* parent, const QString& title, const QString& suggestion)
{
    auto* dialog = new QInputDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    dialog->setLabelText(QInputDialog::tr("Name"));
    dialog->setTextValue(suggestion);
    dialog->open();
    return dialog;
}

} // namespace kernlane
