#pragma once

#include "model/trace/source.h"

namespace kernlane {

struct PythonFrame {
    std::string_view function;
    /// Empty for a built-in function or a module's call.
    std::string_view file;
    std::string_view line;
};

/// Reads the name that PyTorch or XProf gives to a Python call: `train.py(82): step`, `nn.Module: Linear_3`,
/// `<built-in function hash>` or `$train.py:82 step`. Nothing for any other name.
std::optional<PythonFrame> parsePythonFrame(std::string_view name);

/// Replacement lanes for each track that Python frames make tall: a few lanes of frames, and below them all other
/// slices.
std::map<TrackId, std::vector<Lane>> lanesWithFoldedFrames(const Source& source);

} // namespace kernlane
