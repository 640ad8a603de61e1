#pragma once

#include "model/files/removed_on_signal.h"
#include "parsers/io/byte_stream.h"

#include <list>

namespace kernlane {

/// The rest of a stream as a temporary file, for a library that can only open files. It goes with the object.
class SpooledFile {
public:
    /// Throws InputError if there is no room for it.
    explicit SpooledFile(ByteStream& in);
    SpooledFile(const SpooledFile&) = delete;
    SpooledFile& operator=(const SpooledFile&) = delete;
    ~SpooledFile();

    [[nodiscard]] std::filesystem::path path() const { return m_folder / "spool"; }

private:
    void remove();

    std::filesystem::path m_folder;
    std::list<RemovedOnSignal> m_onSignal;
};

} // namespace kernlane
