#pragma once

#include "model/files/removed_on_signal.h"
#include "parsers/io/byte_stream.h"

#include <list>

namespace kernlane {

/// Copies the rest of a stream to a temporary file, for a library that can only open files. The destructor removes it.
class SpooledFile {
public:
    /// Throws InputError if the copy cannot be written.
    explicit SpooledFile(ByteStream& in);
    SpooledFile(const SpooledFile&) = delete;
    SpooledFile& operator=(const SpooledFile&) = delete;
    ~SpooledFile();

    [[nodiscard]] std::filesystem::path path() const { return m_folder / "spool"; }

private:
    /// The public constructor delegates to this one, so that the destructor also runs if copying throws.
    SpooledFile() = default;

    std::filesystem::path m_folder;
    std::list<RemovedOnSignal> m_onSignal;
};

} // namespace kernlane
