#pragma once

#include "model/reports/compare/comparison.h"

namespace kernlane {

/// Something that a side lacks, so that its figures are not those of the whole run.
struct MissingData {
    /// "the candidate lacks rank 1".
    std::string fault;
    /// "Record the same ranks on both sides".
    std::string_view remedy;
    /// It is about ranks that the other side has.
    bool setsSidesApart = false;
};

/// Files that are cut off, ranks or devices that one side or recording lacks, and kernels that were lost within the
/// scope.
std::vector<MissingData> missingDataOf(const Comparison& comparison);

} // namespace kernlane
