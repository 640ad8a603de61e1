#include "app/gui/workspace/workspace_file.h"

#include "app/gui/runs/run_loading.h"
#include "model/base/errors.h"
#include "model/files/output_file.h"
#include "parsers/loading/output_guard.h"
#include "views/json_lists.h"
#include "views/look.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

#include <fmt/core.h>

namespace kernlane {
namespace {

namespace fs = std::filesystem;

/// Keys may be added without raising it, as a reader passes over those that it does not know.
constexpr int workspaceVersion = 1;

std::string textAt(const QJsonValue& value) { return value.toString().toStdString(); }

QJsonArray timeAsJson(TimeRange time) { return {qint64{time.begin.count()}, qint64{time.end.count()}}; }

std::optional<TimeRange> timeAt(const QJsonValue& value)
{
    const TimeRange time{Picoseconds(value[0].toInteger(1)), Picoseconds(value[1].toInteger())};
    return time.begin >= -longestSpan && time.begin <= time.end && time.end <= longestSpan ? std::optional(time)
                                                                                           : std::nullopt;
}

QJsonObject inputAsJson(const RunInput& input, const fs::path& folder)
{
    if (input.isExample()) {
        return {{"example", toQString(input.path.string()).section(' ', 0, 0)}};
    }
    return {{"path", toQString(input.path.lexically_proximate(folder).generic_string())},
        {"absolute_path", toQString(input.path.generic_string())}, {"folder", input.isFolder},
        {"members", arrayOf(input.members, toQString)}, {"size", static_cast<qint64>(input.size)},
        {"fingerprint", toQString(input.fingerprint)}};
}

RunInput inputFromJson(const QJsonValue& value, const fs::path& folder)
{
    if (value["example"].isString()) {
        return exampleRecipe(textAt(value["example"])).inputs.front();
    }
    if (textAt(value["path"]).empty()) {
        throw UsageError("a source has no \"path\".");
    }
    // The second serves a workspace that was moved without its traces.
    const fs::path relative = absolutePath(folder / textAt(value["path"]));
    const fs::path absolute = textAt(value["absolute_path"]);
    std::error_code ignored;
    return {
        !fs::exists(relative, ignored) && absolute.is_absolute() && fs::exists(absolute, ignored) ? absolute : relative,
        textsAt<std::vector<std::string>>(value["members"]), static_cast<std::uint64_t>(value["size"].toInteger()),
        textAt(value["fingerprint"]), value["folder"].toBool()};
}

QJsonObject placeAsJson(const SavedViewport& place)
{
    QJsonObject object{{"scrolled_lanes", place.scrolledLanes}, {"pinned", arrayOf(place.pinnedTracks, toQString)},
        {"folded", arrayOf(place.foldedGroups, toQString)}};
    if (place.time) {
        object["time_ps"] = timeAsJson(*place.time);
    }
    if (place.selected) {
        object["selected"] = QJsonObject{{"source", qint64{place.selected->source}},
            {"slice", qint64{place.selected->slice}}, {"name", toQString(place.selectedName)}};
    }
    return object;
}

SavedViewport placeFromJson(const QJsonValue& value)
{
    SavedViewport place{timeAt(value["time_ps"]), std::max(0, value["scrolled_lanes"].toInt()),
        textsAt<std::set<std::string>>(value["pinned"]), textsAt<std::set<std::string>>(value["folded"])};
    if (const QJsonValue selected = value["selected"]; selected.isObject()) {
        place.selected = {static_cast<std::uint32_t>(selected["source"].toInteger()),
            static_cast<SliceId>(selected["slice"].toInteger())};
        place.selectedName = textAt(selected["name"]);
    }
    return place;
}

QJsonObject runAsJson(const SavedRun& run, const fs::path& folder)
{
    QJsonObject scope;
    for (const auto& [name, text] : typedParts(run.state.scope)) {
        scope[toQString(name)] = toQString(text);
    }
    const auto markAsJson = [](const UserMark& mark) {
        return QJsonObject{{"name", toQString(mark.name)}, {"time_ps", timeAsJson(mark.time)}};
    };
    QJsonObject saved{{"name", toQString(run.recipe.name)}, {"label", run.state.label},
        {"sources", arrayOf(run.recipe.inputs, [&](const RunInput& input) { return inputAsJson(input, folder); })},
        {"active", run.isActive}, {"baseline", run.isBaseline}, {"candidate", run.isCandidate}, {"scope", scope},
        {"signposts", arrayOf(run.state.marks, markAsJson)}, {"timeline", placeAsJson(run.state.place)}};
    const LaunchChoices& choices = run.recipe.choices;
    if (!choices.launchesFrom.empty()) {
        saved["launches_from"] = arrayOf(choices.launchesFrom, toQString);
    }
    if (!choices.rulesFile.empty()) {
        saved["rules"] = inputAsJson({choices.rulesFile}, folder);
    }
    return saved;
}

SavedRun runFromJson(const QJsonValue& value, const fs::path& folder)
{
    SavedRun run{{textAt(value["name"])},
        {.label = value["label"].toString(), .place = placeFromJson(value["timeline"])}, value["active"].toBool(),
        value["baseline"].toBool(), value["candidate"].toBool()};
    for (const QJsonValue source : value["sources"].toArray()) {
        run.recipe.inputs.push_back(inputFromJson(source, folder));
    }
    run.recipe.choices.launchesFrom = textsAt<std::vector<std::string>>(value["launches_from"]);
    if (value["rules"].isObject()) {
        run.recipe.choices.rulesFile = inputFromJson(value["rules"], folder).path;
    }
    if (run.recipe.inputs.empty()) {
        throw UsageError("it has no \"sources\".");
    }
    for (const QString& part : value["scope"].toObject().keys()) {
        setTypedPart(run.state.scope, part.toStdString(), value["scope"][part].toVariant().toString().toStdString());
    }
    for (const QJsonValue mark : value["signposts"].toArray()) {
        const std::optional<TimeRange> time = timeAt(mark["time_ps"]);
        if (!time) {
            throw UsageError("a signpost has no \"time_ps\" of two rising numbers.");
        }
        run.state.marks.push_back({textAt(mark["name"]), *time});
    }
    return run;
}

[[noreturn]] void refuseWorkspace(const fs::path& path, const std::string& why)
{
    throw std::runtime_error(fmt::format("{}: {}", path.string(), why));
}

QJsonValue parseWorkspace(const fs::path& path)
{
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) {
        refuseWorkspace(path, "it cannot be opened: " + file.errorString().toStdString() + '.');
    }
    const QByteArray text = file.readAll();
    QJsonParseError error{};
    const QJsonValue root = QJsonDocument::fromJson(text, &error).object();
    if (error.error != QJsonParseError::NoError) {
        refuseWorkspace(path,
            fmt::format("line {}: the workspace is damaged: {}. Repair it there, or open the traces and save it again.",
                text.left(error.offset).count('\n') + 1, error.errorString().toStdString()));
    }
    if (const int version = root["version"].toInt(); version < 1 || version > workspaceVersion) {
        refuseWorkspace(path,
            fmt::format(
                "the workspace has format version {}, and this kernlane reads version {}. Use a newer kernlane.",
                version, workspaceVersion));
    }
    return root;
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
    const QJsonValue root = parseWorkspace(path);
    const auto* const view = std::ranges::find(viewNames, textAt(root["view"]));
    Workspace workspace{.view = view != viewNames.end() ? static_cast<View>(view - viewNames.begin()) : View::Overview,
        .controls = root["controls"].toObject(),
        .docks = QByteArray::fromBase64(root["docks"].toString().toLatin1())};
    for (const QString& name : root["queries"].toObject().keys()) {
        workspace.queries[name] = root["queries"][name].toString();
    }
    for (const QJsonValue run : root["runs"].toArray()) {
        try {
            workspace.runs.push_back(runFromJson(run, absolutePath(path).parent_path()));
        } catch (const UsageError& error) {
            refuseWorkspace(path, fmt::format("run {}: {}", workspace.runs.size() + 1, error.what()));
        }
    }
    return workspace;
}

void writeWorkspace(const Workspace& workspace, const fs::path& path, std::span<const fs::path> inputs)
{
    QJsonObject queries;
    for (const auto& [name, sql] : workspace.queries.asKeyValueRange()) {
        queries[name] = sql;
    }
    const fs::path folder = absolutePath(path).parent_path();
    // Qt sorts the keys, and "about" must come first.
    const QJsonObject root{{"about", "kernlane workspace"}, {"version", workspaceVersion},
        {"runs", arrayOf(workspace.runs, [&](const SavedRun& run) { return runAsJson(run, folder); })},
        {"view", toQString(viewNames.at(static_cast<std::size_t>(workspace.view)))}, {"queries", queries},
        {"controls", workspace.controls}, {"docks", QString::fromLatin1(workspace.docks.toBase64())}};
    refuseToReplaceTrace(path, inputs);
    writeWholeFile(path, inputs, [&](std::ostream& out) { out << QJsonDocument(root).toJson().toStdString(); });
}

} // namespace kernlane
