#include "model/reports/efficiency/efficiency.h"

#include "model/base/sorting.h"
#include "model/base/text.h"
#include "model/vendors/tenstorrent/op_advice.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/container_hash/hash.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

namespace kernlane {
namespace {

constexpr NoticeKind oddCall{Severity::Note, "calls with odd or huge dimensions, which get no figure"};
constexpr NoticeKind callAbovePeak{Severity::Caution,
    "calls above the peak, whose data may come from a cache, unless the peaks or the types are not the true ones"};

Picoseconds wholePicoseconds(double picoseconds)
{
    return Picoseconds(std::llround(std::clamp(picoseconds, -0x1p61, 0x1p61)));
}

struct Floors {
    std::optional<double> compute;
    std::optional<double> memory;
    /// Unknown if a peak that could bound the op is unknown.
    std::optional<double> greater;
};

/// A TFLOP/s is one FLOP in a picosecond.
Floors floorsOf(const OpModel& model, const DevicePeaks* peaks)
{
    const Work& work = model.work;
    Floors floors;
    if (peaks == nullptr || work.leavesDevice) {
        return floors;
    }
    if (work.flops && work.precision) {
        // tt-perf-report measures a matmul against the cores that it uses, and a convolution against all.
        const TenstorrentOp op = model.tenstorrent.value_or(TenstorrentOp());
        const std::optional<double> peak = peaks->teraflopsAt(*work.precision, op.isMatmul ? op.cores : op.workerCores);
        floors.compute = peak ? std::optional(*work.flops / *peak) : std::nullopt;
    }
    if (work.bytes && peaks->gigabytesPerSecond) {
        floors.memory = 1000 * *work.bytes / *peaks->gigabytesPerSecond;
    }
    if ((floors.compute || !work.precision) && (floors.memory || !work.bytes)) {
        floors.greater = std::max(floors.compute, floors.memory);
    }
    return floors;
}

std::string_view boundOf(const EfficiencyRow& row, EfficiencyBy by)
{
    const std::optional<double> compute = row.computeFloor.perPicosecond(100);
    const std::optional<double> memory = row.memoryFloor.perPicosecond(100);
    if (by > EfficiencyBy::Call) {
        return {};
    }
    if (row.model->tenstorrent) {
        return compute && memory ? matmulBound(*compute, *memory) : "";
    }
    const auto busyShare = [](const CallSum& pipe) { return pipe.perPicosecond(); };
    if (const auto* const busiest = std::ranges::max_element(row.pipes, {}, busyShare); busyShare(*busiest) >= 0.7) {
        return pipeNames.at(busiest - row.pipes.begin());
    }
    if (row.floor.calls == 0 || (!memory && row.bytes.calls == 0)) {
        return {};
    }
    return compute > memory ? "compute" : "memory";
}

std::string remarkOf(const EfficiencyRow& row, EfficiencyBy by)
{
    const Work& work = row.model->work;
    std::vector<std::string> remarks{std::string(row.whyNot), row.percent() > 100 ? "above the peak" : ""};
    if (row.callsAbovePeak > 0 && remarks.back().empty()) {
        remarks.back() = counted(row.callsAbovePeak, "call is", "calls are") + " above the peak";
    }
    if (row.whyNot.empty() && by > EfficiencyBy::Call) {
        const std::size_t modelled = std::max(row.flops.calls, row.bytes.calls);
        remarks.push_back(modelled < row.calls ? fmt::format("{} of the calls are modelled", countText(modelled)) : "");
    } else if (row.whyNot.empty()) {
        remarks.emplace_back(work.remark);
        if (work.leavesDevice) {
            remarks.emplace_back("crosses a link with no known peak");
        } else if (row.peaks != nullptr && row.floor.calls == 0) {
            const bool lacksBandwidth = work.bytes && !row.peaks->gigabytesPerSecond;
            remarks.emplace_back(lacksBandwidth ? "no peak for the bandwidth" : "no peak for this type");
        } else if (work.precision == Precision::Tf32) {
            remarks.emplace_back("runs as TF32");
        }
    }
    std::erase(remarks, "");
    return fmt::format("{}", fmt::join(remarks, "; "));
}

class RowGatherer {
public:
    RowGatherer(const Selection& selection, const std::vector<SourceCalls>& calls, Efficiency& result)
        : m_selection(selection)
        , m_calls(calls)
        , m_result(result)
    {
    }

