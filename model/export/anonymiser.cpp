#include "model/export/anonymiser.h"

#include "model/base/json_rewrite.h"
#include "model/base/secret_text.h"
#include "model/base/text.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

namespace kernlane {
namespace {

/// A fast filter that rejects nearly all texts. It must match every text that a rule below could match, whatever
/// its digits.
bool mayNameHostOrPath(std::string_view text)
{
    static const RE2 hints(
        R"(/[^/]*/|:\\|\d\.\d+\.\d+\.\d|\]:\d|[[:xdigit:]]{4}:[[:xdigit:]]*:|(?i:host|node.?name|user|master.?addr|ip(?:.?addr(?:ess)?)?\\?"))",
        RE2::Latin1);
    return RE2::PartialMatch(text, hints);
}

bool namesMachineOrUser(std::string_view key)
{
    static const RE2 names(
        R"((?i)(?:.*[_. ])?(?:host(?:[_ ]?name)?s?|node[_ ]?name|user[_ ]?name|master_addr|ip(?:[_ ]?addr(?:ess)?)?)|user)",
        RE2::Latin1);
    return RE2::FullMatch(key, names);
}

/// Replaces twice, because a match consumes the following character, which the next match may need as its boundary.
void replaceWords(std::string& text, const RE2& pattern, const char* replacement)
{
    if (RE2::GlobalReplace(&text, pattern, replacement) > 0) {
        RE2::GlobalReplace(&text, pattern, replacement);
    }
}

/// A host name that is a plain word matches only as a whole word, since an identifier can contain it by chance.
std::string patternOfHost(std::string_view host)
{
    const bool isPlainWord = host.find_first_of("0123456789.-") == std::string_view::npos;
    return isPlainWord ? "\\b" + RE2::QuoteMeta(host) + "\\b" : RE2::QuoteMeta(host);
}

std::set<std::string> hostsNamedBy(const Trace& trace)
{
    static const RE2 inFileName(R"((.+)_\d+\.\d+\.pt\.trace\.json.*)", RE2::Latin1);
    static const RE2 inProcessName(R"((\S+) /(?:device|host):.*)", RE2::Latin1);
    std::set<std::string> hosts;
    for (const Source& source : trace.sources()) {
        hosts.insert(source.host);
        std::string host;
        if (RE2::FullMatch(fileNameOf(source.name), inFileName, &host)) {
            hosts.insert(host);
        }
        for (const TrackGroup& group : source.trackGroups) {
            if (RE2::FullMatch(group.name, inProcessName, &host)) {
                hosts.insert(host);
            }
        }
    }
    return hosts;
}

std::unique_ptr<RE2> patternOfHosts(const Trace& trace)
{
    std::set<std::string, std::greater<>> names;
    for (const std::string& withPort : hostsNamedBy(trace)) {
        const std::string_view host = std::string_view(withPort).substr(0, withPort.rfind(':'));
        if (!host.empty() && host != "localhost") {
            names.insert(patternOfHost(host));
            names.insert(
                patternOfHost(isDigit(host.front()) || host.front() == '.' ? host : host.substr(0, host.find('.'))));
        }
    }
    return names.empty()
        ? nullptr
        : std::make_unique<RE2>(
              fmt::format("(^|[^[:alnum:]\\[])(?:{})($|[^[:alnum:]])", fmt::join(names, "|")), RE2::Latin1);
}

DigitBlindFilter filterOfPlaces(const RE2* hosts)
{
    // Only the names in the pattern have digits.
    const auto blindHosts
        = hosts != nullptr ? std::make_shared<const RE2>(withZeroDigits(hosts->pattern()), RE2::Latin1) : nullptr;
    return DigitBlindFilter([blindHosts](std::string_view text) {
        return mayNameHostOrPath(text) || (blindHosts && RE2::PartialMatch(text, *blindHosts));
    });
}

} // namespace

Anonymiser::Anonymiser(const Selection& selection)
    : m_hosts(patternOfHosts(*selection.trace))
    , m_mayNamePlace(filterOfPlaces(m_hosts.get()))
{
    if (selection.launches.size() != selection.trace->launchCount()) {
        m_keptKernels.emplace();
        for (const SelectedLaunch& launch : selection.launches) {
            m_keptKernels->insert(selection.trace->text(launch.ref, &Launch::kernel));
        }
    }
    std::vector<const Source*> sources;
    for (const Source& source : selection.trace->sources()) {
        if (selection.scope.keepsRank(source.rank)) {
            sources.push_back(&source);
        }
    }
    nameFiles(sources);
    std::ranges::stable_sort(m_paths, std::greater(), [](const auto& path) { return path.first.size(); });
}

