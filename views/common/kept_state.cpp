#include "views/common/kept_state.h"

#include "views/common/qt_text.h"
#include "views/table/table_panel.h"

#include <QComboBox>
#include <QMetaProperty>
#include <QSplitter>
#include <QTabWidget>

#include <nlohmann/json.hpp>

namespace kernlane {
namespace {

constexpr const char* keyProperty = "keptAs";
constexpr const char* pickedProperty = "wasPicked";

using nlohmann::json;

json stateOfTable(const TablePanel& panel)
{
    const Arrangement& arrangement = panel.arrangement();
    const ColumnChoices& columns = panel.view()->columnChoices();
    json state{{"hidden", columns.hidden}, {"order", columns.order}, {"sort", arrangement.sortColumn},
        {"descending", arrangement.order == SortOrder::Descending}, {"filters", arrangement.filters}};
    if (!columns.shown.empty()) {
        state["shown"] = columns.shown;
    }
    return state;
}

void restoreTable(TablePanel& panel, const json& state)
{
    panel.view()->setColumnChoices({state.value("hidden", std::set<std::string>()),
        state.value("shown", std::set<std::string>()), state.value("order", std::vector<std::string>())});
    panel.setSort(
        state.value("sort", ""), state.value("descending", false) ? SortOrder::Descending : SortOrder::Ascending);
    panel.showAllRows();
    for (const auto& [column, condition] : state.value("filters", std::map<std::string, std::string>())) {
        panel.setFilter(column, condition);
    }
}

json stateOfWidget(const QWidget* widget)
{
    if (const auto* panel = qobject_cast<const TablePanel*>(widget)) {
        return stateOfTable(*panel);
    }
    if (const auto* splitter = qobject_cast<const QSplitter*>(widget)) {
        return splitter->saveState().toBase64().toStdString();
    }
    if (const auto* tabs = qobject_cast<const QTabWidget*>(widget)) {
        return tabs->currentIndex();
    }
    // A combo box that the user never changed is not saved, so that its default keeps following the run.
    if (qobject_cast<const QComboBox*>(widget) != nullptr && !widget->property(pickedProperty).toBool()) {
        return {};
    }
    const QVariant value = widget->metaObject()->userProperty().read(widget);
    if (value.typeId() == QMetaType::QString) {
        return value.toString().toStdString();
    }
    return value.typeId() == QMetaType::Bool ? json(value.toBool()) : json(value.toDouble());
}

void restoreWidget(QWidget* widget, const json& state)
{
    const QString text = toQString(state.is_string() ? state.get<std::string>() : state.dump());
    if (auto* panel = qobject_cast<TablePanel*>(widget)) {
        restoreTable(*panel, state);
    } else if (auto* splitter = qobject_cast<QSplitter*>(widget)) {
        // A splitter's saved state includes its orientation, which may differ in another release.
        const Qt::Orientation orientation = splitter->orientation();
        splitter->restoreState(QByteArray::fromBase64(text.toLatin1()));
        splitter->setOrientation(orientation);
    } else if (auto* tabs = qobject_cast<QTabWidget*>(widget)) {
        tabs->setCurrentIndex(text.toInt());
    } else if (auto* box = qobject_cast<QComboBox*>(widget)) {
        if (const int index = box->findText(text); index >= 0) {
            box->setCurrentIndex(index);
            Q_EMIT box->activated(index);
        }
    } else {
        widget->metaObject()->userProperty().write(widget, text); // Qt converts it to a flag or a number.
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

void keepSplitters(const QWidget& page, const QString& key)
{
    for (int number = 0; QSplitter * splitter : page.findChildren<QSplitter*>()) {
        keepState(*splitter, QStringLiteral("%1/splitter %2").arg(key).arg(number++));
    }
}

json keptState(const QWidget& root)
{
    json state = json::object();
    for (const QWidget* widget : root.findChildren<QWidget*>()) {
        if (const QString key = widget->property(keyProperty).toString(); !key.isEmpty()) {
            state[key.toStdString()] = stateOfWidget(widget);
        }
    }
    return state;
}

void restoreKeptState(const QWidget& root, const json& state)
{
    // The list is made first, as restoring one widget may delete others, such as a table's filter buttons.
    std::vector<std::pair<QWidget*, json>> kept;
    for (QWidget* widget : root.findChildren<QWidget*>()) {
        if (const std::string key = widget->property(keyProperty).toString().toStdString();
            !key.empty() && state.contains(key)) {
            kept.emplace_back(widget, state[key]);
        }
    }
    for (const auto& [widget, value] : kept) {
        try {
            restoreWidget(widget, value);
        } catch (const json::type_error&) {
            continue; // The widget keeps its default.
        }
    }
}

} // namespace kernlane
