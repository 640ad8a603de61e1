#include "views/charts/step_size_view.h"

#include "model/base/text.h"
#include "views/common/style.h"

#include <cmath>
#include <set>

namespace kernlane {
namespace {

struct PlottedStep {
    std::uint32_t row = 0;
    /// The logarithms of the size, and of the time in the chart's unit.
    QPointF position;
};

std::vector<PlottedStep> plottedSteps(
    const std::vector<BreakdownRow>& rows, Maybe<std::int64_t> StepLoad::* size, const TimeUnit& unit)
{
    std::vector<PlottedStep> steps;
    for (std::uint32_t index = 0; index < rows.size(); ++index) {
        const BreakdownRow& row = rows[index];
        if (row.load != nullptr && row.load->*size > 0 && row.elapsed > Picoseconds::zero()) {
            steps.push_back({index, {std::log10(*(row.load->*size)), std::log10(inUnit(*row.elapsed, unit))}});
        }
    }
    return steps;
}

/// Keeps one step of a phase in each cell of a grid. Unlike a sample, this keeps every step that stands apart.
void thinOut(std::vector<PlottedStep>& steps, const std::vector<BreakdownRow>& rows, const QRectF& bounds)
{
    constexpr std::size_t mostPoints = 1500;
    for (int cells = 256; steps.size() > mostPoints && cells > 4; cells = cells * 2 / 3) {
        std::set<std::tuple<std::string_view, long, long>> taken;
        std::erase_if(steps, [&](const PlottedStep& step) {
            return !taken
                        .emplace(rows[step.row].load->phase, std::lround(step.position.x() / bounds.width() * cells),
                            std::lround(step.position.y() / bounds.height() * cells))
                        .second;
        });
    }
}

QRectF boundsOfSteps(const std::vector<PlottedStep>& steps)
{
    const auto [left, right]
        = std::ranges::minmax(steps, {}, [](const PlottedStep& step) { return step.position.x(); });
    const auto [low, high] = std::ranges::minmax(steps, {}, [](const PlottedStep& step) { return step.position.y(); });
    constexpr double margin = 0.12;
    return QRectF(QPointF(left.position.x(), low.position.y()), QPointF(right.position.x(), high.position.y()))
        .adjusted(-margin, -margin, margin, margin);
}

QString describeStep(const BreakdownRow& row, const Trace& trace)
{
    QStringList lines{StepSizeView::tr("Step %1").arg(*row.step)
        + (row.rank && trace.ranks().size() > 1 ? StepSizeView::tr(", rank %1").arg(*row.rank) : QString()) + ": "
        + displayText(row.load->phase) + ", " + durationLabel(*row.elapsed)};
    for (const auto& [count, noun] :
        {std::pair(row.load->batch, "request"), {row.load->tokens, "token"}, {row.load->kvTokens, "KV token"}}) {
        if (count) {
            lines << toQString(counted(static_cast<std::size_t>(*count), noun, std::string(noun) + 's'));
        }
    }
    if (row.load->phase == mixedPhase && row.load->decodeTokens) {
        lines << StepSizeView::tr("%1 of the tokens in decode").arg(*row.load->decodeTokens);
    }
    return lines.join('\n');
}

} // namespace

StepSizeView::StepSizeView()
    : ChartView(tr("Step time against tokens"))
{
    chart()->legend()->setAlignment(Qt::AlignRight);
    chart()->legend()->setMarkerShape(QLegend::MarkerShapeFromSeries);
}

void StepSizeView::setBreakdown(const TimeBreakdownPtr& breakdown)
{
    clear(tr("No step in scope has a known size."));
    whenThemeChanges(*this, [this, breakdown] { setBreakdown(breakdown); });
    const std::vector<BreakdownRow>& rows = breakdown->rows;
    const bool hasTokens
        = std::ranges::any_of(rows, [](const BreakdownRow& row) { return row.load != nullptr && row.load->tokens; });
    std::vector<PlottedStep> steps = plottedSteps(rows, hasTokens ? &StepLoad::tokens : &StepLoad::batch, unitMs);
    if (steps.empty()) {
        return;
    }
    const QString size = hasTokens ? tr("Tokens") : tr("Requests");
    const std::size_t lacking = rows.size() - steps.size();
    const QRectF bounds = boundsOfSteps(steps);
    addLogAxis(Qt::AlignBottom,
        lacking > 0 ? tr("%1 (%2 not shown)").arg(size, toQString(counted(lacking, "step", "steps"))) : size,
        bounds.left(), bounds.right());
    addLogAxis(Qt::AlignLeft, tr("Step time (ms)"), bounds.top(), bounds.bottom());

    thinOut(steps, rows, bounds);
    const std::array phases{decodePhase, mixedPhase, prefillPhase};
    std::array<std::vector<Point>, 4> points;
    std::vector<std::vector<Cell>> cells;
    for (const auto& [index, position] : steps) {
        const BreakdownRow& row = rows[index];
        points.at(std::ranges::find(phases, row.load->phase) - phases.begin())
            .push_back({position, index, describeStep(row, *breakdown->trace)});
        cells.push_back({toCell(row.step), toCell(row.rank), toCell(row.load->phase), toCell(row.load->batch),
            toCell(row.load->tokens), toCell(row.elapsed)});
    }
    addPoints(tr("decode"), points[0], betterColour(palette()));
    addPoints(tr("mixed"), points[1], memoryColour(palette()), QScatterSeries::MarkerShapeTriangle);
    addPoints(tr("prefill"), points[2], communicationColour(palette()), QScatterSeries::MarkerShapeRectangle);
    addPoints(tr("other"), points[3], mutedColour(palette()), QScatterSeries::MarkerShapeRotatedRectangle);
    setData({"step", "rank", "phase", "batch", "tokens", "elapsed_ns"}, cells);
}

} // namespace kernlane
