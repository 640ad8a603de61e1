#include "model/trace/recordings.h"

#include "model/base/text.h"

#include <algorithm>
#include <numeric>

namespace kernlane {
namespace {

/// The indices of the Sources that one rank wrote in one recording.
using RankFiles = std::vector<std::size_t>;

bool overlapInTime(const Source& one, const Source& other)
{
    // In seconds, where no clock reading can overflow.
    const auto timesOf = [](const Source& source) {
        const double begin = std::chrono::duration<double>(source.origin.valueOr({})).count();
        return std::pair(begin, begin + inUnit(source.span.valueOr({}), unitS));
    };
    return timesOf(one).first <= timesOf(other).second && timesOf(other).first <= timesOf(one).second;
}

bool areDisjointDevices(const std::vector<std::int64_t>& one, const std::vector<std::int64_t>& other)
{
    return !one.empty() && !other.empty() && std::ranges::find_first_of(one, other) == one.end();
}

/// Both Sources have the same rank.
bool arePartsOfOneRecording(const Source& one, const Source& other, bool hasDisjointDevices)
{
    if (one.isOrdinal || other.isOrdinal) {
        return one.isOrdinal == other.isOrdinal && one.recording == other.recording;
    }
    if (!one.recording.empty() && one.recording == other.recording) {
        return true;
    }
    // Clocks other than the wall clock may all start at 0, so for them an overlap alone proves nothing.
    return !one.rank && overlapInTime(one, other)
        && ((isOnWallClock(one) && isOnWallClock(other)) || hasDisjointDevices);
}

/// `members` are the Sources of one rank. The result is in the order of time, or else of names.
std::vector<RankFiles> recordingsOfRank(std::span<const Source* const> sources, std::vector<std::size_t> members)
{
    const bool areDated = std::ranges::all_of(members, [&](std::size_t each) { return isOnWallClock(*sources[each]); });
    std::ranges::stable_sort(members, [&](std::size_t left, std::size_t right) {
        const Source& one = *sources[left];
        const Source& other = *sources[right];
        return areDated && one.origin != other.origin ? one.origin < other.origin
                                                      : naturallyBefore(one.name, other.name);
    });
    std::map<std::size_t, std::vector<std::int64_t>> devices;
    for (const std::size_t member : members) {
        const bool isNeeded = members.size() > 1 && !sources[member]->rank;
        devices[member] = isNeeded ? deviceNumbers(*sources[member]) : std::vector<std::int64_t>();
    }
    std::vector<RankFiles> recordings;
    for (const std::size_t member : members) {
        const auto holdsAPart = [&](const RankFiles& files) {
            return std::ranges::any_of(files, [&](std::size_t other) {
                return arePartsOfOneRecording(
                    *sources[member], *sources[other], areDisjointDevices(devices[member], devices[other]));
            });
        };
        const auto found = std::find_if(recordings.rbegin(), recordings.rend(), holdsAPart);
        (found != recordings.rend() ? *found : recordings.emplace_back()).push_back(member);
    }
    return recordings;
}

/// The smaller the distance, the likelier the two Sources are ranks of one recording.
double distanceBetween(const Source& one, const Source& other)
{
    if (!one.recording.empty() && one.recording == other.recording) {
        return -1;
    }
    if (isOnWallClock(one) && isOnWallClock(other)) {
        return static_cast<double>(std::chrono::abs(*one.origin - *other.origin).count());
    }
    return folderOf(one.name) == folderOf(other.name) ? 0 : 1;
}

} // namespace

std::vector<std::uint32_t> numberRecordings(std::span<const Source* const> sources)
{
    std::map<Maybe<std::int64_t>, std::vector<std::size_t>> byRank;
    for (std::size_t index = 0; index < sources.size(); ++index) {
        byRank[sources[index]->rank].push_back(index);
    }
    std::vector<std::vector<RankFiles>> ranks;
    ranks.reserve(byRank.size());
    for (auto& [rank, members] : byRank) {
        ranks.push_back(recordingsOfRank(sources, std::move(members)));
    }
    std::vector<std::uint32_t> numbers(sources.size());
    // The rank that was recorded most often sets the recordings, and each other rank is fitted to them in order.
    const auto fullest = std::ranges::max_element(ranks, {}, &std::vector<RankFiles>::size);
    for (const std::vector<RankFiles>& rank : ranks) {
        auto next = fullest->begin();
        for (std::ptrdiff_t left = std::ssize(rank); const RankFiles& files : rank) {
            next = std::ranges::min_element(next, fullest->end() - --left, {}, [&](const RankFiles& other) {
                return distanceBetween(*sources[files.front()], *sources[other.front()]);
            });
            for (const std::size_t member : files) {
                numbers[member] = static_cast<std::uint32_t>(next - fullest->begin());
            }
            ++next;
        }
    }
    return numbers;
}

Workload::Workload(const Source& source)
    : m_source(&source)
{
    PerString<char> isSeen(source.strings);
    for (std::size_t index = 0; index < source.launches.size(); ++index) {
        if (const StringId kernel = source.launches.field(index, &Launch::kernel);
            std::exchange(isSeen[kernel], 1) == 0) {
            m_kernels.insert(source.strings[kernel]);
        }
    }
}

bool Workload::isLike(const Workload& other) const
{
    const Source& a = *m_source;
    const Source& b = *other.m_source;
    if (!a.recording.empty() && a.recording == b.recording) {
        return true;
    }
    const bool haveDifferentModels = !a.deviceModel.empty() && !b.deviceModel.empty() && a.deviceModel != b.deviceModel;
    if (haveDifferentModels || (a.worldSize && b.worldSize && a.worldSize != b.worldSize)
        || a.isSimulated != b.isSimulated || a.isOrdinal != b.isOrdinal || a.isTestReport != b.isTestReport) {
        return false;
    }
    // The stages of a pipeline and the parts of a log run different kernels by design.
    if (a.isOrdinal || (a.rank && b.rank && a.rank != b.rank)) {
        return true;
    }
    const auto shared
        = std::ranges::count_if(m_kernels, [&](std::string_view kernel) { return other.m_kernels.contains(kernel); });
    return 2 * static_cast<std::size_t>(shared) >= std::min(m_kernels.size(), other.m_kernels.size());
}

} // namespace kernlane
