#pragma once

#include "model/trace/trace.h"

namespace kernlane {

/// Decodes the records of a trace as JSON, quickly if they come roughly in the files' order. It serves one thread.
/// What it returns is empty if there is no record, and lasts until the next call.
class ArgumentReader {
public:
    explicit ArgumentReader(const Trace& trace)
        : m_trace(trace)
    {
    }

    std::string_view of(std::uint32_t source, Maybe<RecordId> record);
    /// Those of the event that ended the slice win over those of the one that began it.
    std::string_view of(SliceRef slice);

private:
    const Trace& m_trace;
    Maybe<std::uint32_t> m_source;
    std::unique_ptr<RecordStore::Reader> m_records;
    std::string m_text;
};

} // namespace kernlane
