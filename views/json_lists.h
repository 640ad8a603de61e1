#pragma once

#include <QJsonArray>
#include <QStringList>
#include <QVariant>

#include <algorithm>

namespace kernlane {

QJsonArray arrayOf(const auto& items, const auto& toJson)
{
    QJsonArray array;
    std::ranges::transform(items, std::back_inserter(array), toJson);
    return array;
}

/// A container of std::string; empty if the value is no list.
template <class Container>
Container textsAt(const QJsonValue& array)
{
    Container texts;
    std::ranges::transform(array.toVariant().toStringList(), std::inserter(texts, texts.end()), &QString::toStdString);
    return texts;
}

} // namespace kernlane
