#include "parsers/formats/nsys/diagnostic_events.h"

#include "model/base/text.h"
#include "parsers/formats/nsys/export_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace kernlane::nsys {
namespace {

using Meaning = DiagnosticEvent::Meaning;

/// The severity alone does not reveal a loss: CUPTI's count of dropped records is logged as plain information.
std::optional<Meaning> meaningOf(std::string_view message, Maybe<std::int64_t> severity)
{
    constexpr std::int64_t warning = 2;
    constexpr std::int64_t error = 3;
    const std::string text = lowered(message);
    const auto mentions = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::any_of(words, [&](std::string_view word) { return contains(text, word); });
    };
    const bool countsNone = mentions({" 0 ", ": 0"}) && text.find_first_of("123456789") == std::string::npos;
    const bool isOfEvents = mentions({"event", "record", "buffer"}) && !countsNone;
    const bool isSure = isOfEvents && mentions({"dropped", " lost", "overflow", "incomplete", "discarded"});
    const bool isPossible = isOfEvents && mentions({"not all", "missing"});
    const bool isOfOtherEvents = mentions({"nvtx", "os runtime", "sampl", "metric", "schedul", "perf ", "backtrace",
        "mpi", "cublas", "cudnn", "opengl", "vulkan", "etw", "ftrace", "python"});
    if ((isSure || isPossible) && (mentions({"cuda", "cupti"}) || !isOfOtherEvents)) {
        return isSure ? Meaning::Lost : Meaning::PerhapsLost;
    }
    if (severity == error || ((isSure || isPossible) && mentions({"nvtx"}))) {
        return Meaning::Doubt;
    }
    return severity == warning ? std::optional(Meaning::Remark) : std::nullopt;
}

/// Notices go into exports, and a message can quote a path, an address or a variable of the environment.
std::string withoutPrivateWords(std::string_view message)
{
    message = trimmed(message);
    std::string shown;
    for (const std::string_view word : split(trimmed(message.substr(0, message.find('\n'))), ' ')) {
        const bool isPrivate
            = word.find_first_of("/\\=@") != std::string_view::npos || std::ranges::count(word, '.') > 2;
        shown.append(shown.empty() ? "" : " ").append(isPrivate ? "…" : word);
    }
    return elided(shown, 200);
}

/// Shows the first few messages of each severity, and counts the rest.
class LogNotices {
public:
    void add(Severity severity, const std::string& statement)
    {
        std::vector<std::string>& shown = m_shown[severity];
        if (std::ranges::count(shown, statement) > 0) {
            return;
        }
        if (constexpr std::size_t mostShown = 3; shown.size() < mostShown) {
            shown.push_back(statement);
        } else {
            ++m_further;
        }
    }

    void stateIn(Diagnostics& diagnostics) const
    {
        for (const auto& [severity, statements] : m_shown) {
            for (const std::string& statement : statements) {
                diagnostics.state(severity, statement);
            }
        }
        if (m_further > 0) {
            diagnostics.state(
                Severity::Note, "further messages in the export's table DIAGNOSTIC_EVENT: " + countText(m_further));
        }
    }

private:
    std::map<Severity, std::vector<std::string>, std::greater<>> m_shown;
    std::size_t m_further = 0;
};

} // namespace

std::vector<DiagnosticEvent> readDiagnosticEvents(
    DatabaseFile& file, const std::map<std::int64_t, std::string>& processes)
{
    std::set<DiagnosticEvent> log;
    TableScan table(file, "DIAGNOSTIC_EVENT");
    for (const auto text = table.column("text"), severity = table.column("severity"), id = table.column("globalPid");
        table.next();) {
        const std::string message(table.text(text));
        if (const std::optional<Meaning> meaning = meaningOf(message, table.number(severity))) {
            const std::int64_t process = table.number(id).valueOr(0) >> idBits;
            const auto known = processes.find(process);
            log.insert({*meaning, withoutPrivateWords(message), (process & idMask) != 0,
                known != processes.end() ? known->second : ""});
        }
    }
    return {log.begin(), log.end()};
}

void reportDiagnosticEvents(const std::vector<DiagnosticEvent>& log, std::vector<Source>& sources)
{
    const bool hasLaunches = !sources.front().launches.empty();
    std::vector<LogNotices> notices(sources.size());
    for (const DiagnosticEvent& event : log) {
        const auto own = std::ranges::find(sources, event.process, &Source::name);
        const bool isOfHelper = event.isAboutOneProcess && own == sources.end() && hasLaunches;
        LogNotices& shown = notices[own != sources.end() ? own - sources.begin() : 0];
        if (event.meaning == Meaning::Lost || (event.meaning == Meaning::PerhapsLost && !isOfHelper)) {
            shown.add(Severity::Warning,
                fmt::format("Nsight Systems reports lost events, so the times may be too low: \"{}\"", event.text));
            for (Source& source : own != sources.end() ? std::span(own, 1) : std::span(sources)) {
                source.missing.isReportedByProfiler = true;
            }
        } else {
            shown.add(event.meaning == Meaning::Doubt && !isOfHelper ? Severity::Caution : Severity::Note,
                fmt::format("Nsight Systems reports{}: \"{}\"", isOfHelper ? ", for a process with no launches" : "",
                    event.text));
        }
    }
    for (std::size_t index = 0; index < sources.size(); ++index) {
        notices[index].stateIn(sources[index].diagnostics);
    }
}

} // namespace kernlane::nsys
