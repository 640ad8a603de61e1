#include "model/table/kernel_labels.h"

#include "model/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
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

/// The beginning of `text`, then what follows from the word at `difference`.
std::string skippingTo(std::string_view text, std::size_t difference, std::size_t width)
{
    const std::size_t headWidth = width / 2;
    std::size_t word = std::min(difference, text.size());
    while (word > 0 && isWordByte(text[word - 1]) && difference - word < headWidth / 2) {
        --word;
    }
    while (word > 0 && word < text.size() && utf8Length(text.substr(word)) == 0) {
        --word;
    }
    if (word <= headWidth) {
        return elided(text, width);
    }
    return elided(text, headWidth) + elided(text.substr(word), width - headWidth);
}

struct LabelDraft {
    std::string_view name;
    std::string text;
};

void labelLookalikes(std::vector<LabelDraft>& drafts, std::size_t width)
{
    std::ranges::stable_sort(drafts, {}, &LabelDraft::text);
    if (std::ranges::adjacent_find(drafts, {}, &LabelDraft::text) != drafts.end()) {
        // Some differ only in what shortening took away.
        for (LabelDraft& draft : drafts) {
            draft.text = draft.name.substr(draft.name.starts_with("void ") ? 5 : 0);
        }
        std::ranges::stable_sort(drafts, {}, &LabelDraft::text);
    }
    std::vector<std::size_t> shared(drafts.size() + 1);
    for (std::size_t i = 1; i < drafts.size(); ++i) {
        shared[i] = sharedLength(drafts[i - 1].text, drafts[i].text);
    }
    for (std::size_t i = 0; i < drafts.size(); ++i) {
        drafts[i].text = skippingTo(drafts[i].text, std::max(shared[i], shared[i + 1]), width);
    }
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
        std::vector<LabelDraft>& drafts = lookalikes[elided(text, width)];
        drafts.push_back({name, std::move(text)});
    }

    KernelLabels labels;
    std::unordered_set<std::string> taken;
    std::unordered_map<std::string, int> repeats;
    for (auto& [look, drafts] : lookalikes) {
        labelLookalikes(drafts, width);
        for (const LabelDraft& draft : drafts) {
            std::string label = printable(draft.text);
            while (!taken.insert(label).second) {
                label = fmt::format("{} #{}", printable(draft.text), ++repeats[draft.text] + 1);
            }
            labels.emplace(draft.name, std::move(label));
        }
    }
    return labels;
}

} // namespace kernlane
