#include "model/reports/sweep/sweep.h"

#include "model/base/errors.h"
#include "model/base/sorting.h"
#include "model/base/text.h"
#include "model/trace/run_names.h"

#include <fmt/format.h>

namespace kernlane {
namespace {

/// Takes the figures out of each comparison, so that the compared run can be freed.
class SweepGatherer {
public:
    explicit SweepGatherer(Sweep& sweep)
        : m_sweep(sweep)
    {
    }

    void add(const Comparison& comparison, std::size_t run)
    {
        m_sweep.isJudged[run] = true;
        if (comparison.serving && comparison.hasPhases()) {
            for (const ComparisonPtr& phase : comparison.serving->phases) {
                addOverall(*phase, run);
            }
        } else {
            addOverall(comparison, run);
        }
        for (const ComparisonRow& row : comparison.rows) {
            std::vector<SweepCell>& cells = cellsOf(row.key.phase, row.key.name(), row.key.shape, false);
            cells.front().time = cells.front().time ? cells.front().time : row.base.time;
            cells.front().launches = cells.front().launches ? cells.front().launches : row.base.count;
            // Launches with no op have one row for each side.
            if (row.unpaired == Unpaired::No || row.candidate.count || cells[run].verdict == Verdict::Unknown) {
                cells[run] = {row.candidate.time, row.delta(), percentChange(row.base.time, row.candidate.time),
                    row.judgement.verdict, row.candidate.count};
            }
        }
        for (const Notice& notice : comparison.diagnostics.notices()) {
            note(notice.severity, notice.text(), run);
        }
    }

    void note(Severity severity, const std::string& text, std::size_t run)
    {
        m_runsOfNotice[{severity, text}].push_back(m_sweep.runs[run]);
    }

    /// A note about only some of the comparisons is left to `compare`, as a hundred runs would have hundreds.
    void stateNotices() const
    {
        const auto compared = static_cast<std::size_t>(std::ranges::count(m_sweep.isJudged, true)) - 1;
        for (const auto& [notice, runs] : m_runsOfNotice) {
            const auto& [severity, text] = notice;
            if (runs.size() == compared && compared > 1 && severity != Severity::Warning) {
                m_sweep.notices.state(severity, text);
            } else if (severity != Severity::Note) {
                m_sweep.notices.state(severity,
                    fmt::format("{}{}: {}", runs.front(),
                        runs.size() > 1 ? fmt::format(" and {} more", runs.size() - 1) : "", text));
            }
        }
    }

private:
    std::vector<SweepCell>& cellsOf(
        std::string_view phase, std::string_view name, std::string_view shape, bool isOverall)
    {
        // The pool numbers the keys from 1, in the order in which they are first seen.
        const auto row = static_cast<std::size_t>(m_rowKeys.intern(fmt::format(
                             "{:d} {} {} {}{}{}", isOverall, phase.size(), name.size(), phase, name, shape)))
            - 1;
        if (row == m_sweep.rows.size()) {
            m_sweep.rows.push_back({std::string(phase), std::string(name), std::string(shape), isOverall,
                std::vector<SweepCell>(m_sweep.runs.size())});
        }
        return m_sweep.rows[row].cells;
    }

    void addOverall(const Comparison& comparison, std::size_t run)
    {
        const bool hasElapsedTime = comparison.elapsed.time.base && comparison.elapsed.time.candidate;
        const OverallChange& change = hasElapsedTime ? comparison.elapsed.time : comparison.kernelTime;
        const std::string_view ofKernels = change.base ? "kernel time" : "all launches";
        std::vector<SweepCell>& cells = cellsOf(
            comparison.phase, fmt::format("({})", hasElapsedTime ? comparison.elapsed.name() : ofKernels), {}, true);
        // A trimmed figure is not the baseline's plain mean, so another comparison's is preferred.
        cells.front().time
            = cells.front().time && (change.isTrimmed || !comparison.phase.empty()) ? cells.front().time : change.base;
        cells[run] = {change.candidate,
            change.base && change.candidate ? *change.candidate - *change.base : Maybe<Picoseconds>(),
            percentChange(change.base, change.candidate), change.judgement.verdict, comparison.total.candidate.count};
        cells.front().launches = cells.front().launches ? cells.front().launches : comparison.total.base.count;
    }

