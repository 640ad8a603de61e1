#pragma once

#include <QByteArray>
#include <QString>

/// Inputs that other programs write for the tests. Each function ends the test program on failure.
namespace kernlane::test {

/// What `protoc` makes of a Perfetto trace in protobuf's text format. The schema is fixtures/perfetto/trace.proto.
QByteArray perfettoTrace(const QByteArray& text);

/// Runs the statements on the SQLite file, which is created if needed, and returns `path`.
QString withSql(const QString& path, const std::string& statements);

} // namespace kernlane::test
