#include "model/table/kernel_labels.h"

#include "model/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

namespace kernlane {
namespace {

bool isWordByte(char c)
{
    return isDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')
        || static_cast<unsigned char>(c) >= 0x80;
}

/// "Memcpy HtoD (Host -> Device)" has none: its bracket follows a space.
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
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    std::string result;
    while (!name.empty()) {
        if (name.starts_with(anonymous)) {
            name.remove_prefix(anonymous.size());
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

struct LabelDraft {
    std::string_view name;
    std::string text;
    /// Where `text` first differs from each of the others that begin like it.
    std::set<std::size_t> forks;
};

/// The word of `text` at `place`, as [begin, end), and no more than a few characters of a long one.
std::pair<std::size_t, std::size_t> wordAt(std::string_view text, std::size_t place)
{
    constexpr std::size_t reach = 12;
    const auto continuesAt = [&](std::size_t at) {
        const bool isInCharacter = utf8Length(text.substr(at)) == 0;
        const std::size_t distance = std::max(at, place) - std::min(at, place);
        return isInCharacter
            || (distance < reach && isWordByte(text[at - 1]) && isWordByte(text[at]) && text[at - 1] != '_');
    };
    std::size_t begin = std::min(place, text.size() - 1);
    std::size_t end = begin + 1;
    while (begin > 0 && continuesAt(begin)) {
        --begin;
    }
    while (end < text.size() && continuesAt(end)) {
        ++end;
    }
    return {begin, end};
}

/// The beginning of the text, then the words at its last forks, then what else fits.
std::string abridged(const LabelDraft& draft, std::size_t width)
{
    constexpr std::size_t mostForks = 3;
    constexpr std::size_t shortestGap = 4;
    const std::string_view text = draft.text;
    const auto firstFork
        = std::prev(draft.forks.end(), static_cast<std::ptrdiff_t>(std::min(mostForks, draft.forks.size())));
    std::size_t shown = text.size() > width ? wordAt(text, width / 3).second : text.size();
    std::string label(text.substr(0, shown));
    for (auto fork = firstFork; fork != draft.forks.end(); ++fork) {
        const auto [begin, end] = wordAt(text, *fork);
        if (begin > shown + shortestGap) {
            label += "…";
            shown = begin;
        }
        label += text.substr(shown, end - std::min(end, shown));
        shown = std::max(shown, end);
    }
    return label + elided(text.substr(shown), std::max(shortestGap, width - std::min(width, label.size())));
}

/// `drafts` are sorted, so a text's forks with all before it follow from those of its neighbour.
template <class Iterator>
void findForks(const Iterator& first, const Iterator& last)
{
    std::set<std::size_t> forks;
    for (Iterator draft = std::next(first); draft != last; ++draft) {
        const std::size_t fork = sharedLength(std::prev(draft)->text, draft->text);
        forks.erase(forks.upper_bound(fork), forks.end());
        forks.insert(fork);
        draft->forks.insert(forks.begin(), forks.end());
    }
}

void tellApart(std::vector<LabelDraft>& drafts)
{
    std::ranges::stable_sort(drafts, {}, &LabelDraft::text);
    // Those that differ only in what shortening took away get it back.
    for (auto same = drafts.begin(); same != drafts.end();) {
        const auto end
            = std::find_if(same, drafts.end(), [&](const LabelDraft& draft) { return draft.text != same->text; });
        for (auto draft = same; end - same > 1 && draft != end; ++draft) {
            draft->text = draft->name.substr(draft->name.starts_with("void ") ? 5 : 0);
        }
        same = end;
    }
    std::ranges::stable_sort(drafts, {}, &LabelDraft::text);
    findForks(drafts.begin(), drafts.end());
    findForks(drafts.rbegin(), drafts.rend());
}

} // namespace

std::string shortKernelName(std::string_view name)
{
    const bool returnsVoid = name.starts_with("void ");
    const std::string_view bare = withoutParameters(name.substr(returnsVoid ? 5 : 0));
    const bool isSignature = bare.size() < name.size() || contains(name, "<");
    return isSignature ? withoutNamespaces(bare) : std::string(name);
}

KernelLabels distinctLabels(std::vector<std::string_view> names, std::size_t width)
{
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    std::map<std::string, std::vector<LabelDraft>> lookalikes;
    for (const std::string_view name : names) {
        std::string text = shortKernelName(name);
        std::vector<LabelDraft>& drafts = lookalikes[text.substr(0, width / 3)];
        drafts.push_back({name, std::move(text)});
    }

    KernelLabels labels;
    std::unordered_set<std::string> taken;
    std::unordered_map<std::string, int> repeats;
    for (auto& [look, drafts] : lookalikes) {
        tellApart(drafts);
        for (const LabelDraft& draft : drafts) {
            const std::string text = draft.text.empty() ? draft.text : printable(abridged(draft, width));
            std::string label = text;
            while (!taken.insert(label).second) {
                label = fmt::format("{} #{}", text, ++repeats[text] + 1);
            }
            labels.emplace(draft.name, std::move(label));
        }
    }
    return labels;
}

} // namespace kernlane
