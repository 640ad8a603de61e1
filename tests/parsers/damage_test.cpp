#include "parsers/loading/runs.h"
#include "tests/support/command.h"
#include "tests/support/every_analysis.h"
#include "tests/support/samples.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/xspace_writer.h"

#include <QRegularExpression>

#include <protozero/pbf_reader.hpp>

#include <random>

namespace kernlane::test {

class DamageTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void noCutInsideARecordPassesInSilence_data();
    void noCutInsideARecordPassesInSilence();
    void noFlippedByteBringsACrash_data();
    void noFlippedByteBringsACrash();
    void noFlippedByteInAContainerChangesFiguresInSilence_data();
    void noFlippedByteInAContainerChangesFiguresInSilence();
    void noExtremeNumberBringsACrash_data();
    void noExtremeNumberBringsACrash();
    void noDamagedMemberLosesAnother();
    void aCutTraceShowsEveryWholeEvent();
    void flippedBytesGiveOneResultForAnyChunkSize_data();
    void flippedBytesGiveOneResultForAnyChunkSize();
};

namespace {

QByteArray soundTrace()
{
    KinetoTrace trace;
    for (int step = 0; step < 4; ++step) {
        trace.annotation(QStringLiteral("ProfilerStep#%1").arg(step), step * 10, 10)
            .launch("gemm", step * 10 + 1, 2, "[[4, 8]]");
    }
    return trace.rank(1).json().trimmed();
}

QByteArray otherTrace(const char* duration) { return soundTrace().replace("2.000", duration); }

std::mt19937 sameDamageEachRun() { return std::mt19937(1); }

/// What a user learns of a file.
struct Reading {
    /// Errors, skipped files and every notice that tells of damage.
    QStringList complaints;
    /// Of each launch.
    QList<std::int64_t> picoseconds;
};

LoadResult loadAsFile(const QByteArray& bytes)
{
    static Scratch scratch;
    QFile::remove(scratch.path("damaged")); // To write over it would make the system wait for the disk.
    return load({{scratch.write("damaged", bytes).toStdString()}}, {});
}

Reading readingOf(const QByteArray& bytes)
{
    const LoadResult loaded = loadAsFile(bytes);
    Reading reading;
    std::vector<Notice> notices = loaded.skipped;
    for (const std::string& error : loaded.errors) {
        reading.complaints << QString::fromStdString(error);
    }
    for (const LoadedFile& file : loaded.files) {
        std::ranges::copy(file.source.diagnostics.notices(), std::back_inserter(notices));
        for (const Launch& launch : file.source.launches) {
            reading.picoseconds << launch.duration.valueOr({}).count();
        }
    }
    for (const Notice& notice : notices) {
        if (notice.severity == Severity::Warning || notice.label.starts_with("the last row has no line end")) {
            reading.complaints << QString::fromStdString(notice.label);
        }
    }
    return reading;
}

bool isWholeMessage(const QByteArray& bytes)
{
    try {
        for (protozero::pbf_reader fields(bytes.constData(), bytes.size()); fields.next();) {
            fields.skip();
        }
        return true;
    } catch (const protozero::exception&) {
        return false;
    }
}

/// Whether only whole records are lost, or only what closes the file.
bool isCutBetweenRecords(const QString& format, const QByteArray& kept, qsizetype lost)
{
    if (format == "tar" || format == "zip") {
        // Within the second of a tar's two blocks of zeros, or the length of a zip's comment.
        return lost <= (format == "tar" ? 512 : 4);
    }
    const auto isJson = [](const QByteArray& text) { return nlohmann::json::accept(text.toStdString()); };
    if (format == "xspace" || format == "perfetto") {
        return isWholeMessage(kept);
    }
    if (format == "triton-ndjson") {
        return kept.endsWith('\n') || isJson(kept.mid(kept.lastIndexOf('\n') + 1));
    }
    const QByteArray text = kept.trimmed();
    if (text.startsWith('[') || text.startsWith('{')) {
        return isJson(text) || isJson(text.chopped(text.endsWith(',') ? 1 : 0) + ']') || isJson(text + '}');
    }
    const bool isCsv = format.endsWith("csv") || format.startsWith("ascend");
    return isCsv && kept.endsWith('\n');
}

void addFormatRows()
{
    QTest::addColumn<QByteArray>("bytes");
    Scratch scratch;
    for (const FormatSample& sample : samples(scratch)) {
        const bool isFolder = QFileInfo(sample.path).isDir();
        QTest::newRow(sample.format) << contentOf(sample.path + (isFolder ? "/50_kernel_trace.csv" : ""));
    }
    run({"export", scratch.write("trace", soundTrace()), "-o", scratch.path("export.json")});
    QTest::newRow("JSON export") << contentOf(scratch.path("export.json"));
}

void addCheckedContainerRows()
{
    const Members members{{"a", soundTrace()}, {"b", otherTrace("3.000")}};
    QTest::newRow("gzip") << gzipped(soundTrace());
    QTest::newRow("zstd") << zstdCompressed(soundTrace());
    QTest::newRow("zip") << zipOf(members);
    QTest::newRow("zip in gzip") << gzipped(zipOf(members));
    QTest::newRow("tar.gz") << gzipped(tarOf(members));
    QTest::newRow("tar.xz") << tarXzOf(members);
    QTest::newRow("tar.bz2") << tarBzip2Of(members);
    QTest::newRow("CSV in gzip") << gzipped(contentOf(fixture("tt-ops-csv/trace-replay.csv")));
}

} // namespace

