#include "parsers/formats/ascend/ascend_reader.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/json_view.h"
#include "model/base/text.h"
#include "model/trace/origin.h"
#include "model/trace/parents.h"
#include "model/trace/shape.h"
#include "parsers/formats/ascend/memory_records.h"
#include "parsers/formats/ascend/npu_tracks.h"
#include "parsers/formats/ascend/task_rules.h"
#include "parsers/sqlite/database_file.h"
#include "parsers/text/python_literal.h"

#include <fmt/core.h>

#include <set>
#include <unordered_map>

namespace kernlane::ascend {
namespace {

constexpr NoticeKind namelessOperator{Severity::Warning, "launches whose name is missing from the database"};
constexpr NoticeKind undescribedKernel{Severity::Note, "kernels for which the database records only the task type"};
constexpr NoticeKind unconnectedLaunch{
    Severity::Note, "launches with no host call, placed among the signposts by their own start"};
constexpr NoticeKind rowWithNoStart{Severity::Warning, "rows with no usable start, which are not drawn"};
constexpr NoticeKind untimedRow{Severity::Warning, "rows with no usable duration, counted without a time"};

/// The ids of ENUM_API_TYPE that PYTORCH_API uses.
constexpr std::int64_t pytorchOpType = 50001;
constexpr std::int64_t pytorchQueueType = 50002;

/// What is known of an operator, apart from when and where it ran.
struct Operator {
    std::string_view name;
    std::string_view type;
    std::string_view core;
    std::string_view shapes;
    std::string_view dtypes;
    std::string_view outputShapes;
    Maybe<std::int64_t> blocks;
    bool isCollective = false;
    std::string_view outputTypes;
    std::string_view inputFormats;
    std::string_view outputFormats;
    /// The ratios of its pipes as members of a JSON object, each with a comma in front.
    std::string ratios;
};

/// The columns that every table of events has.
struct TimeColumns {
    const TableScan& table;
    TableScan::Column start = table.require({"startNs"});
    TableScan::Column end = table.require({"endNs"});
};

std::string_view unlessMissing(std::string_view text) { return text == "N/A" ? std::string_view() : text; }

NpuTrack threadTrack(std::string_view group, Maybe<std::int64_t> tid) { return {.hostGroup = group, .number = tid}; }

class ProfileTables {
public:
    explicit ProfileTables(DatabaseFile& file)
        : m_file(file)
    {
    }

    Source read(const ReadOptions& options)
    {
        m_needs = options.needs;
        m_source.attachments.edit<ScriptLaunches>();
        readTexts();
        readOperators("COMPUTE_TASK_INFO");
        readOperators("COMMUNICATION_SCHEDULE_TASK_INFO");
        readPipeRatios();
        readTasks();
        readCollectives();
        readPytorchCalls();
        readCannCalls();
        readMarkers();
        readSteps();
        m_source.records.seal();
        setSliceStarts();
        buildTracks(m_source, m_tracks, options.threads);
        throwIfStopped(options.stop);
        joinHostSide(options.stop);
        throwIfStopped(options.stop);
        addSignposts();
        describeRun();
        addMemoryRecords(m_source, readMemoryRecords());
        return std::move(m_source);
    }

private:
    /// Looks up the id in `column` in the table STRING_IDS.
    std::string_view textIn(TableScan& table, TableScan::Column column) const
    {
        const auto found = m_texts.find(table.number(column).valueOr(-1));
        return found != m_texts.end() ? std::string_view(found->second) : std::string_view();
    }

    StringId intern(std::string_view text) { return m_source.strings.intern(text); }

