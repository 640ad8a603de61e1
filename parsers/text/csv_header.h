#pragma once

#include "model/base/diagnostics.h"
#include "parsers/io/byte_stream.h"
#include "parsers/text/csv_syntax.h"

#include <initializer_list>
#include <optional>

namespace kernlane {

using CsvColumn = std::optional<std::size_t>;

/// The row that names a CSV file's columns.
class CsvHeader {
public:
    using Test = bool (*)(const CsvHeader&);

    /// The first row near the top that passes `test` with a comma, semicolon, tab or bar between its cells. Titles
    /// and empty rows may stand above it. Nothing is consumed.
    static std::optional<CsvHeader> find(PeekStream& in, Test test);

    /// Like `find`, for a file that is known to have such a row.
    static CsvHeader recognised(PeekStream& in, Test test);

    /// The first of these columns that exists. Letter case, spaces and underscores do not matter.
    [[nodiscard]] CsvColumn column(std::initializer_list<std::string_view> names) const;
    [[nodiscard]] bool has(std::string_view name) const { return column({name}).has_value(); }
    /// Throws InputError if there is no such column.
    [[nodiscard]] std::size_t require(std::string_view name, std::string_view advice) const;

    [[nodiscard]] const std::vector<std::string>& names() const { return m_names; }
    [[nodiscard]] CsvDialect dialect() const { return m_dialect; }
    /// The lines and bytes up to the first row of data.
    [[nodiscard]] std::size_t lineCount() const { return m_lineCount; }
    [[nodiscard]] std::size_t byteCount() const { return m_byteCount; }

private:
    std::vector<std::string> m_names;
    std::vector<std::string> m_keys;
    CsvDialect m_dialect;
    std::size_t m_lineCount = 0;
    std::size_t m_byteCount = 0;
};

} // namespace kernlane
