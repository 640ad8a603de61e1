#include "views/common/tokens.h"

#include "model/table/display_format.h"

#include <QFontDatabase>
#include <QFontMetrics>
#include <QGuiApplication>

#include <array>

namespace kernlane {
namespace {

struct ThemedColour {
    QRgb light;
    QRgb dark;

    [[nodiscard]] QColor in(bool isDarkTheme) const { return {isDarkTheme ? dark : light}; }
};

constexpr ThemedColour pageInk{0x1F2633, 0xE4E7EB};
constexpr ThemedColour mutedInk{0x5F6877, 0x9DA5B1};
constexpr ThemedColour blueInk{0x006BA8, 0x62B6EA};

QPalette themePalette(bool isDarkTheme)
{
    const auto colour = [isDarkTheme](QRgb light, QRgb dark) { return ThemedColour{light, dark}.in(isDarkTheme); };
    const QColor card = colour(0xFFFFFF, 0x22252A);
    QPalette palette(card, colour(0xF3F4F6, 0x17191C));
    for (const QPalette::ColorRole role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
             QPalette::ToolTipText, QPalette::HighlightedText}) {
        palette.setColor(role, pageInk.in(isDarkTheme));
        palette.setColor(QPalette::Disabled, role, colour(0x9AA1AD, 0x6B727C));
    }
    palette.setColor(QPalette::PlaceholderText, mutedInk.in(isDarkTheme));
    palette.setColor(QPalette::Base, card);
    palette.setColor(QPalette::AlternateBase, colour(0xF8F9FA, 0x272A30));
    palette.setColor(QPalette::ToolTipBase, colour(0xFFFFFF, 0x33373E));
    palette.setColor(QPalette::Highlight, colour(0xDCEBF8, 0x27425B));
    palette.setColor(QPalette::Link, blueInk.in(isDarkTheme));
    return palette;
}

QColor faintInk(const QPalette& palette, float opacity)
{
    return blended(pageInk.in(isDark(palette)), palette.color(QPalette::Base), opacity);
}

} // namespace

QFont bodyFontFrom(QFont desktopFont)
{
    constexpr double smallestPoints = 9.75;
    desktopFont.setFamilies({"Inter", desktopFont.family()});
    desktopFont.setPointSizeF(std::max(smallestPoints, desktopFont.pointSizeF()));
    desktopFont.setStyleStrategy(QFont::PreferNoShaping);
    return desktopFont;
}

QFont fontOf(TypeRole role)
{
    constexpr std::array scales{0.92, 1.0, 1.0, 1.31, 1.85, 1.0};
    const QFont body = QGuiApplication::font();
    QFont font = role == TypeRole::Code ? QFontDatabase::systemFont(QFontDatabase::FixedFont) : body;
    font.setStyleStrategy(QFont::PreferNoShaping);
    font.setPointSizeF(body.pointSizeF() * scales.at(static_cast<std::size_t>(role)));
    font.setWeight(role >= TypeRole::Strong && role != TypeRole::Code ? QFont::DemiBold : QFont::Normal);
    return font;
}

int controlHeight() { return listRowHeight() + 2; }

int listRowHeight() { return QFontMetrics(QGuiApplication::font()).height() + space::medium; }

bool isDark(const QPalette& palette) { return palette.color(QPalette::Base).lightness() < 128; }

QPalette lightPalette() { return themePalette(false); }

QPalette darkPalette() { return themePalette(true); }

QColor plainColour(const QPalette& palette) { return pageInk.in(isDark(palette)); }

QColor mutedColour(const QPalette& palette) { return mutedInk.in(isDark(palette)); }

QColor worseColour(const QPalette& palette) { return ThemedColour{0xBF5000, 0xF0A04B}.in(isDark(palette)); }

QColor betterColour(const QPalette& palette) { return blueInk.in(isDark(palette)); }

QColor trendColour(const QPalette& palette, int trend)
{
    if (trend == 0) {
        return mutedColour(palette);
    }
    return trend > 0 ? worseColour(palette) : betterColour(palette);
}

QColor errorColour(const QPalette& palette) { return ThemedColour{0xA82A00, 0xFF9E80}.in(isDark(palette)); }

QColor gridLineColour(const QPalette& palette) { return faintInk(palette, 0.11F); }

QColor controlBorderColour(const QPalette& palette) { return faintInk(palette, 0.22F); }

QColor idleColour(const QPalette& palette) { return faintInk(palette, 0.2F); }

QColor communicationColour(const QPalette& /*palette*/) { return {0xE69F00U}; }

QColor memoryColour(const QPalette& palette) { return ThemedColour{0x009E73, 0x2DBE96}.in(isDark(palette)); }

QColor outOfScopeColour(const QPalette& palette) { return faintInk(palette, 0.08F); }

QColor tintOf(const QColor& colour, const QPalette& palette)
{
    return blended(colour, palette.color(QPalette::Base), isDark(palette) ? 0.18F : 0.12F);
}

QColor colourOfName(std::string_view name) { return {rgbOfName(name)}; }

QColor blended(const QColor& colour, const QColor& background, float opacity)
{
    const auto mix = [opacity](float front, float back) { return front * opacity + back * (1 - opacity); };
    return QColor::fromRgbF(mix(colour.redF(), background.redF()), mix(colour.greenF(), background.greenF()),
        mix(colour.blueF(), background.blueF()));
}

} // namespace kernlane
