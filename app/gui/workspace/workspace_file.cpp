#include "app/gui/workspace/workspace_file.h"

#include "app/gui/runs/run_loading.h"
#include "model/base/errors.h"
#include "model/files/output_file.h"
#include "model/scope/filters.h"
#include "parsers/loading/output_guard.h"
#include "views/common/qt_text.h"

#include <QFile>
#include <QRegularExpression>

#include <fmt/core.h>

namespace kernlane {
namespace {

namespace fs = std::filesystem;

/// Keys may be added without raising the version, because a reader ignores the keys that it does not know.
constexpr int workspaceVersion = 1;

using nlohmann::json;

json timeAsJson(TimeRange time) { return json::array({time.begin.count(), time.end.count()}); }

std::optional<TimeRange> timeIn(const json& object)
{
    const auto [begin, end] = object.value("time_ps", std::pair<std::int64_t, std::int64_t>(1, 0));
    const TimeRange time{Picoseconds(begin), Picoseconds(end)};
    return time.begin >= -longestSpan && begin <= end && time.end <= longestSpan ? std::optional(time) : std::nullopt;
}

json inputAsJson(const RunInput& input, const fs::path& folder)
{
    if (input.isExample()) {
        return {{"example", input.path.string().substr(0, input.path.string().find(' '))}};
    }
    return {{"path", input.path.lexically_proximate(folder)}, {"absolute_path", input.path}, {"folder", input.isFolder},
        {"members", input.members}, {"size", input.size}, {"fingerprint", input.fingerprint}};
}

RunInput inputFromJson(const json& saved, const fs::path& folder)
{
    if (saved.contains("example")) {
        return exampleRecipe(saved.value("example", "")).inputs.front();
    }
    if (saved.value("path", "").empty()) {
        throw UsageError("a source has no \"path\".");
    }
    // The absolute path is the fallback for a workspace that was moved without its traces.
    const fs::path relative = absolutePath(folder / saved.value("path", ""));
    const fs::path absolute = saved.value("absolute_path", "");
    std::error_code ignored;
    return {
        !fs::exists(relative, ignored) && absolute.is_absolute() && fs::exists(absolute, ignored) ? absolute : relative,
        saved.value("members", std::vector<std::string>()), saved.value("size", std::uint64_t{0}),
        saved.value("fingerprint", ""), saved.value("folder", false)};
}

json viewportAsJson(const SavedViewport& viewport)
{
    json saved{{"scrolled_lanes", viewport.scrolledLanes}, {"pinned", viewport.pinnedTracks},
        {"all_frames", viewport.tracksWithAllFrames}};
    if (viewport.foldedGroups) {
        saved["folded"] = *viewport.foldedGroups;
    }
    if (viewport.collapsesIdle) {
        saved["collapse_idle"] = *viewport.collapsesIdle;
    }
    if (viewport.time) {
        saved["time_ps"] = timeAsJson(*viewport.time);
    }
    if (viewport.selected) {
        saved["selected"] = {{"source", viewport.selected->source}, {"slice", viewport.selected->slice},
            {"name", viewport.selectedName}};
    }
    return saved;
}

SavedViewport viewportFromJson(const json& saved)
{
    SavedViewport viewport{timeIn(saved), std::max(0, saved.value("scrolled_lanes", 0)),
        saved.value("pinned", std::set<std::string>()), std::nullopt,
        saved.value("all_frames", std::set<std::string>())};
    if (saved.contains("folded")) {
        viewport.foldedGroups = saved["folded"].get<std::set<std::string>>();
    }
    if (saved.contains("collapse_idle")) {
        viewport.collapsesIdle = saved["collapse_idle"].get<bool>();
    }
    if (const json selected = saved.value("selected", json()); selected.is_object()) {
        viewport.selected = {selected.value("source", 0U), selected.value("slice", 0U)};
        viewport.selectedName = selected.value("name", "");
    }
    return viewport;
}

json runAsJson(const SavedRun& run, const fs::path& folder)
{
    json saved{{"name", run.recipe.name}, {"label", run.state.label.toStdString()}, {"active", run.isActive},
        {"baseline", run.isBaseline}, {"candidate", run.isCandidate}, {"scope", json::object()},
        {"signposts", json::array()}, {"timeline", viewportAsJson(run.state.viewport)}};
    for (const RunInput& input : run.recipe.inputs) {
        saved["sources"].push_back(inputAsJson(input, folder));
    }
    for (const auto& [name, text] : filterValues(run.state.scope)) {
        saved["scope"][std::string(name)] = text;
    }
    for (const UserMark& mark : run.state.marks) {
        saved["signposts"].push_back({{"name", mark.name}, {"time_ps", timeAsJson(mark.time)}});
    }
    const LaunchChoices& choices = run.recipe.choices;
    if (!choices.launchesFrom.empty()) {
        saved["launches_from"] = choices.launchesFrom;
    }
    if (!choices.rulesFile.empty()) {
        saved["rules"] = inputAsJson({choices.rulesFile}, folder);
    }
    for (const fs::path& capture : choices.captures) {
        saved["captures"].push_back(inputAsJson({capture}, folder));
    }
    return saved;
}

SavedRun runFromJson(const json& saved, const fs::path& folder)
{
    SavedRun run{{saved.value("name", "")},
        {.label = toQString(saved.value("label", "")),
            .viewport = viewportFromJson(saved.value("timeline", json::object()))},
        saved.value("active", false), saved.value("baseline", false), saved.value("candidate", false)};
    for (const json& source : saved.value("sources", json::array())) {
        run.recipe.inputs.push_back(inputFromJson(source, folder));
    }
    if (run.recipe.inputs.empty()) {
        throw UsageError("the run has no \"sources\".");
    }
    run.recipe.choices.launchesFrom = saved.value("launches_from", std::vector<std::string>());
    if (saved.contains("rules")) {
        run.recipe.choices.rulesFile = inputFromJson(saved["rules"], folder).path;
    }
    for (const json& capture : saved.value("captures", json::array())) {
        run.recipe.choices.captures.push_back(inputFromJson(capture, folder).path);
    }
    for (const auto& [name, value] : saved.value("scope", json::object_t())) {
        setFilter(run.state.scope, name, value.is_string() ? value.get<std::string>() : value.dump());
    }
    for (const json& mark : saved.value("signposts", json::array())) {
        const std::optional<TimeRange> time = timeIn(mark);
        if (!time) {
            throw UsageError("a signpost has no \"time_ps\" with a start and an end, in that order.");
        }
        run.state.marks.push_back({mark.value("name", ""), *time});
    }
    return run;
}

[[noreturn]] void refuseWorkspace(const fs::path& path, const std::string& why)
{
    throw std::runtime_error(fmt::format("{}: {}", path.string(), why));
}

Workspace workspaceFromJson(const json& root, const fs::path& path)
{
    if (const int version = root.value("version", 0); version < 1 || version > workspaceVersion) {
        refuseWorkspace(path,
            fmt::format(
                "the workspace has format version {}, and this kernlane reads version {}. Use a newer kernlane.",
                version, workspaceVersion));
    }
    Workspace workspace{.page = root.value("view", "overview"),
        .controls = root.value("controls", json::object()),
        .docks = QByteArray::fromBase64(QByteArray::fromStdString(root.value("docks", "")))};
    for (const auto& [name, sql] : root.value("queries", std::map<std::string, std::string>())) {
        workspace.queries[toQString(name)] = toQString(sql);
    }
    const auto runsUnder = [&](const char* key, std::string_view label) {
        std::vector<SavedRun> runs;
        for (const json& run : root.value(key, json::array())) {
            try {
                runs.push_back(runFromJson(run, absolutePath(path).parent_path()));
            } catch (const UsageError& error) {
                refuseWorkspace(path, fmt::format("{} {}: {}", label, runs.size() + 1, error.what()));
            }
        }
        return runs;
    };
    workspace.runs = runsUnder("runs", "run");
    std::ranges::transform(
        runsUnder("sweep", "the sweep's run"), std::back_inserter(workspace.sweep), &SavedRun::recipe);
    return workspace;
}

} // namespace

bool isWorkspaceFile(const fs::path& path)
{
    static const QRegularExpression signature(R"(^\x{FEFF}?\s*\{\s*"about"\s*:\s*"kernlane workspace")");
    std::error_code ignored;
    QFile file(path);
    return fs::is_regular_file(path, ignored) && file.open(QIODevice::ReadOnly)
        && QString::fromUtf8(file.read(200)).contains(signature);
}

Workspace readWorkspace(const fs::path& path)
{
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) {
        refuseWorkspace(path, "it cannot be opened: " + file.errorString().toStdString() + '.');
    }
    const QByteArray text = file.readAll();
    // Copying a value recurses, so a very deeply nested file could overflow the stack.
    const auto limitDepth = [&](int depth, json::parse_event_t, const json&) {
        if (depth > 64) {
            refuseWorkspace(path, "the workspace is damaged: it is nested deeper than the limit of 64 levels.");
        }
        return true;
    };
    constexpr std::string_view advice = "Repair the file, or open the traces and save a new workspace.";
    try {
        return workspaceFromJson(json::parse(text.begin(), text.end(), limitDepth), path);
    } catch (const json::parse_error& error) {
        const qsizetype line = text.left(static_cast<qsizetype>(error.byte) - 1).count('\n') + 1;
        refuseWorkspace(path, fmt::format("line {}: the workspace is damaged: it is not valid JSON. {}", line, advice));
    } catch (const json::exception& error) {
        const std::string_view cause = error.what();
        refuseWorkspace(
            path, fmt::format("the workspace is damaged:{}. {}", cause.substr(cause.find(']') + 1), advice));
    }
}

void writeWorkspace(const Workspace& workspace, const fs::path& path, std::span<const fs::path> inputs)
{
    // The keys are written in sorted order, and "about" must come first, because `isWorkspaceFile` looks for it.
    json root{{"about", "kernlane workspace"}, {"version", workspaceVersion}, {"runs", json::array()},
        {"view", workspace.page}, {"queries", json::object()}, {"controls", workspace.controls},
        {"docks", workspace.docks.toBase64().toStdString()}};
    for (const auto& [name, sql] : workspace.queries.asKeyValueRange()) {
        root["queries"][name.toStdString()] = sql.toStdString();
    }
    for (const SavedRun& run : workspace.runs) {
        root["runs"].push_back(runAsJson(run, absolutePath(path).parent_path()));
    }
    for (const RunRecipe& recipe : workspace.sweep) {
        root["sweep"].push_back(runAsJson({recipe}, absolutePath(path).parent_path()));
    }
    refuseToReplaceTrace(path, inputs);
    writeWholeFile(path, inputs,
        [&](std::ostream& out) { out << root.dump(4, ' ', false, json::error_handler_t::replace) << '\n'; });
}

} // namespace kernlane