void DamageTest::noCutInsideARecordPassesInSilence_data()
{
    addFormatRows();
    addCheckedContainerRows();
    QTest::newRow("tar") << tarOf({{"a", soundTrace()}, {"b", otherTrace("3.000")}});
}

void DamageTest::noCutInsideARecordPassesInSilence()
{
    QFETCH(const QByteArray, bytes);
    const QStringList whenWhole = readingOf(bytes).complaints;
    QVERIFY(!readingOf(bytes).picoseconds.isEmpty());
    std::mt19937 random = sameDamageEachRun();
    QList<qsizetype> sizes;
    for (qsizetype count = 1; count <= 150; ++count) {
        // Anywhere, near the end, and between the blocks of a tar or the pages of a database.
        sizes << static_cast<qsizetype>(random() % bytes.size()) << bytes.size() - (count + 3) / 4 << count * 512;
    }
    for (const qsizetype size : QSet(sizes.begin(), sizes.end())) {
        if (size < bytes.size()) {
            const QStringList complaints = readingOf(bytes.left(size)).complaints;
            const auto isNew = [&](const QString& complaint) { return !whenWhole.contains(complaint); };
            QVERIFY2(std::ranges::any_of(complaints, isNew)
                    || isCutBetweenRecords(QTest::currentDataTag(), bytes.left(size), bytes.size() - size),
                qPrintable(QStringLiteral("at %1 of %2").arg(size).arg(bytes.size())));
        }
    }
}

void DamageTest::noFlippedByteBringsACrash_data()
{
    addFormatRows();
    QTest::newRow("tar") << tarOf({{"a", soundTrace()}, {"b", otherTrace("3.000")}});
}

void DamageTest::noFlippedByteBringsACrash()
{
    QFETCH(const QByteArray, bytes);
    std::mt19937 random = sameDamageEachRun();
    for (int round = 0; round < 60; ++round) {
        QByteArray damaged = bytes;
        for (int flip = 0; flip <= round % 4; ++flip) {
            char& byte = damaged[static_cast<qsizetype>(random() % damaged.size())];
            byte = static_cast<char>(byte ^ 1 << random() % 8);
        }
        LoadResult loaded = loadAsFile(damaged);
        QVERIFY(loaded.files.empty() != loaded.errors.empty());
        runEveryAnalysis(loaded);
    }
}

void DamageTest::noExtremeNumberBringsACrash_data() { addFormatRows(); }

void DamageTest::noExtremeNumberBringsACrash()
{
    QFETCH(const QByteArray, bytes);
    // Around the ends of 64 bits, and just within 30 days, in nanoseconds and in microseconds.
    constexpr std::array extremes{"9223372036854775807", "-9223372036854775807", "9223372036854775",
        "-9223372036854775", "2591999999999999", "2591999999999", "0", "-1"};
    static const QRegularExpression number(R"((?<=[:, \[#])\d+(\.\d+)?)");
    std::mt19937 random = sameDamageEachRun();
    const QStringList between = QString::fromLatin1(bytes).split(number);
    for (int round = 0; round < 30 && !bytes.contains('\0'); ++round) {
        QString text = between.front();
        const char* const favourite = extremes.at(random() % extremes.size());
        for (qsizetype next = 1;
            const QRegularExpressionMatch& match : number.globalMatch(QString::fromLatin1(bytes))) {
            const char* const extreme = random() % 3 == 0 ? extremes.at(random() % extremes.size()) : favourite;
            text += (random() % (2 + round % 12) == 0 ? extreme : match.captured()) + between[next++];
        }
        LoadResult loaded = loadAsFile(text.toLatin1());
        QVERIFY(loaded.files.empty() != loaded.errors.empty());
        runEveryAnalysis(loaded);
    }
}

