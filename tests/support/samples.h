#pragma once

#include "tests/support/files.h"

#include <QStringList>

namespace kernlane::test {

struct FormatSample {
    const char* format;
    QString path;
    /// "launches total_ns", of all and of the scope.
    QString all;
    QStringList scope;
    QString inScope;
};

/// One of each format, which many tests try. A new reader adds its own.
std::vector<FormatSample> samples(Scratch& scratch);

} // namespace kernlane::test
