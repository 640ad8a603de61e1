#pragma once

#include <filesystem>

namespace kernlane {

/// Registers a temporary file or folder with `removeTemporaryFiles` for the lifetime of this object.
class RemovedOnSignal {
public:
    explicit RemovedOnSignal(const std::filesystem::path& path);
    RemovedOnSignal(const RemovedOnSignal&) = delete;
    RemovedOnSignal& operator=(const RemovedOnSignal&) = delete;
    ~RemovedOnSignal();

private:
    std::size_t m_slot;
};

/// Removes the registered files, and then the folders. It is safe in a signal handler.
void removeTemporaryFiles();

} // namespace kernlane
