#include "tests/support/command.h"
#include "tests/support/samples.h"
#include "tests/support/suite.h"

#include <QRegularExpression>
#include <QStringEncoder>

#include <ctime>

namespace kernlane::test {

/// Each text format, saved again as editors and spreadsheets do.
class SavedFilesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachGivesTheCleanFilesResult_data();
    void eachGivesTheCleanFilesResult();
    void theTimeZonePlaysNoPart();
};

namespace {

using CsvLines = QList<QStringList>;
using SavedForms = QList<std::pair<const char*, QByteArray>>;

/// The cells keep their quotes. No sample has a line break in a cell.
CsvLines csvLinesOf(const QString& text)
{
    static const QRegularExpression commaOutsideQuotes(R"(,(?=([^"]*"[^"]*")*[^"]*$))");
    CsvLines lines;
    for (const QString& line : text.split('\n', Qt::SkipEmptyParts)) {
        lines << line.split(commaOutsideQuotes);
    }
    return lines;
}

/// `change` gets each row, and whether it is the header.
QByteArray savedCsv(CsvLines lines, const QString& separator, const std::function<void(QStringList&, bool)>& change)
{
    QString text;
    for (QStringList& cells : lines) {
        change(cells, text.isEmpty());
        text += cells.join(separator) + '\n';
    }
    return text.toUtf8();
}

SavedForms spreadsheetForms(const QByteArray& clean)
{
    const CsvLines lines = csvLinesOf(clean);
    const auto inHeader = [&](QString (*respell)(const QString&)) {
        return savedCsv(lines, ",", [respell](QStringList& cells, bool isHeader) {
            std::ranges::transform(
                cells, cells.begin(), [&](const QString& cell) { return isHeader ? respell(cell) : cell; });
        });
    };
    const auto toDecimalCommas = [](QStringList& cells, bool isHeader) {
        // With "Fixed, 2 decimals" on the columns of times.
        static QStringList header;
        header = isHeader ? cells : header;
        for (qsizetype column = 0; column < cells.size() && !isHeader; ++column) {
            const bool isTime = header[column].contains(QRegularExpression(R"(\(us\)|\[ns\]|Ns$|Timestamp)"));
            cells[column] += isTime && !cells[column].isEmpty() ? ",00" : "";
            cells[column] = cells[column].contains(';') && !cells[column].startsWith('"') ? '"' + cells[column] + '"'
                                                                                          : cells[column];
        }
    };
    return {{"semicolons and decimal commas", savedCsv(lines, ";", toDecimalCommas)},
        {"tabs", savedCsv(lines, "\t", [](QStringList& /*cells*/, bool /*isHeader*/) {})},
        {"lower-case header", inHeader([](const QString& name) { return name.toLower(); })},
        {"upper-case header", inHeader([](const QString& name) { return name.toUpper(); })},
        {"spaces in the header",
            inHeader([](const QString& name) { return ' ' + QString(name).replace('_', ' ') + ' '; })},
        {"reversed columns",
            savedCsv(lines, ",", [](QStringList& cells, bool /*isHeader*/) { std::ranges::reverse(cells); })},
        {"a further column",
            savedCsv(
                lines, ",", [](QStringList& cells, bool isHeader) { cells.prepend(isHeader ? "Remark" : "fine"); })},
        {"rows of empty cells", QByteArray(clean).replace("\n", '\n' + QByteArray(lines[0].size() - 1, ',') + '\n')},
        {"a title", "Profile of Monday, run 2\n\n" + clean}};
}

SavedForms editorForms(const QByteArray& clean)
{
    const auto encoded = [&](QStringConverter::Encoding encoding) -> QByteArray {
        return QStringEncoder(encoding, QStringConverter::Flag::WriteBom)(QString::fromUtf8(clean));
    };
    return {{"byte order mark", "\xEF\xBB\xBF" + clean}, {"UTF-16", encoded(QStringConverter::Utf16LE)},
        {"UTF-16, big-endian", encoded(QStringConverter::Utf16BE)}, {"CRLF", QByteArray(clean).replace("\n", "\r\n")},
        {"empty lines", '\n' + QByteArray(clean).replace("\n", "\n\n")}, {"no last line end", clean.trimmed()}};
}

SavedForms jsonForms(const QByteArray& clean)
{
    const qsizetype firstEnd = QString::fromLatin1(clean).indexOf(QRegularExpression(R"([^{\s]\s*\})")) + 1;
    return {{"a title", "Profile of Monday, run 2\n\n" + clean},
        {"a trailing comma", QByteArray(clean).insert(firstEnd, ',')},
        {"NaN", QByteArray(clean).insert(firstEnd, R"(, "loss": NaN)")},
        {"broken UTF-8", QByteArray(clean).insert(firstEnd, ", \"remark\": \"caf\xE9\"")}};
}

QString launchesIn(const QString& path)
{
    return cellsOf({"launches", path},
        {"kernel", "device", "stream", "start_ns", "duration_ns", "shape", "dtype", "grid", "step"});
}

} // namespace

void SavedFilesTest::eachGivesTheCleanFilesResult_data()
{
    QTest::addColumn<QByteArray>("clean");
    QTest::addColumn<QByteArray>("saved");
    QTest::addColumn<QString>("totals");
    Scratch scratch;
    for (const FormatSample& sample : samples(scratch)) {
        const QByteArray clean
            = contentOf(sample.path + (QFileInfo(sample.path).isDir() ? "/50_kernel_trace.csv" : ""));
        if (clean.contains('\0') || clean.contains('\x12')) {
            continue; // A database or protobuf.
        }
        const bool isJson = clean.startsWith('{') || clean.startsWith('[');
        for (const auto& [form, saved] : editorForms(clean) + (isJson ? jsonForms(clean) : spreadsheetForms(clean))) {
            QTest::addRow("%s: %s", sample.format, form) << clean << saved << sample.all;
        }
    }
}

void SavedFilesTest::eachGivesTheCleanFilesResult()
{
    QFETCH(const QByteArray, clean);
    QFETCH(const QByteArray, saved);
    Scratch scratch;
    const QString path = scratch.write("мои файлы/跑 2 (copy).txt", saved);
    const Outcome outcome = run({"kernels", path});
    QVERIFY2(outcome.exitCode == 0, qPrintable(outcome.err));
    QTEST(totalsOf({path}), "totals");
    QCOMPARE(launchesIn(path), launchesIn(scratch.write("clean", clean)));
}

void SavedFilesTest::theTimeZonePlaysNoPart()
{
    Scratch scratch;
    for (const FormatSample& sample : samples(scratch)) {
        QStringList results;
        for (const char* zone : {"UTC0", "NPT-5:45"}) {
            qputenv("TZ", zone);
            tzset();
            results << tablesOf(sample.path);
        }
        QCOMPARE(results.back(), results.front());
    }
}

const bool hasSavedFiles = registerSuite<SavedFilesTest>("saved_files");

} // namespace kernlane::test

#include "saved_files_test.moc"
