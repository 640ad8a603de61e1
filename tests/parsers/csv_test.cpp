#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/seeded_random.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

// moc cannot parse <ranges>.
#ifndef Q_MOC_RUN
#include "parsers/text/csv_syntax.h"
#endif

#include <QStringEncoder>

namespace kernlane::test {

class CsvTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void filesAsPeopleSaveThem_data();
    void filesAsPeopleSaveThem();
    void faultsAreTold_data();
    void faultsAreTold();
    void anAmbiguousNumberIsRefused();
    void aMissingColumnIsNamed();
    void plainRowsGiveTheCellsThatWereWritten();
    void oddRowsAreNotTakenForPlain();
};

namespace {

QByteArray cleanCsv()
{
    return "Type,Start Time(us),Duration(us),Input Shapes\n"
           "MatMul,1700000000000000.25,1234.5,\"4,8;8,2\"\n"
           "Añadir,1700000000002000.5,2.125,8\n";
}

QByteArray encoded(QStringConverter::Encoding encoding, QStringConverter::Flags flags)
{
    return QStringEncoder(encoding, flags)(QString::fromUtf8(cleanCsv()));
}

} // namespace

void CsvTest::filesAsPeopleSaveThem_data()
{
    QTest::addColumn<QByteArray>("csv");

    QTest::newRow("clean") << cleanCsv();
    QTest::newRow("byte order mark") << "\xEF\xBB\xBF" + cleanCsv();
    QTest::newRow("CRLF") << cleanCsv().replace("\n", "\r\n");
    QTest::newRow("CR") << cleanCsv().replace("\n", "\r");
    QTest::newRow("no last line end") << cleanCsv().chopped(1);
    QTest::newRow("UTF-16") << encoded(QStringConverter::Utf16LE, QStringConverter::Flag::WriteBom);
    QTest::newRow("UTF-16, big-endian, no mark") << encoded(QStringConverter::Utf16BE, {});
    QTest::newRow("title") << "Run 12, \"after\n\nsep=,\n" + cleanCsv();
    QTest::newRow("empty rows") << cleanCsv().replace("\n", "\n\n,,,\n");
    QTest::newRow("letter case and spaces")
        << cleanCsv().replace("Type,Start Time(us),Duration(us)", "TYPE, start_time (us) ,\"duration(US)\"");
    QTest::newRow("trailing delimiter") << cleanCsv().replace("\n", ",\n");
    QTest::newRow("thousands") << cleanCsv().replace("1234.5", "\"1,234.5\"");
    QTest::newRow("tabs") << QByteArray(
        "Type\tStart Time(us)\tDuration(us)\tInput Shapes\n"
        "MatMul\t1700000000000000.25\t1234.5\t4,8;8,2\nAñadir\t1700000000002000.5\t2.125\t8\n");
    QTest::newRow("semicolons and decimal commas")
        << QByteArray("Input Shapes;Type;Start Time(us);Duration(us)\n"
                      "\"4,8;8,2\";MatMul;1700000000000000,25;1.234,5\n8;Añadir;1700000000002000,5;2,125\n");
    QTest::newRow("decimal commas, but start times left as text")
        << QByteArray("Type;Start Time(us);Duration(us);Input Shapes\n"
                      "MatMul;1700000000000000.25\t;1234,5;\"4,8;8,2\"\nAñadir;1700000000002000.5\t;2,125;8\n");
    QTest::newRow("a cell of two lines") << cleanCsv().replace("4,8;", "4,8;\n");
}

void CsvTest::filesAsPeopleSaveThem()
{
    QFETCH(const QByteArray, csv);
    Scratch scratch;
    QCOMPARE(
        cellsOf({"launches", scratch.write("saved", csv), "--strict"}, {"kernel", "start_ns", "duration_ns", "shape"}),
        "MatMul 0 1234500 4,8;8,2 | Añadir 2000250 2125 8");
    for (std::size_t chunkBytes = 1; chunkBytes < 60; chunkBytes += 3) {
        QCOMPARE(everythingIn(loadBytes(csv, {.threads = 3, .chunkBytes = chunkBytes})), everythingIn(loadBytes(csv)));
    }
}

void CsvTest::faultsAreTold_data()
{
    QTest::addColumn<QByteArray>("csv");
    QTest::addColumn<QString>("totals");
    QTest::addColumn<QString>("warning");

    QTest::newRow("cut inside a row") << cleanCsv().chopped(5) << "1 1234500"
                                      << "cut short inside a row; the rows before it are shown (at row 3)";
    QTest::newRow("cut inside quotes") << cleanCsv() + "Cut,1700000000003000,1,\"4," << "2 1236625" << "cut short";
    QTest::newRow("lost quote") << cleanCsv().replace("8,2\"", "8,2") << "1 2125"
                                << "broken quote, or a quoted cell beyond the limit of 1 MiB, skipped: 1 (at row 2)";
    QTest::newRow("unquoted comma") << cleanCsv().replace("\"", "") << "1 2125" << "more cells than the header";
    QTest::newRow("text for a number") << cleanCsv().replace("2.125", "soon") << "2 1234500" << "should hold a number";
    QTest::newRow("rounded by a spreadsheet")
        << cleanCsv().replace("1700000000000000.25", "1.7E+15") << "2 1236625" << "spreadsheet rounded";
    QTest::newRow("Latin-1") << QString::fromUtf8(cleanCsv()).toLatin1() << "2 1236625" << "not UTF-8";
    QTest::newRow("a row of totals") << cleanCsv() + "Total,,1236.625,\n" << "2 1236625" << "rows of totals";
    QTest::newRow("a row of totals with summed times")
        << QByteArray("KernelName,gpu-id,grd,BeginNs,EndNs\nsum,2,64,10,30\nmul,2,64,40,45\nTotal,4,128,50,75\n")
        << "2 25" << "rows of totals";
    QTest::newRow("a line of text") << cleanCsv() + "Exported on Monday\n" << "2 1236625" << "single cell";
}

