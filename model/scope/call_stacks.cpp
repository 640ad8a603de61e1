#include "model/scope/call_stacks.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/parallel.h"
#include "model/base/sorting.h"
#include "model/base/text.h"
#include "model/trace/arguments.h"
#include "model/trace/formats.h"
#include "model/trace/lanes.h"
#include "model/trace/memory_events.h"
#include "model/trace/python_frames.h"
#include "model/trace/record_members.h"
#include "model/vendors/gpu/graphs.h"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace kernlane {
namespace {

constexpr std::string_view backwardPrefix = "autograd::engine::evaluate_function: ";
constexpr NoticeKind overlappingFrame{
    Severity::Note, "frames that outlast the frame in which they begin, and are not taken as its callees"};
constexpr NoticeKind launchWithoutForwardOp{
    Severity::Note, "backward launches with no forward op, which are listed under their own op"};

bool isPythonKind(FrameKind kind) { return kind >= FrameKind::Module && kind <= FrameKind::BuiltIn; }

class StackFinder {
public:
    StackFinder(const Trace& trace, std::uint32_t index, const std::stop_token& stop)
        : m_trace(trace)
        , m_index(index)
        , m_source(trace.source(index))
        , m_stop(stop)
    {
    }

    CallStacks find()
    {
        forEachSortedTrack(m_source, 1, [this](TrackId, std::span<const SliceId> byStart) { nest(byStart); });
        if (m_hasBackward) {
            findForwardOps();
        }
        for (LaunchIndex index = 0; index < m_source.launches.size(); ++index) {
            throwIfStopped(m_stop);
            m_result.ofLaunches.push_back(stacksOfLaunch(index));
        }
        for (SliceId id = 0; id < m_source.slices.size(); ++id) {
            if (m_source.slices[id].form == SliceForm::Instant && nameOf(id) == memoryEventName) {
                m_result.ofAllocations.emplace_back(id, stacksAt(id, false));
            }
        }
        return std::move(m_result);
    }

private:
    struct Nesting {
        Maybe<SliceId> python;
        Maybe<SliceId> op;
        /// The innermost backward node and module that hold the slice, or that it is.
        Maybe<SliceId> node;
        Maybe<SliceId> module;
        Maybe<std::uint32_t> frame;
        FrameKind kind = FrameKind::None;
    };

    [[nodiscard]] std::string_view nameOf(SliceId id) const { return m_source.strings[m_source.slices[id].name]; }

    FrameKind kindOf(SliceId id)
    {
        const Slice& slice = m_source.slices[id];
        if (slice.form == SliceForm::Instant || m_trace.isLaunch({m_index, id})) {
            return FrameKind::None;
        }
        auto& [category, kind] = m_kinds[slice.name];
        if (std::exchange(category, slice.category) != slice.category) {
            kind = frameKindOf(nameOf(id), m_source.strings[slice.category]);
        }
        return kind;
    }

    struct OpenSlice {
        Picoseconds end{};
        SliceId id = 0;
    };

    /// The innermost of the `open` slices that holds `slice`. A frame that `slice` joins and outlasts is closed.
    Maybe<SliceId> holderAmong(std::vector<OpenSlice>& open, const Slice& slice, bool joins)
    {
        while (!open.empty() && (open.back().end <= slice.start || (joins && open.back().end < slice.end()))) {
            if (open.back().end > slice.start) {
                m_result.diagnostics.count(overlappingFrame);
            }
            open.pop_back();
        }
        const auto holds = [&](const OpenSlice& each) { return each.end >= slice.end(); };
        const auto inside = open.empty() || holds(open.back()) ? open.end() : std::ranges::partition_point(open, holds);
        return inside != open.begin() ? std::prev(inside)->id : Maybe<SliceId>();
    }

    void nest(std::span<const SliceId> byStart)
    {
        std::vector<OpenSlice> frames;
        std::vector<OpenSlice> ops;
        for (const SliceId id : byStart) {
            throwIfStopped(m_stop);
            Nesting& nesting = m_nesting[id];
            nesting.kind = kindOf(id);
            const bool isPython = isPythonKind(nesting.kind);
            const bool isOp = !isPython && nesting.kind != FrameKind::None;
            nesting.python = holderAmong(frames, m_source.slices[id], isPython);
            nesting.op = holderAmong(ops, m_source.slices[id], isOp);
            const bool isNode = isOp && nameOf(id).starts_with(backwardPrefix);
            m_hasBackward = m_hasBackward || isNode;
            nesting.node = nesting.op ? m_nesting[*nesting.op].node : std::nullopt;
            nesting.node = isNode ? id : nesting.node;
            nesting.module = nesting.python ? m_nesting[*nesting.python].module : std::nullopt;
            nesting.module = nesting.kind == FrameKind::Module ? id : nesting.module;
            if (isPython || isOp) {
                (isPython ? frames : ops).push_back({m_source.slices[id].end(), id});
            }
        }
    }