    /// Adds the table's current row. The slice has no start until `setSliceStarts`.
    SliceId addSlice(TableScan& table, const TimeColumns& times, std::string_view name, const NpuTrack& track,
        SliceForm form = SliceForm::Complete)
    {
        const auto [entry, isNew] = m_tracks.try_emplace(track, static_cast<TrackId>(m_tracks.size()));
        if (isNew) {
            requireRoomForTrack(entry->second);
        }
        const Maybe<Nanoseconds> start = asNanoseconds(table.number(times.start));
        if (!start) {
            m_source.diagnostics.count(rowWithNoStart, table.position());
        }
        Slice slice{.name = m_source.strings.intern(name)};
        if (form == SliceForm::Complete) {
            const Maybe<Picoseconds> duration = sinceOrigin(start, asNanoseconds(table.number(times.end)));
            slice.duration = duration.valueOr({});
            if (!duration) {
                form = SliceForm::UnknownDuration;
                m_source.diagnostics.count(untimedRow, table.position());
            }
        }
        slice.track = entry->second % mostTracks;
        slice.form = form;
        ++m_source.eventCount;
        m_starts.add(start);
        return m_source.slices.add(slice);
    }

    void setSliceStarts()
    {
        m_source.origin = originOfTimes(m_starts);
        for (SliceId id = 0; id < m_source.slices.size(); ++id) {
            Slice& slice = m_source.slices[id];
            if (const Maybe<Picoseconds> start = sinceOrigin(m_source.origin, m_starts[id])) {
                slice.start = *start;
                continue;
            }
            slice.form = slice.isTimed() ? SliceForm::Unplaced : SliceForm::UnplacedAndUntimed;
            if (m_starts[id]) {
                m_source.diagnostics.count(strayTime);
            }
        }
    }

    void readTexts()
    {
        TableScan table(m_file, "STRING_IDS");
        const auto id = table.require({"id"});
        const auto value = table.require({"value"});
        while (table.next()) {
            if (const Maybe<std::int64_t> number = unlessNegative(table.number(id))) {
                m_texts[*number] = table.text(value);
            }
        }
    }

    void readOperators(const std::string& tableName)
    {
        TableScan table(m_file, tableName);
        const auto task = table.require({"globalTaskId"});
        const auto name = table.require({"name"});
        const auto type = table.column("opType");
        const auto core = table.column("taskType");
        const auto shapes = table.column("inputShapes");
        const auto dtypes = table.column("inputDataTypes");
        const auto outputShapes = table.column("outputShapes");
        const auto outputTypes = table.column("outputDataTypes");
        const auto inputFormats = table.column("inputFormats");
        const auto outputFormats = table.column("outputFormats");
        // Where there is a blockNum, blockDim means something else.
        const auto blocks = table.column({"blockNum", "blockDim"});
        while (table.next()) {
            if (const Maybe<std::int64_t> id = unlessNegative(table.number(task))) {
                m_operators[*id] = {textIn(table, name), unlessMissing(textIn(table, type)),
                    unlessMissing(textIn(table, core)), textIn(table, shapes), unlessMissing(textIn(table, dtypes)),
                    textIn(table, outputShapes), table.number(blocks), tableName.starts_with("COMMUNICATION"),
                    textIn(table, outputTypes), textIn(table, inputFormats), textIn(table, outputFormats)};
            }
        }
    }

    void readPipeRatios()
    {
        constexpr std::size_t longestList = 2000;
        TableScan table(m_file, "TASK_PMU_INFO", {"globalTaskId", "name", "value"});
        const auto task = table.column("globalTaskId");
        const auto name = table.column("name");
        table.hide({"globalTaskId", "name"});
        while (table.next()) {
            const auto op = m_operators.find(table.number(task).valueOr(-1));
            if (op == m_operators.end() || !textIn(table, name).ends_with("_ratio")
                || op->second.ratios.size() > longestList) {
                continue;
            }
            if (const JsonView value = JsonView(table.json())["value"]) {
                op->second.ratios += fmt::format(",{}:{}", jsonString(textIn(table, name)), value.json());
            }
        }
    }

