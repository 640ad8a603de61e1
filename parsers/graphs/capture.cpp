#include "parsers/graphs/capture.h"

#include "model/base/decimal.h"
#include "model/base/json_view.h"
#include "model/base/text.h"
#include "model/reports/efficiency/op_formulas.h"
#include "parsers/assembly/string_memo.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace kernlane {
namespace {

enum class CaptureRole : std::uint8_t { None, Kernel, MemoryOp, Begin, End };

CaptureRole captureRoleOf(std::string_view call)
{
    if (contains(call, "BeginCapture") || contains(call, "EndCapture")) {
        return contains(call, "BeginCapture") ? CaptureRole::Begin : CaptureRole::End;
    }
    if (contains(call, "Memcpy") || contains(call, "Memset")) {
        return CaptureRole::MemoryOp;
    }
    return isLaunchCall(call) ? CaptureRole::Kernel : CaptureRole::None;
}

/// A runtime call and the driver call inside it are one node.
bool liesInLastCall(const Source& source, const std::vector<Launch>& graph, const Slice& call)
{
    const Slice* last = graph.empty() ? nullptr : &source.slices[*graph.back().callSlice];
    return last != nullptr && last->track == call.track && call.start < last->end() && call.end() <= last->end();
}

Maybe<std::int64_t> sizeInCaptureMark(std::string_view name)
{
    static const RE2 form(R"(capture_(\d{1,9})_\w+)");
    std::string digits;
    return name.starts_with("capture_") && RE2::FullMatch(std::string(name), form, &digits) ? parseInteger(digits)
                                                                                            : std::nullopt;
}

/// Copies calls out of a Source, with the stacks around them.
class CallCopier {
public:
    CallCopier(const Source& source, std::vector<CapturedFrame>& frames)
        : m_source(source)
        , m_parents(source)
        , m_records(source.records)
        , m_frames(frames)
    {
    }

    CapturedGraph copy(const std::vector<Launch>& launches)
    {
        CapturedGraph graph;
        for (Maybe<SliceId> lastOp; const Launch& launch : launches) {
            const Maybe<RecordId> record = m_source.slices[*launch.callSlice].record;
            const std::string arguments = record ? m_records.json(*record) : "";
            const auto text = [&](StringId id) { return std::string(m_source.strings[id]); };
            graph.push_back({launch.kind == LaunchKind::Memory, std::string(JsonView(arguments)["kernel"].text()),
                text(launch.op), text(launch.shape), text(launch.dtype),
                std::exchange(lastOp, launch.opSlice) == launch.opSlice && launch.opSlice,
                frameOf(launch.opSlice ? launch.opSlice : launch.callSlice)});
        }
        return graph;
    }

private:
    Maybe<std::uint32_t> frameOf(Maybe<SliceId> innermost)
    {
        std::vector<SliceId> added;
        Maybe<std::uint32_t> frame;
        for (const SliceId slice : m_parents.stackOf(innermost)) {
            if (const auto known = m_frameOfSlice.find(slice); known != m_frameOfSlice.end()) {
                frame = known->second;
                break;
            }
            added.push_back(slice);
        }
        for (const SliceId slice : std::views::reverse(added)) {
            const std::string_view name = m_source.strings[m_source.slices[slice].name];
            const Maybe<RecordId> record = formulaOf(name) != nullptr ? m_source.slices[slice].record : std::nullopt;
            const std::string arguments = record ? m_records.json(*record) : "";
            m_frames.push_back({std::string(name), frame, formulaArgumentsOf(JsonView(arguments))});
            frame = m_frameOfSlice[slice] = static_cast<std::uint32_t>(m_frames.size() - 1);
        }
        return frame;
    }

    const Source& m_source;
    ParentIndex m_parents;
    RecordStore::Reader m_records;
    std::vector<CapturedFrame>& m_frames;
    std::unordered_map<SliceId, std::uint32_t> m_frameOfSlice;
};

} // namespace

