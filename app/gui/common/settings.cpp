#include "app/gui/common/settings.h"

#include <QStandardPaths>

namespace kernlane {

Settings::Settings(const QString& file)
    : m_file(file.isEmpty() ? nullptr : std::make_unique<QSettings>(file, QSettings::IniFormat))
{
}

QString Settings::standardFile()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/kernlane/settings.ini";
}

QStringList Settings::recentFiles() const { return list("recentFiles"); }

void Settings::addRecentFile(const QString& path) { putFirst("recentFiles", path, 10); }

QStringList Settings::queries() const { return list("queries"); }

void Settings::addQuery(const QString& query) { putFirst("queries", query, 30); }

Theme Settings::theme() const
{
    const QString name = list("theme").value(0);
    const Theme unlessDark = name == "light" ? Theme::Light : Theme::System;
    return name == "dark" ? Theme::Dark : unlessDark;
}

void Settings::setTheme(Theme theme)
{
    store("theme", std::array{"system", "light", "dark"}.at(static_cast<std::size_t>(theme)));
}

QByteArray Settings::geometry() const { return m_file ? m_file->value("geometry").toByteArray() : QByteArray(); }

void Settings::setGeometry(const QByteArray& geometry) { store("geometry", geometry); }

QStringList Settings::list(const QString& key) const
{
    return m_file ? m_file->value(key).toStringList() : QStringList();
}

void Settings::putFirst(const QString& key, const QString& entry, qsizetype kept)
{
    QStringList entries = list(key);
    entries.removeAll(entry);
    entries.prepend(entry);
    store(key, entries.mid(0, kept));
}

void Settings::store(const QString& key, const QVariant& value)
{
    constexpr int formatVersion = 1;
    if (m_file) {
        m_file->setValue("version", std::max(formatVersion, m_file->value("version").toInt()));
        m_file->setValue(key, value);
    }
}

} // namespace kernlane