    /// The caller sets the slice, device and stream of `launch`.
    void addLaunch(const Operator& op, Launch launch, Maybe<std::int64_t> connection, Maybe<std::int64_t> startNs)
    {
        const std::string_view kernel = op.type.empty() ? withoutInstanceNumbers(op.name) : op.type;
        if (kernel.empty()) {
            m_source.diagnostics.count(namelessOperator);
        }
        const auto [keys, isNew] = m_shapeKeys.try_emplace(op.shapes);
        if (isNew) {
            keys->second = {intern(unlessMissing(shapeKey(op.shapes))), intern(scriptShapeKey(op.shapes))};
        }
        const Slice& slice = m_source.slices[*launch.slice];
        launch.duration = slice.isTimed() ? slice.duration : Maybe<Picoseconds>();
        launch.kernel = intern(kernel.empty() ? "[unnamed]" : kernel);
        launch.shape = keys->second.first;
        launch.dtype = intern(op.dtypes);
        launch.block = intern(op.blocks ? std::to_string(*op.blocks) : "");
        launch.values
            = internValues(m_source.strings, {instanceColumn.parse(op.name), coreKindColumn.parse(op.core)}, m_needs);
        launch.record = slice.record;
        launch.kind = op.isCollective ? LaunchKind::Communication : kindOfOperator(op.name, op.type, op.core);
        m_source.launches.add(launch);
        m_connections.push_back(connection);
        m_scriptRules.apply({{.kernel = intern(op.type),
                                 .shapeKey = keys->second.second,
                                 .microseconds = inUnit(slice.duration, unitUs)},
                                static_cast<double>(startNs.valueOr(0)) / 1000},
            m_source);
    }

    /// A task that runs an operator is listed in a second table. If that table is missing, the task's type decides.
    std::optional<Operator> operatorOf(Maybe<std::int64_t> task, std::string_view taskType)
    {
        if (const auto found = m_operators.find(task.valueOr(-1)); found != m_operators.end()) {
            return found->second;
        }
        if (m_operators.empty() && taskType.starts_with("KERNEL_")) {
            m_source.diagnostics.count(undescribedKernel);
            return Operator{.name = taskType};
        }
        return std::nullopt;
    }

    void readTasks()
    {
        TableScan table(m_file, "TASK");
        const TimeColumns times{table};
        const auto task = table.require({"globalTaskId"});
        const auto type = table.column("taskType");
        const auto deviceId = table.column("deviceId");
        const auto streamId = table.column("streamId");
        const auto connectionId = table.column("connectionId");
        table.hide({"startNs", "endNs", "taskType", "deviceId", "streamId", "globalPid", "depth"});
        UncountedTasks uncounted;
        while (table.next()) {
            const Maybe<std::int64_t> device = unlessNegative(table.number(deviceId));
            const Maybe<std::int64_t> stream = unlessNegative(table.number(streamId));
            const Maybe<std::int64_t> connection = unlessNegative(table.number(connectionId));
            const std::string_view taskType = textIn(table, type);
            const std::optional<Operator> op = operatorOf(table.number(task), taskType);
            const SliceId slice
                = addSlice(table, times, op ? op->name : taskType, {.device = device, .number = stream});
            m_devices.insert(device);
            if (op) {
                m_source.slices[slice].record = m_source.records.add(table.json(
                    fmt::format(R"("Input Shapes":{},"Input Data Types":{},"Input Formats":{},"Output Shapes":{},)"
                                R"("Output Data Types":{},"Output Formats":{}{})",
                        jsonString(op->shapes), jsonString(op->dtypes), jsonString(op->inputFormats),
                        jsonString(op->outputShapes), jsonString(op->outputTypes), jsonString(op->outputFormats),
                        op->ratios)));
                addLaunch(
                    *op, {.device = device, .stream = stream, .slice = slice}, connection, table.number(times.start));
            } else {
                uncounted.add(taskType, m_source.slices[slice].duration);
                if (connection) {
                    m_deviceOfConnection[*connection] = device;
                }
            }
        }
        uncounted.report(m_source.diagnostics);
    }

    /// Older versions do not record a collective's device, so it is taken from the collective's tasks.
    [[nodiscard]] Maybe<std::int64_t> deviceOfCollective(Maybe<std::int64_t> connection) const
    {
        if (const auto found = m_deviceOfConnection.find(connection.valueOr(-1)); found != m_deviceOfConnection.end()) {
            return found->second;
        }
        return m_devices.size() == 1 ? *m_devices.begin() : std::nullopt;
    }

