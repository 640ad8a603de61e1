#pragma once

#include "model/reports/efficiency/op_calls.h"
#include "model/reports/efficiency/peaks.h"
#include "model/scope/selection.h"
#include "model/table/table.h"

namespace kernlane {

enum class EfficiencyBy : std::uint8_t { Shape, Call, Op, Layout };

/// A sum over those calls of a row that have the figure, with their number and time.
struct CallSum {
    double value = 0;
    std::size_t calls = 0;
    double picoseconds = 0;

    void add(std::optional<double> ofCall, Picoseconds time);
    [[nodiscard]] std::optional<double> perCall() const;
    [[nodiscard]] std::optional<double> perPicosecond(double factor = 1) const;
};

struct EfficiencyRow {
    /// Of the first call.
    const OpModel* model = nullptr;
    /// Null if the device is unknown.
    const DevicePeaks* peaks = nullptr;
    /// Empty if any of the calls is modelled.
    std::string_view whyNot;
    std::size_t calls = 0;
    std::size_t callsAbovePeak = 0;
    SelectedLaunches launches;
    Maybe<Picoseconds> total;
    Maybe<Picoseconds> gap;
    CallSum flops;
    CallSum bytes;
    /// In picoseconds: the least time that the FLOPs need, that the bytes need, and the greater of the two.
    CallSum computeFloor;
    CallSum memoryFloor;
    CallSum floor;
    /// Over the calls, of each call's share of the compute peak.
    std::optional<double> leastComputePercent;
    std::optional<double> mostComputePercent;
    CallSum computePercent;
    /// Each pipe's busy time, in picoseconds.
    std::array<CallSum, pipeNames.size()> pipes;
    std::string_view bound;
    std::string remark;
    std::string advice;

    [[nodiscard]] std::optional<double> teraflops() const { return flops.perPicosecond(); }
    [[nodiscard]] std::optional<double> gigabytesPerSecond() const { return bytes.perPicosecond(1000); }
    [[nodiscard]] std::optional<double> percent() const { return floor.perPicosecond(100); }
    /// Negative if the rate is above the peak.
    [[nodiscard]] Maybe<Picoseconds> headroom() const;
};

/// How far the ops in scope are from the roofline.
struct Efficiency {
    TracePtr trace;
    EfficiencyBy by = EfficiencyBy::Shape;
    /// By Source.
    std::vector<std::optional<DevicePeaks>> peaks;
    /// By call, in order. Otherwise the most headroom comes first, and rows with no figures last.
    std::vector<EfficiencyRow> rows;
    Picoseconds total{};
    Picoseconds modelled{};
    /// The time that is not modelled, by reason.
    std::map<std::string_view, Picoseconds> unmodelled;
    /// Of the calls that have a floor.
    CallSum floor;
    /// The sum over the rows, and its part in calls that are too short to reach a peak.
    Picoseconds headroom{};
    Picoseconds headroomOfShortCalls{};
    /// On the chip where it is largest.
    Picoseconds metalTraceSaving{};
    Diagnostics notices;
};

using EfficiencyPtr = std::shared_ptr<const Efficiency>;

inline constexpr std::string_view partlyInScope = "part of the call is out of scope";

/// Launch latency and ramp-up take much of a call that is shorter than this.
inline constexpr Picoseconds shortCall = std::chrono::microseconds(10);

/// Throws UsageError if the choices name an unknown device.
EfficiencyPtr efficiencyOf(const Selection& selection, EfficiencyBy by, const PeakChoices& choices, unsigned threads,
    const std::stop_token& stop);

/// By their TFLOP/s, the roofs of the types that the rows use, each with a label such as "BF16, FP16 989".
std::map<double, std::string> computeRoofsOf(const Efficiency& efficiency, const DevicePeaks& peaks);
/// "aten::mm at 4096×4096×1024".
std::string opAndSizeText(const OpModel& model);
/// The size alone, which may be empty.
std::string sizeText(const OpModel& model);
/// Whether Tenstorrent's op-to-op gaps are so long that the profile must include compilation.
bool gapsLookLikeCompilation(const Efficiency& efficiency);

Table efficiencyTable(const EfficiencyPtr& efficiency);

/// The rates of the op calls that a list of launches makes up.
struct Rates {
    std::optional<double> teraflops;
    std::optional<double> gigabytesPerSecond;
};

/// A call counts, with all its launches, if the list has most of its time. There are no rates unless such calls are
/// nine tenths of the list's time.
Rates ratesOf(const std::vector<SourceCalls>& calls, const SelectedLaunches& launches);

} // namespace kernlane
