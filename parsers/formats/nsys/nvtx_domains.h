#pragma once

#include "parsers/assembly/event_set.h"

#include <unordered_set>

namespace kernlane::nsys {

/// Each library can have an NVTX domain of its own, and two of them can use one name for different things.
class NvtxDomains {
public:
    /// The process and its number for the domain, which is 0 for the default one.
    using Id = std::pair<std::int64_t, std::int64_t>;

    void setName(Id domain, std::string_view name) { m_names[domain] = name; }
    void addEvent(Id domain, SliceId slice, StringId name);
    /// A name that several domains use becomes `DOMAIN:NAME`, except in the default domain.
    void tellNamesApart(EventSet& events) const;

private:
    [[nodiscard]] std::string nameOf(Id domain) const;

    std::map<Id, std::string> m_names;
    std::unordered_set<StringId> m_inDefaultDomain;
    /// By the event's name and its domain.
    std::map<StringId, std::map<Id, std::vector<SliceId>>> m_inOtherDomains;
};

} // namespace kernlane::nsys
