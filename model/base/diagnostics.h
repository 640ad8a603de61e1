#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace kernlane {

/// Where in a file's (decompressed) text something was found.
struct FilePosition {
    enum class Unit : std::uint8_t { None, Row, Byte };

    Unit unit = Unit::None;
    std::uint64_t number = 0;

    /// Rows count from 1, as in a spreadsheet or an editor.
    static FilePosition row(std::uint64_t zeroBasedLine) { return {Unit::Row, zeroBasedLine + 1}; }
    static FilePosition byte(std::uint64_t offset) { return {Unit::Byte, offset}; }

    [[nodiscard]] bool isKnown() const { return unit != Unit::None; }
    [[nodiscard]] std::string text() const;
};

enum class Severity : std::uint8_t {
    /// A rule was applied or a guess made, and nothing is missing.
    Note,
    /// Nothing is missing, but the figures may not mean what they seem to.
    Caution,
    /// Data was skipped, damaged or repaired. `--strict` fails on it.
    Warning,
};

/// A problem that can occur many times in a file. `label` is a plural phrase, which is printed before the count.
struct NoticeKind {
    Severity severity;
    std::string_view label;
};

struct Notice {
    Severity severity = Severity::Note;
    std::string label;
    /// 0 for a statement about the whole file.
    std::size_t count = 0;
    std::vector<FilePosition> firstPositions;

    [[nodiscard]] std::string text() const;
};

/// Everything that was skipped, repaired or guessed: one Notice for each kind, in order of first occurrence.
class Diagnostics {
public:
    /// Counts one occurrence.
    void count(const NoticeKind& kind, FilePosition position = {});
    /// Adds a one-off message.
    void state(Severity severity, std::string statement, FilePosition position = {});
    void append(const Diagnostics& later);

    [[nodiscard]] const std::vector<Notice>& notices() const { return m_notices; }

private:
    Notice& noticeOf(Severity severity, std::string_view label);

    std::vector<Notice> m_notices;
};

} // namespace kernlane
