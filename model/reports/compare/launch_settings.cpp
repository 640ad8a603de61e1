#include "model/reports/compare/launch_settings.h"

#include "model/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

using SettingValues = std::set<std::string_view>;
/// By the setting's column name.
using Settings = std::map<std::string_view, SettingValues>;

Settings settingsOf(const Trace& trace, const SelectedLaunches& launches)
{
    Settings settings;
    using Ids = std::tuple<std::uint32_t, StringId, StringId, decltype(Launch::vendorValues)>;
    std::optional<Ids> last;
    for (const SelectedLaunch& selected : launches) {
        const Launch& launch = trace.launch(selected.ref);
        // Most launches repeat the one before them.
        if (const Ids ids(selected.ref.source, launch.grid, launch.block, launch.vendorValues);
            std::exchange(last, ids) == ids) {
            continue;
        }
        const Source& source = trace.source(selected.ref.source);
        const auto add = [&](std::string_view name, StringId value) {
            if (value != StringId::Empty) {
                settings[name].insert(source.strings[value]);
            }
        };
        add("grid", launch.grid);
        add("block", launch.block);
        for (std::size_t column = 0; column < source.vendorColumns.size(); ++column) {
            if (source.vendorColumns[column].isLaunchSetting()) {
                add(source.vendorColumns[column].name, launch.vendorValues.at(column));
            }
        }
    }
    return settings;
}

/// The values that the other side lacks, or all values if it lacks none.
std::string ownValuesText(const SettingValues& values, const SettingValues& others)
{
    constexpr std::size_t shown = 2;
    std::vector<std::string_view> own;
    std::ranges::set_difference(values, others, std::back_inserter(own));
    if (own.empty() || std::ranges::includes(values, others)) {
        own.assign(values.begin(), values.end());
    }
    std::ranges::sort(own, naturallyBefore);
    return fmt::format("{}{}", fmt::join(std::span(own).first(std::min(shown, own.size())), " or "),
        own.size() > shown ? fmt::format(" or {} more", own.size() - shown) : "");
}

} // namespace

std::string changedSettingsOf(const Comparison& comparison, const ComparisonRow& row)
{
    // Other kernels on other hardware differ in every setting, and vendors do not count a grid alike.
    const std::string& modelOfA = comparison.base.trace().source(row.base.launches.front().ref.source).deviceModel;
    const std::string& modelOfB
        = comparison.candidate.trace().source(row.candidate.launches.front().ref.source).deviceModel;
    if (row.base.kernels != row.candidate.kernels && !modelOfA.empty() && !modelOfB.empty() && modelOfA != modelOfB) {
        return {};
    }
    const Settings before = settingsOf(comparison.base.trace(), row.base.launches);
    const Settings after = settingsOf(comparison.candidate.trace(), row.candidate.launches);
    std::vector<std::string> changes;
    for (const auto& [name, values] : before) {
        if (const auto other = after.find(name); other != after.end() && other->second != values) {
            std::string words(name);
            std::ranges::replace(words, '_', ' ');
            changes.push_back(fmt::format(
                "{} {} → {}", words, ownValuesText(values, other->second), ownValuesText(other->second, values)));
        }
    }
    return fmt::format("{}", fmt::join(changes, "; "));
}

} // namespace kernlane
