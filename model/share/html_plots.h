#pragma once

#include "model/share/html_writer.h"

namespace kernlane {

/// `colour` names a variable of the style sheet.
struct PlotPart {
    std::string_view name;
    std::string_view colour;
};

struct HtmlBar {
    std::string label;
    std::string value;
    /// One for each part.
    std::vector<Picoseconds> lengths;
    Picoseconds start{};
};

/// Horizontal bars, each between its label and its value, under a legend of the named parts that occur.
std::string htmlBars(const HtmlWriter& html, std::span<const PlotPart> parts, std::span<const HtmlBar> bars);
std::string htmlLegend(std::span<const PlotPart> parts);

struct PlotAxis {
    std::string title;
    double low = 0;
    double high = 1;
    bool isLogarithmic = false;
};

/// Points and lines between two axes, as SVG. A position beyond an axis is drawn at its end.
class SvgPlot {
public:
    SvgPlot(PlotAxis across, PlotAxis up);

    /// `toolTip` and `label` are HTML.
    void addPoint(double x, double y, double radius, std::string_view colour, std::string_view toolTip);
    void addLine(std::span<const std::pair<double, double>> points, std::string_view colour);
    /// The label ends at the position, just above it.
    void addLabel(double x, double y, std::string_view label);
    [[nodiscard]] std::string svg() const;

private:
    [[nodiscard]] std::pair<double, double> place(double x, double y) const;

    PlotAxis m_across;
    PlotAxis m_up;
    std::string m_marks;
};

} // namespace kernlane
