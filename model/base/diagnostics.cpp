#include "model/base/diagnostics.h"

#include "model/base/secret_text.h"
#include "model/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernlane {
namespace {

void rememberPosition(Notice& notice, FilePosition position)
{
    constexpr std::size_t positionsKept = 3;
    if (position.isKnown() && notice.firstPositions.size() < positionsKept) {
        notice.firstPositions.push_back(position);
    }
}

} // namespace

std::string FilePosition::text() const { return fmt::format("{} {}", unit == Unit::Row ? "row" : "byte", number); }

std::string Notice::text() const
{
    std::string result = count > 0 ? fmt::format("{}: {}", label, countText(count)) : label;
    if (!firstPositions.empty()) {
        std::vector<std::string> positions;
        std::ranges::transform(firstPositions, std::back_inserter(positions), &FilePosition::text);
        result += fmt::format(" (at {}{})", fmt::join(positions, ", "), count > positions.size() ? ", …" : "");
    }
    return result;
}

void Diagnostics::count(const NoticeKind& kind, FilePosition position)
{
    Notice& notice = noticeOf(kind.severity, kind.label);
    ++notice.count;
    rememberPosition(notice, position);
}

void Diagnostics::state(Severity severity, std::string statement, FilePosition position)
{
    // A statement can quote the file.
    statement = withoutSecrets(statement);
    rememberPosition(m_notices.emplace_back(Notice{.severity = severity, .label = std::move(statement)}), position);
}

void Diagnostics::append(const Diagnostics& later)
{
    for (const Notice& added : later.m_notices) {
        Notice& notice = noticeOf(added.severity, added.label);
        notice.count += added.count;
        for (const FilePosition position : added.firstPositions) {
            rememberPosition(notice, position);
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
