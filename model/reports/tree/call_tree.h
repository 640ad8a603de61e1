#pragma once

#include "model/scope/code_paths.h"
#include "model/scope/selection.h"

#include <mutex>

namespace kernlane {

struct TreeOptions {
    CodeView view = CodeView::Module;
    std::optional<Pass> pass;
    bool hasKernels = true;
    bool isBottomUp = false;
    bool isFlat = false;
    /// The levels to keep. What lies deeper counts as the self time of the last.
    std::size_t levels = deepestPath + 1;
};

struct TreeRow {
    std::string_view name;
    std::string path;
    std::size_t depth = 0;
    bool isKernel = false;
    std::size_t launches = 0;
    Picoseconds total{};
    Picoseconds self{};
    /// By Pass.
    std::array<Picoseconds, 4> passes{};
    /// The row's launches, as stretches of the tree's order of launches.
    std::vector<std::pair<std::size_t, std::size_t>> stretches;
};

/// Kernel time by where it was issued.
class CallTree {
public:
    CallTree(const SelectionPtr& selection, const TreeOptions& options, const std::stop_token& stop);

    /// Depth first, with the largest child first. Flat, the largest total comes first.
    [[nodiscard]] const std::vector<TreeRow>& rows() const { return m_rows; }
    [[nodiscard]] const TreeOptions& options() const { return m_options; }
    [[nodiscard]] const SelectionPtr& selection() const { return m_selection; }
    [[nodiscard]] Picoseconds total() const { return m_total; }
    /// Any thread may call it.
    [[nodiscard]] const SelectedLaunches& launchesOf(std::uint32_t row) const;

private:
    struct Branch;

    void flatten();
    void listBranches(std::vector<Branch>& branches);

    SelectionPtr m_selection;
    TreeOptions m_options;
    StringPool m_kernelNames;
    std::vector<TreeRow> m_rows;
    /// Indices in the selection's launches, in the order of the tree.
    std::vector<std::uint32_t> m_order;
    Picoseconds m_total{};
    mutable std::mutex m_mutex;
    mutable std::map<std::uint32_t, SelectedLaunches> m_launches;
};

using CallTreePtr = std::shared_ptr<const CallTree>;

} // namespace kernlane
