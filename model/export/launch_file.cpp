#include "model/export/launch_file.h"

#include "model/export/export_content.h"
#include "model/export/source_state.h"
#include "model/reports/collectives/messages.h"
#include "model/trace/message_columns.h"

#include <fmt/core.h>
#include <protozero/pbf_builder.hpp>
#include <zstd.h>

#include <numeric>
#include <unordered_map>

namespace kernlane {
namespace {

using StoredSourceBuilder = protozero::pbf_builder<StoredSourceField>;

Maybe<std::int64_t> picosecondsIn(Maybe<Picoseconds> time) { return time ? (*time).count() : Maybe<std::int64_t>(); }

/// Differences are small and repeat from step to step, which is what compresses well.
template <class Field>
void addSeries(StoredSourceBuilder& out, StoredSourceField tag, const std::vector<StoredRow<Field>>& rows)
{
    constexpr std::int64_t unknown = std::numeric_limits<std::int64_t>::min();
    for (std::size_t field = 0; field < static_cast<std::size_t>(Field::Count); ++field) {
        std::int64_t scale = 0;
        for (const StoredRow<Field>& row : rows) {
            const std::int64_t number = row.numbers[field].valueOr(0);
            scale = scale == 1 || (scale > 0 && number % scale == 0) ? scale : std::gcd(scale, number);
        }
        scale = std::max<std::int64_t>(scale, 1);
        std::vector<std::int64_t> differences;
        differences.reserve(rows.size());
        for (std::uint64_t last = 0; const StoredRow<Field>& row : rows) {
            const auto next = static_cast<std::uint64_t>(row.numbers[field] ? *row.numbers[field] / scale : unknown);
            differences.push_back(static_cast<std::int64_t>(next - std::exchange(last, next)));
        }
        protozero::pbf_builder<SeriesField> series(out, tag);
        series.add_sint64(SeriesField::Scale, scale);
        series.add_packed_sint64(SeriesField::Differences, differences.begin(), differences.end());
    }
}

class LaunchSourceWriter {
public:
    LaunchSourceWriter(const ExportContent& content, const LaunchState& state, const ExportJob& job)
        : m_content(content)
        , m_state(state)
        , m_job(job)
    {
    }

    /// `launches` are the Source's part of the selection.
    void write(StoredSourceBuilder& out, SelectedLaunches::Iterator launches)
    {
        using enum StoredSourceField;
        const Anonymiser& anonymiser = m_content.anonymiser();
        out.add_string(Name, anonymiser.textAboutFiles(m_source.name));
        out.add_string(DeviceModel, m_source.deviceModel);
        const Maybe<std::int64_t> origin = m_source.origin ? (*m_source.origin).count() : Maybe<std::int64_t>();
        for (const auto& [tag, number] :
            {std::pair(Rank, m_source.rank), {WorldSize, m_source.worldSize}, {OriginNs, origin}}) {
            if (number) {
                out.add_sint64(tag, *number);
            }
        }
        out.add_string(Header, m_state.header);
        out.add_string(State, m_state.state);
        addSeries(out, LaunchSeries, launchRows(launches));
        addSeries(out, SignpostSeries, signpostRows());
        for (const auto& [tag, pool] : {std::pair(Text, &m_texts), {Values, &m_valueSets}}) {
            for (std::uint32_t id = 1; id < pool->size(); ++id) {
                const std::string_view bytes = (*pool)[StringId{id}];
                out.add_bytes(tag, bytes.data(), bytes.size());
            }
        }
    }

private:
    std::int64_t numberOfText(StringId text)
    {
        std::optional<StringId>& known = m_knownTexts[text];
        known = known ? *known : m_texts.intern(Anonymiser::name(m_source.strings[text]));
        return static_cast<std::int64_t>(*known);
    }

    StringId internValueSet(LaunchIndex launch, const Message& message)
    {
        const std::vector<NamedValue> ofMessage = valuesOf(message);
        std::string set;
        protozero::pbf_writer out(set);
        for (const ColumnKey& column : m_columns) {
            const auto own = std::ranges::find(ofMessage, column.name, &NamedValue::column);
            const std::string text
                = valueText(own != ofMessage.end() ? own->value : m_source.launchValue(launch, column));
            out.add_string(1, column.type == ValueType::Text ? m_content.anonymiser().text(text) : text);
        }
        return m_valueSets.intern(set);
    }

    std::int64_t numberOfValues(LaunchIndex index, const Launch& launch)
    {
        if (launch.kind == LaunchKind::Communication) {
            MessageReader& messages
                = m_messages ? *m_messages : m_messages.emplace(m_trace, m_state.source, std::nullopt);
            return static_cast<std::int64_t>(internValueSet(index, messages.read(index)));
        }
        std::optional<StringId>& known = m_knownValues[launch.values];
        known = known ? *known : internValueSet(index, {});
        return static_cast<std::int64_t>(*known);
    }

