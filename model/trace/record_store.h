#pragma once

#include "model/trace/record_patterns.h"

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
/// Records that differ only in their numbers share a pattern, which is smaller and much quicker than zstd.
/// Each worker fills a store of its own, which is then appended to the Source's. Copies of a store share their blocks.
class RecordStore {
public:
    /// Turns a record that is not JSON into a JSON object. The reader supplies it, so the model knows no format.
    using Decoder = std::function<std::string(std::string_view raw)>;

    /// Unless the store has a decoder, `raw` must be valid JSON: it is never validated or repaired again.
    RecordId add(std::string_view raw);
    /// More patterns may be added to the list until a record is read.
    RecordId add(const std::shared_ptr<RecordPatterns>& patterns, const PatternEncoder::Record& record);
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
        /// Quicker, but it may not be minified, and no text of it may be shown or stored. It lasts until the next call.
        std::string_view jsonWithSecrets(RecordId id);
        /// It lasts until the next call. `RecordMembers` is the easier way to read a pattern.
        PatternedRecord patterned(RecordId id);

    private:
        struct DecodedBlock {
            std::size_t index = std::string::npos;
            DecodedPatterns patterned;
            /// The records that have no pattern, and where each begins. They are read once one is asked for.
            std::string raw;
            std::vector<std::size_t> starts;
        };

        DecodedBlock& blockOf(RecordId id);

        const RecordStore* m_store;
        std::string m_decoded;
        std::array<DecodedBlock, 16> m_blocks;
        std::size_t m_lastIndex = 0;
    };

private:
    struct Content {
        /// The records that have no pattern, compressed.
        std::string texts;
        /// The patterns and the compressed code of a PatternEncoder. Null and empty if no record has a pattern.
        std::shared_ptr<const RecordPatterns> patterns;
        std::string code;
    };

    struct Block {
        RecordId first = 0;
        std::shared_ptr<const Content> content;
        /// Null if the store's own decoder applies.
        std::shared_ptr<const Decoder> decoder;
    };

    std::vector<Block> m_blocks;
    std::string m_pending;
    std::shared_ptr<const RecordPatterns> m_pendingPatterns;
    PatternEncoder m_encoder;
    RecordId m_firstPending = 0;
    RecordId m_count = 0;
    std::shared_ptr<const Decoder> m_decoder;
};

} // namespace kernlane
