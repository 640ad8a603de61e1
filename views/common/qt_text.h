#pragma once

#include "model/base/time.h"

#include <QString>

namespace kernlane {

QString toQString(std::string_view utf8);
/// Rounds a time for display, like "41.179 ms".
QString durationLabel(Picoseconds time);
/// Escapes control characters, so that text from a file is safe to show.
QString displayText(std::string_view utf8);
/// Capitalises a message from the model, whose messages start in lower case.
QString sentence(std::string_view utf8);
/// Makes a tooltip that shows `text` literally, where Qt would guess whether the text is HTML.
QString plainToolTip(const QString& text);
/// Escapes text for a menu or a button, where "&" marks a mnemonic and a tab starts the shortcut.
QString menuText(const QString& text);
/// Escapes text for a window title, where "[*]" is the placeholder for unsaved changes.
QString titleText(const QString& text);

} // namespace kernlane
