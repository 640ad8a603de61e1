#include "parsers/unknown_file.h"

#include "model/errors.h"
#include "model/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace kernlane {

std::string supportedFormats()
{
    std::vector<std::string_view> titles;
    std::ranges::transform(formats(), std::back_inserter(titles), &Format::title);
    return fmt::format("kernlane reads: {}. A CSV's header must be in its first 50 lines, and \"traceEvents\" in a "
                       "JSON file's first 16 MiB.",
        fmt::join(titles, "; "));
}

const Format* formatBelowTitle(PeekStream& in, Diagnostics& diagnostics)
{
    constexpr std::size_t longestTitle = 2048;
    const std::string head(in.peek(longestTitle));
    std::size_t skipped = 0;
    constexpr std::size_t mostTries = 5;
    for (std::size_t start = 1, tries = 0; start < head.size() && head[start] != '\0' && tries < mostTries; ++start) {
        if (head[start - 1] != '\n' || (head[start] != '{' && head[start] != '[')) {
            continue;
        }
        ++tries;
        in.skip(start - std::exchange(skipped, start));
        if (const Format* format = formatOf(in)) {
            const std::string_view title = std::string_view(head).substr(0, start);
            // With a quote, it may be what is left of a record.
            diagnostics.state(contains(title, "\"") ? Severity::Warning : Severity::Note,
                fmt::format("the text above the JSON is skipped: {}", elided(validUtf8(trimmed(title)), 60)));
            return format;
        }
    }
    return nullptr;
}

void explainUnknownFile(std::string_view name, PeekStream& in)
{
    if (!in.fault().empty()) {
        throw InputError({}, in.fault(), std::string(copyAgain));
    }
    if (trimmed(in.peek(4096)).empty()) {
        throw InputError({}, "the file is empty", "Check that the profiler finished writing it.");
    }
    for (const Format& format : formats()) {
        if (format.explain != nullptr) {
            format.explain(name, in);
        }
    }
}

} // namespace kernlane
