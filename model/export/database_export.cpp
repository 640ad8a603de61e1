#include "model/export/database_export.h"

#include "model/export/source_state.h"
#include "model/sql/database_writer.h"
#include "model/sql/schema.h"

#include <fmt/format.h>

namespace kernlane {

void exportDatabase(const SelectionPtr& selection, const std::filesystem::path& path,
    std::span<const std::filesystem::path> inputs, const ExportJob& job)
{
    writeNewDatabase(path, inputs, job.stop(), [&](Connection& connection) {
        connection.execute(
            fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", exportApplicationId, exportVersion));
        const ExportContent content(selection, job.stop());
        job.expectRows(content.rowCount());
        for (const DataTable& table : dataTables()) {
            copyTable(connection, table.name, content.table(table.name), job);
        }
        copyTable(connection, "kernlane_state", stateTable(content), job);
    });
}

} // namespace kernlane
