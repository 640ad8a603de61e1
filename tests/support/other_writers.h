#pragma once

#include <QByteArray>
#include <QString>

/// Inputs that other programs write for the tests. Each ends the test program if it fails.
namespace kernlane::test {

/// What `protoc` makes of a Perfetto trace in protobuf's text format. The schema is fixtures/perfetto/trace.proto.
QByteArray perfettoTrace(const QByteArray& text);

/// Runs the statements on the SQLite file, which is made if it is not there. Returns its path.
QString withSql(const QString& path, const std::string& statements);

} // namespace kernlane::test
