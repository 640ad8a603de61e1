#include "model/base/secret_text.h"
#include "model/reports/launches/details.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/other_writers.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/xspace_writer.h"

namespace kernlane::test {

/// Values with "planted" in them must appear nowhere, and those with "elsewhere" in no export.
class PrivacyTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void textLosesItsSecrets_data();
    void textLosesItsSecrets();
    void aRecordKeepsAllElse();
    void nothingPlantedGetsOut_data();
    void nothingPlantedGetsOut();
    void anExportNamesNoFolderOrHostOfItsFiles();
    void anExportNamesNoPlace_data();
    void anExportNamesNoPlace();
    void aFilteredExportHoldsNoOtherKernel();
    void aHostCallNamesNoKernelThatIsLeftOut();
};

// moc cannot read the quotes in these raw string literals.
#ifndef Q_MOC_RUN

namespace {

QByteArray tritonLogOf(const QByteArray& kernel, const QByteArray& hash)
{
    QByteArray lines
        = R"({"event_type":"compilation","pid":7,"payload":{"metadata":{"name":"KERNEL","hash":"HASH",)"
          R"("env":{"MY_JOB":"planted1"}},"file_content":{"k.ttir":"ir_HASH \"/home/elsewhere/k.py\":3",)"
          R"("k.json":"{\"env\": {\"A\": \"planted2\"}}"},)"
          R"("python_source":{"file_path":"/data/elsewhere/k.py","code":"source_HASH"}}})"
          "\n"
          R"({"event_type":"launch","pid":7,"compilation_metadata":{"name":"KERNEL","hash":"HASH",)"
          R"("env":{"MY_JOB":"planted3"}},"extracted_args":{"token":{"type":"str","value":"plantedHASH"}},)"
          R"("stack":[{"line":9,"name":"main","filename":"/home/planted4/a.py","loc":"run planted5"}]})"
          "\n";
    return lines.replace("KERNEL", kernel).replace("HASH", hash);
}

QString textOfFields(const std::vector<Field>& fields)
{
    QString text;
    for (const Field& field : fields) {
        text += QString::fromStdString(field.name + ' ' + field.value + '\n') + textOfFields(field.children);
    }
    return text;
}

/// The tables, notices and details of a trace.
QString allShownOf(const QString& path)
{
    const Outcome info = run({"info", path});
    QString text = info.out + info.err + tablesOf(path);
    const TracePtr trace = loadFile(path);
    for (LaunchRef ref; ref.index < trace->source(0).launches.size(); ++ref.index) {
        text += textOfFields(launchDetails(*trace, *trace->recordedSteps(), {ref, std::nullopt}).fields);
        const QString kernel = QString::fromStdString(std::string(trace->text(ref, &Launch::kernel)));
        text += run({"launches", path, "--kernel", kernel, "--launch", "0", "--format", "json"}).out;
    }
    for (SliceId id = 0; id < trace->source(0).slices.size(); ++id) {
        text += textOfFields(sliceDetails(*trace, *trace->recordedSteps(), {0, id}).fields);
    }
    return text;
}

/// The bytes of both kinds of export. Neither is compressed.
QString bothExportsOf(const Scratch& scratch, const QStringList& arguments)
{
    QString bytes;
    for (const char* name : {"out.sqlite", "out.json"}) {
        if (const Outcome outcome = run(QStringList{"export", "-o", scratch.path(name)} + arguments);
            outcome.exitCode != 0) {
            qFatal("%s", qPrintable(outcome.err));
        }
        bytes += QString::fromLatin1(contentOf(scratch.path(name)).replace('\0', ' '));
    }
    return bytes;
}

/// The text around the first match, for the message of a failure.
QString whereFound(const QString& text, const QString& word)
{
    const qsizetype place = text.indexOf(word);
    return place < 0 ? QString() : text.mid(std::max<qsizetype>(0, place - 60), 120);
}

} // namespace

void PrivacyTest::textLosesItsSecrets_data()
{
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("left");

    QTest::newRow("variable") << "HF_TOKEN=abcdef123 python a.py" << "HF_TOKEN=[removed] python a.py";
    QTest::newRow("flag") << "a.py --api-key abc --steps 3" << "a.py --api-key [removed] --steps 3";
    QTest::newRow("keyword") << "login(token='abc def')" << "login(token='[removed]')";
    QTest::newRow("header") << "Bearer abcdefgh.123" << "Bearer [removed]";
    QTest::newRow("url") << "git://me:abc@example.org/a" << "git://[removed]example.org/a";
    QTest::newRow("known form") << "got hf_" + QString(34, 'a') + '.' << "got [removed].";
    QTest::newRow("printed environment") << "in environ({'A': 'b}', 'C': 'd'}) at" << "in environ([removed]) at";
    for (const char* text : {"num_tokens=1048576", "token = tl.load(p)", "decode token=1", "%a = token[] after-all()",
             "top_k_per_token_kernel", "--max-tokens 100", "mask-and-scale-the-attention-scores"}) {
        QTest::newRow(text) << text << text;
    }
}

