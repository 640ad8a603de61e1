#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/reports/asked_once.h"
#include "model/reports/collectives/collectives.h"
#include "model/reports/report.h"
#include "model/table/table_builder.h"
#include "model/trace/message_columns.h"
#include "model/vendors/ascend/ascend_data.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

constexpr auto collectiveGroupings = std::to_array<Choice>({{"size", "Size", CollectivesBy::Size},
    {"call", "Instance", CollectivesBy::Call}, {"rank", "Step and rank", CollectivesBy::Rank}});
constexpr Param collectivesBy{.name = "by",
    .type = Param::Type::Choice,
    .help = "Give a row to each collective at one size, to each instance, or to each rank in each step",
    .label = "By",
    .choices = collectiveGroupings,
    .defaultValue = "size"};
constexpr Param groupSizeParam{.name = "group-size",
    .type = Param::Type::Integer,
    .help = "The ranks in each collective whose group the file does not record",
    .label = "Group size"};

using CollectiveColumns = TableBuilder<CollectiveRow>;

void addMessageColumns(CollectiveColumns& table)
{
    using enum ColumnType;
    using Row = CollectiveRow;
    table.add("collective", "Collective", Text, "The operation, or the kernel if the file does not name it",
        [](const Row& row) { return toCell(row.message->collective); });
    table.add(
        "dtype", "Type", Text, "The type of the elements", [](const Row& row) { return toCell(row.message->dtype); });
    table.add("bytes", "Bytes", Quantity,
        "The larger of one call's input and output. For an uneven all-to-all, the mean", &Row::bytes);
    table.add("group_size", "Group", Count, "The ranks that take part",
        [](const Row& row) { return toCell(row.message->groupSize); });
}

Table collectivesTable(const CollectivesPtr& all)
{
    using enum ColumnType;
    using Row = CollectiveRow;
    CollectiveColumns table(all, all->rows());
    if (all->by != CollectivesBy::Size) {
        table.add("step", "Step", Identifier, "The step that issued the launches",
            [](const Row& row) { return toCell(row.worst->step); });
        table.add("start_ns", "Start", Timestamp, "When the instance with the longest wait begins on its first rank",
            [](const Row& row) { return row.worst->time ? Cell(row.worst->time->begin) : Cell(); });
    }
    if (all->by == CollectivesBy::Rank) {
        table.add("rank", "Rank", Identifier, "The rank that waits", &Row::rank);
    } else {
        addMessageColumns(table);
    }
    table.add("calls", "Calls", Count, "The launches on all open ranks",
        [](const Row& row) { return toCell(row.launches.size()); });
    table.add("total_ns", "Total", Duration, "The sum of the launches' durations, waiting included", &Row::total);
    if (all->by != CollectivesBy::Rank) {
        table.add("algorithm_gb_s", "Algorithm GB/s", Rate,
            "The bytes over the time, without the wait if that is known. A GB is 10^9 bytes", &Row::algorithmBandwidth);
        table.add("bus_gb_s", "Bus GB/s", Rate, "What each rank's link carries, as nccl-tests computes it",
            &Row::busBandwidth);
    }
    table.add("wait_ns", "Wait", Duration, "The time spent waiting for the last rank. It needs all ranks of the group",
        &Row::wait);
    table.add("transfer_ns", "Transfer", Duration, "The total without the wait",
        [](const Row& row) { return row.wait ? Cell(*row.total - *row.wait) : Cell(); });
    table.add("late_rank", "Late rank", Identifier, "The rank that is waited for longest", &Row::lateRank);
    if (all->by == CollectivesBy::Size) {
        table.add("min_ns", "Min", SeparateDuration, "The shortest launch, without its wait", &Row::shortest);
        table.add("max_ns", "Max", SeparateDuration, "The longest launch", &Row::longest);
        table.add(
            "best_bus_gb_s", "Best bus GB/s", Rate, "The bus bandwidth of the shortest launch", [](const Row& row) {
                return toCell(Row{.message = row.message, .total = row.shortest, .bytes = row.bytes, .timedCalls = 1}
                        .busBandwidth());
            });
    }
    return table.take();
}

