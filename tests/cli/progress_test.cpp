#include "app/cli/progress_line.h"
#include "tests/support/suite.h"

#include <semaphore>
#include <sstream>

namespace kernlane::test {

class ProgressTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void quickWorkShowsNothing();
    void slowWorkShowsAMovingLineAndErasesIt();
};

namespace {

class CountedFlushes : public std::stringbuf {
public:
    std::counting_semaphore<> flushes{0};

protected:
    int sync() override
    {
        flushes.release();
        return 0;
    }
};

} // namespace

void ProgressTest::quickWorkShowsNothing()
{
    std::ostringstream out;
    std::make_unique<ElapsedTimeLine>(out).reset();
    QCOMPARE(out.str(), "");
}

void ProgressTest::slowWorkShowsAMovingLineAndErasesIt()
{
    CountedFlushes terminal;
    std::ostream out(&terminal);
    {
        const ElapsedTimeLine line(out);
        terminal.flushes.acquire();
        terminal.flushes.acquire();
    }
    const QStringList draws = QString::fromStdString(terminal.str()).split('\r', Qt::SkipEmptyParts);
    QVERIFY2(draws[0].contains(QRegularExpression(R"(^\[-*#-*\] working for \d+ s)")), qPrintable(draws[0]));
    QVERIFY(draws[0] != draws[1]);
    QCOMPARE(draws.back(), "\x1b[K");
}

const bool hasProgress = registerSuite<ProgressTest>("progress");

} // namespace kernlane::test

#include "progress_test.moc"
