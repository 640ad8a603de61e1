#include "parsers/graphs/capture_matching.h"

#include "model/base/text.h"
#include "model/table/kernel_labels.h"
#include "parsers/graphs/capture.h"
#include "parsers/graphs/replays.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <ranges>

namespace kernlane {
namespace {

struct OfferedCapture {
    const Source* trace = nullptr;
    const Capture* capture = nullptr;
};

/// A replay, and for each of its launches the index of the captured call.
struct MatchedReplay {
    Replay replay;
    OfferedCapture offered;
    std::size_t graph = 0;
    /// Empty if the launches are in the order of the calls.
    std::vector<std::size_t> nodes;
};

/// Why replays are not those of a capture. Notices count by `reason`, and quote one `example`.
struct Mismatch {
    std::string_view reason;
    std::string example;
};

using MatchOutcome = std::variant<std::vector<MatchedReplay>, Mismatch>;

/// ROCm can replay a copy or a memset as a kernel.
bool isNamedAsMemoryOp(std::string_view name)
{
    return name.starts_with("Memcpy") || name.starts_with("Memset") || name.starts_with("[CUDA mem")
        || contains(name, "fillBuffer") || contains(name, "copyBuffer");
}

/// In a graph that spans streams, start order is call order only within a stream. So calls are taken by name, which is
/// certain if each name runs on one stream.
std::optional<std::vector<std::size_t>> nodesByName(
    const Source& source, const Replay& replay, const CapturedGraph& graph)
{
    std::map<std::string_view, std::deque<std::size_t>> calls;
    for (std::size_t node = 0; node < graph.size(); ++node) {
        calls[graph[node].isMemoryOp ? std::string_view() : graph[node].kernel].push_back(node);
    }
    std::map<std::string_view, Maybe<std::int64_t>> streams;
    std::vector<std::size_t> nodes;
    for (LaunchIndex index = replay.first; index < replay.first + replay.count; ++index) {
        const Launch& launch = source.launches[index];
        const std::string_view kernel = source.strings[launch.kernel];
        const std::string_view name = isNamedAsMemoryOp(kernel) ? std::string_view() : kernel;
        std::deque<std::size_t>& queue = calls[name];
        if (queue.empty() || streams.try_emplace(name, launch.stream).first->second != launch.stream) {
            return std::nullopt;
        }
        nodes.push_back(queue.front());
        queue.pop_front();
    }
    return nodes;
}

std::optional<Mismatch> pairLaunches(const Source& source, MatchedReplay& match)
{
    const CapturedGraph& graph = match.offered.capture->graphs[match.graph];
    const Replay& replay = match.replay;
    if (replay.count != graph.size()) {
        return Mismatch{"a graph has another number of launches, as with another model or build",
            fmt::format("{} replayed, {} captured", countText(replay.count), countText(graph.size()))};
    }
    const auto streamOf = [&](LaunchIndex node) { return source.launches.field(replay.first + node, &Launch::stream); };
    if (std::ranges::count(std::views::iota(LaunchIndex{0}, replay.count), streamOf(0), streamOf) != replay.count) {
        std::optional<std::vector<std::size_t>> nodes = nodesByName(source, replay, graph);
        if (!nodes) {
            return Mismatch{"a graph spans streams, and the kernels' names do not tell which call is whose"};
        }
        match.nodes = std::move(*nodes);
        return std::nullopt;
    }
    for (LaunchIndex node = 0; node < replay.count; ++node) {
        const CapturedCall& call = graph[node];
        const std::string_view kernel = source.strings[source.launches.field(replay.first + node, &Launch::kernel)];
        if (call.kernel.empty() || call.isMemoryOp ? call.isMemoryOp != isNamedAsMemoryOp(kernel)
                                                   : call.kernel != kernel) {
            const std::string_view kind = call.isMemoryOp ? "a copy or memset" : "a kernel";
            return Mismatch{"a graph has other kernels, as with another model or size",
                fmt::format("{} replayed, {} captured", elided(shortKernelName(kernel), 50),
                    call.kernel.empty() ? std::string(kind) : elided(shortKernelName(call.kernel), 50))};
        }
    }
    return std::nullopt;
}

/// The i-th replay is of the i-th graph. More replays than graphs are further passes.
MatchOutcome pairReplays(const Source& source, std::span<const Replay> replays, OfferedCapture offered, bool mayRepeat)
{
    const std::string& model = offered.trace->deviceModel;
    if (!model.empty() && !source.deviceModel.empty() && model != source.deviceModel) {
        return Mismatch{"the capture is from another device", fmt::format("{}, not {}", model, source.deviceModel)};
    }
    const std::size_t graphs = offered.capture->graphs.size();
    if (mayRepeat ? replays.size() % graphs != 0 : replays.size() != graphs) {
        return Mismatch{"a step replays another number of graphs, as with another model or mode",
            fmt::format("{} replayed, {} captured", countText(replays.size()), countText(graphs))};
    }
    std::vector<MatchedReplay> matches;
    for (const Replay& replay : replays) {
        MatchedReplay& match = matches.emplace_back(MatchedReplay{replay, offered, matches.size() % graphs});
        if (std::optional<Mismatch> mismatch = pairLaunches(source, match)) {
            return *mismatch;
        }
    }
    return matches;
}

/// Whether two captures give the same result, as the copies of one file do.
bool nameTheSameOps(const Capture& one, const Capture& other)
{
    const auto keyOf = [](const CapturedCall& call) { return std::tie(call.op, call.shape, call.dtype); };
    return one.name == other.name
        && std::ranges::equal(std::views::join(one.graphs), std::views::join(other.graphs), {}, keyOf, keyOf);
}

MatchOutcome pairWithOnlyFit(const Source& source, std::span<const Replay> replays,
    const std::vector<OfferedCapture>& candidates, bool mayRepeat)
{
    std::optional<MatchOutcome> fit;
    const Capture* fitting = nullptr;
    Mismatch first{"no capture precedes the replay"};
    for (const OfferedCapture& offered : std::views::reverse(candidates)) {
        MatchOutcome outcome = pairReplays(source, replays, offered, mayRepeat);
        if (const auto* mismatch = std::get_if<Mismatch>(&outcome)) {
            first = *mismatch;
        } else if (fitting != nullptr && !nameTheSameOps(*fitting, *offered.capture)) {
            return Mismatch{"several captures fit", fmt::format("{} and {}", offered.capture->name, fitting->name)};
        } else {
            fitting = offered.capture;
            fit = std::move(outcome);
        }
    }
    return fit.value_or(first);
}

/// An engine pads a step to the next captured size. A capture of the wrong size can pass every other check, so the size
/// must be so near, or follow a smaller one so closely, that the engine is unlikely to have had one in between.
std::optional<Mismatch> keepSizeOfStep(std::vector<OfferedCapture>& candidates, std::int64_t tokens)
{
    std::int64_t size = std::numeric_limits<std::int64_t>::max();
    Maybe<std::int64_t> smaller;
    for (const OfferedCapture& offered : candidates) {
        const std::int64_t own = *offered.capture->size;
        size = own >= tokens ? std::min(size, own) : size;
        smaller = own < tokens ? std::max(smaller, Maybe(own)) : smaller;
    }
    const auto example = [&](std::int64_t captured) {
        return fmt::format("{} tokens in the step, {} captured", withThousands(std::to_string(tokens)),
            withThousands(std::to_string(captured)));
    };
    if (size == std::numeric_limits<std::int64_t>::max()) {
        return Mismatch{"a step is above every captured size", example(*smaller)};
    }
    const bool isNear = size - tokens < std::max<std::int64_t>(8, size / 32) && size < 2 * tokens;
    if (!isNear && size > 2 * smaller.valueOr(0)) {
        return Mismatch{"the capture of a step's size is not among those given", example(size)};
    }
    std::erase_if(candidates, [size](const OfferedCapture& offered) { return offered.capture->size != size; });
    return std::nullopt;
}

class ReplayMatcher {
public:
    ReplayMatcher(Source& source, std::span<const Source* const> traces)
        : m_source(source)
    {
        // Ranks of one model capture the same shapes, so another rank's capture serves if the rank has none.
        const bool hasOwnRank = std::ranges::count(traces, source.rank, &Source::rank) > 0;
        for (const Source* trace : traces) {
            if (!hasOwnRank || trace->rank == source.rank) {
                offer(*trace);
            }
        }
        m_hasTraces = !m_offered.empty();
        offer(source);
    }

