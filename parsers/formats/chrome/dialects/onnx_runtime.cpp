// ONNX Runtime's profiler. A kernel names its op itself, and has no device and no host call.

#include "parsers/assembly/gpu_events.h"
#include "parsers/formats/chrome/dialect.h"

namespace kernlane::chrome {
namespace {

SliceFacts onnxRuntimeFacts(const DialectSlice& slice, Meaning meaning)
{
    if (meaning == Meaning::Range) {
        return {};
    }
    const auto number
        = [&](std::string_view key) -> Maybe<std::int64_t> { return wholeNumber(slice.arguments[{key}]); };
    // Copies have -1 for each size.
    const bool hasSizes = number("grid_x").valueOr(0) > 0;
    return {.stream = number("stream"),
        .grid = hasSizes ? sizesText({number("grid_x"), number("grid_y"), number("grid_z")}) : "",
        .block = hasSizes ? sizesText({number("block_x"), number("block_y"), number("block_z")}) : "",
        .op = slice.arguments[{"op_name"}]};
}

} // namespace

Dialect onnxRuntimeDialect()
{
    std::vector<DialectRule> rules{
        {.meaning = Meaning::Copy, .category = "/^Kernel$/", .name = "/^(hip)?Mem(cpy|set)/"},
        {.meaning = Meaning::Kernel, .category = "/^Kernel$/"},
        {.meaning = Meaning::Range, .category = "/^Session$/", .name = "/^model_run$/"},
        // A `Node` matches no rule, so that a file without kernels gets a notice that its nodes may be the work.
        {.meaning = Meaning::NoWork, .category = "/^(Session|Api)$/"},
    };
    return {
        .signature = {.category = "/^(?-i:Session|Node)$/"}, .rules = std::move(rules), .factsOf = onnxRuntimeFacts};
}

} // namespace kernlane::chrome
