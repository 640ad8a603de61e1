#include "app/gui/settings.h"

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

QStringList Settings::recentFiles() const
{
    return m_file ? m_file->value("recentFiles").toStringList() : QStringList();
}

void Settings::addRecentFile(const QString& path)
{
    constexpr qsizetype kept = 10;
    QStringList files = recentFiles();
    files.removeAll(path);
    files.prepend(path);
    store("recentFiles", files.mid(0, kept));
}

QByteArray Settings::geometry() const { return m_file ? m_file->value("geometry").toByteArray() : QByteArray(); }

void Settings::setGeometry(const QByteArray& geometry) { store("geometry", geometry); }

void Settings::store(const QString& key, const QVariant& value)
{
    constexpr int formatVersion = 1;
    if (m_file) {
        m_file->setValue("version", std::max(formatVersion, m_file->value("version").toInt()));
        m_file->setValue(key, value);
    }
}

} // namespace kernlane
