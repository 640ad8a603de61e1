#include "model/share/html_plots.h"

#include "model/base/text.h"
#include "model/table/display_format.h"

#include <fmt/format.h>

#include <cmath>

namespace kernlane {
namespace {

constexpr double plotWidth = 860;
constexpr double plotHeight = 280;
constexpr double plotLeft = 64;
constexpr double plotRight = plotWidth - 20;
constexpr double plotTop = 14;
constexpr double plotBottom = plotHeight - 38;

double fractionAlong(const PlotAxis& axis, double value)
{
    const auto scaled = [&](double each) { return axis.isLogarithmic ? std::log10(each) : each; };
    const double fraction = (scaled(value) - scaled(axis.low)) / (scaled(axis.high) - scaled(axis.low));
    return std::isnan(fraction) ? 0 : std::clamp(fraction, 0.0, 1.0);
}

std::vector<double> ticksOf(const PlotAxis& axis)
{
    if (!axis.isLogarithmic) {
        return roundTicks(axis.low, axis.high, 5);
    }
    std::vector<double> ticks;
    const auto power = [](double value) { return std::clamp(std::log10(value), -30.0, 30.0); };
    const auto last = static_cast<int>(std::floor(power(axis.high)));
    const auto first = static_cast<int>(std::ceil(power(axis.low)));
    for (int exponent = first; exponent <= last; exponent += 1 + (last - first) / 8) {
        ticks.push_back(std::pow(10, exponent));
    }
    if (ticks.size() < 2) {
        ticks = roundTicks(axis.low, axis.high, 4);
        std::erase_if(ticks, [&](double tick) { return tick < axis.low || tick > axis.high; });
    }
    return ticks;
}

std::string tickText(double value)
{
    constexpr std::array<std::string_view, 5> prefixes{"", " k", " M", " G", " T"};
    std::size_t prefix = 0;
    for (const bool isLarge = value >= 1e4; isLarge && value >= 1000 && prefix + 1 < prefixes.size(); ++prefix) {
        value /= 1000;
    }
    if (value > 0 && value < 1e-4) {
        return fmt::format("{:.0e}", value);
    }
    return withThousands(decimalText(value, 6)) + std::string(prefixes.at(prefix));
}

} // namespace

std::string htmlLegend(std::span<const PlotPart> parts)
{
    std::string html;
    for (const PlotPart& part : parts) {
        html += part.name.empty()
            ? ""
            : fmt::format(R"x(<span><i style="background:var(--{})"></i>{}</span>)x", part.colour, part.name);
    }
    return html.empty() ? html : R"(<div class="legend">)" + html + "</div>";
}

std::string htmlBars(const HtmlWriter& html, std::span<const PlotPart> parts, std::span<const HtmlBar> bars)
{
    TimeRange extent;
    std::vector<PlotPart> legend(parts.size());
    for (const HtmlBar& bar : bars) {
        Picoseconds end = bar.start;
        for (std::size_t part = 0; part < bar.lengths.size(); ++part) {
            end = checkedSum(end, bar.lengths[part]);
            legend[part] = bar.lengths[part] > Picoseconds::zero() ? parts[part] : legend[part];
        }
        extent = {std::min(extent.begin, bar.start), std::max(extent.end, end)};
    }
    if (extent.length() == Picoseconds::zero()) {
        return {};
    }
    const auto percent = [&](Picoseconds length) { return percentOf(length, extent.length()).value_or(0); };
    std::string rows;
    for (const HtmlBar& bar : bars) {
        rows += fmt::format(R"(<span>{}</span><div><i style="width:{:.2f}%"></i>)", html.text(bar.label, 90),
            percent(bar.start - extent.begin));
        for (std::size_t part = 0; part < bar.lengths.size(); ++part) {
            rows += bar.lengths[part] <= Picoseconds::zero()
                ? ""
                : fmt::format(R"x(<i title="{} {}" style="width:{:.2f}%;background:var(--{})"></i>)x", parts[part].name,
                      durationText(bar.lengths[part]), percent(bar.lengths[part]), parts[part].colour);
        }
        rows += fmt::format("</div><span class=\"n\">{}</span>\n", html.text(bar.value));
    }
    return htmlLegend(legend) + R"(<div class="bars">)" + rows + "</div>\n";
}

SvgPlot::SvgPlot(PlotAxis across, PlotAxis up)
    : m_across(std::move(across))
    , m_up(std::move(up))
{
    for (PlotAxis* axis : {&m_across, &m_up}) {
        axis->high = axis->high > axis->low ? axis->high : axis->low + 1;
    }
    for (const double tick : ticksOf(m_across)) {
        addLine({{{tick, m_up.low}, {tick, m_up.high}}}, "line");
        m_marks += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", place(tick, 0).first,
            plotBottom + 15, tickText(tick));
    }
    for (const double tick : ticksOf(m_up)) {
        addLine({{{m_across.low, tick}, {m_across.high, tick}}}, "line");
        m_marks += fmt::format(R"(<text x="{}" y="{:.1f}" text-anchor="end">{}</text>)", plotLeft - 6,
            place(0, tick).second + 4, tickText(tick));
    }
}

std::pair<double, double> SvgPlot::place(double x, double y) const
{
    return {std::lerp(plotLeft, plotRight, fractionAlong(m_across, x)),
        std::lerp(plotBottom, plotTop, fractionAlong(m_up, y))};
}

void SvgPlot::addPoint(double x, double y, double radius, std::string_view colour, std::string_view toolTip)
{
    const auto [across, down] = place(x, y);
    m_marks += fmt::format(
        R"x(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" fill-opacity=".6" style="fill:var(--{})"><title>{}</title></circle>)x",
        across, down, radius, colour, toolTip);
}

void SvgPlot::addLine(std::span<const std::pair<double, double>> points, std::string_view colour)
{
    m_marks += fmt::format(R"x(<polyline fill="none" stroke-width="1.3" style="stroke:var(--{})" points=")x", colour);
    for (const auto& [x, y] : points) {
        const auto [across, down] = place(x, y);
        m_marks += fmt::format("{:.1f},{:.1f} ", across, down);
    }
    m_marks += "\"/>\n";
}

void SvgPlot::addLabel(double x, double y, std::string_view label)
{
    const auto [across, down] = place(x, y);
    m_marks += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="end">{}</text>)", across, down - 3, label);
}

std::string SvgPlot::svg() const
{
    return fmt::format(
        R"x(<svg viewBox="0 0 {} {}" role="img" aria-label="{} against {}">{}<text x="{}" y="{}" text-anchor="middle">{}</text>)x"
        R"x(<text transform="translate(12 {}) rotate(-90)" text-anchor="middle">{}</text></svg>)x",
        plotWidth, plotHeight, m_up.title, m_across.title, m_marks, (plotLeft + plotRight) / 2, plotHeight - 4,
        m_across.title, (plotTop + plotBottom) / 2, m_up.title);
}

} // namespace kernlane
