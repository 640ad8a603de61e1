#include "model/reports/tree/call_tree.h"

#include "model/base/errors.h"

#include <algorithm>
#include <ranges>

namespace kernlane {

struct CallTree::Branch {
    TreeRow row;
    std::size_t parent = 0;
    std::map<std::pair<std::string_view, bool>, std::size_t> children;
    /// The launches that end here.
    std::vector<std::uint32_t> own;
};

namespace {

/// Each name with whether it is a kernel's, in the order of the tree's levels.
std::vector<std::pair<std::string_view, bool>> levelsOf(
    const CodePaths& paths, Maybe<std::uint32_t> node, std::string_view kernel, const TreeOptions& options)
{
    std::vector<std::pair<std::string_view, bool>> names(options.hasKernels && !options.isFlat ? 1 : 0, {kernel, true});
    for (; node; node = paths.nodes[*node].parent) {
        names.emplace_back(paths.nodes[*node].name, false);
    }
    if (!options.isBottomUp || options.isFlat) {
        std::ranges::reverse(names);
    }
    names.resize(std::min(names.size(), options.levels));
    return names;
}

void addToRow(TreeRow& sum, const TreeRow& part)
{
    sum.launches += part.launches;
    sum.total = checkedSum(sum.total, part.total);
    std::ranges::transform(sum.passes, part.passes, sum.passes.begin(), std::plus{});
}

} // namespace

CallTree::CallTree(const SelectionPtr& selection, const TreeOptions& options, const std::stop_token& stop)
    : m_selection(selection)
    , m_options(options)
{
    const Trace& trace = *selection->trace;
    const CodePaths& paths = codePathsOf(trace, options.view, stop);
    // The first branch holds the roots.
    std::vector<Branch> branches(1);
    std::map<std::tuple<std::uint32_t, std::uint32_t, StringId>, std::size_t> leaves;
    for (std::uint32_t index = 0; index < selection->launches.size(); ++index) {
        throwIfStopped(stop);
        const auto& [ref, duration] = selection->launches[index];
        const Pass pass = paths.stacksOf(ref).pass;
        if (options.pass && options.pass != pass) {
            continue;
        }
        const auto [leaf, isNew]
            = leaves.try_emplace({paths.nodeOf(ref), ref.source, trace.field(ref, &Launch::kernel)});
        if (isNew) {
            const std::string_view kernel
                = m_kernelNames[m_kernelNames.intern(pathName(trace.text(ref, &Launch::kernel)))];
            for (const auto& level : levelsOf(paths, paths.nodeOf(ref), kernel, options)) {
                const std::size_t parent = leaf->second;
                leaf->second = branches[parent].children.try_emplace(level, branches.size()).first->second;
                if (leaf->second == branches.size()) {
                    branches.push_back({{.name = level.first, .isKernel = level.second}, parent});
                }
            }
        }
        Branch& branch = branches[leaf->second];
        branch.own.push_back(index);
        ++branch.row.launches;
        branch.row.total = branch.row.self = checkedSum(branch.row.self, duration.valueOr({}));
        branch.row.passes.at(static_cast<std::size_t>(pass)) += duration.valueOr({});
    }
    for (std::size_t index = branches.size() - 1; index > 0; --index) {
        addToRow(branches[branches[index].parent].row, branches[index].row);
    }
    m_total = branches.front().row.total;
    listBranches(branches);
    if (options.isFlat) {
        flatten();
    }
}

void CallTree::listBranches(std::vector<Branch>& branches)
{
    // Each entry is a branch and the row of its parent.
    for (std::vector<std::pair<std::size_t, std::optional<std::size_t>>> open(1); !open.empty();) {
        const auto [index, parent] = open.back();
        open.pop_back();
        Branch& branch = branches[index];
        if (index > 0) {
            TreeRow& row = branch.row;
            row.depth = parent ? m_rows[*parent].depth + 1 : 0;
            row.path = (parent ? m_rows[*parent].path + pathSeparator : "").append(row.name);
            row.stretches = {{m_order.size(), m_order.size() + row.launches}};
            m_rows.push_back(std::move(row));
        }
        m_order.insert(m_order.end(), branch.own.begin(), branch.own.end());
        const auto first = std::ssize(open);
        for (const auto& [level, child] : std::views::reverse(branch.children)) {
            open.emplace_back(child, index > 0 ? std::optional(m_rows.size() - 1) : std::nullopt);
        }
        std::ranges::stable_sort(open.begin() + first, open.end(), {}, [&](const auto& each) {
            return std::pair(branches[each.first].row.total, branches[each.first].row.launches);
        });
    }
}

/// A name that nests in itself counts only where it is outermost.
void CallTree::flatten()
{
    std::map<std::string_view, TreeRow> byName;
    for (const TreeRow& row : m_rows) {
        TreeRow& sum = byName.try_emplace(row.name, TreeRow{row.name, std::string(row.name)}).first->second;
        sum.self += row.self;
        if (sum.stretches.empty() || sum.stretches.back().second <= row.stretches.front().first) {
            addToRow(sum, row);
            sum.stretches.push_back(row.stretches.front());
        }
    }
    m_rows.clear();
    std::ranges::transform(byName, std::back_inserter(m_rows), [](auto& each) { return std::move(each.second); });
    std::ranges::stable_sort(m_rows, std::greater{}, &TreeRow::total);
}

const SelectedLaunches& CallTree::launchesOf(std::uint32_t row) const
{
    const std::scoped_lock lock(m_mutex);
    const auto [known, isNew] = m_launches.try_emplace(row);
    if (isNew) {
        std::vector<std::uint32_t> members;
        for (const auto& [begin, end] : m_rows[row].stretches) {
            std::ranges::copy(std::span(m_order).subspan(begin, end - begin), std::back_inserter(members));
        }
        std::ranges::sort(members);
        known->second = m_selection->launches.subset(std::move(members));
    }
    return known->second;
}

} // namespace kernlane
