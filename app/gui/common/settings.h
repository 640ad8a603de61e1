#pragma once

#include "views/common/style.h"

#include <QSettings>

#include <memory>

namespace kernlane {

/// What the window remembers between starts, in an INI file that carries its format's version. Keys are only ever
/// added, so that any release can read any other release's file.
class Settings {
public:
    /// If `file` is empty, nothing is read or written.
    explicit Settings(const QString& file);
    static QString standardFile();

    /// The most recent file comes first.
    [[nodiscard]] QStringList recentFiles() const { return value("recentFiles").toStringList(); }
    void addRecentFile(const QString& path) { addRecent("recentFiles", path, 10); }
    /// The SQL console's history. The most recent query comes first.
    [[nodiscard]] QStringList queries() const { return value("queries").toStringList(); }
    void addQuery(const QString& query) { addRecent("queries", query, 30); }
    [[nodiscard]] Theme theme() const;
    void setTheme(Theme theme);
    [[nodiscard]] QByteArray geometry() const { return value("geometry").toByteArray(); }
    void setGeometry(const QByteArray& geometry) { store("geometry", geometry); }

private:
    [[nodiscard]] QVariant value(const QString& key) const { return m_file ? m_file->value(key) : QVariant(); }
    void addRecent(const QString& key, const QString& entry, qsizetype maxEntries);
    void store(const QString& key, const QVariant& value);

    std::unique_ptr<QSettings> m_file;
};

} // namespace kernlane
