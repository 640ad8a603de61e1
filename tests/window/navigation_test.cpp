#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "views/timeline/timeline_view.h"

#include <QtWidgets>

namespace kernlane::test {

/// Getting about the window, also with no mouse, on a small screen and with a screen reader.
class NavigationTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void backReturnsWithScopeAndSort();
    void keysReachEveryPaneAndItsMenu();
    void stepsArePickedFromTheirList();
    void everyControlHasAName();
    void everyPageFitsASmallScreen();
    void aDenseScreenGetsItsOwnPixels();
};

namespace {

void openDemo(WindowDriver& driver) { driver.drop({demoTrace("before"), demoTrace("after")}); }

} // namespace

void NavigationTest::backReturnsWithScopeAndSort()
{
    WindowDriver driver;
    driver.drop({demoTrace("before")});
    driver.press(Qt::Key_3, Qt::ControlModifier);
    driver.type("steps", "2..3");
    TablePanel& kernels = driver.table("kernels");
    TablePanel& launches = driver.table("launches");
    clickHeader(launches, "duration_ns");
    const QString sorted = shownCells(launches, {"launch"});
    kernels.setFocus();
    driver.press(Qt::Key_Return);
    driver.press(Qt::Key_Return);
    QVERIFY(driver.window().workbench().currentPage() == "timeline");
    driver.type("steps", "5");

    driver.press(Qt::Key_2, Qt::ControlModifier);
    driver.press(Qt::Key_Left, Qt::AltModifier);
    QCOMPARE(driver.window().focusWidget(), launches.view());
    QCOMPARE(driver.textOf("steps"), "2..3");
    QCOMPARE(shownCells(launches, {"launch"}), sorted);
    driver.press(Qt::Key_Left, Qt::AltModifier);
    QCOMPARE(driver.window().focusWidget(), kernels.view());
    driver.press(Qt::Key_Right, Qt::AltModifier);
    driver.press(Qt::Key_Right, Qt::AltModifier);
    QVERIFY(driver.window().workbench().currentPage() == "timeline");
    QCOMPARE(driver.textOf("steps"), "5");
}

void NavigationTest::keysReachEveryPaneAndItsMenu()
{
    WindowDriver driver;
    driver.drop({demoTrace("before")});
    driver.press(Qt::Key_3, Qt::ControlModifier);
    QStringList panes;
    for (int press = 0; press < 5; ++press) {
        driver.press(Qt::Key_F6);
        panes << driver.window().focusWidget()->accessibleName();
    }
    QCOMPARE(panes.join(", "), "Launches, Histogram of durations, Pages, Kernels, Launches");
    driver.press(Qt::Key_F6, Qt::ShiftModifier);
    driver.press(Qt::Key_Down);
    const QString second = driver.table("kernels").view()->currentIndex().data().toString();
    driver.press(Qt::Key_F10, Qt::ShiftModifier);
    clickInMenu({"Keep rows where Kernel is " + second});
    QCOMPARE(shownCells(driver.table("kernels"), {"kernel"}), second);
    driver.press(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
    QCOMPARE(driver.find<QDialog>().windowTitle(), "Commands");
}

void NavigationTest::stepsArePickedFromTheirList()
{
    WindowDriver driver;
    driver.drop({demoTrace("before")});
    const auto openList = [&]() -> QTreeWidget& {
        driver.openScopeForm();
        QTest::mouseClick(&driver.find<QToolButton>("listSteps"), Qt::LeftButton);
        settle();
        return driver.find<QTreeWidget>("stepList");
    };
    QTreeWidget& list = openList();
    QCOMPARE(list.topLevelItem(0)->text(2).trimmed(), "warm-up");
    const auto pointOf = [&](int row) { return list.visualItemRect(list.topLevelItem(row)).center(); };
    QTest::mousePress(list.viewport(), Qt::LeftButton, {}, pointOf(4));
    QTest::mouseMove(list.viewport(), pointOf(2));
    QTest::mouseRelease(list.viewport(), Qt::LeftButton, {}, pointOf(2));
    settle();
    QCOMPARE(driver.textOf("steps"), "3..5");
    clickButton(*openList().window(), "Leave out the odd steps");
    VERIFY_CONTAINS(driver.summary(), "5 steps");
    QCOMPARE(driver.textOf("steps"), "2..6");
}

void NavigationTest::everyControlHasAName()
{
    WindowDriver driver;
    openDemo(driver);
    QStringList unnamed;
    for (QWidget* widget : driver.window().findChildren<QWidget*>()) {
        const bool isPart = qobject_cast<QComboBox*>(widget->parent()) != nullptr || widget->focusProxy() != nullptr
            || widget->window() != &driver.window();
        if ((widget->focusPolicy() & Qt::TabFocus) != 0 && !isPart && widget->accessibleName().isEmpty()
            && QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty()) {
            unnamed << QStringLiteral("%1 in %2")
                           .arg(widget->metaObject()->className(), widget->parent()->metaObject()->className());
        }
    }
    QCOMPARE(unnamed.join(", "), "");
}

void NavigationTest::everyPageFitsASmallScreen()
{
    WindowDriver driver;
    driver.window().resize(1280, 720);
    openDemo(driver);
    for (const Qt::Key tab : {Qt::Key_1, Qt::Key_2, Qt::Key_3, Qt::Key_4, Qt::Key_7}) {
        driver.press(tab, Qt::ControlModifier);
        QCOMPARE(driver.window().size(), QSize(1280, 720));
        for (const TableView* view : driver.window().findChildren<TableView*>()) {
            QVERIFY2(
                !view->isVisible() || view->viewport()->height() >= 3 * view->verticalHeader()->defaultSectionSize(),
                qPrintable(view->accessibleName()));
        }
    }
}

void NavigationTest::aDenseScreenGetsItsOwnPixels()
{
    const Scratch scratch;
    QProcess program;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("QT_SCALE_FACTOR", "2");
    program.setProcessEnvironment(environment);
    program.start(KERNLANE_PROGRAM,
        {"open", "--demo", "--view", "timeline", "--size", "1280x720", "--screenshot", scratch.path("dense.png")});
    QVERIFY(program.waitForFinished());
    const QImage image(scratch.path("dense.png"));
    QCOMPARE(image.size(), QSize(2560, 1440));
    // The labels of the host's slices are cached as images. If they were stretched from half the resolution, no pixel
    // would differ from its partner.
    int differences = 0;
    for (int y = 560; y < 900; ++y) {
        for (int x = 900; x < 2400; x += 2) {
            differences += image.pixel(x, y) != image.pixel(x + 1, y) ? 1 : 0;
        }
    }
    QVERIFY(differences > 1000);
}

const bool hasNavigation = registerSuite<NavigationTest>("navigation");

} // namespace kernlane::test

#include "navigation_test.moc"