    struct Sequence {
        std::int64_t number = 0;
        SliceId op = 0;
        bool isForward = false;
    };

    enum SequenceKey : std::uint8_t { Number, ForwardThread, Text };
    static constexpr std::array sequenceKeys{"Sequence number", "Fwd thread id", "text"};

    /// Nsight has an op's sequence number in the range's text.
    [[nodiscard]] std::optional<Sequence> sequenceOf(SliceId id, RecordMembers& patterned) const
    {
        const Maybe<RecordId> record = m_source.slices[id].record;
        if (record && m_source.endRecords.empty() && patterned.moveToPatterned(*record) && !patterned[Text]) {
            const Maybe<std::int64_t> number = patterned.integer(Number);
            return number ? std::optional(Sequence{*number, id, patterned.integer(ForwardThread) == 0}) : std::nullopt;
        }
        constexpr std::string_view key = ", seq = ";
        const JsonView arguments = m_arguments.numbersOf({m_index, id});
        // A search stops at each first letter, so these begin at a rare one.
        if (!contains(arguments.json(), "quence number") && !contains(arguments.json(), "q = ")) {
            return std::nullopt;
        }
        const std::vector<JsonMember> members = arguments.members();
        Maybe<std::int64_t> number = findMember(members, sequenceKeys[Number]).integer();
        bool isForward = findMember(members, sequenceKeys[ForwardThread]).integer() == 0;
        const std::string text = findMember(members, sequenceKeys[Text]).text();
        if (const std::size_t at = text.find(key); at != std::string::npos) {
            const std::string_view rest = std::string_view(text).substr(at + key.size());
            number = parseInteger(rest.substr(0, rest.find(',')));
            isForward = !m_nesting[id].node;
        }
        return number ? std::optional(Sequence{*number, id, isForward}) : std::nullopt;
    }

    /// Only forward ops and backward nodes matter, and the numbers of a node are on itself or on its own ops.
    [[nodiscard]] std::vector<Sequence> sequencesAmong(SliceId first, std::size_t end, RecordMembers& patterned) const
    {
        throwIfStopped(m_stop);
        std::vector<Sequence> sequences;
        for (SliceId id = first; id < end; ++id) {
            const Nesting& nesting = m_nesting[id];
            if (const std::optional<Sequence> sequence
                = nesting.kind >= FrameKind::Op ? sequenceOf(id, patterned) : std::nullopt;
                sequence
                && (sequence->isForward || (nesting.node && (nesting.node == id || nesting.node == nesting.op)))) {
                sequences.push_back(*sequence);
            }
        }
        return sequences;
    }

    /// Sequence numbers count per thread, so a flow from the forward op is trusted more.
    void findForwardOps()
    {
        for (const auto& [from, to] : m_source.flows) {
            const Maybe<SliceId> node = m_nesting[to].node;
            if (node && m_nesting[from].node != node && m_nesting[from].kind != FrameKind::None
                && m_source.slices[from].start < m_source.slices[*node].start
                && (node == to || node == m_nesting[to].op) && m_nesting[to].kind == FrameKind::Op) {
                m_forwardOps.try_emplace(*node, from);
            }
        }
        std::vector<Sequence> forward;
        std::unordered_map<SliceId, std::int64_t> numberOfNode;
        tbb::enumerable_thread_specific<RecordMembers> readers(
            std::cref(m_source.records), std::vector<std::string>(sequenceKeys.begin(), sequenceKeys.end()));
        readInRanges(
            availableThreads(), m_nesting.size(), 32'768,
            [&](std::size_t first, std::size_t end) {
                return sequencesAmong(static_cast<SliceId>(first), end, readers.local());
            },
            [&](const std::vector<Sequence>& sequences) {
                for (const Sequence& each : sequences) {
                    each.isForward ? forward.push_back(each)
                                   : void(numberOfNode.try_emplace(*m_nesting[each.op].node, each.number));
                }
            });
        const auto keyOf = [&](const Sequence& each) { return std::pair(each.number, m_source.slices[each.op].start); };
        sortMostlyOrdered(forward, keyOf);
        // Several ops share a number, and the last one made the node.
        for (const auto& [node, number] : numberOfNode) {
            const auto later = std::ranges::lower_bound(forward, keyOf({number, node}), {}, keyOf);
            if (later != forward.begin() && std::prev(later)->number == number) {
                m_forwardOps.try_emplace(node, std::prev(later)->op);
            }
        }
    }

