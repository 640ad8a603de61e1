#include "tests/support/corpus.h"
#include "tests/support/suite.h"

#include <QFileInfo>

#ifdef KERNLANE_WINDOW
#include "views/common/style.h"

#include <QApplication>
#endif

#include <iostream>

namespace kernlane::test {

std::map<std::string, SuiteFactory>& suites()
{
    static std::map<std::string, SuiteFactory> all;
    return all;
}

} // namespace kernlane::test

/// Qt is not built with the thread sanitizer, so the sanitizer cannot see the locks of Qt Test's watchdog thread.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the sanitizer's name.
extern "C" const char* __tsan_default_suppressions()
{
    return "called_from_lib:libQt6Test.so\ncalled_from_lib:libQt6Core.so\n";
}

int main(int argc, char** argv)
{
    using namespace kernlane::test;
    const auto suite = argc > 1 ? suites().find(argv[1]) : suites().end();
    if (suite == suites().end()) {
        std::cerr << "usage: kernlane-tests SUITE [Qt Test arguments]\nsuites:";
        for (const auto& [name, factory] : suites()) {
            std::cerr << ' ' << name;
        }
        std::cerr << '\n';
        return 2;
    }
    if (suite->first.ends_with("_corpus") && !QFileInfo::exists(corpusFile({}))) {
        constexpr int skipped = 77;
        std::cout << "Skipped: there is no corpus at " KERNLANE_CORPUS "\n";
        return skipped;
    }
#ifdef KERNLANE_WINDOW
    // The windows are real but offscreen, so that a test neither needs a display nor disturbs one.
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    kernlane::applyTheme(kernlane::Theme::Light);
#else
    const QCoreApplication application(argc, argv);
#endif
    return QTest::qExec(suite->second().get(), argc - 1, argv + 1);
}