struct CollectiveTotals {
    Picoseconds time{};
    Picoseconds wait{};
    /// The time of the launches whose wait is known.
    Picoseconds split{};
    std::size_t launches = 0;
    std::size_t unmatched = 0;
    std::size_t withOnePeer = 0;
    std::size_t unsized = 0;
    Picoseconds unsizedTime{};
    bool lacksGroupSize = false;

    explicit CollectiveTotals(const Collectives& all)
    {
        for (const CollectiveLaunch& launch : all.launches) {
            if (!launch.selected) {
                continue;
            }
            ++launches;
            split += launch.wait ? *launch.duration : Picoseconds::zero();
            withOnePeer += launch.message.hasOnePeer() ? 1 : 0;
            time = checkedSum(time, launch.duration.valueOr({}));
            wait += launch.wait.valueOr({});
            unmatched += launch.wait ? 0 : 1;
            unsized += launch.message.bytes ? 0 : 1;
            unsizedTime += launch.message.bytes ? Picoseconds::zero() : launch.duration.valueOr({});
            lacksGroupSize = lacksGroupSize || (!launch.message.groupSize && !launch.message.group.empty());
        }
    }
};

std::string openRanksText(const Collectives& all)
{
    const char* const verb = all.openRanks == 1 ? "is" : "are";
    if (!all.jobRanks) {
        return fmt::format("{} {} open", counted(all.openRanks, "rank", "ranks"), verb);
    }
    return fmt::format("{} of {} {} open", countText(all.openRanks),
        counted(std::max(static_cast<std::size_t>(std::max<std::int64_t>(*all.jobRanks, 0)), all.openRanks), "rank",
            "ranks"),
        verb);
}

std::vector<Finding> lateRankFindings(const Collectives& all, const CollectiveTotals& totals)
{
    std::map<std::int64_t, std::pair<Picoseconds, std::size_t>> caused;
    std::size_t matched = 0;
    for (const CollectiveInstance& instance : all.instances) {
        matched += all.launches[instance.members.front()].wait ? 1 : 0;
        if (instance.lateRank) {
            caused[*instance.lateRank].first += instance.wait;
            ++caused[*instance.lateRank].second;
        }
    }
    if (caused.empty() || totals.wait < totals.time / 20) {
        return {};
    }
    const auto [rank, delay] = *std::ranges::max_element(caused, {}, [](const auto& each) { return each.second; });
    const double share = percentOf(delay.first, totals.wait).value_or(0);
    const CollectiveInstance& worst = *std::ranges::max_element(all.instances, {}, &CollectiveInstance::wait);
    const Message& message = all.launches[worst.members.front()].message;
    const bool standsOut = share >= leastPercentOfLateRank(all);
    return {{standsOut ? fmt::format("Rank {} causes {} of the waiting, and is the last to arrive in {} of {}", rank,
                             shareText(share), countText(delay.second), counted(matched, "instance", "instances"))
                       : fmt::format("No rank is late on its own: rank {} causes the most waiting, {}", rank,
                             shareText(share))},
        {fmt::format("The longest wait is for rank {}, in {}{}: {} over the other ranks", *worst.lateRank,
             elided(message.collective, 40), worst.step ? fmt::format(" of step {}", *worst.step) : "",
             durationText(worst.wait)),
            worst.time}};
}

