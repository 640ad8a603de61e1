#pragma once

#include "model/base/intervals.h"

#include <memory>

namespace kernlane {

/// Maps times to positions on an axis on which long idle stretches are collapsed. Elsewhere it keeps lengths.
class TimeAxis {
public:
    /// Collapses the stretches from 0 to `span` that `busy` leaves free. Together they keep at most half the busy
    /// time's length, and each at most a hundredth of it.
    TimeAxis(const Intervals& busy, Picoseconds span);

    [[nodiscard]] bool collapsesAny() const { return !m_cuts.empty(); }
    [[nodiscard]] Picoseconds positionOf(Picoseconds time) const;
    [[nodiscard]] Picoseconds timeAt(Picoseconds position) const;
    /// The collapsed stretch that holds `time`.
    [[nodiscard]] std::optional<TimeRange> cutAt(Picoseconds time) const;

private:
    struct Cut {
        TimeRange time;
        TimeRange position;
    };

    [[nodiscard]] Picoseconds mapped(Picoseconds value, TimeRange Cut::* from, TimeRange Cut::* to) const;

    std::vector<Cut> m_cuts;
};

/// Null stands for the linear axis.
using TimeAxisPtr = std::shared_ptr<const TimeAxis>;

} // namespace kernlane
