#include "views/table/table_model.h"

#include "model/base/text.h"
#include "model/table/kernel_labels.h"
#include "model/table/writers.h"
#include "views/common/style.h"

#include <cmath>

namespace kernlane {
namespace {

QVariant alignmentOf(const Column& column)
{
    return (Qt::AlignVCenter | (column.isNumeric() ? Qt::AlignRight : Qt::AlignLeft)).toInt();
}

int trendOfCell(const Column& column, const Cell& cell)
{
    if (column.type != ColumnType::Verdict) {
        return trendOf(column, cell);
    }
    const std::string verdict = exactText(cell);
    return (verdict == "slower" || verdict == "new" ? 1 : 0) - (verdict == "faster" || verdict == "gone" ? 1 : 0);
}

/// A doubling, a halving, and a row that is new or gone have the full heat.
QVariant heatOf(const CellChange& change)
{
    return std::min(1.0, std::abs(std::log2(std::max(0.0, 1 + change.percent.value_or(100) / 100))));
}

QVariant toolTipOf(const Column& column, const Cell& cell)
{
    if (std::holds_alternative<Picoseconds>(cell)) {
        return toQString(withThousands(exactText(cell)) + " ns");
    }
    return column.isNumeric() || isEmpty(cell) ? QVariant() : plainToolTip(toQString(exactText(cell)));
}

/// Builds the tooltip from the columns after the verdict, which hold its evidence.
QVariant verdictToolTip(const Table& table, std::size_t row, const Column& verdict)
{
    std::string text;
    for (const Column& column : std::span(table.columns).subspan(&verdict - table.columns.data())) {
        const Cell cell = column.cell(row);
        const auto* time = std::get_if<Picoseconds>(&cell);
        text += isEmpty(cell) ? ""
                              : column.title + ": " + (time != nullptr ? durationText(*time) : exactText(cell)) + '\n';
    }
    return plainToolTip(toQString(text + '\n' + verdict.description));
}

QVariant longTextOf(const ShownTable& shown, std::uint32_t row, std::size_t column)
{
    const Column& definition = shown.table.columns[column];
    const Cell cell = definition.cell(row);
    const bool isAbridged
        = definition.type == ColumnType::KernelName && contains(shown.format->text(column, cell), "…");
    return isAbridged ? displayText(elided(shortKernelName(exactText(cell)), 300)) : QVariant();
}

/// A row that is "faster" only for having fewer launches says so, as its kernel need not be faster at all.
QString verdictText(const Table& table, std::uint32_t row, const std::string& verdict)
{
    const bool isByCount = table.find("cause") && exactText(table.column("cause").cell(row)) == "count";
    if (isByCount && (verdict == "slower" || verdict == "faster")) {
        return verdict == "slower" ? TableModel::tr("more") : TableModel::tr("fewer");
    }
    return toQString(verdict);
}

} // namespace

void TableModel::setShown(ShownTable shown)
{
    beginResetModel();
    m_shown = std::move(shown);
    endResetModel();
}

int TableModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_shown.rows.size());
}

int TableModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_shown.table.columns.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid()) {
        return {};
    }
    const Column& column = m_shown.table.columns[index.column()];
    const std::uint32_t row = m_shown.rows[index.row()];
    const auto cell = [&] { return column.cell(row); };
    switch (role) {
    case Qt::DisplayRole:
        if (column.type == ColumnType::Verdict) {
            return verdictText(m_shown.table, row, exactText(cell()));
        }
        return toQString(m_shown.format->textOfRow(m_shown.table, row, index.column()));
    case longTextRole:
        return longTextOf(m_shown, row, index.column());
    case Qt::TextAlignmentRole:
        return alignmentOf(column);
    case Qt::ToolTipRole:
        return column.type == ColumnType::Verdict ? verdictToolTip(m_shown.table, row, column)
                                                  : toolTipOf(column, cell());
    case realChangeRole:
        return isRealChange(m_shown.table, row);
    case barRole:
        return column.type == ColumnType::Share || column.type == ColumnType::DurationChange
            ? m_shown.format->fraction(index.column(), cell())
            : QVariant();
    case typeRole:
        return static_cast<int>(column.type);
    case widestTextRole:
        return toQString(m_shown.format->widestNumber(index.column()));
    case trendRole:
        return column.change ? column.change(row).trend : trendOfCell(column, cell());
    case heatRole:
        return column.change && column.change(row).trend != 0 ? heatOf(column.change(row)) : QVariant();
    default:
        return {};
    }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
        return {};
    }
    const Column& column = m_shown.table.columns[section];
    switch (role) {
    case Qt::DisplayRole:
        return toQString(m_shown.format->heading(section));
    case Qt::ToolTipRole:
        return plainToolTip(toQString(column.description + " (" + column.name + ")"));
    case Qt::TextAlignmentRole:
        return alignmentOf(column);
    case Qt::InitialSortOrderRole: {
        const bool isAmount = column.type >= ColumnType::Count && column.type != ColumnType::Timestamp;
        return isAmount ? Qt::DescendingOrder : Qt::AscendingOrder;
    }
    default:
        return {};
    }
}

} // namespace kernlane
