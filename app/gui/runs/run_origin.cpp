#include "app/gui/runs/run_origin.h"

#include <algorithm>

namespace kernlane {

bool RunOrigin::hasChangedOnDisk() const
{
    return std::ranges::any_of(filesRead, [](const auto& file) {
        std::error_code error;
        return std::filesystem::last_write_time(file.first, error) != file.second && !error;
    });
}

bool RunOrigin::isCurrentCopyOf(const std::filesystem::path& input) const
{
    // Only reading could show whether a folder has gained files, or an archive holds runs that are not open.
    const auto found = std::ranges::find(inputs, input, &RunInput::path);
    std::error_code ignored;
    return found != inputs.end() && found->members.empty() && std::filesystem::is_regular_file(input, ignored)
        && !hasChangedOnDisk();
}

} // namespace kernlane
