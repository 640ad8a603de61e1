#pragma once

#include "model/trace/trace.h"
#include "parsers/format.h"

#include <QStringList>

namespace kernlane::test {

/// Returns null if the bytes hold no trace.
TracePtr loadBytes(const QByteArray& bytes, const ReadOptions& options = {});
TracePtr loadFile(const QString& path);

/// "name 10-30 | name 12-20" in microseconds on the file's clock: lane by lane, track by track.
QString slicesOf(const Source& source);
QString noticesOf(const Trace& trace);
/// Dumps everything that a user can see of the trace as text, so that two loads can be compared.
QString everythingIn(const TracePtr& trace);

/// Writes a PyTorch trace, with times in microseconds.
class KinetoTrace {
public:
    KinetoTrace& annotation(const QString& name, double start, double duration);
    KinetoTrace& instant(const QString& name, double time);
    /// An op of 1 µs at `issued`, its runtime call, and the kernel, which starts 1,000 µs later.
    KinetoTrace& launch(
        const QString& kernel, double issued, double duration, const QString& dims = {}, int device = 0);
    /// Like `launch`, with the op's name and its arguments as members of a JSON object, and those of the kernel.
    KinetoTrace& op(const QString& name, const QString& arguments, const QString& kernel, double issued,
        double duration, const QString& kernelArguments = {});
    /// A runtime call of 0.5 µs that launches nothing. With `op`, an op of 1 µs encloses the call.
    KinetoTrace& call(
        const QString& name, double time, const QString& op = {}, const QString& dims = {}, const QString& kernel = {});
    /// A graph launch call, whose kernels take 10 µs each and run in turn from 1,000 µs later. A name that ends in @N
    /// runs on stream N.
    KinetoTrace& replay(double issued, const QStringList& kernels);
    /// Adds an event that is given as JSON text.
    KinetoTrace& raw(const QString& event);
    /// `properties` are members of a JSON object.
    KinetoTrace& device(const QString& name, const QString& properties = {});
    KinetoTrace& rank(int rank, int worldSize = 2);

    [[nodiscard]] QByteArray json() const;

private:
    QStringList m_events;
    QString m_keys;
};

} // namespace kernlane::test
