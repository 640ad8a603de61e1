#include "app/gui/pages/sweep_page.h"

#include "app/gui/runs/run_loading.h"
#include "model/base/text.h"
#include "model/scope/filters.h"
#include "views/charts/sweep_view.h"
#include "views/common/card.h"
#include "views/common/kept_state.h"
#include "views/common/style.h"

#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QProgressBar>
#include <QSplitter>
#include <QTimer>
#include <QToolButton>
#include <QVBoxLayout>

#include <fmt/format.h>

#include <ranges>
#include <set>

namespace kernlane {
namespace {

constexpr int progressPerRun = 1000;

enum class SweepOrder : std::uint8_t { AsOpened, ByName, ByNameReversed };

TracePtr loadForSweep(const RunRecipe& recipe, const LoadOptions& options)
{
    const LoadedRuns loaded = loadRecipes({recipe}, options);
    if (loaded.runs.empty()) {
        throw std::runtime_error(fmt::format("{}", fmt::join(loaded.errors, " ")));
    }
    return loaded.runs.front().trace;
}

} // namespace

SweepPage::SweepPage(const Report& report)
    : ReportPage(report, "sweep", tr("Runs"))
    , m_order(new QComboBox)
    , m_first(new QComboBox)
    , m_second(new QComboBox)
    , m_progress(new QProgressBar)
    , m_stopButton(makeButton(tr("Cancel")))
    , m_timer(new QTimer(this))
{
    m_order->setObjectName("sweepOrder");
    m_order->setAccessibleName(tr("Order"));
    m_order->setToolTip(tr("The first run is the baseline"));
    m_order->addItems({tr("As opened"), tr("By name"), tr("By name, reversed")});
    keepState(*m_order, "sweep/Order");
    m_table->addControl(tr("Order"), m_order);
    auto* chart = new SweepView;
    auto* lower = new QVBoxLayout(new QWidget);
    lower->setContentsMargins({});
    lower->addWidget(makePairBar());
    lower->addWidget(chart, 1);
    m_layout->addWidget(makeSummary());
    m_layout->addWidget(makeProgress());
    m_layout->addWidget(makeNotices());
    m_layout->addWidget(makeSplitter(Qt::Vertical, {{onCard(m_table), 60}, {onCard(lower->parentWidget()), 40}}), 1);
    setFocusProxy(m_table);

    m_table->setOrigin([this] {
        TableOrigin origin = m_table->resultOrigin();
        origin.seriesWords = wordsOfRuns();
        return origin;
    });
    m_table->setLongForm(tr("each run on a row"), [this](const RowIndices& rows) {
        const auto& sweep = m_table->data<SweepPtr>();
        const auto runs = static_cast<std::uint32_t>(sweep->runs.size());
        RowIndices cells;
        for (const std::uint32_t row : rows) {
            std::ranges::copy(std::views::iota(row * runs, (row + 1) * runs), std::back_inserter(cells));
        }
        return withRows(longSweepTable(sweep), cells);
    });
    connect(m_order, &QComboBox::activated, this, &SweepPage::restart);
    connect(m_table, &ReportPanel::resultChanged, this, [this, chart] {
        chart->setRows(nullptr, {});
        m_isNewResult = true;
        showResult();
    });
    connect(m_table, &TablePanel::rowsSelected, this, [this, chart](const RowIndices& rows) {
        const auto& sweep = m_table->data<SweepPtr>();
        chart->setRows(sweep, rows);
        if (const Maybe<std::uint32_t> onset
            = sweep && !rows.empty() ? sweep->rows[rows.front()].onset : std::nullopt) {
            m_first->setCurrentIndex(static_cast<int>(*onset) - 1);
            m_second->setCurrentIndex(static_cast<int>(*onset));
            // A click selects a row too, and the cell must not move from under the pointer.
            if (m_isNewResult) {
                const std::size_t run = std::min<std::size_t>(*onset + 1, sweep->runs.size() - 1);
                TableView& view = *m_table->view();
                view.scrollTo(view.model()->index(0, static_cast<int>(m_table->result().keyColumns.size() + run)));
            }
        }
        m_isNewResult = m_isNewResult && rows.empty();
    });
    connect(chart, &SweepView::rowClicked, this, [this](std::uint32_t run) {
        if (static_cast<int>(run) != m_second->currentIndex()) {
            m_first->setCurrentIndex(m_second->currentIndex());
            m_second->setCurrentIndex(static_cast<int>(run));
        }
    });
    connect(m_table, &TablePanel::rowMenuOpening, this, &SweepPage::addRowActions);
    connect(m_table, &TablePanel::rowActivated, this, [this] {
        const int run
            = m_table->view()->currentIndex().column() - static_cast<int>(m_table->result().keyColumns.size());
        run > 0 ? compare(0, run) : compare(m_first->currentIndex(), m_second->currentIndex());
    });
}

QWidget* SweepPage::makePairBar()
{
    QToolButton* button = makeButton(tr("Open in Compare"));
    button->setObjectName("compareColumns");
    m_first->setObjectName("sweepA");
    m_first->setAccessibleName(tr("Baseline to compare"));
    m_second->setObjectName("sweepB");
    m_second->setAccessibleName(tr("Candidate to compare"));
    auto* bar = new QHBoxLayout(new QWidget);
    bar->setContentsMargins({});
    bar->addWidget(makeLabel(tr("Across the runs"), TypeRole::Strong), 1);
    for (const auto& [letter, box] : {std::pair("A", m_first), {"B", m_second}}) {
        box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        box->setMaximumWidth(controlHeight() * 9);
        bar->addWidget(makeLabel(letter, TypeRole::Body, mutedColour));
        bar->addWidget(box);
        connect(box, &QComboBox::currentIndexChanged, button,
            [this, button] { button->setEnabled(m_first->currentIndex() != m_second->currentIndex()); });
    }
    bar->addWidget(button);
    button->setEnabled(false);
    connect(
        button, &QToolButton::clicked, this, [this] { compare(m_first->currentIndex(), m_second->currentIndex()); });
    return bar->parentWidget();
}

QWidget* SweepPage::makeProgress()
{
    auto* bar = new QHBoxLayout(new QWidget);
    bar->setContentsMargins({});
    bar->addWidget(m_progress, 1);
    bar->addWidget(m_stopButton);
    m_stopButton->setObjectName("stopSweep");
    m_timer->setInterval(200);
    connect(m_table, &ReportPanel::started, m_timer, qOverload<>(&QTimer::start));
    connect(m_timer, &QTimer::timeout, this, [this] {
        m_progress->setValue(*m_done);
        m_progress->setFormat(tr("Run %1 of %2").arg(*m_done / progressPerRun + 1).arg(m_members.size()));
        m_stopButton->setText(tr("Cancel"));
        m_progress->parentWidget()->show();
    });
    connect(m_stopButton, &QToolButton::clicked, this, [this] {
        if (!m_timer->isActive()) {
            restart();
            return;
        }
        m_table->setSeries({}, tr("The sweep was cancelled."));
        m_stopButton->setText(tr("Start again"));
        m_progress->parentWidget()->show();
    });
    return bar->parentWidget();
}

void SweepPage::showRuns(const PageRuns& runs)
{
    // The result stays while the page is hidden, since it holds no run and may have taken minutes.
    if (runs.active == nullptr) {
        return;
    }
    std::vector<Member> members;
    members.reserve(runs.swept.size());
    for (const auto& [recipe, open] : runs.swept) {
        const bool hasOwnName = open != nullptr
            && (recipe.name.empty() || !open->state().label.isEmpty() || recipe.name == open->trace()->name());
        members.push_back(
            {hasOwnName ? open->name().toStdString() : recipe.name, recipe, open != nullptr ? open->trace() : nullptr});
    }
    // A run of the list that has been opened since is still the same run.
    const auto isSame = [](const Member& now, const Member& before) {
        const bool wasOpen = before.open.owner_before(std::weak_ptr<const Trace>())
            || std::weak_ptr<const Trace>().owner_before(before.open);
        return now.name == before.name && (!wasOpen || now.open.expired() || now.open.lock() == before.open.lock());
    };
    const TracePtr scoped = m_scopedTrace.lock();
    const bool hasSameScope
        = runs.active->scope() == (scoped ? carryOverSteps(m_scope, *scoped, *runs.active->trace()) : m_scope);
    const bool isUnchanged = hasSameScope && std::ranges::equal(members, m_members, isSame);
    m_members = std::move(members);
    if (!isUnchanged) {
        m_scope = runs.active->scope();
        m_scopedTrace = runs.active->trace();
        restart();
    }
}

std::vector<SweepPage::Member> SweepPage::orderedMembers() const
{
    std::vector<Member> members = m_members;
    const auto order = static_cast<SweepOrder>(m_order->currentIndex());
    if (order != SweepOrder::AsOpened) {
        std::ranges::stable_sort(members, naturallyBefore, &Member::name);
    }
    if (order == SweepOrder::ByNameReversed) {
        std::ranges::reverse(members);
    }
    return members;
}

std::vector<std::string> SweepPage::wordsOfRuns() const
{
    std::vector<std::string> words;
    for (const Member& member : orderedMembers()) {
        const std::vector<RunInput>& inputs = member.recipe.inputs;
        if (inputs.size() != 1 || inputs.front().isExample() || inputs.front().holdsOtherRuns
            || member.recipe.choices != m_members.front().recipe.choices) {
            return {};
        }
        words.push_back(inputs.front().path.string());
    }
    if (!words.empty()) {
        std::ranges::copy(flagsOfScope(m_scope), std::back_inserter(words));
        std::ranges::copy(m_members.front().recipe.choices.flags(), std::back_inserter(words));
    }
    return words;
}

void SweepPage::restart()
{
    const std::vector<Member> members = orderedMembers();
    std::vector<std::string> names;
    std::ranges::transform(members, std::back_inserter(names), &Member::name);
    const bool areDistinct = std::set(names.begin(), names.end()).size() == names.size();
    names = areDistinct ? names : distinctRunNames(names);
    m_done = std::make_shared<std::atomic<int>>();
    m_progress->setMaximum(static_cast<int>(members.size()) * progressPerRun);
    std::vector<SeriesRun> series;
    for (const Member& member : members) {
        const auto load = [member, start = static_cast<int>(series.size()) * progressPerRun, done = m_done,
                              base = m_loadOptions, scope = m_scope, scoped = m_scopedTrace](
                              const Needs& needs, const Selection*, const std::stop_token& stop) {
            *done = start;
            LoadOptions options = base;
            options.read.needs = needsWithScope(needs, scope);
            options.read.stop = stop;
            options.onProgress = [&](const LoadProgress& progress) {
                *done = start
                    + static_cast<int>(std::min<std::uint64_t>(progressPerRun - 1,
                        progressPerRun * progress.bytesRead / std::max<std::uint64_t>(progress.totalBytes, 1)));
            };
            TracePtr trace = member.open.lock();
            trace = trace ? trace : loadForSweep(member.recipe, options);
            const TracePtr from = scoped.lock();
            return select(trace, from ? carryOverSteps(scope, *from, *trace) : scope, stop);
        };
        series.push_back({names[series.size()], load});
    }
    m_table->setSeries(std::move(series));
}

void SweepPage::showResult()
{
    m_timer->stop();
    m_progress->parentWidget()->hide();
    const auto& sweep = m_table->data<SweepPtr>();
    for (QComboBox* box : {m_first, m_second}) {
        box->clear();
        for (const std::string& name : sweep ? shortRunNames(*sweep) : std::vector<std::string>()) {
            box->addItem(displayText(name));
        }
    }
    m_second->setCurrentIndex(m_second->count() - 1);
}

void SweepPage::compare(int baseline, int candidate)
{
    const std::vector<Member> members = orderedMembers();
    if (baseline != candidate && std::min(baseline, candidate) >= 0) {
        Q_EMIT comparisonRequested(members.at(baseline).recipe, members.at(candidate).recipe, m_scope);
    }
}

void SweepPage::addRowActions(QMenu* menu, std::uint32_t /*row*/)
{
    const int run = m_table->view()->currentIndex().column() - static_cast<int>(m_table->result().keyColumns.size());
    if (run > 0) {
        menu->addAction(tr("Compare this run with the baseline"), this, [this, run] { compare(0, run); });
        menu->addAction(tr("Compare this run with the one before"), this, [this, run] { compare(run - 1, run); });
    }
}

} // namespace kernlane
