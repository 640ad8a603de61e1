#pragma once

#include "parsers/format.h"

/// The rules that span rocprof's files: it writes one for each process and each output format.
namespace kernlane::rocprof {

/// Whether both hold the same launches, and `source` is the one to keep.
bool isRicherCopy(const Source& source, const Source& other);

/// Databases or JSON files of one folder whose processes ran at the same time become the ranks of one recording.
void rankProcessFiles(std::span<Source* const> sources, std::span<const std::string> otherFiles);

} // namespace kernlane::rocprof
