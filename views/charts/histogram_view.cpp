#include "views/charts/histogram_view.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/reports/kernels/statistics.h"
#include "model/table/display_format.h"
#include "views/charts/row_chart.h"
#include "views/common/elided_label.h"
#include "views/common/style.h"
#include "views/timeline/geometry.h"

#include <QAreaSeries>
#include <QCategoryAxis>
#include <QCheckBox>
#include <QHBoxLayout>
#include <QLegendMarker>
#include <QLineSeries>
#include <QValueAxis>

#include <cmath>

namespace kernlane {

struct HistogramView::Figures {
    Histogram histogram;
    HistogramScale scale = HistogramScale::Linear;
    std::vector<DurationStatistics> statistics;

    /// The chart is linear; a logarithmic scale is drawn by placing values at their logarithm.
    [[nodiscard]] double position(double value) const
    {
        return scale == HistogramScale::Linear ? value : std::log10(std::max(value, histogram.edges.front()));
    }

    [[nodiscard]] std::size_t binAt(double x) const
    {
        const auto isPassed = [&](double edge) { return position(edge) <= x; };
        return std::count_if(histogram.edges.begin() + 1, histogram.edges.end() - 1, isPassed);
    }

    /// The range includes both of its ends.
    [[nodiscard]] TimeRange durationsIn(std::size_t bin) const
    {
        const auto firstFrom = [this](double edge) {
            constexpr double roundingError = 0.01;
            return Picoseconds(
                std::llround(std::ceil(edge * static_cast<double>(histogram.unit.length.count()) - roundingError)));
        };
        return {bin == 0 ? Picoseconds::zero() : firstFrom(histogram.edges[bin]),
            firstFrom(histogram.edges[bin + 1]) - Picoseconds(1)};
    }

