#include "tests/support/other_writers.h"

#include "model/sql/connection.h"
#include "tests/support/files.h"

#include <QProcess>

namespace kernlane::test {

QByteArray perfettoTrace(const QByteArray& text)
{
    QProcess protoc;
    protoc.start("protoc", {"--encode=Trace", "--proto_path=" + fixture("perfetto"), "trace.proto"});
    protoc.write(text);
    protoc.closeWriteChannel();
    if (!protoc.waitForFinished() || protoc.exitCode() != 0) {
        qFatal("protoc failed: %s %s", qPrintable(protoc.errorString()), protoc.readAllStandardError().constData());
    }
    return protoc.readAllStandardOutput();
}

QString withSql(const QString& path, const std::string& statements)
{
    Connection(path.toStdString(), Connection::Access::Write, {}).execute(statements);
    return path;
}

} // namespace kernlane::test
