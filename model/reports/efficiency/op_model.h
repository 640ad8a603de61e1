#pragma once

#include "model/base/maybe.h"
#include "model/base/time.h"
#include "model/reports/efficiency/tensors.h"

#include <array>

namespace kernlane {

/// What one call of an op must do at the least.
struct Work {
    std::optional<double> flops;
    /// The traffic to and from the device's main memory.
    std::optional<double> bytes;
    /// Set if the FLOPs can bound the time, as in a matrix product. Other ops are judged by their bytes alone.
    std::optional<Precision> precision;
    /// "128×4096×1024", for a matrix product: M, K and N, after the batch if there is one.
    std::string size;
    /// What a reader should know about the figures.
    std::string_view remark;
    /// A copy to or from the host or a peer, whose link has no known peak.
    bool leavesDevice = false;

    auto operator<=>(const Work&) const = default;
};

/// What Tenstorrent's tt-perf-report reads from a row, beyond its tensors.
struct TenstorrentOp {
    /// Where input 0 lies: "DRAM interleaved".
    std::string layout;
    std::string fidelity;
    Maybe<std::int64_t> cores;
    Maybe<std::int64_t> workerCores;
    bool isMatmul = false;
    bool isDramSharded = false;
    /// Advice on the program config, for a matmul that reaches neither limit.
    std::string_view configAdvice;
    bool hasProgramConfig = false;
    /// The fidelity that the types need.
    Precision fittingFidelity = Precision::Unknown;

    auto operator<=>(const TenstorrentOp&) const = default;
};

/// What all calls of an op with equal arguments have in common.
struct OpModel {
    std::string op;
    std::string shape;
    std::string dtype;
    /// A clause that says why there are no figures. Empty if there are.
    std::string whyNot;
    Work work;
    std::optional<TenstorrentOp> tenstorrent;

    auto operator<=>(const OpModel&) const = default;
};

/// The pipes of an Ascend core.
inline constexpr std::array<std::string_view, 7> pipeNames{
    "cube", "vector", "scalar", "mte1", "mte2", "mte3", "fixpipe"};

/// What a file measured for one launch, beyond its duration.
struct LaunchReadings {
    /// Tenstorrent's op-to-op latency.
    Maybe<Picoseconds> gap;
    /// The share of the time in which each pipe is busy, from 0 to 1.
    std::array<std::optional<float>, pipeNames.size()> pipes;
};

/// "4×128×64×32". A batch of 1 is left out.
std::string matmulSizeText(double batch, double m, double k, double n);

} // namespace kernlane