void PrivacyTest::textLosesItsSecrets()
{
    QFETCH(const QString, text);
    QFETCH(const QString, left);
    QCOMPARE(QString::fromStdString(withoutSecrets(text.toStdString())), left);
    QCOMPARE(QString::fromStdString(withoutSecrets(left.toStdString())), left);
}

void PrivacyTest::aRecordKeepsAllElse()
{
    const std::string kept = R"({"token":5,"big":18446744073709551616,"x":1.50,"env":{"type":"tensor","shape":[2]},)";
    QCOMPARE(QString::fromStdString(recordWithoutSecrets(kept + R"("a":{"env":{"A":["}\""]},"b":"\u00e9"}})")),
        QString::fromStdString(kept + R"("a":{"env":"[removed]","b":"\u00e9"}})"));
}

void PrivacyTest::nothingPlantedGetsOut_data()
{
    QTest::addColumn<QByteArray>("bytes");
    QTest::addColumn<QString>("kept");
    const QByteArray chrome
        = KinetoTrace()
              .launch("gemm", 1, 2)
              .raw(R"({"ph":"M","name":"process_name","pid":0,"args":{"name":"train.py --token planted1"}})")
              .raw(R"({"ph":"M","name":"environment","pid":0,"args":{"JOB":"planted2"}})")
              .raw(R"({"ph":"i","name":"start","pid":1,"tid":1,"ts":1,"args":{"PATH":"/planted3","JOB":"planted4"}})")
              .raw(R"({"ph":"X","name":"/home/elsewhere/a.py:3","pid":1,"tid":1,"ts":1,"dur":1,"args":{"size":4242,)"
                   R"("env":["A=planted5"],"WANDB_API_KEY":"planted6","hostname":"elsewhere","to":"10.20.30.40:80"}})")
              .json()
              .insert(1, R"("env":{"A":"planted7"},"host_name":"planted8","traceName":"/planted9/a.json",)");
    QByteArray report = contentOf(fixture("tt-xla-op-by-op/several-tests.json"));
    report.replace(R"("environment": {})", R"("environment": {"JOB": "planted1"})");
    report.replace(R"("error_message": "None")",
        R"("api_token": "planted2", "error_message": "no 4242 in environ({'A': 'planted3'}) /home/elsewhere/a.py")");
    Scratch scratch;
    const QString nsys = withSql(scratch.write("a.sqlite", contentOf(fixture("nsys-sqlite/nvtx-kinds.sqlite"))),
        "CREATE TABLE TARGET_INFO_SYSTEM_ENV (name, value); INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('A', "
        "'planted1');"
        "CREATE TABLE META_DATA_CAPTURE (name, value); INSERT INTO META_DATA_CAPTURE VALUES ('ARG', 'planted2')");

    QTest::newRow("triton") << tritonLogOf("scale", "aaaa") + tritonLogOf("scale", "bbbb") << "source_aaaa";
    QTest::newRow("chrome") << chrome << "4242";
    QTest::newRow("title") << "export HF_TOKEN=planted0\n" + chrome << "4242";
    QTest::newRow("pytest") << report << "4242";
    QTest::newRow("nsys") << contentOf(nsys) << "registered";
    QTest::newRow("xspace") << xplane::plane("Task Environment", {}, {{"command_line_args", "planted1"}})
            + xplane::plane("/device:TPU:0",
                {{"XLA Ops",
                    {{"%a = f32[] add()", 0, 9,
                        {{"env", "planted2"}, {"hlo_category", "--token planted3"},
                            {"peer", "elsewhere-1 4242 10.20.30.40"}}}}}})
            + xplane::plane("/host:CPU", {{"rpc elsewhere-1.example.org", {{"call", 0, 9}}}})
            + xplane::host("elsewhere-1.example.org:8470")
                            << "4242";
}

void PrivacyTest::nothingPlantedGetsOut()
{
    QFETCH(const QByteArray, bytes);
    QFETCH(const QString, kept);
    Scratch scratch;
    const QString path = scratch.write("elsewhere/trace", bytes);
    const QString shown = allShownOf(path);
    VERIFY_CONTAINS(shown, kept);
    QCOMPARE(whereFound(shown, "planted"), "");

    const QString exported = bothExportsOf(scratch, {path});
    QVERIFY(exported.contains(kept));
    for (const QString& word : QStringList{"planted", "elsewhere", "10.20.30", scratch.path()}) {
        QCOMPARE(whereFound(exported, word), "");
    }
}

