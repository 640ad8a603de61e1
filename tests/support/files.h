#pragma once

#include <QTemporaryDir>

#include <vector>

namespace kernlane::test {

QByteArray contentOf(const QString& path);
/// A path under tests/fixtures.
QString fixture(const QString& name);
/// `side` is "before" or "after".
QString demoTrace(const QString& side);

/// A temporary folder that is deleted with this object.
class Scratch {
public:
    [[nodiscard]] QString path(const QString& name = {}) const
    {
        return name.isEmpty() ? m_folder.path() : m_folder.filePath(name);
    }
    /// Makes the folders that `name` needs, and returns the file's path.
    QString write(const QString& name, const QByteArray& content);

private:
    QTemporaryDir m_folder;
};

// zlib, zstd and libarchive write these bytes, so that the readers are not tested against kernlane's own writers.

using Members = std::vector<std::pair<QString, QByteArray>>;

QByteArray gzipped(const QByteArray& content);
QByteArray zstdCompressed(const QByteArray& content);
QByteArray zipOf(const Members& members);
QByteArray tarOf(const Members& members);
/// Writes the Version 7 tar format, which has no magic number.
QByteArray oldTarOf(const Members& members);
QByteArray tarXzOf(const Members& members);
QByteArray tarBzip2Of(const Members& members);

} // namespace kernlane::test
