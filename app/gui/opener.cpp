#include "app/gui/opener.h"

#include "views/look.h"

#include <QPointer>
#include <QResource>

namespace kernlane {
namespace {

Input inputAt(const std::filesystem::path& path)
{
    std::error_code error;
    const std::filesystem::path absolute = std::filesystem::absolute(path, error).lexically_normal();
    if (error) {
        return {path};
    }
    return {absolute.has_filename() ? absolute : absolute.parent_path()};
}

std::vector<Input> inputsAt(const std::vector<std::filesystem::path>& paths)
{
    std::vector<Input> inputs;
    std::ranges::transform(paths, std::back_inserter(inputs), inputAt);
    return inputs;
}

std::vector<Input> demoInput(const QString& side)
{
    const QResource resource(QStringLiteral(":/demo/%1.json.gz").arg(side));
    return {{Opener::tr("%1 (synthetic)").arg(side).toStdString(),
        std::string_view(reinterpret_cast<const char*>(resource.data()), resource.size())}};
}

} // namespace

Opener::Opener(RunSet& runs, LoadQueue& queue, QObject* parent)
    : QObject(parent)
    , m_runs(runs)
    , m_queue(queue)
{
}

void Opener::open(const OpenRequest& request)
{
    const auto presentLoaded = [this, request](LoadedRuns loaded) { present(adopt(std::move(loaded)), request); };
    if (request.opensDemo) {
        m_queue.enqueue({{demoInput("before"), demoInput("after")}, LoadTask::Grouping::RunPerBatch, presentLoaded});
    }
    if (!request.baselinePaths.empty()) {
        m_queue.enqueue({{inputsAt(request.baselinePaths), inputsAt(request.paths)}, LoadTask::Grouping::RunPerBatch,
            presentLoaded});
    } else if (!request.paths.empty()) {
        openGuessing(request.paths, [this, request](const std::vector<Run*>& runs) { present(runs, request); });
    }
}

void Opener::compareWithActive(const std::vector<std::filesystem::path>& paths)
{
    openGuessing(paths, [this, baseline = QPointer(m_runs.active())](std::vector<Run*> runs) {
        if (baseline && !runs.empty()) {
            std::erase(runs, baseline);
            runs.insert(runs.begin(), baseline);
        }
        present(runs, {});
    });
}

void Opener::reloadActive()
{
    const QPointer old(m_runs.active());
    const std::vector<std::filesystem::path>& paths = old->origin().inputs;
    if (paths.empty() || !paths.front().is_absolute()) {
        Q_EMIT warned(tr("%1 has no file to read again.").arg(old->name()));
        return;
    }
    const auto replace = [this, old](LoadedRuns loaded) {
        if (!old) {
            return;
        }
        // A folder or an archive may hold other runs too.
        if (loaded.runs.size() > 1) {
            std::erase_if(loaded.runs, [&](const auto& run) { return run.first->name() != old->trace()->name(); });
        }
        if (loaded.runs.size() != 1) {
            loaded.runs.clear();
            Q_EMIT failed(tr("%1 was not found again, and stays as it was.").arg(old->name()));
        }
        for (Run* run : adopt(std::move(loaded))) {
            run->setScope(old->scope());
            run->setMarks(old->marks());
            m_runs.replace(old, run);
        }
    };
    m_queue.enqueue(
        {{inputsAt(paths)}, paths.size() > 1 ? LoadTask::Grouping::RunPerBatch : LoadTask::Grouping::Guess, replace});
}

void Opener::openGuessing(const std::vector<std::filesystem::path>& paths, const OnRuns& onRuns)
{
    std::vector<QPointer<Run>> alreadyOpen;
    std::vector<Input> inputs = inputsAt(paths);
    std::erase_if(inputs, [&](const Input& input) {
        const std::size_t before = alreadyOpen.size();
        std::ranges::copy_if(m_runs.all(), std::back_inserter(alreadyOpen),
            [&](const Run* run) { return run->origin().isCurrentCopyOf(input.path); });
        return alreadyOpen.size() > before;
    });
    m_queue.enqueue({{inputs}, LoadTask::Grouping::Guess, [this, alreadyOpen, onRuns](LoadedRuns loaded) {
                         std::vector<Run*> runs;
                         for (const QPointer<Run>& run : alreadyOpen) {
                             if (run && std::ranges::count(runs, run.data()) == 0) {
                                 runs.push_back(run);
                             }
                         }
                         std::ranges::copy(adopt(std::move(loaded)), std::back_inserter(runs));
                         onRuns(runs);
                     }});
}

std::vector<Run*> Opener::adopt(LoadedRuns loaded)
{
    std::vector<Run*> runs;
    for (auto& [trace, origin] : loaded.runs) {
        const Run* run = runs.emplace_back(m_runs.add(trace, std::move(origin)));
        std::vector<Notice> warnings = run->notices();
        std::erase_if(warnings, [](const Notice& notice) { return notice.severity != Severity::Warning; });
        if (!warnings.empty()) {
            const QString first = displayText(warnings.front().text());
            Q_EMIT warned(
                warnings.size() == 1 ? first : tr("%1 (%2 more under Notices)").arg(first).arg(warnings.size() - 1));
        }
    }
    for (const std::string& error : loaded.errors) {
        Q_EMIT failed(displayText(error));
    }
    return runs;
}

void Opener::present(const std::vector<Run*>& runs, const OpenRequest& request)
{
    if (runs.empty()) {
        return;
    }
    const bool isPair = runs.size() > 1;
    QStringList paths;
    for (Run* run : runs) {
        if (const Scope& scope = isPair && run == runs.front() ? request.baselineScope : request.scope;
            scope != Scope()) {
            run->setScope(scope);
        }
        for (const std::filesystem::path& input : run->origin().inputs) {
            if (input.is_absolute()) {
                paths << QString::fromStdString(input.string());
            }
        }
    }
    if (isPair) {
        m_runs.markBaseline(runs[0]);
        m_runs.markCandidate(runs[1]);
    }
    m_runs.activate(runs[isPair ? 1 : 0]);
    const View forTraces = isPair ? View::Compare : View::Overview;
    Q_EMIT opened(request.view.value_or(m_runs.active()->trace()->hasOpTests() ? View::Ops : forTraces), paths);
}

} // namespace kernlane
