#include "parsers/loader.h"

#include "model/errors.h"
#include "model/text.h"
#include "parsers/io/decoding.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

constexpr std::string_view copyAgain = "Copy or record it again.";

struct Refusal {
    std::string name;
    /// The cause and, if it helps, what to do.
    std::string message;
    bool isUnknownFormat = false;
};

std::string supportedFormats()
{
    std::vector<std::string_view> titles;
    std::ranges::transform(formats(), std::back_inserter(titles), &Format::title);
    return fmt::format("kernlane reads: {}.", fmt::join(titles, "; "));
}

/// Nothing if the content is in no known format.
std::vector<Source> readText(PeekStream& in, const ReadOptions& options)
{
    const auto format = std::ranges::find_if(formats(), [&](const Format& each) { return each.recognises(in); });
    if (format == formats().end()) {
        if (!in.fault().empty()) {
            throw InputError({}, in.fault(), std::string(copyAgain));
        }
        if (trimmed(in.peek(4096)).empty()) {
            throw InputError({}, "the file is empty", "Check that the profiler finished writing it.");
        }
        return {};
    }
    std::vector<Source> sources;
    if (format->readRun != nullptr) {
        sources = format->readRun(in, options);
    } else {
        sources.push_back(format->read(in, options));
    }
    skipRest(in);
    if (!in.fault().empty()) {
        sources.back().isCutShort = true;
        sources.back().diagnostics.state(
            Severity::Warning, in.fault() + "; what could be read is shown", Place::byte(in.position()));
    }
    return sources;
}

std::vector<Source> readSources(PeekStream& bytes, const ReadOptions& options)
{
    const std::unique_ptr<ByteStream> converted = openAsUtf8(bytes);
    if (!converted) {
        return readText(bytes, options);
    }
    PeekStream text(*converted);
    return readText(text, options);
}

class Loader {
public:
    Loader(std::vector<Input> inputs, const LoadOptions& options)
        : m_options(options)
        , m_result{.inputs = std::move(inputs)}
    {
        for (const Input& input : m_result.inputs) {
            m_progress.bytesInAll += options.onProgress ? sizeOnDisk(input) : 0;
        }
    }

    LoadResult run()
    {
        for (std::size_t input = 0; input < m_result.inputs.size(); ++input) {
            loadInput(input);
        }
        dropLesserCopies();
        std::vector<Source*> sources;
        sources.reserve(m_result.files.size());
        for (LoadedFile& file : m_result.files) {
            sources.push_back(&file.source);
        }
        for (const Format& format : formats()) {
            if (format.relate != nullptr) {
                format.relate(sources, m_otherFiles);
            }
        }
        return std::move(m_result);
    }

private:
    [[nodiscard]] const LoadedFile* betterCopyOf(const Source& source) const
    {
        for (const Format& format : formats()) {
            for (std::size_t i = 0; format.supersedes != nullptr && i < m_result.files.size(); ++i) {
                if (format.supersedes(m_result.files[i].source, source)) {
                    return &m_result.files[i];
                }
            }
        }
        return nullptr;
    }

    void dropLesserCopies()
    {
        for (auto file = m_result.files.begin(); file != m_result.files.end();) {
            const LoadedFile* better = betterCopyOf(file->source);
            if (better != nullptr) {
                m_result.skipped.push_back({Severity::Note,
                    fmt::format("{}: skipped, as it is a shortened copy of {}", file->source.name,
                        fileNameOf(better->source.name))});
            }
            file = better != nullptr ? m_result.files.erase(file) : std::next(file);
        }
    }

