// The `trace.json.gz` that JAX and TensorFlow make from an XSpace: a process for each plane, a thread for each line.

#include "model/base/text.h"
#include "parsers/formats/chrome/dialect.h"

namespace kernlane::chrome {
namespace {

bool isXlaCollective(const DialectSlice& slice)
{
    constexpr std::array<std::string_view, 6> stems{
        "all-", "ragged-all-to-all", "reduce-scatter", "collective-", "send", "recv"};
    const std::string_view category = slice.arguments[{"hlo_category"}];
    return slice.name.starts_with("async-collective-") || std::ranges::any_of(stems, [&](std::string_view stem) {
        return category.starts_with(stem) || (slice.name.starts_with(stem) && !contains(category, "fusion"));
    });
}

bool holdsXlaOps(const DialectSlice& slice) { return slice.holdsNext; }

bool hasXlaCorrelation(const DialectSlice& slice) { return !slice.arguments[{"correlation_id"}].empty(); }

bool hasXlaStep(const DialectSlice& slice) { return !slice.arguments[{"step_num"}].empty(); }

/// The value of `key` in `kernel_details`, which reads "regs:16 grid:8,1,1 block:128,1,1".
std::string xlaKernelDetail(const DialectSlice& slice, std::string_view key)
{
    const std::string_view details = slice.arguments[{"kernel_details"}];
    const std::size_t at = details.find(key);
    const std::string_view rest = at != std::string_view::npos ? details.substr(at + key.size()) : "";
    return std::string(rest.substr(0, rest.find_first_of(" \n")));
}

/// XProf goes by a TPU's own clock where the file has it.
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
        .device = numberBehind(slice.process, "/device:GPU:"),
        .stream = numberBehind(slice.thread, "Stream #")};
    if (const Maybe<std::int64_t> tpu = numberBehind(slice.process, "/device:TPU:")) {
        facts.device = *tpu + 1000 * (numberBehind(slice.process, " SparseCore ").valueOr(-1) + 1);
    }
    if (meaning == Meaning::Range) {
        for (const std::string_view text : {slice.arguments[{"step_num"}], slice.name, slice.arguments[{"group_id"}]}) {
            facts.step = facts.step ? facts.step : Maybe<std::int64_t>(wholeNumber(text));
        }
        return facts;
    }
    facts.grid = xlaKernelDetail(slice, "grid:");
    facts.block = xlaKernelDetail(slice, "block:");
    // JAX writes "jit(f)/dot_general:" and TensorFlow "model/dense/MatMul:MatMul".
    std::string_view path = slice.arguments[{"name", "tf_op"}];
    path.remove_suffix(path.ends_with(':') ? 1 : 0);
    facts.op = path.starts_with("XlaModule:") ? "" : path.substr(path.find_last_of(":/") + 1);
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
    return {.sign = {.process = device},
        .rules = std::move(rules),
        .factsOf = xlaFacts,
        .sliceCaps = {1'000'000, 5'000'000},
        .uncappedFile = "the .xplane.pb beside it"};
}

} // namespace kernlane::chrome
