#include "parsers/formats/chrome/event_scanner.h"
#include "parsers/text/json_skip.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <nlohmann/json.hpp>

#include <random>

namespace kernlane::test {

/// The quick reader of Chrome events, against nlohmann's JSON parser.
class EventScannerTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void itAcceptsNoDamageAndReadsTheSameValues();
    void anUnusualEventGivesTheSameLaunch();
    void keysThatNeverRepeatDoNoHarm();
};

namespace {

const std::array<std::string, 3> soundEvents{
    R"({"ph":"X","name":"a long name of more than sixteen letters","ts":1661203462610046.976,"dur":2e1,"args":{}})",
    "{\n \"name\" : \"k\",\r\n\t\"ts\":  -1.5 ,\"args\": {\"grid\": [1, [2], {\"a\": null}], \"a key of more than "
    "thirty-two "
    "letters\": true, \"stream\": 7}\n}",
    R"({"name":"","args":[false,"x"],"dur":10})"};

/// As the scanner gives it, but parsed.
nlohmann::json valueOfField(std::string_view text, const nlohmann::json& expected)
{
    if (text.data() == nullptr) {
        return nullptr;
    }
    return expected.is_string() ? nlohmann::json(text) : nlohmann::json::parse(text);
}

} // namespace

void EventScannerTest::itAcceptsNoDamageAndReadsTheSameValues()
{
    constexpr std::string_view letters = "{}[]\",: \n\\1-.etnx\x01\xC3";
    std::mt19937 random(7);
    chrome::EventScanner scanner;
    int accepted = 0;
    for (int trial = 0; trial < 20'000; ++trial) {
        std::string text = soundEvents.at(trial % soundEvents.size());
        for (int change = 0; change < trial % 4; ++change) {
            text.replace(random() % text.size(), random() % 3, random() % 2, letters[random() % letters.size()]);
        }
        const std::string padded = text + std::string(json::padding, '\0');
        const chrome::EventScanner::Scan scan = scanner.scan(padded.data());
        QVERIFY(trial % 4 > 0 || (scan.end == padded.data() + text.size() && scan.isPlain));
        if (scan.end == nullptr || !scan.isPlain) {
            continue;
        }
        // Like simdjson's path, it lets a number begin with zeros or be too large for a double.
        static const QRegularExpression lenient(R"([^\d.]0\d|e-?\d{3})");
        if (QString::fromStdString(text).contains(lenient)) {
            continue;
        }
        nlohmann::json expected = nlohmann::json::parse(padded.data(), scan.end, nullptr, false);
        QVERIFY2(expected.is_object(), text.c_str());
        const chrome::JsonEvent& event = scanner.event();
        nlohmann::json arguments = expected["args"].is_object() ? expected["args"] : nlohmann::json::object();
        for (const auto& [found, wanted] : {std::pair(event.name, expected["name"]), {event.time, expected["ts"]},
                 {event.duration, expected["dur"]}, {event.arguments, arguments.empty() ? nullptr : arguments},
                 {event.grid, arguments["grid"]}, {event.stream, arguments["stream"]}}) {
            QVERIFY2(valueOfField(found, wanted) == wanted, text.c_str());
        }
        ++accepted;
    }
    QVERIFY(accepted > 7000 && accepted < 15'000);
}

void EventScannerTest::anUnusualEventGivesTheSameLaunch()
{
    const QString deep = QString(30, '[') + QString(30, ']');
    for (const QString& extra : {QString("1"), QString(R"("a\"b\u00e9")"), QString("\"é\""), deep}) {
        const TracePtr trace = loadBytes(KinetoTrace()
                .raw(R"({"ph":"X","cat":"kernel","name":"\u0067emm","ts":1,"dur":2,"args":{"stream":7}})")
                .raw(R"({"ph":"X","cat":"kernel","name":"gemm","ts":5,"dur":3,"args":{"x":)" + extra
                    + R"(,"stream":9}})")
                .json());
        QCOMPARE(noticesOf(*trace), "");
        QCOMPARE(slicesOf(trace->source(0)), "gemm 1-3 | gemm 5-8");
        QCOMPARE(*trace->launch({0, 1}).stream, 9);
    }
}

void EventScannerTest::keysThatNeverRepeatDoNoHarm()
{
    chrome::EventScanner scanner;
    for (int number = 0; number < 10'000; ++number) {
        const std::string digits = std::to_string(number);
        std::string text = R"({"args":{"k)";
        text.append(digits).append(R"(":0,"device":)").append(digits).append("}}").append(json::padding, '\0');
        QVERIFY(scanner.scan(text.data()).end != nullptr && scanner.event().device == digits);
    }
}

const bool hasEventScanner = registerSuite<EventScannerTest>("event_scanner");

} // namespace kernlane::test

#include "event_scanner_test.moc"
