#include "views/scope/scope_bar.h"

#include "model/base/text.h"
#include "views/common/chip.h"
#include "views/common/flow_layout.h"
#include "views/common/style.h"
#include "views/scope/scope_form.h"

namespace kernlane {
namespace {

/// Keeps the end, at which signposts such as "block started@3" and "block finished@3" differ.
QString shortValue(std::string_view value)
{
    constexpr qsizetype half = 12;
    const QString text = displayText(value);
    return text.size() > 2 * half + 1 ? text.left(half) + "…" + text.right(half) : text;
}

/// A start and a stop share one chip.
bool sharesChip(const ScopeFilter& filter, const Scope& scope)
{
    return isScopeEnd(filter) && !scope.start.empty() && !scope.stop.empty();
}

QString chipText(const ScopeFilter& filter, const Scope& scope, const std::string& value)
{
    if (sharesChip(filter, scope)) {
        return shortValue(scope.start) + (scope.start == scope.stop ? QString() : " → " + shortValue(scope.stop));
    }
    if (const std::optional<StepRange> steps = scope.steps; steps && filter.name == "steps") {
        return steps->first == steps->last ? ScopeBar::tr("Step %1").arg(steps->first)
                                           : ScopeBar::tr("Steps %1–%2").arg(steps->first).arg(steps->last);
    }
    if (const std::optional<TimeRange> range = scope.range; range && filter.name == "range") {
        const QString begin = durationLabel(range->begin);
        const QString end = range->end == Picoseconds::max() ? ScopeBar::tr("end") : durationLabel(range->end);
        return begin != end ? begin + " → " + end
                            : ScopeBar::tr("%1 from %2").arg(durationLabel(range->length()), begin);
    }
    if (filter.name == "filter") {
        return ScopeBar::tr("Name has %1").arg(shortValue(value));
    }
    return (toQString(filter.label) + ' ' + shortValue(value)).trimmed();
}

/// Names the most useful filters that the trace has.
QString offerText(const Trace& trace)
{
    QStringList nouns;
    for (const ScopeFilter& filter : scopeFilters()) {
        const bool isNamed = filter.effect == FilterEffect::KeepsHardware || filter.name == "phase"
            || filter.name == "batch"
            || ((filter.name == "start" || filter.name == "steps") && !trace.recordedSteps()->areOfServing());
        if (isNamed && nouns.size() < 2 && filter.applies(trace)) {
            nouns << (filter.name == "start" ? ScopeBar::tr("signposts") : toQString(filter.name));
        }
    }
    nouns << ScopeBar::tr("name…");
    return "+ " + toQString(capitalised(nouns.join(", ").toStdString()));
}

} // namespace

ScopeBar::ScopeBar()
    : m_add(makeButton("+", ButtonLook::Dashed))
    , m_form(new ScopeForm(*this))
{
    setLayout(new FlowLayout);
    m_add->setObjectName("addFilter");
    m_add->setAccessibleName(tr("Set the scope"));
    m_add->setToolTip(tr("Choose which launches count"));
    showChips();
    connect(m_add, &QToolButton::clicked, this, [this] { m_form->openAt("filter"); });
    connect(m_form, &ScopeForm::edited, this, &ScopeBar::edited);
}

void ScopeBar::setScope(const TracePtr& trace, const Scope& scope)
{
    m_form->setScope(trace, scope);
    if (trace != m_trace || scope != m_scope) {
        m_trace = trace;
        m_scope = scope;
        showChips();
    }
}

void ScopeBar::focusFilter() { m_form->openAt("filter"); }

void ScopeBar::showChips()
{
    removeChips(*this);
    layout()->removeWidget(m_add);
    for (const ScopeFilter& filter : scopeFilters()) {
        const std::optional<std::string> value = filter.field.print(m_scope);
        if (!value || (filter.name == "stop" && sharesChip(filter, m_scope))) {
            continue;
        }
        auto* chip = new Chip(chipText(filter, m_scope, *value));
        chip->setToolTip(plainToolTip(toQString(filter.label) + ' ' + toQString(*value)
            + (sharesChip(filter, m_scope) ? tr("\nTo %1").arg(toQString(m_scope.stop)) : QString())));
        connect(chip, &Chip::clicked, this, [this, &filter] { m_form->openAt(filter.name); });
        connect(chip, &Chip::removalRequested, this, [this, &filter] { remove(filter); });
        layout()->addWidget(chip);
    }
    m_add->setText(m_trace && layout()->count() == 0 ? offerText(*m_trace) : tr("+ More…"));
    layout()->addWidget(m_add);
}

void ScopeBar::remove(const ScopeFilter& filter)
{
    Scope scope = m_scope;
    if (sharesChip(filter, scope)) {
        scope.stop.clear();
    }
    // Without the step marks, the steps have other numbers.
    if (filter.effect == FilterEffect::DefinesSteps) {
        scope.steps.reset();
    }
    filter.field.clear(scope);
    m_add->setFocus();
    Q_EMIT edited(scope);
}

} // namespace kernlane
