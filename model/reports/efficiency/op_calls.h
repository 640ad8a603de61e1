#pragma once

#include "model/reports/efficiency/op_model.h"
#include "model/scope/selected_launches.h"

#include <stop_token>

namespace kernlane {

/// One call of the outermost op that has a formula, with all that it launched. Where there is no such op, the call is
/// that of the innermost op, or a single launch.
struct OpCall {
    /// An index in `SourceCalls::models`.
    std::uint32_t model = 0;
    std::uint32_t computeLaunches = 0;
    Picoseconds time{};
};

/// The op calls of one Source. They depend on neither the scope nor the peaks.
struct SourceCalls {
    std::vector<OpModel> models;
    std::vector<OpCall> calls;
    /// By launch, an index in `calls`.
    std::vector<std::uint32_t> callOfLaunch;
    /// By launch. Empty for a format that has none.
    std::vector<LaunchReadings> readings;
};

/// The optional columns that `opCallsOf` and `categoryOf` read.
std::vector<std::string_view> columnsOfOpCalls();

/// By Source. They are computed on first use and last as long as the Trace, which must have its events.
const std::vector<SourceCalls>& opCallsOf(const Trace& trace, unsigned threads, const std::stop_token& stop);

/// The part of a call that lies in a list of launches.
struct CallPart {
    std::uint32_t source = 0;
    std::uint32_t call = 0;
    /// Indices in the list, in rising order.
    std::span<const std::uint32_t> members;
    /// Unknown if one of the launches has no duration.
    Maybe<Picoseconds> time = Picoseconds::zero();
};

/// Visits the parts in the order of their first launches.
void forEachCallPart(const std::vector<SourceCalls>& all, const SelectedLaunches& launches, const std::stop_token& stop,
    const std::function<void(const CallPart&)>& visit);

} // namespace kernlane
