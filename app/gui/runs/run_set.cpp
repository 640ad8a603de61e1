#include "app/gui/runs/run_set.h"

#include "model/trace/run_names.h"
#include "views/common/qt_text.h"

namespace kernlane {
namespace {

/// Adds the signposts of `from` that `marks` lacks, shifted to the clock of `to`, which may start at another time.
void addMarksOf(const Run& from, const Trace& to, std::vector<UserMark>& marks)
{
    Picoseconds shift{};
    for (std::uint32_t index = 0; index < to.sourceCount(); ++index) {
        const std::vector<Source>& sources = from.trace()->sources();
        if (const auto same = std::ranges::find(sources, to.source(index).name, &Source::name); same != sources.end()) {
            shift = to.offset(index) - from.trace()->offset(static_cast<std::uint32_t>(same - sources.begin()));
            break;
        }
    }
    for (const UserMark& mark : from.marks()) {
        if (const UserMark moved{mark.name, {mark.time.begin + shift, mark.time.end + shift}};
            std::ranges::count(marks, moved) == 0) {
            marks.push_back(moved);
        }
    }
}

RunState regroupedState(const std::vector<Run*>& old, const Trace& trace)
{
    RunState state{.scope = old.front()->scope()};
    state.scope.range.reset();
    state.scope.ranks.clear();
    state.scope.devices.clear();
    for (const Run* run : old) {
        addMarksOf(*run, trace, state.marks);
    }
    return state;
}

} // namespace

Run::Run(TracePtr trace, RunOrigin origin, QObject* parent)
    : QObject(parent)
    , m_trace(std::move(trace))
    , m_origin(std::move(origin))
{
    resolveScope();
}

QString Run::name() const
{
    if (!m_state.label.isEmpty()) {
        return displayText(m_state.label.toStdString());
    }
    std::vector<const Trace*> all{m_trace.get()};
    for (const Run* run : parent()->findChildren<Run*>(Qt::FindDirectChildrenOnly)) {
        all.push_back(run->trace().get());
    }
    return displayText(distinctName(*m_trace, all));
}

void Run::setLabel(const QString& label)
{
    m_state.label = label.trimmed();
    Q_EMIT changed();
}

void Run::setState(RunState state)
{
    m_state.label = state.label;
    setScope(state.scope);
    setMarks(std::move(state.marks));
    m_state.viewport = std::move(state.viewport);
    Q_EMIT viewportRestored();
}

std::vector<Notice> Run::notices() const
{
    std::vector<Notice> all = m_trace->notices();
    if (m_selection) {
        std::ranges::copy(m_selection->diagnostics.notices(), std::back_inserter(all));
    }
    std::ranges::copy(m_origin.notices, std::back_inserter(all));
    return all;
}

void Run::setScope(const Scope& scope)
{
    if (scope != m_state.scope) {
        m_state.scope = scope;
        resolveScope();
        Q_EMIT changed();
    }
}

void Run::setMarks(std::vector<UserMark> marks)
{
    m_state.marks = std::move(marks);
    std::ranges::stable_sort(m_state.marks, {}, [](const UserMark& mark) { return mark.time.begin; });
    Q_EMIT changed();
}

void Run::resolveScope()
{
    const auto finish = [this](SelectionPtr selection, const QString& summary, const QString& error) {
        m_selection = std::move(selection);
        m_summary = summary;
        m_scopeError = error;
        Q_EMIT changed();
    };
    m_job.start(
        [trace = m_trace, scope = m_state.scope](const std::stop_token& stop) {
            const SelectionPtr selection = select(trace, scope, stop);
            return std::pair(selection, toQString(summaryOf(*selection)));
        },
        [finish](const std::pair<SelectionPtr, QString>& result) { finish(result.first, result.second, {}); },
        [finish](const QString& error) { finish(nullptr, {}, error); });
}

std::vector<Run*> stillOpen(const std::vector<QPointer<Run>>& runs)
{
    std::vector<Run*> open(runs.begin(), runs.end());
    std::erase(open, nullptr);
    return open;
}

Run* RunSet::find(const Trace* trace) const
{
    const auto found = std::ranges::find(m_runs, trace, [](const Run* run) { return run->trace().get(); });
    return found != m_runs.end() ? *found : nullptr;
}

std::vector<std::filesystem::path> RunSet::filesRead() const
{
    std::vector<std::filesystem::path> paths;
    for (const Run* run : m_runs) {
        for (const auto& [path, modified] : run->origin().filesRead) {
            paths.push_back(path);
        }
        std::ranges::copy(run->origin().filesToKeep, std::back_inserter(paths));
    }
    for (const RunRecipe& recipe : m_sweepList) {
        std::ranges::transform(recipe.inputs, std::back_inserter(paths), &RunInput::path);
    }
    return paths;
}

std::vector<SweptRun> RunSet::swept() const
{
    const auto covers = [](const RunInput& listed, const RunInput& read) {
        return listed.path == read.path && (listed.members.empty() || listed.members == read.members);
    };
    std::vector<Run*> others = m_runs;
    std::vector<SweptRun> runs;
    for (const RunRecipe& recipe : m_sweepList) {
        const auto open = std::ranges::find_if(
            others, [&](const Run* run) { return std::ranges::equal(recipe.inputs, run->origin().inputs, covers); });
        runs.push_back({recipe, open != others.end() ? *open : nullptr});
        std::erase(others, runs.back().open);
    }
    std::ranges::transform(others, std::back_inserter(runs), [](Run* run) { return SweptRun{run->recipe(), run}; });
    return runs;
}

void RunSet::setSweepList(std::vector<RunRecipe> recipes)
{
    m_sweepList = std::move(recipes);
    Q_EMIT changed();
}

Run* RunSet::add(TracePtr trace, RunOrigin origin)
{
    Run* run = m_runs.emplace_back(new Run(std::move(trace), std::move(origin), this));
    connect(run, &Run::changed, this, &RunSet::changed);
    connect(run, &Run::viewportRestored, this, [this, run] { Q_EMIT viewportRestored(run); });
    fillVacantRoles();
    return run;
}

void RunSet::close(Run* run)
{
    std::erase(m_runs, run);
    for (Run** role : {&m_active, &m_baseline, &m_candidate}) {
        *role = *role == run ? nullptr : *role;
    }
    delete run;
    m_sweepList.resize(m_runs.empty() ? 0 : m_sweepList.size());
    fillVacantRoles();
    Q_EMIT closed();
}

void RunSet::replace(const std::vector<Run*>& old, const std::vector<Run*>& runs)
{
    Q_EMIT viewportsRequested();
    for (Run* run : runs) {
        run->setState(old.size() == runs.size() ? old.front()->state() : regroupedState(old, *run->trace()));
        std::erase(m_runs, run);
    }
    m_runs.insert(std::ranges::find(m_runs, old.front()), runs.begin(), runs.end());
    std::erase_if(m_runs, [&](Run* run) { return std::ranges::count(old, run) > 0; });
    for (Run** role : {&m_active, &m_baseline, &m_candidate}) {
        *role = std::ranges::count(runs, *role) > 0 ? nullptr : *role;
        *role = std::ranges::count(old, *role) > 0 ? runs.front() : *role;
    }
    m_candidate = m_candidate == m_baseline ? nullptr : m_candidate;
    qDeleteAll(old);
    fillVacantRoles();
    Q_EMIT closed();
}

void RunSet::activate(Run* run)
{
    if (std::exchange(m_active, run) != run) {
        Q_EMIT changed();
    }
}

void RunSet::markBaseline(Run* run)
{
    m_candidate = run == m_candidate ? m_baseline : m_candidate;
    m_baseline = run;
    fillVacantRoles();
}

void RunSet::markCandidate(Run* run)
{
    m_baseline = run == m_baseline ? m_candidate : m_baseline;
    m_candidate = run;
    fillVacantRoles();
}

void RunSet::fillVacantRoles()
{
    for (Run* run : m_runs) {
        m_active = m_active == nullptr ? run : m_active;
        if (run != m_baseline && run != m_candidate && !hasPair()) {
            (m_baseline == nullptr ? m_baseline : m_candidate) = run;
        }
    }
    Q_EMIT changed();
}

} // namespace kernlane
