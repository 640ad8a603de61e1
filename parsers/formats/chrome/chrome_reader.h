#pragma once

#include "parsers/format.h"

namespace kernlane::chrome {

/// Chrome trace JSON, with the meaning that PyTorch's Kineto and Ascend's profiler give it.
///
/// The file is cut where an event *seems* to start, without reading what lies between, and the chunks are parsed on
/// all cores. A chunk that starts at a real event and parses to its end proves the next cut right. If it does not,
/// its rest is carried into the next chunk, which is parsed again. So a wrong guess costs time but never changes the
/// result, and a stray quote cannot derail the cutting.
Format format();

} // namespace kernlane::chrome