    std::uint32_t frameUnder(Maybe<std::uint32_t> parent, std::string_view name, FrameKind kind)
    {
        const StringId id = m_result.names.intern(name);
        const auto [known, isNew] = m_frames.try_emplace(
            std::uint64_t{parent.valueOr(~0U)} << 32U | static_cast<std::uint32_t>(id), m_result.frames.size());
        if (isNew) {
            m_result.frames.push_back({parent, id, kind});
        }
        return known->second;
    }

    /// The frame of a Python call, an op or an annotation.
    Maybe<std::uint32_t> frameOf(Maybe<SliceId> slice)
    {
        std::vector<SliceId> missing;
        for (; slice && !m_nesting[*slice].frame;
            slice = isPythonKind(m_nesting[*slice].kind) ? m_nesting[*slice].python : m_nesting[*slice].op) {
            missing.push_back(*slice);
        }
        Maybe<std::uint32_t> frame = slice ? m_nesting[*slice].frame : std::nullopt;
        for (const SliceId id : std::views::reverse(missing)) {
            frame = m_nesting[id].frame = frameUnder(frame, nameOf(id), m_nesting[id].kind);
        }
        return frame;
    }

    Maybe<std::uint32_t> pythonFrameAt(SliceId id)
    {
        return frameOf(isPythonKind(m_nesting[id].kind) ? id : m_nesting[id].python);
    }

    /// Checkpointing reruns modules without their outer modules. They go back under the callers that the first of them
    /// has in the stack of the forward op.
    std::uint32_t underForwardCallers(std::uint32_t rerun, Maybe<std::uint32_t> forward)
    {
        const auto [known, isNew] = m_reruns.try_emplace({rerun, forward}, rerun);
        std::vector<StackFrame> inner;
        for (Maybe<std::uint32_t> frame = rerun; isNew && frame; frame = inner.back().parent) {
            inner.push_back(m_result.frames[*frame]);
        }
        while (!inner.empty() && inner.back().kind != FrameKind::Module) {
            inner.pop_back();
        }
        for (; !inner.empty() && forward; forward = m_result.frames[*forward].parent) {
            if (m_result.frames[*forward].name == inner.back().name) {
                Maybe<std::uint32_t> frame = m_result.frames[*forward].parent;
                for (const StackFrame& each : std::views::reverse(inner)) {
                    frame = frameUnder(frame, m_result.names[each.name], each.kind);
                }
                return known->second = *frame;
            }
        }
        return known->second;
    }

    EventStacks stacksAt(SliceId id, bool isLaunch)
    {
        const Nesting nesting = m_nesting[id];
        EventStacks stacks{pythonFrameAt(id), frameOf(nesting.kind >= FrameKind::Op ? id : nesting.op)};
        if (!nesting.node) {
            return stacks;
        }
        const auto op = m_forwardOps.find(*nesting.node);
        const Maybe<std::uint32_t> forward = op != m_forwardOps.end() ? pythonFrameAt(op->second) : std::nullopt;
        if (nesting.module && m_source.slices[*nesting.module].start >= m_source.slices[*nesting.node].start) {
            return {underForwardCallers(*stacks.python, forward), stacks.ops, Pass::Recompute};
        }
        if (op != m_forwardOps.end()) {
            return {forward, stacks.ops, Pass::Backward};
        }
        if (isLaunch) {
            m_result.diagnostics.count(launchWithoutForwardOp);
        }
        return {frameUnder({}, nameOf(*nesting.node).substr(backwardPrefix.size()), FrameKind::BackwardNode),
            stacks.ops, Pass::Backward};
    }

    /// A capture's stack begins in start-up code, so only what follows the capture's mark is added.
    void addCapturedFrames(LaunchIndex index, EventStacks& stacks)
    {
        const std::vector<std::string_view> captured = capturedStackOf(m_source, index);
        const auto mark
            = std::ranges::find_if(captured, [](std::string_view name) { return name.starts_with("capture_"); });
        for (const std::string_view name : std::views::reverse(std::span(captured.begin(), mark))) {
            const FrameKind kind = frameKindOf(name, "cpu_op");
            Maybe<std::uint32_t>& innermost = isPythonKind(kind) ? stacks.python : stacks.ops;
            innermost = kind != FrameKind::None ? frameUnder(innermost, name, kind) : innermost;
        }
    }