    Sweep& m_sweep;
    StringPool m_rowKeys;
    std::map<std::pair<Severity, std::string>, std::vector<std::string>, std::greater<>> m_runsOfNotice;
};

/// A run whose change is within the noise does not end a change, if it has at least half the size of the real ones.
Maybe<std::uint32_t> onsetOf(const SweepRow& row, const std::vector<bool>& isJudged)
{
    Maybe<std::uint32_t> onset;
    std::optional<double> leastNoise;
    std::optional<double> mostNoise;
    for (auto run = static_cast<std::uint32_t>(row.cells.size()); --run > 0;) {
        const SweepCell& cell = row.cells[run];
        const auto delta = static_cast<double>(cell.delta.valueOr({}).count());
        if (!isJudged[run]) {
            continue;
        }
        if (cell.verdict == Verdict::Noise) {
            leastNoise = std::min(leastNoise.value_or(delta), delta);
            mostNoise = std::max(mostNoise.value_or(delta), delta);
            continue;
        }
        const bool isKeptUp
            = cell.trend() > 0 ? leastNoise.value_or(delta) >= delta / 2 : mostNoise.value_or(delta) <= delta / 2;
        if (cell.trend() == 0 || !isKeptUp || (onset && row.cells[*onset].trend() != cell.trend())) {
            break;
        }
        onset = run;
        leastNoise = mostNoise = std::nullopt;
    }
    return onset;
}

/// Each comparison of serving runs has its own mix of like steps, so that only the changes are comparable.
void scaleToBaselinesMix(SweepRow& row)
{
    const Maybe<Picoseconds> base = row.cells.front().time;
    for (SweepCell& cell : row.cells) {
        if (base && cell.percent) {
            cell.delta = std::chrono::round<Picoseconds>(*base * (*cell.percent / 100));
            cell.time = *base + *cell.delta;
        }
    }
}

void sortSweepRows(std::vector<SweepRow>& rows)
{
    sortLargestFirst(rows, [](const SweepRow& row) {
        Picoseconds change{};
        for (const SweepCell& cell : row.cells) {
            change = std::max(change, cell.trend() != 0 ? std::chrono::abs(cell.delta.valueOr({})) : change);
        }
        return std::tuple(row.isOverall, change, std::ranges::max(row.cells, {}, &SweepCell::time).time);
    });
}

} // namespace

int SweepCell::trend() const
{
    return (verdict == Verdict::Slower || verdict == Verdict::New ? 1 : 0)
        - (verdict == Verdict::Faster || verdict == Verdict::Gone ? 1 : 0);
}

bool Sweep::hasTimes() const
{
    return std::ranges::any_of(rows, [](const SweepRow& row) { return row.cells.front().time != std::nullopt; });
}

SweepPtr sweepOf(const ReportInput& input, GroupBy by, const Needs& needs)
{
    Sweep sweep{.isJudged = std::vector<bool>(input.series.size()), .by = by};
    std::ranges::transform(input.series, std::back_inserter(sweep.runs), &SeriesRun::name);
    SweepGatherer gatherer(sweep);
    const auto loadRun = [&](std::size_t run, const Selection* first) {
        SelectionPtr selection = input.series[run].load(needs, first, input.stop);
        // The command line prints a run's notices as it loads the run.
        for (const Notice& notice : input.isInWindow ? selection->trace->notices() : std::vector<Notice>()) {
            notice.severity == Severity::Warning ? gatherer.note(notice.severity, notice.text(), run) : void();
        }
        return selection;
    };
    const SelectionPtr base = loadRun(0, nullptr);
    sweep.isJudged.front() = true;
    sweep.per = naturalBasis(*base, *base);
    for (std::size_t run = 1; run < input.series.size(); ++run) {
        throwIfStopped(input.stop);
        try {
            const SelectionPtr candidate = loadRun(run, base.get());
            if (naturalBasis(*base, *candidate) != sweep.per) {
                throw UsageError("it has no steps in scope, and the baseline's figures are per step");
            }
            gatherer.add(
                *compare(base, candidate,
                    {by, sweep.per, input.params.percent(compareThreshold).value_or(0), input.threads}, input.stop),
                run);
        } catch (const Cancelled&) {
            throw;
        } catch (const std::runtime_error& error) {
            gatherer.note(Severity::Warning, fmt::format("left empty: {}", error.what()), run);
        }
    }
    gatherer.stateNotices();
    for (SweepRow& row : sweep.rows) {
        if (!row.phase.empty()) {
            scaleToBaselinesMix(row);
        }
        row.onset = onsetOf(row, sweep.isJudged);
    }
    sortSweepRows(sweep.rows);
    return std::make_shared<const Sweep>(std::move(sweep));
}

std::vector<std::string> distinctRunNames(std::vector<std::string> paths)
{
    for (std::string& path : paths) {
        path = validUtf8(path.substr(0, std::max<std::size_t>(path.find_last_not_of('/') + 1, 1)));
    }
    std::vector<std::string> distinct = paths;
    std::ranges::sort(distinct);
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
    std::map<std::string, int> uses;
    for (std::string& path : paths) {
        const int use = ++uses[path];
        path = shortestDistinctTail(path, distinct) + (use > 1 ? fmt::format(" ({})", use) : "");
    }
    return paths;
}

} // namespace kernlane