void Captures::redact(const TextRewrite& rewrite)
{
    for (Capture& capture : list) {
        for (CapturedCall& call : std::views::join(capture.graphs)) {
            for (std::string* text : {&call.kernel, &call.op, &call.shape, &call.dtype}) {
                *text = rewrite({}, *text);
            }
        }
    }
    for (CapturedFrame& frame : frames) {
        frame.name = rewrite({}, frame.name);
        frame.arguments = rewrite({}, frame.arguments);
    }
}

bool isLaunchCall(std::string_view name)
{
    return contains(name, "LaunchKernel") || contains(name, "LaunchCooperativeKernel") || isGraphLaunchCall(name);
}

bool isGraphLaunchCall(std::string_view name) { return contains(name, "GraphLaunch"); }

CapturedLaunches takeCapturedCalls(Source& source, std::vector<SliceId>& calls)
{
    auto roleOfName = memoised(source.strings, captureRoleOf);
    const auto roleOfCall = [&](SliceId call) { return roleOfName(source.slices[call].name); };
    CapturedLaunches graphs;
    if (std::ranges::count(calls, CaptureRole::Begin, roleOfCall) == 0) {
        return graphs;
    }
    std::ranges::stable_sort(
        calls, {}, [&](SliceId call) { return std::pair(source.slices[call].start, -source.slices[call].duration); });
    std::size_t kernels = 0;
    int openCaptures = 0;
    for (const SliceId id : std::exchange(calls, {})) {
        const CaptureRole role = roleOfCall(id);
        if (role == CaptureRole::Begin || role == CaptureRole::End) {
            graphs.resize(graphs.size() + (role == CaptureRole::Begin && openCaptures == 0 ? 1 : 0));
            openCaptures = std::max(0, openCaptures + (role == CaptureRole::Begin ? 1 : -1));
        } else if (role == CaptureRole::None || openCaptures == 0) {
            calls.push_back(id);
        } else if (const Slice& call = source.slices[id]; !liesInLastCall(source, graphs.back(), call)) {
            kernels += role == CaptureRole::Kernel ? 1 : 0;
            graphs.back().push_back({.issued = call.start,
                .callSlice = id,
                .kind = role == CaptureRole::Kernel ? LaunchKind::Compute : LaunchKind::Memory});
        }
    }
    if (kernels > 0) {
        source.diagnostics.state(Severity::Note,
            "launch calls inside a graph capture, which run no kernel and are left out: " + countText(kernels));
    }
    // The replay of an empty graph has no launches, and so cannot be seen.
    std::erase_if(graphs, [](const std::vector<Launch>& graph) { return graph.empty(); });
    return graphs;
}

void addCaptures(Source& source, const CapturedLaunches& graphs)
{
    if (graphs.empty()) {
        return;
    }
    auto sizeOf = memoised(source.strings, sizeInCaptureMark);
    std::vector<const Signpost*> marks;
    for (const Signpost& signpost : source.signposts) {
        marks.insert(marks.end(), signpost.isRange && sizeOf(signpost.name) ? 1 : 0, &signpost);
    }
    auto& captures = source.attachments.edit<Captures>();
    CallCopier copier(source, captures.frames);
    const Signpost* lastMark = nullptr;
    for (const std::vector<Launch>& graph : graphs) {
        const Maybe<Picoseconds> time = graph.front().issued;
        const auto next
            = std::ranges::upper_bound(marks, time, {}, [](const Signpost* mark) { return mark->begin.time; });
        const Signpost* mark
            = next != marks.begin() && time < (*std::prev(next))->end.time ? *std::prev(next) : nullptr;
        if (mark == nullptr) {
            const LaunchIndex launch = firstIssuedFrom(source, *time);
            captures.list.push_back({fmt::format("capture {}", captures.list.size()), {}, {}, launch, launch});
        } else if (mark != lastMark) {
            captures.list.push_back({std::string(source.strings[mark->name]), sizeOf(mark->name), {},
                mark->begin.nextLaunch, mark->end.nextLaunch});
        }
        lastMark = mark;
        captures.list.back().graphs.push_back(copier.copy(graph));
    }
}

} // namespace kernlane
