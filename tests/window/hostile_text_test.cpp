#include "model/base/errors.h"
#include "model/scope/slice_search.h"
#include "model/sql/connection.h"
#include "tests/support/command.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"
#include "tests/support/window_driver.h"
#include "views/charts/chart_view.h"
#include "views/charts/picture.h"
#include "views/timeline/picking.h"
#include "views/timeline/timeline_view.h"

#include <QtWidgets>

#include <pty.h>
#include <unistd.h>

namespace kernlane::test {

/// Names that hold markup, terminal escapes, quotes, line ends, SQL or formulas stay text wherever they go.
class HostileTextTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyPageShowsNamesAsTyped();
    void menusDialogsAndMessagesShowNamesAsTyped();
    void aReportShowsItsMessagesAsTyped();
    void aNameWorksAsScopeAndInAQuery();
    void theTerminalAndMarkdownShowNamesAsTyped();
    void csvAndExportsKeepEveryByte();
    void noFormatSteersATerminal();
    void theShapeComparisonHoldsNoFormula();
    void memberNamesChooseNoPlaceOnDisk();
    void aSearchCanBeCancelled();
    void noExpressionBacktracks();
};

namespace {

/// It has no slash, so that it can name a file too.
constexpr const char* hostileName = "zq<b>&amp;%1[*]\"'|_a_\x1b[2J\r\n\t\u00a0');--";
/// Its beginning, with the escape spelled out.
constexpr const char* hostileAsShown = R"(zq<b>&amp;%1[*]"'|_a_\x1b[2J\x0d)";

QByteArray hostileTrace(double duration)
{
    const QString name = hostileName;
    const auto event = [&](const char* phase, const QString& eventName, const QJsonObject& arguments) {
        const QJsonObject object{
            {"ph", phase}, {"name", eventName}, {"pid", 5}, {"tid", 5}, {"ts", 0}, {"args", arguments}};
        return QString::fromUtf8(QJsonDocument(object).toJson(QJsonDocument::Compact));
    };
    return KinetoTrace()
        .annotation("ProfilerStep#1", 0, 900)
        .annotation(name, 1, 800)
        .instant(name, 2)
        .launch(name, 10, duration, "[[4]]")
        .launch(name, 700, duration, "[[4]]")
        .raw(event("M", "process_name", {{"name", name}}))
        .raw(event("M", "thread_name", {{"name", name}}))
        .raw(event("i", "note", {{name, name}}))
        .raw(event("C", name, {{"value", 1}}))
        .json();
}

QString hostileFile(Scratch& scratch, const QString& side, double duration)
{
    return scratch.write(side + hostileName + ".json", hostileTrace(duration));
}

QString asRendered(const QString& text, Qt::TextFormat format = Qt::AutoText)
{
    if (format == Qt::PlainText || (format == Qt::AutoText && !Qt::mightBeRichText(text))) {
        return text;
    }
    QTextDocument document;
    format == Qt::MarkdownText ? document.setMarkdown(text) : document.setHtml(text);
    return document.toPlainText();
}

/// Text as the user gets to see it, by the kind of place in which it stands.
class Sightings {
public:
    void add(const QString& kind, const QString& text) { m_texts[kind] << text; }

    void addAllOnShow(QWidget& root)
    {
        add("title", root.windowHandle()->title());
        for (QWidget* widget : root.findChildren<QWidget*>()) {
            if (widget->isVisible()) {
                addWidget(*widget);
            }
        }
        for (QWidget* view : picturesIn(root)) {
            QXmlStreamReader svg(pictureOf(*view, PictureFormat::Svg));
            while (!svg.atEnd()) {
                if (svg.readNext() == QXmlStreamReader::Characters) {
                    add(qobject_cast<ChartView*>(view) != nullptr ? "chart" : "timeline", svg.text().toString());
                }
            }
            if (svg.hasError()) {
                m_faults << "picture: " + svg.errorString();
            }
        }
    }

    void addMenus(const QWidget& root)
    {
        for (QMenu* menu : root.findChildren<QMenu*>(Qt::FindDirectChildrenOnly)) {
            Q_EMIT menu->aboutToShow();
            for (const QAction* action : menu->actions()) {
                add("menu", withoutMnemonics(action->text().section('\t', 0, 0)));
            }
            addMenus(*menu);
        }
    }

