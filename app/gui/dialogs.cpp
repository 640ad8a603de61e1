#include "app/gui/dialogs.h"

#include "views/look.h"

namespace kernlane {

QInputDialog* askForName(QWidget* parent, const QString& title, const QString& suggestion)
{
    auto* dialog = new QInputDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(titleText(title));
    dialog->setLabelText(QInputDialog::tr("Name"));
    dialog->setTextValue(suggestion);
    dialog->open();
    return dialog;
}

QFileDialog* makeFileDialog(QWidget* parent, const QString& title, QFileDialog::FileMode mode, const QString& folder)
{
    auto* dialog = new QFileDialog(parent, titleText(title), folder);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(mode);
    dialog->setAcceptMode(mode == QFileDialog::AnyFile ? QFileDialog::AcceptSave : QFileDialog::AcceptOpen);
    return dialog;
}

} // namespace kernlane
