#include "model/trace/arguments.h"
#include "model/trace/record_members.h"
#include "model/vendors/triton/triton_log.h"
#include "parsers/formats/chrome/event_patterns.h"
#include "parsers/formats/triton/known_launches.h"
#include "parsers/text/json_skip.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

#include <fmt/core.h>

#include <random>

namespace kernlane::test {

/// Events and lines that repeat an earlier one are compared and not parsed. nlohmann's parser says what they hold.
class PatternsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void repeatedEventsKeepEveryValue();
    void aPatternMatchesNoDamagedEvent();
    void theLastOfTwoEqualKeysCounts();
    void aSecretInAPatternIsRemoved();
    void eventsThatNeverRepeatLearnNothing();
    void aFormulaReadsTheNumbersOfEachCall();
    void aTritonLineMayDifferOnlyInAddressTimeAndNumber();
    void aTritonSettingNamedLikeAnAddressIsCompared();
};

namespace {

/// Of every length that a gap can hold and a few more, and mostly close to the one before.
std::string madeNumber(std::mt19937& random, const std::string& before)
{
    if (random() % 4 > 0 && isDigit(before.back()) && !contains(before, "e")) {
        return before.substr(0, before.size() - 1) + static_cast<char>('1' + random() % 9);
    }
    std::string number = random() % 5 == 0 ? "-" : "";
    for (std::size_t digits = 1 + random() % 34; digits > 0; --digits) {
        number += static_cast<char>('1' + random() % 9);
    }
    return number + std::array{"", "", "", ".50", "e2"}.at(random() % 5);
}

QByteArray traceOfEvents(const std::vector<std::string>& events)
{
    QByteArray bytes = R"({"traceEvents":[)";
    for (const std::string& event : events) {
        bytes += (&event == events.data() ? "\n" : ",\n") + QByteArray::fromStdString(event);
    }
    return bytes + "]}";
}

std::size_t patternedRecords(const Source& source)
{
    RecordStore::Reader reader(source.records);
    std::size_t count = 0;
    for (const Slice& slice : source.slices) {
        count += slice.record && reader.patterned(*slice.record).pattern != nullptr ? 1 : 0;
    }
    return count;
}

std::string tritonLine(std::string_view argument, std::string_view rest)
{
    return fmt::format(
        R"({{"event_type":"launch","name":"add","pid":1,"grid":[8],"extracted_args":{{"x":{}}},{}}})", argument, rest);
}

} // namespace

void PatternsTest::repeatedEventsKeepEveryValue()
{
    std::mt19937 random(3);
    std::vector<std::string> events;
    std::vector<std::string> arguments;
    std::array<std::string, 2> numbers{"1", "1"};
    for (int index = 0; index < 6000; ++index) {
        const unsigned op = random() % 8 > 0 ? index % 5 : random() % 5;
        numbers = {madeNumber(random, numbers[0]), madeNumber(random, numbers[1])};
        const std::string dims = random() % 50 > 0 ? std::to_string(op) : std::to_string(index);
        arguments.push_back(fmt::format(
            R"({{"id":{},"Input Dims":[[{},2]],"note":"a: 1","text":"{}"}})", numbers[0], dims, numbers[1]));
        events.push_back(
            fmt::format("{{\n \"ph\": \"X\", \"cat\": \"cpu_op\", \"name\": \"op {}\", \"pid\": 1, \"tid\": {},\n"
                        " \"ts\": {}.5, \"args\": {{ \"id\": {}, \"Input Dims\": [ [{}, 2] ],\n"
                        " \"note\": \"a: 1\", \"text\": \"{}\" }}, \"dur\": {} }}",
                op, op % 2, 10 * index, numbers[0], dims, numbers[1], op));
    }
    for (const ReadOptions& options : {ReadOptions{.threads = 1}, {.threads = 2, .chunkBytes = 3000}}) {
        const TracePtr trace = loadBytes(traceOfEvents(events), options);
        const Source& source = trace->source(0);
        QCOMPARE(source.slices.size(), events.size());
        QVERIFY(patternedRecords(source) > 3000 && patternedRecords(source) < events.size());
        const ArgumentReader reader(*trace);
        RecordMembers members(source.records, {"text", "absent", "Input Dims", "id"});
        // A stride that jumps between the blocks.
        for (SliceId visit = 0, id = 0; visit < events.size(); ++visit, id = (id + 61) % 6000) {
            const Slice& slice = source.slices[id];
            const nlohmann::json event = nlohmann::json::parse(events[id]);
            QCOMPARE(std::string(source.strings[slice.name]), event["name"].get<std::string>());
            QCOMPARE(slice.start.count(), 10'000'000LL * id);
            QCOMPARE(slice.duration.count(), 1'000'000LL * event["dur"].get<int>());
            QCOMPARE(source.tracks[slice.track].name, "Thread " + event["tid"].dump());
            QCOMPARE(std::string(reader.of(SliceRef{0, id}).json()), arguments[id]);
            members.moveTo(*slice.record);
            QCOMPARE(members[0].text(), event["args"]["text"].get<std::string>());
            QVERIFY(!members[1]);
            QCOMPARE(std::string(members[2].json()), event["args"]["Input Dims"].dump());
            QVERIFY(arguments[id].starts_with(fmt::format(R"({{"id":{},)", members[3].json())));
        }
    }
}