    /// The texts that hold a control character, or the name otherwise than as typed or cut short.
    [[nodiscard]] QString faults() const
    {
        static const QRegularExpression control(R"([\x00-\x09\x0b-\x1f])");
        const QString expected = hostileAsShown;
        QStringList found = m_faults;
        for (const auto& [kind, texts] : m_texts) {
            for (const QString& text : texts) {
                const auto isAsTyped = [&](const QString& rest) {
                    return ("zq" + rest).startsWith(expected)
                        || (rest.contains(u'…') && expected.startsWith("zq" + rest.section(u'…', 0, 0)));
                };
                if (text.contains(control) || !std::ranges::all_of(text.split("zq").mid(1), isAsTyped)) {
                    found << kind + ": " + text;
                }
            }
        }
        found.removeDuplicates();
        return found.join('\n');
    }

    /// The kinds of place in which the name was seen.
    [[nodiscard]] QString kinds() const
    {
        QStringList seen;
        for (const auto& [kind, texts] : m_texts) {
            seen << (texts.join(' ').contains("zq<b>") ? QStringList(kind) : QStringList());
        }
        return seen.join(' ');
    }

private:
    static QString withoutMnemonics(QString text) { return text.replace(QRegularExpression("&(.)"), "\\1"); }

    void addItems(const QAbstractItemModel& model, const QModelIndex& parent)
    {
        for (int column = 0; column < model.columnCount(parent); ++column) {
            add("heading", model.headerData(column, Qt::Horizontal).toString());
            add("tooltip", asRendered(model.headerData(column, Qt::Horizontal, Qt::ToolTipRole).toString()));
            for (int row = 0; row < model.rowCount(parent); ++row) {
                const QModelIndex index = model.index(row, column, parent);
                add("cell", index.data().toString());
                add("tooltip", asRendered(index.data(Qt::ToolTipRole).toString()));
                if (model.hasChildren(index)) {
                    addItems(model, index);
                }
            }
        }
    }

    void addWidget(const QWidget& widget)
    {
        add("tooltip", asRendered(widget.toolTip()));
        if (const auto* label = qobject_cast<const QLabel*>(&widget)) {
            add("label", asRendered(label->text(), label->textFormat()));
        } else if (const auto* button = qobject_cast<const QAbstractButton*>(&widget)) {
            add("button", withoutMnemonics(button->text()));
        } else if (const auto* items = qobject_cast<const QAbstractItemView*>(&widget)) {
            addItems(*items->model(), {});
        } else if (const auto* box = qobject_cast<const QComboBox*>(&widget)) {
            addItems(*box->model(), {});
        } else if (const auto* bar = qobject_cast<const QStatusBar*>(&widget)) {
            add("status", bar->currentMessage());
        } else if (const auto* timeline = qobject_cast<const TimelineView*>(&widget)) {
            for (int y = 0; y < timeline->height(); y += timeline->frame().laneHeight / 2) {
                for (int x = 0; x < timeline->width(); x += 50) {
                    add("hint", describeAt(*timeline->scene(), timeline->frame(), {x, y}));
                }
            }
        }
    }

    std::map<QString, QStringList> m_texts;
    QStringList m_faults;
};

QStringList filesBelow(const QString& folder)
{
    QStringList files;
    for (QDirIterator file(
             folder, QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot, QDirIterator::Subdirectories);
        file.hasNext();) {
        files << file.next().mid(folder.size() + 1);
    }
    files.sort();
    return files;
}

} // namespace

