#include "model/trace/source_copies.h"

#include <boost/container_hash/hash.hpp>

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>

namespace kernlane {
namespace {

/// A program that rewrites a trace through doubles moves its timestamps by less than this.
constexpr std::int64_t startToleranceNs = 500;
/// Kineto counts from a base time that is a multiple of this, and tools that merge traces drop the base.
constexpr std::int64_t baseTimePeriodNs = 7'889'238'000'000'000;

/// What identifies a launch in any file that holds it.
struct LaunchIdentity {
    /// A hash of everything but the launch's start.
    std::size_t hash = 0;
    std::int64_t startNs = 0;

    [[nodiscard]] bool matches(const LaunchIdentity& other) const
    {
        return hash == other.hash && std::abs(startNs - other.startNs) <= startToleranceNs;
    }
    auto operator<=>(const LaunchIdentity&) const = default;
};

class LaunchHasher {
public:
    explicit LaunchHasher(const Source& source)
        : m_source(source)
        , m_hashes(source.strings)
    {
    }

    LaunchIdentity operator()(std::size_t position)
    {
        const auto index = static_cast<LaunchIndex>(position);
        const Launch& launch = m_source.launches[index];
        LaunchIdentity identity{.hash = hashOf(launch.kernel)};
        // An export with merged chips has the mean of a collective in place of its duration.
        boost::hash_combine(
            identity.hash, launch.isAveragedOverChips ? 0 : launch.duration.valueOr({}) / unitNs.length);
        if (launch.start) {
            identity.startNs = (m_source.origin.valueOr({}).count() % baseTimePeriodNs + *launch.start / unitNs.length)
                % baseTimePeriodNs;
        } else {
            for (const StringId text : {launch.shape, launch.grid, launch.hash}) {
                boost::hash_combine(identity.hash, hashOf(text));
            }
            // Other columns may have been dropped from one of the two files, or be unknown to its format.
            for (const ColumnKey& column : m_source.launchColumns) {
                if (column.role == ColumnRole::LaunchSetting) {
                    boost::hash_combine(identity.hash, std::hash<ColumnValue>()(m_source.launchValue(index, column)));
                }
            }
        }
        for (const std::unique_ptr<Attachment>& attachment : m_source.attachments.all) {
            identity.hash += attachment->fingerprint(index);
        }
        return identity;
    }

private:
    std::size_t hashOf(StringId text)
    {
        std::size_t& hash = m_hashes[text];
        return hash = hash != 0 ? hash : std::hash<std::string_view>()(m_source.strings[text]);
    }

