#include "app/gui/common/dialogs.h"

#include "views/look.h"

#include <QMessageBox>
#include <QPushButton>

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

void askQuestion(QWidget* parent, const QString& title, const QString& text, const std::vector<Answer>& answers)
{
    auto* question = new QMessageBox(QMessageBox::Question, titleText(title), {}, QMessageBox::Cancel, parent);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setTextFormat(Qt::PlainText);
    question->setText(text);
    for (const Answer& answer : answers) {
        const bool isDefault = &answer == &answers.front();
        QPushButton* button
            = question->addButton(answer.text, isDefault ? QMessageBox::AcceptRole : QMessageBox::DestructiveRole);
        QObject::connect(button, &QPushButton::clicked, parent, answer.onChosen, Qt::QueuedConnection);
        if (isDefault) {
            question->setDefaultButton(button);
        }
    }
    question->open();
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
