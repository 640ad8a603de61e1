#include "views/scope/scope_form.h"

#include "model/base/errors.h"
#include "views/common/style.h"
#include "views/scope/signpost_picker.h"
#include "views/scope/step_picker.h"

#include <QCheckBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QToolButton>

namespace kernlane {

bool isScopeEnd(const ScopeFilter& filter) { return filter.name == "start" || filter.name == "stop"; }

ScopeForm::ScopeForm(QWidget& anchor)
    : Popover(anchor)
    , m_pickers{{"start", new SignpostPicker(SignpostPicker::Purpose::Start)},
          {"stop", new SignpostPicker(SignpostPicker::Purpose::Stop)},
          {"within", new SignpostPicker(SignpostPicker::Purpose::Within)},
          {"step-marks", new SignpostPicker(SignpostPicker::Purpose::StepMarks)}}
    , m_reset(makeButton(tr("Reset")))
    , m_error(makeTextLabel())
{
    auto* signposts = new QHBoxLayout;
    auto* others = new QVBoxLayout;
    others->setSpacing(space::small);
    for (const ScopeFilter& filter : scopeFilters()) {
        const Editor editor = makeEditor(filter);
        QWidget* box = m_controls.emplace_back(Control{&filter, editor, makeBox(filter, editor.widget)}).box;
        (isScopeEnd(filter) ? static_cast<QBoxLayout*>(signposts) : others)->addWidget(box);
    }
    addStepList();
    setTextColour(*m_error, errorColour);
    m_error->setObjectName("scopeError");
    m_error->hide();
    m_reset->setObjectName("reset");
    QToolButton* done = makeButton(tr("Done"));
    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    buttons->addWidget(m_reset);
    buttons->addWidget(done);
    others->addStretch();
    others->addWidget(m_error);
    others->addLayout(buttons);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(space::large, space::large, space::large, space::large);
    layout->setSpacing(space::large);
    layout->addLayout(signposts);
    layout->addLayout(others);

    connect(done, &QToolButton::clicked, this, &ScopeForm::finish);
    for (const QLineEdit* edit : findChildren<QLineEdit*>()) {
        connect(edit, &QLineEdit::returnPressed, this, &ScopeForm::finish, Qt::QueuedConnection);
    }
    // Text that is not valid must not wait in a closed form, where it would block the next change.
    connect(this, &Popover::closed, this, [this] {
        commit();
        fillEditors();
    });
    connect(m_reset, &QToolButton::clicked, this, [this] {
        m_scope = {};
        fillEditors();
        Q_EMIT edited({});
    });
}

void ScopeForm::setScope(const TracePtr& trace, const Scope& scope)
{
    if (trace != m_trace || scope != m_scope) {
        m_trace = trace;
        m_scope = scope;
        fillEditors();
    }
}

void ScopeForm::openAt(std::string_view filter)
{
    open();
    QWidget* editor = control(filter).editor.widget;
    editor->setFocus();
    if (auto* edit = qobject_cast<QLineEdit*>(editor)) {
        edit->selectAll();
    }
}

void ScopeForm::finish()
{
    commit();
    if (m_error->isHidden()) {
        close();
    }
}

QWidget* ScopeForm::makeBox(const ScopeFilter& filter, QWidget* editor)
{
    auto* box = new QWidget;
    QLabel* label
        = makeLabel(filter.valueName.empty() ? QString() : toQString(filter.label), TypeRole::Body, mutedColour);
    box->setToolTip(toQString(filter.help));
    editor->setObjectName(toQString(filter.name));
    editor->setAccessibleName(toQString(filter.label));
    editor->setAccessibleDescription(box->toolTip());
    auto* row = new QHBoxLayout;
    row->addWidget(label);
    row->addWidget(editor, 1);
    auto* column = new QVBoxLayout(box);
    column->setContentsMargins({});
    column->setSpacing(space::small);
    column->addLayout(row);
    if (isScopeEnd(filter)) {
        QListView* list = m_pickers.at(filter.name)->makeList();
        list->setObjectName(toQString(filter.name) + "List");
        list->setAccessibleName(tr("%1, as a list").arg(label->text()));
        column->addWidget(list, 1);
    } else {
        label->setFixedWidth(controlHeight() * 3);
    }
    return box;
}

ScopeForm::Editor ScopeForm::makeEditor(const ScopeFilter& filter)
{
    if (m_pickers.contains(filter.name)) {
        SignpostPicker* picker = m_pickers.at(filter.name);
        connect(picker, &SignpostPicker::picked, this,
            filter.name == "start" ? &ScopeForm::commitStart : &ScopeForm::commit);
        return {picker, [picker] { return picker->currentText(); },
            [picker](const QString& value) { picker->setReference(value.toStdString()); }};
    }
    if (filter.valueName.empty()) {
        auto* box = new QCheckBox(toQString(filter.label));
        connect(box, &QCheckBox::clicked, this, &ScopeForm::commit);
        return {box, [box] { return box->isChecked() ? box->text() : QString(); },
            [box](const QString& value) { box->setChecked(!value.isEmpty()); }};
    }
    return filter.name == "kind" ? makeKindBoxes() : makeLineEdit(filter);
}

ScopeForm::Editor ScopeForm::makeLineEdit(const ScopeFilter& filter)
{
    // Free text is applied on every key press. A half-typed number or range would only flash an error.
    const bool isFreeText = filter.valueName == "TEXT";
    auto* edit = new QLineEdit;
    edit->setClearButtonEnabled(true);
    edit->setPlaceholderText(isFreeText ? tr("part of a kernel's name") : tr("all"));
    connect(edit, &QLineEdit::editingFinished, this, &ScopeForm::commit);
    connect(edit, &QLineEdit::textEdited, this, [this, isFreeText](const QString& text) {
        if (isFreeText || text.isEmpty()) {
            commit();
        }
    });
    return {edit, [edit, isFreeText] { return isFreeText ? edit->text() : edit->text().trimmed(); },
        [edit](const QString& value) {
            // Setting the same text would move the cursor.
            if (edit->text() != value) {
                edit->setText(value);
            }
        }};
}

ScopeForm::Editor ScopeForm::makeKindBoxes() const
{
    auto* row = new QHBoxLayout(new QWidget);
    row->setContentsMargins(0, space::small, 0, space::small);
    QList<QCheckBox*> boxes;
    for (const LaunchKind kind : launchKinds) {
        boxes << new QCheckBox(toQString(kindName(kind)));
        row->addWidget(boxes.back());
        connect(boxes.back(), &QCheckBox::clicked, this, &ScopeForm::commit);
    }
    row->parentWidget()->setFocusProxy(boxes.front());
    const auto value = [boxes] {
        QStringList kinds;
        for (const QCheckBox* box : boxes) {
            kinds += box->isChecked() ? QStringList(box->text()) : QStringList();
        }
        return kinds.join(',');
    };
    const auto setValue = [boxes](const QString& kinds) {
        for (QCheckBox* box : boxes) {
            box->setChecked(kinds.contains(box->text()));
        }
    };
    return {row->parentWidget(), value, setValue};
}

void ScopeForm::addStepList()
{
    QToolButton* button = makeButton(tr("Pick…"));
    button->setObjectName("listSteps");
    button->setAccessibleName(tr("List the steps"));
    button->setToolTip(tr("Pick from the steps and their durations"));
    const Control& steps = control("steps");
    steps.box->layout()->itemAt(0)->layout()->addWidget(button);
    connect(button, &QToolButton::clicked, this, [this, &steps] {
        connect(
            new StepPicker(m_trace, m_scope, *steps.box), &StepPicker::picked, this, [this, &steps](StepRange range) {
                steps.editor.setValue(toQString(stepRangeText(range)));
                commit();
            });
    });
}

const ScopeForm::Control& ScopeForm::control(std::string_view filter) const
{
    return *std::ranges::find(m_controls, filter, [](const Control& each) { return each.filter->name; });
}

void ScopeForm::fillEditors()
{
    offerControls();
    for (const auto& [filter, editor, box] : m_controls) {
        const std::optional<std::string> value = filter->field.print(m_scope);
        editor.setValue(value && value->empty() ? toQString(filter->label) : toQString(value.value_or("")));
    }
}

void ScopeForm::offerControls()
{
    m_error->hide();
    for (const auto& [name, picker] : m_pickers) {
        picker->offer(m_trace, name == "stop" ? m_scope.start : "");
    }
    m_pickers.at("stop")->setReference(m_scope.stop);
    if (!m_trace) {
        return;
    }
    const bool definesSteps = m_scope.has(FilterEffect::DefinesSteps);
    findChild<QLineEdit*>("steps")->setPlaceholderText(
        definesSteps ? tr("all") : toQString(numberRangesText(m_trace->steps())));
    findChild<QLineEdit*>("phase")->setPlaceholderText(tr("prefill, decode, mixed"));
    findChild<QLineEdit*>("batch")->setPlaceholderText(tr("requests, such as 16..32"));
    for (const auto& [filter, editor, box] : m_controls) {
        const bool isOn = filter->field.print(m_scope).has_value();
        box->setVisible(isOn || filter->applies(*m_trace) || (definesSteps && filter->name == "steps"));
    }
    m_reset->setEnabled(m_scope != Scope());
}

void ScopeForm::commit()
{
    try {
        Scope scope;
        for (const Control& each : m_controls) {
            if (const QString value = each.editor.value(); !value.isEmpty()) {
                setFilter(scope, each.filter->name, value.toStdString());
            }
        }
        // Changing the step marks renumbers the steps.
        if (scope.stepMarks != m_scope.stepMarks) {
            scope.steps.reset();
            control("steps").editor.setValue({});
        }
        m_error->hide();
        if (scope != m_scope) {
            m_scope = scope;
            offerControls();
            Q_EMIT edited(scope);
        }
    } catch (const UsageError& error) {
        // Half-typed text must not empty the tables, so the last valid scope stays in force.
        m_error->setText(sentence(error.what()));
        m_error->show();
    }
}

void ScopeForm::commitStart()
{
    const SignpostPicker& start = *m_pickers.at("start");
    // Picking a range as the start also sets the stop, unless the user chose a different stop.
    const bool stopIsImplied = m_scope.stop.empty() || m_scope.stop == m_scope.start;
    if (start.reference() != m_scope.start && stopIsImplied) {
        m_pickers.at("stop")->setReference(start.namesRange() ? start.reference() : std::string());
    }
    commit();
}

} // namespace kernlane
