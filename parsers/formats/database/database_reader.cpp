#include "parsers/formats/database/database_reader.h"

#include "model/base/errors.h"
#include "model/export/database_export.h"
#include "model/export/launch_file.h"
#include "model/sql/connection.h"
#include "parsers/formats/database/launch_file_reader.h"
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
    SqliteTables(Connection& connection, PeekStream& in)
        : m_connection(connection)
        , m_in(in)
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

    bool next() override
    {
        // SQLite reads the file by itself, whereas progress is counted in the stream. So the stream keeps pace.
        if (constexpr std::size_t stride = 1U << 18U; m_bytesAhead >= stride) {
            m_in.skip(std::min(m_in.peek(stride).size(), stride));
            m_bytesAhead -= stride;
        }
        return m_rows.step();
    }

    std::optional<Cell> value(std::string_view column) override
    {
        const auto found = m_columns.find(column);
        if (found == m_columns.end()) {
            return std::nullopt;
        }
        constexpr std::size_t bytesOfNumber = 3;
        const Cell cell = m_rows.value(found->second);
        const auto* text = std::get_if<std::string_view>(&cell);
        m_bytesAhead += text != nullptr ? text->size() : bytesOfNumber;
        return cell;
    }

private:
    Connection& m_connection;
    PeekStream& m_in;
    /// About how many bytes of the file the rows so far take, beyond the stream's position.
    std::size_t m_bytesAhead = 0;
    Statement m_rows{nullptr};
    std::map<std::string, int, std::less<>> m_columns;
};

void checkVersion(std::int64_t version, std::int64_t newest = exportVersion)
{
    if (version > newest) {
        throw InputError({}, fmt::format("its format is version {}, and this kernlane reads up to {}", version, newest),
            "Open it with a newer kernlane.");
    }
}

std::vector<Source> readExport(PeekStream& in, const ReadOptions& options)
{
    const std::optional<std::int64_t> jsonVersion = jsonExportVersion(in);
    const std::optional<std::int64_t> launchVersion = versionOfLaunchFile(in);
    const auto unreadable = [&](std::string_view cause) {
        return InputError({},
            fmt::format("the {} is damaged, or was changed after its export: {}",
                jsonVersion || launchVersion ? "file" : "database", in.fault().empty() ? cause : in.fault()),
            "Export the trace again.");
    };
    try {
        if (launchVersion) {
            checkVersion(*launchVersion, launchFileVersion);
            return readLaunchFile(in, options);
        }
        if (jsonVersion) {
            checkVersion(*jsonVersion);
            return readExportedTables(*openJsonTables(in, options.stop), formatNames::chromeJson, options.threads);
        }
        DatabaseFile file(in, options.stop);
        checkVersion(file.connection().number("PRAGMA user_version"));
        SqliteTables tables(file.connection(), in);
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
        .recognises
        = [](PeekStream& in) { return isSqliteExport(in) || jsonExportVersion(in) || versionOfLaunchFile(in); },
        .readRun = readExport};
}

} // namespace kernlane::database
