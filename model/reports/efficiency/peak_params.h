#pragma once

#include "model/reports/efficiency/peaks.h"
#include "model/reports/params.h"

namespace kernlane {

std::vector<std::string> builtInDeviceNames();

inline constexpr Param deviceModelParam{.name = "device-model",
    .help = "Use the peaks of this device, whatever the trace records",
    .label = "Device",
    .valueName = "NAME",
    .suggestions = builtInDeviceNames};
inline constexpr Param peaksParam{.name = "peaks",
    .type = Param::Type::File,
    .help = "Read peak rates from this file",
    .label = "Peaks",
    .valueName = "FILE"};
inline constexpr Param architectureParam{.name = "arch",
    .help = "For a Tenstorrent file that does not name its architecture: wormhole, blackhole, bh20 or n1",
    .valueName = "NAME"};
inline constexpr std::array peakParams{deviceModelParam, peaksParam, architectureParam};

/// Reads the file that the parameters name. Throws UsageError.
PeakChoices peakChoicesOf(const Params& params);

} // namespace kernlane
