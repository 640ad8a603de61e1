#include "app/gui/compare_page.h"

#include "views/charts/histogram_view.h"
#include "views/look.h"
#include "views/table/launch_panel.h"

#include <QComboBox>
#include <QLabel>
#include <QSplitter>
#include <QToolButton>
#include <QVBoxLayout>

namespace kernlane {

ComparePage::ComparePage(QWidget* parent)
    : QWidget(parent)
    , m_headline(makeHeadline())
    , m_notes(makeTextLabel())
    , m_match(new QComboBox)
    , m_per(new QComboBox)
    , m_rows(new TablePanel("comparison", tr("Changes")))
    , m_baseLaunches(new LaunchPanel("baseline-launches", tr("A")))
    , m_candidateLaunches(new LaunchPanel("candidate-launches", tr("B")))
    , m_histogram(new HistogramView)
{
    m_notes->setObjectName("comparisonNotes");
    setTextColour(*m_notes, mutedColour(palette()));
    auto* swap = new QToolButton;
    swap->setText(tr("Swap A and B"));

    m_match->addItem(tr("Kernel and shape"), static_cast<int>(GroupBy::Shape));
    m_match->addItem(tr("Kernel"), static_cast<int>(GroupBy::Kernel));
    m_match->addItem(tr("Op"), static_cast<int>(GroupBy::Op));
    m_match->addItem(tr("Kind"), static_cast<int>(GroupBy::Kind));
    m_per->addItem(tr("Totals"), static_cast<int>(Per::Total));
    m_per->addItem(tr("Per step"), static_cast<int>(Per::Step));
    m_per->addItem(tr("Per launch"), static_cast<int>(Per::Launch));
    m_rows->addControl(tr("Match"), m_match);
    m_rows->addControl(tr("Show"), m_per);
    m_rows->view()->setLeadingColumns(
        {"op", "kind", "kernel", "shape", "delta_ns", "delta_pct", "verdict", "base_ns", "cand_ns"});
    setFocusProxy(m_rows);

    auto* top = new QHBoxLayout;
    top->addWidget(m_headline, 1);
    top->addWidget(swap);
    auto* lower = new QSplitter;
    lower->addWidget(m_baseLaunches);
    lower->addWidget(m_candidateLaunches);
    lower->addWidget(m_histogram);
    lower->setSizes({3300, 3300, 3400});
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(m_rows);
    splitter->addWidget(lower);
    splitter->setSizes({5700, 4300});
    auto* layout = new QVBoxLayout(this);
    layout->setSpacing(4);
    layout->addLayout(top);
    layout->addWidget(m_notes);
    layout->addWidget(splitter, 1);

    connect(swap, &QToolButton::clicked, this, &ComparePage::swapRequested);
    connect(m_match, &QComboBox::activated, this, [this] {
        m_chosenMatch = static_cast<GroupBy>(m_match->currentData().toInt());
        recompare();
    });
    connect(m_per, &QComboBox::activated, this, [this] {
        m_chosenPer = static_cast<Per>(m_per->currentData().toInt());
        recompare();
    });
    connect(m_rows, &TablePanel::tableShown, this, [this] { m_shown = m_next; });
    connect(m_rows, &TablePanel::rowsSelected, this, &ComparePage::showLaunches);
    connect(m_rows, &TablePanel::rowActivated, this, [this](std::uint32_t row) {
        (m_shown->rows[row].candidate.launches.empty() ? m_baseLaunches : m_candidateLaunches)->enter();
    });
}

void ComparePage::showRuns(const Run* baseline, const Run* candidate)
{
    const bool hasPair = baseline != nullptr && candidate != nullptr;
    if (!hasPair || !baseline->selection() || !candidate->selection()) {
        m_base.reset();
        m_candidate.reset();
        showMessage(hasPair ? (baseline->scopeError() + ' ' + candidate->scopeError()).trimmed()
                            : tr("Drop a second trace on the window to compare with it."));
    } else if (baseline->selection() != m_base || candidate->selection() != m_candidate) {
        m_base = baseline->selection();
        m_candidate = candidate->selection();
        recompare();
    }
}

void ComparePage::recompare()
{
    if (m_base && m_candidate) {
        m_job.start([base = m_base, candidate = m_candidate, by = m_chosenMatch, per = m_chosenPer](
                        const std::stop_token&) { return compare(base, candidate, by, per); },
            [this](ComparisonPtr comparison) { present(std::move(comparison)); },
            [this](const QString& message) { showMessage(message); });
    }
}

void ComparePage::present(ComparisonPtr comparison)
{
    m_next = std::move(comparison);
    m_histogram->setVisible(!m_next->base->trace->isOrdinal() || !m_next->candidate->trace->isOrdinal());
    m_match->setCurrentIndex(m_match->findData(static_cast<int>(m_next->by)));
    m_per->setCurrentIndex(m_per->findData(static_cast<int>(m_next->per)));
    m_headline->setText(sentence(headlineOf(*m_next)));
    QStringList notes{toQString(basisOf(*m_next))};
    for (const Notice& notice : m_next->diagnostics.notices()) {
        notes << sentence(notice.text());
    }
    m_notes->setText(notes.join(". ") + '.');

    // The row that was selected stays so if it is still there.
    const RowIndices selected = m_rows->view()->selectedTableRows();
    const std::vector<ComparisonRow>& rows = m_next->rows;
    const auto same = selected.empty()
        ? rows.end()
        : std::ranges::find(rows, m_shown->rows[selected.front()].key, &ComparisonRow::key);
    m_rows->setTable(comparisonTable(m_next), same != rows.end() ? static_cast<std::uint32_t>(same - rows.begin()) : 0);
}

void ComparePage::showMessage(const QString& message)
{
    m_job.cancel();
    m_next.reset();
    m_headline->clear();
    m_notes->clear();
    m_rows->setMessage(message);
}

void ComparePage::showLaunches(const RowIndices& rows)
{
    const auto launchesOf = [&](SelectionPtr Comparison::* side, ComparedLaunches ComparisonRow::* half) {
        LaunchList list{.trace = m_shown ? ((*m_shown).*side)->trace : nullptr};
        for (const std::uint32_t row : rows) {
            list.add((m_shown->rows[row].*half).launches);
        }
        list.sortIntoIssueOrder();
        return list;
    };
    LaunchList base = launchesOf(&Comparison::base, &ComparisonRow::base);
    LaunchList candidate = launchesOf(&Comparison::candidate, &ComparisonRow::candidate);
    m_histogram->setLaunches({base.launches, candidate.launches});
    m_baseLaunches->setLaunches(
        std::move(base), rows.empty() ? QString() : tr("New: the baseline has no such launches."));
    m_candidateLaunches->setLaunches(
        std::move(candidate), rows.empty() ? QString() : tr("Gone: the candidate has no such launches."));
}

} // namespace kernlane
