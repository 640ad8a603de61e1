#pragma once

#include "parsers/format.h"

namespace kernlane {

// For a file that no format recognises.

inline constexpr std::string_view copyAgain = "Copy or record it again.";
inline constexpr std::string_view unknownFormat = "not a trace in a known format";

/// Whether it has nothing but white space, and no fault that would explain that.
bool isBlank(PeekStream& in);

/// Throws InputError if more can be said of the file than that its format is unknown.
void explainUnknownFile(std::string_view name, PeekStream& in);

/// The same for an SQLite database that no reader takes.
void explainUnknownDatabase(const DatabaseFile& file);

/// The message for a trace that begins too far down in its file to be read, if it is one. Only peeks.
std::optional<std::string> limitPassedByTitle(PeekStream& in);

/// Whether it is text, and not in UTF-8. Only peeks.
bool isTextInOtherEncoding(PeekStream& in);

/// Passes over the few lines that a person or a logger may have put above a file's JSON. Returns the format of what
/// follows them, if that is known.
const Format* formatBelowTitle(PeekStream& in, Diagnostics& diagnostics);

/// Sentences for the user.
std::string supportedFormats();

} // namespace kernlane
