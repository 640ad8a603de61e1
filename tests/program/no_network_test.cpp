#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <QProcess>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <csignal>

namespace kernlane::test {

class NoNetworkTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void noNetworkLibraryIsLoaded();
    void noSubcommandMakesANetworkSocket();
};

namespace {

/// The kernel ends this process if it makes any socket but a local one, which the display and the C library need.
void forbidNetworkSockets()
{
    const rlimit noCore{};
    setrlimit(RLIMIT_CORE, &noCore);
    std::array<sock_filter, 6> rules{{
        {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
        {BPF_JMP | BPF_JEQ | BPF_K, 0, 2, SYS_socket},
        {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, args)},
        {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, AF_UNIX},
        {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW},
        {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_KILL_PROCESS},
    }};
    const sock_fprog filter{rules.size(), rules.data()};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

/// The exit code, or the signal that ended it.
int endOfProgram(const QStringList& arguments, const std::function<void()>& prepare)
{
    QProcess program;
    program.setChildProcessModifier(prepare);
    program.start(KERNLANE_PROGRAM, arguments);
    program.waitForFinished(-1);
    return program.exitCode();
}

} // namespace

void NoNetworkTest::noNetworkLibraryIsLoaded()
{
    QProcess loader;
    loader.start("ldd", {KERNLANE_PROGRAM});
    QVERIFY(loader.waitForFinished(-1));
    const QString libraries = loader.readAll();
    VERIFY_CONTAINS(libraries, "libQt6Core");
    for (const char* library : {"libQt6Network", "libcurl", "libssl", "libgnutls"}) {
        QVERIFY2(!libraries.contains(library), library);
    }
#ifndef KERNLANE_SANITIZED // The sanitizers' own runtime links the resolver.
    QVERIFY(!libraries.contains("libresolv"));
#endif
}

void NoNetworkTest::noSubcommandMakesANetworkSocket()
{
    // The rule does end a process that makes one.
    QCOMPARE(endOfProgram({"--version"},
                 [] {
                     forbidNetworkSockets();
                     socket(AF_INET, SOCK_DGRAM, 0);
                 }),
        SIGSYS);

    const Scratch scratch;
    const QString trace = fixture("chrome-json/overlapping-kernels.json");
    const QString llo = fixture("tpu-llo/synthetic-llo.xplane.pb");
    const QString pair = fixture("shape-comparison/ties/");
    for (const QStringList& arguments :
        {QStringList{"info", fixture({})}, {"signposts", trace}, {"steps", trace}, {"gaps", trace}, {"kernels", trace},
            {"launches", trace}, {"compare", trace, trace},
            {"shape-compare", "--tc-trace", pair + "tc_trace.json", "--prof-trace", pair + "prof.csv"},
            {"ops", fixture("tt-xla-op-by-op/several-tests.json")}, {"llo", llo}, {"sql", "kernels", trace},
            {"export", trace, "-o", scratch.path("run.sqlite")}, {"llo-load", llo, "--db_path", scratch.path("llo.db")},
            {"llo-query", "--db_path", scratch.path("llo.db"), "--query", "instruction_mix"},
            {"open", trace, "--against", llo, "--screenshot", scratch.path("window.png")}}) {
        QVERIFY2(endOfProgram(arguments, forbidNetworkSockets) == 0, qPrintable(arguments.front()));
    }
}

const bool hasNoNetwork = registerSuite<NoNetworkTest>("no_network");

} // namespace kernlane::test

#include "no_network_test.moc"
