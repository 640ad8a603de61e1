#include "parsers/formats/chrome/chrome_reader.h"

#include "model/base/errors.h"
#include "model/base/parallel.h"
#include "parsers/assembly/source_assembly.h"
#include "parsers/formats/chrome/argument_columns.h"
#include "parsers/formats/chrome/dialect.h"
#include "parsers/formats/chrome/envelope.h"
#include "parsers/formats/chrome/event_parser.h"
#include "parsers/formats/chrome/merged_ranks.h"
#include "parsers/formats/chrome/tensorcast.h"

#include <fmt/format.h>
#include <oneapi/tbb/enumerable_thread_specific.h>

#include <atomic>
#include <utility>

namespace kernlane::chrome {
namespace {

constexpr std::size_t longestEvent = 256U << 20U;
constexpr std::size_t longestTrailer = 256U << 20U;

/// Hands out the event array in chunks that seem to hold whole events.
class Cutter {
public:
    Cutter(PeekStream& in, const ReadOptions& options)
        : m_in(in)
        , m_options(options)
    {
    }

    /// The worker must fill `unread` from the file. Copying from the page cache would take a fifth of a serial load.
    bool fetch(EventText& chunk, std::span<char>& unread)
    {
        throwIfStopped(m_options.stop);
        chunk.reset(m_in.position() - m_rest.size());
        chunk.append(m_rest);
        m_rest.clear();
        unread = {};
        if (m_hasEnded) {
            return !chunk.view().empty();
        }
        if (m_in.canLeaveToFile(m_options.chunkBytes)) {
            unread = chunk.extend(bytesBeforeCut());
            m_in.leaveToFile(unread.size());
            return true;
        }
        const std::size_t missing = m_options.chunkBytes - m_in.read(chunk.extend(m_options.chunkBytes));
        chunk.truncate(chunk.view().size() - missing);
        m_hasEnded = missing > 0;
        if (const std::size_t cut = findLastEventStart(chunk.view()); cut != std::string_view::npos) {
            m_rest = chunk.view().substr(cut);
            chunk.truncate(cut);
        }
        return true;
    }

private:
    std::size_t bytesBeforeCut()
    {
        for (std::size_t length = 4096;; length *= 4) {
            m_probe.resize(std::min(length, m_options.chunkBytes));
            const std::size_t before = m_options.chunkBytes - m_probe.size();
            m_in.file()->readAt(m_in.position() + before, m_probe);
            const std::size_t cut = findLastEventStart(m_probe);
            if (cut != std::string_view::npos || before == 0) {
                return before + std::min(cut, m_probe.size());
            }
        }
    }

    PeekStream& m_in;
    const ReadOptions& m_options;
    std::string m_probe;
    std::string m_rest;
    bool m_hasEnded = false;
};

/// Joins the parsed chunks in file order, and parses again where a cut was wrong.
class Joiner {
public:
    /// False once the event array has ended or was abandoned, so that later chunks need no parsing.
    [[nodiscard]] bool isInEvents() const { return m_state == State::InEvents; }

    void add(const EventText& chunk, ParsedEvents parsed, EventParser& parser)
    {
        if (m_state == State::InTrailer) {
            addToTrailer(chunk.view());
        } else if (m_state == State::InEvents && m_carried.view().empty()) {
            accept(chunk, std::move(parsed));
        } else if (m_state == State::InEvents) {
            m_carried.append(chunk.view());
            // Retry only when the carried text has doubled, so that a huge event is not parsed once for each chunk.
            if (m_carried.view().size() >= std::min(2 * m_triedBytes, longestEvent + 1)) {
                parseCarried(parser, MoreEvents::MayFollow);
            }
        }
    }

    /// Returns the events, and completes the envelope from what followed them.
    EventSet finish(Envelope& envelope, std::uint64_t fileEnd, const Needs& needs)
    {
        if (m_state == State::InEvents) {
            EventParser parser(needs);
            parseCarried(parser, MoreEvents::None);
        }
        if (m_state == State::InTrailer) {
            readTrailer(m_trailer, m_trailerOffset, envelope);
        } else if (m_state == State::InEvents && (!m_carried.view().empty() || envelope.isObject)) {
            // The array form may lack its end, so that a tracer can append to it.
            envelope.cutAt = FilePosition::byte(m_carried.view().empty() ? fileEnd : m_carried.offset());
        }
        return std::move(m_events);
    }

private:
    enum class State : std::uint8_t { InEvents, InTrailer, Abandoned };

    void parseCarried(EventParser& parser, MoreEvents more)
    {
        EventText text = std::exchange(m_carried, {});
        accept(text, parser.parse(text, more));
    }

    void accept(const EventText& text, ParsedEvents parsed)
    {
        m_events.append(std::move(parsed.events));
        const std::string_view rest = text.view().substr(parsed.bytesUsed);
        const std::uint64_t restOffset = text.offset() + parsed.bytesUsed;
        if (parsed.reachedArrayEnd) {
            m_state = State::InTrailer;
            m_trailerOffset = restOffset;
            addToTrailer(rest);
        } else if (rest.size() > longestEvent) {
            abandon("an event is longer than 256 MiB, which is the limit; the events before it are shown", restOffset);
        } else {
            m_carried.reset(restOffset);
            m_carried.append(rest);
            m_triedBytes = rest.size();
        }
    }

