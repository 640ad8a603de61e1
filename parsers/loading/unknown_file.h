#pragma once

#include "parsers/format.h"

namespace kernlane {

// Identifies the files that no format recognises. Only `formatAfterPreamble` consumes any of the stream.

inline constexpr std::string_view copyAgain = "Copy or record it again.";

/// Whether macOS or Windows added the file to a folder or archive, or a killed kernlane left it as a temporary file.
bool isClutter(std::string_view path);

/// Whether a profiler writes this file beside its trace, so that skipping the file loses nothing.
bool isSideFileOfProfiler(std::string_view path);

/// Whether the file is a table, report or workspace that kernlane wrote.
bool isOwnOutput(PeekStream& in);

/// Whether the file holds only white space, and no read error explains that.
bool isBlank(PeekStream& in);

/// Whether the file is text in an encoding other than UTF-8.
bool isTextInOtherEncoding(PeekStream& in);

/// Each throws InputError if it has a more specific message than "unknown format".
void explainUnknownFile(std::string_view name, PeekStream& in);
void explainUnknownDatabase(const DatabaseFile& file);

/// Returns an error message if the file has a trace that starts too far down to be read.
std::optional<std::string> longPreambleError(PeekStream& in);

/// Skips the few lines that a person or a logger may have put above the JSON. Returns the JSON's format, or null.
const Format* formatAfterPreamble(PeekStream& in, Diagnostics& diagnostics);

/// A message that lists the formats that kernlane reads.
std::string supportedFormats();

} // namespace kernlane
