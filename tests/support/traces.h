#pragma once

#include "model/trace/trace.h"
#include "parsers/format.h"

#include <QStringList>

namespace kernlane::test {

/// Null if it gives no trace.
TracePtr loadBytes(const QByteArray& bytes, const ReadOptions& options = {});
TracePtr loadFile(const QString& path);

/// "name 10-30 | name 12-20" in microseconds on the file's clock: lane by lane, track by track.
QString slicesOf(const Source& source);
QString noticesOf(const Trace& trace);
/// All that a user can get to see of the trace, as text: two loads are equal if this is.
QString everythingIn(const TracePtr& trace);

/// Writes a PyTorch trace, with times in microseconds.
class KinetoTrace {
public:
    KinetoTrace& annotation(const QString& name, double start, double duration);
    KinetoTrace& instant(const QString& name, double time);
    /// An op of 1 µs at `issued`, its runtime call, and the kernel, which starts 1,000 µs later.
    KinetoTrace& launch(
        const QString& kernel, double issued, double duration, const QString& dims = {}, int device = 0);
    /// An event as it stands in the file.
    KinetoTrace& raw(const QString& event);
    KinetoTrace& rank(int rank, int worldSize = 2);

    [[nodiscard]] QByteArray json() const;

private:
    QStringList m_events;
    QString m_keys;
};

} // namespace kernlane::test
