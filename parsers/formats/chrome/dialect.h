#pragma once

#include "parsers/assembly/event_set.h"
#include "parsers/assembly/slice_arguments.h"

/// The writers of Chrome JSON that do not mark launches as Kineto does on a GPU. Each has a file in `dialects/`.
namespace kernlane::chrome {

/// What a rule makes of a slice.
enum class Meaning : std::uint8_t {
    Kernel,
    Collective,
    Copy,
    /// A host call that may issue a launch.
    Call,
    /// A signpost.
    Range,
    /// Drawn, and rightly not counted.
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
    /// Optional: a further condition.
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
    /// The dialect applies to a file in which a slice matches this.
    DialectRule sign;
    /// The first that matches decides. A slice that matches none keeps what its category says.
    std::vector<DialectRule> rules;
    SliceFacts (*factsOf)(const DialectSlice& slice, Meaning meaning) = nullptr;
    /// Flows lead from calls to launches, and there are no correlation ids.
    bool joinsByFlows = false;
    /// The numbers of slices at which the writer drops the rest, and where the whole recording is then.
    std::vector<std::size_t> sliceCaps;
    std::string_view uncappedFile;
};

Dialect mtiaDialect();
Dialect onnxRuntimeDialect();
Dialect rocprofV1Dialect();
Dialect rpdDialect();
Dialect xlaDialect();

/// The digits that follow `marker` in `text`.
Maybe<std::int64_t> numberBehind(std::string_view text, std::string_view marker);

struct DialectOutcome {
    bool applies = false;
    /// The writer dropped events.
    bool isCapped = false;
};

/// Finds the launches, calls and ranges of the first dialect that fits. The records must have their decoder.
DialectOutcome applyDialect(EventSet& events);

} // namespace kernlane::chrome
