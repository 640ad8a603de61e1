#pragma once

#include "parsers/io/byte_stream.h"

/// Repairs the lines of rocprof's CSV files that are not valid CSV as written.
namespace kernlane::rocprof {

/// Appends what a line should have been to `text`. The line has its line end.
using LineRepairer = void (*)(std::string_view line, std::string& text);

/// Null unless the first lines show a kind of file that needs it.
LineRepairer repairerFor(PeekStream& in);

class RepairedLines final : public ByteStream {
public:
    RepairedLines(ByteStream& in, LineRepairer repair)
        : m_in(in)
        , m_repair(repair)
    {
    }
    std::size_t read(std::span<char> buffer) override;

private:
    void repairNextLines();

    ByteStream& m_in;
    LineRepairer m_repair;
    std::string m_unfinishedLine;
    std::string m_repaired;
    std::size_t m_used = 0;
    bool m_hasEnded = false;
};

} // namespace kernlane::rocprof
