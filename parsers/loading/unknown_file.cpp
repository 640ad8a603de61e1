#include "parsers/loading/unknown_file.h"

#include "model/base/errors.h"
#include "model/base/secret_text.h"
#include "model/base/text.h"
#include "parsers/io/archive.h"
#include "parsers/sqlite/database_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace kernlane {
namespace {

constexpr std::size_t longestPreamble = 2048;

/// False for a logger's line that also starts with a bracket, such as "[INFO] ...".
bool beginsLikeJsonTrace(std::string_view text)
{
    const std::string_view inner = trimmed(text.substr(std::min<std::size_t>(text.size(), 1), 256));
    return (text.starts_with('{') && inner.starts_with('"')) || (text.starts_with('[') && inner.starts_with('{'));
}

bool isRecognised(std::string_view text)
{
    MemoryStream bytes(text);
    PeekStream in(bytes);
    return formatOf(in) != nullptr;
}

/// Offers each later block of lines to the CSV readers as if that block were the top of the file.
bool hasHeaderFurtherDown(std::string_view text)
{
    constexpr std::size_t linesAtOnce = 40;
    constexpr std::size_t mostLines = 10'000;
    const std::vector<std::string_view> lines = split(text, '\n');
    for (std::size_t first = 1, end = 1; first < std::min(lines.size(), mostLines); first = end) {
        std::string block = "-\n";
        for (; end < std::min(lines.size(), first + linesAtOnce) && block.size() < 65'536; ++end) {
            block.append(lines[end]) += '\n';
        }
        if (isRecognised(block)) {
            return true;
        }
    }
    return false;
}

bool isProtonTree(std::string_view name, PeekStream& in)
{
    const std::string_view head = trimmed(in.peek(65'536));
    const auto hasKey = [head](std::string_view key) { return contains(head, key); };
    return name.ends_with(".hatchet") || name.ends_with(".hatchet_msgpack")
        || (head.starts_with('[') && hasKey(R"("frame":)") && hasKey(R"("metrics":)") && hasKey(R"("children":)"));
}

std::string_view adviceOnFault(std::string_view fault)
{
    if (fault.starts_with(memberHasUnknownMethod) || fault == memberIsEncrypted) {
        return "Unpack the archive with another program, such as unzip, and open its files.";
    }
    return contains(fault, "the limit") ? "Unpack it, and open its files." : copyAgain;
}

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

bool isClutter(std::string_view path)
{
    const std::string_view name = fileNameOf(path);
    return name == ".DS_Store" || name.starts_with("._") || name == "Icon\r" || name == ".localized"
        || contains(path, "/__MACOSX/") || name == "Thumbs.db" || name == "desktop.ini"
        || (name.starts_with(".kernlane-") && name.ends_with(".part"));
}

bool isSideFileOfProfiler(std::string_view path)
{
    constexpr std::array endings{// tt-metal
        "profile_log_device.csv", "cpp_device_perf_report.csv", "tracy_ops_data.csv", "tracy_ops_times.csv",
        "tracy_profile_log_host.tracy", "zone_src_locations.log",
        // TensorFlow
        ".profile-empty", ".input_pipeline.pb", ".kernel_stats.pb", ".overview_page.pb", ".tensorflow_stats.pb",
        ".memory_profile.json.gz"};
    const auto isExpected
        = [&](const Format& format) { return format.isSideFile != nullptr && format.isSideFile(path); };
    return std::ranges::any_of(formats(), isExpected) || fileNameOf(path).starts_with("events.out.tfevents.")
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

bool isBlank(PeekStream& in) { return trimmed(in.peek(4096)).empty() && in.fault().empty(); }

bool isTextInOtherEncoding(PeekStream& in)
{
    using namespace std::string_view_literals;
    constexpr std::size_t sampleBytes = 4096;
    const std::string_view head = in.peek(sampleBytes);
    if (head.starts_with("\xFF\xFE\0\0"sv) || head.starts_with("\0\0\xFE\xFF"sv)) {
        return true;
    }
    // The sample may end in the middle of a character, so its last line is left out.
    const std::string_view lines = head.size() < sampleBytes ? head : head.substr(0, head.rfind('\n') + 1);
    const auto isControl = [](char c) { return static_cast<unsigned char>(c) < ' ' && !isSpace(c); };
    return std::ranges::none_of(head, isControl) && validUtf8(lines) != lines;
}

std::optional<std::string> longPreambleError(PeekStream& in)
{
    const std::string_view head = in.peek(1U << 20U);
    if (contains(head.substr(0, longestPreamble), std::string_view("\0", 1)) || beginsLikeJsonTrace(trimmed(head))) {
        return std::nullopt;
    }
    std::size_t start = head.find('\n');
    while (start != std::string_view::npos && !beginsLikeJsonTrace(head.substr(start + 1))) {
        start = head.find('\n', start + 1);
    }
    if (start != std::string_view::npos && start + 1 > longestPreamble && isRecognised(head.substr(start + 1))) {
        return fmt::format("at {}: more than 2 KiB of text precede the JSON, which is the limit. Remove that text.",
            FilePosition::byte(start + 1).text());
    }
    if (start == std::string_view::npos && hasHeaderFurtherDown(head)) {
        return "its header is not in the first 50 lines and 256 KiB, which is the limit. Remove the text above it.";
    }
    return std::nullopt;
}

std::string supportedFormats()
{
    std::vector<std::string_view> titles;
    std::ranges::transform(formats(), std::back_inserter(titles), &Format::title);
    return fmt::format("kernlane reads: {}. A CSV's header must be in its first 50 lines, and \"traceEvents\" in a "
                       "JSON file's first 16 MiB.",
        fmt::join(titles, "; "));
}

const Format* formatAfterPreamble(PeekStream& in, Diagnostics& diagnostics)
{
    const std::string head(in.peek(longestPreamble + 256));
    std::size_t skipped = 0;
    constexpr std::size_t mostTries = 5;
    for (std::size_t start = 1, tries = 0;
        start < std::min(head.size(), longestPreamble + 1) && head[start] != '\0' && tries < mostTries; ++start) {
        if (head[start - 1] != '\n' || !beginsLikeJsonTrace(std::string_view(head).substr(start))) {
            continue;
        }
        ++tries;
        in.skip(start - std::exchange(skipped, start));
        if (const Format* format = formatOf(in)) {
            const std::string_view preamble = std::string_view(head).substr(0, start);
            // Text with a quote in it may be the remains of a damaged record.
            diagnostics.state(contains(preamble, "\"") ? Severity::Warning : Severity::Note,
                fmt::format("the text above the JSON is skipped: {}",
                    elided(withoutSecrets(validUtf8(trimmed(preamble))), 60)));
            return format;
        }
    }
    return nullptr;
}

void explainUnknownFile(std::string_view name, PeekStream& in)
{
    if (!in.fault().empty()) {
        throw InputError({}, in.fault(), std::string(adviceOnFault(in.fault())));
    }
    if (isBlank(in)) {
        throw InputError({}, "the file is empty", "Check that the profiler finished writing it.");
    }
    if (trimmed(in.peek(64)) == "[]") {
        throw InputError(
            {}, "it is an empty list, with no events", "Check that the profiler was on while the program ran.");
    }
    if (isProtonTree(name, in)) {
        throw InputError({}, "it is a Proton profile, which has totals by call path instead of individual launches",
            R"(Record with proton.start(NAME, data="trace"), and open NAME.chrome_trace.)");
    }
    if (fileNameOf(name) == "log_file_list.json") {
        throw InputError({}, "it is tritonparse's index of its logs, and holds no launches",
            "Open the folder that it is in, or the *.ndjson.gz files that it lists.");
    }
    for (const Format& format : formats()) {
        if (format.explain != nullptr) {
            format.explain(name, in);
        }
    }
}

void explainUnknownDatabase(const DatabaseFile& file)
{
    // Nsight Systems leaves out each table that would have no rows.
    const auto isOfNsight = [](const std::string& table) {
        return table == "StringIds" || table == "ANALYSIS_DETAILS" || table.starts_with("TARGET_INFO_");
    };
    if (std::ranges::any_of(file.tables(), isOfNsight)) {
        throw InputError({}, "it is an Nsight Systems export with no CUDA or NVTX events",
            "Record with nsys profile --trace=cuda,nvtx, and check that the program ran within the capture.");
    }
}

} // namespace kernlane
