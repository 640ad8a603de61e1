#include "model/share/html_report.h"

#include "model/base/text.h"
#include "model/reports/compare/output/comparison_text.h"
#include "model/reports/compare/output/verdict_text.h"
#include "model/reports/findings/findings.h"
#include "model/reports/steps/overview.h"
#include "model/share/html_charts.h"
#include "model/table/writers.h"
#include "model/trace/run_names.h"

#include <fmt/format.h>

namespace kernlane {
namespace {

constexpr std::size_t rowsShared = 12;

/// A report's part of the page.
struct Section {
    std::string_view report;
    std::string_view title;
    std::vector<std::string_view> flags;
    std::string (*chart)(const HtmlWriter&, const ReportResult&) = nullptr;
    /// In place of the report's brief columns. No table is shown if the report has none of them.
    std::vector<std::string> columns;
    std::optional<ReportResult> result;
};

std::vector<Section> sectionsOfPage()
{
    return {{"compare", "What changed", {}, waterfallChart,
                {"phase", "kernel", "op", "shape", "base_launches", "cand_launches", "base_ns", "cand_ns", "delta_ns",
                    "delta_pct", "verdict", "cause"}},
        {"findings", "What to look at first"},
        {"steps", "Steps", {}, stepsChart,
            {"recording", "step", "rank", "device", "phase", "batch", "tokens", "elapsed_ns", "busy_ns",
                "elapsed_idle_ns", "slowest_rank", "launches", "total_ns"}},
        {"kernels", "Categories", {"--by", "category"}, categoryChart, {""}},
        {"kernels", "Kernels", {}, nullptr,
            {"kernel", "launches", "total_ns", "share_pct", "mean_ns", "median_ns", "max_ns"}},
        {"efficiency", "Efficiency", {}, rooflineChart,
            {"op", "mkn", "shape", "calls", "total_ns", "headroom_ns", "efficiency_pct", "bound", "tflops", "gb_s"}},
        {"collectives", "Collectives", {}, collectivesChart},
        {"critical-path", "Critical path", {"--by", "kernel"}, pathChart}, {"tree", "Call tree", {}, flameChart, {""}},
        {"memory", "Memory", {"--by", "op"}, memoryChart}, {"ops", "Op tests"}, {"llo", "LLO instructions"},
        {"compilations", "Compilations"}};
}

void runSection(Section& section, const ReportInput& whole)
{
    const Report& report = *findReport(section.report);
    if ((report.runs == RunsTaken::Pair && !whole.baseline) || !report.whyNot(*whole.run->trace).empty()) {
        return;
    }
    ReportInput input = whole;
    input.audience = Audience::Screen;
    input.baseline = report.runs != RunsTaken::One ? whole.baseline : nullptr;
    input.params = parseFlags(report, section.flags);
    for (const Param& param : section.report == "findings" || section.report == "efficiency"
            ? findReport("findings")->params
            : std::span<const Param>()) {
        whole.params.isOn(param) ? input.params.set(param, whole.params.text(param).value_or("")) : void();
    }
    section.result = report.run(input);
}

std::string findingsHtml(const HtmlWriter& html, const ReportResult& result, const Overview& overview)
{
    const RankedFindings& findings = *std::any_cast<const RankedFindingsPtr&>(result.data);
    std::string body;
    for (std::size_t row = 0; const RankedFinding& finding : findings.rows) {
        const std::string gain = finding.gain
            ? fmt::format(R"(<big>{}</big><span class="muted">up to {}</span>)",
                  shareText(findings.percentOf(finding).value_or(0)), durationText(*finding.gain))
            : "";
        body += fmt::format(
            R"(<div class="finding"><div>{}</div><div><b>{}</b><p>{}.</p><p class="muted">{}.</p><code>{}</code></div></div>)",
            gain, html.text(finding.title), html.text(finding.text), html.text(finding.advice),
            html.text(exactText(result.table.column("command").cell(row++))));
    }
    std::vector<Finding> remarks = overview.findings;
    std::erase_if(remarks, std::mem_fn(&Finding::isAlsoRanked));
    return body + html.sentences(remarks);
}

std::string sectionHtml(
    const HtmlWriter& html, const Section& section, const ReportResult& result, const Overview& overview)
{
    const bool repeatsHeader = section.report == "steps" || section.report == "kernels";
    std::string body
        = repeatsHeader || result.summary.empty() ? "" : R"(<p class="lead">)" + html.text(result.summary) + ".</p>";
    if (section.report == "findings") {
        return body + findingsHtml(html, result, overview) + html.notices(result.notices.notices());
    }
    const std::string chart = section.chart != nullptr ? section.chart(html, result) : "";
    const std::vector<std::string>& columns = section.columns.empty() ? result.briefColumns : section.columns;
    const bool hasTable = columns != std::vector<std::string>{""} && result.table.rowCount > 0;
    if (chart.empty() && (!hasTable || section.report == "steps")) {
        return {};
    }
    body += (repeatsHeader ? "" : html.sentences(result.findings)) + chart;
    return body + (hasTable ? html.table(result.table, columns, rowsShared) : "")
        + html.notices(result.notices.notices());
}

std::string runLine(const HtmlWriter& html, std::string_view letter, const std::string& name, const Selection& run,
    const std::string& description)
{
    const std::string scope = shellLine(flagsOfScope(run.scope));
    return fmt::format(R"(<p class="muted">{}{}{}</p>)",
        letter.empty() ? "" : fmt::format("<b>{}</b> {} · ", letter, html.text(name, 120)), html.text(description),
        scope.empty() ? "" : " · scope " + html.text(scope));
}

/// The title and the header.
std::pair<std::string, std::string> headOfPage(
    const HtmlWriter& html, const ReportInput& input, const Section& compare, const Overview& overview)
{
    if (!compare.result) {
        const std::string title = html.text(input.run->trace->name(), 120);
        return {title,
            "<h1>" + title + "</h1>" + runLine(html, "", "", *input.run, overview.description)
                + html.keyFigures(overview.figures)};
    }
    const Comparison& comparison = *std::any_cast<const ComparisonPtr&>(compare.result->data);
    const VerdictSentence verdict = verdictSentenceOf(comparison);
    return {html.text(comparison.candidate.label + " against " + comparison.base.label, 200),
        fmt::format(R"(<h1>{}<span class="{}">{}</span>{}</h1>)", html.text(verdict.opening), trendClass(verdict.trend),
            html.text(verdict.change), html.text(verdict.rest))
            + runLine(
                html, "A", comparison.base.label, *input.baseline, overviewOf(input.baseline, input.stop).description)
            + runLine(html, "B", comparison.candidate.label, *input.run, overview.description) + R"(<p class="muted">)"
            + html.text(basisOf(comparison)) + ". After the comparison, the page is about B.</p>"
            + html.keyFigures(compare.result->keyFigures)};
}

} // namespace

std::string htmlReport(const ReportInput& input, std::vector<Notice> loadNotices)
{
    std::vector<Section> sections = sectionsOfPage();
    parallelFor(input.threads, sections.size(), [&](std::size_t index) { runSection(sections[index], input); });
    std::vector runs{input.baseline, input.run};
    std::erase(runs, nullptr);
    const HtmlWriter html(runs);
    const ReportResult steps = std::ranges::find(sections, "steps", &Section::report)->result.value_or(ReportResult());
    const Overview& overview = std::any_cast<const std::pair<Overview, TimeBreakdownPtr>&>(steps.data).first;

    std::string links;
    std::string body;
    for (std::size_t number = 0; const Section& section : sections) {
        if (const std::string content = section.result ? sectionHtml(html, section, *section.result, overview) : "";
            !content.empty()) {
            links += fmt::format(R"(<a href="#s{}">{}</a>)", ++number, section.title);
            body += fmt::format("<section id=\"s{}\"><h2>{}</h2>{}</section>\n", number, section.title, content);
        }
    }
    for (const SelectionPtr& run : runs) {
        std::ranges::copy(run->trace->notices(), std::back_inserter(loadNotices));
        std::ranges::copy(run->diagnostics.notices(), std::back_inserter(loadNotices));
    }
    // A reader must learn of damaged data before the figures.
    std::vector<Notice> notes;
    std::ranges::copy_if(
        loadNotices, std::back_inserter(notes), [](const Notice& each) { return each.severity == Severity::Note; });
    std::erase_if(loadNotices, [](const Notice& each) { return each.severity == Severity::Note; });
    const auto [title, header] = headOfPage(html, input, sections.front(), overview);
    return htmlDocument(title,
        fmt::format("<header>{}{}</header><nav>{}</nav>\n{}<footer>{}<p>Made by kernlane.</p></footer>", header,
            html.notices(loadNotices), links, body, html.notices(notes)));
}

} // namespace kernlane
