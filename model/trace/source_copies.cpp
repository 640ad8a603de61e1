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

constexpr std::size_t samplesOfSource = 4;

/// The Sources that have equally many launches, and agree in a few launches sampled from them. The ranks of a job can
/// all be alike, and are then looked for only once.
struct Lookalikes {
    std::size_t launchCount = 0;
    /// Indices in the list of distinct samples.
    std::array<std::size_t, samplesOfSource> samples{};
    std::vector<std::size_t> members;
    /// The Sources that hold all of the samples, members included, sorted by rank.
    std::vector<std::size_t> holders;
};

/// Finds which Sources may hold the launches of which. One pass over all launches does so, where comparing each pair of
/// files would be quadratic.
class LikelyHolders {
public:
    explicit LikelyHolders(const std::vector<Source>& sources)
        : m_sources(sources)
        , m_groupOf(sources.size())
        , m_heldBy(sources.size())
    {
        takeSamples();
        std::vector<std::size_t> byRank(sources.size());
        std::iota(byRank.begin(), byRank.end(), 0U);
        std::ranges::stable_sort(byRank, {}, [&](std::size_t source) { return sources[source].rank; });
        for (const std::size_t holder : byRank) {
            lookForSamplesIn(holder);
        }
    }

    /// The Sources of which `source` may be a copy. Another rank is none of them.
    [[nodiscard]] std::vector<std::size_t> of(std::size_t source) const
    {
        if (!m_groupOf[source]) {
            return {};
        }
        const std::vector<std::size_t>& all = m_groups[*m_groupOf[source]].holders;
        if (!m_sources[source].rank) {
            return all;
        }
        std::vector<std::size_t> holders;
        for (const Maybe<std::int64_t> rank : {Maybe<std::int64_t>(), m_sources[source].rank}) {
            std::ranges::copy(
                std::ranges::equal_range(all, rank, {}, [&](std::size_t holder) { return m_sources[holder].rank; }),
                std::back_inserter(holders));
        }
        return holders;
    }

    /// The ranks that `merged` seems to be made of, one Source for each.
    [[nodiscard]] std::vector<std::size_t> ranksWithin(std::size_t merged) const
    {
        std::map<std::int64_t, std::size_t> ranks;
        const auto sizeOf = [&](std::size_t source) { return m_sources[source].launches.size(); };
        for (const std::size_t group : m_heldBy[merged]) {
            const bool isSmaller = m_groups[group].launchCount < sizeOf(merged);
            for (const std::size_t source : isSmaller ? m_groups[group].members : std::span<const std::size_t>()) {
                if (m_sources[source].rank) {
                    std::size_t& largest = ranks.try_emplace(*m_sources[source].rank, source).first->second;
                    largest
                        = std::pair(sizeOf(source), largest) > std::pair(sizeOf(largest), source) ? source : largest;
                }
            }
        }
        std::vector<std::size_t> members;
        std::ranges::transform(ranks, std::back_inserter(members), [](const auto& entry) { return entry.second; });
        return members;
    }

private:
    void takeSamples()
    {
        std::map<LaunchIdentity, std::size_t> numbers;
        std::map<std::pair<std::size_t, std::array<std::size_t, samplesOfSource>>, std::size_t> groups;
        for (std::size_t source = 0; source < m_sources.size(); ++source) {
            Lookalikes own{m_sources[source].launches.size()};
            if (own.launchCount == 0) {
                continue;
            }
            LaunchHasher identify(m_sources[source]);
            for (std::size_t place = 0; place < samplesOfSource; ++place) {
                const LaunchIdentity sample = identify((own.launchCount - 1) * place / (samplesOfSource - 1));
                own.samples.at(place) = numbers.try_emplace(sample, numbers.size()).first->second;
            }
            const auto [group, isNew] = groups.try_emplace({own.launchCount, own.samples}, m_groups.size());
            if (isNew) {
                m_groupsByLastSample.emplace(own.samples.back(), m_groups.size());
                m_groups.push_back(std::move(own));
            }
            m_groups[group->second].members.push_back(source);
            m_groupOf[source] = group->second;
        }
        for (const auto& [sample, number] : numbers) {
            for (const std::int64_t shift : {-startToleranceNs, startToleranceNs}) {
                m_samples.emplace(bucketOf(sample, shift), std::pair(sample, number));
                m_mayBeSample[bucketOf(sample, shift) % filterBits] = true;
            }
        }
    }

    void lookForSamplesIn(std::size_t holder)
    {
        LaunchHasher identify(m_sources[holder]);
        std::set<std::size_t> found;
        for (std::size_t index = 0; index < m_sources[holder].launches.size(); ++index) {
            const LaunchIdentity identity = identify(index);
            if (!m_mayBeSample[bucketOf(identity) % filterBits]) {
                continue;
            }
            for (auto [entry, end] = m_samples.equal_range(bucketOf(identity)); entry != end; ++entry) {
                if (const auto& [sample, number] = entry->second; sample.matches(identity)) {
                    found.insert(number);
                }
            }
        }
        for (const std::size_t last : found) {
            for (auto [entry, end] = m_groupsByLastSample.equal_range(last); entry != end; ++entry) {
                Lookalikes& group = m_groups[entry->second];
                if (std::ranges::all_of(group.samples, [&](std::size_t sample) { return found.contains(sample); })) {
                    group.holders.push_back(holder);
                    m_heldBy[holder].push_back(entry->second);
                }
            }
        }
    }

    static constexpr std::size_t filterBits = 1U << 18U;

    const std::vector<Source>& m_sources;
    std::vector<Lookalikes> m_groups;
    /// By Source, as indices in `m_groups`.
    std::vector<Maybe<std::size_t>> m_groupOf;
    std::vector<std::vector<std::size_t>> m_heldBy;
    std::multimap<std::size_t, std::size_t> m_groupsByLastSample;
    /// By bucket, each distinct sample with its number.
    std::unordered_multimap<std::size_t, std::pair<LaunchIdentity, std::size_t>> m_samples;
    /// Spares nearly all launches the look into `m_samples`.
    std::vector<bool> m_mayBeSample = std::vector<bool>(filterBits);
};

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

} // namespace

SourceCopies findCopies(const std::vector<Source>& sources)
{
    if (sources.size() < 2) {
        return {};
    }
    const LikelyHolders likelyHolders(sources);
    SourceCopies copies;
    for (std::size_t source = 0; source < sources.size(); ++source) {
        if (const auto ranks = likelyHolders.ranksWithin(source);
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
        const std::vector<std::size_t> holders = likelyHolders.of(source);
        const auto original = std::ranges::find_if(holders, [&](std::size_t holder) {
            const bool isOtherCapture = sources[source].captureStart && sources[holder].captureStart
                && sources[source].captureStart != sources[holder].captureStart;
            return stays[holder] && !isOtherCapture && isHeldBy(sources, source, {holder});
        });
        if (original != holders.end()) {
            copies.try_emplace(source, std::vector{*original});
        }
        stays[source] = !copies.contains(source);
    }
    return copies;
}

} // namespace kernlane
