#pragma once

#include "model/reports/efficiency/tensors.h"
#include "model/trace/source.h"

namespace kernlane {

/// The dense peak rates of one device, as a section of a peaks file gives them.
struct DevicePeaks {
    std::string name;
    /// The names under which profilers record the device.
    std::vector<std::string> recordedNames;
    std::optional<double> gigabytesPerSecond;
    /// For a Tenstorrent chip, these are of one core.
    std::map<Precision, double> teraflops;
    /// Tenstorrent's worker cores, or the compute units of a whole GPU.
    std::optional<double> cores;
    /// With `cores`, these identify a GPU whose name is not recorded.
    std::string capability;
    std::optional<double> memoryGibibytes;
    std::string source;

    /// `usedCores` matters only for a fidelity, and defaults to `cores`.
    [[nodiscard]] std::optional<double> teraflopsAt(Precision precision, Maybe<std::int64_t> usedCores = {}) const;
};

/// Throws UsageError, which names `origin` and the line.
std::vector<DevicePeaks> parsePeaks(std::string_view text, std::string_view origin);
const std::vector<DevicePeaks>& builtInPeaks();

/// The user's say in which peaks apply.
struct PeakChoices {
    /// These come before the built-in devices. If there is only one, it applies whatever the device's name.
    std::vector<DevicePeaks> own;
    /// Replaces the recorded device, unless it is empty.
    std::string deviceModel;
    /// For a Tenstorrent file that records no device.
    std::string architecture;
};

/// Nothing if the device is unknown. A notice says so, and another says if the device was not taken by its name. Throws
/// UsageError if the choices name an unknown device.
std::optional<DevicePeaks> peaksOf(const Source& source, const PeakChoices& choices, Diagnostics& notices);

} // namespace kernlane
