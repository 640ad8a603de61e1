#include "views/scope/scope_bar.h"

#include "model/base/errors.h"
#include "views/common/flow_layout.h"
#include "views/common/style.h"
#include "views/scope/signpost_picker.h"
#include "views/scope/step_picker.h"

#include <QCheckBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QToolButton>

namespace kernlane {

ScopeBar::ScopeBar()
    : m_pickers{{"start", new SignpostPicker(SignpostPicker::Purpose::Start)},
          {"stop", new SignpostPicker(SignpostPicker::Purpose::Stop)},
          {"within", new SignpostPicker(SignpostPicker::Purpose::Within)},
          {"step-marks", new SignpostPicker(SignpostPicker::Purpose::StepMarks)}}
    , m_reset(new QToolButton)
    , m_error(makeTextLabel())
{
    auto* flow = new FlowLayout;
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addLayout(flow);
    layout->addWidget(m_error);
    setTextColour(*m_error, errorColour);
    m_error->setObjectName("scopeError");
    m_error->hide();

    for (const ScopeFilter& filter : scopeFilters()) {
        const auto& [entry, editor, label, box] = m_controls.emplace_back(
            Control{&filter, makeEditor(filter), new QLabel(toQString(filter.label)), new QWidget});
        box->setToolTip(toQString(filter.help));
        editor.widget->setObjectName(toQString(filter.name));
        editor.widget->setAccessibleName(label->text());
        editor.widget->setAccessibleDescription(box->toolTip());
        auto* row = new QHBoxLayout(box);
        row->setContentsMargins({});
        row->setSpacing(4);
        row->addWidget(label);
        row->addWidget(editor.widget);
        label->setHidden(filter.valueName.empty());
        flow->addWidget(box);
    }
    addStepList();
    m_reset->setText(tr("Reset"));
    m_reset->setObjectName("reset");
    flow->addWidget(m_reset);
    connect(m_reset, &QToolButton::clicked, this, [this] {
        m_scope = {};
        fillEditors();
        Q_EMIT edited({});
    });
}

void ScopeBar::setScope(const TracePtr& trace, const Scope& scope)
{
    if (trace != m_trace || scope != m_scope) {
        m_trace = trace;
        m_scope = scope;
        fillEditors();
    }
}

void ScopeBar::focusFilter()
{
    auto* edit = findChild<QLineEdit*>("filter");
    edit->setFocus();
    edit->selectAll();
}

ScopeBar::Editor ScopeBar::makeEditor(const ScopeFilter& filter)
{
    if (m_pickers.contains(filter.name)) {
        SignpostPicker* picker = m_pickers.at(filter.name);
        connect(
            picker, &SignpostPicker::picked, this, filter.name == "start" ? &ScopeBar::commitStart : &ScopeBar::commit);
        return {picker, [picker] { return picker->currentText(); },
            [picker](const QString& value) { picker->setReference(value.toStdString()); }};
    }
    if (filter.valueName.empty()) {
        auto* box = new QCheckBox(toQString(filter.label));
        connect(box, &QCheckBox::clicked, this, &ScopeBar::commit);
        return {box, [box] { return box->isChecked() ? box->text() : QString(); },
            [box](const QString& value) { box->setChecked(!value.isEmpty()); }};
    }
    return filter.name == "kind" ? makeKindMenu() : makeLineEdit(filter);
}

ScopeBar::Editor ScopeBar::makeLineEdit(const ScopeFilter& filter)
{
    // Free text is applied on every key press. A half-typed number or range would only flash an error.
    const bool isFreeText = filter.valueName == "TEXT";
    auto* edit = new QLineEdit;
    edit->setClearButtonEnabled(true);
    edit->setPlaceholderText(tr("all"));
    // The value's name in the help is about as long as a typical value, and the clear button needs room too.
    const int characters = isFreeText ? 24 : std::max(13, 2 * static_cast<int>(filter.valueName.size()) + 3);
    edit->setFixedWidth(fontMetrics().averageCharWidth() * characters);
    connect(edit, &QLineEdit::editingFinished, this, &ScopeBar::commit);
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

ScopeBar::Editor ScopeBar::makeKindMenu()
{
    auto* button = new QToolButton;
    auto* menu = new QMenu(button);
    button->setMenu(menu);
    button->setPopupMode(QToolButton::InstantPopup);
    for (const LaunchKind kind : launchKinds) {
        menu->addAction(toQString(kindName(kind)))->setCheckable(true);
    }
    const auto value = [menu] {
        QStringList kinds;
        for (const QAction* action : menu->actions()) {
            kinds += action->isChecked() ? QStringList(action->text()) : QStringList();
        }
        return kinds.join(',');
    };
    const auto setValue = [button, menu](QString kinds) {
        for (QAction* action : menu->actions()) {
            action->setChecked(kinds.contains(action->text()));
        }
        button->setText((kinds.isEmpty() ? tr("all") : kinds.replace(",", ", ")) + "  ");
    };
    connect(menu, &QMenu::triggered, this, [this, value, setValue] {
        setValue(value());
        commit();
    });
    return {button, value, setValue};
}

void ScopeBar::addStepList()
{
    auto* button = new QToolButton;
    button->setObjectName("listSteps");
    button->setAccessibleName(tr("List the steps"));
    button->setToolTip(tr("Pick from the steps and their durations"));
    button->setArrowType(Qt::DownArrow);
    button->setAutoRaise(true);
    button->setFixedWidth(fontMetrics().height() + 2);
    const Control& steps = control("steps");
    steps.box->layout()->addWidget(button);
    connect(button, &QToolButton::clicked, this, [this, &steps] {
        connect(
            new StepPicker(m_trace, m_scope, *steps.box), &StepPicker::picked, this, [this, &steps](StepRange range) {
                steps.editor.setValue(toQString(stepRangeText(range)));
                commit();
            });
    });
}

const ScopeBar::Control& ScopeBar::control(std::string_view filter) const
{
    return *std::ranges::find(m_controls, filter, [](const Control& each) { return each.filter->name; });
}

void ScopeBar::fillEditors()
{
    markControls();
    for (const auto& [filter, editor, label, box] : m_controls) {
        const std::optional<std::string> value = filter->field.print(m_scope);
        editor.setValue(value && value->empty() ? label->text() : toQString(value.value_or("")));
    }
}

void ScopeBar::markControls()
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
    for (const auto& [filter, editor, label, box] : m_controls) {
        const bool isOn = filter->field.print(m_scope).has_value();
        box->setVisible(
            isOn || filter->applies(*m_trace) || (definesSteps && filter->effect == FilterEffect::KeepsSteps));
        QFont font = label->font();
        font.setUnderline(isOn);
        label->setFont(font);
        setTextColour(*label, isOn ? betterColour : plainColour);
    }
    m_reset->setEnabled(m_scope != Scope());
}

void ScopeBar::commit()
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
            markControls();
            Q_EMIT edited(scope);
        }
    } catch (const UsageError& error) {
        // Half-typed text must not empty the tables, so the last valid scope stays in force.
        m_error->setText(sentence(error.what()));
        m_error->show();
    }
}

void ScopeBar::commitStart()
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
