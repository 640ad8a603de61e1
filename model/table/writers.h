#pragma once

#include "model/table/table.h"

#include <ostream>

namespace kernlane {

enum class Colour : std::uint8_t { Off, On };

/// The exact value: a whole name, or a plain number with times in nanoseconds. The locale plays no part.
std::string exactText(const Cell& cell, ColumnType type = ColumnType::Number);

/// The cell as a JSON value, with the digits of `exactText`. An empty cell and an infinite number are null.
std::string jsonOfCell(const Cell& cell, ColumnType type);

/// Quotes the text if it holds the separator, a quote or a line break.
std::string quotedField(std::string_view text, char separator = ',');

/// Escapes the characters that Markdown or a code host would interpret.
std::string markdownText(std::string_view text);

/// RFC 4180. Text that a spreadsheet would run as a formula gets a leading apostrophe.
void writeCsv(std::ostream& out, const Table& table, const std::stop_token& stop = {});
/// Like CSV, but with tabs and plain line ends, which spreadsheets expect from the clipboard.
void writeTabSeparated(std::ostream& out, const Table& table, const std::stop_token& stop = {});
/// An array with an object for each row.
void writeJson(std::ostream& out, const Table& table);

/// For people: aligned, scaled and shortened, without the columns that are empty throughout.
void writeText(std::ostream& out, const Table& table, Colour colour);
void writeMarkdown(std::ostream& out, const Table& table);
/// Breaks the text into lines that fit a terminal, and escapes its control characters.
void writeParagraph(std::ostream& out, std::string_view text, std::string_view indent = {});

/// The input of flame graph tools, from the columns `path` and `self_ns`: a line for each row that has self time.
void writeFoldedStacks(std::ostream& out, const Table& table);

} // namespace kernlane
