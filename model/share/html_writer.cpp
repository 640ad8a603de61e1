#include "model/share/html_writer.h"

#include "model/base/text.h"
#include "model/table/display_format.h"
#include "model/table/tree.h"
#include "model/table/writers.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <fmt/format.h>

#include <list>

namespace kernlane {
namespace {

/// The colours are those of views/common/tokens.cpp.
constexpr std::string_view styleSheet = R"(
:root { color-scheme: light dark; --page: #f3f4f6; --card: #fff; --ink: #1f2633; --muted: #5f6877; --line: #e6e7e9;
  --better: #006ba8; --worse: #bf5000; --sent: #e69f00; --copied: #009e73; --idle: #d2d4d6 }
@media screen and (prefers-color-scheme: dark) { :root { --page: #17191c; --card: #22252a; --ink: #e4e7eb;
  --muted: #9da5b1; --line: #373a3f; --better: #62b6ea; --worse: #f0a04b; --copied: #2dbe96; --idle: #494c51 } }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact }
body { margin: 0 auto; padding: 20px 16px; max-width: 1120px; background: var(--page); color: var(--ink);
  font: 13px/1.45 Inter, system-ui, sans-serif; font-variant-ligatures: none; overflow-wrap: anywhere }
h1 { font-size: 21px; margin: 0 0 2px } h2 { font-size: 16px; margin: 0 0 4px } h1, h2, b { font-weight: 600 }
p { margin: 4px 0 } code { font-size: 11.5px; color: var(--muted) } a { color: var(--better); text-decoration: none }
nav { display: flex; flex-wrap: wrap; gap: 4px 16px; margin: 8px 0 }
section, .figures div { background: var(--card); border: 1px solid var(--line); border-radius: 6px; padding: 10px 12px }
section { margin: 10px 0; padding: 12px 16px } .lead { font-size: 14px }
.muted, th, .legend, footer { color: var(--muted) } .worse { color: var(--worse) } .better { color: var(--better) }
.figures { display: flex; flex-wrap: wrap; gap: 8px; margin: 10px 0 } .figures div { flex: 1 1 150px; min-width: min-content }
.figures b { display: block; font-size: 20px; white-space: nowrap } .figures small { font-size: 13px }
.finding { display: grid; grid-template-columns: 110px 1fr; gap: 12px; padding: 8px 0; border-top: 1px solid var(--line) }
.finding big { display: block; font-size: 18px; font-weight: 600; color: var(--worse) }
ul { margin: 6px 0; padding-left: 18px } .scroll { overflow-x: auto; margin-top: 10px }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal }
th, td { padding: 3px 8px; border-bottom: 1px solid var(--line); text-align: left; font-weight: 400 }
td.name { overflow-wrap: anywhere; min-width: 190px; white-space: pre-wrap } .n { text-align: right } td.n { white-space: nowrap }
.bars { display: grid; grid-template-columns: fit-content(40%) 1fr auto; gap: 4px 10px; align-items: center; margin: 8px 0 }
.bars div { display: flex; height: 13px } .legend { display: flex; flex-wrap: wrap; gap: 2px 14px; margin-top: 8px }
.legend i { display: inline-block; width: 9px; height: 9px; margin-right: 5px; border-radius: 2px }
.flame { position: relative; margin: 10px 0 } .flame div { position: absolute; height: 18px; overflow: hidden;
  white-space: nowrap; text-indent: 4px; font-size: 11px; line-height: 17px; color: #1f2633; outline: 1px solid var(--card) }
svg { display: block; width: 100%; max-width: 860px; margin: 6px 0 } svg text { fill: var(--muted); font-size: 11px }
@page { margin: 12mm }
@media print { body { background: none; padding: 0; font-size: 10px } nav { display: none } .scroll { overflow: visible }
  .finding, tr, svg, .bars, .flame { break-inside: avoid } h2, .lead, .legend { break-after: avoid }
  .figures b { font-size: 14px } .figures small { font-size: 10px } th, td { padding: 2px 4px } td.name { min-width: 100px } }
)";

std::string escapedHtml(const std::string& text)
{
    return boost::property_tree::xml_parser::encode_char_entities(text);
}

/// Lets a long name wrap between its words.
std::string withBreaks(std::string html)
{
    boost::replace_all(html, "_", "_<wbr>");
    boost::replace_all(html, "&lt;", "<wbr>&lt;");
    return html;
}

} // namespace

HtmlWriter::HtmlWriter(std::span<const SelectionPtr> runs)
{
    for (const SelectionPtr& run : runs) {
        m_anonymisers.emplace_back(Selection{.trace = run->trace});
    }
}

std::string HtmlWriter::anonymised(std::string_view text) const
{
    std::string result(text);
    for (const Anonymiser& anonymiser : m_anonymisers) {
        result = anonymiser.textAboutFiles(result);
    }
    return result;
}

std::string HtmlWriter::text(std::string_view text, std::size_t width) const
{
    return escapedHtml(printable(elided(validUtf8(anonymised(text)), width)));
}

std::string HtmlWriter::table(const Table& table, const std::vector<std::string>& columns, std::size_t mostRows) const
{
    Table shown = columns.empty() ? table : withColumnsNamed(table, columns);
    shown.rowCount = std::min(shown.rowCount, mostRows);
    if (shown.rowCount == 0) {
        return {};
    }
    // A text is anonymised before it is shortened, or the rest of a path would no longer be recognised.
    std::list<std::string> texts;
    for (Column& column : shown.columns) {
        std::vector<Cell> cells;
        for (std::size_t row = 0; row < shown.rowCount; ++row) {
            const auto* value = std::get_if<std::string_view>(&cells.emplace_back(column.cell(row)));
            cells.back() = value != nullptr ? Cell(texts.emplace_back(anonymised(*value))) : cells.back();
        }
        column.cell = [cells = std::move(cells)](std::size_t row) { return cells[row]; };
    }
    constexpr std::size_t textWidth = 70;
    constexpr std::size_t longestCell = 200;
    const DisplayFormat format(shown, textWidth);
    std::vector<std::size_t> filled = format.filledColumns();
    std::erase_if(filled, [&](std::size_t column) { return shown.columns[column].type == ColumnType::Depth; });
    std::string html = R"(<div class="scroll"><table><thead><tr>)";
    for (const std::size_t index : filled) {
        html += fmt::format(R"(<th class="{}" title="{}">{}</th>)", shown.columns[index].isNumeric() ? "n" : "",
            text(shown.columns[index].description), text(format.heading(index)));
    }
    html += "</tr></thead><tbody>\n";
    for (std::size_t row = 0; row < shown.rowCount; ++row) {
        html += "<tr>";
        for (const std::size_t index : filled) {
            const Column& column = shown.columns[index];
            const std::string value = format.textOfRow(shown, row, index);
            const bool isLong = value.size() > 24 || column.type == ColumnType::KernelName || index == filled.front();
            const std::string_view unlessNumber = isLong ? "name" : "";
            html += fmt::format(R"(<td class="{} {}">{}</td>)", column.isNumeric() ? "n" : unlessNumber,
                trendClass(realTrendOf(shown, row, column)),
                withBreaks(escapedHtml(elided(validUtf8(value), longestCell))));
        }
        html += "</tr>\n";
    }
    html += "</tbody></table></div>\n";
    return html
        + (shown.rowCount < table.rowCount ? fmt::format(R"(<p class="muted">The first {} of {} rows.</p>)",
                                                 shown.rowCount, countText(table.rowCount))
                                           : "");
}

std::string HtmlWriter::keyFigures(std::span<const KeyFigure> figures) const
{
    std::string html;
    for (const KeyFigure& figure : figures) {
        html += fmt::format(
            R"(<div><span class="muted">{}</span><b>{} <small class="{}">{}</small></b><span class="muted">{}</span></div>)",
            text(figure.label), text(figure.value), trendClass(figure.trend), text(figure.change),
            text(figure.caption));
    }
    return html.empty() ? html : R"(<div class="figures">)" + html + "</div>\n";
}

std::string HtmlWriter::sentences(std::span<const Finding> findings) const
{
    constexpr std::size_t mostSentences = 8;
    std::string html;
    for (const Finding& finding : findings.first(std::min(findings.size(), mostSentences))) {
        html += "<li>" + text(finding.text) + (finding.text.ends_with('.') ? "" : ".") + "</li>";
    }
    return html.empty() ? html : "<ul>" + html + "</ul>\n";
}

std::string HtmlWriter::notices(std::vector<Notice> notices) const
{
    constexpr std::size_t mostNotices = 12;
    std::ranges::stable_sort(notices, std::greater{}, &Notice::severity);
    std::string html;
    for (const Notice& notice : std::span(notices).first(std::min(notices.size(), mostNotices))) {
        const std::string words = notice.text();
        html += fmt::format(R"(<p class="{}">{}: {}{}</p>)", notice.severity == Severity::Note ? "muted" : "worse",
            notice.severity == Severity::Note ? "Note" : "Warning", text(words), words.ends_with('.') ? "" : ".");
    }
    return html
        + (notices.size() > mostNotices ? fmt::format(R"(<p class="muted">{} more notices are left out.</p>)",
                                              countText(notices.size() - mostNotices))
                                        : "");
}

std::string_view trendClass(int trend)
{
    const std::string_view name = trend > 0 ? "worse" : "better";
    return trend != 0 ? name : "";
}

std::string htmlDocument(std::string_view title, std::string_view body)
{
    // Without an icon of its own, a browser asks the server for one.
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="generator" content="kernlane">
<link rel="icon" href="data:,"><title>{}</title>
<style>{}</style></head>
<body>
{}
</body></html>
)",
        title, styleSheet, body);
}

} // namespace kernlane
