#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/files/settings_text.h"
#include "model/reports/efficiency/peaks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace kernlane {
namespace {

constexpr std::string_view peaksExample = "A device reads [My GPU], and then lines such as bf16 = 312 and gb_s = 1555";

double peakIn(std::string_view key, std::string_view text)
{
    // The bounds catch a figure in FLOP/s or bytes a second.
    const double value = parseReal(text).value_or(0);
    if (std::isnan(value) || value < 1e-3 || value > 1e6) {
        throw UsageError(
            fmt::format("{} takes a number from 0.001 to 1000000, with a point and no unit, and not \"{}\". "
                        "Rates are in TFLOP/s and GB/s.",
                key, elided(text, 40)));
    }
    return value;
}

void setPeakKey(DevicePeaks& device, const std::string& key, std::string_view value)
{
    static const std::map<std::string, std::optional<double> DevicePeaks::*> numbers{
        {"gb_s", &DevicePeaks::gigabytesPerSecond}, {"cores", &DevicePeaks::cores},
        {"memory_gib", &DevicePeaks::memoryGibibytes}};
    if (const Precision precision = precisionNamed(key); precision != Precision::Unknown) {
        device.teraflops[precision] = peakIn(key, value);
    } else if (numbers.contains(key)) {
        device.*numbers.at(key) = peakIn(key, value);
    } else if (key == "names") {
        std::ranges::transform(split(value, ','), std::back_inserter(device.recordedNames),
            [](std::string_view name) { return std::string(trimmed(name)); });
    } else if (key == "source" || key == "capability") {
        (key == "source" ? device.source : device.capability) = value;
    } else {
        throw UsageError(fmt::format("\"{}\" is not a key. The keys are gb_s, fp64, fp32, tf32, fp16, bf16, fp8, fp4, "
                                     "int8, hifi4, hifi2, lofi, cores, names, capability, memory_gib and source.",
            elided(key, 40)));
    }
}

} // namespace

std::vector<DevicePeaks> parsePeaks(std::string_view text, std::string_view origin)
{
    std::vector<DevicePeaks> devices;
    std::set<std::string> names;
    std::set<std::string> keys;
    readSettingsLines(text, origin, [&](std::string_view line) {
        line = trimmed(line.substr(0, line.starts_with(';') ? 0 : line.find(" #")));
        const std::size_t equals = line.find_first_of("=:");
        if (line.size() > 2 && line.starts_with('[') && line.ends_with(']')) {
            devices.push_back({std::string(trimmed(line.substr(1, line.size() - 2)))});
            keys.clear();
            if (!names.insert(lowered(devices.back().name)).second) {
                throw UsageError("this device is listed twice. Remove one of its sections.");
            }
        } else if (equals != std::string_view::npos && !devices.empty()) {
            const std::string key = lowered(trimmed(line.substr(0, equals)));
            setPeakKey(devices.back(), key, trimmed(line.substr(equals + 1)));
            if (!keys.insert(key).second) {
                throw UsageError(fmt::format("{} is given twice for this device. Remove one.", key));
            }
        } else if (!line.empty()) {
            throw UsageError(fmt::format("the line is {}. {}.",
                devices.empty() ? "not a device's name in brackets" : "not KEY = VALUE", peaksExample));
        }
    });
    const auto lacksPeaks = [](const DevicePeaks& each) { return each.teraflops.empty() && !each.gigabytesPerSecond; };
    if (const auto empty = std::ranges::find_if(devices, lacksPeaks); devices.empty() || empty != devices.end()) {
        throw UsageError(fmt::format("{}: {} has no peak. {}.", origin,
            devices.empty() ? "the file" : fmt::format("[{}]", elided(empty->name, 40)), peaksExample));
    }
    return devices;
}

} // namespace kernlane
