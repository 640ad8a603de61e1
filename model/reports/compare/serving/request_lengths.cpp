#include "model/reports/compare/serving/request_lengths.h"

#include <algorithm>
#include <cmath>

namespace kernlane {
namespace {

struct RequestTotals {
    double tokens = 0;
    /// A request that is prefilled in several chunks counts in each.
    double requests = 0;
    /// The steps at the token budget, each of which may leave a request unfinished.
    double fullSteps = 0;
};

/// The ranks of an engine run the same requests, so one is enough.
RequestTotals requestTotalsOf(const Selection& selection)
{
    RequestTotals totals;
    std::int64_t budget = 0;
    for (const StepTime& step : selection.allSteps->ofProcess(0)) {
        if (step.load == nullptr || !step.load->batch || !step.load->decodeRequests || !step.load->tokens) {
            continue;
        }
        const std::int64_t tokens = *step.load->tokens;
        totals.tokens += static_cast<double>(tokens);
        totals.requests += static_cast<double>(*step.load->batch) - static_cast<double>(*step.load->decodeRequests);
        totals.fullSteps = (tokens > budget ? 0 : totals.fullSteps) + (tokens >= budget ? 1 : 0);
        budget = std::max(budget, tokens);
    }
    return totals;
}

} // namespace

ContextGrowth estimateContextGrowth(const Selection& base, const Selection& candidate)
{
    const RequestTotals a = requestTotalsOf(base);
    const RequestTotals b = requestTotalsOf(candidate);
    if (std::min({a.requests, b.requests, a.tokens, b.tokens}) <= 0) {
        return {.bound = std::numeric_limits<double>::infinity()};
    }
    double ratio = b.tokens / a.tokens * a.requests / b.requests;
    if (a.requests > a.fullSteps && b.requests > b.fullSteps) {
        ratio = std::max(ratio, b.tokens / a.tokens * (a.requests - a.fullSteps) / (b.requests - b.fullSteps));
    }
    // Equal totals mean that the same requests were sent again. Otherwise allow for two standard errors.
    const bool isReplay = a.tokens == b.tokens && a.requests == b.requests;
    return {ratio, isReplay ? 1 : std::max(1.0, ratio * (1 + 2 / std::sqrt(std::min(a.requests, b.requests))))};
}

} // namespace kernlane
