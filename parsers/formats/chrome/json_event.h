#pragma once

#include <string_view>

namespace kernlane::chrome {

/// The fields of one event that mean something to us: a number's digits, a string's content or a container's JSON.
/// One that is missing or null has no data. The text lasts until the parser's next run.
struct JsonEvent {
    std::string_view phase;
    std::string_view name;
    std::string_view category;
    std::string_view pid;
    std::string_view tid;
    std::string_view time;
    std::string_view duration;
    std::string_view id;
    std::string_view bindingPoint;
    std::string_view bindId;
    std::string_view flowIn;
    std::string_view flowOut;
    bool isLocalId = false;
    bool isEmpty = true;

    /// The whole `args` object, followed by what was picked from it.
    std::string_view arguments;
    std::string_view correlation;
    std::string_view device;
    std::string_view stream;
    std::string_view grid;
    std::string_view block;
    std::string_view registers;
    std::string_view collective;
    std::string_view inputDims;
    std::string_view inputTypes;
    std::string_view metadataValue;
    /// Set by any argument that only the TensorCast simulator writes.
    std::string_view simulation;

    void clear();
};

/// Null for a key that means nothing to us.
using EventField = std::string_view JsonEvent::*;

EventField fieldOfKey(std::string_view key);
/// For a key inside `args`.
EventField fieldOfArgument(std::string_view key);

} // namespace kernlane::chrome
