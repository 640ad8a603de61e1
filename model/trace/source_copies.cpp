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
    /// Of all but its start.
    std::size_t hash = 0;
    std::int64_t startNs = 0;

    [[nodiscard]] bool matches(const LaunchIdentity& other) const
    {
        return hash == other.hash && std::abs(startNs - other.startNs) <= startToleranceNs;
    }
    auto operator<=>(const LaunchIdentity&) const = default;
};

class Identifier {
public:
    explicit Identifier(const Source& source)
        : m_source(source)
        , m_hashes(source.strings)
    {
    }

    LaunchIdentity operator()(std::size_t index)
    {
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
        }
        if (!m_source.launchStamps.empty()) {
            boost::hash_combine(identity.hash, m_source.launchStamps[index]);
        }
        if (!m_source.opTests.empty()) {
            const OpTest& test = m_source.opTests[index];
            boost::hash_combine(identity.hash, std::tie(test.testCase, test.started, test.ended, test.message));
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

/// For each Source, the others that hold all of a few launches sampled from it. One pass over all launches finds them,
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
        Identifier identify(sources[source]);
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
        Identifier identify(sources[holder]);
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
        Identifier identify(sources[source]);
        for (std::size_t index = 0; index < sources[source].launches.size(); ++index) {
            identities.push_back(identify(index));
        }
    }
    std::ranges::sort(identities);
    return identities;
}

bool isHeldBy(const std::vector<Source>& sources, const SourceCopy& claim)
{
    const std::vector<LaunchIdentity> part = sortedIdentities(sources, std::span(&claim.copy, 1));
    const std::vector<LaunchIdentity> whole = sortedIdentities(sources, claim.originals);
    // Launches with no times are often equal. A part of a log has all of such a group or none, unless it is cut off.
    const bool takesWholeGroups = sources[claim.copy].isOrdinal && !sources[claim.copy].isCutShort;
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

std::vector<SourceCopy> findCopies(const std::vector<Source>& sources)
{
    if (sources.size() < 2) {
        return {};
    }
    const std::vector<std::vector<std::size_t>> holders = likelyHolders(sources);
    std::map<std::size_t, SourceCopy> copies;
    std::set<std::size_t> holdingOthers;
    for (const std::vector<std::size_t>& some : holders) {
        holdingOthers.insert(some.begin(), some.end());
    }
    for (const std::size_t source : holdingOthers) {
        if (const SourceCopy merged{source, ranksWithin(sources, holders, source)};
            merged.originals.size() > 1 && isHeldBy(sources, merged)) {
            copies[source] = merged;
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
            return stays[holder] && !isOtherRank && !isOtherCapture && isHeldBy(sources, {source, {holder}});
        });
        if (original != holders[source].end()) {
            copies.try_emplace(source, source, std::vector{*original});
        }
        stays[source] = !copies.contains(source);
    }
    std::vector<SourceCopy> result;
    std::ranges::transform(copies, std::back_inserter(result), [](const auto& entry) { return entry.second; });
    return result;
}

} // namespace kernlane
