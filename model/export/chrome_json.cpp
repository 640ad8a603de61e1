#include "model/export/chrome_json.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/export/database_export.h"
#include "model/export/export_content.h"
#include "model/export/json_lists.h"
#include "model/export/source_state.h"
#include "model/reports/contents/trace_tables.h"
#include "model/reports/report.h"
#include "model/scope/slice_scope.h"
#include "model/sql/schema.h"
#include "model/trace/arguments.h"

#include <fmt/format.h>
#include <ranges>

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

namespace kernlane {
namespace {

/// The process ids that one Source has in the export.
struct SourceIds {
    /// By track.
    std::vector<std::size_t> pids;
    /// The process that holds the signposts without slices.
    std::size_t sparePid = 0;
    /// By slice: whether it issued a launch in scope.
    std::vector<bool> isCall;
};

/// By the address of an interned name, that name anonymised and as a JSON string.
using QuotedNames = std::unordered_map<const char*, std::string>;

class TraceEvents {
public:
    TraceEvents(const ExportContent& content, JsonLists& out, const std::stop_token& stop)
        : m_content(content)
        , m_stop(stop)
        , m_selection(content.selection())
        , m_trace(*m_selection->trace)
        , m_scope(*m_selection)
        , m_out(out)
        , m_arguments(m_trace)
    {
    }

    void write()
    {
        m_out.beginList("traceEvents");
        assignIds();
        addSignpostsWithoutSlices();
        m_out.addRows(m_content.slices().size(), [this](JsonElements& out, std::size_t first, std::size_t end) {
            QuotedNames names;
            for (const SliceRef ref : std::span(m_content.slices()).subspan(first, end - first)) {
                throwIfStopped(m_stop);
                addSlice(out, names, ref);
            }
        });
        addArrows();
        for (std::uint32_t source = 0; source < m_trace.sourceCount(); ++source) {
            addCounters(source);
        }
        m_out.endList();
    }

private:
    [[nodiscard]] bool keepsSource(std::uint32_t source) const
    {
        return m_selection->scope.keepsRank(m_trace.source(source).rank);
    }

    [[nodiscard]] std::string processName(const Source& source, std::string_view name) const
    {
        if (m_trace.sourceCount() == 1) {
            return std::string(name);
        }
        return source.rank ? fmt::format("Rank {}: {}", *source.rank, name)
                           : fmt::format("{}: {}", m_content.anonymiser().textAboutFiles(source.name), name);
    }

    void beginElement()
    {
        m_out.writeIfFull();
        m_out.beginElement();
    }

    void addName(std::string_view kind, std::size_t pid, std::int64_t tid, std::string_view name, std::size_t order)
    {
        beginElement();
        m_out.add(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})", kind, pid, tid,
            jsonString(m_content.anonymiser().text(name)));
        beginElement();
        m_out.add(R"({{"ph":"M","name":"{}_sort_index","pid":{},"tid":{},"args":{{"sort_index":{}}}}})", kind, pid, tid,
            order);
    }

    void assignIds()
    {
        std::size_t pid = 0;
        for (std::uint32_t index = 0; index < m_trace.sourceCount(); ++index) {
            const Source& source = m_trace.source(index);
            SourceIds& ids = m_ids.emplace_back();
            ids.sparePid = ++pid;
            ids.pids.assign(source.tracks.size(), ids.sparePid);
            ids.isCall.resize(source.slices.size());
            for (const TrackGroup& group : keepsSource(index) ? source.trackGroups : std::span<const TrackGroup>()) {
                const auto isShown = [&](TrackId track) { return m_content.showsTrack(m_trace.trackId(index, track)); };
                if (std::ranges::none_of(group.tracks, isShown)) {
                    continue;
                }
                ++pid;
                addName("process", pid, 0, processName(source, group.name), pid);
                for (std::size_t order = 0; order < group.tracks.size(); ++order) {
                    const TrackId track = group.tracks[order];
                    ids.pids[track] = pid;
                    if (isShown(track)) {
                        addName("thread", pid, m_trace.trackId(index, track) + 1, source.tracks[track].name, order);
                    }
                }
            }
        }
        for (const SelectedLaunch& launch : m_selection->launches) {
            if (const Maybe<SliceId> call = m_trace.launch(launch.ref).callSlice) {
                m_ids[launch.ref.source].isCall[*call] = true;
            }
        }
    }

    /// Viewers take thread 0 for the system's idle thread, so `tid` is the track's id plus one.
    void addTrack(JsonElements& out, std::uint32_t source, TrackId track) const
    {
        out.addText(R"("pid":)");
        out.addNumber(static_cast<std::int64_t>(m_ids[source].pids[track]));
        out.addText(R"(,"tid":)");
        out.addNumber(m_trace.trackId(source, track) + 1);
    }

