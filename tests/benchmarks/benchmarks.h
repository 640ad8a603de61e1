#pragma once

#include "model/trace/trace.h"

#include <QJsonObject>

namespace kernlane::bench {

/// 50 full lanes of 200 names, stored in the order of time as a profiler writes them, with a start and a stop signpost.
TracePtr madeTrace(std::size_t events);

/// `small_p95_ms`, `large_p95_ms` and `floor_ms`.
void measureFrames(QJsonObject& figures);
/// The time of each stage of loading this trace.
void measureStages(const std::string& path, QJsonObject& figures);
/// The longest pause of the event loop while loading, sorting and changing the scope.
void measureStalls(QJsonObject& figures);
/// The time of the load, and of each page of the window after a change of scope.
void measurePages(const QString& path, QJsonObject& figures);
/// The longest time that the load, each report, a query and the exports take to stop once they are cancelled.
void measureCancelling(const std::string& path, QJsonObject& figures);

} // namespace kernlane::bench
