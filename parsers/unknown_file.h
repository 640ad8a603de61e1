#pragma once

#include "parsers/format.h"

namespace kernlane {

// For a file that no format recognises.

inline constexpr std::string_view copyAgain = "Copy or record it again.";

/// Throws InputError if more can be said of the file than that its format is unknown.
void explainUnknownFile(std::string_view name, PeekStream& in);

/// Passes over the few lines that a person or a logger may have put above a file's JSON. Returns the format of what
/// follows them, if that is known.
const Format* formatBelowTitle(PeekStream& in, Diagnostics& diagnostics);

/// Sentences for the user.
std::string supportedFormats();

} // namespace kernlane
