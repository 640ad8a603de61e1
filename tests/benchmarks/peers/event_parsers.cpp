// Times the event scanner beside simdjson alone. Each picks the same fields out of the events of a Chrome trace, which
// is already in memory and cut into chunks. It prints "scanner,simdjson": the best CPU seconds of five turns.
#include "parsers/formats/chrome/event_scanner.h"
#include "parsers/text/json_skip.h"

#include <simdjson.h>

#include <ctime>
#include <iostream>

namespace kernlane::chrome {
namespace {

namespace ondemand = simdjson::ondemand;

/// Each chunk is a JSON array of about 1 MiB, followed by padding.
using Chunks = std::vector<std::string>;

const char* afterSeparator(const char* cursor)
{
    cursor = json::afterSpace(cursor);
    return json::afterSpace(*cursor == ',' ? cursor + 1 : cursor);
}

Chunks chunksOf(const char* path)
{
    const simdjson::padded_string text = simdjson::padded_string::load(path);
    ondemand::parser parser;
    ondemand::document trace = parser.iterate(text);
    Chunks chunks(1);
    // NOLINTNEXTLINE(misc-const-correctness): a const object cannot be iterated.
    for (ondemand::object event : trace["traceEvents"]) {
        std::string& chunk = chunks.back().size() < 1U << 20U ? chunks.back() : chunks.emplace_back();
        chunk.append(chunk.empty() ? "[" : ",").append(event.raw_json().value());
    }
    for (std::string& chunk : chunks) {
        chunk.append("]").append(json::padding, '\0');
    }
    return chunks;
}

/// Both parsers must arrive at the same sum.
std::size_t checksumOf(const JsonEvent& event)
{
    return event.name.size() + event.time.size() + event.correlation.size() + event.inputTypes.size();
}

std::size_t readWithScanner(const Chunks& chunks)
{
    EventScanner scanner;
    std::size_t checksum = 0;
    for (const std::string& chunk : chunks) {
        for (const char* cursor = chunk.data() + 1; *cursor == '{';) {
            const EventScanner::Scan scan = scanner.scan(cursor);
            if (scan.end == nullptr || !scan.isPlain) {
                throw std::runtime_error("the trace has an event that the scanner leaves to simdjson");
            }
            checksum += checksumOf(scanner.event());
            cursor = afterSeparator(scan.end);
        }
    }
    return checksum;
}

std::string_view fieldText(ondemand::value& value)
{
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('"')) {
        return value.get_string().value();
    }
    return trimmed(token.starts_with('[') ? value.get_array().value().raw_json().value() : token);
}

/// Skips unwanted values without validating them, which favours simdjson: the scanner validates all of them.
void readFields(ondemand::object object, EventField (*fieldOf)(std::string_view), JsonEvent& event)
{
    for (ondemand::field member : object) {
        const char* const key = member.key().raw();
        const EventField field = fieldOf({key, json::afterPlainText(key)});
        if (field == &JsonEvent::arguments) {
            readFields(member.value().get_object(), fieldOfArgument, event);
        } else if (field != nullptr) {
            event.*field = fieldText(member.value());
        }
    }
}

std::size_t readWithSimdjson(const Chunks& chunks)
{
    ondemand::parser parser;
    JsonEvent event;
    std::size_t checksum = 0;
    for (const std::string& chunk : chunks) {
        // NOLINTNEXTLINE(misc-const-correctness): a const document cannot be iterated.
        ondemand::document events = parser.iterate(chunk.data(), chunk.size() - json::padding, chunk.size());
        for (const ondemand::object object : events) {
            event.clear();
            readFields(object, fieldOfKey, event);
            checksum += checksumOf(event);
        }
    }
    return checksum;
}

void printBestTimes(const Chunks& chunks)
{
    const auto secondsSince
        = [](std::clock_t start) { return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC; };
    double scannerSeconds = std::numeric_limits<double>::max();
    double simdjsonSeconds = scannerSeconds;
    for (int turn = 0; turn < 5; ++turn) {
        std::clock_t start = std::clock();
        const std::size_t checksum = readWithScanner(chunks);
        scannerSeconds = std::min(scannerSeconds, secondsSince(start));
        start = std::clock();
        if (readWithSimdjson(chunks) != checksum) {
            throw std::runtime_error("the two parsers read different values");
        }
        simdjsonSeconds = std::min(simdjsonSeconds, secondsSince(start));
    }
    std::cout << scannerSeconds << ',' << simdjsonSeconds << '\n';
}

} // namespace
} // namespace kernlane::chrome

int main(int argc, char** argv)
try {
    if (argc != 2) {
        std::cerr << "usage: peer-event-parsers TRACE.json\n";
        return 2;
    }
    kernlane::chrome::printBestTimes(kernlane::chrome::chunksOf(argv[1]));
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 3;
}
