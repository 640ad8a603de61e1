#pragma once

#include "parsers/assembly/event_set.h"
#include "parsers/assembly/slice_arguments.h"

/// The writers of Chrome JSON that do not mark launches as Kineto does on a GPU. Each has a file in `dialects/`.
namespace kernlane::chrome {

/// How a rule classifies a slice.
enum class Meaning : std::uint8_t {
    Kernel,
    Collective,
    Copy,
    /// A host call that may issue a launch.
    Call,
    /// A signpost.
    Range,
    /// Drawn, but known not to be device work.
    NoWork,
};

/// The slice that a rule looks at. A dialect may correct its times.
struct DialectSlice {
    RawSlice& raw;
    std::string_view name;
    /// The names of its process and its thread.
    std::string_view process;
    std::string_view thread;
    SliceArguments& arguments;
    /// The next slice in the file starts inside this one, on the same track.
    bool holdsNext = false;
};

/// The texts are patterns of a TextFilter, and an empty one matches all.
struct DialectRule {
    Meaning meaning = Meaning::NoWork;
    std::string_view process;
    std::string_view thread;
    std::string_view category;
    std::string_view name;
    /// An optional extra condition.
    bool (*holds)(const DialectSlice& slice) = nullptr;
};

/// What a dialect reads from a launch, a call or a range.
struct SliceFacts {
    Maybe<std::int64_t> correlation;
    /// For a range, known only if it bounds the launches of that device alone.
    Maybe<std::int64_t> device;
    Maybe<std::int64_t> stream;
    Maybe<std::int64_t> step;
    std::string grid;
    std::string block;
    std::string_view op;
};

struct Dialect {
    /// The dialect applies if any slice of the file matches this rule.
    DialectRule signature;
    /// The first matching rule decides. A slice that matches no rule keeps the role of its category.
    std::vector<DialectRule> rules;
    SliceFacts (*factsOf)(const DialectSlice& slice, Meaning meaning) = nullptr;
    /// Flows lead from calls to launches, and there are no correlation ids.
    bool joinsByFlows = false;
    /// The slice counts at which the writer truncates its output. `uncappedFile` then has the whole recording.
    std::vector<std::size_t> sliceCaps;
    std::string_view uncappedFile;
};

Dialect mtiaDialect();
Dialect onnxRuntimeDialect();
Dialect rocprofV1Dialect();
Dialect rpdDialect();
Dialect xlaDialect();

/// Kineto writes 0 for a time that the device did not report. Makes such starts and durations unknown, unless the
/// trace really begins at 0.
void forgetZeroTimes(EventSet& events);

struct DialectOutcome {
    bool applies = false;
    /// The writer dropped events.
    bool isCapped = false;
};

/// Finds the launches, calls and ranges of the first dialect that fits. The records must have their decoder.
DialectOutcome applyDialect(EventSet& events);

} // namespace kernlane::chrome