void PatternsTest::aPatternMatchesNoDamagedEvent()
{
    const auto eventOf = [](int number) {
        return fmt::format(R"({{"ph":"X","name":"a name of more than thirty-two letters","ts":{0}.25,"dur":{0},)"
                           R"("args":{{"stream":"{0}","grid":[1]}}}})",
            number);
    };
    constexpr std::string_view letters = "{}[]\",: 0123-.e\\x";
    std::mt19937 random(5);
    chrome::EventScanner scanner;
    chrome::EventPatterns patterns;
    int changedAndMatched = 0;
    for (int trial = 0; trial < 20'000; ++trial) {
        std::string text = eventOf(trial);
        const bool isChanged = trial >= 10;
        if (isChanged) {
            text.replace(random() % text.size(), random() % 2, random() % 2, letters[random() % letters.size()]);
        }
        text.append(json::padding, '\0');
        const auto [pattern, end] = patterns.predict(text.data());
        if (pattern == nullptr) {
            QVERIFY(!isChanged || !text.starts_with(eventOf(trial)));
            if (!isChanged) {
                patterns.learn({text.data(), scanner.scan(text.data()).end}, scanner);
            }
            continue;
        }
        const nlohmann::json expected = nlohmann::json::parse(std::as_const(text).data(), end, nullptr, false);
        QVERIFY2(expected.is_object(), text.c_str());
        QVERIFY2(expected["name"] == pattern->event.name && expected["args"]["stream"] == pattern->event.stream
                && expected["ts"] == nlohmann::json::parse(pattern->event.time)
                && expected["dur"] == nlohmann::json::parse(pattern->event.duration),
            text.c_str());
        changedAndMatched += text.starts_with(eventOf(trial)) ? 0 : 1;
    }
    QVERIFY(changedAndMatched > 500);
}

void PatternsTest::theLastOfTwoEqualKeysCounts()
{
    std::vector<std::string> events;
    for (int index = 1; index <= 20; ++index) {
        events.push_back(fmt::format(
            R"({{"ph":"X","name":"a","ts":{0}00,"dur":{0},"dur":7e0,"args":{{"n":{0}}},"args":{{"m":{0}}}}})", index));
    }
    const TracePtr trace = loadBytes(traceOfEvents(events));
    QVERIFY(patternedRecords(trace->source(0)) > 10);
    QCOMPARE(trace->slice({0, 19}).duration.count(), 7'000'000);
    QCOMPARE(std::string(ArgumentReader(*trace).of(SliceRef{0, 19}).json()), R"({"m":20})");
}

void PatternsTest::aSecretInAPatternIsRemoved()
{
    std::vector<std::string> events;
    for (int index = 1; index <= 20; ++index) {
        events.push_back(
            fmt::format(R"({{"ph":"X","name":"a","ts":{0},"dur":1,"args":{{"password":"98765{0}","n":{0}}}}})", index));
    }
    const TracePtr trace = loadBytes(traceOfEvents(events));
    QVERIFY(patternedRecords(trace->source(0)) > 10);
    QCOMPARE(std::string(ArgumentReader(*trace).of(SliceRef{0, 19}).json()), R"({"password":"[removed]","n":20})");
    Scratch scratch;
    QCOMPARE(cellsOf({"sql", "SELECT args ->> 'password' p, sum(args ->> 'n') n FROM events GROUP BY 1",
                         scratch.write("trace.json", traceOfEvents(events))},
                 {"p", "n"}),
        "[removed] 210");
}

