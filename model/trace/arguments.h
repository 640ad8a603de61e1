#pragma once

#include "model/base/json_view.h"
#include "model/trace/trace.h"

namespace kernlane {

/// Reads the arguments of events as JSON, whatever the file's format: `reader.of(slice)["bytes"].integer()`. It is
/// fastest when the events come roughly in file order.
///
/// Threads may share a reader and its copies. A result is valid until the same thread calls `of` again, and is empty
/// if the event has no arguments. Each lookup scans the event's JSON, so use `JsonView::members` to read many keys.
class ArgumentReader {
public:
    explicit ArgumentReader(const Trace& trace);

    [[nodiscard]] JsonView of(std::uint32_t source, Maybe<RecordId> record) const;
    /// If a begin event and an end event have the same key, the end event's value is used.
    [[nodiscard]] JsonView of(SliceRef slice) const;
    [[nodiscard]] JsonView of(LaunchRef launch) const;
    /// Much quicker, for reading numbers. It is not minified and keeps its secrets, so no text of it may be shown.
    [[nodiscard]] JsonView numbersOf(SliceRef slice) const;

private:
    struct ThreadBuffers;

    const Trace* m_trace;
    std::shared_ptr<ThreadBuffers> m_buffers;
};

} // namespace kernlane