    void run()
    {
        const std::vector<Replay> replays = m_offered.empty() ? std::vector<Replay>() : unmatchedReplays(m_source);
        for (auto first = replays.begin(); first != replays.end();) {
            const auto end
                = std::find_if(first, replays.end(), [&](const Replay& each) { return each.step != first->step; });
            matchStep({first, end});
            first = end;
        }
        if (!m_matches.empty()) {
            apply();
        }
        report();
    }

private:
    struct Failures {
        std::size_t launches = 0;
        std::string example;
    };

    void offer(const Source& trace)
    {
        for (const Capture& capture : trace.attachments.get<Captures>().list) {
            m_offered.push_back({&trace, &capture});
        }
    }

    [[nodiscard]] std::vector<OfferedCapture> candidatesFor(const Replay& replay, bool areMarked) const
    {
        std::vector<OfferedCapture> candidates = m_offered;
        std::erase_if(candidates, [&](const OfferedCapture& offered) {
            return static_cast<bool>(offered.capture->size) != areMarked
                || (offered.trace == &m_source && offered.capture->firstLaunch > replay.first);
        });
        return candidates;
    }

    void matchStep(std::span<const Replay> replays)
    {
        const auto load
            = replays.front().step ? m_source.stepLoads.find(*replays.front().step) : m_source.stepLoads.end();
        const bool isServingStep = load != m_source.stepLoads.end();
        std::vector<OfferedCapture> candidates = candidatesFor(replays.front(), true);
        if (candidates.empty() && isServingStep) {
            note(replays, Mismatch{"the capture has no mark, such as capture_64_FULL, that gives its size"});
        } else if (candidates.empty()) {
            for (const Replay& replay : replays) {
                note({&replay, 1}, pairWithOnlyFit(m_source, {&replay, 1}, candidatesFor(replay, false), false));
            }
        } else if (isServingStep && load->second.tokens) {
            // A full graph and the piecewise graphs of one size are separate captures.
            const auto isOtherMode = [&](const OfferedCapture& offered) {
                return (offered.capture->graphs.size() == 1) != (replays.size() == 1);
            };
            if (!std::ranges::all_of(candidates, isOtherMode)) {
                std::erase_if(candidates, isOtherMode);
            }
            const std::optional<Mismatch> wrongSize = keepSizeOfStep(candidates, *load->second.tokens);
            note(replays, wrongSize ? *wrongSize : pairWithOnlyFit(m_source, replays, candidates, false));
        } else {
            note(replays, pairWithOnlyFit(m_source, replays, candidates, !isServingStep));
        }
    }

