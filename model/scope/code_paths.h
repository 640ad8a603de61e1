#pragma once

#include "model/scope/call_stacks.h"

namespace kernlane {

/// Which frames of a stack count, and how they are named.
enum class CodeView : std::uint8_t {
    /// By class.
    Module,
    Function,
    Op,
    /// `Linear_3` apart from `Linear_4`.
    ModuleInstance,
    /// By the file's name alone, which is all that two installations share.
    PortableFunction,
};

inline constexpr char pathSeparator = ';';
/// Frames below this depth are left out.
inline constexpr std::uint32_t deepestPath = 200;

/// The stacks of all Sources of a Trace as one tree, without addresses, line numbers and install folders.
struct CodePaths {
    struct Node {
        /// An earlier node.
        Maybe<std::uint32_t> parent;
        std::string_view name;
        std::uint32_t depth = 0;
        /// The names from the root on. Set if the node is the innermost one of a launch.
        std::string_view path;
    };

    CodeView view = CodeView::Module;
    const std::vector<CallStacks>* stacks = nullptr;
    /// The first is the root of the launches that have no frame of this view.
    std::vector<Node> nodes;
    /// By Source and frame.
    std::vector<std::vector<std::uint32_t>> nodeOfFrame;
    StringPool texts;
    bool isCutOff = false;

    [[nodiscard]] std::uint32_t nodeOf(std::uint32_t source, const EventStacks& event) const
    {
        const Maybe<std::uint32_t> frame = view == CodeView::Op ? event.ops : event.python;
        return frame ? nodeOfFrame[source][*frame] : 0;
    }
    [[nodiscard]] const EventStacks& stacksOf(LaunchRef ref) const
    {
        return (*stacks)[ref.source].ofLaunches[ref.index];
    }
    [[nodiscard]] std::uint32_t nodeOf(LaunchRef ref) const { return nodeOf(ref.source, stacksOf(ref)); }
    [[nodiscard]] std::string pathOf(std::uint32_t node) const;
    /// Whether any launch has a frame of this view.
    [[nodiscard]] bool hasFrames() const;
};

/// It is made on first use and lasts as long as the Trace.
const CodePaths& codePathsOf(const Trace& trace, CodeView view, const std::stop_token& stop = {});

/// A name in a path: printable, and without the separator.
std::string pathName(std::string_view name);

/// By Source and launch, whether the launch was issued under a module, function, op or annotation of this name, or
/// under a path of them. Throws UsageError if there is none.
std::vector<std::vector<bool>> launchesUnder(const Trace& trace, std::string_view name, const std::stop_token& stop);

inline constexpr std::string_view howToRecordStacks = "PyTorch records modules and functions with with_stack=True";

} // namespace kernlane
