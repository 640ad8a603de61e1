#include "app/gui/runs/scope_panel.h"

#include "model/scope/filters.h"
#include "views/common/kept_state.h"
#include "views/common/style.h"
#include "views/scope/scope_bar.h"

#include <QCheckBox>
#include <QGridLayout>
#include <QLabel>

namespace kernlane {
namespace {

void showSummary(QLabel& label, const Run& run, const QString& prefix)
{
    const bool isValid = run.scopeError().isEmpty();
    label.setText(prefix + (isValid ? run.summary() : run.scopeError()));
    setTextColour(label, isValid ? plainColour : errorColour);
}

} // namespace

ScopePanel::ScopePanel(RunSet& runs)
    : m_runs(runs)
    , m_linked(new QCheckBox(tr("Same scope for A and B"), this))
{
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->setVerticalSpacing(3);
    layout->setHorizontalSpacing(0);
    layout->setColumnStretch(1, 1);
    for (int row = 0; Side & side : m_sides) {
        side = {new QLabel(row == 0 ? tr("A") : tr("B")), new ScopeBar, makeTextLabel()};
        side.summary->setObjectName("scopeSummary");
        side.mark->setContentsMargins(0, 4, 8, 0);
        layout->addWidget(side.mark, row, 0, Qt::AlignTop);
        layout->addWidget(side.bar, row, 1, 1, 2);
        layout->addWidget(side.summary, row + 2, 0, 1, 2);
        ++row;
    }
    layout->addWidget(m_linked, 2, 2, 2, 1);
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
    for (std::size_t i = 0; i < runs.size(); ++i) {
        const Side& side = m_sides.at(i);
        const Run* run = runs.at(i);
        side.bar->setScope(run != nullptr ? run->trace() : nullptr, run != nullptr ? run->scope() : Scope());
        side.bar->setVisible(i == 0 || hasTwoBars);
        side.mark->setVisible(hasTwoBars);
        side.summary->setVisible(run != nullptr);
        if (run != nullptr) {
            showSummary(*side.summary, *run,
                showsPair() ? QStringLiteral("%1  %2: ").arg(side.mark->text(), run->name()) : QString());
        }
    }
    m_linked->setVisible(showsPair());
}

} // namespace kernlane
