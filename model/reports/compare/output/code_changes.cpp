#include "model/reports/compare/output/code_changes.h"

#include "model/base/text.h"
#include "model/scope/code_paths.h"

#include <algorithm>

namespace kernlane {

std::vector<CodeChange> codeChangesOf(const Comparison& comparison)
{
    std::vector<std::pair<std::vector<std::string_view>, std::uint32_t>> paths;
    for (std::uint32_t row = 0; groupsByCode(comparison.by) && row < comparison.rows.size(); ++row) {
        paths.emplace_back(split(comparison.rows[row].key.path, pathSeparator), row);
    }
    std::ranges::sort(paths);
    std::vector<CodeChange> tree;
    std::vector<std::size_t> open;
    for (const auto& [names, row] : paths) {
        for (std::size_t depth = 0; depth < names.size(); ++depth) {
            if (depth >= open.size() || tree[open[depth]].name != names[depth]) {
                open.resize(depth);
                open.push_back(tree.size());
                tree.push_back({.name = names[depth], .depth = depth, .row = row});
            }
            tree[open[depth]].base += comparison.rows[row].base.time.valueOr({});
            tree[open[depth]].candidate += comparison.rows[row].candidate.time.valueOr({});
        }
    }
    return tree;
}

std::string originInCode(const Comparison& comparison)
{
    const std::vector<CodeChange> tree = codeChangesOf(comparison);
    const Picoseconds whole = comparison.total.delta().valueOr({});
    const int sign = whole < Picoseconds::zero() ? -1 : 1;
    const auto changeOf = [sign](const CodeChange& each) { return sign * (each.candidate - each.base); };
    std::vector<std::string> names;
    // Each round looks at the children of the node that the last round chose.
    for (auto first = tree.begin(); first != tree.end() && first->depth == names.size();) {
        auto largest = first;
        Picoseconds along{};
        Picoseconds moved{};
        for (auto each = first; each != tree.end() && each->depth >= names.size(); ++each) {
            const bool isChild = each->depth == names.size();
            largest = isChild && changeOf(*each) > changeOf(*largest) ? each : largest;
            along += isChild ? std::max(changeOf(*each), Picoseconds::zero()) : Picoseconds::zero();
            moved += isChild && std::min(each->base, each->candidate) == Picoseconds::zero()
                ? std::min(changeOf(*each), Picoseconds::zero())
                : Picoseconds::zero();
        }
        // Code that only one side has may be another's under a new name.
        const bool isOneSided = std::min(largest->base, largest->candidate) == Picoseconds::zero();
        if (changeOf(*largest) + (isOneSided ? moved : Picoseconds::zero())
            <= std::max(sign * whole / 2, along / 5 * 3)) {
            break;
        }
        names.push_back(elided(largest->name, 50));
        first = std::next(largest);
    }
    if (names.empty() || names.back().starts_with('(')) {
        return {};
    }
    return (names.size() > 1 && !names.front().starts_with('(') ? names[names.size() - 2] + " › " : "") + names.back();
}

} // namespace kernlane
