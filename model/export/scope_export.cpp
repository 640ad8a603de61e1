#include "model/export/scope_export.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/export/chrome_json.h"
#include "model/export/database_export.h"
#include "model/files/output_file.h"

#include <fmt/core.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>

namespace kernlane {
namespace {

void writeGzippedChromeJson(const SelectionPtr& selection, std::ostream& out, const std::stop_token& stop)
{
    constexpr int withGzipHeader = MAX_WBITS + 16;
    constexpr int memoryLevel = 8;
    z_stream stream{};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, withGzipHeader, memoryLevel, Z_DEFAULT_STRATEGY)
        != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, decltype(&deflateEnd)> owner(&stream, deflateEnd);
    const auto compressPiece = [&](std::string_view text, int flush) {
        stream.next_in = reinterpret_cast<const Bytef*>(text.data());
        std::array<char, 65'536> block{};
        do {
            // zlib counts its input in 32 bits.
            stream.avail_in = static_cast<uInt>(std::min<std::size_t>(text.size(), 1U << 30U));
            stream.next_out = reinterpret_cast<Bytef*>(block.data());
            stream.avail_out = block.size();
            deflate(&stream, flush);
            text = {reinterpret_cast<const char*>(stream.next_in), text.data() + text.size()};
            out.write(block.data(), std::ssize(block) - stream.avail_out);
        } while (stream.avail_out == 0 || !text.empty());
    };
    writeChromeJson(selection, [&](std::string_view text) { compressPiece(text, Z_NO_FLUSH); }, stop);
    compressPiece("", Z_FINISH);
}

bool exportNameEndsIn(const std::filesystem::path& path, std::initializer_list<std::string_view> endings)
{
    return std::ranges::any_of(endings, [name = lowered(path.string())](auto each) { return name.ends_with(each); });
}

} // namespace

void checkExportName(const std::filesystem::path& path)
{
    if (!exportNameEndsIn(path, {".sqlite", ".sqlite3", ".db", ".json", ".json.gz"})) {
        throw UsageError(
            fmt::format("the name \"{}\" does not show which format to write. End it in .sqlite, .json or .json.gz.",
                path.string()));
    }
}

void exportScope(const SelectionPtr& selection, const std::filesystem::path& path,
    std::span<const std::filesystem::path> inputs, const std::stop_token& stop)
{
    checkExportName(path);
    if (exportNameEndsIn(path, {".json.gz"})) {
        writeWholeFile(path, inputs, [&](std::ostream& out) { writeGzippedChromeJson(selection, out, stop); }, stop);
    } else if (exportNameEndsIn(path, {".json"})) {
        const auto write
            = [&](std::ostream& out) { writeChromeJson(selection, [&](auto text) { out << text; }, stop); };
        writeWholeFile(path, inputs, write, stop);
    } else {
        exportDatabase(selection, path, inputs, stop);
    }
}

} // namespace kernlane
