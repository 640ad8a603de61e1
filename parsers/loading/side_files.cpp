#include "parsers/loading/side_files.h"

#include "model/base/text.h"
#include "parsers/format.h"

#include <algorithm>

namespace kernlane {
namespace {

bool isOwnCsvHeader(std::string_view line)
{
    const auto isOurs = [](std::string_view column) {
        return column.ends_with("_ns") || column.ends_with("_ps") || column.ends_with("_pct") || column == "kernel"
            || column == "op_name" || column == "tests";
    };
    return line.ends_with('\r')
        && line.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_,\r") == std::string_view::npos
        && std::ranges::any_of(split(trimmed(line), ','), isOurs);
}

bool isOwnTextHeader(std::string_view line)
{
    constexpr std::array<std::string_view, 20> titles{"Kernel", "Launches", "Kind", "Shape", "Step", "File", "Format",
        "Signpost", "Idle", "Start", "Duration", "Op", "Result", "Unit", "Instructions", "Verdict", "Device", "Tests",
        "Passed", "Total"};
    const auto isTitle = [&](std::string_view word) { return std::ranges::count(titles, word) > 0; };
    return contains(line, "  ") && !contains(line, ",") && std::ranges::count_if(split(line, ' '), isTitle) >= 2;
}

} // namespace

bool isLitter(std::string_view path)
{
    const std::string_view name = fileNameOf(path);
    return name == ".DS_Store" || name.starts_with("._") || name == "Icon\r" || name == ".localized"
        || contains(path, "/__MACOSX/") || name == "Thumbs.db" || name == "desktop.ini"
        || (name.starts_with(".kernlane-") && name.ends_with(".part"));
}

bool isSideFileOfProfiler(std::string_view path)
{
    constexpr std::array endings{// tritonparse
        "log_file_list.json",
        // tt-metal
        "profile_log_device.csv", "cpp_device_perf_report.csv", "tracy_ops_data.csv", "tracy_ops_times.csv",
        "tracy_profile_log_host.tracy", "zone_src_locations.log",
        // TensorFlow
        ".profile-empty", ".input_pipeline.pb", ".kernel_stats.pb", ".overview_page.pb", ".tensorflow_stats.pb",
        ".memory_profile.json.gz"};
    const auto expectsIt
        = [&](const Format& format) { return format.isSideFile != nullptr && format.isSideFile(path); };
    return std::ranges::any_of(formats(), expectsIt) || fileNameOf(path).starts_with("events.out.tfevents.")
        || std::ranges::any_of(endings, [path](std::string_view ending) { return path.ends_with(ending); });
}

bool isOwnOutput(PeekStream& in)
{
    const std::string_view head = in.peek(4096);
    const std::string_view line = head.substr(0, head.find('\n'));
    const std::string_view rest = head.substr(line.size());
    const bool isJsonTable = head.starts_with("[\n  {\"") || head == "[]\n";
    const bool isSummary = head.starts_with("{\n  \"baseline\": ") && contains(head, "\"headline\": ");
    const bool isMarkdownTable
        = line.starts_with("| ") && (rest.starts_with("\n| :-- ") || rest.starts_with("\n| --: "));
    const bool isMarkdownReport = line.starts_with("### ") && rest.starts_with("\n\nA is ");
    const bool isWorkspace = head.starts_with('{') && contains(head.substr(0, 64), R"("about": "kernlane workspace")");
    return isJsonTable || isSummary || isMarkdownTable || isMarkdownReport || isWorkspace || isOwnCsvHeader(line)
        || isOwnTextHeader(line);
}

} // namespace kernlane
