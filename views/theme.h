#pragma once

#include <QWidget>

#include <functional>

namespace kernlane {

enum class Theme : std::uint8_t { System, Light, Dark };

/// For the whole program, at once.
void applyTheme(Theme theme);

/// For a widget that keeps colours in place of reading its palette as it paints. A later call replaces this one.
void whenThemeChanges(QWidget& widget, const std::function<void()>& recolour);

} // namespace kernlane