    void addToTrailer(std::string_view text)
    {
        m_trailer += text;
        if (m_trailer.size() > longestTrailer) {
            abandon("more than 256 MiB follow the events, which is the limit; that part is skipped", m_trailerOffset);
        }
    }

    void abandon(std::string why, std::uint64_t offset)
    {
        m_events.diagnostics.state(Severity::Warning, std::move(why), FilePosition::byte(offset));
        m_state = State::Abandoned;
    }

    EventSet m_events;
    std::atomic<State> m_state = State::InEvents;
    EventText m_carried;
    std::size_t m_triedBytes = 0;
    std::string m_trailer;
    std::uint64_t m_trailerOffset = 0;
};

/// A thread keeps its parser, so that it has to learn each pattern only once.
using ThreadParsers = tbb::enumerable_thread_specific<EventParser>;

struct Worker {
    const FileStream* file;
    Cutter& cutter;
    Joiner& joiner;
    ThreadParsers& parsers;
    EventText chunk;
    std::span<char> unread;
    ParsedEvents parsed;

    bool fetch() { return cutter.fetch(chunk, unread); }
    void parse()
    {
        if (!unread.empty()) {
            file->readAt(chunk.offset() + chunk.view().size() - unread.size(), unread);
        }
        parsed = joiner.isInEvents() ? parsers.local().parse(chunk, MoreEvents::MayFollow) : ParsedEvents();
    }
    void merge() { joiner.add(chunk, std::move(parsed), parsers.local()); }
};

/// ROCm numbers a kernel's device among all agents, CPUs included, so the number may be in no list. If all listed
/// devices are of one model, that is the model.
std::pair<std::string, DeviceFacts> modelOfDevice(const Envelope& envelope, std::int64_t device)
{
    const auto& models = envelope.devices;
    if (const auto listed = models.find(device); listed != models.end()) {
        return listed->second;
    }
    const auto isLikeFirst = [&](const auto& entry) { return entry.second.first == models.begin()->second.first; };
    return !models.empty() && std::ranges::all_of(models, isLikeFirst) ? models.begin()->second
                                                                       : std::pair<std::string, DeviceFacts>();
}

void takeEnvelope(const Envelope& envelope, Source& source)
{
    source.worldSize = envelope.worldSize;
    source.versions = envelope.versions;
    source.host = envelope.host;
    if (envelope.isKineto || !envelope.options.empty()) {
        source.profilerOptions = fmt::format("{}", fmt::join(envelope.options, ", "));
    }
    moveOrigin(source, envelope.baseTime);
    if (!source.launches.empty() && source.launches[0].device) {
        std::tie(source.deviceModel, source.deviceFacts) = modelOfDevice(envelope, *source.launches[0].device);
    }
    source.isCutShort = envelope.cutAt.isKnown();
    source.missing.isReportedByProfiler = envelope.hasLostEvents;
}

/// The argument columns for which any of these launches or slices has a value.
ColumnKeys filledColumns(const auto& items, const StringPool& strings)
{
    ColumnKeys columns;
    for (const ArgumentColumn& each : argumentColumns) {
        for (const auto& item : items) {
            if (decodeValue(strings[item.values], each.column) != ColumnValue()) {
                columns.push_back(each.column);
                break;
            }
        }
    }
    return columns;
}

std::vector<Source> readRanks(PeekStream& in, const ReadOptions& options)
{
    Envelope envelope = readHead(in);
    Cutter cutter(in, options);
    Joiner joiner;
    ThreadParsers parsers(options.needs);
    processInOrder(options.threads, [&] { return Worker{in.file(), cutter, joiner, parsers}; });
    parsers.clear();
    EventSet events = joiner.finish(envelope, in.position(), options.needs);

    if (events.eventCount == 0 && envelope.cutAt.isKnown()) {
        throw InputError(envelope.cutAt,
            in.fault().empty() ? "the file is cut short before its first event" : in.fault(),
            "Copy or record it again.");
    }
    if (events.eventCount == 0 && !events.diagnostics.notices().empty()) {
        throw InputError(
            {}, "no event can be read: " + events.diagnostics.notices().front().text(), "Copy or record it again.");
    }
    forgetZeroTimes(events);
    const DialectOutcome dialect = applyDialect(events);
    envelope.hasLostEvents = envelope.hasLostEvents || dialect.isCapped;
    const Assembly how{formatNames::chromeJson, roleOf, addNpuLaunches};
    std::vector<Source> sources = dialect.applies ? std::vector<Source>() : assembleMergedRanks(events, how, options);
    if (sources.empty()) {
        sources.push_back(assembleSource(std::move(events), how, options));
        sources.front().rank = envelope.rank;
    }
    for (Source& source : sources) {
        takeEnvelope(envelope, source);
        source.launchColumns = filledColumns(source.launches.whole(), source.strings);
        source.sliceColumns = filledColumns(source.sliceValues, source.strings);
    }
    sources.front().diagnostics.append(envelope.diagnostics);
    if (envelope.cutAt.isKnown()) {
        sources.back().diagnostics.state(
            Severity::Warning, "the file is cut short; the events before the cut are shown", envelope.cutAt);
    }
    return sources;
}

} // namespace

Format format()
{
    return {.title = "PyTorch profiler and other Chrome trace JSON",
        .howToRecord = "torch.profiler.profile(record_shapes=True), then export_chrome_trace()",
        .recognises = isChromeTrace,
        .readRun = readRanks,
        .explain = explainLateEvents};
}

} // namespace kernlane::chrome