    [[nodiscard]] std::vector<std::vector<Cell>> data() const
    {
        std::vector<std::vector<Cell>> rows;
        for (std::size_t bin = 0; bin + 1 < histogram.edges.size(); ++bin) {
            rows.push_back({durationsIn(bin).begin, durationsIn(bin).end, toCell(histogram.counts.front()[bin]),
                toCell(histogram.counts.back()[bin])});
        }
        return rows;
    }
};

namespace {

/// The long and the short name of a series.
constexpr const char* namesProperty = "names";

std::vector<double> axisTicks(double low, double high, HistogramScale scale)
{
    std::vector<double> ticks;
    if (scale == HistogramScale::Logarithmic && high / low >= 10) {
        for (auto decade = static_cast<int>(std::floor(std::log10(low))); std::pow(10, decade) <= high; ++decade) {
            ticks.push_back(std::pow(10, decade));
            if (high / low < 1000) {
                ticks.push_back(3 * std::pow(10, decade));
            }
        }
    } else {
        ticks = roundTicks(low, high, 4);
        const bool hasTwo = std::ranges::count_if(ticks, [&](double tick) { return tick >= low && tick <= high; }) > 1;
        ticks = hasTwo ? ticks : roundTicks(low, high, 8);
    }
    std::erase_if(ticks, [&](double tick) { return tick < low || tick > high; });
    return ticks;
}

} // namespace

HistogramView::HistogramView()
    : m_chartView(new ChartView(tr("Histogram of durations")))
    , m_logarithmic(new QCheckBox(tr("Log scale"), this))
    , m_title(new ElidedLabel)
    , m_tools(new QHBoxLayout(new QWidget))
{
    m_title->setFont(fontOf(TypeRole::Strong));
    m_tools->setContentsMargins({});
    m_tools->addWidget(m_logarithmic);
    auto* top = new QHBoxLayout;
    top->setSpacing(space::medium);
    top->addWidget(m_title, 1);
    top->addWidget(tools());
    m_title->hide();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(top);
    layout->addWidget(m_chartView, 1);

    connect(m_logarithmic, &QCheckBox::toggled, this, &HistogramView::recount);
}

void HistogramView::setLaunches(std::vector<LaunchListPtr> sets)
{
    m_sets = std::move(sets);
    recount();
}

void HistogramView::setTitle(const QString& title)
{
    m_title->setFullText(title);
    m_title->show();
}

QWidget* HistogramView::tools() const { return m_tools->parentWidget(); }

void HistogramView::resizeEvent(QResizeEvent* /*event*/) { placeLegend(); }

void HistogramView::placeLegend()
{
    const bool isNarrow = width() < controlHeight() * 13;
    for (QAbstractSeries* series : m_chartView->chart()->series()) {
        if (const QStringList names = series->property(namesProperty).toStringList(); !names.empty()) {
            series->setName(isNarrow ? names.back() : names.front());
        }
    }
    const bool isFlat = m_sets.size() == 2 && width() > 2 * height();
    m_chartView->chart()->legend()->setAlignment(isFlat ? Qt::AlignRight : Qt::AlignTop);
    // The axis's last label may stand out at the right.
    m_chartView->chart()->setMargins({0, space::small, isFlat ? 0 : 2 * space::large, 0});
}

void HistogramView::recount()
{
    m_job.start(
        [sets = m_sets, scale = m_logarithmic->isChecked() ? HistogramScale::Logarithmic : HistogramScale::Linear](
            const std::stop_token& stop) {
            std::vector<std::vector<Picoseconds>> durations;
            std::ranges::transform(sets, std::back_inserter(durations), knownDurations, &LaunchList::launches);
            throwIfStopped(stop);
            Figures figures{histogramOf(durations, scale), scale};
            throwIfStopped(stop);
            if (!figures.histogram.edges.empty() && figures.histogram.edges.front() <= 0) {
                figures.scale = HistogramScale::Linear;
            }
            std::ranges::transform(durations, std::back_inserter(figures.statistics), statisticsOf);
            return figures;
        },
        [this](const Figures& figures) { draw(figures); },
        [this](const QString& message) { m_chartView->clear(message); });
}

void HistogramView::draw(const Figures& figures)
{
    m_chartView->clear(m_sets.empty() ? tr("Select a row to see its launches.") : tr("No durations to draw."));
    whenThemeChanges(*m_chartView, [this, figures] { draw(figures); });
    const QChart& chart = *m_chartView->chart();
    const Histogram& histogram = figures.histogram;
    const std::vector<double>& edges = histogram.edges;
    if (edges.empty()) {
        return;
    }

    QCategoryAxis* xAxis = makeLabelAxis(figures.position(edges.front()), figures.position(edges.back()));
    for (const double tick : axisTicks(edges.front(), edges.back(), figures.scale)) {
        xAxis->append(axisNumber(tick) + ' ' + toQString(histogram.unit.symbol), figures.position(tick));
    }
    std::size_t tallest = 1;
    for (const std::vector<std::size_t>& counts : histogram.counts) {
        tallest = std::max(tallest, std::ranges::max(counts));
    }
    auto* yAxis = new QValueAxis;
    yAxis->setRange(0, static_cast<double>(tallest) * 1.08);
    yAxis->setTickType(QValueAxis::TicksDynamic);
    yAxis->setTickInterval(std::max(1.0, roundStep(static_cast<double>(tallest) / 4)));
    yAxis->setLabelFormat("%.0f");
    m_chartView->addAxis(xAxis, Qt::AlignBottom, {});
    // The comparison page gives the chart little room, so a pair has no count axis.
    const bool isPair = histogram.counts.size() == 2;
    m_chartView->addAxis(yAxis, Qt::AlignLeft, tr("Launches"));
    yAxis->setVisible(!isPair);
    xAxis->setGridLineVisible(false);

    for (std::size_t set = 0; set < histogram.counts.size(); ++set) {
        const std::vector<std::size_t>& counts = histogram.counts[set];
        auto* bars = new QAreaSeries;
        auto* outline = new QLineSeries(bars);
        QList<QPointF> points;
        for (std::size_t bin = 0; bin < counts.size(); ++bin) {
            const double left = figures.position(edges[bin]);
            const double right = figures.position(edges[bin + 1]);
            const auto height = static_cast<double>(counts[bin]);
            points << QPointF(left, 0) << QPointF(left, height) << QPointF(right, height) << QPointF(right, 0);
        }
        outline->replace(points);
        bars->setUpperSeries(outline);
        const Maybe<Picoseconds> median = figures.statistics[set].median;
        const QString side = set == 0 ? tr("A") : tr("B");
        const QString figure = median ? figureLabel(*median, histogram.unit) : tr("none");
        bars->setProperty(namesProperty,
            QStringList{(median ? tr("%1: median %2") : tr("%1: %2")).arg(side, figure), side + ": " + figure});
        m_chartView->addSeries(bars);

        // The candidate is hatched, so that the two can be told apart without colour.
        const QColor colour = set == 0 ? betterColour(palette()) : worseColour(palette());
        bars->setPen(QPen(colour, 1));
        bars->setBrush(set == 0 ? QBrush(blended(colour, palette().color(QPalette::Base), 0.45F))
                                : QBrush(colour, Qt::BDiagPattern));
        chart.legend()->markers(bars).front()->setVisible(isPair);
        connect(bars, &QAreaSeries::hovered, this, [figures, set](QPointF point, bool isOver) {
            const std::size_t bin = figures.binAt(point.x());
            const Histogram& shown = figures.histogram;
            ChartView::showToolTip(!isOver
                    ? QString()
                    : tr("%1 between %2 and %3 %4")
                          .arg(toQString(countText(shown.counts[set][bin])),
                              toQString(decimalText(shown.edges[bin], 3)),
                              toQString(decimalText(shown.edges[bin + 1], 3)), toQString(shown.unit.symbol)));
        });
        connect(bars, &QAreaSeries::clicked, this,
            [this, figures](QPointF point) { Q_EMIT binClicked(figures.durationsIn(figures.binAt(point.x()))); });
    }
    placeLegend();
    m_chartView->setData(isPair ? std::vector<std::string>{"from_ns", "to_ns", "base_launches", "cand_launches"}
                                : std::vector<std::string>{"from_ns", "to_ns", "launches"},
        figures.data());

    const auto mark = [&](const QString& name, Maybe<Picoseconds> time, Qt::PenStyle style) {
        auto* line = new QLineSeries;
        const double x = figures.position(inUnit(*time, histogram.unit));
        line->replace({{x, 0}, {x, yAxis->max()}});
        line->setName(name.arg(figureLabel(*time, histogram.unit)));
        m_chartView->addSeries(line);
        line->setPen(QPen(palette().text(), 1.2, style));
        chart.legend()->markers(line).front()->setShape(QLegend::MarkerShapeFromSeries);
    };
    if (!isPair) {
        mark(tr("median %1"), figures.statistics.front().median, Qt::SolidLine);
        mark(tr("p95 %1"), figures.statistics.front().p95, Qt::DotLine);
    }
}

} // namespace kernlane
