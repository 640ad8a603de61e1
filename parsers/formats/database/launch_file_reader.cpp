#include "parsers/formats/database/launch_file_reader.h"

#include "model/base/decimal.h"
#include "model/base/text.h"
#include "model/export/launch_file.h"
#include "model/export/source_state.h"
#include "model/trace/device_launches.h"
#include "model/trace/lanes.h"
#include "model/trace/message_columns.h"

#include <fmt/core.h>
#include <protozero/pbf_message.hpp>

#include <algorithm>

namespace kernlane::database {
namespace {

using protozero::pbf_wire_type;
using protozero::tag_and_type;

constexpr std::size_t longestFirstLine = 40;

void requireFitting(bool holds)
{
    if (!holds) {
        throw std::invalid_argument("it holds a value that does not fit");
    }
}

std::string_view bytesOfField(protozero::pbf_reader& message)
{
    const protozero::data_view view = message.get_view();
    return {view.data(), view.size()};
}

class SeriesReader {
public:
    explicit SeriesReader(std::string_view bytes)
    {
        for (protozero::pbf_message<SeriesField> series(bytes.data(), bytes.size()); series.next();) {
            if (series.tag_and_type() == tag_and_type(SeriesField::Scale, pbf_wire_type::varint)) {
                m_scale = static_cast<std::uint64_t>(series.get_sint64());
            } else if (series.tag_and_type()
                == tag_and_type(SeriesField::Differences, pbf_wire_type::length_delimited)) {
                const std::string_view differences = bytesOfField(series);
                m_next = differences.data();
                m_end = differences.data() + differences.size();
            } else {
                series.skip();
            }
        }
    }

    [[nodiscard]] bool hasEnded() const { return m_next == m_end; }

    /// Throws at the end.
    Maybe<std::int64_t> next()
    {
        constexpr std::uint64_t unknown = std::uint64_t{1} << 63U;
        m_sum += static_cast<std::uint64_t>(protozero::decode_zigzag64(protozero::decode_varint(&m_next, m_end)));
        return m_sum != unknown ? static_cast<std::int64_t>(m_sum * m_scale) : Maybe<std::int64_t>();
    }

private:
    const char* m_next = nullptr;
    const char* m_end = nullptr;
    std::uint64_t m_scale = 1;
    std::uint64_t m_sum = 0;
};

/// A later release may add series after those that are known here.
template <class Field, class Add>
void forEachStoredRow(std::vector<SeriesReader>& series, const std::stop_token& stop, const Add& add)
{
    StoredRow<Field> row;
    requireFitting(series.size() >= row.numbers.size());
    while (!series.front().hasEnded()) {
        throwIfStopped(stop);
        for (std::size_t field = 0; field < row.numbers.size(); ++field) {
            row.numbers[field] = series[field].next();
        }
        add(row);
    }
    requireFitting(std::ranges::all_of(std::span(series).first(row.numbers.size()), &SeriesReader::hasEnded));
}

Maybe<Picoseconds> fittingTime(Maybe<std::int64_t> count)
{
    requireFitting(std::chrono::abs(Picoseconds(count.valueOr(0))) <= longestSpan + longestSpan / 10);
    return count ? Picoseconds(*count) : Maybe<Picoseconds>();
}

template <class List>
auto numberedIn(const List& list, Maybe<std::int64_t> number)
{
    requireFitting(number >= 0 && *number < std::ssize(list));
    return list[*number];
}

/// Draws the launches on a track for each device and stream.
void drawStoredLaunches(Source& source, unsigned threads)
{
    std::map<std::pair<Maybe<std::int64_t>, Maybe<std::int64_t>>, TrackId> tracks;
    for (Launch& launch : source.launches.whole()) {
        if (!launch.start) {
            continue;
        }
        const auto [track, isNew] = tracks.try_emplace({launch.device, launch.stream}, source.tracks.size());
        if (isNew) {
            requireRoomForTrack(source.tracks.size());
            source.tracks.push_back({.name = launch.stream ? fmt::format("Stream {}", *launch.stream) : "Launches"});
        }
        addLaunchSlice(source, launch, track->second);
    }
    for (const auto& [place, track] : tracks) {
        const std::string device = place.first ? fmt::format("Device {}", *place.first) : "Device";
        if (source.trackGroups.empty() || source.trackGroups.back().name != device) {
            source.trackGroups.push_back({device, true});
        }
        source.trackGroups.back().tracks.push_back(track);
    }
    const Maybe<Picoseconds> recordedSpan = source.span;
    arrangeLanes(source, threads);
    source.span = std::max(source.span, recordedSpan);
}

class LaunchSourceReader {
public:
    explicit LaunchSourceReader(const ReadOptions& options)
        : m_options(options)
    {
    }

