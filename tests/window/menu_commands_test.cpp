#include "app/gui/pages/timeline_page.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "views/charts/picture.h"

#include <QLabel>
#include <QLineEdit>
#include <QXmlStreamReader>

namespace kernlane::test {

/// Themes and pictures.
class MenuCommandsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aThemeReachesWhatIsDrawnAndIsRemembered();
    void picturesAreSaved();
};

namespace {

KinetoTrace markedRun(double duration)
{
    return KinetoTrace()
        .launch("warm", 0, 10)
        .instant("start", 200)
        .launch("a<b&c", 300, duration)
        .instant("stop", 500);
}

int cornerLightness(QWidget& view)
{
    const QImage image = QImage::fromData(pictureOf(view, PictureFormat::Png));
    return image.pixelColor(image.width() - 2, image.height() - 2).lightness();
}

} // namespace

void MenuCommandsTest::aThemeReachesWhatIsDrawnAndIsRemembered()
{
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", markedRun(100).json())});
    QWidget& chart = *picturesIn(driver.window()).front();
    const QPalette system = QApplication::palette();
    QVERIFY(cornerLightness(chart) > 200);

    driver.runCommand("theme dark");
    QVERIFY(cornerLightness(chart) < 60);
    for (const QLabel* label : driver.window().findChildren<QLabel*>()) {
        QVERIFY2(label->palette().color(label->foregroundRole()).lightness() > 128, qPrintable(label->text()));
    }
    QVERIFY(driver.window().settings().theme() == Theme::Dark);

    driver.runCommand("theme system");
    QCOMPARE(QApplication::palette().color(QPalette::Window), system.color(QPalette::Window));
    QVERIFY(cornerLightness(chart) > 200);
}

void MenuCommandsTest::picturesAreSaved()
{
    WindowDriver driver;
    driver.drop({driver.scratch().write("a.json", markedRun(400).json())});
    driver.press(Qt::Key_S, Qt::ControlModifier | Qt::ShiftModifier);
    driver.answerFileDialog(driver.scratch().path("chart.PNG"));
    QVERIFY(QImage(driver.scratch().path("chart.PNG"), "PNG").width() > 200);

    driver.press(Qt::Key_2, Qt::ControlModifier);
    driver.press(Qt::Key_S, Qt::ControlModifier | Qt::ShiftModifier);
    driver.answerFileDialog(driver.scratch().path("timeline.svg"));
    QFile file(driver.scratch().path("timeline.svg"));
    QVERIFY(file.open(QIODevice::ReadOnly));
    QStringList texts;
    QXmlStreamReader svg(&file);
    while (!svg.atEnd()) {
        if (svg.readNext() == QXmlStreamReader::Characters) {
            texts << svg.text().toString().trimmed();
        }
    }
    QVERIFY(!svg.hasError());
    QVERIFY(texts.contains("a<b&c"));
}

const bool hasMenuCommands = registerSuite<MenuCommandsTest>("menu_commands");

} // namespace kernlane::test

#include "menu_commands_test.moc"
