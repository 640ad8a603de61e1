#include "views/kept_state.h"

#include "views/json_lists.h"
#include "views/look.h"
#include "views/table/table_panel.h"

#include <QComboBox>
#include <QJsonArray>
#include <QMetaProperty>
#include <QSplitter>
#include <QTabWidget>

namespace kernlane {
namespace {

constexpr const char* keyProperty = "keptAs";
constexpr const char* pickedProperty = "wasPicked";

QJsonObject stateOfTable(const TablePanel& panel)
{
    const Arrangement& arrangement = panel.arrangement();
    QJsonObject filters;
    for (const auto& [column, condition] : arrangement.filters) {
        filters[toQString(column)] = toQString(condition);
    }
    return {{"hidden", arrayOf(panel.view()->hiddenByUser(), toQString)},
        {"order", arrayOf(panel.view()->orderByUser(), toQString)}, {"sort", toQString(arrangement.sortColumn)},
        {"descending", arrangement.order == SortOrder::Descending}, {"filters", filters}};
}

void restoreTable(TablePanel& panel, const QJsonObject& state)
{
    panel.view()->setColumnsByUser(
        textsAt<std::set<std::string>>(state["hidden"]), textsAt<std::vector<std::string>>(state["order"]));
    panel.setSort(state["sort"].toString().toStdString(),
        state["descending"].toBool() ? SortOrder::Descending : SortOrder::Ascending);
    panel.showAllRows();
    const QJsonObject filters = state["filters"].toObject();
    for (const QString& column : filters.keys()) {
        panel.setFilter(column.toStdString(), filters[column].toString().toStdString());
    }
}

QJsonValue stateOfWidget(const QWidget* widget)
{
    if (const auto* panel = qobject_cast<const TablePanel*>(widget)) {
        return stateOfTable(*panel);
    }
    if (const auto* splitter = qobject_cast<const QSplitter*>(widget)) {
        return QString::fromLatin1(splitter->saveState().toBase64());
    }
    if (const auto* tabs = qobject_cast<const QTabWidget*>(widget)) {
        return tabs->currentIndex();
    }
    // Until the user picks, a list shows what suits the run, and should go on doing so.
    if (qobject_cast<const QComboBox*>(widget) != nullptr && !widget->property(pickedProperty).toBool()) {
        return {};
    }
    return QJsonValue::fromVariant(widget->metaObject()->userProperty().read(widget));
}

void restoreWidget(QWidget* widget, const QJsonValue& state)
{
    if (auto* panel = qobject_cast<TablePanel*>(widget)) {
        restoreTable(*panel, state.toObject());
    } else if (auto* splitter = qobject_cast<QSplitter*>(widget)) {
        // The state has an orientation too, and may be of another release's layout.
        const Qt::Orientation orientation = splitter->orientation();
        splitter->restoreState(QByteArray::fromBase64(state.toString().toLatin1()));
        splitter->setOrientation(orientation);
    } else if (auto* tabs = qobject_cast<QTabWidget*>(widget)) {
        tabs->setCurrentIndex(state.toInt());
    } else if (auto* box = qobject_cast<QComboBox*>(widget)) {
        if (const int index = box->findText(state.toString()); index >= 0) {
            box->setCurrentIndex(index);
            Q_EMIT box->activated(index);
        }
    } else {
        widget->metaObject()->userProperty().write(widget, state.toVariant());
    }
}

} // namespace

void keepState(QWidget& widget, const QString& key)
{
    widget.setProperty(keyProperty, key);
    if (auto* box = qobject_cast<QComboBox*>(&widget)) {
        QObject::connect(box, &QComboBox::activated, box, [box] { box->setProperty(pickedProperty, true); });
    }
}

void fillTabs(QTabWidget& tabs, const QString& key, std::initializer_list<std::pair<QWidget*, QString>> pages)
{
    tabs.setObjectName(key);
    tabs.setDocumentMode(true);
    tabs.setTabPosition(QTabWidget::South);
    for (const auto& [page, title] : pages) {
        tabs.addTab(page, title);
    }
    keepState(tabs, key);
}

void keepSplitters(const QWidget& page, const QString& key)
{
    for (int number = 0; QSplitter * splitter : page.findChildren<QSplitter*>()) {
        keepState(*splitter, QStringLiteral("%1/splitter %2").arg(key).arg(number++));
    }
}

QJsonObject keptState(const QWidget& root)
{
    QJsonObject state;
    for (const QWidget* widget : root.findChildren<QWidget*>()) {
        if (const QString key = widget->property(keyProperty).toString(); !key.isEmpty()) {
            state[key] = stateOfWidget(widget);
        }
    }
    return state;
}

void restoreKeptState(const QWidget& root, const QJsonObject& state)
{
    // Restoring one widget may delete others, such as a table's filter buttons.
    std::vector<std::pair<QWidget*, QJsonValue>> kept;
    for (QWidget* widget : root.findChildren<QWidget*>()) {
        if (const QString key = widget->property(keyProperty).toString(); !key.isEmpty() && state.contains(key)) {
            kept.emplace_back(widget, state[key]);
        }
    }
    for (const auto& [widget, value] : kept) {
        restoreWidget(widget, value);
    }
}

} // namespace kernlane
