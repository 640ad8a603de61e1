#pragma once

#include "tests/support/files.h"

#include <QStringList>

namespace kernlane::test {

struct FormatSample {
    const char* format;
    QString path;
    /// `all` and `inScope` are the expected "launches total_ns" without and with the flags in `scope`.
    QString all;
    QStringList scope;
    QString inScope;
};

/// Returns a sample of each format for the tests that cover all formats. Add a sample with each new reader.
std::vector<FormatSample> samples(Scratch& scratch);

/// Eight steps of a `gemm` that takes about this long, and of a `norm` of about 100 µs. Both vary by 1% with the seed.
QByteArray nightlyTrace(int seed, double gemmMicroseconds);

} // namespace kernlane::test