void noteLimitsOfCollectives(const Collectives& all, const CollectiveTotals& totals, Diagnostics& notices)
{
    if (totals.unmatched == totals.launches && totals.withOnePeer < totals.launches) {
        notices.state(Severity::Note,
            openRanksText(all)
                + ", and waiting cannot be told from transfer without all ranks of a group. The bandwidths are lower "
                  "bounds");
    } else if (totals.unmatched > totals.withOnePeer) {
        notices.state(Severity::Note,
            "launches that were not found on all ranks of their group, whose waiting counts as transfer: "
                + countText(totals.unmatched - totals.withOnePeer));
    }
    if (totals.withOnePeer > 0) {
        notices.state(Severity::Note,
            "sends and receives, whose time includes waiting for a peer that is not recorded: "
                + countText(totals.withOnePeer));
    }
    if (totals.unmatched < totals.launches && !all.jobRanks) {
        notices.state(Severity::Note,
            "the files do not say how many ranks the job has. If some are not open, the waits are too short");
    }
    if (totals.unsized > 0) {
        notices.state(Severity::Note,
            fmt::format("launches with no known message size, which get no bandwidth: {} ({})",
                countText(totals.unsized), durationText(totals.unsizedTime)));
    }
    if (totals.lacksGroupSize) {
        notices.state(Severity::Note,
            "the file does not record the group size, which bus bandwidth needs. Give it with --group-size");
    }
}

ReportResult runCollectives(const ReportInput& input)
{
    const std::optional<std::int64_t> groupSize = input.params.integer(groupSizeParam);
    if (groupSize && *groupSize < 2) {
        throw UsageError("--group-size takes a number of 2 or more.");
    }
    const CollectivesPtr all = collectivesOf(*input.run,
        input.params.choice<CollectivesBy>(collectivesBy).value_or(CollectivesBy::Size), groupSize, input.stop);
    ReportResult result{.table = collectivesTable(all),
        .summary = "No communication is in scope",
        .textIfEmpty = "No communication is in scope",
        .briefColumns = {"step", "start_ns", "rank", "collective", "dtype", "bytes", "group_size", "calls", "total_ns",
            "wait_ns", "late_rank", "algorithm_gb_s", "bus_gb_s", "best_bus_gb_s"},
        .summedColumns = {"calls", "total_ns", "wait_ns", "transfer_ns"},
        .keyColumns = {"collective", "bytes", "step", "rank"},
        .launchesOf = [all](std::uint32_t row) -> const SelectedLaunches& { return all->rows()[row].launches; },
        .data = all};
    result.leadingColumns = result.briefColumns;
    const CollectiveTotals totals(*all);
    if (totals.launches == 0) {
        return result;
    }
    const std::string waiting = totals.unmatched < totals.launches
        ? fmt::format(", of which {}{} is waiting", totals.split < totals.time - totals.time / 50 ? "at least " : "",
              shareText(percentOf(totals.wait, totals.time).value_or(0)))
        : "";
    result.summary = fmt::format("Communication takes {} in {}{}. {}", durationText(totals.time),
        counted(totals.launches, "launch", "launches"), waiting, openRanksText(*all));
    result.findings = lateRankFindings(*all, totals);
    noteLimitsOfCollectives(*all, totals, result.notices);
    if (input.audience != Audience::Screen && !waiting.empty()) {
        result.notices.state(Severity::Note, openRanksText(*all));
    }
    return result;
}

std::string whyNoCollectives(const Trace& trace)
{
    for (const Source& source : trace.sources()) {
        for (std::size_t index = 0; index < source.launches.size(); ++index) {
            if (source.launches.field(index, &Launch::kind) == LaunchKind::Communication) {
                return {};
            }
        }
    }
    return "This run has no communication launches. If it has collectives of its own, name them with --rules.";
}

/// Only launch files lose their events, since they alone store the messages.
Needs needsOfCollectives()
{
    Needs needs{.events = false, .allColumns = false, .columns = {instanceColumn.name}};
    std::ranges::transform(messageColumns, std::back_inserter(needs.columns), &ColumnKey::name);
    return needs;
}

} // namespace

Report collectivesReport()
{
    return {.name = "collectives",
        .title = "Collectives",
        .summary = "Give the bandwidth of each collective, and the time that ranks wait for each other",
        .example = "collectives ranks.tar.gz",
        .question = Question::WhyIsItSlow,
        .params = {collectivesBy, groupSizeParam},
        .needs = needsOfCollectives(),
        .whyNot = askedOnce<whyNoCollectives>,
        .run = runCollectives};
}

} // namespace kernlane