    void readCollectives()
    {
        std::map<Maybe<std::int64_t>, std::string> typeMembers;
        for (TableScan types(m_file, "ENUM_HCCL_DATA_TYPE"); types.next();) {
            typeMembers[types.number(types.column("id"))]
                = "\"data_type\":" + jsonString(types.text(types.column("name")));
        }
        // The name of the communication group is not read, because it contains a host's address.
        TableScan table(m_file, "COMMUNICATION_OP",
            {"opName", "opType", "startNs", "endNs", "connectionId", "deviceId", "count", "relay", "retry",
                "dataType"});
        const TimeColumns times{table};
        const auto name = table.require({"opName"});
        const auto type = table.column("opType");
        const auto deviceId = table.column("deviceId");
        const auto connectionId = table.column("connectionId");
        const auto dataType = table.column("dataType");
        table.hide({"opName", "opType", "startNs", "endNs", "deviceId", "dataType"});
        while (table.next()) {
            const Maybe<std::int64_t> connection = unlessNegative(table.number(connectionId));
            const Maybe<std::int64_t> stated = unlessNegative(table.number(deviceId));
            const Maybe<std::int64_t> device = stated ? stated : deviceOfCollective(connection);
            const Operator op{.name = textIn(table, name),
                .type = unlessMissing(textIn(table, type)),
                .shapes = "N/A",
                .isCollective = true};
            const SliceId slice = addSlice(table, times, op.name, {.device = device, .isCollectives = true});
            if (const std::string_view record = table.json(typeMembers[table.number(dataType)]); !record.empty()) {
                m_source.slices[slice].record = m_source.records.add(record);
            }
            addLaunch(op, {.device = device, .slice = slice}, connection, table.number(times.start));
        }
    }

    void readPytorchCalls()
    {
        TableScan table(m_file, "PYTORCH_API");
        const TimeColumns times{table};
        const auto name = table.require({"name"});
        const auto thread = table.column("globalTid");
        const auto apiType = table.column("type");
        const auto link = table.column("connectionId");
        const auto shapes = table.column("inputShapes");
        const auto dtypes = table.column("inputDtypes");
        const StringId opCategory = intern("cpu_op");
        const StringId queueCategory = intern("queue");
        const StringId pythonCategory = intern("python_function");
        std::unordered_map<std::int64_t, SliceId> opOfLink;
        while (table.next()) {
            const SliceId id = addSlice(table, times, textIn(table, name), threadTrack("Python", table.number(thread)));
            Slice& slice = m_source.slices[id];
            if (const std::int64_t type = table.number(apiType).valueOr(pytorchOpType); type != pytorchOpType) {
                slice.category = type == pytorchQueueType ? queueCategory : pythonCategory;
                continue;
            }
            slice.category = opCategory;
            if (const Maybe<std::int64_t> number = table.number(link)) {
                opOfLink[*number] = id;
            }
            if (const std::string_view dims = textIn(table, shapes); !dims.empty()) {
                const std::string_view types = textIn(table, dtypes);
                m_inputsOfOp[id] = {dims, types};
                slice.record = m_source.records.add(
                    fmt::format(R"({{"Input Dims":{},"Input type":{}}})", jsonString(dims), jsonString(types)));
            }
            if (m_source.strings[slice.name].starts_with(stepPrefix)) {
                m_steps.push_back(id);
            }
        }
        // An op's own connectionId only points into this table, which has a row for each task that it issued.
        TableScan links(m_file, "CONNECTION_IDS");
        const auto linkId = links.require({"id"});
        const auto connection = links.require({"connectionId"});
        while (links.next()) {
            const auto op = opOfLink.find(links.number(linkId).valueOr(-1));
            if (const Maybe<std::int64_t> number = unlessNegative(links.number(connection));
                number && op != opOfLink.end()) {
                m_opOfConnection[*number] = op->second;
            }
        }
    }

    void readCannCalls()
    {
        TableScan table(m_file, "CANN_API");
        const TimeColumns times{table};
        const auto name = table.require({"name"});
        const auto thread = table.column("globalTid");
        const auto connection = table.column("connectionId");
        while (table.next()) {
            const SliceId slice
                = addSlice(table, times, textIn(table, name), threadTrack("CANN", table.number(thread)));
            if (const Maybe<std::int64_t> number = unlessNegative(table.number(connection))) {
                m_callOfConnection[*number] = slice;
            }
        }
    }

