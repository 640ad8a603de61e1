#pragma once

#include <QString>

#include <nlohmann/json_fwd.hpp>

class QWidget;

namespace kernlane {

// Saves and restores the widget state in a workspace: a control's choice or text, a splitter's sizes, and a table's
// columns, order and filters.

/// Marks a widget for the workspace. `key` is stored in files, so it never changes.
void keepState(QWidget& widget, const QString& key);
/// Marks each splitter inside `page`, with a key made from `key` and the splitter's index.
void keepSplitters(const QWidget& page, const QString& key);
/// The state of the marked widgets inside `root`.
nlohmann::json keptState(const QWidget& root);
/// Ignores unknown keys, and values that do not fit their widget.
void restoreKeptState(const QWidget& root, const nlohmann::json& state);

} // namespace kernlane