    Source read(std::string_view bytes)
    {
        for (protozero::pbf_message<StoredSourceField> message(bytes.data(), bytes.size()); message.next();) {
            if (message.wire_type() == pbf_wire_type::varint) {
                const StoredSourceField field = message.tag();
                takeNumber(field, message.get_sint64());
            } else if (message.wire_type() == pbf_wire_type::length_delimited) {
                const StoredSourceField field = message.tag();
                takeBytes(field, bytesOfField(message));
            } else {
                message.skip();
            }
        }
        restoreHeader(m_source, m_header);
        m_source.sliceColumns.clear();
        m_source.launchColumns = withMessageColumns(std::move(m_source.launchColumns));
        readValueSets();
        forEachStoredRow<StoredLaunch>(m_launches, m_options.stop, [this](auto& row) { addLaunch(row); });
        forEachStoredRow<StoredSignpost>(m_signposts, m_options.stop, [this](auto& row) { addSignpost(row); });
        restoreState(m_source, m_state);
        requireFitting(!m_source.isSimulated && !m_source.isTestReport);
        m_source.records.seal();
        numberSignposts(m_source);
        if (std::ranges::any_of(
                m_source.signposts, [](const Signpost& each) { return static_cast<bool>(each.device); })) {
            placeDeviceSignposts(m_source);
        }
        addOpCalls();
        if (m_options.needs.events) {
            drawStoredLaunches(m_source, m_options.threads);
        }
        return std::move(m_source);
    }

private:
    void takeNumber(StoredSourceField field, Maybe<std::int64_t> number)
    {
        if (field == StoredSourceField::Rank) {
            m_source.rank = number;
        } else if (field == StoredSourceField::WorldSize) {
            m_source.worldSize = number;
        } else if (field == StoredSourceField::OriginNs && number) {
            m_source.origin = Nanoseconds(*number);
        }
    }

    void takeBytes(StoredSourceField field, std::string_view bytes)
    {
        switch (field) {
            using enum StoredSourceField;
        case Name:
            m_source.name = validUtf8(bytes);
            break;
        case DeviceModel:
            m_source.deviceModel = validUtf8(bytes);
            break;
        case Header:
            m_header = bytes;
            break;
        case State:
            m_state = bytes;
            break;
        case Text:
            m_texts.push_back(m_source.strings.intern(validUtf8(bytes)));
            break;
        case Values:
            m_storedValues.push_back(bytes);
            break;
        case LaunchSeries:
            m_launches.emplace_back(bytes);
            break;
        case SignpostSeries:
            m_signposts.emplace_back(bytes);
            break;
        default:
            break;
        }
    }

    void readValueSets()
    {
        std::vector<std::string> texts(m_source.launchColumns.size());
        std::vector<NamedValue> values(texts.size());
        for (const std::string_view bytes : m_storedValues) {
            throwIfStopped(m_options.stop);
            protozero::pbf_reader set(bytes.data(), bytes.size());
            for (std::size_t index = 0; index < texts.size(); ++index) {
                requireFitting(set.next(1, pbf_wire_type::length_delimited));
                texts[index] = validUtf8(bytesOfField(set));
                values[index] = m_source.launchColumns[index].parse(texts[index]);
            }
            m_valueSets.push_back(internValues(m_source.strings, values, m_options.needs));
        }
    }