void DamageTest::noFlippedByteInAContainerChangesFiguresInSilence_data()
{
    QTest::addColumn<QByteArray>("bytes");
    addCheckedContainerRows();
}

void DamageTest::noFlippedByteInAContainerChangesFiguresInSilence()
{
    QFETCH(const QByteArray, bytes);
    const Reading whole = readingOf(bytes);
    QCOMPARE(whole.complaints, QStringList());
    std::mt19937 random = sameDamageEachRun();
    for (qsizetype place = 0; place < bytes.size(); place += bytes.size() - place < 130 ? 1 : 1 + bytes.size() / 100) {
        QByteArray damaged = bytes;
        damaged[place] = static_cast<char>(damaged[place] ^ 1 << random() % 8);
        const Reading reading = readingOf(damaged);
        QVERIFY2(!reading.complaints.isEmpty() || reading.picoseconds == whole.picoseconds,
            qPrintable(QString::number(place)));
    }
}

void DamageTest::noDamagedMemberLosesAnother()
{
    const Members members{{"first", soundTrace()}, {"second", otherTrace("3.000")}, {"third", otherTrace("5.000")}};
    for (const auto& [archive, headerBeforeName] : {std::pair(zipOf(members), 30), {tarOf(members), 0}}) {
        const qsizetype begin = archive.indexOf("second") - headerBeforeName;
        const qsizetype end = archive.indexOf("third") - headerBeforeName;
        for (qsizetype place = begin; place < end; place += 1 + (place - begin) / 30) {
            QByteArray damaged = archive;
            damaged[place] = static_cast<char>(~damaged[place]);
            const Reading reading = readingOf(damaged);
            QCOMPARE(reading.picoseconds.count(2'000'000), 4);
            QCOMPARE(reading.picoseconds.count(5'000'000), 4);
            QVERIFY(reading.picoseconds.size() == 12 || !reading.complaints.isEmpty());
        }
    }
}

void DamageTest::aCutTraceShowsEveryWholeEvent()
{
    const QByteArray json = soundTrace();
    for (qsizetype size = json.indexOf(",\n"); size < json.size() - 3; ++size) {
        const QByteArray kept = json.left(size);
        // Each event ends in the braces of its arguments and its own.
        QCOMPARE(loadBytes(kept, {.chunkBytes = 400})->source(0).eventCount, kept.count("}}"));
    }
}

void DamageTest::flippedBytesGiveOneResultForAnyChunkSize_data()
{
    QTest::addColumn<QByteArray>("bytes");

    QTest::newRow("Kineto") << soundTrace();
    QTest::newRow("Ascend JSON") << contentOf(fixture("chrome-json/ascend-string-times.json"));
    QTest::newRow("begin and end") << contentOf(fixture("chrome-json/begin-end.json"));
    QTest::newRow("XSpace of a GPU") << contentOf(fixture("xspace/wide-hlo-ids.xplane.pb"));
    QTest::newRow("XSpace of a TPU") << contentOf(fixture("xspace/loop-and-async.xplane.pb"));
    QTest::newRow("LLO") << contentOf(fixture("tpu-llo/synthetic-names.xplane.pb"));
    QTest::newRow("tt-metal") << contentOf(fixture("tt-ops-csv/two-chips-signposts.csv"));
}

void DamageTest::flippedBytesGiveOneResultForAnyChunkSize()
{
    QFETCH(const QByteArray, bytes);
    constexpr std::string_view troublemakers = "\"\\{}[],:\n 9-e\xFF";
    std::mt19937 random = sameDamageEachRun();
    for (int round = 0; round < 300; ++round) {
        QByteArray damaged = bytes;
        for (int flip = 0; flip <= round % 3; ++flip) {
            damaged[static_cast<qsizetype>(random() % damaged.size())] = troublemakers[random() % troublemakers.size()];
        }
        const QString whole = everythingIn(loadBytes(damaged));
        QVERIFY2(everythingIn(loadBytes(damaged, {.threads = 2, .chunkBytes = 1 + random() % 400})) == whole,
            damaged.constData());
    }
}

const bool hasDamage = registerSuite<DamageTest>("damage");

} // namespace kernlane::test

#include "damage_test.moc"
