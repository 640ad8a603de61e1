#include "parsers/formats/triton/triton_reader.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/parallel.h"
#include "model/base/text.h"
#include "parsers/formats/triton/log_events.h"

#include <oneapi/tbb/enumerable_thread_specific.h>

#include <algorithm>

namespace kernlane::triton {
namespace {

constexpr std::size_t longestLine = 256U << 20U;

/// Hands out the file in chunks of whole lines.
class LineCutter {
public:
    LineCutter(PeekStream& in, const ReadOptions& options)
        : m_in(in)
        , m_options(options)
    {
    }

    bool fetch(std::string& lines, std::uint64_t& firstLine)
    {
        lines.replace(0, m_unfinishedLine.size(), m_unfinishedLine);
        std::size_t size = m_unfinishedLine.size();
        std::size_t end = 0;
        while (end == 0 && !m_hasEnded) {
            throwIfStopped(m_options.stop);
            if (size > longestLine) {
                throw InputError(FilePosition::row(m_nextLine), "the line is longer than 256 MiB, which is the limit",
                    "Check that the file is not damaged.");
            }
            const std::size_t untilLimit = longestLine + 1 - size;
            m_hasEnded = !readAfter(m_in, lines, size, std::min(std::max(m_options.chunkBytes, size), untilLimit));
            size = lines.size();
            end = m_hasEnded ? size : lines.rfind('\n') + 1;
        }
        m_unfinishedLine = lines.substr(end, size - end);
        lines.resize(end);
        firstLine = m_nextLine;
        // Lines are long, so searching is quicker than counting.
        for (std::size_t next = lines.find('\n'); next != std::string::npos; next = lines.find('\n', next + 1)) {
            ++m_nextLine;
        }
        return end > 0;
    }

private:
    PeekStream& m_in;
    const ReadOptions& m_options;
    std::string m_unfinishedLine;
    std::uint64_t m_nextLine = 0;
    bool m_hasEnded = false;
};

struct LineWorker {
    LineCutter& cutter;
    LogEvents& all;
    tbb::enumerable_thread_specific<KnownLaunches>& known;
    std::string lines;
    std::uint64_t firstLine = 0;
    LogEvents parsed;

    bool fetch() { return cutter.fetch(lines, firstLine); }
    void parse() { parsed = parseLines(lines, firstLine, known.local()); }
    void merge() { all.append(std::move(parsed)); }
};

bool isLog(PeekStream& in)
{
    const std::string_view head = trimmed(in.peek(1U << 20U));
    return head.starts_with('{') && contains(head.substr(0, head.find('\n')), "\"event_type\"");
}

Source read(PeekStream& in, const ReadOptions& options)
{
    LogEvents events;
    LineCutter cutter(in, options);
    tbb::enumerable_thread_specific<KnownLaunches> known;
    processInOrder(options.threads, [&] { return LineWorker{cutter, events, known}; });
    known.clear();
    if (events.source.eventCount == 0) {
        throw InputError(FilePosition::row(0), "no line of the log can be read",
            "Each line must be one JSON object and end in a line feed.");
    }
    Source& source = events.source;
    source.format = formatNames::tritonNdjson;
    source.launchColumns = tritonColumns;
    for (const LaunchExtras& launch : events.extras) {
        source.attachments.edit<TritonLog>().stamps.push_back(launch.stamp);
    }
    drawInRunOrder(events, options.threads);
    describeDifferences(events);
    return std::move(source);
}

/// A raw log has its rank in its name. The parser puts each rank's logs in a folder named rank_N.
Maybe<std::int64_t> rankInPath(std::string_view path)
{
    constexpr std::string_view marker = "_rank_";
    if (const std::string_view name = fileNameOf(path); contains(name, marker)) {
        const std::string_view rest = name.substr(name.rfind(marker) + marker.size());
        return parseInteger(rest.substr(0, rest.find_first_of("_.")));
    }
    constexpr std::string_view prefix = "rank_";
    for (path = folderOf(path); !path.empty(); path = folderOf(path)) {
        path.remove_suffix(1);
        if (const std::string_view folder = fileNameOf(path); folder.starts_with(prefix)) {
            return parseInteger(folder.substr(prefix.size()));
        }
    }
    return std::nullopt;
}

void takeRanksFromPaths(std::span<Source* const> sources, std::span<const std::string> /*otherFiles*/)
{
    for (Source* source : sources) {
        if (source->format == formatNames::tritonNdjson) {
            source->rank = rankInPath(source->name);
        }
    }
}

} // namespace

Format format()
{
    return {.title = "Triton launch logs from tritonparse",
        .howToRecord = "tritonparse.structured_logging.init(FOLDER, enable_trace_launch=True)",
        .recognises = isLog,
        .read = read,
        .relate = takeRanksFromPaths,
        .isSideFile = [](std::string_view path) { return fileNameOf(path) == "log_file_list.json"; }};
}

} // namespace kernlane::triton