    void note(std::span<const Replay> replays, MatchOutcome outcome)
    {
        if (const auto* mismatch = std::get_if<Mismatch>(&outcome)) {
            Failures& failures = m_failures.try_emplace(mismatch->reason, Failures{0, mismatch->example}).first->second;
            for (const Replay& replay : replays) {
                failures.launches += replay.count;
            }
        } else {
            std::ranges::move(std::get<std::vector<MatchedReplay>>(outcome), std::back_inserter(m_matches));
        }
    }

    /// A captured graph in the terms of the Source that replays it.
    struct AdoptedGraph {
        GraphLabel label;
        std::vector<Launch> nodes;
    };

    AdoptedGraph adopt(const MatchedReplay& match)
    {
        const Capture& capture = *match.offered.capture;
        const std::string name
            = capture.graphs.size() > 1 ? fmt::format("{}/{}", capture.name, match.graph) : capture.name;
        auto& stacks = m_source.attachments.edit<CapturedStacks>();
        const auto [entry, isNew] = m_firstFrames.try_emplace(match.offered.trace, stacks.frames.size());
        const auto moved
            = [first = entry->second](Maybe<std::uint32_t> frame) { return frame ? first + *frame : frame; };
        for (const CapturedFrame& frame :
            isNew ? match.offered.trace->attachments.get<Captures>().frames : std::span<const CapturedFrame>()) {
            stacks.frames.push_back({frame.name, moved(frame.parent), frame.arguments});
        }
        AdoptedGraph graph{GraphLabel(name)};
        std::vector<Maybe<std::uint32_t>>& innermost = stacks.nodes[name] = {};
        StringPool& strings = m_source.strings;
        for (const CapturedCall& call : capture.graphs[match.graph]) {
            innermost.push_back(moved(call.frame));
            graph.nodes.push_back({.shape = strings.intern(call.shape),
                .dtype = strings.intern(call.dtype),
                .op = strings.intern(call.op),
                .continuesOpCall = call.continuesOpCall});
        }
        return graph;
    }

