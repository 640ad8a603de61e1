#include "model/base/demangle.h"

#include "model/base/text.h"

#include <libiberty/demangle.h>

#include <charconv>
#include <map>
#include <mutex>
#include <stdexcept>

namespace kernlane {
namespace {

/// Empty if libiberty cannot read the name.
std::string withTemplateArguments(const std::string& symbol)
{
    // libiberty parses on the stack, and back-references let a short name expand exponentially.
    constexpr std::size_t longestSymbol = 4096;
    constexpr std::size_t longestResult = 65'536;
    const auto append = [](const char* part, std::size_t length, void* result) {
        if (static_cast<std::string*>(result)->append(part, length).size() > longestResult) {
            throw std::length_error("the demangled name is too long");
        }
    };
    try {
        std::string result;
        const bool isRead = symbol.size() <= longestSymbol
            && cplus_demangle_v3_callback(symbol.c_str(), DMGL_NO_RECURSE_LIMIT, append, &result) != 0;
        return isRead ? result : "";
    } catch (const std::length_error&) {
        return {};
    }
}

/// The function's own name, for a symbol whose template arguments only a newer compiler can read. Empty if there is
/// none.
std::string withoutTemplateArguments(std::string_view symbol)
{
    std::string name;
    const bool isNested = symbol.starts_with("_ZN");
    symbol.remove_prefix(isNested ? 3 : 2);
    for (std::size_t length = 0; !symbol.empty() && isDigit(symbol.front()) && (isNested || name.empty());) {
        symbol.remove_prefix(std::from_chars(symbol.begin(), symbol.end(), length).ptr - symbol.begin());
        if (length == 0 || length > symbol.size()) {
            return {};
        }
        name.append(name.empty() ? "" : "::")
            .append(symbol.starts_with("_GLOBAL__N") ? "(anonymous namespace)" : symbol.substr(0, length));
        symbol.remove_prefix(length);
    }
    return !name.empty() && symbol.starts_with('I') ? name + "<…>" : "";
}

} // namespace

std::string_view demangled(std::string_view name)
{
    if (!name.starts_with("_Z")) {
        return name;
    }
    static std::mutex mutex;
    static std::map<std::string, std::string, std::less<>> known;
    const std::scoped_lock lock(mutex);
    auto entry = known.find(name);
    if (entry == known.end()) {
        // ROCm names a kernel by its descriptor, whose symbol ends in ".kd".
        const std::string symbol(name.substr(0, name.size() - (name.ends_with(".kd") ? 3 : 0)));
        const std::string whole = withTemplateArguments(symbol);
        entry = known.emplace(name, whole.empty() ? withoutTemplateArguments(symbol) : whole).first;
    }
    return entry->second.empty() ? name : entry->second;
}

} // namespace kernlane