void PatternsTest::eventsThatNeverRepeatLearnNothing()
{
    std::vector<std::string> events;
    events.reserve(21'000);
    for (int index = 0; index < 20'000; ++index) {
        events.push_back(fmt::format(R"({{"ph":"X","name":"a","ts":{0},"dur":1,"args":{{"text":"n{0}"}}}})", index));
    }
    QCOMPARE(patternedRecords(loadBytes(traceOfEvents(events))->source(0)), 0U);

    // Repeats that come later are still found.
    for (int index = 0; index < 1000; ++index) {
        events.push_back(fmt::format(R"({{"ph":"X","name":"b","ts":{0},"dur":1,"args":{{"n":{0}}}}})", index));
    }
    QVERIFY(patternedRecords(loadBytes(traceOfEvents(events), {.threads = 1})->source(0)) > 900);
}

void PatternsTest::aFormulaReadsTheNumbersOfEachCall()
{
    KinetoTrace trace;
    for (int call = 1; call <= 10; ++call) {
        trace.op("triton_tem_fused_mm_0",
            QStringLiteral(R"("Input Dims": [[8]], "Input type": ["float"], "kernel_flop": %1)").arg(1000 * call), "k",
            100 * call, 5);
    }
    Scratch scratch;
    QCOMPARE(sumOf(rowsOf({"efficiency", scratch.write("trace.json", trace.json()), "--by", "call"}), "flops"), 55'000);
}

void PatternsTest::aTritonLineMayDifferOnlyInAddressTimeAndNumber()
{
    const std::string line
        = tritonLine(R"({"shape":[16],"data_ptr":"0x7e00"})", R"("timestamp":"01:15","occurrence_id":12)");
    triton::KnownLaunches known;
    const std::string padded = line + std::string(json::padding, '\0');
    known.learn(std::string_view(padded).substr(0, line.size()),
        {.kernel = "add", .timestamp = R"("01:15")", .occurrence = 12});
    int matches = 0;
    for (std::size_t place = 0; place < line.size(); ++place) {
        for (const char letter : std::string_view("03\"\\,e")) {
            std::string changed = padded;
            changed[place] = letter;
            const triton::LaunchFacts* facts = known.find(std::string_view(changed).substr(0, line.size()));
            if (facts == nullptr) {
                continue;
            }
            nlohmann::json event = nlohmann::json::parse(changed.substr(0, line.size()), nullptr, false);
            QVERIFY2(event.is_object(), changed.c_str());
            QCOMPARE(facts->timestamp, event["timestamp"].dump());
            QCOMPARE(*facts->occurrence, event["occurrence_id"].get<std::int64_t>());
            event["timestamp"] = "01:15";
            event["occurrence_id"] = 12;
            event["extracted_args"]["x"]["data_ptr"] = "0x7e00";
            QVERIFY2(event == nlohmann::json::parse(line), changed.c_str());
            matches += changed.starts_with(line) ? 0 : 1;
        }
    }
    // Four letters fit each of the 11 places in the two strings, where 5 change nothing, and the number takes 3 digits.
    QCOMPARE(matches, 4 * 11 - 5 + 3);
}

void PatternsTest::aTritonSettingNamedLikeAnAddressIsCompared()
{
    QByteArray log;
    for (const int value : {1, 1, 2, 2}) {
        log += QByteArray::fromStdString(
            tritonLine(fmt::format(R"({{"value":{{"data_ptr":{}}}}})", value), R"("stream":0)") + '\n');
    }
    const TracePtr trace = loadBytes(log);
    const TritonLog::Differences expected{{"x", R"({"data_ptr":1}  |  {"data_ptr":2})"}};
    QVERIFY(trace->source(0).attachments.get<TritonLog>().differences.at(trace->launch({0, 0}).kernel) == expected);
}

const bool hasPatterns = registerSuite<PatternsTest>("patterns");

} // namespace kernlane::test

#include "patterns_test.moc"
