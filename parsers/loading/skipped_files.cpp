#include "parsers/loading/skipped_files.h"

#include "model/base/text.h"
#include "parsers/loading/unknown_file.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernlane {
namespace {

constexpr std::ptrdiff_t mostSingleWarnings = 10;

std::string_view nameInInput(const std::string& input, std::string_view name)
{
    const bool isInside = name.size() > input.size() + 1 && name.starts_with(input);
    return isInside ? name.substr(input.size() + (name[input.size()] == '/' ? 1 : 0)) : fileNameOf(name);
}

/// One warning that counts the files of each kind, and gives the cause for the first file of each kind.
Notice warningOfMany(const std::string& input, std::vector<const SkippedFile*> skipped)
{
    std::ranges::stable_sort(skipped, {}, &SkippedFile::kind);
    std::string text = fmt::format("{}: skipped {}.", input, counted(skipped.size(), "file", "files"));
    for (auto first = skipped.begin(); first != skipped.end();) {
        const auto end = std::ranges::upper_bound(skipped, (*first)->kind, {}, &SkippedFile::kind);
        const bool haveOneCause
            = std::all_of(first, end, [&](const SkippedFile* each) { return each->message == (*first)->message; });
        const std::string others = countText(static_cast<std::size_t>(end - first - 1));
        const std::string_view name = nameInInput(input, (*first)->name);
        if (!haveOneCause) {
            text += fmt::format(" {}: {} Another {} cannot be read either.", name, (*first)->message, others);
        } else {
            text
                += fmt::format(" {}{}: {}", name, end - first > 1 ? " and " + others + " more" : "", (*first)->message);
        }
        first = end;
    }
    return {Severity::Warning, text};
}

} // namespace

std::vector<Notice> noticesOfSkipped(const std::string& input, std::span<const SkippedFile> skipped)
{
    using enum SkippedFile::Kind;
    const auto countOf = [&](SkippedFile::Kind kind) { return std::ranges::count(skipped, kind, &SkippedFile::kind); };
    const bool listsAll = std::ssize(skipped) - countOf(Expected) <= mostSingleWarnings;
    const bool listsDamaged = countOf(DamagedTrace) <= mostSingleWarnings;
    std::vector<Notice> notices;
    std::vector<std::string_view> expected;
    std::vector<const SkippedFile*> unlisted;
    for (const SkippedFile& entry : skipped) {
        if (entry.kind == Expected) {
            expected.push_back(fileNameOf(entry.name));
        } else if (listsAll || (listsDamaged && entry.kind == DamagedTrace)) {
            notices.push_back({Severity::Warning, fmt::format("{}: skipped: {}", entry.name, entry.message)});
        } else {
            unlisted.push_back(&entry);
        }
    }
    if (!unlisted.empty()) {
        notices.push_back(warningOfMany(input, std::move(unlisted)));
    }
    if (!expected.empty()) {
        notices.push_back({Severity::Note,
            fmt::format("{}: skipped {} of the profiler, the system or kernlane, with no launches to add: {}", input,
                counted(expected.size(), "file", "files"), elided(fmt::format("{}", fmt::join(expected, ", ")), 300))});
    }
    return notices;
}

std::string errorOfInput(const std::string& input, std::vector<SkippedFile> skipped)
{
    if (skipped.size() == 1 && skipped.front().name == input) {
        const SkippedFile& only = skipped.front();
        return fmt::format("{}: {}{}", input, only.message, only.isUnknownFormat ? " " + supportedFormats() : "");
    }
    // The most useful causes come first: a fault of the archive itself, then damaged traces, then other files.
    std::ranges::stable_sort(skipped, {},
        [&](const SkippedFile& each) { return std::tuple(each.isUnknownFormat, each.name != input, each.kind); });
    constexpr std::size_t listed = 5;
    std::string message = fmt::format("{}: it holds no readable trace.", input);
    for (std::size_t i = 0; i < std::min(listed, skipped.size()); ++i) {
        message += fmt::format(" {}: {}", skipped[i].name, skipped[i].message);
    }
    if (skipped.size() > listed) {
        message += fmt::format(" And {} more.", skipped.size() - listed);
    }
    const bool someUnknown = skipped.empty() || skipped.back().isUnknownFormat;
    return someUnknown ? message + " " + supportedFormats() : message;
}

} // namespace kernlane
