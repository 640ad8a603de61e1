#pragma once

#include "parsers/format.h"

namespace kernlane::chrome {

/// Chrome trace JSON, with the meaning that PyTorch's Kineto and Ascend's profiler give it.
///
/// The file is split where an event *seems* to start, and the chunks are parsed in parallel. If a chunk starts at a
/// real event and parses to its end, the next split was correct. Otherwise the unparsed rest is prepended to the next
/// chunk, which is parsed again. A wrong guess therefore costs time but never changes the result, and a stray quote
/// cannot affect later splits.
Format format();

} // namespace kernlane::chrome