    void readMarkers()
    {
        TableScan table(m_file, "MSTX_EVENTS");
        const TimeColumns times{table};
        const auto message = table.require({"message"});
        const auto thread = table.column("globalTid");
        const auto eventType = table.column("eventType");
        while (table.next()) {
            // In ENUM_MSTX_EVENT_TYPE, 1 and 2 are ranges and the others are marks.
            const std::int64_t type = table.number(eventType).valueOr(0);
            const SliceId slice
                = addSlice(table, times, textIn(table, message), threadTrack("MSTX", table.number(thread)),
                    type == 1 || type == 2 ? SliceForm::Complete : SliceForm::Instant);
            m_source.slices[slice].category = intern("user_annotation");
            m_markers.push_back(slice);
        }
    }

    /// A profile without the host's ops still lists its steps.
    void readSteps()
    {
        if (!m_steps.empty()) {
            return;
        }
        TableScan table(m_file, "STEP_TIME");
        const TimeColumns times{table};
        const auto id = table.require({"id"});
        while (table.next()) {
            if (const Maybe<std::int64_t> step = table.number(id)) {
                m_steps.push_back(
                    addSlice(table, times, fmt::format("{}{}", stepPrefix, *step), {.hostGroup = "Steps"}));
            }
        }
    }

    [[nodiscard]] Maybe<SliceId> placedSliceOf(
        const std::unordered_map<std::int64_t, SliceId>& slices, Maybe<std::int64_t> connection) const
    {
        const auto found = slices.find(connection.valueOr(-1));
        return found != slices.end() && m_source.slices[found->second].isPlaced() ? found->second : Maybe<SliceId>();
    }

    /// The op that issues a launch is CANN's own, such as `aclnnAddmm`. The shapes are on PyTorch's op around it.
    void takeShapeFromOps(Launch& launch, SliceId op, const ParentIndex& parents)
    {
        for (const SliceId each : parents.stackOf(op)) {
            if (const auto inputs = m_inputsOfOp.find(each); inputs != m_inputsOfOp.end()) {
                std::string types(inputs->second.second);
                std::erase_if(types, [](char c) { return c == '\r' || c == '\n'; });
                launch.shape = intern(shapeKey(inputs->second.first));
                launch.dtype = intern(types);
                return;
            }
        }
    }

    void joinHostSide(const std::stop_token& stop)
    {
        const ParentIndex parents(m_source);
        const bool takesShapes = !m_inputsOfOp.empty() && !hasOwnShapes(m_source);
        for (std::size_t index = 0; index < m_source.launches.size(); ++index) {
            throwIfStopped(stop);
            Launch& launch = m_source.launches.whole()[index];
            const Slice& slice = m_source.slices[*launch.slice];
            launch.start = slice.isPlaced() ? slice.start : Maybe<Picoseconds>();
            // Under PyTorch, CANN is called later and from a queue's thread, so the op's time gives the right step.
            if (const Maybe<SliceId> op = placedSliceOf(m_opOfConnection, m_connections[index])) {
                launch.opSlice = op;
                launch.op = m_source.slices[*op].name;
                launch.issued = m_source.slices[*op].start;
                if (takesShapes) {
                    takeShapeFromOps(launch, *op, parents);
                }
            } else if (const Maybe<SliceId> call = placedSliceOf(m_callOfConnection, m_connections[index])) {
                launch.callSlice = call;
                launch.issued = m_source.slices[*call].start;
            } else if (!m_steps.empty() || !m_markers.empty()) {
                m_source.diagnostics.count(unconnectedLaunch);
            }
        }
        sortLaunchesByIssueTime(m_source);
    }

