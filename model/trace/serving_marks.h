#pragma once

#include "model/base/maybe.h"

#include <string>
#include <string_view>

namespace kernlane {

inline constexpr std::string_view prefillPhase = "prefill";
inline constexpr std::string_view decodePhase = "decode";
inline constexpr std::string_view mixedPhase = "mixed";
inline constexpr std::string_view idlePhase = "idle";
inline constexpr std::string_view noPhasesNote
    = "only the steps that vLLM or SGLang marks have a phase, and there are none";

/// The work that a serving engine scheduled for one step, as far as its mark tells.
struct StepLoad {
    /// One of the phases above, or an engine's other mode in lower case. Empty if the mark does not parse.
    std::string phase;
    /// The number of requests.
    Maybe<std::int64_t> batch;
    /// The tokens that the step computes.
    Maybe<std::int64_t> tokens;
    /// The summed lengths of the requests, cached tokens included.
    Maybe<std::int64_t> kvTokens;
    /// The sum over the requests of their computed tokens times their length, which is the size of attention.
    Maybe<std::int64_t> attentionSize;
    /// The requests that are past their prefill, and their tokens.
    Maybe<std::int64_t> decodeRequests;
    Maybe<std::int64_t> decodeTokens;
    /// The mark counts the later chunks of a prefill as decode requests.
    bool isPhaseGuessed = false;

    /// Takes what `inner`, another mark of the same step, knows in addition.
    void complete(const StepLoad& inner);
};

/// Whether vLLM or SGLang marks a step with a range of this name.
bool isServingMark(std::string_view name);
/// `name` is a serving mark. If it does not parse, all of the result is unknown.
StepLoad parseServingMark(std::string_view name);

} // namespace kernlane
