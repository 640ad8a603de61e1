// What rocmProfileData's `rpd2tracing.py` writes. No slice has a category, and `desc` holds the type of a GPU's op.

#include "model/base/text.h"
#include "parsers/formats/chrome/dialect.h"

namespace kernlane::chrome {
namespace {

std::string_view rpdType(const DialectSlice& slice) { return slice.arguments[{"desc"}]; }

bool hasRpdType(const DialectSlice& slice) { return !rpdType(slice).empty(); }

/// The script draws graphs and the host's markers over the kernels that they hold.
bool isRpdOverlay(const DialectSlice& slice)
{
    return !slice.arguments[{"kernels"}].empty() || rpdType(slice).starts_with("UserMarker frame");
}

bool isRpdBarrier(const DialectSlice& slice) { return rpdType(slice) == "Barrier" || rpdType(slice) == "Marker"; }

bool isRpdCopy(const DialectSlice& slice)
{
    const std::string type = lowered(rpdType(slice));
    return contains(type, "copy") || contains(type, "fill") || contains(type, "memcpy") || contains(type, "memset");
}

bool isRpdMarker(const DialectSlice& slice) { return rpdType(slice) == slice.name; }

SliceFacts rpdFacts(const DialectSlice& /*slice*/, Meaning /*meaning*/) { return {}; }

} // namespace

Dialect rpdDialect()
{
    constexpr std::string_view gpu = R"(/^GPU\d+$/)";
    std::vector<DialectRule> rules{
        {.meaning = Meaning::NoWork, .process = gpu, .holds = isRpdOverlay},
        {.meaning = Meaning::NoWork, .process = gpu, .holds = isRpdBarrier},
        {.meaning = Meaning::Copy, .process = gpu, .holds = isRpdCopy},
        {.meaning = Meaning::Kernel, .process = gpu},
        {.meaning = Meaning::Range, .holds = isRpdMarker},
        {.meaning = Meaning::Call, .name = "/^(hip|cuda)/"},
    };
    return {.signature = {.process = gpu, .holds = hasRpdType},
        .rules = std::move(rules),
        .factsOf = rpdFacts,
        .joinsByFlows = true};
}

} // namespace kernlane::chrome
