#pragma once

#include <filesystem>

namespace kernlane {

/// While it lives, `removeBeforeDying` removes this temporary file, or this folder once its files are gone.
class RemovedOnSignal {
public:
    explicit RemovedOnSignal(const std::filesystem::path& path);
    RemovedOnSignal(const RemovedOnSignal&) = delete;
    RemovedOnSignal& operator=(const RemovedOnSignal&) = delete;
    ~RemovedOnSignal();

private:
    std::size_t m_slot;
};

/// For a signal handler that ends the program.
void removeBeforeDying();

} // namespace kernlane
