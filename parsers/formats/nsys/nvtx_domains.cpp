#include "parsers/formats/nsys/nvtx_domains.h"

#include <fmt/core.h>

#include <set>

namespace kernlane::nsys {

void NvtxDomains::addEvent(Id domain, SliceId slice, StringId name)
{
    if (domain.second == 0) {
        m_inDefaultDomain.insert(name);
    } else if (name != StringId::Empty) {
        m_inOtherDomains[name][domain].push_back(slice);
    }
}

void NvtxDomains::tellNamesApart(EventSet& events) const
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

std::string NvtxDomains::nameOf(Id domain) const
{
    const auto found = m_names.find(domain);
    return found != m_names.end() && !found->second.empty() ? found->second : fmt::format("domain {}", domain.second);
}

} // namespace kernlane::nsys