    std::vector<StoredRow<StoredLaunch>> launchRows(SelectedLaunches::Iterator selected)
    {
        using enum StoredLaunch;
        constexpr std::size_t rowsBetweenReports = 4096;
        std::vector<StoredRow<StoredLaunch>> rows;
        rows.reserve(m_state.launches.size());
        std::unordered_map<SliceId, std::int64_t> opCalls;
        for (const LaunchIndex index : m_state.launches) {
            const Launch launch = m_source.launches[index];
            StoredRow<StoredLaunch>& row = rows.emplace_back();
            row[Start] = picosecondsIn(launch.start);
            row[Duration] = picosecondsIn((selected++)->duration);
            row[Issued] = picosecondsIn(m_source.isMesh ? std::nullopt : launch.issued);
            row[Device] = launch.device;
            row[Stream] = launch.stream;
            row[Step] = launch.step;
            for (const auto& [field, text] :
                {std::pair(Kernel, launch.kernel), {Shape, launch.shape}, {Dtype, launch.dtype}, {Op, launch.op},
                    {Grid, launch.grid}, {Block, launch.block}, {Hash, launch.hash}}) {
                row[field] = numberOfText(text);
            }
            row[Values] = numberOfValues(index, launch);
            if (launch.opSlice) {
                row[OpCall] = opCalls.try_emplace(*launch.opSlice, std::ssize(opCalls)).first->second;
            }
            row[Kind] = static_cast<std::int64_t>(launch.kind);
            if (rows.size() % rowsBetweenReports == 0) {
                m_job.countRows(rowsBetweenReports);
            }
        }
        m_job.countRows(rows.size() % rowsBetweenReports);
        return rows;
    }

    std::vector<StoredRow<StoredSignpost>> signpostRows()
    {
        std::vector<StoredRow<StoredSignpost>> rows;
        for (const std::uint32_t index : m_state.signposts) {
            const Signpost& signpost = m_source.signposts[index];
            rows.push_back({{numberOfText(signpost.name), picosecondsIn(signpost.begin.time),
                picosecondsIn(signpost.end.time), signpost.step, signpost.device}});
        }
        return rows;
    }

    const ExportContent& m_content;
    const LaunchState& m_state;
    const ExportJob& m_job;
    const Trace& m_trace = *m_content.selection()->trace;
    const Source& m_source = m_trace.source(m_state.source);
    ColumnKeys m_columns = withMessageColumns(m_source.launchColumns);
    std::optional<MessageReader> m_messages;
    StringPool m_texts;
    StringPool m_valueSets;
    PerString<std::optional<StringId>> m_knownTexts{m_source.strings};
    PerString<std::optional<StringId>> m_knownValues{m_source.strings};
};

/// Writes one zstd frame, which ends in a checksum.
class ZstdFrameWriter {
public:
    ZstdFrameWriter(std::ostream& out, const std::stop_token& stop)
        : m_out(out)
        , m_stop(stop)
    {
        if (!m_context) {
            throw std::bad_alloc();
        }
        ZSTD_CCtx_setParameter(m_context.get(), ZSTD_c_checksumFlag, 1);
    }

    void write(std::string_view bytes, ZSTD_EndDirective directive = ZSTD_e_continue)
    {
        ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
        for (std::size_t pending = 1; input.pos < input.size || (directive == ZSTD_e_end && pending > 0);) {
            throwIfStopped(m_stop);
            ZSTD_outBuffer output{m_block.data(), m_block.size(), 0};
            pending = ZSTD_compressStream2(m_context.get(), &output, &input, directive);
            if (ZSTD_isError(pending) != 0) {
                throw std::bad_alloc(); // With valid parameters, nothing else can fail.
            }
            m_out.write(m_block.data(), static_cast<std::streamsize>(output.pos));
        }
    }

private:
    std::ostream& m_out;
    const std::stop_token& m_stop;
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> m_context{ZSTD_createCCtx(), ZSTD_freeCCtx};
    std::string m_block = std::string(ZSTD_CStreamOutSize(), '\0');
};

} // namespace

void writeLaunchFile(const SelectionPtr& selection, std::ostream& out, const ExportJob& job)
{
    if (selection->trace->isSimulated() || selection->trace->hasOpTests()) {
        throw UsageError("a launch file cannot hold a simulation or an op-by-op report, whose analyses need more than "
                         "the launches. Export it as .sqlite.");
    }
    job.expectRows(selection->launches.size());
    const ExportContent content(selection, job.stop());
    const std::vector<LaunchState> states = launchStates(content);
    ZstdFrameWriter frame(out, job.stop());
    std::string bytes = fmt::format("{}{}\n", launchFileMark, launchFileVersion);
    protozero::pbf_builder<LaunchFileField>(bytes).add_uint64(LaunchFileField::SourceCount, states.size());
    SelectedLaunches::Iterator launches = selection->launches.begin();
    for (const LaunchState& state : states) {
        {
            protozero::pbf_builder<LaunchFileField> file(bytes);
            StoredSourceBuilder source(file, LaunchFileField::Source);
            LaunchSourceWriter(content, state, job).write(source, launches);
        }
        launches += std::ssize(state.launches);
        frame.write(std::exchange(bytes, {}));
    }
    frame.write(bytes, ZSTD_e_end);
}

} // namespace kernlane
