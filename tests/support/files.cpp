#include "tests/support/files.h"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>
#include <zstd.h>

#include <clocale>

namespace kernlane::test {
namespace {

QByteArray archiveOf(const Members& members, const char* format, int filter)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    locale_t previous = uselocale(utf8);
    QByteArray bytes;
    const std::unique_ptr<archive, decltype(&archive_write_free)> writer(archive_write_new(), archive_write_free);
    archive_write_set_format_by_name(writer.get(), format);
    archive_write_add_filter(writer.get(), filter);
    archive_write_set_bytes_in_last_block(writer.get(), 1);
    const auto append = [](archive*, void* target, const void* data, std::size_t size) {
        static_cast<QByteArray*>(target)->append(static_cast<const char*>(data), static_cast<qsizetype>(size));
        return static_cast<la_ssize_t>(size);
    };
    archive_write_open(writer.get(), &bytes, nullptr, append, nullptr);
    for (const auto& [name, content] : members) {
        const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(
            archive_entry_new(), archive_entry_free);
        archive_entry_set_pathname(entry.get(), name.toUtf8().constData());
        archive_entry_set_filetype(entry.get(), AE_IFREG);
        archive_entry_set_size(entry.get(), content.size());
        archive_write_header(writer.get(), entry.get());
        archive_write_data(writer.get(), content.constData(), content.size());
    }
    archive_write_close(writer.get());
    uselocale(previous);
    freelocale(utf8);
    return bytes;
}

} // namespace

QByteArray contentOf(const QString& path)
{
    QFile file(path);
    if (!file.open(QFile::ReadOnly)) {
        qFatal("cannot read %s", qPrintable(path));
    }
    return file.readAll();
}

QString fixture(const QString& name) { return KERNLANE_SOURCE_DIR "/tests/fixtures/" + name; }

QString demoTrace(const QString& side) { return KERNLANE_SOURCE_DIR "/resources/demo/" + side + ".json.gz"; }

QString Scratch::write(const QString& name, const QByteArray& content)
{
    QFile file(path(name));
    if (!QFileInfo(file).dir().mkpath(".") || !file.open(QFile::WriteOnly) || file.write(content) != content.size()) {
        qFatal("cannot write %s", qPrintable(file.fileName()));
    }
    return file.fileName();
}

QByteArray gzipped(const QByteArray& content)
{
    constexpr int gzipWindow = 15 + 16;
    z_stream stream{};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzipWindow, 8, Z_DEFAULT_STRATEGY);
    QByteArray input = content;
    QByteArray output(static_cast<qsizetype>(deflateBound(&stream, content.size())), '\0');
    stream.next_in = reinterpret_cast<Bytef*>(input.data());
    stream.avail_in = static_cast<uInt>(input.size());
    stream.next_out = reinterpret_cast<Bytef*>(output.data());
    stream.avail_out = static_cast<uInt>(output.size());
    deflate(&stream, Z_FINISH);
    output.chop(stream.avail_out);
    deflateEnd(&stream);
    return output;
}

QByteArray zstdCompressed(const QByteArray& content)
{
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    QByteArray output(static_cast<qsizetype>(ZSTD_compressBound(content.size())), '\0');
    output.resize(static_cast<qsizetype>(
        ZSTD_compress2(context.get(), output.data(), output.size(), content.constData(), content.size())));
    return output;
}

QByteArray zipOf(const Members& members) { return archiveOf(members, "zip", ARCHIVE_FILTER_NONE); }

QByteArray tarOf(const Members& members) { return archiveOf(members, "paxr", ARCHIVE_FILTER_NONE); }

QByteArray oldTarOf(const Members& members) { return archiveOf(members, "v7tar", ARCHIVE_FILTER_NONE); }

QByteArray tarXzOf(const Members& members) { return archiveOf(members, "paxr", ARCHIVE_FILTER_XZ); }

QByteArray tarBzip2Of(const Members& members) { return archiveOf(members, "paxr", ARCHIVE_FILTER_BZIP2); }

} // namespace kernlane::test
