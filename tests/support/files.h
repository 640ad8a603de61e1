#pragma once

#include <QTemporaryDir>

#include <vector>

namespace kernlane::test {

QByteArray contentOf(const QString& path);
/// A path under tests/fixtures.
QString fixture(const QString& name);
/// "before" or "after".
QString demoTrace(const QString& side);

/// A folder that is gone with the test.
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

// Written by zlib, zstd and libarchive, so that what we read is not of our own making.

using Members = std::vector<std::pair<QString, QByteArray>>;

QByteArray gzipped(const QByteArray& content);
QByteArray zstdCompressed(const QByteArray& content);
QByteArray zipOf(const Members& members);
QByteArray tarOf(const Members& members);
/// Version 7, with no magic number.
QByteArray oldTarOf(const Members& members);
QByteArray tarXzOf(const Members& members);
QByteArray tarBzip2Of(const Members& members);

} // namespace kernlane::test
