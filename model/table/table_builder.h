#pragma once

#include "model/table/table.h"

#include <memory>
#include <ranges>

namespace kernlane {

/// Makes a Table out of a list of rows, which the Table keeps alive.
template <class Row, class Rows = std::vector<Row>>
class TableBuilder {
public:
    /// `rows` lies within `owner`, as does any text that a cell refers to.
    TableBuilder(std::shared_ptr<const void> owner, const Rows& rows)
        : m_rows(std::move(owner), &rows)
        , m_table{.rowCount = rows.size()}
    {
    }

    /// `owner` holds any text that a cell refers to.
    TableBuilder(std::vector<Row> rows, std::shared_ptr<const void> owner)
        : m_table{.rowCount = rows.size()}
    {
        const auto both = std::make_shared<std::pair<std::shared_ptr<const void>, std::vector<Row>>>(
            std::move(owner), std::move(rows));
        m_rows = {both, &both->second};
    }

    /// `valueOf` is a function from a Row to a Cell, or a pointer to a member of Row that `toCell` accepts.
    template <class ValueOf>
    void add(std::string_view name, std::string_view title, ColumnType type, std::string_view description,
        const ValueOf& valueOf)
    {
        m_table.columns.push_back({std::string(name), std::string(title), std::string(description), type,
            [rows = m_rows, valueOf](std::size_t row) {
                if constexpr (std::is_member_pointer_v<ValueOf>) {
                    return toCell(std::invoke(valueOf, (*rows)[row]));
                } else {
                    return Cell(valueOf((*rows)[row]));
                }
            }});
    }

    /// What people see in the empty cells of the last column.
    void labelEmptyCells(std::string label) { m_table.columns.back().labels[""] = std::move(label); }

    Table take() { return std::move(m_table); }

private:
    std::shared_ptr<const Rows> m_rows;
    Table m_table;
};

template <class Rows>
TableBuilder(std::shared_ptr<const void>, const Rows&) -> TableBuilder<std::ranges::range_value_t<Rows>, Rows>;

} // namespace kernlane