    void addSignposts()
    {
        m_markers.insert(m_markers.end(), m_steps.begin(), m_steps.end());
        for (const SliceId id : m_markers) {
            const Slice& slice = m_source.slices[id];
            const std::string_view name = m_source.strings[slice.name];
            if (!slice.isPlaced() || name.empty()) {
                continue;
            }
            Signpost& signpost = m_source.signposts.emplace_back(timedSignpost(
                slice.name, slice.start, slice.form == SliceForm::Instant ? Maybe<Picoseconds>() : slice.end()));
            if (signpost.isRange && name.starts_with(stepPrefix)) {
                signpost.step = parseInteger(name.substr(stepPrefix.size()));
            }
        }
        placeSignpostsByTime(m_source);
        assignSteps(m_source);
    }

    std::vector<MemoryRecord> readMemoryRecords()
    {
        std::vector<MemoryRecord> records;
        for (const bool hasBlocks : {false, true}) {
            TableScan table(m_file, hasBlocks ? "OP_MEMORY" : "MEMORY_RECORD");
            const auto number
                = [&](std::string_view column) { return unlessNegative(table.number(table.column(column))); };
            while (table.next()) {
                if (hasBlocks || textIn(table, table.column("component")) == allAllocators) {
                    records.push_back({asNanoseconds(number(hasBlocks ? "allocationTime" : "timestamp")),
                        asNanoseconds(number("releaseTime")), number("deviceId"), number("totalAllocated"),
                        number("totalReserved"), number("size"), std::string(textIn(table, table.column("name")))});
                }
            }
        }
        return records;
    }

    void describeRun()
    {
        TableScan chips(m_file, "NPU_INFO");
        if (chips.next()) {
            m_source.deviceModel = chips.text(chips.column("name"));
        }
        TableScan ranks(m_file, "RANK_DEVICE_MAP");
        if (ranks.next()) {
            m_source.rank = unlessNegative(ranks.number(ranks.column("rankId")));
        }
        const std::set<std::string> unread{"CCU", "DPU_TASK", "GC_RECORD", "OSRT_API"};
        noteUnreadTables(
            m_file, [&](const std::string& table) { return unread.contains(table); }, m_source.diagnostics);
    }

    DatabaseFile& m_file;
    Needs m_needs;
    Source m_source{.format = formatNames::ascendSqlite, .launchColumns = ascendColumns};
    std::map<NpuTrack, TrackId> m_tracks;
    /// Parallel to the slices.
    BlockVector<Maybe<Nanoseconds>> m_starts;
    ScriptRules m_scriptRules;
    /// STRING_IDS. The views in the other members point into it.
    std::unordered_map<std::int64_t, std::string> m_texts;
    /// By globalTaskId.
    std::unordered_map<std::int64_t, Operator> m_operators;
    /// By the shapes as written: kernlane's shape key, and the shape key of the vendor's script.
    std::unordered_map<std::string_view, std::pair<StringId, StringId>> m_shapeKeys;
    std::set<Maybe<std::int64_t>> m_devices;

    /// Parallel to the launches, until the launches are sorted.
    std::vector<Maybe<std::int64_t>> m_connections;
    std::unordered_map<std::int64_t, Maybe<std::int64_t>> m_deviceOfConnection;
    std::unordered_map<std::int64_t, SliceId> m_opOfConnection;
    std::unordered_map<std::int64_t, SliceId> m_callOfConnection;
    /// The input shapes and input types of each PyTorch op, as written.
    std::unordered_map<SliceId, std::pair<std::string_view, std::string_view>> m_inputsOfOp;
    std::vector<SliceId> m_steps;
    std::vector<SliceId> m_markers;
};

} // namespace

std::vector<Source> readProfileDatabase(DatabaseFile& file, const ReadOptions& options)
{
    std::vector<Source> sources;
    if (file.has("STRING_IDS") && (file.has("TASK") || file.has("CANN_API") || file.has("PYTORCH_API"))) {
        sources.push_back(ProfileTables(file).read(options));
    } else if (file.has("StepTraceTime") || file.has("CommAnalyzerTime")) {
        throw InputError({}, "it is the analysis.db of an Ascend profile, which holds summaries and no launches",
            "Open its folder, or the ascend_pytorch_profiler*.db beside it.");
    }
    return sources;
}

} // namespace kernlane::ascend
