#pragma once

#include "model/trace/trace.h"

#include <QString>

#include <nlohmann/json.hpp>

namespace kernlane::test {

QString corpusFile(const QString& name);
/// The expected.json of one format's folder: figures that other programs worked out.
nlohmann::json expectedFigures(const QString& format);
/// Adds a Qt Test data row for each file of that format, with the columns `path` and `name`.
void addCorpusRows(const QString& format);

/// The length of the union of the intervals.
Picoseconds busyTime(std::vector<TimeRange> intervals);
/// The time from the first start to the last end.
Picoseconds spanOf(const std::vector<TimeRange>& intervals);

/// The differences between two objects of figures, one a line; empty if they are equal.
QString differences(const nlohmann::json& found, const nlohmann::json& expected);

} // namespace kernlane::test
