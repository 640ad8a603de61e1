#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <QFile>
#include <QProcess>
#include <QRegularExpression>
#include <QStandardPaths>
#include <QUrl>

namespace kernlane::test {

class HtmlReportTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aBrowserFindsOnlyText();
    void thePageHasEachReportThatApplies();
    void aShorterRecordingIsNoImprovement();
    void thePageNamesNoHostOrFolder();
    void thePageStaysSmall();
    void anotherFormatsEndingIsRefused();
};

namespace {

struct BrowsedPage {
    QString document;
    /// The page's policy forbids every request, and the browser logs each that it refuses as it does an error.
    QStringList complaints;
};

BrowsedPage browse(const Scratch& scratch, const QString& path)
{
    QProcess browser;
    browser.start("chromium",
        {"--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--disable-background-networking",
            "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr",
            "--user-data-dir=" + scratch.path("profile"), "--dump-dom", QUrl::fromLocalFile(path).toString()});
    browser.waitForFinished(300'000);
    return {browser.readAllStandardOutput(), QString(browser.readAllStandardError()).split('\n').filter(":CONSOLE")};
}

QString pageOf(const Scratch& scratch, const QStringList& arguments)
{
    const Outcome outcome = run(QStringList{"report", "-o", scratch.path("report.html")} + arguments);
    return outcome.exitCode == 0 ? QString(contentOf(scratch.path("report.html"))) : outcome.err;
}

} // namespace

void HtmlReportTest::aBrowserFindsOnlyText()
{
    if (QStandardPaths::findExecutable("chromium").isEmpty()) {
        QSKIP("chromium is not installed");
    }
    const auto traceWith = [](double duration) {
        const QString hostile = R"(x'\"><img src=a.png id=bad></title></svg><script>f()</script>&amp;)";
        KinetoTrace trace;
        trace.device(hostile);
        for (int step = 0; step < 6; ++step) {
            trace.annotation(QStringLiteral("ProfilerStep#%1").arg(step), step * 5000, 4000)
                .annotation(hostile, step * 5000 + 5, 3000)
                .op(hostile, R"("Input Dims": [[8, 8]], "Input type": ["float"])", hostile, step * 5000 + 10, duration)
                .launch("nccl" + hostile, step * 5000 + 900, duration);
        }
        return trace.json();
    };
    Scratch scratch;
    const QString page = pageOf(scratch,
        {scratch.write("<img src=b id=bad>.json", traceWith(800)), "--against",
            scratch.write("<a id=bad>.json", traceWith(400))});
    const BrowsedPage browsed = browse(scratch, scratch.path("report.html"));
    QCOMPARE(browsed.complaints, QStringList());
    VERIFY_CONTAINS(browsed.document, "&lt;img src=a.png id=bad&gt;");
    VERIFY_CONTAINS(browsed.document, "Made by kernlane");
    for (const char* markup : {"<img", "<script", "id=\"bad", "src=\"", "url(", "://"}) {
        QVERIFY2(!browsed.document.contains(markup), markup);
    }

    // The same checks do catch a page that asks for something.
    const BrowsedPage spoilt = browse(
        scratch, scratch.write("spoilt.html", QString(page).replace("<nav>", "<img src=a.png><nav>").toUtf8()));
    QVERIFY(!spoilt.complaints.empty() && spoilt.document.contains("<img"));
}

void HtmlReportTest::thePageHasEachReportThatApplies()
{
    const Scratch scratch;
    const auto titlesIn = [](const QString& page) {
        QStringList titles;
        for (const QRegularExpressionMatch& title : QRegularExpression("<h2>(.*?)</h2>").globalMatch(page)) {
            titles << title.captured(1);
        }
        return titles.join(", ");
    };
    const QString page = pageOf(scratch, {demoTrace("after"), "--against", demoTrace("before"), "--signposts"});
    QCOMPARE(titlesIn(page),
        "What changed, What to look at first, Steps, Categories, Kernels, Efficiency, Collectives, Critical path, "
        "Call tree, Memory");
    VERIFY_CONTAINS(page, "longer</span> in B, mostly in gemm_bf16_128x128");
    const QString ofLog = titlesIn(pageOf(scratch, {fixture("triton-ndjson/two-variants.ndjson")}));
    QVERIFY2(ofLog.endsWith("Compilations") && !ofLog.contains("Memory"), qPrintable(ofLog));
}

void HtmlReportTest::aShorterRecordingIsNoImprovement()
{
    Scratch scratch;
    const auto recording = [&](int launches, double duration) {
        KinetoTrace trace;
        for (int launch = 0; launch < launches; ++launch) {
            trace.launch("gemm", 200 * launch, duration);
        }
        return scratch.write(QStringLiteral("%1.json").arg(launches), trace.json());
    };
    VERIFY_CONTAINS(pageOf(scratch, {recording(20, 110), "--against", recording(40, 100)}),
        "<h1>No verdict: B makes fewer launches");
}

void HtmlReportTest::thePageNamesNoHostOrFolder()
{
    Scratch scratch;
    QByteArray trace
        = KinetoTrace()
              .raw(R"json({"ph": "X", "cat": "python_function", "name": "/home/someone/model.py(7): forward",
                               "pid": 50, "tid": 50, "ts": 0, "dur": 9000})json")
              .launch("gemm", 10, 100)
              .launch("gemm", 8000, 100)
              .json();
    trace.insert(1, R"("host_name": "node-17", "env": {"API_TOKEN": "hunter2"}, )");
    scratch.write("private/node-17_123.pt.trace.json", trace.chopped(4));
    scratch.write("private/notes.txt", "no trace");
    const QString page = pageOf(scratch, {scratch.path("private")});
    VERIFY_CONTAINS(page, "model.py:7");
    VERIFY_CONTAINS(page, "Warning: ");
    for (const QString& secret : {scratch.path(), QString("/home/someone"), QString("node-17"), QString("hunter2")}) {
        QVERIFY2(!page.contains(secret), qPrintable(page.mid(page.indexOf(secret) - 100, 200)));
    }
}

