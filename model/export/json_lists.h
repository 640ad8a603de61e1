#pragma once

#include "model/export/chrome_json.h"
#include "model/export/gzip_pieces.h"
#include "model/table/table.h"

#include <fmt/format.h>

#include <utility>

namespace kernlane {

/// Some elements of a JSON list, each on its own line.
class JsonElements {
public:
    void beginElement() { addText(std::exchange(m_isListEmpty, false) ? "\n" : ",\n"); }
    void addText(std::string_view text) { m_text += text; }
    void addNumber(std::int64_t number);
    template <class... Values>
    void add(fmt::format_string<Values...> format, Values&&... values)
    {
        fmt::format_to(std::back_inserter(m_text), format, std::forward<Values>(values)...);
    }
    /// Turns line breaks into spaces, since in JSON they can only be white space.
    void addJson(std::string_view json);

private:
    friend class JsonLists;

    std::string m_text;
    bool m_isListEmpty = true;
    DeflatedPiece m_deflated;
};

/// Writes a JSON object whose members are long lists.
class JsonLists : public JsonElements {
public:
    /// `head` is the object's text up to the first list's comma.
    JsonLists(std::string_view head, const std::function<void(std::string_view)>& write, const ExportJob& job,
        Packing packing);

    void beginList(std::string_view name);
    void endList() { addText("\n]"); }
    void finish();

    /// Call it between elements that are added one by one.
    void writeIfFull();
    /// `add(out, first, end)` runs on all threads, and must add at least one element for its rows.
    void addRows(std::size_t count, const std::function<void(JsonElements&, std::size_t, std::size_t)>& add);
    /// A list with an object for each row.
    void addTable(std::string_view name, const Table& table);

private:
    void pack(JsonElements& elements) const;
    void writePacked(JsonElements& elements);
    void writeOwnText();

    const std::function<void(std::string_view)>& m_write;
    const ExportJob& m_job;
    Packing m_packing;
    GzipFrame m_gzip;
};

} // namespace kernlane
