#pragma once

#include "model/base/diagnostics.h"
#include "model/base/maybe.h"
#include "model/trace/source.h"
#include "parsers/io/byte_stream.h"

#include <map>
#include <set>

namespace kernlane::chrome {

/// The metadata around the event array. Its keys can come before the array or after it.
struct Envelope {
    /// False if the file is a bare array of events.
    bool isObject = false;
    Maybe<std::int64_t> rank;
    Maybe<std::int64_t> worldSize;
    /// Added to each event's time.
    Nanoseconds baseTime{};
    /// By number, each device's name and properties.
    std::map<std::int64_t, std::pair<std::string, DeviceFacts>> devices;
    std::string host;
    /// Only Kineto records which profiler options were on.
    bool isKineto = false;
    std::set<std::string> options;
    std::map<std::string, std::string> versions;
    /// Kineto's log, under `WARNING` and `ERROR`, reports events that were not recorded.
    bool hasLostEvents = false;
    /// Where the file is truncated, if it is.
    FilePosition cutAt;
    Diagnostics diagnostics;
};

bool isChromeTrace(PeekStream& in);
/// Throws InputError if a file of no known format is a trace whose events begin past the limit.
void explainLateEvents(std::string_view path, PeekStream& in);
/// Reads up to and including the bracket that opens the event array.
Envelope readHead(PeekStream& in);
/// `text` follows the bracket that closes the event array, and starts at `offset` in the file.
void readTrailer(std::string_view text, std::uint64_t offset, Envelope& envelope);

} // namespace kernlane::chrome