    void add(const CallPart& part)
    {
        const SourceCalls& ofSource = m_calls[part.source];
        const OpCall& call = ofSource.calls[part.call];
        const OpModel& model = ofSource.models[call.model];
        std::string_view whyNot = model.whyNot;
        const auto kindOf = [&](std::uint32_t member) {
            return m_selection.trace->field(m_selection.launches[member].ref, &Launch::kind);
        };
        if (whyNot.empty()
            && std::ranges::count(part.members, LaunchKind::Compute, kindOf) < std::ptrdiff_t{call.computeLaunches}) {
            whyNot = partlyInScope;
        } else if (whyNot.empty() && model.work.precision && !model.tenstorrent && call.computeLaunches == 0) {
            whyNot = "the call's kernel was not recorded";
        } else if (whyNot.empty() && part.time <= Picoseconds::zero()) {
            whyNot = "a launch has no duration";
        }
        const std::size_t index = rowIndexOf(part.source, model, whyNot);
        EfficiencyRow& row = m_result.rows[index];
        std::ranges::copy(part.members, std::back_inserter(m_members[index]));
        ++row.calls;
        if (!ofSource.readings.empty()) {
            addReadings(row, ofSource.readings[m_selection.launches[part.members.front()].ref.index], part);
        }
        if (whyNot.empty()) {
            row.whyNot = {};
            addFigures(row, model, *part.time);
            return;
        }
        for (const std::uint32_t member : part.members) {
            Picoseconds& time = m_result.unmodelled[whyNot];
            time = checkedSum(time, m_selection.launches[member].duration.valueOr({}));
        }
        if (whyNot == oddDimensions) {
            m_result.notices.count(oddCall);
        }
    }

    void finish()
    {
        for (std::size_t index = 0; EfficiencyRow & row : m_result.rows) {
            sortMostlyOrdered(m_members[index]);
            row.launches = m_selection.launches.subset(std::move(m_members[index++]));
            row.total = totalDuration(row.launches);
            row.bound = boundOf(row, m_result.by);
            row.remark = remarkOf(row, m_result.by);
            if (const std::optional<TenstorrentOp>& op = row.model->tenstorrent) {
                row.advice = matmulAdvice(*op, row.bound, row.computeFloor.perPicosecond(100).value_or(0));
            }
        }
    }

private:
    std::size_t rowIndexOf(std::uint32_t source, const OpModel& model, std::string_view whyNot)
    {
        std::vector<EfficiencyRow>& rows = m_result.rows;
        const std::optional<DevicePeaks>& peaks = m_result.peaks[source];
        const auto [known, isNew] = m_rowOfModel.try_emplace({&model, whyNot.data()}, rows.size());
        if (m_result.by == EfficiencyBy::Call) {
            known->second = rows.size();
        } else if (isNew) {
            OpModel key = m_result.by == EfficiencyBy::Shape ? model : OpModel{model.op};
            key.whyNot = m_result.by == EfficiencyBy::Shape ? whyNot : "";
            if (m_result.by == EfficiencyBy::Layout && model.tenstorrent) {
                key.shape = model.tenstorrent->layout;
            }
            known->second
                = m_rowOfKey.try_emplace({std::move(key), peaks ? peaks->name : ""}, rows.size()).first->second;
        }
        if (known->second == rows.size()) {
            rows.push_back({&model, peaks ? &*peaks : nullptr, whyNot});
            m_members.emplace_back();
        }
        return known->second;
    }

    void addReadings(EfficiencyRow& row, const LaunchReadings& readings, const CallPart& part)
    {
        // The gap before a chip's first op in scope is not part of the scope.
        const LaunchRef ref = m_selection.launches[part.members.front()].ref;
        const Maybe<std::int64_t> chip
            = m_selection.scope.mergeDevices ? std::nullopt : m_selection.trace->field(ref, &Launch::device);
        if (const auto [saving, isFirst] = m_savingOfChip.try_emplace({ref.source, chip}); !isFirst && readings.gap) {
            row.gap = checkedSum(row.gap.valueOr({}), *readings.gap);
            saving->second = checkedSum(saving->second, savingOfMetalTrace(*readings.gap));
            m_result.metalTraceSaving = std::max(m_result.metalTraceSaving, saving->second);
        }
        for (std::size_t pipe = 0; pipe < pipeNames.size() && part.time; ++pipe) {
            if (const std::optional<float> share = readings.pipes.at(pipe)) {
                row.pipes.at(pipe).add(double{*share} * static_cast<double>((*part.time).count()), *part.time);
            }
        }
    }

    void addFigures(EfficiencyRow& row, const OpModel& model, Picoseconds time)
    {
        const Floors floors = floorsOf(model, row.peaks);
        row.flops.add(model.work.flops, time);
        row.bytes.add(model.work.bytes, time);
        row.computeFloor.add(floors.compute, time);
        row.memoryFloor.add(floors.memory, time);
        row.floor.add(floors.greater, time);
        if (floors.compute) {
            const double percent = 100 * *floors.compute / static_cast<double>(time.count());
            row.computePercent.add(percent, time);
            row.leastComputePercent = std::min(row.leastComputePercent.value_or(percent), percent);
            row.mostComputePercent = std::max(row.mostComputePercent.value_or(percent), percent);
        }
        m_result.modelled = checkedSum(m_result.modelled, time);
        m_result.floor.add(floors.greater, time);
        if (floors.greater && time < shortCall) {
            m_result.headroomOfShortCalls += std::max(time - wholePicoseconds(*floors.greater), Picoseconds::zero());
        }
        if (floors.greater > static_cast<double>(time.count())) {
            ++row.callsAbovePeak;
            m_result.notices.count(callAbovePeak);
        }
    }

