#include "parsers/loading/skipped_files.h"

#include "model/base/text.h"
#include "parsers/loading/unknown_file.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernlane {
namespace {

using Refusals = std::vector<const Refusal*>;

constexpr std::size_t mostSingleWarnings = 10;

std::string_view nameInInput(const std::string& input, std::string_view name)
{
    const bool isInside = name.size() > input.size() + 1 && name.starts_with(input);
    return isInside ? name.substr(input.size() + (name[input.size()] == '/' ? 1 : 0)) : fileNameOf(name);
}

/// Counts the files of each kind, with the cause of the first.
Notice warningOfMany(const std::string& input, Refusals refusals)
{
    std::ranges::stable_sort(refusals, {}, &Refusal::kind);
    std::string text = fmt::format("{}: skipped {}.", input, counted(refusals.size(), "file", "files"));
    for (auto first = refusals.begin(); first != refusals.end();) {
        const auto end = std::ranges::upper_bound(refusals, (*first)->kind, {}, &Refusal::kind);
        const bool haveOneCause
            = std::all_of(first, end, [&](const Refusal* each) { return each->message == (*first)->message; });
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

std::vector<Notice> noticesOfSkipped(const std::string& input, std::span<const Refusal> refusals)
{
    using enum Refusal::Kind;
    const auto countOf = [&](Refusal::Kind kind) {
        return static_cast<std::size_t>(std::ranges::count(refusals, kind, &Refusal::kind));
    };
    const bool listsAll = refusals.size() - countOf(Expected) <= mostSingleWarnings;
    const bool listsDamaged = countOf(DamagedTrace) <= mostSingleWarnings;
    std::vector<Notice> notices;
    std::vector<std::string_view> expected;
    Refusals unlisted;
    for (const Refusal& refusal : refusals) {
        if (refusal.kind == Expected) {
            expected.push_back(fileNameOf(refusal.name));
        } else if (listsAll || (listsDamaged && refusal.kind == DamagedTrace)) {
            notices.push_back({Severity::Warning, fmt::format("{}: skipped: {}", refusal.name, refusal.message)});
        } else {
            unlisted.push_back(&refusal);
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

std::string errorOfInput(const std::string& input, std::vector<Refusal> refusals)
{
    if (refusals.size() == 1 && refusals.front().name == input) {
        const Refusal& only = refusals.front();
        return fmt::format("{}: {}{}", input, only.message, only.isUnknownFormat ? " " + supportedFormats() : "");
    }
    // A fault of the archive says most, and a damaged trace more than the files around it that are no trace.
    std::ranges::stable_sort(refusals, {},
        [&](const Refusal& each) { return std::tuple(each.isUnknownFormat, each.name != input, each.kind); });
    constexpr std::size_t listed = 5;
    std::string message = fmt::format("{}: it holds no readable trace.", input);
    for (std::size_t i = 0; i < std::min(listed, refusals.size()); ++i) {
        message += fmt::format(" {}: {}", refusals[i].name, refusals[i].message);
    }
    if (refusals.size() > listed) {
        message += fmt::format(" And {} more.", refusals.size() - listed);
    }
    const bool someUnknown = refusals.empty() || refusals.back().isUnknownFormat;
    return someUnknown ? message + " " + supportedFormats() : message;
}

} // namespace kernlane
