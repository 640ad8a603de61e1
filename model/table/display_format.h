#pragma once

#include "model/table/kernel_labels.h"
#include "model/table/table.h"

namespace kernlane {

/// The unit in which a table or a chart shows times up to `longest`, with at most four digits before the point.
TimeUnit unitOfFigures(Picoseconds longest);
/// A time in a table or a chart: three significant digits, or four before the point, and no unit.
std::string figureText(Picoseconds time, const TimeUnit& unit);

/// How a Table is shown to people, in the terminal and in the window: one unit per column, grouped digits, short kernel
/// names, and no control characters. The constructor reads the whole table.
class DisplayFormat {
public:
    /// Text other than kernel names and paths is cut to `textWidth` characters.
    DisplayFormat(const Table& table, std::size_t textWidth);

    /// With the unit: "Total (µs)".
    [[nodiscard]] const std::string& heading(std::size_t column) const { return m_columns[column].heading; }
    [[nodiscard]] std::string text(std::size_t column, const Cell& cell) const;
    /// Nothing unless the column holds times.
    [[nodiscard]] std::optional<TimeUnit> unit(std::size_t column) const;
    /// The columns that have a value in some row; all of them if there are no rows.
    [[nodiscard]] std::vector<std::size_t> filledColumns() const;
    /// As wide as any time or percentage in the column; empty for other columns.
    [[nodiscard]] std::string widestNumber(std::size_t column) const;
    /// The cell divided by the largest magnitude in its column, from -1 to 1: the length of a bar.
    [[nodiscard]] double fraction(std::size_t column, const Cell& cell) const;

private:
    struct ColumnFormat {
        ColumnType type = ColumnType::Text;
        std::string heading;
        std::map<std::string, std::string, std::less<>> labels;
        bool isFilled = false;
        double largest = 0;
        TimeUnit unit = unitUs;
    };

    static ColumnFormat survey(const Column& column, std::size_t rowCount);
    void chooseUnits();
    [[nodiscard]] std::string labelOf(const ColumnFormat& format, std::string_view text) const;

    std::vector<ColumnFormat> m_columns;
    KernelLabels m_labels;
    std::size_t m_textWidth = 0;
};

} // namespace kernlane
