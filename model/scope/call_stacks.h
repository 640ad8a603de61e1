#pragma once

#include "model/trace/trace.h"

#include <stop_token>

namespace kernlane {

enum class Pass : std::uint8_t { Forward, Backward, Recompute, Unknown };

enum class FrameKind : std::uint8_t {
    /// The event is no frame: a runtime call, a launch or an instant.
    None,
    Module,
    Function,
    /// A function that is written in C.
    BuiltIn,
    Op,
    Annotation,
    /// A backward op with no forward op, such as AccumulateGrad.
    BackwardNode,
    /// Stands for the stack of a launch whose host call was not recorded.
    Unrecorded,
};

/// A frame under its callers. All calls with the same names on their way share one.
struct StackFrame {
    /// An earlier frame.
    Maybe<std::uint32_t> parent;
    /// As the file has it, in `CallStacks::names`.
    StringId name{};
    FrameKind kind = FrameKind::None;
};

/// Python frames nest, and so do ops and annotations, but an annotation overlaps the frames that open and close it. So
/// each event has two stacks, given by their innermost frames.
struct EventStacks {
    /// For backward work, the stack of the forward op.
    Maybe<std::uint32_t> python;
    Maybe<std::uint32_t> ops;
    Pass pass = Pass::Forward;
};

/// The stacks of one Source.
struct CallStacks {
    StringPool names;
    std::vector<StackFrame> frames;
    std::vector<EventStacks> ofLaunches;
    /// Sorted by slice.
    std::vector<std::pair<SliceId, EventStacks>> ofAllocations;
    Diagnostics diagnostics;
};

/// By Source. They are found on first use and last as long as the Trace, which must have its events.
const std::vector<CallStacks>& callStacksOf(const Trace& trace, const std::stop_token& stop);

/// By the names alone, so a kernel's slice counts as an annotation.
FrameKind frameKindOf(std::string_view name, std::string_view category);

} // namespace kernlane
