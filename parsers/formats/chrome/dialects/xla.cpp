// The `trace.json.gz` that JAX and TensorFlow make from an XSpace: a process for each plane, a thread for each line.

#include "model/base/text.h"
#include "parsers/formats/chrome/dialect.h"
#include "parsers/formats/xspace/event_rules.h"

namespace kernlane::chrome {
namespace {

bool isXlaCollective(const DialectSlice& slice)
{
    const std::string_view category = slice.arguments[{"hlo_category"}];
    return slice.name.starts_with("async-collective-") || xspace::namesCollective(category)
        || (xspace::namesCollective(slice.name) && !contains(category, "fusion"));
}

bool holdsXlaOps(const DialectSlice& slice) { return slice.holdsNext; }

bool hasXlaCorrelation(const DialectSlice& slice) { return !slice.arguments[{"correlation_id"}].empty(); }

bool hasXlaStep(const DialectSlice& slice) { return !slice.arguments[{"step_num"}].empty(); }

/// XProf uses the TPU's own clock if the file records it.
void useTpuClock(const DialectSlice& slice)
{
    const std::int64_t offset = wholeNumber(slice.arguments[{"device_offset_ps"}]).value_or(-1);
    const Picoseconds duration(wholeNumber(slice.arguments[{"device_duration_ps"}]).value_or(-1));
    if (offset >= 0 && duration >= Picoseconds::zero() && duration <= longestSpan) {
        slice.raw.start = std::chrono::round<Nanoseconds>(Picoseconds(offset));
        slice.raw.duration = duration;
    }
}

SliceFacts xlaFacts(const DialectSlice& slice, Meaning meaning)
{
    useTpuClock(slice);
    SliceFacts facts{.correlation = wholeNumber(slice.arguments[{"correlation_id"}]),
        .device = numberAfter(slice.process, "/device:GPU:"),
        .stream = numberAfter(slice.thread, "Stream #")};
    if (const Maybe<std::int64_t> tpu = numberAfter(slice.process, "/device:TPU:")) {
        facts.device = *tpu + 1000 * (numberAfter(slice.process, " SparseCore ").valueOr(-1) + 1);
    }
    if (meaning == Meaning::Range) {
        for (const std::string_view text : {slice.arguments[{"step_num"}], slice.name, slice.arguments[{"group_id"}]}) {
            facts.step = facts.step ? facts.step : Maybe<std::int64_t>(wholeNumber(text));
        }
        return facts;
    }
    const std::string_view details = slice.arguments[{"kernel_details"}];
    facts.grid = xspace::kernelDetail(details, "grid");
    facts.block = xspace::kernelDetail(details, "block");
    facts.op = xspace::opTypeInPath(slice.arguments[{"name", "tf_op"}]).value_or("");
    return facts;
}

} // namespace

Dialect xlaDialect()
{
    constexpr std::string_view device = "//device:[GT]PU:/";
    constexpr std::string_view gpu = "/device:GPU:";
    constexpr std::string_view stream = "/^Stream #/";
    constexpr std::string_view tpu = "/device:TPU:";
    constexpr std::string_view ops = "/^(XLA|Sparse Core) Ops$/";
    // These lines repeat the time of the streams and ops, or overlap it.
    constexpr std::string_view derived = "/^((Async )?XLA|Sparse Core|TensorFlow|Framework|Source|Launch Stats|Scalar "
                                         "Unit|TC Overlay|Host Offload|Pallas)| Instructions$/";
    std::vector<DialectRule> rules{
        {.meaning = Meaning::Copy,
            .process = gpu,
            .thread = stream,
            .name = "/^(Memcpy|Memset|__amd_rocclr_(copy|fill))/"},
        {.meaning = Meaning::Kernel, .process = gpu, .thread = stream},
        {.meaning = Meaning::NoWork,
            .process = tpu,
            .thread = ops,
            .name = R"(/^(while|call|cond(itional)?)(\.|$)/)",
            .holds = holdsXlaOps},
        {.meaning = Meaning::Collective, .process = tpu, .thread = ops, .holds = isXlaCollective},
        {.meaning = Meaning::Copy,
            .process = tpu,
            .thread = ops,
            .name = R"(/^(copy|infeed|outfeed)(-start|-done)?(\.|$)/)"},
        {.meaning = Meaning::Kernel, .process = tpu, .thread = ops},
        {.meaning = Meaning::Range, .process = device, .thread = "/^(Sparse Core )?Steps$/"},
        {.meaning = Meaning::NoWork, .process = device, .thread = derived},
        {.meaning = Meaning::Range, .process = "/host:", .holds = hasXlaStep},
        {.meaning = Meaning::Call, .process = "/host:", .holds = hasXlaCorrelation},
    };
    return {.signature = {.process = device},
        .rules = std::move(rules),
        .factsOf = xlaFacts,
        .sliceCaps = {1'000'000, 5'000'000},
        .uncappedFile = "the .xplane.pb beside it"};
}

} // namespace kernlane::chrome