    void addLaunch(StoredRow<StoredLaunch>& row)
    {
        using enum StoredLaunch;
        const Maybe<std::int64_t> call = row[OpCall];
        requireFitting(row[Duration].valueOr(0) >= 0 && call.valueOr(0) >= 0 && call.valueOr(0) <= m_opCalls);
        m_opCalls += call == m_opCalls ? 1 : 0;
        m_source.launches.add({.start = fittingTime(row[Start]),
            .duration = fittingTime(row[Duration]),
            .issued = fittingTime(row[Issued]),
            .device = row[Device],
            .stream = row[Stream],
            .step = row[Step],
            .kernel = numberedIn(m_texts, row[Kernel]),
            .shape = numberedIn(m_texts, row[Shape]),
            .dtype = numberedIn(m_texts, row[Dtype]),
            .op = numberedIn(m_texts, row[Op]),
            .grid = numberedIn(m_texts, row[Grid]),
            .block = numberedIn(m_texts, row[Block]),
            .hash = numberedIn(m_texts, row[Hash]),
            .values = numberedIn(m_valueSets, row[Values]),
            .opSlice = call ? static_cast<SliceId>(*call) : Maybe<SliceId>(),
            .kind = numberedIn(launchKinds, row[Kind])});
    }

    void addSignpost(StoredRow<StoredSignpost>& row)
    {
        using enum StoredSignpost;
        requireFitting(!row[Device] || row[Begin] <= row[End]);
        m_source.signposts.push_back({.name = numberedIn(m_texts, row[Name]),
            .begin = {.time = fittingTime(row[Begin])},
            .end = {.time = fittingTime(row[End])},
            .step = row[Step],
            .device = row[Device]});
    }

    /// A comparison counts the calls of an op by their slices. These have no times, and not the ops' names either,
    /// since an op's formula would give wrong rates without the op's arguments.
    void addOpCalls()
    {
        m_source.tracks.push_back({.name = "Op calls"});
        const Slice call{.name = m_source.strings.intern("op call"), .form = SliceForm::UnplacedAndUntimed};
        for (std::int64_t index = 0; index < m_opCalls; ++index) {
            m_source.slices.add(call);
        }
    }

    const ReadOptions& m_options;
    Source m_source{.format = formatNames::launchFile};
    std::string_view m_header;
    std::string_view m_state;
    std::vector<StringId> m_texts{StringId::Empty};
    std::vector<std::string_view> m_storedValues;
    std::vector<StringId> m_valueSets{StringId::Empty};
    std::vector<SeriesReader> m_launches;
    std::vector<SeriesReader> m_signposts;
    std::int64_t m_opCalls = 0;
};

} // namespace

std::optional<std::int64_t> versionOfLaunchFile(PeekStream& in)
{
    const std::string_view head = in.peek(longestFirstLine).substr(0, longestFirstLine);
    if (!head.starts_with(launchFileMark) || !contains(head, "\n")) {
        return std::nullopt;
    }
    return parseInteger(head.substr(0, head.find('\n')).substr(launchFileMark.size()));
}

std::vector<Source> readLaunchFile(PeekStream& in, const ReadOptions& options)
{
    in.skip(in.peek(longestFirstLine).find('\n') + 1);
    std::string bytes;
    while (readMore(in, bytes, 1U << 20U)) {
        throwIfStopped(options.stop);
    }
    // The checksum covers the whole file, so no part of a damaged file can be trusted.
    if (!in.fault().empty()) {
        throw std::invalid_argument(in.fault());
    }
    std::vector<Source> sources;
    std::uint64_t expected = 0;
    try {
        for (protozero::pbf_message<LaunchFileField> file(bytes); file.next();) {
            if (file.tag_and_type() == tag_and_type(LaunchFileField::SourceCount, pbf_wire_type::varint)) {
                expected = file.get_uint64();
            } else if (file.tag_and_type() == tag_and_type(LaunchFileField::Source, pbf_wire_type::length_delimited)) {
                sources.push_back(LaunchSourceReader(options).read(bytesOfField(file)));
            } else {
                file.skip();
            }
        }
    } catch (const protozero::exception&) {
        throw std::invalid_argument("it is cut short, or its fields cannot be read");
    }
    if (sources.empty() || sources.size() != expected) {
        throw std::invalid_argument("it is cut short");
    }
    return sources;
}

} // namespace kernlane::database