    /// Writes the signposts that have no slice, such as the rows of a CSV file, which other viewers would not show.
    void addSignpostsWithoutSlices()
    {
        const std::vector<SignpostRef> signposts = signpostsInScope(*m_selection);
        std::set<std::pair<std::uint32_t, StringId>> lone;
        for (const SignpostRef ref : signposts) {
            lone.emplace(ref.source, m_trace.signpost(ref).name);
        }
        for (auto ref = m_content.slices().begin(); ref != m_content.slices().end() && !lone.empty(); ++ref) {
            lone.erase({ref->source, m_trace.slice(*ref).name});
        }
        Maybe<std::uint32_t> named;
        for (const SignpostRef ref : signposts) {
            const Signpost& signpost = m_trace.signpost(ref);
            const Source& source = m_trace.source(ref.source);
            if (!signpost.begin.time || !lone.contains({ref.source, signpost.name})) {
                continue;
            }
            const std::size_t pid = m_ids[ref.source].sparePid;
            if (std::exchange(named, ref.source) != ref.source) {
                addName("process", pid, 0, processName(source, "Signposts"), pid);
            }
            beginElement();
            m_out.add(R"({{"ph":"{}","cat":"user_annotation","name":{},"pid":{},"tid":{},"ts":{})",
                signpost.isRange ? 'X' : 'i', jsonString(Anonymiser::name(source.strings[signpost.name])), pid, pid,
                exactText(*m_trace.aligned(ref.source, signpost.begin.time), unitUs));
            if (signpost.isRange) {
                const Picoseconds length = signpost.end.time.valueOr({}) - *signpost.begin.time;
                m_out.add(R"(,"dur":{})", exactText(std::max(length, {}), unitUs));
            }
            m_out.add("}}");
        }
    }

    /// Launches and their calls get PyTorch's categories, which other tools rely on.
    [[nodiscard]] std::string_view categoryOf(SliceRef ref, const Launch* launch) const
    {
        const std::string_view own = m_trace.source(ref.source).strings[m_trace.slice(ref).category];
        const bool isCall = m_ids[ref.source].isCall[ref.slice];
        if (launch == nullptr && !isCall) {
            return own;
        }
        const std::string lower = lowered(own);
        if (launch != nullptr && lower != "kernel" && lower != "gpu_memcpy" && lower != "gpu_memset") {
            return launch->kind == LaunchKind::Memory ? "gpu_memcpy" : "kernel";
        }
        return isCall && !contains(lower, "runtime") && !own.ends_with("_driver") ? "cuda_runtime" : own;
    }

    /// Launches and their calls also get PyTorch's arguments, where they lack them.
    void addArguments(JsonElements& out, SliceRef ref, const Launch* launch) const
    {
        const std::string record = m_content.anonymiser().record(m_arguments.of(ref).json());
        const std::string_view own = trimmed(record);
        std::string added;
        const auto addMissing = [&](std::string_view key, Maybe<std::int64_t> value) {
            if (value && !contains(own, key)) {
                added += fmt::format("{}{},", key, *value);
            }
        };
        const Maybe<SliceId> ownCall = m_ids[ref.source].isCall[ref.slice] ? ref.slice : Maybe<SliceId>();
        if (const Maybe<SliceId> call = launch != nullptr ? launch->callSlice : ownCall) {
            addMissing(R"("correlation":)", m_trace.eventId({ref.source, *call}));
        }
        if (launch != nullptr) {
            addMissing(R"("device":)", launch->device);
            addMissing(R"("stream":)", launch->stream);
        }
        const std::string_view members = own.starts_with('{') ? trimmed(own.substr(1, own.size() - 2)) : "";
        added.resize(added.size() - (members.empty() && !added.empty() ? 1 : 0));
        if (!added.empty() || !members.empty()) {
            out.addText(R"(,"args":{)");
            out.addText(added);
            out.addJson(members);
            out.addText("}");
        }
    }

