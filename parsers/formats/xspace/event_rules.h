#pragma once

#include "model/vendors/tpu/tpu_data.h"
#include "parsers/formats/xspace/wire.h"

/// What XSpace's names and stats mean.
namespace kernlane::xspace {

enum class PlaneKind : std::uint8_t { Gpu, Tpu, Host, Other };

struct PlaneRole {
    PlaneKind kind = PlaneKind::Other;
    /// SparseCore M of TPU N is device 1000 (M + 1) + N.
    std::int64_t device = 0;
};

enum class LineRole : std::uint8_t { Plain, Host, Stream, Ops, Modules, Steps, Llo };

/// What an event of a GPU's stream stands for. A `Graph` is a whole CUDA graph, whose kernels are not recorded.
enum class GpuWork : std::uint8_t { None, Kernel, Copy, Memset, Graph };

PlaneRole roleOfPlane(std::string_view name);
LineRole roleOfLine(PlaneKind plane, const Line& line);
std::optional<LloUnit> unitOfLine(std::string_view name);

/// An event's stats, which fall back to the stats of its metadata.
struct EventStats {
    const Stats& own;
    const Stats& shared;

    const StatValue& operator[](Stat stat) const { return own.has(stat) ? own[stat] : shared[stat]; }
};

std::string deviceModelOf(const Stats& plane);
/// The value of `key:value` among the words of `kernel_details`.
std::string_view kernelDetail(std::string_view details, std::string_view key);
/// The last part of JAX's "jit(f)/dot_general:" or TensorFlow's "model/dense/MatMul:MatMul".
std::optional<std::string_view> opTypeInPath(std::string_view path);
/// The kind of framework op that issued a launch, such as `dot_general` or `MatMul`; empty if unknown.
std::string_view frameworkOpOf(const EventStats& stats);
GpuWork gpuWorkOf(const EventStats& stats);
LaunchKind kindOfGpuKernel(std::string_view name);
bool namesCollective(std::string_view text);
/// `category` is the stat `hlo_category`.
LaunchKind kindOfTpuOp(std::string_view name, std::string_view opcode, std::string_view category);
Maybe<std::int64_t> stepNumberOf(const EventStats& stats, std::string_view name);

/// For an LLO event whose name is only a number, returns a name from its stats. Empty if `name` should be kept.
std::string betterLloName(std::string_view name, const EventStats& stats);
LloEvent lloEventOf(const EventStats& stats, StringPool& strings);

} // namespace kernlane::xspace
