#pragma once

#include "model/reports/report.h"
#include "model/share/html_writer.h"

namespace kernlane {

// The charts of the shared page. Each takes the result of the report that it is named after, draws a bounded number of
// marks, and is empty if there is nothing to draw.

std::string waterfallChart(const HtmlWriter& html, const ReportResult& compare);
std::string stepsChart(const HtmlWriter& html, const ReportResult& steps);
std::string categoryChart(const HtmlWriter& html, const ReportResult& kernelsByCategory);
std::string pathChart(const HtmlWriter& html, const ReportResult& criticalPath);
std::string flameChart(const HtmlWriter& html, const ReportResult& tree);
std::string rooflineChart(const HtmlWriter& html, const ReportResult& efficiency);
/// Bandwidth against message size, and the waiting by rank.
std::string collectivesChart(const HtmlWriter& html, const ReportResult& collectives);
std::string memoryChart(const HtmlWriter& html, const ReportResult& memory);

} // namespace kernlane
