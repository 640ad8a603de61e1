#include "model/reports/efficiency/op_calls.h"

#include "model/base/errors.h"
#include "model/base/parallel.h"
#include "model/base/sorting.h"
#include "model/base/text.h"
#include "model/reports/efficiency/op_formulas.h"
#include "model/reports/kernels/categories.h"
#include "model/trace/arguments.h"
#include "model/vendors/ascend/ascend_data.h"
#include "model/vendors/gpu/gpu_columns.h"
#include "model/vendors/gpu/graphs.h"
#include "model/vendors/tpu/tpu_data.h"
#include "model/vendors/vendor_work.h"

#include <boost/container_hash/hash.hpp>
#include <fmt/core.h>
#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <cmath>
#include <memory_resource>
#include <numeric>
#include <unordered_map>
#include <unordered_set>
#include <variant>

namespace kernlane {
namespace {

/// Runs `formula`, and stores in the model either the work or the reason why there is none.
void applyFormula(OpModel& model, const std::function<Work()>& formula)
{
    try {
        Work work = formula();
        work.bytes = work.bytes && std::isnan(*work.bytes) ? std::nullopt : work.bytes;
        for (const std::optional<double> figure : {work.flops, work.bytes}) {
            requireShape(!figure || (*figure >= 0 && *figure < 0x1p62));
        }
        if (!work.bytes && !work.precision) {
            throw NoFigure("the types are unknown");
        }
        model.work = std::move(work);
    } catch (const NoFigure& reason) {
        model.whyNot = reason.what();
    }
}

/// An op around a launch, on the timeline or in the capture of the launch's graph.
struct OpFrame {
    std::string_view name;
    Formula formula = nullptr;
    /// A slice, or a captured frame.
    std::uint32_t id = 0;
    bool isCaptured = false;

    [[nodiscard]] std::uint64_t key() const { return std::uint64_t{id} * 2 + (isCaptured ? 1 : 0); }
};

/// An op this far above a launch is not taken for the launch's op, which keeps deep nesting from taking quadratic time.
constexpr int deepestOp = 200;

class CallFinder {
public:
    CallFinder(const Trace& trace, std::uint32_t index, const std::stop_token& stop)
        : m_trace(trace)
        , m_index(index)
        , m_source(trace.source(index))
        , m_stop(stop)
    {
    }

    SourceCalls find()
    {
        const auto* const vendor
            = std::ranges::find_if(vendorFormulas, [&](const VendorFormula& each) { return each.appliesTo(m_source); });
        if (vendor != vendorFormulas.end()) {
            addVendorCalls(*vendor);
        } else {
            findWrappers();
            addOpCalls();
        }
        return std::move(m_result);
    }

private:
    struct FormulaCall {
        OpFrame frame;
        KernelHints hints;
        std::uint32_t call = 0;
    };

    std::uint32_t indexOf(OpModel model)
    {
        const auto [entry, isNew] = m_modelIndices.try_emplace(model, m_result.models.size());
        if (isNew) {
            m_result.models.push_back(std::move(model));
        }
        return entry->second;
    }

    std::uint32_t addCall(std::uint32_t model)
    {
        m_result.calls.push_back({model});
        return static_cast<std::uint32_t>(m_result.calls.size() - 1);
    }

    void addLaunch(const Launch& launch, std::uint32_t index)
    {
        throwIfStopped(m_stop);
        OpCall& call = m_result.calls[m_result.callOfLaunch.emplace_back(index)];
        call.computeLaunches += launch.kind == LaunchKind::Compute ? 1 : 0;
        call.time = cappedSum(call.time, launch.duration.valueOr({}));
    }

    [[nodiscard]] OpModel modelNamed(StringId name, const Launch& launch) const
    {
        const std::string_view types = m_source.strings[launch.dtype];
        return {std::string(m_source.strings[name]), std::string(m_source.strings[launch.shape]),
            std::string(types.substr(0, types.find(';'))),
            launch.kind == LaunchKind::Communication ? ofCommunication : ""};
    }

    /// On these devices, each launch is one op.
    void addVendorCalls(const VendorFormula& vendor)
    {
        for (LaunchIndex index = 0; index < m_source.launches.size(); ++index) {
            const Launch launch = m_source.launches[index];
            const std::vector<JsonMember> arguments = m_arguments.of(LaunchRef{m_index, index}).members();
            const auto [category, isNew] = m_categories.try_emplace({launch.op, launch.kernel});
            category->second = isNew ? categoryOf(m_source, index) : category->second;
            const VendorLaunch recorded{m_source, index, arguments, category->second};
            OpModel model = modelNamed(launch.kernel, launch);
            if (vendor.describe != nullptr) {
                vendor.describe(recorded, model, m_result.readings.emplace_back());
            }
            if (model.whyNot.empty()) {
                applyFormula(model, [&] { return vendor.workOf(recorded); });
            }
            addLaunch(launch, addCall(indexOf(std::move(model))));
        }
    }