void CsvTest::faultsAreTold()
{
    QFETCH(const QByteArray, csv);
    QFETCH(const QString, warning);
    Scratch scratch;
    const QString path = scratch.write("damaged", csv);
    QTEST(totalsOf({path}), "totals");
    VERIFY_CONTAINS(run({"kernels", path}).err, warning);
    QCOMPARE(everythingIn(loadBytes(csv, {.threads = 2, .chunkBytes = 5})), everythingIn(loadBytes(csv)));
}

void CsvTest::anAmbiguousNumberIsRefused()
{
    Scratch scratch;
    const Outcome outcome = run({"kernels",
        scratch.write("ops.csv", "OP CODE\tOP TYPE\tDEVICE KERNEL DURATION [ns]\nA\ttt_dnn_device\t3,821\n")});
    QCOMPARE(outcome.exitCode, 3);
    VERIFY_CONTAINS(outcome.err, R"(ops.csv: at row 2: the comma in "3,821" could mark decimals or thousands)");

    const QString points = scratch.write("points.csv", "KernelName;gpu-id;grd;BeginNs;EndNs\nadd;2;64;10.000;30.500\n");
    VERIFY_CONTAINS(run({"kernels", points}).err, R"(the point in "10.000" could mark decimals or thousands)");
    QCOMPARE(totalsOf({scratch.write("us.csv", "Type;Start Time(us);Duration(us)\nA;1.250;2.125\n")}), "1 2125");

    // What one column shows does not hold for another.
    for (const QByteArray row : {"A;1700000000000000.25;185,504\n", "A;1700000000000000,25;185.504\n"}) {
        QCOMPARE(run({"kernels", scratch.write("mixed.csv", "Type;Start Time(us);Duration(us)\n" + row)}).exitCode, 3);
    }
}

void CsvTest::aMissingColumnIsNamed()
{
    Scratch scratch;
    const Outcome outcome = run({"kernels", scratch.write("k.csv", cleanCsv().replace("Duration(us)", "Length"))});
    QCOMPARE(outcome.exitCode, 3);
    VERIFY_CONTAINS(outcome.err, R"x(k.csv: at row 1: no "Duration(us)" column among Type, Start Time(us), Length)x");
    VERIFY_CONTAINS(
        run({"kernels", scratch.write("k.csv", cleanCsv().replace("Type", "Op"))}).err, "no \"Type\" column");
}

void CsvTest::plainRowsGiveTheCellsThatWereWritten()
{
    // The rows are long enough for quotes and delimiters to fall on every place of a block of 64 bytes.
    SeededRandom random(1);
    for (int attempt = 0; attempt < 2000; ++attempt) {
        std::vector<std::string> written(1 + random.upTo(30));
        std::string row;
        for (std::string& cell : written) {
            std::string escaped;
            for (int length = random.upTo(12); length > 0; --length) {
                cell += std::string_view("ab,\"").at(random.upTo(attempt % 4));
                escaped.append(cell.back() == '"' ? 2 : 1, cell.back());
            }
            const bool isQuoted = cell.find_first_of(",\"") != std::string::npos || random.upTo(3) == 0;
            row += (isQuoted ? '"' + escaped + '"' : cell) + ',';
        }
        row.back() = '\n';
        const std::string text = row + std::string(64, '"');
        std::vector<std::uint32_t> ends;
        QCOMPARE(findPlainCsvRow(text, {}, ends), row.size());
        CsvCells cells;
        cells.assign(row, ends);
        QVERIFY2(std::ranges::equal(cells.all(), written), row.c_str());
        cells.split(row, ',');
        QVERIFY2(std::ranges::equal(cells.all(), written), row.c_str());
    }
}

void CsvTest::oddRowsAreNotTakenForPlain()
{
    for (const char* odd : {R"(5" disk,6" disk)", R"("a"b,c)", R"( "a,b")", "\"two\nlines\"", R"("never closed)"}) {
        for (std::size_t before = 0; before < 130; ++before) {
            std::vector<std::uint32_t> ends;
            QCOMPARE(findPlainCsvRow(std::string(before, ',') + odd + std::string(64, '\n'), {}, ends), 0U);
            QVERIFY(ends.empty());
        }
    }
    // A row of very many cells takes the slow path too.
    const QByteArray csv
        = "Type,Start Time(us),Duration(us)\n" + ("Add,1,2" + QByteArray(3000, ',') + '\n').repeated(2);
    Scratch scratch;
    QCOMPARE(totalsOf({scratch.write("wide.csv", csv)}), "2 4000");
}

const bool hasCsv = registerSuite<CsvTest>("csv");

} // namespace kernlane::test

#include "csv_test.moc"
