#include "app/gui/pages/page_list.h"
#include "tests/support/suite.h"
#include "tests/support/window_driver.h"

namespace kernlane::test {

/// The pass through the window that also runs under the sanitizers. Other suites check what each page shows.
class EveryPageTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachPageDrawsAndSurvivesItsRun_data();
    void eachPageDrawsAndSurvivesItsRun();
};

namespace {

/// Clicks each page in the side list, selects the first row of each table on it, and returns the pages that apply.
QStringList visitEveryPage(WindowDriver& driver)
{
    QStringList names;
    const auto& list = driver.find<PageList>();
    for (int row = 0; row < list.count(); ++row) {
        if (list.item(row)->flags() == Qt::NoItemFlags) {
            continue;
        }
        QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualItemRect(list.item(row)).center());
        settle();
        for (TablePanel* panel : driver.window().findChildren<TablePanel*>()) {
            if (panel->isVisible() && panel->view()->model()->rowCount() > 0) {
                clickRow(*panel, 0);
            }
        }
        driver.window().repaint();
        if (!driver.shows("whyNot")) {
            names << QString::fromUtf8(driver.window().workbench().currentPage());
        }
    }
    return names;
}

} // namespace

void EveryPageTest::eachPageDrawsAndSurvivesItsRun_data()
{
    QTest::addColumn<QStringList>("paths");
    QTest::addColumn<QStringList>("pages");

    QTest::newRow("demo") << QStringList{demoTrace("before"), demoTrace("after")}
                          << QStringList{"overview", "timeline", "kernels", "compare", "sql"};
    QTest::newRow("op tests") << QStringList{fixture("tt-xla-op-by-op/several-tests.json")} << QStringList{"ops"};
    QTest::newRow("LLO") << QStringList{fixture("tpu-llo/synthetic-llo.xplane.pb")} << QStringList{"llo"};
}

void EveryPageTest::eachPageDrawsAndSurvivesItsRun()
{
    QFETCH(const QStringList, paths);
    QFETCH(const QStringList, pages);
    WindowDriver driver;
    driver.drop(paths);
    const RunSet& runs = driver.window().runs();
    QCOMPARE(std::ssize(runs.all()), paths.size());

    const QString visited = visitEveryPage(driver).join(", ");
    for (const QString& page : pages) {
        VERIFY_CONTAINS(visited, page);
    }

    // Reloading and closing free a trace while the pages still hold results that came from it.
    const std::weak_ptr<const Trace> reloaded = runs.active()->trace();
    driver.press(Qt::Key_F5);
    QCOMPARE(visitEveryPage(driver).join(", "), visited);
    QTRY_VERIFY(reloaded.expired());
    for (qsizetype count = 0; count < paths.size(); ++count) {
        driver.press(Qt::Key_W, Qt::ControlModifier);
    }
    QVERIFY(runs.all().empty());
}

const bool hasEveryPage = registerSuite<EveryPageTest>("every_page");

} // namespace kernlane::test

#include "every_page_test.moc"
