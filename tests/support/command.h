#pragma once

#include <QStringList>

#include <nlohmann/json.hpp>

namespace kernlane::test {

struct Outcome {
    int exitCode = 0;
    QString out;
    QString err;
};

/// Runs the command line in this process.
Outcome run(const QStringList& arguments);

/// The rows that a subcommand prints as JSON. Ends the test program if the subcommand fails.
nlohmann::json rowsOf(QStringList arguments);
/// The given columns of each row, as "a b | a b", with "-" for null.
QString cellsOf(const QStringList& arguments, const QStringList& columns);
double sumOf(const nlohmann::json& rows, const char* column);
/// "launches total_ns" of `kernels` with these arguments.
QString totalsOf(const QStringList& arguments);
/// The kernels of a trace and each SQL table that does not name its files, as CSV.
QString tablesOf(const QString& path);
QString totalsText(double launches, double nanoseconds);

} // namespace kernlane::test
