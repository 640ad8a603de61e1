#pragma once

#include "parsers/assembly/event_set.h"

#include <fmt/core.h>

#include <set>
#include <unordered_set>

namespace kernlane::nsys {

/// Each library can have an NVTX domain of its own, and two of them can use one name for different things.
class NvtxDomains {
public:
    /// The process and its number for the domain, which is 0 for the default one.
    using Id = std::pair<std::int64_t, std::int64_t>;

    void setName(Id domain, std::string_view name) { m_names[domain] = name; }

    void addEvent(Id domain, SliceId slice, StringId name)
    {
        if (domain.second == 0) {
            m_inDefaultDomain.insert(name);
        } else if (name != StringId::Empty) {
            m_inOtherDomains[name][domain].push_back(slice);
        }
    }

    /// A name that several domains use becomes `DOMAIN:NAME`, except in the default domain.
    void qualifySharedNames(EventSet& events) const
    {
        for (const auto& [name, domains] : m_inOtherDomains) {
            // Each process numbers its domains itself, so only their names tell whether two are the same.
            std::set<std::string> distinct;
            for (const auto& [domain, slices] : domains) {
                distinct.insert(nameOf(domain));
            }
            if (distinct.size() == 1 && !m_inDefaultDomain.contains(name)) {
                continue;
            }
            for (const auto& [domain, slices] : domains) {
                const StringId qualified
                    = events.strings.intern(fmt::format("{}:{}", nameOf(domain), events.strings[name]));
                for (const SliceId slice : slices) {
                    events.slices[slice].name = qualified;
                }
            }
        }
    }

private:
    [[nodiscard]] std::string nameOf(Id domain) const
    {
        const auto found = m_names.find(domain);
        return found != m_names.end() && !found->second.empty() ? found->second
                                                                : fmt::format("domain {}", domain.second);
    }

    std::map<Id, std::string> m_names;
    std::unordered_set<StringId> m_inDefaultDomain;
    /// By the event's name and its domain.
    std::map<StringId, std::map<Id, std::vector<SliceId>>> m_inOtherDomains;
};

} // namespace kernlane::nsys
