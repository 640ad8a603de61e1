#include "app/gui/runs/scope_panel.h"

#include "model/base/text.h"
#include "model/scope/filters.h"
#include "views/common/elided_label.h"
#include "views/common/kept_state.h"
#include "views/common/style.h"
#include "views/scope/scope_bar.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>

namespace kernlane {
namespace {

/// "460 and 490 launches". Empty until both scopes are resolved.
QString launchesOfPair(const Run& baseline, const Run& candidate)
{
    return baseline.selection() && candidate.selection()
        ? ScopePanel::tr("%1 and %2 launches")
              .arg(toQString(countText(baseline.selection()->launches.size())),
                  toQString(countText(candidate.selection()->launches.size())))
        : QString();
}

} // namespace

ScopePanel::ScopePanel(RunSet& runs)
    : m_runs(runs)
    , m_linked(new QCheckBox(tr("Same scope"), this))
    , m_error(makeTextLabel())
{
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(space::small);
    for (Side& side : m_sides) {
        const bool isFirst = &side == m_sides.data();
        side = {new QWidget, makeLabel(isFirst ? tr("A") : tr("B"), TypeRole::Strong), new ScopeBar, new ElidedLabel};
        side.summary->setObjectName("scopeSummary");
        side.summary->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
        side.summary->setFixedHeight(controlHeight());
        side.mark->setFixedSize(space::large, controlHeight());
        setTextColour(*side.summary, mutedColour);
        auto* row = new QHBoxLayout(side.row);
        row->setContentsMargins({});
        row->addWidget(side.mark, 0, Qt::AlignTop);
        row->addWidget(side.bar);
        if (isFirst) {
            row->addWidget(m_linked, 0, Qt::AlignTop);
        }
        row->addWidget(side.summary, 1, Qt::AlignTop);
        layout->addWidget(side.row);
    }
    layout->addWidget(m_error);
    m_error->setObjectName("runScopeError");
    setTextColour(*m_error, errorColour);
    m_linked->setFixedHeight(controlHeight());
    m_linked->setToolTip(tr("Use one scope for A and B"));
    m_linked->setChecked(true);
    keepState(*m_linked, "scope/Same for A and B");

    connect(&runs, &RunSet::changed, this, &ScopePanel::refresh);
    connect(m_sides[0].bar, &ScopeBar::edited, this, &ScopePanel::editFirst);
    connect(m_sides[1].bar, &ScopeBar::edited, this, [this](const Scope& scope) {
        if (showsPair()) {
            m_runs.candidate()->setScope(scope);
        }
    });
    connect(m_linked, &QCheckBox::clicked, this, [this] {
        editFirst(m_runs.baseline()->scope());
        refresh();
    });
}

void ScopePanel::setComparing(bool isComparing)
{
    m_isComparing = isComparing;
    m_pair = {};
    refresh();
}

void ScopePanel::focusFilter() { m_sides[0].bar->focusFilter(); }

void ScopePanel::editFirst(const Scope& scope)
{
    Run* run = showsPair() ? m_runs.baseline() : m_runs.active();
    if (run == nullptr) {
        return;
    }
    run->setScope(scope);
    if (showsPair() && m_linked->isChecked()) {
        m_runs.candidate()->setScope(carryOverSteps(scope, *run->trace(), *m_runs.candidate()->trace()));
    }
}

void ScopePanel::adoptPair()
{
    Run* from = m_runs.baseline();
    Run* to = m_runs.candidate();
    m_pair = {from, to};
    if (from->scope() == Scope()) {
        std::swap(from, to);
    }
    const Scope carried = carryOverSteps(from->scope(), *from->trace(), *to->trace());
    const bool isLinked = to->scope() == carried || (to->scope() == Scope() && m_linked->isChecked());
    m_linked->setChecked(isLinked);
    if (isLinked) {
        to->setScope(carried);
    }
}

void ScopePanel::refresh()
{
    if (showsPair() && m_pair != std::pair<const Run*, const Run*>(m_runs.baseline(), m_runs.candidate())) {
        adoptPair();
    }
    const bool hasTwoBars = showsPair() && !m_linked->isChecked();
    const std::array<const Run*, 2> runs{
        showsPair() ? m_runs.baseline() : m_runs.active(), showsPair() ? m_runs.candidate() : nullptr};
    QStringList summaries;
    QStringList errors;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        const Side& side = m_sides.at(i);
        const Run* run = runs.at(i);
        side.bar->setScope(run != nullptr ? run->trace() : nullptr, run != nullptr ? run->scope() : Scope());
        side.row->setVisible(i == 0 || hasTwoBars);
        side.mark->setVisible(hasTwoBars);
        if (run != nullptr) {
            const QString prefix = showsPair() ? QStringLiteral("%1  %2: ").arg(side.mark->text(), run->name()) : "";
            side.summary->setFullText(run->summary());
            run->scopeError().isEmpty() ? summaries << prefix + run->summary() : errors << prefix + run->scopeError();
        }
    }
    if (showsPair() && !hasTwoBars) {
        m_sides[0].summary->setText(launchesOfPair(*runs[0], *runs[1]));
        m_sides[0].summary->setToolTip(plainToolTip(summaries.join('\n')));
    }
    setAccessibleDescription((summaries + errors).join('\n'));
    m_error->setText(errors.join('\n'));
    m_error->setVisible(!errors.empty());
    m_linked->setVisible(showsPair());
}

} // namespace kernlane
