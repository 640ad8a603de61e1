#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QProcess>
#include <QRegularExpression>

namespace kernlane::test {

/// What a reader is told, by --help, the man page, the shell's completion and the manual, holds for the program.
class ManualTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theExampleOfTheHelpRuns_data();
    void theExampleOfTheHelpRuns();
    void everyFlagIsInTheManualTheManPageAndTheCompletions_data() { theExampleOfTheHelpRuns_data(); }
    void everyFlagIsInTheManualTheManPageAndTheCompletions();
    void bashCompletes_data();
    void bashCompletes();
    void theCommandsOfAPageRun_data();
    void theCommandsOfAPageRun();
    void theLinksOfAPageLeadSomewhere_data() { theCommandsOfAPageRun_data(); }
    void theLinksOfAPageLeadSomewhere();
};

namespace {

QString inCheckout(const QString& path) { return KERNLANE_SOURCE_DIR "/" + path; }
QString inBuild(const QString& path) { return QFileInfo(KERNLANE_PROGRAM).dir().filePath(path); }

/// The first group of each match. `^` and `$` match at each line.
QStringList capturesOf(const QString& pattern, const QString& text)
{
    QStringList captures;
    for (const auto& match : QRegularExpression(pattern, QRegularExpression::MultilineOption).globalMatch(text)) {
        captures << match.captured(1);
    }
    return captures;
}

QStringList subcommandsInHelp() { return capturesOf("^  ([a-z][a-z-]*)  ", run({"--help"}).out); }

void copyExamples(Scratch& scratch)
{
    for (const QFileInfo& file : QDir(inBuild("examples")).entryInfoList(QDir::Files)) {
        scratch.write(file.fileName(), contentOf(file.filePath()));
    }
}

/// The manual calls the reader's traces what it likes. Formats go by content, so the demo can stand in for each.
void addStandIns(Scratch& scratch, QString command)
{
    command.remove(QRegularExpression(R"( (-o|--summary) \S+)"));
    for (const QString& name :
        capturesOf(R"( (\w[\w./-]*(?:/|\.(?:json|gz|zst|zip|tar|csv|sqlite|pb|pftrace)))(?= |$))", command)) {
        const QString path = name.endsWith('/') ? name + "trace.json.gz" : name;
        if (!QFileInfo::exists(scratch.path(path))) {
            const bool isBaseline = name.contains(QRegularExpression("before|base|main"));
            scratch.write(path, contentOf(demoTrace(isBaseline ? "before" : "after")));
        }
    }
}

Outcome runInBash(const QString& script, const Scratch& scratch)
{
    QProcess shell;
    shell.setWorkingDirectory(scratch.path());
    shell.start("bash", {"-o", "pipefail", "-c", script, KERNLANE_PROGRAM});
    shell.waitForFinished(-1);
    return {shell.exitStatus() == QProcess::NormalExit ? shell.exitCode() : -1, shell.readAllStandardOutput(),
        shell.readAllStandardError()};
}

/// With the real program. A window would stay open, so it is asked for a screenshot.
Outcome runAsShown(const QString& command, const Scratch& scratch)
{
    const QString second = command.section(' ', 1, 1);
    const bool opensWindow = second == "open" || !subcommandsInHelp().contains(second);
    const QString more = opensWindow && !second.contains("help") ? "--screenshot window.png" : "";
    return runInBash(QString(R"(kernlane() { "$0" "$@" %1; })").arg(more) + '\n' + command, scratch);
}

struct ShownCommand {
    QString line;
    /// The lines below it, if it follows a `$`.
    QStringList output;
};

/// The lines of a page's code blocks that start kernlane. Those of a shell loop need a test of their own.
QList<ShownCommand> commandsOn(QString page)
{
    const QRegularExpression start(R"(^\s*(\$ |run: )?(?:[\w./~*-]*/)?(kernlane(?: [^$]*)?)$)");
    QList<ShownCommand> commands;
    for (const QString& block : capturesOf(R"(^```\w+\n([\s\S]*?)^```)", page.replace("\\\n", " "))) {
        bool isOutput = false;
        for (const QString& line : block.split('\n', Qt::SkipEmptyParts)) {
            if (const QRegularExpressionMatch match = start.match(line); match.hasMatch()) {
                commands.append({match.captured(2)});
                isOutput = match.captured(1) == "$ ";
            } else if (isOutput) {
                commands.last().output << line;
            }
        }
    }
    return commands;
}

/// As GitHub makes them of the headings.
QStringList anchorsOn(const QString& page)
{
    return capturesOf("^#+ (.*)", page.toLower())
        .replaceInStrings(QRegularExpression(R"([^\w -])"), "")
        .replaceInStrings(" ", "-");
}

} // namespace

void ManualTest::theExampleOfTheHelpRuns_data()
{
    QTest::addColumn<QString>("help");
    const QStringList names = subcommandsInHelp();
    QVERIFY(names.contains("info") && names.contains("shape-compare") && names.contains("open"));
    for (const QString& name : names) {
        QTest::newRow(qPrintable(name)) << run({name, "--help"}).out;
    }
}

