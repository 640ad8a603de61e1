#include "tests/support/suite.h"
#include "tests/support/window_driver.h"

#include <QTabBar>
#include <QTabWidget>

namespace kernlane::test {

/// The pass through the window that also runs under the sanitizers. Other suites check what each page shows.
class EveryPageTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachPageDrawsAndSurvivesItsRun_data();
    void eachPageDrawsAndSurvivesItsRun();
};

namespace {

/// Clicks each tab, selects the first row of each table on its page, and returns the names of the tabs.
QStringList visitEveryPage(WindowDriver& driver)
{
    QStringList names;
    auto& tabs = *driver.window().workbench().findChild<QTabWidget*>();
    for (int index = 0; index < tabs.count(); ++index) {
        if (!tabs.isTabVisible(index)) {
            continue;
        }
        QTest::mouseClick(tabs.tabBar(), Qt::LeftButton, {}, tabs.tabBar()->tabRect(index).center());
        settle();
        for (TablePanel* panel : tabs.currentWidget()->findChildren<TablePanel*>()) {
            if (panel->isVisible() && panel->view()->model()->rowCount() > 0) {
                clickRow(*panel, 0);
            }
        }
        driver.window().repaint();
        names << tabs.tabText(tabs.currentIndex()).remove('&').toLower();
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
