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

Theme Settings::theme() const
{
    const QString name = value("theme").toString();
    const Theme unlessDark = name == "light" ? Theme::Light : Theme::System;
    return name == "dark" ? Theme::Dark : unlessDark;
}

void Settings::setTheme(Theme theme)
{
    store("theme", std::array{"system", "light", "dark"}.at(static_cast<std::size_t>(theme)));
}

void Settings::addRecent(const QString& key, const QString& entry, qsizetype maxEntries)
{
    QStringList entries = value(key).toStringList();
    entries.removeAll(entry);
    entries.prepend(entry);
    store(key, entries.mid(0, maxEntries));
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
