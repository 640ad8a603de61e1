#pragma once

#include "model/trace/trace.h"

namespace kernlane {

/// For a report's `whyNot` that may read all of a trace. The window asks it on its own thread at every change.
template <std::string (*WhyNot)(const Trace&)>
std::string askedOnce(const Trace& trace)
{
    struct Answer {
        std::string text;
    };
    return trace.derived<Answer>([&] { return Answer{WhyNot(trace)}; }).text;
}

} // namespace kernlane
