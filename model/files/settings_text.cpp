#include "model/files/settings_text.h"

#include "model/base/errors.h"
#include "model/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

namespace kernlane {

std::string readSettingsFile(const std::filesystem::path& path, std::string_view name)
{
    constexpr std::size_t longest = 1U << 20U;
    std::ifstream file(path, std::ios::binary);
    std::string text(longest + 1, '\0');
    file.read(text.data(), std::ssize(text));
    text.resize(static_cast<std::size_t>(file.gcount()));
    if (text.size() > longest || !file.eof()) {
        throw UsageError(fmt::format("{0}: the {1} file {2}. Check the name after --{1}.", validUtf8(path.string()),
            name, text.size() > longest ? "is larger than 1 MiB, which is the limit" : "cannot be read"));
    }
    return text;
}

void readSettingsLines(
    std::string_view text, std::string_view origin, const std::function<void(std::string_view line)>& read)
{
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    std::string lines(text.substr(text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0));
    if (!contains(lines, "\n")) {
        std::ranges::replace(lines, '\r', '\n');
    }
    for (std::size_t number = 0; const std::string_view written : split(lines, '\n')) {
        ++number;
        const std::string_view line = trimmed(written);
        if (line.empty() || line.starts_with('#')) {
            continue;
        }
        try {
            if (validUtf8(line) != line || line.find('\0') != std::string_view::npos) {
                throw UsageError("the text is not UTF-8. Save the file as UTF-8.");
            }
            read(line);
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("{}:{}: {}", origin, number, error.what()));
        }
    }
}

} // namespace kernlane
