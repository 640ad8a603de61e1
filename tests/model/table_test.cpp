#include "model/base/errors.h"
#include "model/files/output_file.h"
#include "model/table/kernel_labels.h"
#include "model/table/writers.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <QJsonDocument>

#include <set>
#include <sstream>

namespace kernlane::test {

class TableTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void textStaysText_data();
    void textStaysText();
    void numbersGetNoApostropheAndUnknownIsEmpty();
    void emptyCellsSortLast();
    void signaturesAreShortened();
    void differentKernelsNeverShareALabel();
    void aFailedWriteLeavesTheOldFile();
};

namespace {

Table tableOf(ColumnType type, const std::vector<Cell>& cells)
{
    return {{{"value", "Value", "", type, [cells](std::size_t row) { return cells[row]; }}}, cells.size()};
}

QString written(const Table& table, void (*write)(std::ostream&, const Table&))
{
    std::ostringstream out;
    write(out, table);
    return QString::fromStdString(out.str());
}

QString csvOf(const Table& table)
{
    return written(table, [](std::ostream& out, const Table& each) { writeCsv(out, each); });
}

} // namespace

void TableTest::textStaysText_data()
{
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("csv");
    QTest::addColumn<QString>("terminal");
    QTest::addColumn<QString>("markdown");

    QTest::newRow("comma and quote") << R"(a,"b")" << R"("a,""b""")" << R"(a,"b")" << R"(a,"b")";
    QTest::newRow("formula") << "=1+1" << "'=1+1" << "=1+1" << "=1+1";
    QTest::newRow("minus") << "-x" << "'-x" << "-x" << "-x";
    QTest::newRow("line break") << "a\nb" << "\"a\nb\"" << R"(a\nb)" << R"(a\\nb)";
    QTest::newRow("escape") << "\x1b[2J" << "\x1b[2J" << R"(\x1b[2J)" << R"(\\x1b\[2J)";
    QTest::newRow("markup") << "<b>|_" << "<b>|_" << "<b>|_" << R"(\<b\>\|\_)";
}

void TableTest::textStaysText()
{
    QFETCH(const QString, text);
    QFETCH(const QString, csv);
    QFETCH(const QString, terminal);
    QFETCH(const QString, markdown);
    const std::string utf8 = text.toStdString();
    const Table table = tableOf(ColumnType::Text, {std::string_view(utf8)});

    QCOMPARE(csvOf(table), "value\r\n" + csv + "\r\n");
    QCOMPARE(written(table, [](std::ostream& out, const Table& each) { writeText(out, each, Colour::Off); }),
        "Value\n" + terminal + "\n");
    QCOMPARE(written(table, writeMarkdown), "| Value |\n| :-- |\n| " + markdown + " |\n");
    QCOMPARE(QJsonDocument::fromJson(written(table, writeJson).toUtf8())[0]["value"].toString(), text);
}

void TableTest::numbersGetNoApostropheAndUnknownIsEmpty()
{
    const Table table = tableOf(ColumnType::DurationChange, {Picoseconds(-1500), Cell()});
    QCOMPARE(csvOf(table), "value\r\n-1.5\r\n\r\n");
    QCOMPARE(written(table, writeJson), "[\n  {\"value\": -1.5},\n  {\"value\": null}\n]\n");
}

void TableTest::emptyCellsSortLast()
{
    const Table table = tableOf(ColumnType::Count, {Cell(), std::int64_t{10}, std::int64_t{9}, std::int64_t{10}});
    RowIndices rows = allRows(table);
    sortRows(rows, table.columns[0], SortOrder::Descending);
    QCOMPARE(rows, (RowIndices{1, 3, 2, 0}));
    sortRows(rows, table.columns[0], SortOrder::Ascending);
    QCOMPARE(rows, (RowIndices{2, 1, 3, 0}));
}

void TableTest::signaturesAreShortened()
{
    QCOMPARE(
        shortKernelName("void at::native::(anonymous namespace)::fill<4, at::Half>(int, at::Half)"), "fill<4, Half>");
    QCOMPARE(shortKernelName("Memcpy HtoD (Host -> Device)"), "Memcpy HtoD (Host -> Device)");
    QCOMPARE(shortKernelName("std::enable_if<(8>0), void>::type vllm::norm<c10::Half, 8>(float)"), "norm<Half, 8>");
    QCOMPARE(shortKernelName("aten::mm"), "aten::mm");
}

void TableTest::differentKernelsNeverShareALabel()
{
    const std::string head = "void reduce<" + std::string(80, 'x');
    const std::vector<std::string> names{
        head + ", 2ul>(int)", head + ", 5ul>(int)", "void a::run(int)", "void b::run(int)", "f(int)", "f(long)"};
    const KernelLabels labels = distinctLabels({names.begin(), names.end()}, 30);
    QVERIFY(labels.at(names[0]).ends_with("…2ul>"));
    QVERIFY(labels.at(names[1]).ends_with("…5ul>"));
    QCOMPARE(labels.at(names[2]), "a::run(int)");
    QCOMPARE(labels.at(names[5]), "f(long)");
}

void TableTest::aFailedWriteLeavesTheOldFile()
{
    Scratch scratch;
    const QString path = scratch.write("out.csv", "old");
    const auto cancelled = [](std::ostream& out) {
        out << "half";
        throw Cancelled();
    };
    QVERIFY_THROWS_EXCEPTION(Cancelled, writeWholeFile(path.toStdString(), {}, cancelled));
    QVERIFY_THROWS_EXCEPTION(
        OutputError, writeWholeFile(path.toStdString(), {}, [](std::ostream& out) { out.setstate(std::ios::badbit); }));
    QCOMPARE(contentOf(path), "old");
    QCOMPARE(QDir(scratch.path()).entryList(QDir::Files | QDir::Hidden), QStringList("out.csv"));
}

const bool hasTable = registerSuite<TableTest>("table");

} // namespace kernlane::test

#include "table_test.moc"
