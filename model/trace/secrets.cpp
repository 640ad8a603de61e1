#include "model/trace/secrets.h"

#include "model/base/secret_text.h"
#include "model/base/text.h"
#include "model/trace/source.h"

#include <ranges>
#include <utility>

namespace kernlane {
namespace {

/// Always adds a new string to the pool, even if another set of values is equal once the secrets are gone.
void internCleanValues(StringPool& strings, std::string_view encoded, const ColumnKeys& columns)
{
    std::list<std::string> texts;
    std::vector<NamedValue> values{{"", static_cast<std::int64_t>(strings.size())}};
    for (const ColumnKey& column : columns) {
        const ColumnValue value = decodeValue(encoded, column);
        const auto* text = std::get_if<std::string_view>(&value);
        values.push_back({column.name, text != nullptr ? texts.emplace_back(withoutSecrets(*text)) : value});
    }
    internValues(strings, values);
}

/// Every string keeps its id. Names that differ only in a secret get a number, so that they stay apart.
void removeSecretsFromNames(Source& source)
{
    const auto ids = std::views::iota(std::uint32_t{1}, static_cast<std::uint32_t>(source.strings.size()));
    if (std::ranges::none_of(ids, [&](std::uint32_t id) { return mayHoldSecret(source.strings[StringId{id}]); })) {
        return;
    }
    // The pool also holds sets of column values. These are binary, so the rules must see each value by itself.
    PerString<const ColumnKeys*> columnsOf(source.strings);
    for (const Launch& launch : source.launches.whole()) {
        columnsOf[launch.values] = &source.launchColumns;
    }
    for (const SliceValues& slice : source.sliceValues) {
        columnsOf[slice.values] = &source.sliceColumns;
    }
    const auto isClean = [](std::string_view text) { return !mayHoldSecret(text) || withoutSecrets(text) == text; };
    const auto isCleanEntry = [&](std::uint32_t id) {
        const std::string_view entry = source.strings[StringId{id}];
        const auto isCleanValue
            = [&](const ColumnKey& column) { return isClean(valueText(decodeValue(entry, column))); };
        const ColumnKeys* columns = columnsOf[StringId{id}];
        return columns == nullptr ? isClean(entry)
                                  : !mayHoldSecret(entry) || std::ranges::all_of(*columns, isCleanValue);
    };
    if (std::ranges::all_of(ids, isCleanEntry)) {
        return;
    }
    const StringPool original = std::exchange(source.strings, {});
    std::map<std::string, int> repeats;
    for (const std::uint32_t id : ids) {
        if (const ColumnKeys* columns = columnsOf[StringId{id}]) {
            internCleanValues(source.strings, original[StringId{id}], *columns);
            continue;
        }
        const std::string name = withoutSecrets(original[StringId{id}]);
        for (std::string unique = name; source.strings.intern(unique) != StringId{id};) {
            unique = name + " #" + std::to_string(++repeats[name] + 1);
        }
    }
}

} // namespace

void removeSecrets(Source& source)
{
    removeSecretsFromNames(source);
    for (Track& track : source.tracks) {
        track.name = withoutSecrets(track.name);
    }
    for (TrackGroup& group : source.trackGroups) {
        group.name = withoutSecrets(group.name);
    }
    for (auto& [library, version] : source.versions) {
        version = withoutSecrets(version);
    }
    for (const std::unique_ptr<Attachment>& attachment : source.attachments.all) {
        attachment->redact([](std::string_view name, std::string_view text) {
            return namesSecret(name) && contains(text, "\"") ? std::string(removedMark) : withoutSecrets(text);
        });
    }
}

} // namespace kernlane
