// Kineto on Meta's MTIA. Host calls have the category `mtia_runtime`, and need no special rule.

#include "parsers/formats/chrome/dialect.h"

namespace kernlane::chrome {
namespace {

SliceFacts mtiaFacts(const DialectSlice& slice, Meaning /*meaning*/)
{
    return {.correlation = wholeNumber(slice.arguments[{"correlation"}]),
        .device = wholeNumber(slice.arguments[{"device"}]),
        .stream = wholeNumber(slice.arguments[{"stream"}])};
}

} // namespace

Dialect mtiaDialect()
{
    constexpr std::string_view device = "/^mtia_ccp_events$/";
    std::vector<DialectRule> rules{
        {.meaning = Meaning::NoWork, .category = device, .name = "/^event_(wait|record)$/"},
        {.meaning = Meaning::Copy, .category = device, .name = "/^dma_request$/"},
        {.meaning = Meaning::Kernel, .category = device},
    };
    return {.signature = {.category = device}, .rules = std::move(rules), .factsOf = mtiaFacts};
}

} // namespace kernlane::chrome
