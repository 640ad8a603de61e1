#include "tests/support/xspace_writer.h"

#include <protozero/pbf_writer.hpp>

#include <map>

namespace kernlane::test::xplane {
namespace {

using Keys = std::map<std::string, std::int64_t>;

std::int64_t keyOf(Keys& keys, const std::string& name)
{
    return keys.try_emplace(name, keys.size() + 1).first->second;
}

void addStats(protozero::pbf_writer& owner, protozero::pbf_tag_type field, const Stats& stats, Keys& keys)
{
    for (const auto& [name, value] : stats) {
        protozero::pbf_writer stat(owner, field);
        stat.add_int64(1, keyOf(keys, name));
        if (const auto* text = std::get_if<std::string>(&value)) {
            stat.add_string(5, *text);
        } else {
            stat.add_int64(4, std::get<std::int64_t>(value));
        }
    }
}

void addMetadata(protozero::pbf_writer& owner, protozero::pbf_tag_type field, const Keys& keys)
{
    for (const auto& [name, key] : keys) {
        protozero::pbf_writer entry(owner, field);
        entry.add_int64(1, key);
        protozero::pbf_writer metadata(entry, 2);
        metadata.add_int64(1, key);
        metadata.add_string(2, name);
    }
}

QByteArray topLevelField(protozero::pbf_tag_type field, const std::string& value)
{
    std::string bytes;
    protozero::pbf_writer(bytes).add_string(field, value);
    return QByteArray::fromStdString(bytes);
}

} // namespace

QByteArray plane(const std::string& name, const std::vector<Line>& lines, const Stats& stats)
{
    std::string bytes;
    protozero::pbf_writer message(bytes);
    Keys eventKeys;
    Keys statKeys;
    message.add_string(2, name);
    for (const Line& line : lines) {
        protozero::pbf_writer lineMessage(message, 3);
        lineMessage.add_int64(1, line.id != 0 ? line.id : &line - lines.data() + 1);
        lineMessage.add_string(2, line.name);
        lineMessage.add_int64(3, line.timestampNs);
        for (const Event& event : line.events) {
            protozero::pbf_writer eventMessage(lineMessage, 4);
            eventMessage.add_int64(1, keyOf(eventKeys, event.name));
            eventMessage.add_int64(2, event.offset);
            eventMessage.add_int64(3, event.duration);
            addStats(eventMessage, 4, event.stats, statKeys);
        }
    }
    addStats(message, 6, stats, statKeys);
    addMetadata(message, 4, eventKeys);
    addMetadata(message, 5, statKeys);
    return topLevelField(1, bytes);
}

QByteArray host(const std::string& name) { return topLevelField(4, name); }

} // namespace kernlane::test::xplane
