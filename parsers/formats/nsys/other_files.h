#pragma once

#include "parsers/format.h"

/// The files of Nsight Systems that are not read.
namespace kernlane::nsys {

bool isNsightSideFile(std::string_view path);

/// Throws InputError, with the command that makes an export, if it knows the file.
void explainOtherFile(std::string_view path, PeekStream& in);

} // namespace kernlane::nsys
