#include "parsers/formats/xspace/event_batch.h"

namespace kernlane::xspace {
namespace {

/// HLO text, which begins with a percent sign, is shown as an argument.
bool mayGiveArguments(const EventMetadata* metadata)
{
    return metadata != nullptr && (!metadata->stats.empty() || metadata->name.starts_with('%'));
}

/// Returns the fields of the stats.
[[gnu::flatten]] std::string_view decodeEntry(
    EventBatch::Entry& event, const Dictionary& dictionary, std::vector<std::pair<Stat, StatValue>>& stats)
{
    return event.head.read(event.bytes, [&](std::string_view message) {
        event.hasStats = true;
        auto& [meaning, value] = stats.emplace_back();
        const Dictionary::StatName* name = dictionary.decode(message, value);
        meaning = name != nullptr ? name->meaning : Stat::Other;
        if (meaning == Stat::Other) {
            stats.pop_back();
        }
    });
}

} // namespace

void EventBatch::decode(std::string_view piece, const Dictionary& dictionary, std::string_view recordPrefix)
{
    events.clear();
    stats.clear();
    records = {};
    std::string record(recordPrefix);
    record += static_cast<char>(varintField(1));
    const std::size_t keyAt = record.size();
    for (protozero::pbf_reader line = messageIn(piece);
        line.next(Line::eventField, protozero::pbf_wire_type::length_delimited);) {
        Entry& event = events.emplace_back();
        event.bytes = takeBytes(line);
        std::string_view statFields;
        try {
            statFields = decodeEntry(event, dictionary, stats);
        } catch (const protozero::exception&) {
            event.isDamaged = true;
        }
        event.statsEnd = static_cast<std::uint32_t>(stats.size());
        if (event.hasStats || mayGiveArguments(dictionary.events.find(event.head.key))) {
            record.resize(std::max(record.size(), keyAt + protozero::max_varint_length + statFields.size()));
            const std::size_t statsAt = keyAt + protozero::add_varint_to_buffer(&record[keyAt], event.head.key);
            event.record = records.add({record.data(), statsAt + statFields.copy(&record[statsAt], statFields.size())});
        }
    }
    records.seal();
}

} // namespace kernlane::xspace
