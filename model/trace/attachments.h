#pragma once

#include "model/base/string_pool.h"
#include "model/trace/launch_store.h"

#include <functional>
#include <memory>
#include <typeinfo>

namespace kernlane {

struct SourceExport;

/// The launch that a slice is a part of, such as one of a kernel's instructions.
struct SliceOwner {
    std::int64_t device = 0;
    /// Unknown for a slice that ran between two launches.
    Maybe<LaunchIndex> launch;
};

/// One vendor's data in a Source, where that data is more than a column. The types are in model/vendors, and generic
/// code reaches them only through these functions.
class Attachment {
public:
    using TextRewrite = std::function<std::string(std::string_view name, std::string_view text)>;

    virtual ~Attachment() = default;

    /// Writes the part that is in scope to an export. model/vendors/vendor_exports.h lists the readers.
    virtual void save(SourceExport& out) const = 0;
    /// Keeps only what an analysis of launches needs, and returns false if that is nothing. `newId` moves a string to
    /// the Source's new pool.
    virtual bool shrink(const StringMapping& /*newId*/) { return false; }
    /// Rewrites each text that may hold a secret and lies outside the records.
    virtual void redact(const TextRewrite& /*rewrite*/) { }
    /// A hash that tells launches with no times apart, in the search for files that are copies.
    [[nodiscard]] virtual std::size_t fingerprint(LaunchIndex /*launch*/) const { return 0; }
    /// A slice that has an owner is in scope whenever its launch is.
    [[nodiscard]] virtual std::optional<SliceOwner> ownerOf(SliceId /*slice*/) const { return std::nullopt; }
};

/// At most one Attachment of each type.
struct Attachments {
    std::vector<std::unique_ptr<Attachment>> all;

    template <class Type>
    [[nodiscard]] bool has() const
    {
        return find(typeid(Type)) != nullptr;
    }

    /// Returns an empty Attachment if there is none of this type.
    template <class Type>
    [[nodiscard]] const Type& get() const
    {
        static const Type none;
        const Attachment* found = find(typeid(Type));
        return found != nullptr ? static_cast<const Type&>(*found) : none;
    }

    /// Adds an empty Attachment if there is none of this type.
    template <class Type>
    Type& edit()
    {
        Attachment* found = find(typeid(Type));
        return static_cast<Type&>(found != nullptr ? *found : *all.emplace_back(std::make_unique<Type>()));
    }

    [[nodiscard]] std::optional<SliceOwner> ownerOf(SliceId slice) const
    {
        for (const std::unique_ptr<Attachment>& each : all) {
            if (const std::optional<SliceOwner> owner = each->ownerOf(slice)) {
                return owner;
            }
        }
        return std::nullopt;
    }

private:
    [[nodiscard]] Attachment* find(const std::type_info& type) const
    {
        for (const std::unique_ptr<Attachment>& each : all) {
            if (Attachment& attachment = *each; typeid(attachment) == type) {
                return &attachment;
            }
        }
        return nullptr;
    }
};

} // namespace kernlane
