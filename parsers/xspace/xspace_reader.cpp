#include "parsers/xspace/xspace_reader.h"

#include "model/errors.h"
#include "model/text.h"
#include "parsers/xspace/profile.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane::xspace {
namespace {

constexpr std::uint32_t planeField = bytesField(1);
constexpr std::uint32_t errorField = bytesField(2);
constexpr std::uint32_t warningField = bytesField(3);
constexpr std::uint32_t hostField = bytesField(4);

/// Nothing if `bytes` ends within it, or it is too long for one.
std::optional<std::uint64_t> takeVarint(std::string_view& bytes)
{
    try {
        const char* next = bytes.data();
        const std::uint64_t value = protozero::decode_varint(&next, bytes.data() + bytes.size());
        bytes.remove_prefix(next - bytes.data());
        return value;
    } catch (const protozero::exception&) {
        return std::nullopt;
    }
}

/// It has no magic number, and a Perfetto trace begins alike, so the first plane's name decides.
bool isXSpace(PeekStream& in)
{
    std::string_view head = in.peek(65'536);
    std::optional<std::uint64_t> field = takeVarint(head);
    for (; field >= errorField && field <= hostField && field.value_or(0) % 8 == 2; field = takeVarint(head)) {
        head.remove_prefix(std::min(takeVarint(head).value_or(0), head.size()));
    }
    if (field != planeField || !takeVarint(head)) {
        return false;
    }
    field = takeVarint(head);
    if (field == varintField(1) && takeVarint(head)) {
        field = takeVarint(head);
    }
    const std::uint64_t nameLength = takeVarint(head).value_or(0);
    const std::string_view name = head.substr(0, nameLength);
    return field == bytesField(2)
        && (name.starts_with("/host:") || name.starts_with("/device:") || name.starts_with("#Chip")
            || name == "Task Environment");
}

/// Reads the outermost message field by field, so that only one plane is in memory.
class SpaceStream {
public:
    explicit SpaceStream(PeekStream& in)
        : m_in(in)
    {
    }

    /// False at the end, and at a cut or damage past which nothing can be found.
    bool next()
    {
        m_fieldStart = m_in.position();
        std::string_view head = m_in.peek(2 * std::size_t{protozero::max_varint_length});
        const std::size_t peeked = head.size();
        if (peeked == 0) {
            return false;
        }
        m_field = takeVarint(head).value_or(0);
        const std::optional<std::uint64_t> length = m_field >= 8 ? lengthOfValue(head) : std::nullopt;
        m_in.skip(peeked - head.size());
        m_isBroken = !length || !readValue(*length);
        return !m_isBroken;
    }

    [[nodiscard]] std::uint64_t field() const { return m_field; }
    [[nodiscard]] std::string_view value() const { return m_value; }
    [[nodiscard]] Place valuePlace() const { return Place::byte(m_in.position() - m_value.size()); }
    [[nodiscard]] Place brokenAt() const { return m_isBroken ? Place::byte(m_fieldStart) : Place(); }

private:
    [[nodiscard]] std::optional<std::uint64_t> lengthOfValue(std::string_view& head) const
    {
        switch (static_cast<protozero::pbf_wire_type>(m_field % 8)) {
        case protozero::pbf_wire_type::varint:
            return takeVarint(head) ? std::optional(0U) : std::nullopt;
        case protozero::pbf_wire_type::fixed64:
            return 8;
        case protozero::pbf_wire_type::fixed32:
            return 4;
        case protozero::pbf_wire_type::length_delimited:
            return takeVarint(head);
        default:
            return std::nullopt;
        }
    }

    bool readValue(std::uint64_t length)
    {
        // A damaged length can be of any size, so it gets its room only once the file has shown that it is big.
        constexpr std::uint64_t piece = 4U << 20U;
        constexpr std::uint64_t longestPlane = 64ULL << 30U;
        m_value = std::string();
        while (m_value.size() < length) {
            if (length > longestPlane || !readMore(m_in, m_value, std::min(piece, length - m_value.size()))) {
                return false;
            }
            m_value.reserve(m_value.size() == piece ? length : m_value.capacity());
        }
        return true;
    }

    PeekStream& m_in;
    std::uint64_t m_fieldStart = 0;
    std::uint64_t m_field = 0;
    std::string m_value;
    bool m_isBroken = false;
};

Profile readPlanes(PeekStream& in, const ReadOptions& options)
{
    Profile profile{.source = {.format = formatNames::xspace}};
    Source& source = profile.source;
    SpaceStream space(in);
    bool hasPlane = false;
    while (space.next()) {
        if (space.field() == planeField) {
            hasPlane = readPlane(space.value(), space.valuePlace(), profile, options) || hasPlane;
        } else if (space.field() == errorField || space.field() == warningField) {
            source.diagnostics.state(
                Severity::Warning, "the profiler reports: " + elided(validUtf8(space.value()), 1000));
        } else if (space.field() == hostField) {
            source.host = validUtf8(space.value());
        }
    }
    if (!hasPlane) {
        throw InputError(space.brokenAt(), "the file is damaged or cut short, and no plane of it is whole",
            "Copy it again, as binary data: a transfer as text changes its bytes.");
    }
    if (space.brokenAt().isKnown()) {
        source.isCutShort = true;
        source.diagnostics.state(
            Severity::Warning, "the file is cut short or damaged; the planes before that are shown", space.brokenAt());
    }
    return profile;
}

Source readSpace(PeekStream& in, const ReadOptions& options) { return finishProfile(readPlanes(in, options), options); }

bool ranAtOnce(const Source& one, const Source& other)
{
    const auto endOf
        = [](const Source& source) { return *source.origin + std::chrono::ceil<Nanoseconds>(source.span.valueOr({})); };
    return isOnWallClock(one) && isOnWallClock(other) && *one.origin <= endOf(other) && *other.origin <= endOf(one);
}

/// Each host of a run writes its file into one folder, and none tells its rank.
void rankHosts(std::span<Source* const> sources, std::span<const std::string> /*otherFiles*/)
{
    std::map<std::string_view, std::vector<Source*>> folders;
    for (Source* source : sources) {
        if (source->format == formatNames::xspace && !source->host.empty()) {
            folders[folderOf(source->name)].push_back(source);
        }
    }
    for (auto& [folder, hosts] : folders) {
        std::ranges::sort(hosts, naturallyBefore, &Source::host);
        const bool isOneRun = hosts.size() > 1 && std::ranges::adjacent_find(hosts, {}, &Source::host) == hosts.end()
            && std::ranges::all_of(
                hosts, [first = hosts.front()](const Source* each) { return ranAtOnce(*first, *each); });
        for (std::int64_t rank = 0; isOneRun && rank < std::ssize(hosts); ++rank) {
            hosts[rank]->rank = rank;
            hosts[rank]->diagnostics.state(
                Severity::Note, fmt::format("taken as rank {}, by the order of the hosts' names", rank));
        }
    }
}

/// What XProf works out and keeps beside a profile.
bool isXProfCache(std::string_view path)
{
    return path.ends_with(".hlo_proto.pb") || path.ends_with(".op_stats.pb") || path.ends_with(".SSTABLE")
        || fileNameOf(path) == "cache_version.txt";
}

bool hasJsonCopy(const Source& source, const Source& other)
{
    constexpr std::string_view ending = "xplane.pb";
    if (source.format != formatNames::xspace || other.format != formatNames::chromeJson
        || !source.name.ends_with(ending)) {
        return false;
    }
    const std::string stem = source.name.substr(0, source.name.size() - ending.size());
    return other.name.starts_with(stem + "trace.json")
        || other.name.starts_with(fmt::format("{}perfetto_trace.json", folderOf(source.name)));
}

} // namespace

Format format()
{
    return {.title = "XSpace profiles (*.xplane.pb) from JAX, TensorFlow and PyTorch/XLA",
        .howToRecord = "with jax.profiler.trace(FOLDER): ...",
        .recognises = isXSpace,
        .read = readSpace,
        .relate = rankHosts,
        .isSideFile = isXProfCache,
        .supersedes = hasJsonCopy};
}

} // namespace kernlane::xspace
