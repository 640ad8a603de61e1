#include "model/trace/serving_marks.h"

#include "model/base/decimal.h"
#include "model/base/text.h"

#include <re2/re2.h>

#include <map>

namespace kernlane {
namespace {

using MarkCount = Maybe<std::int64_t>;

/// The limit keeps sums and products of counts from overflowing.
MarkCount markCount(std::string_view digits)
{
    constexpr std::int64_t most = std::int64_t{1} << 60U;
    const std::optional<std::int64_t> number = parseInteger(digits);
    return number && *number >= 0 && *number <= most ? number : std::nullopt;
}

/// The requests of one kind, prefill or decode, in the engines' own terms.
struct RequestSums {
    MarkCount requests;
    MarkCount sq;
    MarkCount sk;
    MarkCount sqsk;
};

StepLoad loadOfRequests(const RequestSums& prefill, const RequestSums& decode)
{
    // A kind with no requests adds nothing, whether or not the mark spells out its zeros.
    const auto sumOf = [&](MarkCount RequestSums::* field) {
        const MarkCount first = prefill.requests == 0 ? 0 : prefill.*field;
        const MarkCount second = decode.requests == 0 ? 0 : decode.*field;
        return first && second ? *first + *second : MarkCount();
    };
    const std::array phases{idlePhase, prefillPhase, decodePhase, mixedPhase};
    return {std::string(phases.at((prefill.requests != 0 ? 1 : 0) + (decode.requests != 0 ? 2 : 0))),
        sumOf(&RequestSums::requests), sumOf(&RequestSums::sq), sumOf(&RequestSums::sk), sumOf(&RequestSums::sqsk),
        decode.requests, decode.requests == 0 ? 0 : decode.sq};
}

/// `sums` is "6144" or "sq8155sk8430sqsq7475785sqsk7671310". Private builds add further numbers.
RequestSums vllmRequests(std::string_view requests, const std::string& sums)
{
    static const RE2 first(R"((\d+))");
    static const RE2 lengths(R"(\dsk(\d+))");
    static const RE2 products(R"(sqsk(\d+))");
    const auto numberAt = [&](const RE2& pattern) {
        std::string digits;
        return RE2::PartialMatch(sums, pattern, &digits) ? markCount(digits) : std::nullopt;
    };
    return {markCount(requests), numberAt(first), numberAt(lengths), numberAt(products)};
}

StepLoad parseVllmMark(const std::string& name)
{
    static const RE2 current(R"(execute_(?:\d+_)?context_(\d+)\(([^)]*)\)_generation_(\d+)\(([^)]*)\).*)");
    static const RE2 early(R"(execute_new_(\d+)_cached_(\d+))");
    std::string prefill;
    std::string prefillSums;
    std::string decode;
    std::string decodeSums;
    const bool isCurrent = RE2::FullMatch(name, current, &prefill, &prefillSums, &decode, &decodeSums);
    if ((!isCurrent && !RE2::FullMatch(name, early, &prefill, &decode)) || !markCount(prefill) || !markCount(decode)) {
        return {};
    }
    StepLoad load = loadOfRequests(vllmRequests(prefill, prefillSums), vllmRequests(decode, decodeSums));
    load.isPhaseGuessed = !isCurrent;
    return load;
}

/// `step[DECODE bs=64 g_sq=64]`: a mode, and then settings in any order.
StepLoad parseSglangMark(const std::string& name)
{
    static const RE2 form(R"(step\[([A-Za-z]\w*)((?: [^\]]*)?)\])");
    std::string mode;
    std::string rest;
    if (!RE2::FullMatch(name, form, &mode, &rest)) {
        return {};
    }
    std::map<std::string_view, MarkCount> values;
    for (const std::string_view setting : split(rest, ' ')) {
        if (const std::size_t equals = setting.find('='); equals != std::string_view::npos) {
            values[setting.substr(0, equals)] = markCount(setting.substr(equals + 1));
        }
    }
    mode = lowered(mode);
    const MarkCount batch = values["bs"];
    if (mode == idlePhase || batch == 0) {
        return {std::string(idlePhase)};
    }
    if (!batch) {
        return {};
    }
    const bool prefills = mode == "extend" || mode == prefillPhase;
    const bool isMixed = mode == mixedPhase;
    const MarkCount ofPrefill = prefills ? batch : 0;
    const MarkCount ofDecode = prefills ? 0 : batch;
    StepLoad load
        = loadOfRequests({isMixed ? values["c"] : ofPrefill, values["c_sq"], values["c_sk"], values["c_sqsk"]},
            {isMixed ? values["g"] : ofDecode, values["g_sq"], values["g_sk"], values["g_sqsk"]});
    load.batch = batch;
    load.phase = prefills || isMixed ? load.phase : mode;
    load.complete({.tokens = values["toks"]});
    load.complete({.tokens = mode == decodePhase ? batch : std::nullopt});
    return load;
}

} // namespace

void StepLoad::complete(const StepLoad& inner)
{
    if (phase.empty()) {
        phase = inner.phase;
        isPhaseGuessed = inner.isPhaseGuessed;
    } else if (!inner.phase.empty() && (inner.phase != phase || inner.batch != batch)) {
        // With speculative decoding, an inner mark covers only a part of the step.
        return;
    }
    for (const auto field : {&StepLoad::batch, &StepLoad::tokens, &StepLoad::kvTokens, &StepLoad::attentionSize,
             &StepLoad::decodeRequests, &StepLoad::decodeTokens}) {
        this->*field = this->*field ? this->*field : inner.*field;
    }
}

bool isServingMark(std::string_view name)
{
    // `execute_model` and `step[3]` are names that programs give to their own ranges.
    static const RE2 beginning(R"(^(execute_(\d+_|context_|new_)|step\[\D))");
    return (name.starts_with("execute_") || name.starts_with("step["))
        && RE2::PartialMatch(std::string(name), beginning);
}

StepLoad parseServingMark(std::string_view name)
{
    return name.starts_with("step[") ? parseSglangMark(std::string(name)) : parseVllmMark(std::string(name));
}

} // namespace kernlane
