#include "app/gui/common/dialogs.h"

#include "views/common/qt_text.h"
#include "views/common/style.h"

#include <QApplication>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLabel>
#include <QLocale>
#include <QMessageBox>
#include <QPushButton>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace kernlane {
namespace {

std::vector<std::size_t> checkedRows(const QTreeWidget& list)
{
    std::vector<std::size_t> rows;
    for (int row = 0; row < list.topLevelItemCount(); ++row) {
        if (list.topLevelItem(row)->checkState(0) == Qt::Checked) {
            rows.push_back(row);
        }
    }
    return rows;
}

QTreeWidget* makeChecklist(const std::vector<ChecklistEntry>& entries)
{
    auto* list = new QTreeWidget;
    list->setObjectName("checklist");
    list->setAccessibleName(QDialog::tr("What to open"));
    list->setHeaderLabels({QDialog::tr("Name"), QDialog::tr("Format"), QDialog::tr("Size")});
    list->setRootIsDecorated(false);
    list->setPalette(QApplication::palette("QCheckBox"));
    list->setTextElideMode(Qt::ElideLeft);
    list->header()->setStretchLastSection(false);
    list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    for (const ChecklistEntry& entry : entries) {
        auto* item = new QTreeWidgetItem(list, {entry.name, entry.format, sizeText(entry.size)});
        item->setTextAlignment(2, Qt::AlignRight | Qt::AlignVCenter);
        item->setCheckState(0, entry.isChecked ? Qt::Checked : Qt::Unchecked);
    }
    return list;
}

} // namespace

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

void askQuestion(QWidget* parent, const QString& title, const QString& text, const std::vector<ButtonSpec>& answers)
{
    auto* question = new QMessageBox(QMessageBox::Question, titleText(title), {}, QMessageBox::Cancel, parent);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setTextFormat(Qt::PlainText);
    question->setText(text);
    for (const ButtonSpec& answer : answers) {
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

void askWhichToOpen(QWidget* window, const QString& why, const std::vector<ChecklistEntry>& entries,
    const std::function<void(const std::vector<std::size_t>&)>& onChosen)
{
    auto* dialog = new QDialog(window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QDialog::tr("Choose what to open"));
    QLabel* reason = makeTextLabel();
    reason->setText(why);
    QTreeWidget* list = makeChecklist(entries);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
    for (const auto& [text, state] :
        {std::pair(QDialog::tr("All"), Qt::Checked), {QDialog::tr("None"), Qt::Unchecked}}) {
        QObject::connect(
            buttons->addButton(text, QDialogButtonBox::ResetRole), &QPushButton::clicked, list, [list, wanted = state] {
                for (int row = 0; row < list->topLevelItemCount(); ++row) {
                    list->topLevelItem(row)->setCheckState(0, wanted);
                }
            });
    }
    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(reason);
    layout->addWidget(list, 1);
    layout->addWidget(buttons);
    dialog->resize(dialog->fontMetrics().averageCharWidth() * 110, dialog->fontMetrics().height() * 26);

    const auto count = [list, open = buttons->button(QDialogButtonBox::Open)] {
        const std::size_t checked = checkedRows(*list).size();
        open->setText(QDialog::tr("Open %1").arg(checked));
        open->setEnabled(checked > 0);
    };
    count();
    QObject::connect(list, &QTreeWidget::itemChanged, dialog, count);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(dialog, &QDialog::accepted, window, [list, onChosen] { onChosen(checkedRows(*list)); });
    dialog->open();
}

QString sizeText(std::uint64_t bytes)
{
    constexpr std::uint64_t gigabyte = 1'000'000'000;
    return QLocale::c().formattedDataSize(
        static_cast<qint64>(bytes), bytes >= gigabyte ? 1 : 0, QLocale::DataSizeSIFormat);
}

} // namespace kernlane
