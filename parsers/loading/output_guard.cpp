#include "parsers/loading/output_guard.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/files/output_file.h"
#include "parsers/formats/database/database_reader.h"
#include "parsers/io/decoding.h"
#include "parsers/io/walk.h"
#include "parsers/loading/unknown_file.h"
#include "parsers/sqlite/database_file.h"

#include <fmt/core.h>

#include <algorithm>

namespace kernlane {
namespace {

/// The stop is requested in advance, so a reader that recognises the database throws Cancelled instead of reading it.
bool isDatabaseOfProfiler(PeekStream& in)
{
    const std::stop_source stop;
    DatabaseFile file(in, stop.get_token());
    stop.request_stop();
    explainUnknownDatabase(file);
    return std::ranges::any_of(formats(), [&](const Format& format) {
        return format.readDatabase != nullptr && !format.readDatabase(file, {.stop = stop.get_token()}).empty();
    });
}

/// Throws for a damaged trace, and for a profiler's file that is recognised but not supported.
bool isProfilersFile(const std::string& name, PeekStream& in)
{
    if (formatOf(in) != nullptr) {
        return true;
    }
    if (isSqlite(in)) {
        return isDatabaseOfProfiler(in);
    }
    if (isOwnOutput(in) || isBlank(in)) {
        return false;
    }
    explainUnknownFile(name, in);
    Diagnostics ignored;
    return isSideFileOfProfiler(name) || longPreambleError(in) || formatAfterPreamble(in, ignored) != nullptr;
}

bool holdsTrace(const std::filesystem::path& path, Output output)
{
    std::stop_source found;
    const auto inspect = [&](const std::string& name, std::time_t /*modified*/, PeekStream& content) {
        const std::unique_ptr<ByteStream> converted = openAsUtf8(content);
        PeekStream in(converted ? *converted : static_cast<ByteStream&>(content));
        PeekStream& text = converted ? in : content;
        const bool isEarlierExport
            = output == Output::Export && name == validUtf8(path.string()) && database::format().recognises(text);
        if (!isEarlierExport && isProfilersFile(name, text)) {
            found.request_stop();
        }
    };
    try {
        Walker{.onFile = inspect,
            .onFailure = [&](const std::string& /*name*/, const std::string& /*cause*/) { found.request_stop(); },
            .stop = found.get_token()}
            .walk({path});
    } catch (const std::runtime_error&) {
        return true;
    }
    return found.stop_requested();
}

/// Whether the file is a SQLite journal or write-ahead log. Replacing one would change the database beside it.
bool isPartOfDatabase(const std::filesystem::path& path)
{
    const std::string name = path.string();
    std::error_code ignored;
    return (name.ends_with("-journal") || name.ends_with("-wal"))
        && std::filesystem::is_regular_file(name.substr(0, name.rfind('-')), ignored);
}

} // namespace

void refuseToReplaceTrace(
    const std::filesystem::path& path, std::span<const std::filesystem::path> inputs, Output output)
{
    refuseToOverwrite(path, inputs);
    std::error_code ignored;
    if (isPartOfDatabase(path)
        || (std::filesystem::is_regular_file(path, ignored) && holdsTrace(std::filesystem::absolute(path), output))) {
        throw OutputError(
            fmt::format("{}: not written, as it is a trace or another file of a profiler. Give the output "
                        "a name of its own, or remove that file first.",
                path.string()));
    }
}

} // namespace kernlane
