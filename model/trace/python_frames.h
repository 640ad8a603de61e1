#pragma once

#include "model/trace/source.h"

namespace kernlane {

struct PythonFrame {
    std::string_view function;
    /// Empty for a built-in function or a module's call.
    std::string_view file;
    std::string_view line;
    /// The class of a built-in method.
    std::string_view owner;

    /// "step · train.py:82" or "Tensor.to". The function comes first, because a label is cut at its end.
    [[nodiscard]] std::string label() const;
};

/// Reads the name that PyTorch or XProf gives to a Python call: `train.py(82): step`, `nn.Module: Linear_3`,
/// `<built-in function hash>` or `$train.py:82 step`. Nothing for any other name.
std::optional<PythonFrame> parsePythonFrame(std::string_view name);

bool holdsOnlyFrames(const Source& source, const Track& track);

/// Replacement lanes for each track that Python frames make tall: a few lanes of frames, and below them all other
/// slices.
std::map<TrackId, std::vector<Lane>> lanesWithFoldedFrames(const Source& source);

} // namespace kernlane