    /// The ops with a formula around a launch, innermost first.
    const std::vector<OpFrame>& framesOf(LaunchIndex index)
    {
        m_frames.clear();
        const Maybe<SliceId> innermost = m_source.launches.field(index, &Launch::opSlice);
        for (int depth = 0; const SliceId slice : m_trace.parents(m_index).stackOf(innermost)) {
            if (++depth > deepestOp) {
                break;
            }
            const StringId name = m_source.slices[slice].name;
            std::optional<Formula>& formula = m_formulas[name];
            formula = formula ? *formula : formulaOf(m_source.strings[name]);
            m_frames.insert(m_frames.end(), *formula != nullptr ? 1 : 0, {m_source.strings[name], *formula, slice});
        }
        const std::vector<CapturedFrame>& captured = m_source.attachments.get<CapturedStacks>().frames;
        for (Maybe<std::uint32_t> frame = innermost ? std::nullopt : capturedFrameOf(m_source, index); frame;
            frame = captured[*frame].parent) {
            if (const Formula formula
                = captured[*frame].arguments.empty() ? nullptr : formulaOf(captured[*frame].name)) {
                m_frames.push_back({captured[*frame].name, formula, *frame, true});
            }
        }
        return m_frames;
    }

    /// Under autocast, an op casts its inputs and then calls itself, so only the inner call has the true types.
    void findWrappers()
    {
        for (LaunchIndex index = 0; index < m_source.launches.size(); ++index) {
            throwIfStopped(m_stop);
            const std::vector<OpFrame>& frames = framesOf(index);
            for (std::size_t outer = 1; outer < frames.size(); ++outer) {
                if (frames[outer].name == frames[outer - 1].name) {
                    m_wrappers.insert(frames[outer].key());
                }
            }
        }
    }

    [[nodiscard]] std::string_view whyNoFormula(LaunchIndex index, const Launch& launch) const
    {
        if (launch.op != StringId::Empty) {
            const Category category = categoryOf(m_source, index);
            const bool dependsOnData = category == Category::Attention || category == Category::Moe;
            const char* const reason
                = dependsOnData ? "shapes cannot tell the lengths or the routing" : "the op has no formula";
            return launch.shape == StringId::Empty ? noShapes : reason;
        }
        if (index < m_source.firstRecordedLaunch) {
            return "issued before the recording began";
        }
        return graphOf(m_source, index).empty() ? "no op was recorded" : "replayed from a graph with no capture";
    }

    /// A copy or memset that records its size needs no op.
    std::optional<OpModel> modelOfMemoryOp(LaunchIndex index, const Launch& launch)
    {
        const ColumnValue value = m_source.launchValue(index, bytesColumn);
        const auto* size = std::get_if<std::int64_t>(&value);
        if (launch.kind != LaunchKind::Memory || size == nullptr) {
            return std::nullopt;
        }
        OpModel model{std::string(m_source.strings[launch.kernel]), std::to_string(*size), "bytes"};
        const bool leavesDevice = hintsOf(launch).leavesDevice;
        const double accesses = leavesDevice || contains(lowered(model.op), "memset") ? 1 : 2;
        applyFormula(model, [&] {
            return Work{.flops = 0, .bytes = accesses * static_cast<double>(*size), .leavesDevice = leavesDevice};
        });
        return model;
    }

    std::uint32_t callWithoutFormula(LaunchIndex index, const Launch& launch)
    {
        if (std::optional<OpModel> copy = modelOfMemoryOp(index, launch)) {
            return addCall(indexOf(std::move(*copy)));
        }
        const bool isEarly = index < m_source.firstRecordedLaunch;
        const auto [known, isNew] = m_plainModels.try_emplace(
            {launch.op, launch.shape, launch.dtype, launch.kind, isEarly, graphOf(m_source, index).empty()});
        if (isNew) {
            OpModel model = modelNamed(launch.op, launch);
            model.whyNot = model.whyNot.empty() ? whyNoFormula(index, launch) : model.whyNot;
            known->second = indexOf(std::move(model));
        }
        const bool continues = index > 0 && m_lastPlainLaunch == index - 1
            && m_result.calls.back().model == known->second
            && (launch.continuesOpCall
                || (launch.opSlice && launch.opSlice == m_source.launches.field(index - 1, &Launch::opSlice)));
        m_lastPlainLaunch = index;
        return continues ? m_result.callOfLaunch.back() : addCall(known->second);
    }

