#include "app/gui/runs/run_origin.h"

#include <QCryptographicHash>
#include <QFile>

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
    // A folder can have gained files, and an archive can hold runs that are not open, which only reading would show.
    const auto found = std::ranges::find(inputs, input, &RunInput::path);
    std::error_code ignored;
    return found != inputs.end() && found->members.empty() && std::filesystem::is_regular_file(input, ignored)
        && !hasChangedOnDisk();
}

void takeFingerprint(RunInput& input, const std::vector<std::filesystem::path>& files)
{
    constexpr qint64 sampledBytes = 65'536;
    QCryptographicHash hash(QCryptographicHash::Sha256);
    input.size = 0;
    for (const std::filesystem::path& path : files) {
        if (QFile file(path); file.open(QIODevice::ReadOnly)) {
            input.size += file.size();
            hash.addData(file.read(sampledBytes));
            file.seek(std::max(file.pos(), file.size() - sampledBytes));
            hash.addData(file.read(sampledBytes));
        }
    }
    input.fingerprint = hash.result().toHex().left(16).toStdString();
}

} // namespace kernlane
