#include "parsers/loading/loader.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/trace/secrets.h"
#include "parsers/graphs/replays.h"
#include "parsers/io/decoding.h"
#include "parsers/kinds/kind_rules.h"
#include "parsers/loading/capture_traces.h"
#include "parsers/loading/memory_watch.h"
#include "parsers/loading/skipped_files.h"
#include "parsers/loading/unknown_file.h"
#include "parsers/sqlite/database_file.h"
#include "parsers/sqlite/database_logs.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

namespace kernlane {
namespace {

/// A load of more Sources than this frees their events, unless `Needs::events` asks for them.
constexpr std::size_t mostWholeSources = 2;

/// The fields of a LoadedFile that are known before the file is read.
struct FileOrigin {
    std::size_t input = 0;
    std::time_t modified = 0;
};

/// Returns no Sources if the database is in no known format.
std::vector<Source> readSqlite(PeekStream& in, const ReadOptions& options)
{
    try {
        DatabaseFile file(in, options.stop);
        for (const Format& format : formats()) {
            auto sources = format.readDatabase != nullptr ? format.readDatabase(file, options) : std::vector<Source>();
            if (sources.empty()) {
                continue;
            }
            if (file.wasRolledBack()) {
                sources.front().diagnostics.state(
                    Severity::Note, "its -journal file shows an unfinished transaction, whose changes are left out");
            }
            return sources;
        }
        explainUnknownDatabase(file);
        return {};
    } catch (const SqliteError& error) {
        throw InputError({},
            in.fault().empty() ? fmt::format("the database is damaged or cut short: {}", error.what()) : in.fault(),
            std::string(copyAgain));
    }
}

/// Reads to the end, where checksums are checked. Returns what is wrong with the stream, if anything.
std::optional<Notice> finishReading(PeekStream& in)
{
    skipRest(in);
    if (in.fault().empty()) {
        return std::nullopt;
    }
    return Notice{
        Severity::Warning, in.fault() + "; what could be read is shown", 0, {FilePosition::byte(in.position())}};
}

/// Every reader marks the bytes that are not UTF-8, but not every reader adds a warning about them.
void warnOfBytesNotUtf8(Source& source)
{
    const auto isUtf8Warning = [](const Notice& notice) { return contains(notice.label, "not UTF-8"); };
    const auto isMarked = [](std::string_view text) {
        const std::size_t mark = text.find(replacementCharacter);
        const std::string_view digits
            = mark != std::string_view::npos ? text.substr(mark + replacementCharacter.size(), 2) : "";
        return digits.size() == 2 && digits >= "80"
            && digits.find_first_not_of("0123456789abcdef") == std::string_view::npos;
    };
    if (std::ranges::any_of(source.diagnostics.notices(), isUtf8Warning)) {
        return;
    }
    for (std::size_t id = 0; id < source.strings.size(); ++id) {
        if (isMarked(source.strings[static_cast<StringId>(id)])) {
            source.diagnostics.count(
                {Severity::Warning, "names with bytes that are not UTF-8, each shown as U+FFFD and its hex digits"});
        }
    }
}

std::string_view endingOfName(std::string_view path)
{
    const std::string_view name = fileNameOf(path);
    return name.substr(std::min(name.rfind('.'), name.size()));
}

bool isNsightReport(std::string_view path)
{
    return (path.ends_with(".nsys-rep") || path.ends_with(".qdrep")) && !isClutter(path);
}

class Loader {
public:
    Loader(std::vector<Input> inputs, const LoadOptions& options, MemoryWatch& watch)
        : m_options(options)
        , m_watch(watch)
        , m_result{.inputs = std::move(inputs)}
    {
        m_options.read.stop = watch.stop();
        std::vector<std::string_view>& columns = m_options.read.needs.columns;
        columns.insert(columns.end(), {graphColumn.name, graphNodeColumn.name});
        for (const Input& input : m_result.inputs) {
            m_progress.totalBytes += options.onProgress ? sizeOnDisk(input) : 0;
        }
    }