    const Source& m_source;
    PerString<std::size_t> m_hashes;
};

std::size_t bucketOf(LaunchIdentity identity, std::int64_t shiftNs = 0)
{
    boost::hash_combine(identity.hash, (identity.startNs + shiftNs) / (2 * startToleranceNs));
    return identity.hash;
}

/// For each Source, the others that hold all of a few launches sampled from it. One pass over all launches finds these,
/// where comparing each pair of files would be quadratic.
std::vector<std::vector<std::size_t>> likelyHolders(const std::vector<Source>& sources)
{
    constexpr std::size_t samplesOfSource = 4;
    struct Probe {
        LaunchIdentity identity;
        std::size_t source = 0;
        std::size_t number = 0;
    };
    std::unordered_multimap<std::size_t, Probe> probes;
    for (std::size_t source = 0; source < sources.size(); ++source) {
        LaunchHasher identify(sources[source]);
        const std::size_t count = sources[source].launches.size();
        for (std::size_t number = 0; count > 0 && number < samplesOfSource; ++number) {
            const Probe probe{identify((count - 1) * number / (samplesOfSource - 1)), source, number};
            for (const std::int64_t shift : {-startToleranceNs, startToleranceNs}) {
                probes.emplace(bucketOf(probe.identity, shift), probe);
            }
        }
    }
    std::vector<std::vector<std::size_t>> holders(sources.size());
    for (std::size_t holder = 0; holder < sources.size(); ++holder) {
        LaunchHasher identify(sources[holder]);
        std::map<std::size_t, std::set<std::size_t>> found;
        for (std::size_t index = 0; index < sources[holder].launches.size(); ++index) {
            const LaunchIdentity identity = identify(index);
            for (auto [entry, end] = probes.equal_range(bucketOf(identity)); entry != end; ++entry) {
                if (const Probe& probe = entry->second; probe.source != holder && probe.identity.matches(identity)) {
                    found[probe.source].insert(probe.number);
                }
            }
        }
        for (const auto& [source, numbers] : found) {
            if (numbers.size() == samplesOfSource) {
                holders[source].push_back(holder);
            }
        }
    }
    return holders;
}

std::vector<LaunchIdentity> sortedIdentities(const std::vector<Source>& sources, std::span<const std::size_t> indices)
{
    std::vector<LaunchIdentity> identities;
    for (const std::size_t source : indices) {
        LaunchHasher identify(sources[source]);
        for (std::size_t index = 0; index < sources[source].launches.size(); ++index) {
            identities.push_back(identify(index));
        }
    }
    std::ranges::sort(identities);
    return identities;
}

bool isHeldBy(const std::vector<Source>& sources, std::size_t copy, const std::vector<std::size_t>& originals)
{
    const std::vector<LaunchIdentity> part = sortedIdentities(sources, std::span(&copy, 1));
    const std::vector<LaunchIdentity> whole = sortedIdentities(sources, originals);
    // Launches with no times are often equal. Unless it is truncated, a part of a log has all of them or none.
    const bool takesWholeGroups = sources[copy].isOrdinal && !sources[copy].isCutShort;
    auto next = whole.begin();
    for (const LaunchIdentity& launch : part) {
        next = std::find_if(
            next, whole.end(), [&](const LaunchIdentity& other) { return other >= launch || other.matches(launch); });
        if (next == whole.end() || !next->matches(launch)) {
            return false;
        }
        ++next;
        if (takesWholeGroups
            && std::ranges::equal_range(part, launch).size() != std::ranges::equal_range(whole, launch).size()) {
            return false;
        }
    }
    return true;
}

/// The ranks that `merged` seems to be made of, one Source for each.
std::vector<std::size_t> ranksWithin(
    const std::vector<Source>& sources, const std::vector<std::vector<std::size_t>>& holders, std::size_t merged)
{
    std::map<std::int64_t, std::size_t> ranks;
    for (std::size_t source = 0; source < sources.size(); ++source) {
        if (sources[source].rank && sources[source].launches.size() < sources[merged].launches.size()
            && std::ranges::binary_search(holders[source], merged)) {
            std::size_t& largest = ranks.try_emplace(*sources[source].rank, source).first->second;
            largest = sources[source].launches.size() > sources[largest].launches.size() ? source : largest;
        }
    }
    std::vector<std::size_t> members;
    std::ranges::transform(ranks, std::back_inserter(members), [](const auto& entry) { return entry.second; });
    return members;
}

} // namespace

SourceCopies findCopies(const std::vector<Source>& sources)
{
    if (sources.size() < 2) {
        return {};
    }
    const std::vector<std::vector<std::size_t>> holders = likelyHolders(sources);
    SourceCopies copies;
    std::set<std::size_t> holdingOthers;
    for (const std::vector<std::size_t>& some : holders) {
        holdingOthers.insert(some.begin(), some.end());
    }
    for (const std::size_t source : holdingOthers) {
        if (const auto ranks = ranksWithin(sources, holders, source);
            ranks.size() > 1 && isHeldBy(sources, source, ranks)) {
            copies[source] = ranks;
        }
    }

    // The better of two Sources comes first: it has more launches, or is whole, or has a rank, or is not one part of a
    // merged file, or has a shorter name.
    std::vector<std::size_t> order(sources.size());
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) {
        const Source& source = sources[index];
        return std::tuple(-std::ssize(source.launches), source.isCutShort, !source.rank, !source.recording.empty(),
            source.name.size());
    });
    std::vector<bool> stays(sources.size());
    for (const std::size_t source : order) {
        const auto original = std::ranges::find_if(holders[source], [&](std::size_t holder) {
            const bool isOtherRank
                = sources[source].rank && sources[holder].rank && sources[source].rank != sources[holder].rank;
            const bool isOtherCapture = sources[source].captureStart && sources[holder].captureStart
                && sources[source].captureStart != sources[holder].captureStart;
            return stays[holder] && !isOtherRank && !isOtherCapture && isHeldBy(sources, source, {holder});
        });
        if (original != holders[source].end()) {
            copies.try_emplace(source, std::vector{*original});
        }
        stays[source] = !copies.contains(source);
    }
    return copies;
}

} // namespace kernlane
