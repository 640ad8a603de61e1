#include "model/reports/efficiency/peak_params.h"

#include "model/base/text.h"
#include "model/files/settings_text.h"

namespace kernlane {

std::vector<std::string> builtInDeviceNames()
{
    std::vector<std::string> names;
    std::ranges::transform(builtInPeaks(), std::back_inserter(names), &DevicePeaks::name);
    return names;
}

PeakChoices peakChoicesOf(const Params& params)
{
    PeakChoices choices{.deviceModel = params.text(deviceModelParam).value_or(""),
        .architecture = params.text(architectureParam).value_or("")};
    if (const std::optional<std::string> path = params.text(peaksParam)) {
        choices.own = parsePeaks(readSettingsFile(*path, peaksParam.name), validUtf8(*path));
    }
    return choices;
}

} // namespace kernlane