    void addSlice(JsonElements& out, QuotedNames& names, SliceRef ref) const
    {
        const Slice& slice = m_trace.slice(ref);
        const Source& source = m_trace.source(ref.source);
        const std::optional<LaunchRef> launchRef = m_trace.isLaunch(ref) ? m_trace.launchOf(ref) : std::nullopt;
        const Launch unpacked = launchRef ? m_trace.launch(*launchRef) : Launch();
        const Launch* launch = launchRef ? &unpacked : nullptr;
        const bool hasStart = slice.isPlaced() && !source.isOrdinal;
        const bool hasLength = slice.isTimed() || slice.form == SliceForm::Unfinished;
        const std::string_view timedPhase = hasLength ? "X" : "i";
        const std::string_view ownName = source.strings[slice.name];
        const auto [name, isNew] = names.try_emplace(ownName.empty() ? nullptr : ownName.data());
        if (isNew) {
            name->second = jsonString(Anonymiser::name(ownName));
        }
        out.beginElement();
        out.addText(R"({"ph":")");
        // An event with no time is written as metadata, which viewers ignore.
        out.addText(hasStart ? timedPhase : "M");
        out.addText(R"(","cat":)");
        out.addText(jsonString(categoryOf(ref, launch)));
        out.addText(R"(,"name":)");
        out.addText(name->second);
        out.addText(",");
        addTrack(out, ref.source, slice.track);
        if (hasStart) {
            out.addText(R"(,"ts":)");
            out.addText(exactText(m_trace.timeOf(ref).begin, unitUs));
        }
        if (hasLength) {
            out.addText(R"(,"dur":)");
            out.addText(exactText(slice.duration, unitUs));
        }
        addArguments(out, ref, launch);
        if (const std::string_view form = sliceFormNames.at(static_cast<std::size_t>(slice.form));
            form != sliceFormNames.front()) {
            out.add(R"(,"form":"{}")", form);
        }
        out.addText(R"(,"source_id":)");
        out.addNumber(ref.source);
        out.addText(R"(,"event_id":)");
        out.addNumber(m_trace.eventId(ref));
        out.addText("}");
    }

    void addArrow(std::string_view category, SliceRef from, SliceRef to)
    {
        if (!m_trace.slice(from).isPlaced() || !m_trace.slice(to).isPlaced() || !m_scope.keeps(from)
            || !m_scope.keeps(to) || m_trace.source(from.source).isOrdinal) {
            return;
        }
        ++m_arrowCount;
        for (const auto& [ref, phase] : {std::pair(from, R"("s")"), {to, R"("f","bp":"e")"}}) {
            beginElement();
            m_out.add(R"({{"ph":{},"cat":"{}","name":"{}","id":{},)", phase, category, category, m_arrowCount);
            addTrack(m_out, ref.source, m_trace.slice(ref).track);
            m_out.add(R"(,"ts":{}}})", exactText(m_trace.timeOf(ref).begin, unitUs));
        }
    }

    void addArrows()
    {
        for (const auto& [ref, duration] : m_selection->launches) {
            if (const Launch& launch = m_trace.launch(ref); launch.callSlice && launch.slice) {
                addArrow("ac2g", {ref.source, *launch.callSlice}, {ref.source, *launch.slice});
            }
        }
        for (std::uint32_t source = 0; source < m_trace.sourceCount(); ++source) {
            for (const Flow flow : keepsSource(source) ? m_trace.source(source).flows : std::span<const Flow>()) {
                addArrow("flow", {source, flow.from}, {source, flow.to});
            }
        }
    }

    void addCounters(std::uint32_t source)
    {
        const std::vector<Track>& tracks = m_trace.source(source).tracks;
        for (TrackId track = 0; keepsSource(source) && track < tracks.size(); ++track) {
            const std::string name = jsonString(m_content.anonymiser().text(tracks[track].name));
            for (const CounterSample& sample : tracks[track].samples) {
                if (const Picoseconds time = sample.time + m_trace.offset(source);
                    m_scope.touches(source, {time, time})) {
                    beginElement();
                    m_out.add(R"({{"ph":"C","name":{},)", name);
                    addTrack(m_out, source, track);
                    m_out.add(R"(,"ts":{},"args":{{"value":{}}}}})", exactText(time, unitUs),
                        std::isfinite(sample.value) ? fmt::to_string(sample.value) : "null");
                }
            }
        }
    }

    const ExportContent& m_content;
    const std::stop_token& m_stop;
    const SelectionPtr& m_selection;
    const Trace& m_trace;
    SliceScope m_scope;
    JsonLists& m_out;
    ArgumentReader m_arguments;
    std::vector<SourceIds> m_ids;
    std::size_t m_arrowCount = 0;
};

} // namespace

void writeChromeJson(const SelectionPtr& selection, const std::function<void(std::string_view)>& write,
    const ExportJob& job, Packing packing)
{
    JsonLists out(
        fmt::format("{}{},\n\"displayTimeUnit\":\"ns\"", chromeExportMark, exportVersion), write, job, packing);
    const ExportContent content(selection, job.stop());
    job.expectRows(content.rowCount());
    const auto addTables = [&](const auto& names) {
        for (const std::string_view name : names) {
            out.addTable(name, content.table(name));
        }
    };
    addTables(std::array{"sources", "tracks"});
    TraceEvents(content, out, job.stop()).write();
    out.addTable("kernlane_state", stateTable(content));
    addTables(std::array{"launches", "signposts", "flows"});
    for (const Report& report : reports()) {
        addTables(std::views::transform(report.dataTables, &DataTable::name));
    }
    out.finish();
}

} // namespace kernlane
