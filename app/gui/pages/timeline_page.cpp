#include "app/gui/pages/timeline_page.h"

#include "app/gui/common/dialogs.h"
#include "app/gui/pages/timeline_options.h"
#include "model/base/text.h"
#include "model/scope/launch_ranges.h"
#include "model/table/kernel_labels.h"
#include "views/common/card.h"
#include "views/common/elided_label.h"
#include "views/common/icons.h"
#include "views/common/kept_state.h"
#include "views/common/style.h"
#include "views/table/table_panel.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QShortcut>
#include <QSplitter>
#include <QToolButton>

namespace kernlane {
namespace {

/// Moves an edge of the scope to `signpost`, or to `time` if there is no signpost. An edge never has both.
Scope withEdgeAt(Scope scope, const Trace& trace, ScopeEdge edge, Picoseconds time, std::optional<SignpostRef> signpost)
{
    const bool isStart = edge == ScopeEdge::Start;
    const TimeRange open = parseTimeRange("0ns..");
    TimeRange range = scope.range.value_or(open);
    (isStart ? scope.start : scope.stop) = signpost ? signpostReference(trace, *signpost) : "";
    const auto end = isStart ? &TimeRange::begin : &TimeRange::end;
    const bool isInside = time > Picoseconds::zero() && time < trace.span();
    range.*end = signpost || !isInside ? open.*end : time;
    scope.range = range == open || range.length() <= Picoseconds::zero() ? std::nullopt : std::optional(range);
    return scope;
}

} // namespace

TimelinePage::TimelinePage(RunSet& runs)
    : m_runs(runs)
    , m_search(new QLineEdit)
    , m_matchCount(new ElidedLabel)
    , m_trackFilter(new QLineEdit)
    , m_stacked(new QCheckBox(tr("A above B")))
    , m_totals(new TablePanel("range-totals", tr("Measured range")))
{
    auto* views = new QWidget;
    auto* viewLayout = new QVBoxLayout(views);
    viewLayout->setContentsMargins({});
    viewLayout->setSpacing(space::small);
    viewLayout->addLayout(makeBar());
    for (Pane& pane : m_panes) {
        pane.title = makeTextLabel();
        pane.title->setFont(fontOf(TypeRole::Strong));
        pane.view = new TimelineView;
        viewLayout->addWidget(pane.title);
        viewLayout->addWidget(pane.view, 1);
        connectPane(pane);
    }
    QToolButton* useAsScope = makeButton(tr("Use as scope"));
    connect(useAsScope, &QToolButton::clicked, this, [this] {
        if (const std::optional<TimeRange> time = view()->scene()->measured()) {
            Q_EMIT view()->scopeRangeChosen(*time);
        }
    });
    m_totals->addControl({}, useAsScope);
    m_totals->hide();

    auto* layout = new QVBoxLayout(this);
    layout->addWidget(makeSplitter(Qt::Vertical, {{onCard(views), 70}, {onCard(m_totals), 30}}), 1);

    keepState(*m_trackFilter, "timeline/Filter tracks");
    keepState(*m_stacked, "timeline/A above B");
    connect(&runs, &RunSet::viewportsRequested, this, &TimelinePage::storeViewports);
    connect(&runs, &RunSet::viewportRestored, this, [this](const Run* run) {
        for (const Pane& pane : m_panes) {
            if (pane.trace == run->trace()) {
                restoreViewport(*pane.view, run->state().viewport);
            }
        }
    });
}

QLayout* TimelinePage::makeBar()
{
    const auto setUp = [&](QLineEdit* edit, const char* name, const QString& purpose, int width) {
        edit->setObjectName(name);
        edit->setPlaceholderText(purpose);
        edit->setAccessibleName(purpose);
        edit->setClearButtonEnabled(true);
        edit->setMaximumWidth(controlHeight() * width);
    };
    setUp(m_trackFilter, "trackFilter", tr("Filter tracks"), 6);
    setUp(m_search, "sliceSearch", tr("Find events"), 10);
    m_search->setToolTip(tr("Text, or /a regular expression/. Enter and Shift+Enter step through the matches."));
    m_matchCount->setObjectName("matchCount");
    setTextColour(*m_matchCount, mutedColour);
    QToolButton* viewButton = makeButton(tr("View…"));
    viewButton->setToolTip(tr("Colours, idle time, flows and what the search covers"));
    m_options = new TimelineOptions(*viewButton);
    auto* bar = new QHBoxLayout;
    bar->addWidget(m_trackFilter, 2);
    bar->addWidget(m_search, 3);
    bar->addWidget(m_matchCount, 3);
    bar->addWidget(m_stacked);
    bar->addWidget(viewButton);

    const auto addButton
        = [&](const QString& text, const QString& help, void (TimelineView::*action)(), std::optional<Icon> icon = {}) {
              QToolButton* button = makeButton(text);
              if (icon) {
                  button->setIcon(iconOf(*icon));
                  button->setToolButtonStyle(Qt::ToolButtonIconOnly);
              }
              button->setToolTip(help);
              button->setFocusPolicy(Qt::TabFocus); // A click leaves the keyboard focus on the timeline.
              connect(button, &QToolButton::clicked, this, [this, action] { (view()->*action)(); });
              bar->addWidget(button);
          };
    addButton(tr("Back"), tr("Previous view (Backspace)"), &TimelineView::goBack, Icon::Left);
    addButton(tr("Forward"), tr("Next view (Shift+Backspace)"), &TimelineView::goForward, Icon::Right);
    addButton(tr("Fit scope"), tr("Fit the scope (0)"), &TimelineView::fitScope);
    addButton(tr("Fit all"), tr("Fit the whole trace (Home)"), &TimelineView::fitTrace);

    connect(viewButton, &QToolButton::clicked, this, [this] { m_options->openFor(*view()->scene()); });
    connect(m_options, &TimelineOptions::idleCollapsed, this,
        [this](bool isOn) { view()->changeScene([isOn](TimelineScene& scene) { scene.collapseIdle(isOn); }); });
    connect(m_options, &TimelineOptions::drawingChanged, this, &TimelinePage::refresh);
    connect(m_options, &TimelineOptions::searchChanged, this, &TimelinePage::search);
    connect(m_trackFilter, &QLineEdit::textChanged, this, &TimelinePage::refresh);
    connect(m_search, &QLineEdit::textChanged, this, &TimelinePage::search);
    connect(m_stacked, &QCheckBox::toggled, this, &TimelinePage::stackingChanged);
    connect(m_search, &QLineEdit::returnPressed, this, [this] { view()->choose(view()->scene()->nextMatch(1)); });
    connect(new QShortcut(Qt::SHIFT | Qt::Key_Return, m_search, nullptr, nullptr, Qt::WidgetShortcut),
        &QShortcut::activated, this, [this] { view()->choose(view()->scene()->nextMatch(-1)); });
    return bar;
}

void TimelinePage::connectPane(Pane& pane)
{
    // Any action in a pane activates that pane's run.
    const auto activated = [this, &pane] {
        Run* run = m_runs.find(pane.trace.get());
        m_runs.activate(run);
        return run;
    };
    const TimelineView* view = pane.view;
    connect(view, &TimelineView::sliceSelected, this, [this, activated](SliceRef slice) {
        activated();
        showMatchCount();
        Q_EMIT sliceSelected(slice);
    });
    connect(view, &TimelineView::signpostSelected, this, [this, activated](SignpostRef signpost) {
        activated();
        Q_EMIT signpostSelected(signpost);
    });
    connect(view, &TimelineView::signpostMenuOpening, this, [this, activated](QMenu* menu, SignpostRef signpost) {
        activated();
        Q_EMIT signpostMenuOpening(menu, signpost);
    });
    connect(view, &TimelineView::trackMenuOpening, this,
        [this, activated](QMenu* menu, std::uint32_t source, std::uint32_t group, TrackId track) {
            addLaunchesAction(*menu, *activated(), {source, track}, group);
        });
    connect(view, &TimelineView::selectionCleared, this, [this] { highlightKernel({}, {}, {}); });
    connect(view, &TimelineView::measured, this,
        [this, activated](std::optional<TimeRange> time, const std::vector<TrackRef>& tracks) {
            showTotals(activated()->trace(), time, tracks);
        });
    connect(view, &TimelineView::scopeEdgeMoved, this,
        [activated](ScopeEdge edge, Picoseconds time, std::optional<SignpostRef> signpost) {
            Run* run = activated();
            run->setScope(withEdgeAt(run->scope(), *run->trace(), edge, time, signpost));
        });
    connect(view, &TimelineView::scopeRangeChosen, this, [activated](TimeRange time) {
        Run* run = activated();
        Scope scope = run->scope();
        scope.range = {std::max(time.begin, Picoseconds::zero()),
            std::max(time.end, std::max(time.begin, Picoseconds::zero()) + Picoseconds(1))};
        if (!run->trace()->isOrdinal()) {
            run->setScope(scope);
        }
    });
    connect(view, &TimelineView::markRequested, this, [this, &pane](TimeRange time) { askForMark(pane.trace, time); });
    connect(view, &TimelineView::markRemovalRequested, this, [activated](std::size_t index) {
        Run* run = activated();
        std::vector<UserMark> marks = run->marks();
        marks.erase(marks.begin() + static_cast<std::ptrdiff_t>(index));
        run->setMarks(std::move(marks));
    });
    connect(view, &TimelineView::moved, this, [this, &pane](const Viewport& viewport) {
        const Pane& other = m_panes.at(&pane == m_panes.data() ? 1 : 0);
        if (isStacked()) {
            other.view->follow(viewport.shifted(pane.anchor - other.anchor));
        }
    });
}

void TimelinePage::refresh()
{
    m_stacked->setVisible(m_runs.hasPair());
    const std::array<const Run*, 2> runs{
        isStacked() ? m_runs.baseline() : m_runs.active(), isStacked() ? m_runs.candidate() : nullptr};
    const auto traceOf = [](const Run* run) { return run != nullptr ? run->trace() : nullptr; };
    const bool hasOtherTraces = !std::ranges::equal(runs, m_panes, {}, traceOf, &Pane::trace);
    if (hasOtherTraces) {
        storeViewports();
    }
    for (std::size_t index = 0; index < runs.size(); ++index) {
        Pane& pane = m_panes.at(index);
        const Run* run = runs.at(index);
        const bool isNew = std::exchange(pane.trace, traceOf(run)) != pane.trace;
        pane.view->setVisible(index == 0 || isStacked());
        pane.title->setVisible(isStacked());
        pane.view->setContent(pane.trace, run != nullptr ? run->selection() : nullptr);
        if (run != nullptr) {
            pane.title->setText(QStringLiteral("%1  %2").arg(index == 0 ? tr("A") : tr("B"), run->name()));
            pane.view->changeScene([&](TimelineScene& scene) {
                scene.setMarks(run->marks());
                scene.filterTracks(m_trackFilter->text().toStdString());
                scene.requireLinearAxis(isStacked());
                m_options->applyTo(scene);
            });
            if (isNew) {
                restoreViewport(*pane.view, run->state().viewport);
            }
        }
    }
    setFocusProxy(view());
    align();
    if (hasOtherTraces) {
        showTotals(nullptr, std::nullopt, {});
        search();
    }
}

TimelineView* TimelinePage::view() const
{
    return m_panes.at(isStacked() && m_runs.active() == m_runs.candidate() ? 1 : 0).view;
}

bool TimelinePage::isStacked() const
{
    return m_stacked->isChecked() && m_runs.hasPair()
        && (m_runs.active() == m_runs.baseline() || m_runs.active() == m_runs.candidate());
}

void TimelinePage::highlightSlices(const std::string& title, std::vector<SliceRef> slices, Run* run)
{
    highlightKernel(title, {}, {run});
    m_traceOfSlices = run->trace();
    m_slices = std::move(slices);
    search();
}

void TimelinePage::highlightKernel(
    const std::string& kernel, const std::string& shape, const std::vector<QPointer<Run>>& runs)
{
    m_traceOfSlices.reset();
    m_slices.clear();
    const bool hasOtherRuns = std::exchange(m_highlightedRuns, runs) != runs;
    if (std::exchange(m_kernel, {kernel, shape}) != m_kernel || hasOtherRuns || !m_search->text().isEmpty()) {
        const QSignalBlocker blocker(m_search);
        m_search->clear();
        search();
    }
}

void TimelinePage::addLaunchesAction(QMenu& menu, const Run& run, TrackRef track, std::uint32_t group)
{
    const Source& source = run.trace()->source(track.source);
    const std::string name = source.trackGroups[group].name + '/' + source.tracks[track.track].name;
    const bool isChosen = std::ranges::count(run.origin().choices.launchesFrom, name) > 0;
    if (isChosen || (!source.isOrdinal && !source.tracks[track.track].lanes.empty())) {
        QAction* action = menu.addAction(
            tr("Count all its slices as launches"), this, [this, name] { Q_EMIT launchesFromToggled(name); });
        action->setCheckable(true);
        action->setChecked(isChosen);
    }
}

void TimelinePage::focusSearch()
{
    m_search->setFocus();
    m_search->selectAll();
}

void TimelinePage::askForMark(const TracePtr& trace, TimeRange time)
{
    Run* run = m_runs.find(trace.get());
    const QInputDialog* dialog = askForName(this, tr("Add a signpost"), tr("mark %1").arg(run->marks().size() + 1));
    connect(dialog, &QInputDialog::textValueSelected, run, [run, time](const QString& name) {
        std::vector<UserMark> marks = run->marks();
        marks.push_back({name.toStdString(), time});
        run->setMarks(std::move(marks));
    });
}

void TimelinePage::storeViewports()
{
    for (const Pane& pane : m_panes) {
        if (Run* run = m_runs.find(pane.trace.get())) {
            run->storeViewport(saveViewport(*pane.view));
        }
    }
}

void TimelinePage::align()
{
    auto& [upper, lower] = m_panes;
    if (!isStacked()) {
        upper.view->setExtraBounds(std::nullopt);
        return;
    }
    for (Pane& pane : m_panes) {
        pane.anchor = pane.view->scene()->scopeEdges().begin;
    }
    const auto boundsOf = [](const Pane& pane, const Pane& seenFrom) {
        const TimeRange bounds = pane.view->scene()->bounds();
        return TimeRange{bounds.begin - pane.anchor + seenFrom.anchor, bounds.end - pane.anchor + seenFrom.anchor};
    };
    upper.view->setExtraBounds(boundsOf(lower, upper));
    lower.view->setExtraBounds(boundsOf(upper, lower));
    layout()->activate();
    lower.view->follow(Viewport::showing(upper.view->timeOnShow(), lower.view->frame().timeWidth())
            .shifted(upper.anchor - lower.anchor));
}

void TimelinePage::search()
{
    const std::string pattern = m_search->text().toStdString();
    const auto highlights = [this](const Pane& pane) {
        return pane.trace && std::ranges::count(stillOpen(m_highlightedRuns), m_runs.find(pane.trace.get())) > 0;
    };
    const bool isHighlighted = std::ranges::any_of(m_panes, highlights);
    m_search->setPlaceholderText(isHighlighted ? displayText(shortKernelName(m_kernel.first)) : tr("Find events"));
    for (Pane& pane : m_panes) {
        pane.search.cancel();
        pane.view->changeScene([](TimelineScene& scene) { scene.setMatches(nullptr); });
        if (!pane.trace || (pattern.empty() && !highlights(pane))) {
            continue;
        }
        pane.search.start(
            [trace = pane.trace, pattern, kernel = m_kernel, where = m_options->searchIn(),
                slices = m_traceOfSlices.lock() == pane.trace ? std::optional(m_slices) : std::nullopt](
                const std::stop_token& stop) {
                if (pattern.empty() && slices) {
                    return slicesAmong(trace, *slices);
                }
                return pattern.empty() ? slicesOfKernel(trace, kernel.first, kernel.second)
                                       : searchSlices(trace, pattern, where, stop);
            },
            [this, &pane](const SliceMatchesPtr& matches) {
                pane.view->changeScene([&](TimelineScene& scene) { scene.setMatches(matches); });
                showMatchCount();
            },
            [this](const QString& message) { m_matchCount->setFullText(message); });
    }
    m_matchCount->setFullText(!pattern.empty() || isHighlighted ? tr("Searching…") : QString());
}

void TimelinePage::showMatchCount()
{
    const TimelineScene* scene = view()->scene();
    if (scene == nullptr || !scene->matches()) {
        m_matchCount->setFullText({});
        return;
    }
    const std::size_t count = scene->matches()->slices.size();
    const QString all = toQString(m_search->text().isEmpty() && m_slices.empty() ? counted(count, "launch", "launches")
                                                                                 : counted(count, "match", "matches"));
    const std::optional<std::size_t> index = scene->selectedMatchIndex();
    m_matchCount->setFullText(index ? tr("%1 of %2").arg(toQString(countText(*index + 1)), all) : all);
}

void TimelinePage::showTotals(const TracePtr& trace, std::optional<TimeRange> time, const std::vector<TrackRef>& tracks)
{
    m_totalsJob.cancel();
    m_totals->setMessage({});
    m_totals->setVisible(time.has_value());
    if (time) {
        m_totals->setTitle(tr("%1 on %2")
                .arg(toQString(view()->scene()->lengthText(*time)),
                    toQString(counted(tracks.size(), "track", "tracks"))));
        m_totalsJob.start([trace, range = *time, tracks](
                              const std::stop_token& stop) { return totalsWithin(trace, range, tracks, stop); },
            [this](Table table) { m_totals->setTable(std::move(table)); },
            [this](const QString& message) { m_totals->setMessage(message); });
    }
}

} // namespace kernlane
