#include "model/files/removed_on_signal.h"

#include "model/files/posix.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace kernlane {
namespace {

/// A path where a signal handler, which may neither lock nor allocate, can read it.
struct PathSlot {
    std::atomic<bool> isTaken;
    std::atomic<bool> isFilled;
    std::array<char, 4096> path;
};

/// With more paths at once, a signal leaves the further ones behind.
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

void removeBeforeDying()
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
