#pragma once

#include "model/base/diagnostics.h"

#include <stdexcept>
#include <stop_token>

namespace kernlane {

/// A file that cannot be read at all. The loader puts the file's name in front.
class InputError : public std::runtime_error {
public:
    InputError(FilePosition position, const std::string& cause, const std::string& advice)
        : std::runtime_error((position.isKnown() ? "at " + position.text() + ": " : "") + cause + ". " + advice)
    {
    }
};

class OutputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// An invalid request, such as for a signpost that does not exist. The message says what would be valid.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class Cancelled : public std::runtime_error {
public:
    Cancelled()
        : std::runtime_error("cancelled")
    {
    }
};

inline void throwIfStopped(const std::stop_token& stop)
{
    if (stop.stop_requested()) {
        throw Cancelled();
    }
}

} // namespace kernlane