/// Folders become numbers, since profilers name them after hosts. The numbers keep the order of the files.
void Anonymiser::nameFiles(const std::vector<const Source*>& sources)
{
    // PyTorch's handler for TensorBoard and XLA begin a file's name with the host's.
    static const RE2 hostInName(R"(^.+(_\d+\.\d+\.pt\.trace\.json.*)$|^[^.]+(\.trace\.json.*)$)", RE2::Latin1);
    std::vector<std::string_view> folders;
    std::ranges::transform(
        sources, std::back_inserter(folders), [](const Source* source) { return folderOf(source->name); });
    std::ranges::sort(folders);
    folders.erase(std::ranges::unique(folders).begin(), folders.end());
    std::ranges::stable_sort(folders, naturallyBefore);

    std::string_view shared = folders.empty() ? "" : folders.front();
    for (std::size_t index = 0; index < sources.size(); ++index) {
        const std::string& path = sources[index]->name;
        shared = folderOf({shared.begin(), std::ranges::mismatch(shared, path).in1});
        std::string file(fileNameOf(path));
        const bool namesHost = RE2::Replace(&file, hostInName, "[host]\\1\\2");
        file = text(file);
        if (namesHost || file != fileNameOf(path)) {
            file = fmt::format("{}-{}", index, file);
            m_paths.emplace_back(fileNameOf(path), file);
        }
        const auto folder = std::ranges::find(folders, folderOf(path)) - folders.begin();
        m_paths.emplace_back(path, folders.size() > 1 ? fmt::format("{}/{}", folder, file) : file);
    }
    folders.push_back(shared);
    for (const std::string_view folder : folders) {
        if (folder.size() > 1) {
            m_paths.emplace_back(folder, "");
        }
    }
}

std::string Anonymiser::name(std::string_view text)
{
    std::string result = withoutSecrets(text);
    if (!mayNameHostOrPath(result)) {
        return result;
    }
    // The names of ops can look like paths too, so a path must end in a file's type or begin in a well-known folder.
    static const RE2 fileOfCode(
        R"((^|[^\w./-])/(?:[\w.@+=~-]+/)+([\w.@+=-]+\.(?:py|bc|so|cc?|cpp|cuh?|h|hpp|exe|mlir|json|csv|log)\b))",
        RE2::Latin1);
    static const RE2 fileOfUser(
        R"((^|[^\w./-])/(?:(?:home|Users|scratch)/[\w.@+=~-]+|root|tmp|mnt|opt|usr|var|workspace)"
        R"(|data|efs|fsx|gpfs|lustre|net|nfs|projects?|raid|shared?|srv|work))"
        R"((?:/[\w.@+=~-]+)*/([\w.@+=~-]+))",
        RE2::Latin1);
    static const RE2 fileBelowHome(
        R"((^|[^\w./-])(?:~|(?:[\w.-]+/)*(?:home|users))(?:/[\w.@+=~-]+)+/([\w.@+=~-]+))", RE2::Latin1);
    static const RE2 fileOnWindows(R"(\b[A-Za-z]:\\+(?:[\w .@+=~-]+\\+)+)", RE2::Latin1);
    static const RE2 home(R"((^|[^\w./-])/(?:home|Users|scratch)/[\w.@+=~-]+)", RE2::Latin1);
    static const RE2 hostOfUrl(R"((://(?:\[removed\])?)\w[\w.-]*)", RE2::Latin1);
    static const RE2 address(
        R"((^|[^\w.])(?:(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}\d{1,3})"
        R"(|\[[[:xdigit:]]*:[[:xdigit:]:]*:[[:xdigit:]]+\]:\d+)"
        // The beginnings of global and private IPv6 addresses, which no C++ name has.
        R"(|(?:[23][[:xdigit:]]{3}|f[cde][[:xdigit:]]{2}))"
        R"((?:(?::[[:xdigit:]]{1,4}){7}|(?::[[:xdigit:]]{1,4})*:(?::[[:xdigit:]]{1,4})+))(\.?(?:$|[^\w.])))",
        RE2::Latin1);
    RE2::GlobalReplace(&result, fileOfCode, "\\1\\2");
    RE2::GlobalReplace(&result, fileOfUser, "\\1\\2");
    RE2::GlobalReplace(&result, fileBelowHome, "\\1\\2");
    RE2::GlobalReplace(&result, fileOnWindows, "");
    RE2::GlobalReplace(&result, home, "\\1~");
    RE2::GlobalReplace(&result, hostOfUrl, "\\1[host]");
    replaceWords(result, address, "\\1[host]\\2");
    return result;
}

std::string Anonymiser::text(std::string_view text) const
{
    std::string result = name(text);
    if (m_hosts) {
        replaceWords(result, *m_hosts, "\\1[host]\\2");
    }
    return result;
}

std::string Anonymiser::textAboutFiles(std::string_view text) const
{
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
        const bool beginsWord = at == 0 || contains(" \"'(", text.substr(at - 1, 1));
        const auto isHere = [rest = text.substr(at)](const auto& path) { return rest.starts_with(path.first); };
        const auto path = beginsWord ? std::ranges::find_if(m_paths, isHere) : m_paths.end();
        const bool isPath = path != m_paths.end() && !path->first.empty();
        result += isPath ? std::string_view(path->second) : text.substr(at, 1);
        at += isPath ? path->first.size() : 1;
    }
    return this->text(result);
}

std::string Anonymiser::record(std::string_view json) const
{
    const bool mayNameOtherKernel = m_keptKernels && contains(json, R"("kernel")");
    if (!mayNameOtherKernel && !m_mayNamePlace(json)) {
        return std::string(json);
    }
    const auto member = [this](std::string_view key, std::string_view rest) {
        // On ROCm, a host call names the kernel that it launches.
        const bool namesOtherKernel = m_keptKernels && key == "kernel" && rest.starts_with('"')
            && !m_keptKernels->contains(leadingJsonString(rest));
        const bool isText = rest.starts_with('"') || rest.starts_with("[\"");
        return namesOtherKernel || (isText && namesMachineOrUser(key)) ? std::optional<std::string>(removedMark)
                                                                       : std::nullopt;
    };
    return rewriteJson(json, {member, [this](std::string_view value) { return text(value); }});
}

} // namespace kernlane
