#pragma once

#include "model/trace/source.h"

namespace kernlane {

/// The values of Source::format. Scripts see them, so they never change.
namespace formatNames {
inline constexpr std::string_view chromeJson = "chrome-json";
inline constexpr std::string_view tensorCastJson = "tensorcast-json";
inline constexpr std::string_view tritonNdjson = "triton-ndjson";
inline constexpr std::string_view ttXlaOpByOp = "tt-xla-op-by-op";
inline constexpr std::string_view ttOpsCsv = "tt-ops-csv";
inline constexpr std::string_view ascendKernelDetails = "ascend-kernel-details";
inline constexpr std::string_view ascendOpSummary = "ascend-op-summary";
inline constexpr std::string_view ascendTraceView = "ascend-trace-view";
inline constexpr std::string_view ascendSqlite = "ascend-sqlite";
inline constexpr std::string_view ascendMemory = "ascend-memory";
inline constexpr std::string_view xspace = "xspace";
inline constexpr std::string_view nsysSqlite = "nsys-sqlite";
inline constexpr std::string_view rocprofCsv = "rocprof-csv";
inline constexpr std::string_view rocprofLegacyCsv = "rocprof-legacy-csv";
inline constexpr std::string_view rocprofV2Csv = "rocprofv2-csv";
inline constexpr std::string_view rocprofJson = "rocprof-json";
inline constexpr std::string_view rocpd = "rocpd";
inline constexpr std::string_view perfetto = "perfetto";
inline constexpr std::string_view database = "kernlane-sqlite";
inline constexpr std::string_view launchFile = "kernlane-launches";
} // namespace formatNames

/// PyTorch writes Chrome's format, and a trimmed trace may have lost PyTorch's header.
bool isFromPyTorch(const Source& source);
/// What people call the Source's format: "PyTorch trace".
std::string_view formatTitle(const Source& source);

} // namespace kernlane