    void loadInput(std::size_t input)
    {
        const std::size_t filesBefore = m_result.files.size();
        const std::string name = validUtf8(m_result.inputs[input].path.string());
        bool repeatsFiles = false;
        m_refusals.clear();
        const Walker walker{.onFile = [&](const std::string& file, std::time_t modified,
                                          PeekStream& content) { loadFile(input, file, modified, content); },
            .onFailure
            = [&](const std::string& file, const std::string& cause) { m_refusals.push_back({file, cause + "."}); },
            .onRead = [&](std::size_t bytes) { reportProgress(bytes); },
            .isWanted =
                [&](const std::filesystem::path& path) {
                    std::error_code error;
                    const std::filesystem::path real = std::filesystem::canonical(path, error);
                    const bool isNew = error || m_seenFiles.insert(real).second;
                    repeatsFiles = repeatsFiles || !isNew;
                    return isNew;
                },
            .stop = m_options.read.stop};
        walker.walk(m_result.inputs[input]);

        if (m_result.files.size() == filesBefore && !repeatsFiles) {
            m_result.errors.push_back(errorFor(name));
            return;
        }
        listRefusals(name);
    }

    void listRefusals(const std::string& input)
    {
        std::vector<std::string_view> sideFiles;
        for (const Refusal& refusal : m_refusals) {
            const auto expectsIt
                = [&](const Format& format) { return format.isSideFile != nullptr && format.isSideFile(refusal.name); };
            if (std::ranges::any_of(formats(), expectsIt)) {
                sideFiles.push_back(fileNameOf(refusal.name));
            } else {
                m_result.skipped.push_back(
                    {Severity::Warning, fmt::format("{}: skipped: {}", refusal.name, refusal.message)});
            }
        }
        if (!sideFiles.empty()) {
            const std::string names = fmt::format("{}", fmt::join(sideFiles, ", "));
            m_result.skipped.push_back({Severity::Note,
                fmt::format("{}: skipped {} of the profiler that list no launches: {}", input,
                    counted(sideFiles.size(), "file", "files"), elided(names, 300))});
        }
    }

    void loadFile(std::size_t input, const std::string& name, std::time_t modified, PeekStream& content)
    {
        m_progress.file = name;
        try {
            std::vector<Source> sources = readSources(content, m_options.read);
            const bool isWhole = sources.size() == 1;
            for (Source& source : sources) {
                source.name = isWhole ? name : name + '/' + source.name;
                m_result.files.push_back({std::move(source), input, modified, isWhole ? "" : name});
            }
            if (sources.empty()) {
                m_refusals.push_back({name, "not a trace in a known format.", true});
                m_otherFiles.push_back(name);
            }
        } catch (const InputError& error) {
            m_refusals.push_back({name, error.what()});
        } catch (const std::bad_alloc&) {
            m_refusals.push_back({name, "there is not enough memory to load it. Close other traces or programs."});
        }
    }

    void reportProgress(std::size_t bytes)
    {
        m_progress.bytesRead += bytes;
        if (m_options.onProgress) {
            m_options.onProgress(m_progress);
        }
    }

    std::string errorFor(const std::string& input)
    {
        if (m_refusals.size() == 1 && m_refusals.front().name == input) {
            const Refusal& only = m_refusals.front();
            return fmt::format("{}: {}{}", input, only.message, only.isUnknownFormat ? " " + supportedFormats() : "");
        }
        // A damaged trace says more than the files around it that are no trace.
        std::ranges::stable_sort(m_refusals, {}, &Refusal::isUnknownFormat);
        constexpr std::size_t listed = 5;
        std::string message = fmt::format("{}: it holds no readable trace.", input);
        for (std::size_t i = 0; i < std::min(listed, m_refusals.size()); ++i) {
            message += fmt::format(" {}: {}", m_refusals[i].name, m_refusals[i].message);
        }
        if (m_refusals.size() > listed) {
            message += fmt::format(" And {} more.", m_refusals.size() - listed);
        }
        const bool someUnknown = m_refusals.empty() || m_refusals.back().isUnknownFormat;
        return someUnknown ? message + " " + supportedFormats() : message;
    }

    const LoadOptions& m_options;
    LoadResult m_result;
    LoadProgress m_progress;
    std::vector<Refusal> m_refusals;
    std::vector<std::string> m_otherFiles;
    /// A file that is named twice, or linked to, is read once.
    std::set<std::filesystem::path> m_seenFiles;
};

} // namespace

LoadResult load(std::vector<Input> inputs, const LoadOptions& options)
{
    return Loader(std::move(inputs), options).run();
}

} // namespace kernlane
