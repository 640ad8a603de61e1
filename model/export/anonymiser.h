#pragma once

#include "model/base/digit_blind_filter.h"
#include "model/scope/selection.h"

#include <memory>
#include <set>

namespace re2 {
class RE2;
}

namespace kernlane {

/// Removes from an export whatever shows where a trace was recorded or kept: host names, network addresses and
/// folders. The user's own view of the trace keeps them.
class Anonymiser {
public:
    explicit Anonymiser(const Selection& selection);

    /// For the name of an event. Host names are kept, since a match there is more likely a coincidence.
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
    std::shared_ptr<const re2::RE2> m_hosts;
    /// Whether a record may name a host or a path.
    DigitBlindFilter m_mayNamePlace;
    /// Nothing if the scope keeps every launch.
    std::optional<std::set<std::string_view>> m_keptKernels;
};

} // namespace kernlane