void PrivacyTest::anExportNamesNoFolderOrHostOfItsFiles()
{
    Scratch scratch;
    for (const int rank : {0, 1}) {
        scratch.write(QStringLiteral("job/elsewhere%1/elsewhere%1_77.1700.pt.trace.json").arg(rank),
            KinetoTrace().rank(rank).launch("gemm", 1, rank + 1).json());
    }
    // The parts of this table are tied together by the name of their folder.
    const QByteArray header = "Op Name,OP Type,Task Start Time(us),Task Duration(us)\n";
    scratch.write("sliced/elsewhere/op_summary_slice_0.csv", header + "a,Add,1,2\n");
    scratch.write("sliced/elsewhere/op_summary_slice_1.csv", header + "m,Mul,5,3\n");
    for (const auto& [folder, totals] : {std::pair("job", "2 3000"), {"sliced", "2 5000"}}) {
        const QString exported = bothExportsOf(scratch, {scratch.path(folder)});
        QCOMPARE(whereFound(exported, "elsewhere"), "");
        QCOMPARE(whereFound(exported, scratch.path()), "");
        QCOMPARE(totalsOf({scratch.path("out.json")}), totals);
        QCOMPARE(cellsOf({"info", scratch.path("out.sqlite")}, {"recording"}), "- | -");
    }
}

void PrivacyTest::anExportNamesNoPlace_data()
{
    QTest::addColumn<QByteArray>("value");
    QTest::addColumn<QString>("left");
    const auto row = [](const char* value, const char* left) { QTest::newRow(value) << QByteArray(value) << left; };
    row("2001:db8:1:2:3:4:5:6", "[host]");
    row("via fe80::dead:6.", "via [host].");
    row("/lustre/elsewhere/model.safetensors", "model.safetensors");
    row("experimental/users/elsewhere/test/a.py:38", "a.py:38");
    row("~/elsewhere/notes", "notes");
    row(R"(C:\\Users\\elsewhere\\t.py)", "t.py");
    row("node-key:29500", "[host]:29500");
    row("node-file GPU", "[host] GPU");
    row("on node-process", "on [host]");
    for (const char* text : {"/model/layers.0/attn/MatMul", "jit(f)/while/body/add", "face::add", "12:30:45"}) {
        row(text, text);
    }
}

void PrivacyTest::anExportNamesNoPlace()
{
    QFETCH(const QByteArray, value);
    QFETCH(const QString, left);
    Scratch scratch;
    const QByteArray trace
        = KinetoTrace()
              .launch("gemm", 1, 2)
              .raw(R"({"ph":"M","name":"process_name","pid":9,"args":{"name":"node-process /host:CPU"}})")
              .raw(R"({"ph":"i","name":"mark","pid":9,"tid":1,"ts":1,"args":{"v":")" + value + R"("}})")
              .json()
              .insert(1, R"("host_name":"node-key",)");
    const QString exported = bothExportsOf(scratch, {scratch.write("node-file_7.1700.pt.trace.json", trace)});
    QCOMPARE(whereFound(exported, "node-"), "");
    QCOMPARE(
        cellsOf({"sql", "SELECT args ->> 'v' AS v FROM events WHERE name = 'mark'", scratch.path("out.json")}, {"v"}),
        left);
}

void PrivacyTest::aHostCallNamesNoKernelThatIsLeftOut()
{
    Scratch scratch;
    KinetoTrace trace;
    trace.launch("gemm", 1, 2).launch("other", 5, 2);
    for (const QByteArray kernel : {"gemm", "unreleased"}) {
        trace.raw(R"({"ph":"X","cat":"cuda_runtime","name":"hipCall","pid":1,"tid":2,"ts":1,"dur":1,"args":{"kernel":")"
            + kernel + R"("}})");
    }
    const QString exported = bothExportsOf(scratch, {scratch.write("a.json", trace.json()), "--filter", "gemm"});
    QCOMPARE(whereFound(exported, "unreleased"), "");
    VERIFY_CONTAINS(exported, R"("kernel":"gemm")");
}

void PrivacyTest::aFilteredExportHoldsNoOtherKernel()
{
    Scratch scratch;
    const QString log = scratch.write("log", tritonLogOf("scale", "aaaa") + tritonLogOf("unreleased", "bbbb"));
    QVERIFY(bothExportsOf(scratch, {log}).contains("source_bbbb"));
    QVERIFY(QFile::copy(scratch.path("out.sqlite"), scratch.path("whole.sqlite")));
    for (const QString& input : {log, scratch.path("whole.sqlite")}) {
        const QString exported = bothExportsOf(scratch, {input, "--filter", "scale"});
        QCOMPARE(whereFound(exported, "bbbb"), "");
        QCOMPARE(whereFound(exported, "unreleased"), "");
        for (const char* name : {"out.sqlite", "out.json"}) {
            const QString shown = allShownOf(scratch.path(name));
            VERIFY_CONTAINS(shown, "source_aaaa");
            VERIFY_CONTAINS(shown, "ir_aaaa");
        }
    }
}

const bool hasPrivacy = registerSuite<PrivacyTest>("privacy");

#endif

} // namespace kernlane::test

#include "privacy_test.moc"
