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
    /// 0 for its place in the plane.
    std::int64_t id = 0;
};

/// Messages add up, so a file is planes and a host one after the other.
QByteArray plane(const std::string& name, const std::vector<Line>& lines, const Stats& stats = {});
QByteArray host(const std::string& name);

} // namespace kernlane::test::xplane
