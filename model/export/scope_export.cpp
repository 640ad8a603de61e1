#include "model/export/scope_export.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/export/chrome_json.h"
#include "model/export/database_export.h"
#include "model/export/launch_file.h"
#include "model/files/output_file.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

bool exportNameEndsIn(const std::filesystem::path& path, std::initializer_list<std::string_view> endings)
{
    return std::ranges::any_of(endings, [name = lowered(path.string())](auto each) { return name.ends_with(each); });
}

} // namespace

void checkExportName(const std::filesystem::path& path)
{
    if (exportNameEndsIn(path, {".launches"})) {
        throw UsageError("a .launches file is written by `kernlane export --launches-only`.");
    }
    if (!exportNameEndsIn(path, {".sqlite", ".sqlite3", ".db", ".json", ".json.gz"})) {
        throw UsageError(
            fmt::format("the name \"{}\" does not show which format to write. End it in .sqlite, .json or .json.gz.",
                path.string()));
    }
}

void exportScope(const SelectionPtr& selection, const std::filesystem::path& path,
    std::span<const std::filesystem::path> inputs, const ExportJob& job)
{
    checkExportName(path);
    if (!exportNameEndsIn(path, {".json", ".json.gz"})) {
        exportDatabase(selection, path, inputs, job);
        return;
    }
    const Packing packing = exportNameEndsIn(path, {".gz"}) ? Packing::Gzip : Packing::None;
    const auto write
        = [&](std::ostream& out) { writeChromeJson(selection, [&](auto bytes) { out << bytes; }, job, packing); };
    writeWholeFile(path, inputs, write, job.stop());
}

void checkLaunchFileName(const std::filesystem::path& path)
{
    if (!exportNameEndsIn(path, {".launches"})) {
        throw UsageError(fmt::format(
            "--launches-only writes a format of its own, so the name \"{}\" must end in .launches.", path.string()));
    }
}

void exportLaunches(const SelectionPtr& selection, const std::filesystem::path& path,
    std::span<const std::filesystem::path> inputs, const ExportJob& job)
{
    checkLaunchFileName(path);
    writeWholeFile(path, inputs, [&](std::ostream& out) { writeLaunchFile(selection, out, job); }, job.stop());
}

} // namespace kernlane
