#include "model/table/writers.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/table/display_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace kernlane {
namespace {

constexpr std::size_t terminalTextWidth = 48;

std::string delimitedField(const Cell& cell, ColumnType type, char separator)
{
    std::string text = exactText(cell, type);
    if (!std::holds_alternative<std::string_view>(cell)) {
        return text;
    }
    if (text.find_first_of("=+-@\t\r") == 0) {
        text.insert(0, 1, '\'');
    }
    return quotedField(text, separator);
}

void writeDelimited(
    std::ostream& out, const Table& table, char separator, std::string_view lineEnd, const std::stop_token& stop)
{
    std::vector<std::string> fields(table.columns.size());
    const auto writeLine = [&](const auto& fieldOf) {
        std::ranges::transform(table.columns, fields.begin(), fieldOf);
        out << fmt::format("{}{}", fmt::join(fields, std::string_view(&separator, 1)), lineEnd);
    };
    writeLine([&](const Column& column) { return delimitedField(column.name, ColumnType::Text, separator); });
    for (std::size_t row = 0; row < table.rowCount && out; ++row) {
        throwIfStopped(stop);
        writeLine([&](const Column& column) { return delimitedField(column.cell(row), column.type, separator); });
    }
}

/// The width in terminal columns. fmt pads by that width, so the padding that fmt adds reveals it.
std::size_t displayWidth(std::string_view text)
{
    const std::size_t padded = text.size();
    return padded - (fmt::formatted_size("{:<{}}", text, padded) - text.size());
}

/// Orange for worse and blue for better, which colour-blind readers can distinguish.
std::string_view changeColour(int trend)
{
    const std::string_view colour = trend > 0 ? "38;5;172" : "38;5;32";
    return trend != 0 ? colour : "";
}

} // namespace

std::string markdownText(std::string_view text)
{
    std::string escaped;
    for (const char c : printable(text)) {
        if (std::string_view("\\`*_[]<>|&~$@#!").find(c) != std::string_view::npos) {
            escaped += '\\';
        }
        escaped += c;
    }
    return escaped;
}

std::string exactText(const Cell& cell, ColumnType type)
{
    if (const auto* text = std::get_if<std::string_view>(&cell)) {
        return std::string(*text);
    }
    if (const auto* time = std::get_if<Picoseconds>(&cell)) {
        return exactText(*time, unitNs);
    }
    if (const auto* integer = std::get_if<std::int64_t>(&cell)) {
        return std::to_string(*integer);
    }
    const auto* real = std::get_if<double>(&cell);
    if (real == nullptr) {
        return {};
    }
    // A real of no known meaning gets SQLite's 15 digits.
    return type < ColumnType::Count ? fmt::format("{:.15g}", *real) : decimalText(*real, 6);
}

std::string jsonOfCell(const Cell& cell, ColumnType type)
{
    if (const auto* text = std::get_if<std::string_view>(&cell)) {
        // A JSON column of an edited export can hold any text.
        const bool isJson = text->find_first_of("{[") == 0 || *text == "true" || *text == "false";
        return type == ColumnType::Json && isJson ? std::string(*text) : jsonString(*text);
    }
    return isEmpty(cell) || !std::isfinite(numberIn(cell)) ? "null" : exactText(cell, type);
}

std::string quotedField(std::string_view text, char separator)
{
    if (text.find_first_of(std::string{separator, '"', '\r', '\n'}) == std::string::npos) {
        return std::string(text);
    }
    return fmt::format("\"{}\"", fmt::join(split(text, '"'), "\"\""));
}

void writeCsv(std::ostream& out, const Table& table, const std::stop_token& stop)
{
    writeDelimited(out, table, ',', "\r\n", stop);
}

void writeTabSeparated(std::ostream& out, const Table& table, const std::stop_token& stop)
{
    writeDelimited(out, table, '\t', "\n", stop);
}

void writeFoldedStacks(std::ostream& out, const Table& table)
{
    for (std::size_t row = 0; row < table.rowCount; ++row) {
        if (const double nanoseconds = numberIn(table.column("self_ns").cell(row)) / 1000; nanoseconds >= 0.5) {
            out << exactText(table.column("path").cell(row)) << fmt::format(" {:.0f}\n", nanoseconds);
        }
    }
}

void writeJson(std::ostream& out, const Table& table)
{
    out << '[';
    for (std::size_t row = 0; row < table.rowCount && out; ++row) {
        std::vector<std::string> members;
        members.reserve(table.columns.size());
        for (const Column& column : table.columns) {
            members.push_back(jsonString(column.name) + ": " + jsonOfCell(column.cell(row), column.type));
        }
        out << fmt::format("{}\n  {{{}}}", row > 0 ? "," : "", fmt::join(members, ", "));
    }
    out << (table.rowCount > 0 ? "\n]\n" : "]\n");
}

void writeText(std::ostream& out, const Table& table, Colour colour)
{
    const DisplayFormat format(table, terminalTextWidth);
    const std::vector<std::size_t> shown = format.filledColumns();
    std::vector<std::size_t> widths(table.columns.size());
    for (const std::size_t column : shown) {
        widths[column] = displayWidth(format.heading(column));
        // Arguments are long and come last, where they need no padding.
        for (std::size_t row = 0; table.columns[column].type != ColumnType::Json && row < table.rowCount; ++row) {
            widths[column] = std::max(widths[column], displayWidth(format.textOfRow(table, row, column)));
        }
    }

    std::string line;
    const auto addCell = [&](std::size_t column, const std::string& text, std::string_view style) {
        const std::string padding(widths[column] - std::min(widths[column], displayWidth(text)), ' ');
        const std::string styled
            = colour == Colour::On && !style.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : text;
        line += table.columns[column].isNumeric() ? padding + styled : styled + padding;
        line += "  ";
    };
    const auto endLine = [&] {
        out << std::string_view(line).substr(0, line.find_last_not_of(' ') + 1) << '\n';
        line.clear();
    };
    for (const std::size_t column : shown) {
        addCell(column, format.heading(column), "1");
    }
    endLine();
    for (std::size_t row = 0; row < table.rowCount && out; ++row) {
        for (const std::size_t column : shown) {
            addCell(column, format.textOfRow(table, row, column),
                changeColour(realTrendOf(table, row, table.columns[column])));
        }
        endLine();
    }
}

void writeParagraph(std::ostream& out, std::string_view text, std::string_view indent)
{
    constexpr std::size_t width = 100;
    std::string line;
    for (const std::string shown = printable(text); const std::string_view word : split(shown, ' ')) {
        if (!line.empty() && indent.size() + displayWidth(line) + displayWidth(word) >= width) {
            out << indent << std::exchange(line, {}) << '\n';
        }
        line.append(line.empty() ? "" : " ").append(word);
    }
    out << indent << line << '\n';
}

void writeMarkdown(std::ostream& out, const Table& table)
{
    const DisplayFormat format(table, terminalTextWidth);
    const std::vector<std::size_t> shown = format.filledColumns();
    const auto writeLine = [&](const auto& textOf) {
        for (const std::size_t column : shown) {
            out << "| " << textOf(column) << ' ';
        }
        out << "|\n";
    };
    writeLine([&](std::size_t column) { return markdownText(format.heading(column)); });
    writeLine([&](std::size_t column) { return table.columns[column].isNumeric() ? "--:" : ":--"; });
    for (std::size_t row = 0; row < table.rowCount && out; ++row) {
        writeLine([&](std::size_t column) { return markdownText(format.textOfRow(table, row, column)); });
    }
}

} // namespace kernlane
