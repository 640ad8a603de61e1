#pragma once

#include "model/table/kernel_labels.h"
#include "model/table/table.h"

namespace kernlane {

/// The least of 1, 2 or 5 times a power of ten that is at least `step`.
double roundStep(double step);
/// About `count` round numbers between `low` and `high`, for an axis.
std::vector<double> roundTicks(double low, double high, int count);
/// A name has the same colour in every run, and the colour is light enough for dark text.
std::uint32_t rgbOfName(std::string_view name);

/// The unit in which a table or a chart shows times up to `longest`, with at most four digits before the point.
TimeUnit unitOfFigures(Picoseconds longest);
/// A time in a table or a chart: three significant digits, or four before the point, and no unit.
std::string figureText(Picoseconds time, const TimeUnit& unit);

/// "+7.2%" or "new", with a ▶ where a lasting change begins. A change that is not real has no percentage.
std::string changeLabel(const CellChange& change);

/// How a Table is shown to people, in the terminal and in the window: one unit per column, grouped digits, short kernel
/// names, and no control characters. The constructor reads the whole table.
class DisplayFormat {
public:
    /// Text other than kernel names and paths is cut to `textWidth` characters.
    DisplayFormat(const Table& table, std::size_t textWidth);

    /// With the unit: "Total (µs)".
    [[nodiscard]] const std::string& heading(std::size_t column) const { return m_columns[column].heading; }
    [[nodiscard]] std::string text(std::size_t column, const Cell& cell) const;
    /// The cell with its indent, and with the change that its column gives it. `table` is the constructor's.
    [[nodiscard]] std::string textOfRow(const Table& table, std::size_t row, std::size_t column) const;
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
