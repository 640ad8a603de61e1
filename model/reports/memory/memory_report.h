#pragma once

#include "model/reports/highlights.h"
#include "model/reports/memory/memory_use.h"
#include "model/table/table.h"

namespace kernlane {

enum class MemoryBy : std::uint8_t { Device, Op, Module };

/// What the report hands to its page. Only the table that was asked for is there, unless the audience is the screen.
struct MemoryResults {
    MemoryUsePtr use;
    std::map<MemoryBy, Table> tables;
};

/// Running out of memory, which has a time, and then growth from step to step.
std::vector<Finding> memoryFindings(const MemoryUse& use);

} // namespace kernlane