    void apply()
    {
        const bool wasPacked = m_source.launches.isPacked();
        if (wasPacked) {
            m_source.launches.unpack();
        }
        std::map<std::pair<const Capture*, std::size_t>, AdoptedGraph> graphs;
        for (const MatchedReplay& match : m_matches) {
            const std::pair key(match.offered.capture, match.graph);
            AdoptedGraph& graph
                = graphs.contains(key) ? graphs.at(key) : graphs.emplace(key, adopt(match)).first->second;
            for (LaunchIndex place = 0; place < match.replay.count; ++place) {
                const std::size_t node = match.nodes.empty() ? place : match.nodes[place];
                const Launch& captured = graph.nodes[node];
                Launch& launch = m_source.launches.whole()[match.replay.first + place];
                graph.label.put(m_source, launch, node);
                launch.op = captured.op;
                launch.shape = captured.shape;
                launch.dtype = captured.dtype;
                launch.continuesOpCall = captured.continuesOpCall;
                launch.opSlice = std::nullopt;
            }
        }
        if (!m_source.gridShapes.empty()) {
            useGridsAsShapes(m_source);
        }
        if (wasPacked) {
            m_source.launches.pack(std::identity(), false);
        }
    }

    void report()
    {
        std::size_t named = 0;
        bool checksNames = true;
        for (const MatchedReplay& match : m_matches) {
            named += match.replay.count;
            checksNames = checksNames
                && std::ranges::any_of(match.offered.capture->graphs[match.graph],
                    [](const CapturedCall& call) { return !call.kernel.empty(); });
        }
        if (named > 0) {
            m_source.diagnostics.state(Severity::Note,
                "replayed launches that take their op and shape from a capture: " + countText(named)
                    + (checksNames ? ""
                                   : ". It names no kernels, so only the counts and kinds of launches were checked"));
        }
        const bool isRefused = named == 0 && m_hasTraces;
        for (const auto& [reason, failures] : m_failures) {
            const std::string why
                = fmt::format("{}{}", reason, failures.example.empty() ? "" : fmt::format(" ({})", failures.example));
            m_source.diagnostics.state(isRefused ? Severity::Warning : Severity::Note,
                isRefused ? fmt::format("the capture is refused, and the trace opens without it: {}", why)
                          : fmt::format("{} no op, because {}",
                                counted(failures.launches, "replayed launch gets", "replayed launches get"), why));
        }
    }

    Source& m_source;
    std::vector<OfferedCapture> m_offered;
    bool m_hasTraces = false;
    std::vector<MatchedReplay> m_matches;
    std::map<std::string_view, Failures> m_failures;
    /// Where each trace's frames begin in the Source's CapturedStacks.
    std::map<const Source*, std::uint32_t> m_firstFrames;
};

} // namespace

bool isCaptureTrace(const Source& source)
{
    const std::vector<Capture>& captures = source.attachments.get<Captures>().list;
    const auto isInMark = [&](const Replay& replay) {
        return std::ranges::any_of(captures, [&](const Capture& capture) {
            return replay.first >= capture.firstLaunch && replay.first < capture.endLaunch;
        });
    };
    return !captures.empty() && std::ranges::all_of(unmatchedReplays(source), isInMark);
}

bool takesCaptures(const Source& source)
{
    return (findColumn(source.launchColumns, graphColumn.name) != nullptr || !source.stepLoads.empty())
        && !isCaptureTrace(source);
}

void applyCaptures(Source& source, std::span<const Source* const> traces) { ReplayMatcher(source, traces).run(); }

} // namespace kernlane
