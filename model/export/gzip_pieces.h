#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kernlane {

/// Compresses one piece of a text apart from the others, so that threads can share the work. It keeps its buffers.
class DeflatedPiece {
public:
    void assign(std::string_view text);

    [[nodiscard]] std::string_view bytes() const { return {m_bytes.data(), m_size}; }
    [[nodiscard]] std::size_t textSize() const { return m_textSize; }
    [[nodiscard]] std::uint32_t checksum() const { return m_checksum; }

private:
    std::vector<std::uint8_t> m_tables;
    std::string m_bytes;
    std::size_t m_size = 0;
    std::size_t m_textSize = 0;
    std::uint32_t m_checksum = 0;
};

/// What goes around the pieces to make them one gzip member. Some readers, such as browsers, stop after the first.
class GzipFrame {
public:
    static std::string_view header();
    void count(const DeflatedPiece& piece);
    [[nodiscard]] std::string trailer() const;

private:
    std::uint64_t m_textSize = 0;
    std::uint32_t m_checksum = 0;
};

} // namespace kernlane
