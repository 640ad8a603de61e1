#include "parsers/loading/capture_traces.h"

#include "model/base/text.h"
#include "parsers/graphs/capture.h"
#include "parsers/graphs/capture_matching.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

/// A folder of several runs has a capture for each, so a trace takes those whose path shares most with its own.
std::vector<const Source*> nearestCaptures(const Source& trace, const std::vector<LoadedFile>& captures)
{
    const auto sharedFolder = [&](const LoadedFile& capture) {
        const auto end = std::ranges::mismatch(trace.name, capture.source.name).in1;
        return folderOf(std::string_view(trace.name.begin(), end)).size();
    };
    std::size_t longest = 0;
    std::vector<const Source*> nearest;
    for (const LoadedFile& capture : captures) {
        if (sharedFolder(capture) > longest) {
            longest = sharedFolder(capture);
            nearest.clear();
        }
        nearest.insert(nearest.end(), sharedFolder(capture) == longest ? 1 : 0, &capture.source);
    }
    return nearest;
}

std::vector<LoadedFile> takeCaptureTraces(LoadResult& loaded)
{
    std::vector<LoadedFile>& files = loaded.files;
    if (std::ranges::none_of(files, takesCaptures, &LoadedFile::source)) {
        return {};
    }
    const auto taken
        = std::ranges::stable_partition(files, [](const LoadedFile& file) { return !isCaptureTrace(file.source); });
    std::vector<LoadedFile> captures(std::move_iterator(taken.begin()), std::move_iterator(taken.end()));
    files.erase(taken.begin(), taken.end());
    if (!captures.empty()) {
        loaded.skipped.push_back({Severity::Note,
            fmt::format("{}{}: read as the capture of graphs, whose own launches do not count",
                captures.front().source.name,
                captures.size() > 1 ? " and " + counted(captures.size() - 1, "other file", "other files") : "")});
    }
    return captures;
}

} // namespace

void useCaptureTraces(LoadResult& loaded, const LoadResult& named)
{
    const std::vector<LoadedFile> found = takeCaptureTraces(loaded);
    std::vector<const Source*> given;
    for (const LoadedFile& file : named.files) {
        given.insert(given.end(), file.source.attachments.has<Captures>() ? 1 : 0, &file.source);
    }
    for (LoadedFile& file : loaded.files) {
        Source& source = file.source;
        source.isCaptureTrace = isCaptureTrace(source);
        if (!named.files.empty() && given.empty()) {
            source.diagnostics.state(Severity::Warning,
                fmt::format("the capture is refused, and the trace opens without it: {} has no launch calls between a "
                            "BeginCapture and an EndCapture call",
                    named.inputs.front().name()));
        } else if (!given.empty() && findColumn(source.launchColumns, graphColumn.name) == nullptr) {
            source.diagnostics.state(Severity::Note, "it replays no graph, so the capture is not used");
        }
        const std::vector<const Source*> traces = given.empty() ? nearestCaptures(source, found) : given;
        for (const Source* trace : takesCaptures(source) ? traces : std::span<const Source* const>()) {
            source.captureFiles.push_back(trace->name);
            if (trace->isCutShort) {
                source.diagnostics.state(
                    Severity::Warning, fmt::format("the capture {} is cut short, and may lack graphs", trace->name));
            }
        }
        applyCaptures(source, traces);
    }
    for (LoadedFile& file : loaded.files) {
        std::erase_if(file.source.attachments.all,
            [](const auto& attachment) { return dynamic_cast<const Captures*>(attachment.get()) != nullptr; });
    }
}

} // namespace kernlane