void ManualTest::theExampleOfTheHelpRuns()
{
    QFETCH(const QString, help);
    const QStringList commands = capturesOf("^  (kernlane .*)", help.section("Example:\n", 1));
    QCOMPARE(commands.value(commands.size() - 1).section(' ', 1, 1), QTest::currentDataTag());
    Scratch scratch;
    copyExamples(scratch);
    for (const QString& command : commands) {
        const Outcome outcome = runAsShown(command, scratch);
        QVERIFY2(outcome.exitCode == 0, qPrintable(command + '\n' + outcome.err));
    }
}

void ManualTest::everyFlagIsInTheManualTheManPageAndTheCompletions()
{
    QFETCH(const QString, help);
    const QStringList flags = capturesOf(R"(^  (?:-\w,)?(--[\w-]+))", help);
    QVERIFY(flags.contains("--threads"));
    for (const QString& path : {inCheckout("docs/command-line.md"), inBuild("packaging/kernlane.1"),
             inBuild("packaging/kernlane.bash"), inBuild("packaging/_kernlane")}) {
        const QStringList named = capturesOf(R"((--[\w-]+))", QString(contentOf(path)).replace("\\-", "-"));
        for (const QString& flag : flags) {
            QVERIFY2(named.contains(flag), qPrintable(path + " lacks " + flag));
        }
    }
}

void ManualTest::bashCompletes_data()
{
    QTest::addColumn<QString>("words");

    QTest::newRow("llo-") << "llo-load llo-query";
    QTest::newRow("kernels --st") << "--strict --start --stop --step-marks --steps";
    QTest::newRow("compare --base-r") << "--base-range --base-rank";
    QTest::newRow("steps --by ''") << "step rank device phase";
    QTest::newRow("kernels trace.json --by = k") << "kernel kind";
    QTest::newRow("trace.json --view overv") << "overview";
    QTest::newRow("kernels s") << "";
}

void ManualTest::bashCompletes()
{
    const QString script = R"(. "%1"; COMP_WORDS=(kernlane %2); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _kernlane && echo "${COMPREPLY[*]}")";
    const Outcome outcome
        = runInBash(script.arg(inBuild("packaging/kernlane.bash"), QTest::currentDataTag()), Scratch());
    QCOMPARE(outcome.err, "");
    QTEST(outcome.out.trimmed(), "words");
}

void ManualTest::theCommandsOfAPageRun_data()
{
    QTest::addColumn<QString>("path");
    QTest::newRow("README.md") << inCheckout("README.md");
    for (const char* folder : {"docs", "docs/formats"}) {
        for (const QFileInfo& file : QDir(inCheckout(folder)).entryInfoList({"*.md"})) {
            QTest::newRow(qPrintable(file.fileName())) << file.filePath();
        }
    }
    // If commands were no longer found, every page would pass.
    const QList<ShownCommand> walk = commandsOn(contentOf(inCheckout("docs/walkthrough.md")));
    QVERIFY(std::ranges::any_of(walk, [](const ShownCommand& command) { return !command.output.empty(); }));
}

void ManualTest::theCommandsOfAPageRun()
{
    QFETCH(const QString, path);
    const QString page = contentOf(path);
    Scratch scratch;
    copyExamples(scratch);
    for (const auto& [line, output] : commandsOn(page)) {
        addStandIns(scratch, line);
        const Outcome outcome = runAsShown(line, scratch);
        const bool hasFailedTheGate = outcome.exitCode == 1 && line.contains("--fail-above");
        QVERIFY2(outcome.exitCode == 0 || hasFailedTheGate, qPrintable(line + '\n' + outcome.err));
        // A page may leave out lines, and with "…" a part of one.
        for (const QString& part : output.join("…").split("…")) {
            VERIFY_CONTAINS((outcome.out + outcome.err).simplified(), part.simplified());
        }
    }
    for (const QString& script : capturesOf(R"(^((?:\.ci|packaging|resources|tests)/[\w./-]+)(?: |$))", page)) {
        QVERIFY2(QFileInfo(inCheckout(script)).isExecutable(), qPrintable(script));
    }
}

void ManualTest::theLinksOfAPageLeadSomewhere()
{
    QFETCH(const QString, path);
    // A link has no spaces, which tells it from the parameters of a C++ lambda.
    for (const QString& link : capturesOf(R"(\]\(([^): ]+)\))", contentOf(path))) {
        const QString target = link.startsWith('#') ? path : QFileInfo(path).dir().filePath(link.section('#', 0, 0));
        QVERIFY2(QFileInfo::exists(target), qPrintable(link));
        QVERIFY2(!link.contains('#') || anchorsOn(contentOf(target)).contains(link.section('#', 1)), qPrintable(link));
    }
}

const bool hasManual = registerSuite<ManualTest>("manual");

} // namespace kernlane::test

#include "manual_test.moc"
