#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kernlane {

using RecordId = std::uint32_t;

/// The raw text of each record (an event's arguments, a CSV row), compressed in blocks and decoded only when someone
/// looks. Each worker fills a store of its own, which is then appended to the Source's. Copies share their blocks.
class RecordStore {
public:
    /// Turns raw text into a JSON object. The reader supplies it, so the model knows no format.
    using Decoder = std::function<std::string(std::string_view raw)>;

    RecordId add(std::string_view raw);
    /// Compresses what `add` still holds. It must come before `append` and `json`.
    void seal();
    /// Returns the amount by which the ids of `later` rise. If it has a decoder, its records keep that.
    RecordId append(RecordStore later);

    void setDecoder(Decoder decoder) { m_decoder = std::make_shared<const Decoder>(std::move(decoder)); }
    [[nodiscard]] std::string json(RecordId id) const;

    /// For one thread that reads many records: it keeps the blocks that it expanded last.
    class Reader {
    public:
        explicit Reader(const RecordStore& store)
            : m_store(&store)
        {
        }
        std::string json(RecordId id);

    private:
        struct Expanded {
            RecordId first = 0;
            std::string raw;
            /// Where each record begins in `raw`.
            std::vector<std::size_t> starts;
        };

        const RecordStore* m_store;
        std::array<Expanded, 16> m_blocks;
    };

private:
    struct Block {
        RecordId first = 0;
        std::size_t rawBytes = 0;
        std::shared_ptr<const std::string> compressed;
        /// Null for the store's own.
        std::shared_ptr<const Decoder> decoder;
    };

    std::vector<Block> m_blocks;
    std::string m_pending;
    RecordId m_firstPending = 0;
    RecordId m_count = 0;
    std::shared_ptr<const Decoder> m_decoder;
};

} // namespace kernlane
