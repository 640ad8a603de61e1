#pragma once

#include "model/trace/trace.h"

#include <set>

namespace kernlane {

using SignpostNames = std::set<std::string_view>;

SignpostNames signpostNames(const Trace& trace);

/// The names that `text` stands for: itself or, unless a signpost has that very name, those that `/an expression/`
/// matches. Throws UsageError, with the nearest names, if there is none.
SignpostNames signpostsNamed(const Trace& trace, std::string_view text);

/// The name with N for each number: "step[DECODE bs=N]".
std::string withoutNumbers(std::string_view name);
/// The `/expression/` for all names that differ from this one only in their numbers.
std::string expressionForAnyNumbers(std::string_view name);

} // namespace kernlane
