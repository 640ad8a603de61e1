#pragma once

namespace kernlane {

/// Sets up the C library's allocator for large traces. Call it before any thread starts. Linking this file also
/// replaces the global `operator new`.
void tuneAllocation();

} // namespace kernlane