    const KernelHints& hintsOf(const Launch& launch)
    {
        std::optional<KernelHints>& hints = m_hints[launch.kernel];
        hints = hints ? *hints : KernelHints::of(m_source.strings[launch.kernel]);
        return *hints;
    }

    void addOpCalls()
    {
        std::vector<FormulaCall> found;
        // A captured op is called again by each replay, which its graph launch call identifies.
        using Place = std::pair<std::uint64_t, SliceId>;
        std::pmr::monotonic_buffer_resource arena;
        std::pmr::map<Place, std::size_t> places(&arena);
        for (LaunchIndex index = 0; index < m_source.launches.size(); ++index) {
            const Launch launch = m_source.launches[index];
            const std::vector<OpFrame>& frames = framesOf(index);
            const auto outermost = std::find_if(frames.rbegin(), frames.rend(),
                [&](const OpFrame& frame) { return !m_wrappers.contains(frame.key()); });
            if (outermost == frames.rend() || launch.kind == LaunchKind::Communication) {
                addLaunch(launch, callWithoutFormula(index, launch));
                continue;
            }
            const auto place = places.try_emplace(places.end(),
                {outermost->key(), outermost->isCaptured ? launch.callSlice.valueOr(~0U) : 0}, found.size());
            if (place->second == found.size()) {
                found.push_back({*outermost, {}, addCall(0)});
            }
            found[place->second].hints.add(hintsOf(launch));
            addLaunch(launch, found[place->second].call);
        }
        addModels(found);
    }

    /// The arguments of a call that formulas read, or else the pattern of its record.
    using CallArguments = std::variant<std::string, const RecordPattern*>;

    [[nodiscard]] std::string argumentsOf(const OpFrame& frame) const
    {
        return frame.isCaptured ? m_source.attachments.get<CapturedStacks>().frames[frame.id].arguments
                                : formulaArgumentsOf(m_arguments.of(SliceRef{m_index, frame.id}));
    }

    void addModels(std::span<const FormulaCall> found)
    {
        tbb::enumerable_thread_specific<RecordStore::Reader> readers(std::cref(m_source.records));
        const auto read = [&](std::size_t first, std::size_t end) {
            throwIfStopped(m_stop);
            RecordStore::Reader& reader = readers.local();
            std::vector<CallArguments> arguments;
            for (const FormulaCall& call : found.subspan(first, end - first)) {
                const Maybe<RecordId> record = call.frame.isCaptured || !m_source.endRecords.empty()
                    ? std::nullopt
                    : m_source.slices[call.frame.id].record;
                const RecordPattern* const pattern = record ? reader.patterned(*record).pattern : nullptr;
                arguments.push_back(
                    pattern != nullptr && !pattern->mayHoldSecret() ? CallArguments(pattern) : argumentsOf(call.frame));
            }
            return arguments;
        };
        auto call = found.begin();
        readInRanges(availableThreads(), found.size(), 4096, read, [&](const std::vector<CallArguments>& all) {
            for (const CallArguments& arguments : all) {
                const auto* const text = std::get_if<std::string>(&arguments);
                m_result.calls[call->call].model = text != nullptr ? modelOf(call->frame, *text, call->hints)
                                                                   : modelOfPatterned(*call, *std::get<1>(arguments));
                ++call;
            }
        });
    }

    /// Calls with one pattern share a model, unless a formula reads a number in one of its gaps.
    std::uint32_t modelOfPatterned(const FormulaCall& call, const RecordPattern& pattern)
    {
        const auto [known, isNew] = m_patternModels.try_emplace({&pattern, call.frame.name.data(),
            call.hints.typeName.data(), call.hints.usesTf32, call.hints.leavesDevice});
        if (isNew) {
            std::string withOnes(pattern.json());
            for (const std::uint32_t gap : pattern.gaps()) {
                withOnes[gap] = '1';
            }
            const std::string arguments = formulaArgumentsOf(JsonView(pattern.json()));
            if (arguments == formulaArgumentsOf(JsonView(withOnes))) {
                known->second = modelOf(call.frame, arguments, call.hints);
            }
        }
        return known->second ? *known->second : modelOf(call.frame, argumentsOf(call.frame), call.hints);
    }

