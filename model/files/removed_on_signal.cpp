#include "model/files/removed_on_signal.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>

namespace kernlane {
namespace {

/// Holds a path for the signal handler, which may neither lock nor allocate.
struct PathSlot {
    std::atomic<bool> isTaken;
    std::atomic<bool> isFilled;
    std::array<char, 4096> path;
};

/// Temporary files beyond this number are left behind after a signal.
std::array<PathSlot, 128> pathSlots;

} // namespace

RemovedOnSignal::RemovedOnSignal(const std::filesystem::path& path)
    : m_slot(std::ranges::find_if(pathSlots, [](PathSlot& slot) { return !slot.isTaken.exchange(true); })
          - pathSlots.begin())
{
    if (const std::string text = path.string(); m_slot < pathSlots.size() && text.size() < sizeof PathSlot::path) {
        *std::ranges::copy(text, pathSlots.at(m_slot).path.begin()).out = '\0';
        pathSlots.at(m_slot).isFilled = true;
    }
}

RemovedOnSignal::~RemovedOnSignal()
{
    if (m_slot < pathSlots.size()) {
        pathSlots.at(m_slot).isFilled = false;
        pathSlots.at(m_slot).isTaken = false;
    }
}

void removeTemporaryFiles()
{
    for (const auto remove : {::unlink, ::rmdir}) {
        for (const PathSlot& slot : pathSlots) {
            if (slot.isFilled) {
                remove(slot.path.data());
            }
        }
    }
}

} // namespace kernlane