    const Selection& m_selection;
    const std::vector<SourceCalls>& m_calls;
    Efficiency& m_result;
    /// By row, indices in the selection's launches.
    std::vector<std::vector<std::uint32_t>> m_members;
    using ModelAndReason = std::pair<const OpModel*, const char*>;
    std::unordered_map<ModelAndReason, std::size_t, boost::hash<ModelAndReason>> m_rowOfModel;
    std::map<std::pair<OpModel, std::string>, std::size_t> m_rowOfKey;
    std::map<std::pair<std::uint32_t, Maybe<std::int64_t>>, Picoseconds> m_savingOfChip;
};

} // namespace

void CallSum::add(std::optional<double> ofCall, Picoseconds time)
{
    if (ofCall) {
        value += *ofCall;
        ++calls;
        picoseconds += static_cast<double>(time.count());
    }
}

std::optional<double> CallSum::perCall() const
{
    return calls > 0 ? std::optional(value / static_cast<double>(calls)) : std::nullopt;
}

std::optional<double> CallSum::perPicosecond(double factor) const
{
    return picoseconds > 0 ? std::optional(factor * value / picoseconds) : std::nullopt;
}

Maybe<Picoseconds> EfficiencyRow::headroom() const
{
    return floor.calls > 0 ? wholePicoseconds(floor.picoseconds - floor.value) : Maybe<Picoseconds>();
}

EfficiencyPtr efficiencyOf(const Selection& selection, EfficiencyBy by, const PeakChoices& choices, unsigned threads,
    const std::stop_token& stop)
{
    const Trace& trace = *selection.trace;
    const auto result = std::make_shared<Efficiency>(Efficiency{selection.trace, by});
    for (const Source& source : trace.sources()) {
        Diagnostics notices;
        result->peaks.push_back(peaksOf(source, choices, notices));
        for (const Notice& notice : source.launches.empty() ? std::span<const Notice>() : notices.notices()) {
            if (std::ranges::count(result->notices.notices(), notice.label, &Notice::label) == 0) {
                result->notices.state(notice.severity, notice.label);
            }
        }
    }
    result->total = totalDuration(selection.launches).valueOr({});
    const std::vector<SourceCalls>& calls = opCallsOf(trace, threads, stop);
    RowGatherer gatherer(selection, calls, *result);
    forEachCallPart(calls, selection.launches, stop, [&](const CallPart& part) { gatherer.add(part); });
    gatherer.finish();
    result->headroom = wholePicoseconds(result->floor.picoseconds - result->floor.value);
    if (by != EfficiencyBy::Call) {
        std::ranges::stable_sort(result->rows, std::greater{},
            [](const EfficiencyRow& row) { return std::tuple(row.headroom(), row.whyNot.empty(), row.total); });
    }
    return result;
}

std::map<double, std::string> computeRoofsOf(const Efficiency& efficiency, const DevicePeaks& peaks)
{
    std::map<double, std::set<std::string>> names;
    const auto add = [&](Precision precision, Maybe<std::int64_t> cores) {
        std::string name = boost::to_upper_copy(std::string(precisionName(precision)), std::locale::classic());
        boost::replace_first(name, "HIFI", "HiFi");
        boost::replace_first(name, "LOFI", "LoFi");
        if (const std::optional<double> peak = peaks.teraflopsAt(precision, cores)) {
            names[*peak].insert(name);
        }
    };
    for (const EfficiencyRow& row : efficiency.rows) {
        if (const std::optional<Precision> precision = row.model->work.precision; precision && row.peaks == &peaks) {
            add(*precision, row.model->tenstorrent.value_or(TenstorrentOp()).workerCores);
        }
    }
    if (names.empty() && !peaks.teraflops.empty()) {
        add(peaks.teraflops.contains(Precision::Bf16) ? Precision::Bf16 : peaks.teraflops.begin()->first, {});
    }
    std::map<double, std::string> roofs;
    for (const auto& [peak, precisions] : names) {
        roofs[peak] = fmt::format("{} {}", fmt::join(precisions, ", "), significantText(peak, 3));
    }
    return roofs;
}

Rates ratesOf(const std::vector<SourceCalls>& calls, const SelectedLaunches& launches)
{
    CallSum flops;
    CallSum bytes;
    Picoseconds covered{};
    forEachCallPart(calls, launches, {}, [&](const CallPart& part) {
        const OpCall& call = calls[part.source].calls[part.call];
        const OpModel& model = calls[part.source].models[call.model];
        if (model.whyNot.empty() && part.time > call.time / 2) {
            // A merged op of a mesh takes as long as its slowest chip.
            const Picoseconds time = std::max(call.time, *part.time);
            flops.add(model.work.precision ? model.work.flops : std::nullopt, time);
            bytes.add(model.work.bytes, time);
            covered = checkedSum(covered, *part.time);
        }
    });
    return percentOf(covered, totalDuration(launches).valueOr({})) >= 90
        ? Rates{flops.perPicosecond(), bytes.perPicosecond(1000)}
        : Rates();
}

} // namespace kernlane
