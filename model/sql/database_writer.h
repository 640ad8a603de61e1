#pragma once

#include "model/export/export_job.h"
#include "model/sql/connection.h"

namespace kernlane {

void copyTable(Connection& connection, std::string_view name, const Table& table, const ExportJob& job);
/// Lets `fill` write a new database in one transaction, which replaces `path` only if all went well. Throws
/// OutputError, also when `path` is one of `inputs`.
void writeNewDatabase(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs,
    const std::stop_token& stop, const std::function<void(Connection&)>& fill);
[[noreturn]] void throwUnwritable(const std::filesystem::path& path, const SqliteError& error);

} // namespace kernlane
