#pragma once

#include <initializer_list>
#include <string_view>

namespace kernlane {

/// False for a member of an archive.
bool isFileOnDisk(std::string_view path);

/// Whether a file on disk, compressed or not, is named like `path` with one of `endings` as its extension.
bool hasSiblingFile(std::string_view path, std::initializer_list<std::string_view> endings);

} // namespace kernlane
