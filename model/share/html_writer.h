#pragma once

#include "model/export/anonymiser.h"
#include "model/reports/highlights.h"
#include "model/table/table.h"

namespace kernlane {

/// Makes the parts of a page that is passed on to others. Every text that may come from a trace goes through `text`.
class HtmlWriter {
public:
    explicit HtmlWriter(std::span<const SelectionPtr> runs);

    /// Without host names, folders and secrets.
    [[nodiscard]] std::string anonymised(std::string_view text) const;
    /// Anonymised, cut to `width` characters, and escaped for an element or a quoted attribute.
    [[nodiscard]] std::string text(std::string_view text, std::size_t width = 600) const;
    /// The first `mostRows` rows in these columns, or in all if there are no names.
    [[nodiscard]] std::string table(
        const Table& table, const std::vector<std::string>& columns, std::size_t mostRows) const;
    [[nodiscard]] std::string keyFigures(std::span<const KeyFigure> figures) const;
    [[nodiscard]] std::string sentences(std::span<const Finding> findings) const;
    /// The most serious first.
    [[nodiscard]] std::string notices(std::vector<Notice> notices) const;

private:
    std::vector<Anonymiser> m_anonymisers;
};

/// The class that colours a change: "worse", "better" or none.
std::string_view trendClass(int trend);

/// A whole document, whose policy forbids scripts and every request. `title` and `body` are HTML.
std::string htmlDocument(std::string_view title, std::string_view body);

} // namespace kernlane
