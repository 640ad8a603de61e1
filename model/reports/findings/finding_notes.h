#pragma once

#include "model/reports/efficiency/efficiency.h"
#include "model/reports/findings/findings.h"
#include "model/reports/findings/lost_time.h"

namespace kernlane {

/// Adds the summary, and notes on what could not be judged or may distort the gains.
void describeFindings(
    const Selection& selection, const Ledger& ledger, const Efficiency& efficiency, RankedFindings& findings);

} // namespace kernlane
