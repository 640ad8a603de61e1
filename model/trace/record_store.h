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

/// The raw text of each record (an event's arguments, a CSV row), compressed in blocks and decoded only on demand.
/// Each worker fills a store of its own, which is then appended to the Source's. Copies of a store share their blocks.
class RecordStore {
public:
    /// Turns a record that is not JSON into a JSON object. The reader supplies it, so the model knows no format.
    using Decoder = std::function<std::string(std::string_view raw)>;

    /// Unless the store has a decoder, `raw` must be valid JSON: it is never validated or repaired again.
    RecordId add(std::string_view raw);
    /// Compresses the records that are still pending. Call it before `append` and `json`.
    void seal();
    /// Returns the offset to add to the ids of `later`. If `later` has a decoder, its records keep that decoder.
    RecordId append(RecordStore later);

    void setDecoder(Decoder decoder) { m_decoder = std::make_shared<const Decoder>(std::move(decoder)); }
    /// The record as minified JSON, with its secrets removed.
    [[nodiscard]] std::string json(RecordId id) const;

    /// Reads many records on one thread, and caches the decompressed blocks.
    class Reader {
    public:
        explicit Reader(const RecordStore& store)
            : m_store(&store)
        {
        }
        std::string json(RecordId id);
        /// Much quicker, but not minified, and no text of it may be shown or stored. It lasts until the next call.
        std::string_view jsonWithSecrets(RecordId id);

    private:
        struct DecompressedBlock {
            RecordId first = 0;
            std::string raw;
            /// Where each record begins in `raw`.
            std::vector<std::size_t> starts;
        };

        const RecordStore* m_store;
        std::string m_decoded;
        std::array<DecompressedBlock, 16> m_blocks;
    };

private:
    struct Block {
        RecordId first = 0;
        std::size_t rawBytes = 0;
        std::shared_ptr<const std::string> compressed;
        /// Null if the store's own decoder applies.
        std::shared_ptr<const Decoder> decoder;
    };

    std::vector<Block> m_blocks;
    std::string m_pending;
    RecordId m_firstPending = 0;
    RecordId m_count = 0;
    std::shared_ptr<const Decoder> m_decoder;
};

} // namespace kernlane
