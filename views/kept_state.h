#pragma once

#include <QJsonObject>

class QTabWidget;
class QWidget;

namespace kernlane {

// What a workspace keeps of the controls: each one's choice or text, a splitter's sizes, and a table's columns, order
// and filters.

/// `key` is stored in files, so it never changes.
void keepState(QWidget& widget, const QString& key);
/// Small tabs below their pages, which are kept as `key`.
void fillTabs(QTabWidget& tabs, const QString& key, std::initializer_list<std::pair<QWidget*, QString>> pages);
/// Marks each splitter inside `page`, by its order.
void keepSplitters(const QWidget& page, const QString& key);
/// Of the marked widgets inside `root`.
QJsonObject keptState(const QWidget& root);
/// Passes over what is unknown or does not fit.
void restoreKeptState(const QWidget& root, const QJsonObject& state);

} // namespace kernlane
