#include "model/table/kernel_labels.h"

#include "model/base/demangle.h"
#include "model/base/string_pool.h"
#include "model/base/text.h"
#include "model/trace/python_frames.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace kernlane {
namespace {

bool isWordByte(char c)
{
    return isDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')
        || static_cast<unsigned char>(c) >= 0x80;
}

/// A bracket that follows a space, as in "Memcpy HtoD (Host -> Device)", is not a parameter list.
std::string_view withoutParameters(std::string_view name)
{
    if (!name.ends_with(')')) {
        return name;
    }
    int depth = 0;
    for (std::size_t i = name.size() - 1; i > 0; --i) {
        depth += (name[i] == ')' ? 1 : 0) - (name[i] == '(' ? 1 : 0);
        if (depth == 0) {
            return name[i - 1] == ' ' ? name : name.substr(0, i);
        }
    }
    return name;
}

std::string withoutNamespaces(std::string_view name)
{
    // Nsight Systems has its own spelling of an anonymous namespace, and casts each number in a template's arguments.
    constexpr auto clutter = std::to_array<std::string_view>(
        {"(anonymous namespace)::", "<unnamed>::", "(int)", "(bool)", "(long)", "(unsigned int)", "(unsigned long)"});
    std::string result;
    while (!name.empty()) {
        const auto* found
            = std::ranges::find_if(clutter, [&](std::string_view each) { return name.starts_with(each); });
        if (found != clutter.end()
            && (found->ends_with(':') || (name.size() > found->size() && isDigit(name[found->size()])))) {
            name.remove_prefix(found->size());
        } else if (name.starts_with("::") && !result.empty() && isWordByte(result.back())) {
            while (!result.empty() && isWordByte(result.back())) {
                result.pop_back();
            }
            name.remove_prefix(2);
        } else {
            result += name.front();
            name.remove_prefix(1);
        }
    }
    return result;
}

std::size_t sharedLength(std::string_view left, std::string_view right)
{
    return static_cast<std::size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
}

struct LabelCandidate {
    std::string_view name;
    std::string text;
    /// The offsets at which `text` first differs from each other text with the same beginning.
    std::set<std::size_t> differences;
};

/// The word of `text` at `offset`, as [begin, end), limited to a few characters on each side.
std::pair<std::size_t, std::size_t> wordAt(std::string_view text, std::size_t offset)
{
    constexpr std::size_t reach = 12;
    const auto continuesAt = [&](std::size_t at) {
        const bool isInCharacter = utf8Length(text.substr(at)) == 0;
        const std::size_t distance = std::max(at, offset) - std::min(at, offset);
        return isInCharacter
            || (distance < reach && isWordByte(text[at - 1]) && isWordByte(text[at]) && text[at - 1] != '_');
    };
    std::size_t begin = std::min(offset, text.size() - 1);
    std::size_t end = begin + 1;
    while (begin > 0 && continuesAt(begin)) {
        --begin;
    }
    while (end < text.size() && continuesAt(end)) {
        ++end;
    }
    return {begin, end};
}

/// The beginning of the text, then the words at its last differences, then as much of the rest as fits.
std::string abridged(const LabelCandidate& candidate, std::size_t width)
{
    constexpr std::size_t mostDifferences = 3;
    constexpr std::size_t shortestGap = 4;
    const std::string_view text = candidate.text;
    const auto firstDifference = std::prev(candidate.differences.end(),
        static_cast<std::ptrdiff_t>(std::min(mostDifferences, candidate.differences.size())));
    std::size_t shown = text.size() > width ? wordAt(text, width / 3).second : text.size();
    std::string label(text.substr(0, shown));
    for (auto difference = firstDifference; difference != candidate.differences.end(); ++difference) {
        const auto [begin, end] = wordAt(text, *difference);
        if (begin > shown + shortestGap) {
            label += "…";
            shown = begin;
        }
        label += text.substr(shown, end - std::min(end, shown));
        shown = std::max(shown, end);
    }
    return label + elided(text.substr(shown), std::max(shortestGap, width - std::min(width, label.size())));
}

/// The texts are sorted, so a text's differences from all earlier texts follow from its predecessor's differences.
template <class Iterator>
void findDifferences(const Iterator& first, const Iterator& last)
{
    std::set<std::size_t> differences;
    for (Iterator candidate = std::next(first); candidate != last; ++candidate) {
        const std::size_t difference = sharedLength(std::prev(candidate)->text, candidate->text);
        differences.erase(differences.upper_bound(difference), differences.end());
        differences.insert(difference);
        candidate->differences.insert(differences.begin(), differences.end());
    }
}

void disambiguate(std::vector<LabelCandidate>& candidates)
{
    std::ranges::stable_sort(candidates, {}, &LabelCandidate::text);
    // Names that became equal when they were shortened get their full text back.
    for (auto same = candidates.begin(); same != candidates.end();) {
        const auto end = std::find_if(
            same, candidates.end(), [&](const LabelCandidate& candidate) { return candidate.text != same->text; });
        for (auto candidate = same; end - same > 1 && candidate != end; ++candidate) {
            candidate->text = withoutReturnType(demangled(candidate->name));
        }
        same = end;
    }
    std::ranges::stable_sort(candidates, {}, &LabelCandidate::text);
    findDifferences(candidates.begin(), candidates.end());
    findDifferences(candidates.rbegin(), candidates.rend());
}

} // namespace

std::string_view withoutReturnType(std::string_view name)
{
    // Brackets cannot be counted, because some demanglers write a condition such as `N > 0` without parentheses.
    static const RE2 returnType(R"(void |(?:typename )?[\w:]*enable_if\w*<.*?(?:>::type|, void>) )", RE2::Latin1);
    re2::StringPiece rest(name);
    RE2::Consume(&rest, returnType);
    return {rest.data(), rest.size()};
}

std::string shortKernelName(std::string_view name)
{
    if (const std::optional<PythonFrame> frame = parsePythonFrame(name)) {
        return frame->label();
    }
    const std::string_view bare = withoutParameters(withoutReturnType(demangled(name)));
    const bool isSignature = bare != name || contains(name, "<");
    return isSignature ? withoutNamespaces(bare) : std::string(name);
}

KernelLabels distinctLabels(std::vector<std::string_view> names, std::size_t width)
{
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    std::map<std::string, std::vector<LabelCandidate>> lookalikes;
    for (const std::string_view name : names) {
        std::string text = shortKernelName(name);
        std::vector<LabelCandidate>& candidates = lookalikes[text.substr(0, width / 3)];
        candidates.push_back({name, std::move(text)});
    }

    KernelLabels labels;
    labels.reserve(names.size());
    StringPool taken;
    const auto take = [&](const std::string& label) {
        const std::size_t before = taken.size();
        // The pool holds the empty text from the start.
        return static_cast<std::size_t>(taken.intern(label + '.')) == before;
    };
    std::unordered_map<std::string, int> repeats;
    for (auto& [prefix, candidates] : lookalikes) {
        disambiguate(candidates);
        for (const LabelCandidate& candidate : candidates) {
            const std::string text = candidate.text.empty() ? candidate.text : printable(abridged(candidate, width));
            std::string label = text;
            while (!take(label)) {
                label = fmt::format("{} #{}", text, ++repeats[text] + 1);
            }
            labels.emplace(candidate.name, std::move(label));
        }
    }
    return labels;
}

} // namespace kernlane
