#include "model/base/diagnostics.h"

#include "model/base/text.h"
#include "model/trace/secrets.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernlane {
namespace {

void rememberPlace(Notice& notice, FilePosition place)
{
    constexpr std::size_t placesKept = 3;
    if (place.isKnown() && notice.firstPlaces.size() < placesKept) {
        notice.firstPlaces.push_back(place);
    }
}

} // namespace

std::string FilePosition::text() const { return fmt::format("{} {}", unit == Unit::Row ? "row" : "byte", number); }

std::string Notice::text() const
{
    std::string result = count > 0 ? fmt::format("{}: {}", label, countText(count)) : label;
    if (!firstPlaces.empty()) {
        std::vector<std::string> places;
        std::ranges::transform(firstPlaces, std::back_inserter(places), &FilePosition::text);
        result += fmt::format(" (at {}{})", fmt::join(places, ", "), count > places.size() ? ", …" : "");
    }
    return result;
}

void Diagnostics::count(const NoticeKind& kind, FilePosition place)
{
    Notice& notice = noticeOf(kind.severity, kind.label);
    ++notice.count;
    rememberPlace(notice, place);
}

void Diagnostics::state(Severity severity, std::string statement, FilePosition place)
{
    // A statement can quote the file.
    statement = withoutSecrets(statement);
    rememberPlace(m_notices.emplace_back(Notice{.severity = severity, .label = std::move(statement)}), place);
}

void Diagnostics::append(const Diagnostics& later)
{
    for (const Notice& added : later.m_notices) {
        Notice& notice = noticeOf(added.severity, added.label);
        notice.count += added.count;
        for (const FilePosition place : added.firstPlaces) {
            rememberPlace(notice, place);
        }
    }
}

Notice& Diagnostics::noticeOf(Severity severity, std::string_view label)
{
    const auto found = std::ranges::find(m_notices, label, &Notice::label);
    return found != m_notices.end() ? *found
                                    : m_notices.emplace_back(Notice{.severity = severity, .label = std::string(label)});
}

} // namespace kernlane
