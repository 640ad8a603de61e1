#pragma once

#include <QByteArray>

#include <variant>
#include <vector>

/// Writes XSpace messages, with times in picoseconds.
namespace kernlane::test::xplane {

using Stats = std::vector<std::pair<std::string, std::variant<std::int64_t, std::string>>>;

struct Event {
    std::string name;
    std::int64_t offset = 0;
    std::int64_t duration = 0;
    Stats stats;
};

struct Line {
    std::string name;
    std::vector<Event> events;
    std::int64_t timestampNs = 0;
    /// If 0, the line's index in the plane is used.
    std::int64_t id = 0;
};

/// Protobuf merges concatenated messages, so a file is the planes and the host appended to each other.
QByteArray plane(const std::string& name, const std::vector<Line>& lines, const Stats& stats = {});
QByteArray host(const std::string& name);

} // namespace kernlane::test::xplane
