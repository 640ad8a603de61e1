#pragma once

#include "model/scope/selection.h"
#include "model/vendors/gpu/graphs.h"

#include <algorithm>

namespace kernlane {

enum class GroupBy : std::uint8_t {
    Kernel,
    Shape,
    Op,
    Kind,
    Device,
    Rank,
    Family,
    Step,
    OpShape,
    Phase,
    Graph,
    Category,
    HloCategory,
    Module,
    Function,
};

/// As the command line spells it: "kernel", "shape".
std::string_view groupingName(GroupBy by);

inline bool groupsByOp(GroupBy by) { return by == GroupBy::Op || by == GroupBy::OpShape; }
inline bool groupsByCode(GroupBy by) { return by == GroupBy::Module || by == GroupBy::Function; }

/// A key holds text and numbers, not string ids, so that groups of different Sources and Traces can be compared. Only
/// the members that the grouping uses are set.
struct GroupKey {
    std::string_view kernel;
    std::string_view shape;
    std::string_view family;
    std::string_view op;
    std::string_view kind;
    Maybe<std::int64_t> rank;
    /// Each file numbers its own devices.
    std::string_view source;
    Maybe<std::int64_t> device;
    Maybe<std::int64_t> step;
    std::string_view phase;
    std::string_view graph;
    std::string_view category;
    /// The modules or functions around the launch, from the outermost on.
    std::string_view path;

    /// The group's name, without its shape.
    [[nodiscard]] std::string_view name() const { return std::max({kernel, family, op, kind, category, path}); }
    [[nodiscard]] bool hasOp() const { return !op.empty() && op != replayedGroup; }
    auto operator<=>(const GroupKey&) const = default;
};

inline constexpr std::string_view familyDescription
    = "The kernel's name without template arguments, parameters or an instance number";

/// `void at::fill<4>(int)` and its mangled name give `at::fill`, and `fusion.12` gives `fusion`.
std::string_view kernelFamily(std::string_view kernel);

/// Whether grid and block stand in for shapes.
bool groupsByGrid(const Trace& trace);
inline constexpr std::string_view gridGroupingNote = "the format records no shapes, so rows are by grid and block";

/// In the order of the keys.
using LaunchGroups = std::vector<std::pair<GroupKey, SelectedLaunches>>;

LaunchGroups groupLaunches(
    const Selection& selection, const SelectedLaunches& launches, GroupBy by, const std::stop_token& stop = {});

/// An SQL condition on the table `launches` that holds for the steps of these launches, and for no other step.
std::string stepCondition(const Selection& selection, const SelectedLaunches& launches);
/// An SQL condition on the table `launches` that holds for the groups of these launches, and for no other group.
std::string groupCondition(const Selection& selection, const SelectedLaunches& launches, GroupBy by);

} // namespace kernlane
