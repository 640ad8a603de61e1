#include "parsers/formats/database/database_reader.h"

#include "model/base/errors.h"
#include "model/export/database_export.h"
#include "model/sql/connection.h"
#include "parsers/formats/database/tables.h"
#include "parsers/sqlite/database_file.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace kernlane::database {
namespace {

bool isSqliteExport(PeekStream& in)
{
    constexpr std::size_t applicationIdAt = 68;
    return isSqlite(in) && in.peek(applicationIdAt + 4).size() == applicationIdAt + 4
        && in.peek(applicationIdAt + 4).ends_with("KRNL");
}

class SqliteTables final : public Tables {
public:
    explicit SqliteTables(Connection& connection)
        : m_connection(connection)
    {
    }

    void open(std::string_view table) override
    {
        m_rows = m_connection.prepare(fmt::format("SELECT * FROM {} ORDER BY rowid", table));
        m_columns.clear();
        for (const std::string& name : m_rows.columnNames()) {
            m_columns.emplace(name, m_columns.size());
        }
    }

    bool next() override { return m_rows.step(); }

    std::optional<Cell> value(std::string_view column) override
    {
        const auto found = m_columns.find(column);
        return found != m_columns.end() ? std::optional(m_rows.value(found->second)) : std::nullopt;
    }

private:
    Connection& m_connection;
    Statement m_rows{nullptr};
    std::map<std::string, int, std::less<>> m_columns;
};

void checkVersion(std::int64_t version)
{
    if (version > exportVersion) {
        throw InputError({},
            fmt::format("its format is version {}, and this kernlane reads up to {}", version, exportVersion),
            "Open it with a newer kernlane.");
    }
}

std::vector<Source> readExport(PeekStream& in, const ReadOptions& options)
{
    const std::optional<std::int64_t> jsonVersion = jsonExportVersion(in);
    const auto unreadable = [&](std::string_view cause) {
        return InputError({},
            fmt::format("the {} is damaged, or was changed after its export: {}", jsonVersion ? "file" : "database",
                in.fault().empty() ? cause : in.fault()),
            "Export the trace again.");
    };
    try {
        if (jsonVersion) {
            checkVersion(*jsonVersion);
            return readExportedTables(*openJsonTables(in, options.stop), formatNames::chromeJson, options.threads);
        }
        DatabaseFile file(in, options.stop);
        checkVersion(file.connection().number("PRAGMA user_version"));
        SqliteTables tables(file.connection());
        return readExportedTables(tables, formatNames::database, options.threads);
    } catch (const SqliteError& error) {
        throw unreadable(error.what());
    } catch (const std::invalid_argument& error) {
        throw unreadable(error.what());
    } catch (const nlohmann::json::exception&) {
        throw unreadable("kernlane_state cannot be read");
    }
}

} // namespace

Format format()
{
    return {.title = "kernlane's own SQLite and JSON exports",
        .howToRecord = "kernlane export TRACE -o run.sqlite",
        .recognises = [](PeekStream& in) { return isSqliteExport(in) || jsonExportVersion(in).has_value(); },
        .readRun = readExport};
}

} // namespace kernlane::database