    /// XLA records the scopes around an op as "jit(f)/layer/add:", under one of two keys.
    Maybe<std::uint32_t> frameOfXlaScope(LaunchIndex index)
    {
        const JsonView arguments = m_arguments.of(LaunchRef{m_index, index});
        std::string scope = arguments["name"].text();
        scope = scope.empty() ? arguments["tf_op"].text() : scope;
        Maybe<std::uint32_t> frame;
        for (const std::string_view part : split(std::string_view(scope).substr(0, scope.rfind(':')), '/')) {
            frame = part.empty() || part == "XlaModule" ? frame : frameUnder(frame, part, FrameKind::Op);
        }
        return frame;
    }

    EventStacks stacksOfLaunch(LaunchIndex index)
    {
        const Launch launch = m_source.launches[index];
        const bool hasOpElsewhere = launch.opSlice && launch.callSlice
            && m_source.slices[*launch.opSlice].track != m_source.slices[*launch.callSlice].track;
        const Maybe<SliceId> anchor = launch.callSlice && !hasOpElsewhere ? launch.callSlice : launch.opSlice;
        EventStacks stacks = anchor && *anchor < m_nesting.size() ? stacksAt(*anchor, true) : EventStacks();
        addCapturedFrames(index, stacks);
        if (m_source.format == formatNames::xspace) {
            const Maybe<std::uint32_t> scope = frameOfXlaScope(index);
            stacks.ops = scope ? scope : stacks.ops;
        }
        if (!stacks.ops && launch.op != StringId::Empty) {
            stacks.ops = frameUnder({}, m_source.strings[launch.op], FrameKind::Op);
        }
        if (!anchor && !stacks.ops && !stacks.python) {
            stacks.python = stacks.ops = frameUnder({}, "(no host call)", FrameKind::Unrecorded);
            stacks.pass = Pass::Unknown;
        }
        return stacks;
    }

    const Trace& m_trace;
    std::uint32_t m_index;
    const Source& m_source;
    const std::stop_token& m_stop;
    ArgumentReader m_arguments{m_trace};
    CallStacks m_result;
    /// By slice.
    std::vector<Nesting> m_nesting = std::vector<Nesting>(m_source.slices.size());
    /// By name, the kind that it has in the category in which it was seen last.
    PerString<std::pair<std::optional<StringId>, FrameKind>> m_kinds{m_source.strings};
    bool m_hasBackward = false;
    /// By backward node.
    std::unordered_map<SliceId, SliceId> m_forwardOps;
    /// By parent and name.
    std::unordered_map<std::uint64_t, std::uint32_t> m_frames;
    std::map<std::pair<std::uint32_t, Maybe<std::uint32_t>>, std::uint32_t> m_reruns;
};

} // namespace

FrameKind frameKindOf(std::string_view name, std::string_view category)
{
    if (name.starts_with("nn.Module: ")) {
        return FrameKind::Module;
    }
    if (const std::optional<PythonFrame> frame = parsePythonFrame(name); frame || category == "python_function") {
        return (frame && frame->file.empty()) || name.starts_with("<built-in") ? FrameKind::BuiltIn
                                                                               : FrameKind::Function;
    }
    const auto isCallOf = [name](std::string_view api) {
        return name.size() > api.size() && name.starts_with(api) && name[api.size()] >= 'A' && name[api.size()] <= 'Z';
    };
    if (category == "cuda_runtime" || category == "cuda_driver" || category == "Runtime"
        || std::ranges::any_of(std::array{"cuda", "cu", "hip"}, isCallOf)) {
        return FrameKind::None;
    }
    const bool isOp = category == "cpu_op" || category == "Operator" || contains(name, "::");
    return isOp && !name.starts_with(stepPrefix) ? FrameKind::Op : FrameKind::Annotation;
}

const std::vector<CallStacks>& callStacksOf(const Trace& trace, const std::stop_token& stop)
{
    return trace.derived<std::vector<CallStacks>>([&] {
        std::vector<CallStacks> all;
        all.reserve(trace.sourceCount());
        for (std::uint32_t index = 0; index < trace.sourceCount(); ++index) {
            all.push_back(StackFinder(trace, index, stop).find());
        }
        return all;
    });
}

} // namespace kernlane
