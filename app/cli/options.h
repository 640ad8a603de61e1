#pragma once

#include "app/open_request.h"
#include "model/base/parallel.h"
#include "model/reports/compare/gate/gate.h"
#include "model/reports/steps/time_breakdown.h"
#include "model/vendors/tenstorrent/op_results.h"
#include "model/vendors/tpu/llo_tables.h"

namespace kernlane {

class KindRules;

/// The scope flags as typed.
struct ScopeFlags {
    std::optional<std::string> start;
    std::optional<std::string> stop;
    std::optional<std::string> within;
    std::optional<std::string> steps;
    std::optional<std::string> range;
    std::optional<std::string> ranks;
    std::optional<std::string> devices;
    std::optional<std::string> kinds;
    std::optional<std::string> filter;
    bool usesSignposts = false;
    bool mergesDevices = false;
    bool noAutotune = false;

    /// `scope` with the parts that these flags give replaced. Throws UsageError.
    [[nodiscard]] Scope appliedTo(Scope scope = {}) const;
};

/// The parsed command line. Each subcommand fills the part that it has flags for.
struct Options {
    std::vector<std::string> traces;
    std::vector<std::string> baselines;
    ScopeFlags scope;
    ScopeFlags baseScope;
    ScopeFlags candidateScope;
    unsigned threads = availableThreads();
    /// 0 for the default.
    std::uint64_t maxMemory = 0;
    bool isStrict = false;
    /// Both as in ReadOptions.
    std::vector<std::string> launchesFrom;
    std::filesystem::path rulesFile;
    std::shared_ptr<const KindRules> kindRules;

    std::string format;
    std::string output;
    std::string sort;
    std::optional<std::int64_t> top;

    std::optional<GroupBy> groupBy;
    BreakdownBy breakdownBy = BreakdownBy::Step;
    OpGrouping opGrouping = OpGrouping::Test;
    LloGrouping lloGrouping = LloGrouping::Unit;
    Per per = Per::Auto;
    std::optional<std::string> threshold;
    std::optional<std::string> failAbove;
    std::optional<std::string> gateOn;
    std::optional<std::string> summary;
    std::optional<std::string> kernel;
    std::optional<std::int64_t> launch;

    bool keepsFailedOnly = false;
    std::string simulation;
    std::string profile;

    std::string query;
    std::string database;

    bool opensDemo = false;
    std::string view;
    std::string screenshot;
    std::string size;

    /// The scope flags with those of one side over them. Both throw UsageError.
    [[nodiscard]] Scope scopeOfBaseline() const { return baseScope.appliedTo(scope.appliedTo()); }
    [[nodiscard]] Scope scopeOfCandidate() const { return candidateScope.appliedTo(scope.appliedTo()); }
};

/// "5", "2.5" or "5%". Throws UsageError, which names the flag.
double parsePercent(std::string_view text, std::string_view flag);

/// "step,rows". Throws UsageError.
std::set<GatedFigure> parseGatedFigures(std::string_view text);

/// "500M", "1.5GB" or "2GiB", all in powers of 1,024. Throws UsageError.
std::uint64_t parseMemory(std::string_view text);

/// Throws UsageError.
OpenRequest openRequestOf(const Options& options);

} // namespace kernlane