void HostileTextTest::everyPageShowsNamesAsTyped()
{
    WindowDriver driver;
    driver.drop({hostileFile(driver.scratch(), "a", 100)});
    driver.drop({hostileFile(driver.scratch(), "b", 200)}, nullptr, Qt::AlignRight);
    Sightings seen;
    for (const Qt::Key tab : {Qt::Key_1, Qt::Key_2, Qt::Key_3, Qt::Key_4, Qt::Key_7}) {
        driver.press(tab, Qt::ControlModifier);
        seen.addAllOnShow(driver.window());
        for (QTabWidget* tabs : driver.window().findChildren<QTabWidget*>(QRegularExpression("Charts|Lists"))) {
            for (int page = 1; tabs->isVisible() && page < tabs->count(); ++page) {
                tabs->setCurrentIndex(page);
                settle();
                seen.addAllOnShow(driver.window());
            }
        }
    }
    auto& editor = driver.find<QPlainTextEdit>();
    editor.setPlainText(R"(SELECT 1 AS "zq<b>&amp;%1[*]""'|_a_\x1b[2J\x0d")");
    QTest::keyClick(&editor, Qt::Key_Return, Qt::ControlModifier);
    settle();
    seen.addAllOnShow(driver.window());
    QCOMPARE(seen.faults(), "");
    QCOMPARE(seen.kinds(), "button cell chart heading hint label timeline title tooltip");
}

void HostileTextTest::menusDialogsAndMessagesShowNamesAsTyped()
{
    WindowDriver driver;
    // Two warnings: one event has no time, and the file is cut short.
    const QByteArray damaged
        = hostileTrace(100).replace("\"traceEvents\": [", R"("traceEvents": [{"ph": "X", "ts": "soon"},)").chopped(9);
    driver.drop({driver.scratch().write(QString("a") + hostileName, damaged)});
    VERIFY_CONTAINS(driver.banner(), "more under Notices");
    driver.drop({driver.scratch().write(QString("c") + hostileName, "no trace")});
    driver.drop({hostileFile(driver.scratch(), "b", 200)});
    Sightings seen;
    seen.addMenus(*driver.window().menuBar());

    driver.press(Qt::Key_3, Qt::ControlModifier);
    useCellMenu(driver.table("kernels"), 0, "kernel", {"Keep rows where Kernel is zq<b>"});
    driver.press(Qt::Key_E, Qt::ControlModifier);
    driver.answerFileDialog(
        driver.scratch().path(QString(hostileAsShown).remove('"').replace("zq", "out") + "\x1b.csv"));
    VERIFY_CONTAINS(driver.window().statusBar()->currentMessage(), "Wrote");
    seen.addAllOnShow(driver.window());

    driver.press(Qt::Key_D, Qt::ControlModifier);
    seen.add("dialog", driver.find<QFileDialog>().windowHandle()->title());
    driver.find<QFileDialog>().reject();
    driver.press(Qt::Key_K, Qt::ControlModifier);
    seen.addAllOnShow(driver.find<QDialog>());
    driver.find<QDialog>().reject();

    driver.press(Qt::Key_W, Qt::ControlModifier);
    driver.press(Qt::Key_W, Qt::ControlModifier);
    seen.addAllOnShow(driver.window());
    QCOMPARE(seen.faults(), "");
    QCOMPARE(seen.kinds(), "button cell dialog label menu title tooltip");

    auto& recent = driver.find<QListWidget>();
    QTest::mouseClick(recent.viewport(), Qt::LeftButton, {}, recent.visualItemRect(recent.item(0)).center());
    settle();
    QCOMPARE(driver.window().runs().all().size(), 1U);
}

void HostileTextTest::aReportShowsItsMessagesAsTyped()
{
    const QJsonObject record{{"success", "False"}, {"skipped", "False"}, {"error_message", "<i>bad\x1b[m"},
        {"model_name", hostileName}, {"op_name", hostileName}};
    const QJsonObject test{{"user_properties", QJsonArray{QJsonObject{{"OpTest model for: abs", record}}}}};
    WindowDriver driver;
    driver.drop(
        {driver.scratch().write("report.json", QJsonDocument(QJsonObject{{"tests", QJsonArray{test}}}).toJson())});
    WindowDriver::choose(driver.find<QComboBox>("by"), "Model");
    Sightings seen;
    seen.addAllOnShow(driver.window());
    QCOMPARE(seen.faults(), "");
    QCOMPARE(seen.kinds(), "cell tooltip");
    QCOMPARE(shownCells(driver.table("op-tests"), {"message"}), R"(<i>bad\x1b[m)");
}

void HostileTextTest::aNameWorksAsScopeAndInAQuery()
{
    WindowDriver driver;
    driver.drop({hostileFile(driver.scratch(), "a", 100)});
    driver.pick("within", hostileName + QString("@0"));
    QVERIFY2(driver.summary().startsWith("2 of 2 launches"), qPrintable(driver.summary()));
    driver.press(Qt::Key_3, Qt::ControlModifier);

    useCellMenu(driver.table("kernels"), 0, "kernel", {"Copy as Markdown"});
    VERIFY_CONTAINS(asRendered(QApplication::clipboard()->text(), Qt::MarkdownText), hostileAsShown);

    useCellMenu(driver.table("launches"), 0, "launch", {"Copy as command"});
    QProcess shell;
    shell.start("bash",
        {"-c", R"(kernlane() { "$0" "$@" --format json; }; )" + QApplication::clipboard()->text(), KERNLANE_PROGRAM});
    QVERIFY(shell.waitForFinished(-1));
    QCOMPARE(QJsonDocument::fromJson(shell.readAll())[1]["kernel"].toString(), hostileName);

    useCellMenu(driver.table("launches"), 0, "launch", {"Open as SQL"});
    QCOMPARE(shownCells(driver.table("query"), {"duration_ns"}), "100000 | 100000");
}

void HostileTextTest::theTerminalAndMarkdownShowNamesAsTyped()
{
    Scratch scratch;
    const QString a = hostileFile(scratch, "a", 100);
    const QString b = hostileFile(scratch, "b", 200);
    for (const QStringList& command : {QStringList{"info", a}, {"signposts", a}, {"kernels", a},
             {"kernels", a, "--by", "op"}, {"launches", a}, {"gaps", a}, {"compare", a, b, "--fail-above", "1"},
             {"sql", "SELECT name FROM tracks", a}, {"kernels", a, "--start", "zz"}, {"launches", a, "--kernel", "zz"},
             {"kernels", a + "missing"}, {"kernels", a, "-o", a + "/nowhere"}}) {
        Sightings seen;
        const Outcome text = run(command);
        seen.add("terminal", text.out + text.err);
        seen.add("markdown", asRendered(run(command + QStringList{"--format", "md"}).out, Qt::MarkdownText));
        QCOMPARE(seen.faults(), "");
        const bool showsBoth = text.exitCode < 2;
        QCOMPARE(command.front() + ": " + seen.kinds(),
            command.front() + (showsBoth ? ": markdown terminal" : ": terminal"));
    }
}

void HostileTextTest::csvAndExportsKeepEveryByte()
{
    Scratch scratch;
    const QString formula = QString("=") + hostileName;
    const QString trace = scratch.write("trace.json", KinetoTrace().launch(formula, 0, 1).json());
    QCOMPARE(run({"sql", "SELECT kernel FROM launches", trace, "--format", "csv"}).out,
        "kernel\r\n\"'=zq<b>&amp;%1[*]\"\"'|_a_\x1b[2J\r\n\t\u00a0');--\"\r\n");

    // SQLite takes "?", "#" and "%" in a file's name for parts of a URI.
    const QString folder = QFileInfo(scratch.write(hostileName + QString("?mode=ro#%41/keep"), "")).path();
    for (const char* name : {"/run.sqlite", "/run.json"}) {
        QCOMPARE(run({"export", trace, "-o", folder + name}).exitCode, 0);
        QCOMPARE(cellsOf({"kernels", folder + name}, {"kernel"}), formula);
    }
    Connection database((folder + "/run.sqlite").toStdString(), Connection::Access::Read, {});
    QCOMPARE(database.number("SELECT count(*) FROM launches WHERE kernel = CAST(x'"
                 + formula.toUtf8().toHex().toStdString() + "' AS TEXT)"),
        1);
}

void HostileTextTest::noFormatSteersATerminal()
{
    Scratch scratch;
    const QString trace = scratch.write("trace.json", KinetoTrace().launch("k\x1b[2J\u009b2J", 0, 1).json());
    for (const char* format : {"csv", "json"}) {
        int screen = -1;
        int terminal = -1;
        QCOMPARE(openpty(&screen, &terminal, nullptr, nullptr, nullptr), 0);
        QProcess program;
        program.setChildProcessModifier([terminal] { dup2(terminal, STDOUT_FILENO); });
        program.start(KERNLANE_PROGRAM, {"kernels", trace, "--format", format});
        QVERIFY(program.waitForFinished(-1));
        close(terminal);
        QFile file;
        QVERIFY(file.open(screen, QFile::ReadOnly, QFile::AutoCloseHandle));
        const QString shown = file.readAll();
        VERIFY_CONTAINS(shown, "[2J");
        QVERIFY2(!shown.contains('\x1b') && !shown.contains(u'\u009b'), format);
    }
}

void HostileTextTest::theShapeComparisonHoldsNoFormula()
{
    Scratch scratch;
    const QString profile = scratch.write("prof.csv", "Type,Duration(us),Start Time(us),Input Shapes\n=1+1,3,1000,2\n");
    const Outcome outcome
        = run({"shape-compare", "--tc-trace", fixture("shape-comparison/ties/tc_trace.json"), "--prof-trace", profile});
    VERIFY_CONTAINS(outcome.out, "\n'=1+1,2,");
}

void HostileTextTest::memberNamesChooseNoPlaceOnDisk()
{
    Scratch scratch;
    // A database is the one kind of member that is copied to disk to be read.
    const QByteArray database = contentOf(fixture("nsys-sqlite/kernels-only.sqlite"));
    const Members members{
        {"../up.sqlite", database}, {"../../keep", database}, {scratch.path("absolute.sqlite"), database}};
    scratch.write("keep", "old");
    scratch.write("tmp/keep", "old");
    scratch.write("in/a.tar", tarOf(members));
    scratch.write("in/a.zip", zipOf(members));
    const QStringList before = filesBelow(scratch.path());
    for (const char* archive : {"a.tar", "a.zip"}) {
        QProcess program;
        program.setWorkingDirectory(scratch.path("in"));
        program.start("env", {"TMPDIR=" + scratch.path("tmp"), KERNLANE_PROGRAM, "info", archive, "--format", "json"});
        QVERIFY(program.waitForFinished(-1));
        QCOMPARE(QJsonDocument::fromJson(program.readAll()).array().size(), 1);
        QCOMPARE(program.readAllStandardError().count("left out, as all its launches"), 2);
    }
    QCOMPARE(filesBelow(scratch.path()), before);
    QCOMPARE(contentOf(scratch.path("keep")), "old");
    QCOMPARE(contentOf(scratch.path("tmp/keep")), "old");
}

void HostileTextTest::aSearchCanBeCancelled()
{
    const std::stop_source stop;
    std::size_t cellsRead = 0;
    const Table table{{{"name", "Name", "", ColumnType::Text,
                          [&](std::size_t row) {
                              cellsRead = row + 1;
                              if (row == 10) {
                                  stop.request_stop();
                              }
                              return Cell("gemm");
                          }}},
        1000};
    RowIndices rows = allRows(table);
    QVERIFY_THROWS_EXCEPTION(Cancelled, searchRows(rows, table, "/g.*m/", stop.get_token()));
    QCOMPARE(cellsRead, 11U);
    QVERIFY_THROWS_EXCEPTION(
        Cancelled, searchSlices(loadBytes(hostileTrace(1)), "/g.*m/", SearchIn::NamesAndArguments, stop.get_token()));
}

void HostileTextTest::noExpressionBacktracks()
{
    // An engine that backtracks would try 2^200 ways to match this name, in one call that nothing can stop.
    const QString expression = "/^(a+)+$/";
    WindowDriver driver;
    const QString trace = driver.scratch().write(
        "trace.json", KinetoTrace().launch(QString(200, 'a') + '!', 0, 1).launch("aaa", 5, 2).json());
    QCOMPARE(totalsOf({trace, "--filter", expression}), "1 2000");
    driver.drop({trace});
    driver.type("filter", expression);
    QVERIFY(driver.summary().startsWith("1 of 2 launches"));
    driver.press(Qt::Key_2, Qt::ControlModifier);
    driver.type("sliceSearch", expression);
    VERIFY_CONTAINS(driver.find<QLabel>("matchCount").text(), "1 match");
}

const bool hasHostileText = registerSuite<HostileTextTest>("hostile_text");

} // namespace kernlane::test

#include "hostile_text_test.moc"
