#pragma once

#include "parsers/format.h"

/// The files of AMD's profilers that list no launches, or list them in a form that is not read.
namespace kernlane::rocprof {

bool isRocprofSideFile(std::string_view path);

/// Throws the InputError for a file that has hardware counters but no launches.
[[noreturn]] void refuseCountersAlone();

/// Each throws InputError, with what to open or record instead, if it recognises the file.
void explainOtherFile(std::string_view path, PeekStream& in);
void explainOtherDatabase(DatabaseFile& file);

} // namespace kernlane::rocprof