    LoadResult run()
    {
        for (std::size_t input = 0; input < m_result.inputs.size(); ++input) {
            loadInput(input);
        }
        finishCollections();
        reportSideInputs();
        dropLesserCopies();
        std::vector<Source*> sources(m_result.files.size());
        std::ranges::transform(m_result.files, sources.begin(), [](LoadedFile& file) { return &file.source; });
        for (const Format& format : formats()) {
            if (format.relate != nullptr) {
                format.relate(sources, m_otherFiles);
            }
        }
        if (m_result.files.size() > mostWholeSources) {
            dropUnneededEvents();
        }
        m_watch.check();
        throwIfStopped(m_watch.stop());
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

    void dropUnneededEvents()
    {
        for (LoadedFile& file : m_result.files) {
            Source& source = file.source;
            const auto isNeeded = [&](const Format& format) {
                return format.relatesEventsOf != nullptr && format.relatesEventsOf(source);
            };
            if (!m_options.read.needs.events && std::ranges::none_of(formats(), isNeeded)) {
                keepLaunchesOnly(source);
            }
        }
    }

    void dropLesserCopies()
    {
        for (auto file = m_result.files.begin(); file != m_result.files.end();) {
            const LoadedFile* better = betterCopyOf(file->source);
            if (better != nullptr) {
                m_result.skipped.push_back({file->source.isCutShort ? Severity::Warning : Severity::Note,
                    fmt::format("{}: skipped, as it is a shortened copy of {}", file->source.name,
                        fileNameOf(better->source.name))});
            }
            file = better != nullptr ? m_result.files.erase(file) : std::next(file);
        }
    }

    void loadInput(std::size_t input)
    {
        using enum SkippedFile::Kind;
        const std::size_t filesBefore = m_result.files.size() + m_collected.size();
        const std::string name = m_result.inputs[input].name();
        bool repeatsFiles = false;
        m_skipped.clear();
        const auto isWanted = [&](const std::filesystem::path& path) {
            std::error_code error;
            const std::filesystem::path real = std::filesystem::canonical(path, error);
            const bool isNew = error || m_seenFiles.insert(real).second;
            repeatsFiles = repeatsFiles || !isNew;
            if (isNew) {
                m_result.filesRead.push_back(path);
            }
            return isNew;
        };
        const auto skip = [this](SkippedFile::Kind kind, const std::string& file, const std::string& cause) {
            m_skipped.push_back({file, cause + ".", kind});
        };
        const auto onFile = [&](const std::string& file, std::time_t modified, PeekStream& content) {
            loadFile(file, {input, modified}, content, m_databaseLogs);
        };
        const auto onRead = [this](std::size_t bytes) {
            m_progress.bytesRead += bytes;
            if (m_options.onProgress) {
                m_options.onProgress(m_progress);
            }
        };
        const Walker walker{onFile, std::bind_front(skip, DamagedTrace), std::bind_front(skip, Explained), onRead,
            isWanted, m_options.read.stop};
        walker.walk(m_result.inputs[input]);
        applyDatabaseLogs(input);

        if (m_result.files.size() + m_collected.size() > filesBefore || repeatsFiles) {
            reportSkipped(name);
            return;
        }
        // A shell glob also matches the side files of a trace, so this is an error only if no input has a trace.
        const auto isExpected = [&](const SkippedFile& each) {
            return each.kind == Expected || (each.kind != DamagedTrace && isSideFileOfProfiler(each.name))
                || isNsightReport(each.name);
        };
        if (!m_skipped.empty() && std::ranges::all_of(m_skipped, isExpected)) {
            m_sideInputs.emplace_back(name, m_skipped);
        } else {
            m_result.errors.push_back(errorOfInput(name, m_skipped));
        }
    }

    void applyDatabaseLogs(std::size_t input)
    {
        const auto replaceSkipped = [&](const SkippedFile& file) {
            std::erase_if(m_skipped, [&](const SkippedFile& each) { return each.name == file.name; });
            m_skipped.push_back(file);
        };
        const auto read = [&](const std::string& name, std::time_t modified, PeekStream& in) {
            DatabaseLogs alreadyBeside;
            loadFile(name, {input, modified}, in, alreadyBeside);
        };
        const auto refuse = [&](const std::string& name, const std::string& message) {
            std::erase_if(m_result.files, [&](const LoadedFile& file) {
                return file.input == input && (file.source.name == name || file.partOf == name);
            });
            replaceSkipped({name, message, SkippedFile::Kind::DamagedTrace});
        };
        const auto onOrphan = [&](const std::string& name) {
            replaceSkipped({name, "it is named like a SQLite log, but its database is not beside it.",
                SkippedFile::Kind::Explained});
        };
        m_databaseLogs.finish({read, refuse, onOrphan});
    }

    void reportSideInputs()
    {
        for (auto& [name, skipped] : m_sideInputs) {
            const auto lacksExport
                = [&](const SkippedFile& each) { return isNsightReport(each.name) && !hasLoadedExport(each.name); };
            if (m_result.files.empty() || std::ranges::any_of(skipped, lacksExport)) {
                m_result.errors.push_back(errorOfInput(name, skipped));
            } else {
                m_skipped = std::move(skipped);
                reportSkipped(name);
            }
        }
    }

    /// Whether the file is an Nsight Systems report whose SQLite export was loaded.
    [[nodiscard]] bool hasLoadedExport(std::string_view name) const
    {
        const std::string exported = fmt::format("{}.sqlite", name.substr(0, name.rfind('.')));
        return isNsightReport(name) && std::ranges::any_of(m_result.files, [&](const LoadedFile& file) {
            return file.source.name.starts_with(exported);
        });
    }

    void reportSkipped(const std::string& input)
    {
        using enum SkippedFile::Kind;
        std::set<std::string_view> traceEndings;
        for (const LoadedFile& file : m_result.files) {
            traceEndings.insert(endingOfName(file.partOf.empty() ? file.source.name : file.partOf));
        }
        for (SkippedFile& entry : m_skipped) {
            if (isSideFileOfProfiler(entry.name) || hasLoadedExport(entry.name)) {
                entry.kind = Expected;
            } else if (const std::string_view ending = endingOfName(entry.name);
                entry.kind == Empty && !ending.empty() && traceEndings.contains(ending)) {
                entry.kind = DamagedTrace; // A profiler that is killed leaves its file empty.
            }
            if (entry.kind == DamagedTrace) {
                m_result.unreadable.push_back(entry.name);
            }
        }
        std::ranges::move(noticesOfSkipped(input, m_skipped), std::back_inserter(m_result.skipped));
    }

    void loadFile(const std::string& name, FileOrigin origin, PeekStream& content, DatabaseLogs& logs)
    {
        m_progress.file = name;
        m_hasReader = false;
        try {
            if (isSqlite(content) && logs.holdBack(name, origin.modified, content)) {
                return;
            }
            if (const std::unique_ptr<ByteStream> converted = openAsUtf8(content)) {
                PeekStream text(*converted);
                readFile(name, origin, text);
            } else {
                readFile(name, origin, content);
            }
        } catch (const InputError& error) {
            using enum SkippedFile::Kind;
            const bool mayBeTrace = m_hasReader || !content.fault().empty();
            const SkippedFile::Kind otherwise = !mayBeTrace && isBlank(content) ? Empty : Explained;
            m_skipped.push_back({name, error.what(), mayBeTrace ? DamagedTrace : otherwise});
        }
    }

    /// Looks for a trace below a preamble. Otherwise records why the file is skipped, and returns null.
    const Format* identifyUnknownFile(const std::string& name, PeekStream& in, Diagnostics& preambleNotices)
    {
        using enum SkippedFile::Kind;
        if (isClutter(name)) {
            skipAsNonTrace({name, "it is a system or temporary file, not a trace.", Expected});
            return nullptr;
        }
        if (m_databaseLogs.takeLog(name, in)) {
            m_skipped.push_back({name, "it belongs to an SQLite database. Open that database.", Expected});
            return nullptr;
        }
        if (isOwnOutput(in)) {
            skipAsNonTrace(
                {name, "it is a table or report that kernlane wrote. Open the trace that it was made from.", Expected});
            return nullptr;
        }
        explainUnknownFile(name, in);
        // This search is too slow for each of thousands of files.
        constexpr std::size_t mostSearched = 50;
        if (const auto limit = m_skipped.size() < mostSearched ? longPreambleError(in) : std::nullopt) {
            m_skipped.push_back({name, *limit, DamagedTrace});
            return nullptr;
        }
        const bool isOtherEncoding = isTextInOtherEncoding(in);
        const Format* format = formatAfterPreamble(in, preambleNotices);
        if (format == nullptr) {
            skipAsUnknown(
                name, isOtherEncoding ? ", and its text is not UTF-8. Convert it, with iconv for example" : "");
        }
        return format;
    }

    void readFile(const std::string& name, FileOrigin origin, PeekStream& in)
    {
        const Format* format = formatOf(in);
        Diagnostics preambleNotices;
        if (format == nullptr && !isSqlite(in)) {
            format = identifyUnknownFile(name, in, preambleNotices);
            if (format == nullptr) {
                return;
            }
        }
        m_hasReader = true;
        if (m_result.files.size() >= mostWholeSources) {
            dropUnneededEvents();
        }
        const ReadOptions& options = m_options.read;
        std::vector<Source> sources;
        if (format == nullptr) {
            sources = readSqlite(in, options);
        } else if (format->collect != nullptr) {
            collectFile(*format, name, origin, in);
            return;
        } else if (format->readRun != nullptr) {
            sources = format->readRun(in, options);
        } else {
            sources.push_back(format->read(in, options));
        }
        if (sources.empty()) {
            skipAsUnknown(name);
            return;
        }
        if (const std::optional<Notice> fault = finishReading(in)) {
            sources.back().isCutShort = true;
            sources.back().diagnostics.state(fault->severity, fault->label, fault->firstPositions.front());
        }
        sources.front().diagnostics.append(preambleNotices);
        m_watch.check();
        const bool isOnlySource = sources.size() == 1;
        for (Source& source : sources) {
            source.name = isOnlySource ? name : name + '/' + source.name;
            addSource(std::move(source), origin, isOnlySource ? "" : name);
        }
    }

    void addSource(Source source, FileOrigin origin, const std::string& partOf)
    {
        applyKindRules(m_options.read.kindRules.get(), source);
        numberGraphs(source);
        keepNeededColumns(source, m_options.read.needs);
        removeSecrets(source);
        warnOfBytesNotUtf8(source);
        m_result.files.push_back({std::move(source), origin.input, origin.modified, partOf});
    }

    void skipAsUnknown(const std::string& name, std::string_view remark = {})
    {
        skipAsNonTrace(
            {name, fmt::format("not a trace in a known format{}.", remark), SkippedFile::Kind::UnknownFormat, true});
    }

    void skipAsNonTrace(SkippedFile entry)
    {
        m_otherFiles.push_back(entry.name);
        if (!m_result.filesRead.empty() && validUtf8(m_result.filesRead.back().string()) == entry.name) {
            m_result.filesRead.pop_back();
        }
        m_skipped.push_back(std::move(entry));
    }

    void collectFile(const Format& format, const std::string& name, FileOrigin origin, PeekStream& in)
    {
        std::unique_ptr<FileCollector>& collector = m_collectors[&format];
        collector = collector ? std::move(collector) : format.collect();
        collector->add(name, in, m_options.read);
        m_collected.emplace_back(name, origin);
        if (std::optional<Notice> fault = finishReading(in)) {
            fault->label = fmt::format("{}: {}", name, fault->label);
            m_result.skipped.push_back(std::move(*fault));
        }
    }

    void finishCollections()
    {
        try {
            for (const auto& [format, collector] : m_collectors) {
                for (Source& source : collector->finish(m_options.read)) {
                    const auto file = std::ranges::find_if(m_collected,
                        [&](const auto& each) { return (source.name + '/').starts_with(each.first + '/'); });
                    addSource(std::move(source), file != m_collected.end() ? file->second : FileOrigin(), {});
                }
            }
        } catch (const InputError& error) {
            m_result.errors.push_back(fmt::format("{}: {}", m_collected.front().first, error.what()));
        }
    }

    LoadOptions m_options;
    MemoryWatch& m_watch;
    LoadResult m_result;
    LoadProgress m_progress;
    std::vector<SkippedFile> m_skipped;
    /// Whether a reader has recognised the file that is being loaded.
    bool m_hasReader = false;
    DatabaseLogs m_databaseLogs;
    /// The inputs that hold only side files, which is an error only if no input holds a trace.
    std::vector<std::pair<std::string, std::vector<SkippedFile>>> m_sideInputs;
    std::vector<std::string> m_otherFiles;
    std::map<const Format*, std::unique_ptr<FileCollector>> m_collectors;
    std::vector<std::pair<std::string, FileOrigin>> m_collected;
    /// A file that is named twice, or linked to, is read once.
    std::set<std::filesystem::path> m_seenFiles;
};

LoadResult loadWithCaptures(const std::vector<Input>& inputs, const LoadOptions& options, MemoryWatch& watch)
{
    std::vector<Input> paths;
    std::ranges::transform(options.captures, std::back_inserter(paths), [](const auto& path) { return Input{path}; });
    LoadOptions ofCaptures = options;
    ofCaptures.read.needs = launchesOnly;
    const LoadResult captures = Loader(std::move(paths), ofCaptures, watch).run();
    LoadResult loaded = Loader(inputs, options, watch).run();
    useCaptureTraces(loaded, captures);
    std::ranges::copy(captures.errors, std::back_inserter(loaded.errors));
    std::ranges::copy(captures.skipped, std::back_inserter(loaded.skipped));
    std::ranges::copy(captures.filesRead, std::back_inserter(loaded.filesRead));
    return loaded;
}

} // namespace

LoadResult load(std::vector<Input> inputs, const LoadOptions& options)
{
    MemoryWatch watch(options.maxMemory, options.read.stop);
    std::string cause = "there is not enough memory to load it. Open fewer ranks, or close other traces or programs.";
    try {
        return loadWithCaptures(inputs, options, watch);
    } catch (const Cancelled&) {
        throwIfStopped(options.read.stop);
        cause = fmt::format("kernlane would need more than {} MiB of memory to load it, which is the limit. Open "
                            "fewer ranks, close other traces or programs, or raise --max-memory.",
            countText(watch.limit() >> 20U));
    } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): the cause is set.
    }
    releaseFreedMemory();
    const std::string name
        = inputs.front().name() + (inputs.size() > 1 ? fmt::format(" and {} more", inputs.size() - 1) : "");
    return {.inputs = std::move(inputs), .errors = {fmt::format("{}: {}", name, cause)}};
}

} // namespace kernlane
