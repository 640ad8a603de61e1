#include "model/export/scope_export.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/export/chrome_json.h"
#include "model/export/gzip_writer.h"
#include "model/files/output_file.h"
#include "model/sql/database_export.h"

#include <fmt/core.h>

namespace kernlane {
namespace {

enum class ExportKind : std::uint8_t { Database, PlainJson, GzippedJson };

ExportKind exportKindOf(const std::filesystem::path& path)
{
    const std::string name = lowered(path.string());
    if (name.ends_with(".sqlite") || name.ends_with(".sqlite3") || name.ends_with(".db")) {
        return ExportKind::Database;
    }
    if (name.ends_with(".json") || name.ends_with(".json.gz")) {
        return name.ends_with(".gz") ? ExportKind::GzippedJson : ExportKind::PlainJson;
    }
    throw UsageError(fmt::format(
        "the name \"{}\" does not tell what to write. End it in .sqlite, .json or .json.gz.", path.string()));
}

} // namespace

void checkExportName(const std::filesystem::path& path) { exportKindOf(path); }

void exportScope(const SelectionPtr& selection, const std::filesystem::path& path,
    std::span<const std::filesystem::path> inputs, const std::stop_token& stop)
{
    const ExportKind kind = exportKindOf(path);
    if (kind == ExportKind::Database) {
        exportDatabase(selection, path, inputs, stop);
        return;
    }
    const auto write = [&](std::ostream& out) {
        if (kind == ExportKind::PlainJson) {
            writeChromeJson(selection, [&](std::string_view text) { out << text; }, stop);
            return;
        }
        GzipWriter gzip(out);
        writeChromeJson(selection, [&](std::string_view text) { gzip.write(text); }, stop);
        gzip.finish();
    };
    writeWholeFile(path, inputs, write, stop);
}

} // namespace kernlane
