#pragma once

#include "model/scope/selection.h"

#include <memory>
#include <set>

namespace re2 {
class RE2;
}

namespace kernlane {

/// Takes out of an export's texts what tells where a trace was recorded or kept: host names, network addresses and
/// folders. The user's own view of the trace keeps them.
class Anonymiser {
public:
    explicit Anonymiser(const Selection& selection);
    Anonymiser(const Anonymiser&) = delete;
    Anonymiser& operator=(const Anonymiser&) = delete;
    ~Anonymiser();

    /// For the name of an event, in which a word that equals a host's name is more likely chance.
    [[nodiscard]] static std::string name(std::string_view text);
    [[nodiscard]] std::string text(std::string_view text) const;
    /// For a text that may name the run's files, such as a notice.
    [[nodiscard]] std::string textAboutFiles(std::string_view text) const;
    [[nodiscard]] std::string record(std::string_view json) const;

private:
    void nameFiles(const std::vector<const Source*>& sources);

    /// Each path with its replacement, the longest first.
    std::vector<std::pair<std::string, std::string>> m_paths;
    /// Null if no file names its host.
    std::unique_ptr<re2::RE2> m_hosts;
    /// Nothing if the scope keeps every launch.
    std::optional<std::set<std::string_view>> m_keptKernels;
};

} // namespace kernlane
