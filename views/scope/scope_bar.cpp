#include "views/scope/scope_bar.h"

#include "model/base/errors.h"
#include "model/scope/filters.h"
#include "model/table/text_filter.h"
#include "views/flow_layout.h"
#include "views/look.h"
#include "views/scope/signpost_picker.h"
#include "views/scope/step_picker.h"

#include <QCheckBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QToolButton>

namespace kernlane {
namespace {

/// Leaves the cursor alone if nothing changes.
void setTextOf(QLineEdit& edit, const QString& text)
{
    if (edit.text() != text) {
        edit.setText(text);
    }
}

bool tellsAutotuneTrials(const Source& source)
{
    return std::ranges::count(source.vendorColumns, "autotune", &VendorColumn::name) > 0;
}

} // namespace

ScopeBar::ScopeBar(QWidget* parent)
    : QWidget(parent)
    , m_flow(new FlowLayout)
    , m_start(new SignpostPicker(SignpostPicker::Purpose::Start))
    , m_stop(new SignpostPicker(SignpostPicker::Purpose::Stop))
    , m_within(new SignpostPicker(SignpostPicker::Purpose::Within))
    , m_steps(makeLineEdit(13))
    , m_range(makeLineEdit(16))
    , m_ranks(makeLineEdit(9))
    , m_devices(makeLineEdit(9))
    , m_kinds(new QToolButton)
    , m_filter(makeLineEdit(22))
    , m_merge(new QCheckBox(tr("Merge chips")))
    , m_noAutotune(new QCheckBox(tr("No autotuning")))
    , m_reset(new QToolButton)
    , m_error(makeTextLabel())
{
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addLayout(m_flow);
    layout->addWidget(m_error);
    setTextColour(*m_error, errorColour);
    m_error->setObjectName("scopeError");
    m_error->hide();

    m_startPart = addPart(tr("From"), m_start, "start", tr("Keep what the host issued from this signpost on"));
    m_stopPart = addPart(tr("To"), m_stop, "stop", tr("Keep what the host issued before this signpost"));
    m_withinPart = addPart(tr("Within"), m_within, "within", tr("Keep what the host issued inside this range"));
    m_stepsPart = addPart(tr("Steps"), m_steps, "steps", tr("One step, or a range such as 102..106"));
    m_rangePart
        = addPart(tr("Range"), m_range, "range", tr("Keep what starts on the device in a range such as 1.5ms..2s"));
    m_ranksPart = addPart(tr("Rank"), m_ranks, "ranks", tr("Ranks, such as 0,2"));
    m_devicesPart = addPart(tr("Device"), m_devices, "devices", tr("Devices, such as 0,2"));
    m_kindsPart = addPart(tr("Kind"), m_kinds, "kinds", tr("Compute, communication or memory"));
    m_filterPart
        = addPart(tr("Filter"), m_filter, "filter", tr("Text in the kernel's name, or /a regular expression/"));
    m_range->setPlaceholderText(tr("all times"));
    m_filter->setPlaceholderText(tr("kernel name"));
    addKindMenu();
    addStepList();
    m_merge->setToolTip(tr("One launch for each op: the slowest chip, or the mean for a collective"));
    m_noAutotune->setObjectName("noAutotune");
    m_noAutotune->setToolTip(tr("Leave out the launches that Triton's autotuner made to time a configuration"));
    m_reset->setText(tr("Reset"));
    m_reset->setObjectName("reset");
    m_flow->addWidget(m_merge);
    m_flow->addWidget(m_noAutotune);
    m_flow->addWidget(m_reset);

    connect(m_start, &SignpostPicker::picked, this, &ScopeBar::commitStart);
    connect(m_stop, &SignpostPicker::picked, this, &ScopeBar::commit);
    connect(m_within, &SignpostPicker::picked, this, &ScopeBar::commit);
    connect(m_filter, &QLineEdit::textEdited, this, &ScopeBar::commit);
    connect(m_merge, &QCheckBox::clicked, this, &ScopeBar::commit);
    connect(m_noAutotune, &QCheckBox::clicked, this, &ScopeBar::commit);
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
    m_filter->setFocus();
    m_filter->selectAll();
}

void ScopeBar::Part::show(bool applies, bool isInForce) const
{
    box->setVisible(applies || isInForce);
    QFont font = label->font();
    font.setUnderline(isInForce);
    label->setFont(font);
    setTextColour(*label, isInForce ? betterColour : plainColour);
}

ScopeBar::Part ScopeBar::addPart(const QString& label, QWidget* editor, const QString& name, const QString& help)
{
    const Part part{new QWidget, new QLabel(label)};
    part.box->setToolTip(help);
    editor->setObjectName(name);
    editor->setAccessibleName(label);
    editor->setAccessibleDescription(help);
    auto* layout = new QHBoxLayout(part.box);
    layout->setContentsMargins({});
    layout->setSpacing(4);
    layout->addWidget(part.label);
    layout->addWidget(editor);
    m_flow->addWidget(part.box);
    return part;
}

QLineEdit* ScopeBar::makeLineEdit(int characters)
{
    auto* edit = new QLineEdit;
    edit->setClearButtonEnabled(true);
    edit->setFixedWidth(fontMetrics().averageCharWidth() * (characters + 2));
    connect(edit, &QLineEdit::editingFinished, this, &ScopeBar::commit);
    connect(edit, &QLineEdit::textEdited, this, [this](const QString& text) {
        if (text.isEmpty()) {
            commit();
        }
    });
    return edit;
}

void ScopeBar::addKindMenu()
{
    auto* menu = new QMenu(m_kinds);
    for (const LaunchKind kind : launchKinds) {
        QAction* action = menu->addAction(toQString(kindName(kind)));
        action->setCheckable(true);
        connect(action, &QAction::triggered, this, &ScopeBar::commit);
    }
    m_kinds->setMenu(menu);
    m_kinds->setPopupMode(QToolButton::InstantPopup);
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
    m_stepsPart.box->layout()->addWidget(button);
    connect(button, &QToolButton::clicked, this, [this] {
        connect(new StepPicker(m_trace, m_scope.steps, *m_stepsPart.box), &StepPicker::picked, this,
            [this](StepRange steps) {
                m_steps->setText(toQString(stepRangeText(steps)));
                commit();
            });
    });
}

void ScopeBar::fillEditors()
{
    m_start->offer(m_trace);
    m_within->offer(m_trace);
    m_start->setReference(m_scope.start);
    m_within->setReference(m_scope.within);
    setTextOf(*m_steps, m_scope.steps ? toQString(stepRangeText(*m_scope.steps)) : QString());
    setTextOf(*m_range, m_scope.range ? toQString(timeRangeText(*m_scope.range)) : QString());
    setTextOf(*m_ranks, toQString(numberListText(m_scope.ranks)));
    setTextOf(*m_devices, toQString(numberListText(m_scope.devices)));
    setTextOf(*m_filter, toQString(m_scope.filter));
    for (std::size_t i = 0; i < launchKinds.size(); ++i) {
        m_kinds->menu()
            ->actions()
            .at(static_cast<qsizetype>(i))
            ->setChecked(std::ranges::count(m_scope.kinds, launchKinds.at(i)) > 0);
    }
    m_merge->setChecked(m_scope.mergeDevices);
    m_noAutotune->setChecked(m_scope.noAutotune);
    markParts();
}

void ScopeBar::markParts()
{
    m_error->hide();
    m_stop->offer(m_trace, m_scope.start);
    m_stop->setReference(m_scope.stop);
    if (!m_trace) {
        return;
    }
    QStringList kinds;
    for (const LaunchKind kind : m_scope.kinds) {
        kinds << toQString(kindName(kind));
    }
    m_kinds->setText((kinds.empty() ? tr("all") : kinds.join(", ")) + "  ");
    m_steps->setPlaceholderText(toQString(numberRangesText(m_trace->steps())));
    m_ranks->setPlaceholderText(tr("all"));
    m_devices->setPlaceholderText(tr("all"));

    const bool hasLaunches = m_trace->launchCount() > 0;
    const bool hasSeveralDevices = m_trace->devices().size() > 1;
    m_startPart.show(m_start->hasChoices(), !m_scope.start.empty());
    m_stopPart.show(m_start->hasChoices(), !m_scope.stop.empty());
    m_withinPart.show(m_within->hasChoices(), !m_scope.within.empty());
    m_stepsPart.show(!m_trace->steps().empty(), m_scope.steps.has_value());
    m_rangePart.show(!m_trace->isOrdinal(), m_scope.range.has_value());
    m_ranksPart.show(m_trace->ranks().size() > 1, !m_scope.ranks.empty());
    m_devicesPart.show(hasSeveralDevices, !m_scope.devices.empty());
    m_kindsPart.show(hasLaunches, !m_scope.kinds.empty());
    m_filterPart.show(hasLaunches, !m_scope.filter.empty());
    m_merge->setVisible(
        (m_trace->isMesh() && (hasSeveralDevices || m_trace->sourceCount() > 1)) || m_scope.mergeDevices);
    m_noAutotune->setVisible(m_scope.noAutotune || std::ranges::any_of(m_trace->sources(), tellsAutotuneTrials));
    m_reset->setEnabled(m_scope != Scope());
}

Scope ScopeBar::typedScope() const
{
    Scope scope{.start = m_start->reference(),
        .stop = m_stop->reference(),
        .within = m_within->reference(),
        .filter = m_filter->text().toStdString(),
        .mergeDevices = m_merge->isChecked(),
        .noAutotune = m_noAutotune->isChecked()};
    for (const auto& [name, edit] :
        {std::pair("steps", m_steps), {"range", m_range}, {"rank", m_ranks}, {"device", m_devices}}) {
        if (!edit->text().trimmed().isEmpty()) {
            setFilter(scope, name, edit->text().toStdString());
        }
    }
    for (const QAction* action : m_kinds->menu()->actions()) {
        if (action->isChecked()) {
            scope.kinds.push_back(parseKinds(action->text().toStdString()).front());
        }
    }
    const TextFilter compiled(scope.filter);
    return scope;
}

void ScopeBar::commit()
{
    try {
        const Scope scope = typedScope();
        m_error->hide();
        if (scope != m_scope) {
            m_scope = scope;
            markParts();
            Q_EMIT edited(scope);
        }
    } catch (const UsageError& error) {
        // Half-typed text is no reason to empty the tables: the last good scope stays in force.
        m_error->setText(sentence(error.what()));
        m_error->show();
    }
}

void ScopeBar::commitStart()
{
    // Picking a range means that range, unless a stop was chosen on purpose.
    const bool stopIsImplied = m_scope.stop.empty() || m_scope.stop == m_scope.start;
    if (m_start->reference() != m_scope.start && stopIsImplied) {
        m_stop->setReference(m_start->namesRange() ? m_start->reference() : std::string());
    }
    commit();
}

} // namespace kernlane
