#include "app/gui/pages/why_not_page.h"

#include "app/gui/pages/page_list.h"
#include "model/reports/sweep/sweep.h"
#include "views/common/card.h"
#include "views/common/style.h"

#include <QBoxLayout>
#include <QLabel>
#include <QRegularExpression>
#include <QToolButton>

namespace kernlane {

QString whyNotPage(std::string_view name, const RunSet& runs)
{
    if (runs.active() == nullptr) {
        return {};
    }
    const Trace& trace = *runs.active()->trace();
    if (takesPair(name) && !runs.hasPair()) {
        const QString drop = WhyNotPage::tr("Drop a second trace on the window to compare with it.");
        return trace.recordingCount() > 1
            ? WhyNotPage::tr(
                  "%1 To compare this run's recordings with each other, choose Split into runs in the Run menu.")
                  .arg(drop)
            : drop;
    }
    if (name == "sweep" && runs.swept().size() < fewestRunsInSweep) {
        return WhyNotPage::tr("A sweep follows each kernel across three or more runs. Drop them on the window, or "
                              "choose Split into runs in the Run menu for a run of several recordings.");
    }
    if (name == "timeline" && std::ranges::all_of(trace.sources(), &std::vector<Track>::empty, &Source::tracks)) {
        return WhyNotPage::tr("%1 holds no events to draw. A timeline needs a trace that a profiler recorded.")
            .arg(runs.active()->name());
    }
    const Report* report = findReport(name);
    return report != nullptr ? displayText(report->whyNot(trace)) : QString();
}

WhyNotPage::WhyNotPage()
    : m_title(makeLabel({}, TypeRole::Headline))
    , m_reason(makeTextLabel())
    , m_compare(makeButton(tr("Choose a trace…")))
{
    m_reason->setObjectName("whyNot");
    auto* text = new QWidget;
    auto* lines = new QVBoxLayout(text);
    lines->addWidget(m_title);
    lines->addWidget(m_reason);
    lines->addWidget(m_compare);
    auto* layout = new QGridLayout(this);
    layout->addWidget(onCard(text), 1, 1);
    for (const auto& [index, rowStretch, columnStretch] : {std::tuple(0, 1, 1), {1, 0, 2}, {2, 2, 1}}) {
        layout->setRowStretch(index, rowStretch);
        layout->setColumnStretch(index, columnStretch);
    }
    connect(m_compare, &QToolButton::clicked, this, &WhyNotPage::comparisonRequested);
}

void WhyNotPage::explain(const QString& title, const QString& reason, RunsTaken takes)
{
    const QString unlessPair
        = takes == RunsTaken::Series ? tr("%1 needs three runs") : tr("%1 does not apply to this run");
    m_title->setText((takes == RunsTaken::Pair ? tr("%1 needs a second run") : unlessPair).arg(title));
    // A long flag gets a line of its own, or the text would wrap after its dashes.
    m_reason->setText(QString(reason).replace(QRegularExpression(R"( (?=--\S{20}))"), "\n"));
    m_compare->setVisible(takes == RunsTaken::Pair);
}

} // namespace kernlane
