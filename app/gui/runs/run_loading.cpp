#include "app/gui/runs/run_loading.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/reports/sweep/sweep.h"
#include "parsers/kinds/kind_rules.h"
#include "parsers/loading/runs.h"

#include <QCryptographicHash>
#include <QFile>
#include <QResource>

#include <fmt/format.h>

#include <set>

namespace kernlane {
namespace {

constexpr std::string_view exampleSuffix = " (synthetic)";

Input inputAt(const std::filesystem::path& path)
{
    const std::string name = path.string();
    if (path.is_absolute() || !name.ends_with(exampleSuffix)) {
        return {path};
    }
    const std::string stem = name.substr(0, name.find(' '));
    const QResource resource(
        QString::fromStdString(":/demo/" + stem + (stem == "before" || stem == "after" ? ".json.gz" : ".tar.gz")));
    return {path, std::string_view(reinterpret_cast<const char*>(resource.data()), resource.size())};
}

/// If `name` refers to the input or to something inside the input, returns the part of `name` after the input's path.
std::optional<std::string> nameWithin(const std::filesystem::path& input, std::string_view name)
{
    const std::string prefix = validUtf8(input.string());
    const bool isWithin = name == prefix || name.starts_with(prefix + '/') || name.starts_with(prefix + ':');
    return isWithin ? std::optional<std::string>(name.substr(prefix.size())) : std::nullopt;
}

/// Sets the input's size and fingerprint. Only the beginning and the end of each file are hashed.
void takeFingerprint(RunInput& input, const std::vector<std::filesystem::path>& files)
{
    constexpr qint64 sampledBytes = 65'536;
    QCryptographicHash hash(QCryptographicHash::Sha256);
    input.size = 0;
    for (const std::filesystem::path& path : files) {
        if (QFile file(path); file.open(QIODevice::ReadOnly)) {
            input.size += file.size();
            hash.addData(file.read(sampledBytes));
            file.seek(std::max(file.pos(), file.size() - sampledBytes));
            hash.addData(file.read(sampledBytes));
        }
    }
    input.fingerprint = hash.result().toHex().left(16).toStdString();
}

/// A capture that was dropped with the trace must be named, or loading the run's own files again would lose it.
void nameDroppedCaptures(RunOrigin& origin, const Trace& trace, const LoadResult& loaded)
{
    std::set<std::filesystem::path> paths;
    for (const Source& source : trace.sources()) {
        for (const std::string& name : source.captureFiles) {
            const auto holdsCapture = [&](const auto& input) { return nameWithin(input.path, name).has_value(); };
            const auto own = std::ranges::find_if(origin.inputs, holdsCapture);
            const auto dropped = std::ranges::find_if(loaded.inputs, holdsCapture);
            if (std::error_code ignored;
                own != origin.inputs.end() && own->holdsOtherRuns && std::filesystem::is_regular_file(name, ignored)) {
                paths.insert(name);
            } else if (own == origin.inputs.end() && dropped != loaded.inputs.end()) {
                paths.insert(dropped->path);
            }
        }
    }
    if (origin.choices.captures.empty()) {
        origin.choices.captures.assign(paths.begin(), paths.end());
    }
}

RunOrigin originOf(const Trace& trace, const LoadResult& loaded, const LaunchChoices& choices)
{
    RunOrigin origin{.choices = choices, .filesToKeep = loaded.filesRead};
    const std::vector<std::filesystem::path> files = filesOnDisk(trace);
    for (const std::filesystem::path& file : files) {
        std::error_code ignored;
        origin.filesRead.emplace_back(file, std::filesystem::last_write_time(file, ignored));
    }
    std::vector<std::string> names;
    std::ranges::transform(trace.sources(), std::back_inserter(names), &Source::name);
    std::ranges::copy(trace.copies(), std::back_inserter(names));
    for (std::size_t index = 0; index < loaded.inputs.size(); ++index) {
        RunInput input{loaded.inputs[index].path};
        for (const std::string& name : names) {
            if (std::optional<std::string> member = nameWithin(input.path, name)) {
                input.members.push_back(std::move(*member));
            }
        }
        if (input.members.empty()) {
            continue;
        }
        // A file that holds only this run is reloaded whole, because rewriting the file may rename its members.
        // A folder keeps its list of members, because new files in the folder may belong to another run.
        std::error_code ignored;
        input.isFolder = std::filesystem::is_directory(input.path, ignored);
        input.holdsOtherRuns = std::ranges::count(loaded.files, index, &LoadedFile::input) > std::ssize(input.members);
        if (!input.isFolder && !input.holdsOtherRuns) {
            input.members.clear();
        }
        const auto isWithin = [&](std::string_view name) { return nameWithin(input.path, name).has_value(); };
        std::vector<std::filesystem::path> own = files;
        std::erase_if(own, [&](const std::filesystem::path& file) { return !isWithin(file.string()); });
        takeFingerprint(input, own);
        std::ranges::copy_if(loaded.skipped, std::back_inserter(origin.notices), isWithin, &Notice::label);
        origin.inputs.push_back(std::move(input));
    }
    nameDroppedCaptures(origin, trace, loaded);
    return origin;
}

/// Picks the recipe's files from a load that several runs may share. A file that another run took has an empty name.
std::vector<LoadedFile*> filesWanted(const RunRecipe& recipe, LoadResult& loaded, std::vector<std::string>& missing)
{
    std::vector<LoadedFile*> files;
    for (std::size_t index = 0; index < recipe.inputs.size(); ++index) {
        const RunInput& input = recipe.inputs[index];
        std::vector<std::string> wanted = input.members;
        for (LoadedFile& file : loaded.files) {
            const std::optional<std::string> member = nameWithin(input.path, file.source.name);
            if (file.input == index && (input.members.empty() || (member && std::erase(wanted, *member) > 0))) {
                files.push_back(&file);
            }
        }
        for (const std::string& member : wanted) {
            missing.push_back(validUtf8(input.path.string()) + member);
        }
    }
    return files;
}

/// Returns null if the load lacks some of the recipe's files, and adds their names to `missing`.
TracePtr takeRun(const RunRecipe& recipe, LoadResult& loaded, std::vector<std::string>& missing)
{
    const std::vector<LoadedFile*> files = filesWanted(recipe, loaded, missing);
    const auto isTaken = [](const LoadedFile* file) { return file->source.name.empty(); };
    if (files.empty() || !missing.empty() || std::ranges::any_of(files, isTaken)) {
        return nullptr;
    }
    if (recipe.name.empty()) {
        return asOneRun(loaded);
    }
    std::vector<Source> sources;
    std::ranges::transform(
        files, std::back_inserter(sources), [](LoadedFile* file) { return std::exchange(file->source, {}); });
    return std::make_shared<const Trace>(recipe.name, std::move(sources));
}

LoadResult loadPaths(const std::vector<std::filesystem::path>& paths, const LaunchChoices& choices, LoadOptions options)
{
    options.read.launchesFrom = choices.launchesFrom;
    options.captures = choices.captures;
    if (!choices.rulesFile.empty()) {
        try {
            options.read.kindRules = std::make_shared<const KindRules>(readKindRules(choices.rulesFile));
        } catch (const UsageError& error) {
            // The error is returned instead of thrown, so that a workspace's other runs still open.
            return {.errors = {error.what()}};
        }
    }
    std::vector<Input> inputs;
    std::ranges::transform(paths, std::back_inserter(inputs), inputAt);
    return load(std::move(inputs), options);
}

} // namespace

std::filesystem::path absolutePath(const std::filesystem::path& path)
{
    std::error_code error;
    const std::filesystem::path absolute = std::filesystem::absolute(path, error).lexically_normal();
    if (error) {
        return path;
    }
    return absolute.has_filename() ? absolute : absolute.parent_path();
}

RunRecipe recipeFor(const std::vector<std::filesystem::path>& paths, const LaunchChoices& choices)
{
    RunRecipe recipe{.choices = choices};
    for (const std::filesystem::path& path : paths) {
        recipe.inputs.push_back({absolutePath(path)});
    }
    return recipe;
}

RunRecipe exampleRecipe(const std::string& side)
{
    const std::string name = side + std::string(exampleSuffix);
    return {name, {{name}}};
}

std::vector<RunRecipe> splitRecipes(const Trace& trace, const RunOrigin& origin)
{
    std::map<std::uint32_t, std::vector<RunRecipe>> parts;
    for (std::uint32_t index = 0; index < trace.sourceCount(); ++index) {
        const Source& source = trace.source(index);
        for (const RunInput& input : origin.inputs) {
            if (const std::optional<std::string> member = nameWithin(input.path, source.name)) {
                const std::string name = member->empty() ? std::string(fileNameOf(source.name)) : member->substr(1);
                parts[trace.recordingCount() > 1 ? trace.recordingOf(index) : index].push_back(
                    {name, {{input.path, {*member}}}, origin.choices});
                break;
            }
        }
    }
    std::vector<RunRecipe> recipes;
    recipes.reserve(parts.size());
    for (const auto& [number, files] : parts) {
        recipes.push_back(files.size() == 1 ? files.front() : mergedRecipe(files));
    }
    return recipes;
}

RunRecipe mergedRecipe(const std::vector<RunRecipe>& recipes)
{
    RunRecipe merged{recipes.size() == 2 ? fmt::format("{} and {}", recipes.front().name, recipes.back().name)
                                         : fmt::format("{} and {} more", recipes.front().name, recipes.size() - 1)};
    for (const RunRecipe& recipe : recipes) {
        std::vector<std::string>& texts = merged.choices.launchesFrom;
        for (const std::string& text : recipe.choices.launchesFrom) {
            if (std::ranges::count(texts, text) == 0) {
                texts.push_back(text);
            }
        }
        std::vector<std::filesystem::path>& captures = merged.choices.captures;
        std::ranges::copy_if(recipe.choices.captures, std::back_inserter(captures),
            [&](const std::filesystem::path& path) { return std::ranges::count(captures, path) == 0; });
        if (merged.choices.rulesFile.empty()) {
            merged.choices.rulesFile = recipe.choices.rulesFile;
        }
        for (const RunInput& input : recipe.inputs) {
            const auto known = std::ranges::find(merged.inputs, input.path, &RunInput::path);
            if (known == merged.inputs.end()) {
                merged.inputs.push_back({input.path, input.members});
            } else if (known->members.empty() || input.members.empty()) {
                known->members.clear();
            } else {
                known->members.insert(known->members.end(), input.members.begin(), input.members.end());
            }
        }
    }
    return merged;
}

LoadedRuns loadAndGroup(
    const std::vector<std::filesystem::path>& paths, const LaunchChoices& choices, const LoadOptions& options)
{
    LoadResult loaded = loadPaths(paths, choices, options);
    LoadedRuns result{.errors = loaded.errors};
    for (const TracePtr& trace : loaded.files.empty() ? std::vector<TracePtr>() : asSeparateRuns(loaded)) {
        result.runs.push_back({trace, originOf(*trace, loaded, choices)});
    }
    return result;
}

std::vector<RunRecipe> recipesIfEachIsARun(
    std::vector<std::filesystem::path> paths, const LaunchChoices& choices, LoadOptions options)
{
    std::ranges::sort(paths, naturallyBefore, [](const std::filesystem::path& path) { return path.string(); });
    options.read.needs = launchesOnly;
    const std::vector<LoadedRun> first = loadAndGroup({paths[0], paths[1]}, choices, options).runs;
    if (first.size() != 2 || first.front().trace->ranks() != first.back().trace->ranks()) {
        return {};
    }
    std::vector<RunRecipe> recipes;
    for (std::string& name : distinctRunNames({paths.begin(), paths.end()})) {
        recipes.push_back({std::move(name), {{paths[recipes.size()]}}, choices});
    }
    return recipes;
}

LoadedRuns loadRecipes(const std::vector<RunRecipe>& recipes, const LoadOptions& options)
{
    LoadedRuns result;
    LoadResult loaded;
    for (std::size_t index = 0; index < recipes.size(); ++index) {
        const RunRecipe& recipe = recipes[index];
        std::vector<std::filesystem::path> paths;
        std::ranges::transform(recipe.inputs, std::back_inserter(paths), &RunInput::path);
        std::vector<std::string> missing;
        const bool isAlreadyLoaded = !recipe.name.empty() && index > 0 && recipes[index - 1].choices == recipe.choices
            && std::ranges::equal(paths, loaded.inputs, {}, {}, &Input::path);
        TracePtr trace = isAlreadyLoaded ? takeRun(recipe, loaded, missing) : nullptr;
        if (!trace) {
            missing.clear();
            loaded = loadPaths(paths, recipe.choices, options);
            std::ranges::copy(loaded.errors, std::back_inserter(result.errors));
            // A named recipe describes a run that was loaded before, so every one of its inputs must load.
            trace = loaded.errors.empty() || recipe.name.empty() ? takeRun(recipe, loaded, missing) : nullptr;
        }
        if (trace) {
            result.runs.push_back({trace, originOf(*trace, loaded, recipe.choices), index});
        } else if (!missing.empty()) {
            result.errors.push_back(fmt::format(
                "{}: it is no longer there, or cannot be read. Open {} again to load the traces that remain.",
                fmt::join(missing, ", "), validUtf8(paths.front().string())));
        }
    }
    return result;
}

} // namespace kernlane