void HtmlReportTest::thePageStaysSmall()
{
    // Each of these characters takes six bytes in HTML.
    const QString filler(3000, '\'');
    KinetoTrace trace;
    trace.device("NVIDIA H100 80GB HBM3");
    for (int step = 0; step < 1500; ++step) {
        const QString name = QString::number(step) + filler;
        trace.annotation(QStringLiteral("ProfilerStep#%1").arg(step), step * 300, 200)
            .annotation(name, step * 300 + 1, 150)
            .op("aten::mm",
                QStringLiteral(R"("Input Dims": [[%1, 64], [64, 64]], "Input type": ["float", "float"])").arg(step + 1),
                name, step * 300 + 10, 50)
            .launch("ncclKernel" + name, step * 300 + 100, 50);
    }
    Scratch scratch;
    const QString path = scratch.write("big.json", trace.json());
    const QByteArray page = pageOf(scratch, {path, "--against", path}).toUtf8();
    QVERIFY(page.contains("<h2>Call tree") && page.size() < 2'000'000);
}

void HtmlReportTest::anotherFormatsEndingIsRefused()
{
    Scratch scratch;
    const QString trace = demoTrace("before");
    for (const auto& [command, name] :
        {std::pair(QStringList{"compare", trace, trace}, "r.html"), {{"kernels", trace}, "r.SQLITE"},
            {{"findings", trace}, "r.json.gz"}, {{"steps", trace}, "r.png"}, {{"launches", trace}, "r.launches"},
            {{"report", trace}, "r.csv"}, {{"report", trace}, "r.pdf"}, {{"export", trace}, "r.html"}}) {
        const Outcome outcome = run(command + QStringList{"-o", scratch.path(name)});
        QVERIFY2(outcome.exitCode == 2 && outcome.err.contains(name) && !QFile::exists(scratch.path(name)), name);
    }
    QCOMPARE(run({"kernels", trace, "-o", scratch.path("r.txt")}).exitCode, 0);
    QCOMPARE(run({"kernels", trace, "-o", scratch.write("old.html", "kept")}).exitCode, 2);
    QCOMPARE(contentOf(scratch.path("old.html")), "kept");
}

const bool hasHtmlReport = registerSuite<HtmlReportTest>("html_report");

} // namespace kernlane::test

#include "html_report_test.moc"