    std::uint32_t modelOf(const OpFrame& frame, const std::string& arguments, const KernelHints& hints)
    {
        const auto [known, isNew] = m_formulaModels.try_emplace(
            fmt::format("{}{}{}{:d}{:d}", frame.name, arguments, hints.typeName, hints.usesTf32, hints.leavesDevice));
        if (isNew) {
            const OpInputs inputs(frame.name, JsonView(arguments), hints);
            OpModel model{std::string(frame.name), inputs.shape()};
            applyFormula(model, [&] { return frame.formula(inputs); });
            model.dtype = inputs.firstType();
            if (inputs.hasGuessedType() && model.whyNot.empty() && model.work.remark.empty()) {
                model.work.remark = "the type is taken from the kernel's name";
            }
            known->second = indexOf(std::move(model));
        }
        return known->second;
    }

    const Trace& m_trace;
    std::uint32_t m_index;
    const Source& m_source;
    const std::stop_token& m_stop;
    ArgumentReader m_arguments{m_trace};
    SourceCalls m_result;
    std::vector<OpFrame> m_frames;
    std::unordered_set<std::uint64_t> m_wrappers;
    Maybe<LaunchIndex> m_lastPlainLaunch;

    // What has been worked out already.
    PerString<std::optional<Formula>> m_formulas{m_source.strings};
    PerString<std::optional<KernelHints>> m_hints{m_source.strings};
    std::map<std::pair<StringId, StringId>, Category> m_categories;
    std::map<OpModel, std::uint32_t> m_modelIndices;
    std::unordered_map<std::string, std::uint32_t> m_formulaModels;
    using PatternedCall = std::tuple<const RecordPattern*, const void*, const void*, bool, bool>;
    std::unordered_map<PatternedCall, Maybe<std::uint32_t>, boost::hash<PatternedCall>> m_patternModels;
    std::map<std::tuple<StringId, StringId, StringId, LaunchKind, bool, bool>, std::uint32_t> m_plainModels;
};

} // namespace

std::string matmulSizeText(double batch, double m, double k, double n)
{
    return fmt::format("{}{:.0f}×{:.0f}×{:.0f}", batch > 1 ? fmt::format("{:.0f}×", batch) : "", m, k, n);
}

std::vector<std::string_view> columnsOfOpCalls()
{
    return {bytesColumn.name, coreKindColumn.name, hloCategoryColumn.name, flopsColumn.name, bytesAccessedColumn.name};
}

const std::vector<SourceCalls>& opCallsOf(const Trace& trace, unsigned threads, const std::stop_token& stop)
{
    return trace.derived<std::vector<SourceCalls>>([&] {
        std::vector<SourceCalls> all(trace.sourceCount());
        parallelFor(threads, all.size(),
            [&](std::size_t index) { all[index] = CallFinder(trace, static_cast<std::uint32_t>(index), stop).find(); });
        return all;
    });
}

void forEachCallPart(const std::vector<SourceCalls>& all, const SelectedLaunches& launches, const std::stop_token& stop,
    const std::function<void(const CallPart&)>& visit)
{
    std::vector<std::pair<std::uint32_t, std::uint32_t>> calls;
    calls.reserve(launches.size());
    for (const SelectedLaunch& launch : launches) {
        calls.emplace_back(launch.ref.source, all[launch.ref.source].callOfLaunch[launch.ref.index]);
    }
    // Calls are numbered as they begin, so only those of threads that run side by side are out of order.
    std::vector<std::uint32_t> byCall(launches.size());
    std::iota(byCall.begin(), byCall.end(), 0U);
    sortMostlyOrdered(byCall, [&](std::uint32_t index) { return calls[index]; });
    std::vector<std::uint32_t> starts;
    for (std::uint32_t place = 0; place < byCall.size(); ++place) {
        if (place == 0 || calls[byCall[place]] != calls[byCall[place - 1]]) {
            starts.push_back(place);
        }
    }
    sortMostlyOrdered(starts, [&](std::uint32_t place) { return byCall[place]; });
    for (const std::uint32_t start : starts) {
        throwIfStopped(stop);
        const auto call = calls[byCall[start]];
        CallPart part{call.first, call.second};
        std::size_t end = start;
        for (; end < byCall.size() && calls[byCall[end]] == call; ++end) {
            const Maybe<Picoseconds> duration = launches[byCall[end]].duration;
            part.time = part.time && duration ? checkedSum(*part.time, *duration) : Maybe<Picoseconds>();
        }
        part.members = std::span(byCall).subspan(start, end - start);
        visit(part);
    }
}

} // namespace kernlane
