#include "app/gui/run_set.h"

#include "views/look.h"

namespace kernlane {

bool RunOrigin::isCurrentCopyOf(const std::filesystem::path& input) const
{
    // A folder can have gained files, which only reading it again would show.
    std::error_code ignored;
    return std::ranges::count(inputs, input) > 0 && !std::filesystem::is_directory(input, ignored)
        && std::ranges::all_of(filesRead,
            [&](const auto& file) { return std::filesystem::last_write_time(file.first, ignored) == file.second; });
}

Run::Run(TracePtr trace, RunOrigin origin, QObject* parent)
    : QObject(parent)
    , m_trace(std::move(trace))
    , m_origin(std::move(origin))
{
    resolveScope();
}

QString Run::name() const { return displayText(m_trace->name()); }

std::vector<Notice> Run::notices() const
{
    std::vector<Notice> all = m_trace->notices();
    if (m_selection) {
        std::ranges::copy(m_selection->diagnostics.notices(), std::back_inserter(all));
    }
    std::ranges::copy(m_origin.skipped, std::back_inserter(all));
    return all;
}

bool Run::hasWarnings() const { return std::ranges::count(notices(), Severity::Warning, &Notice::severity) > 0; }

void Run::setScope(const Scope& scope)
{
    if (scope != m_scope) {
        m_scope = scope;
        resolveScope();
        Q_EMIT changed();
    }
}

void Run::setMarks(std::vector<UserMark> marks)
{
    m_marks = std::move(marks);
    std::ranges::stable_sort(m_marks, {}, [](const UserMark& mark) { return mark.time.begin; });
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
        [trace = m_trace, scope = m_scope](const std::stop_token&) {
            const SelectionPtr selection = select(trace, scope);
            return std::pair(selection, toQString(summaryOf(*selection)));
        },
        [finish](const std::pair<SelectionPtr, QString>& result) { finish(result.first, result.second, {}); },
        [finish](const QString& error) { finish(nullptr, {}, error); });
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
    }
    return paths;
}

Run* RunSet::add(TracePtr trace, RunOrigin origin)
{
    Run* run = m_runs.emplace_back(new Run(std::move(trace), std::move(origin), this));
    connect(run, &Run::changed, this, &RunSet::changed);
    fillMarks();
    return run;
}

void RunSet::close(Run* run)
{
    std::erase(m_runs, run);
    for (Run** mark : {&m_active, &m_baseline, &m_candidate}) {
        *mark = *mark == run ? nullptr : *mark;
    }
    delete run;
    fillMarks();
}

void RunSet::replace(Run* old, Run* run)
{
    std::erase(m_runs, run);
    std::ranges::replace(m_runs, old, run);
    for (Run** mark : {&m_active, &m_baseline, &m_candidate}) {
        *mark = *mark == run ? nullptr : *mark;
        *mark = *mark == old ? run : *mark;
    }
    close(old);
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
    fillMarks();
}

void RunSet::markCandidate(Run* run)
{
    m_baseline = run == m_baseline ? m_candidate : m_baseline;
    m_candidate = run;
    fillMarks();
}

void RunSet::fillMarks()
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
