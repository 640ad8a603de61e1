#pragma once

#include "views/theme.h"

#include <QSettings>

#include <memory>

namespace kernlane {

/// What the window remembers between starts, in an INI file that carries its format's version. Keys are only ever
/// added, so that every release reads the file of every other.
class Settings {
public:
    /// With no file, nothing is read or written.
    explicit Settings(const QString& file);
    static QString standardFile();

    /// The latest first.
    [[nodiscard]] QStringList recentFiles() const;
    void addRecentFile(const QString& path);
    /// The SQL console's history, the latest first.
    [[nodiscard]] QStringList queries() const;
    void addQuery(const QString& query);
    [[nodiscard]] Theme theme() const;
    void setTheme(Theme theme);
    [[nodiscard]] QByteArray geometry() const;
    void setGeometry(const QByteArray& geometry);

private:
    [[nodiscard]] QStringList list(const QString& key) const;
    void putFirst(const QString& key, const QString& entry, qsizetype kept);
    void store(const QString& key, const QVariant& value);

    std::unique_ptr<QSettings> m_file;
};

} // namespace kernlane
