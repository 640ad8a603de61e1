#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/other_writers.h"
#include "tests/support/suite.h"
#include "tests/support/traces.h"

namespace kernlane::test {

class PerfettoTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void rocprofsEventsAreLaunchesAndSignposts();
    void launchesJoinTheCallsOfTheirOwnProcess();
    void launchesThatOverlapKeepTheirLengths();
    void descriptorsNameTracksEvenAfterTheirEvents();
    void internedTextsBelongToTheirSequence();
    void snapshotsTieClocksTogether();
    void countersAreScaledAndSummed();
    void flowsGoByTime();
    void annotationsBecomeArguments();
    void compressedPacketsAreRead();
    void whatIsLostOrUnreadIsCounted();
    void aCutKeepsTheWholePacketsAndDamageIsSurvived();
};

namespace {

QByteArray rocprofPackets() { return perfettoTrace(contentOf(fixture("perfetto/rocprofv3.txtpb"))); }

QString queryPackets(const QByteArray& text, const QString& query, const QStringList& columns)
{
    Scratch scratch;
    return cellsOf({"sql", query, scratch.write("trace", perfettoTrace(text))}, columns);
}

QString slicesInPackets(const QByteArray& text)
{
    return queryPackets(text, "SELECT * FROM events", {"name", "start_ns", "duration_ns"});
}

QByteArray packetOfBytes(const QByteArray& field, const QByteArray& bytes)
{
    return perfettoTrace("packet { " + field + ": \"\\x" + bytes.toHex(' ').replace(" ", "\\x") + "\" }");
}

} // namespace

void PerfettoTest::rocprofsEventsAreLaunchesAndSignposts()
{
    Scratch scratch;
    const QString path = scratch.write("50_results.pftrace", rocprofPackets());
    QCOMPARE(
        cellsOf({"launches", path, "--strict"}, {"device", "stream", "duration_ns", "grid", "block", "op", "bytes"}),
        "2 1 1001 4 256 step - | 2 1 501 4 256 - - | 2 1 300 - - - 4096");
    QCOMPARE(cellsOf({"signposts", path}, {"name", "duration_ns", "launches"}), "step 1000 1 | stop - -");
    QCOMPARE(cellsOf({"sql", "SELECT * FROM tracks ORDER BY position", path}, {"process", "name", "is_device"}),
        "GPU 2 STREAM [1] 1 | app 50 Thread 50 0");
}

void PerfettoTest::launchesJoinTheCallsOfTheirOwnProcess()
{
    const QByteArray first = contentOf(fixture("perfetto/rocprofv3.txtpb"));
    const QString query = "SELECT * FROM launches WHERE kernel = 'add'";
    QCOMPARE(queryPackets(QByteArray(first).replace("uuid: 3 parent_uuid: 1", "uuid: 3"), query, {"rank", "issued_ns"}),
        "- 1100");
    const QByteArray second
        = QByteArray(first).replace("uuid: ", "uuid: 1").replace("id: 50", "id: 51").replace("743093", "743043");
    QCOMPARE(queryPackets(first + second, query, {"rank", "issued_ns"}), "0 1100 | 1 1050");
}

void PerfettoTest::launchesThatOverlapKeepTheirLengths()
{
    QCOMPARE(slicesInPackets(R"(
        packet { timestamp: 0 track_event { type: 1 categories: "kernel_dispatch" name: "a"
            debug_annotations { name: "delta_ns" uint_value: 20 } } }
        packet { timestamp: 20 track_event { type: 2 } }
        packet { timestamp: 10 track_event { type: 1 categories: "kernel_dispatch" name: "b"
            debug_annotations { name: "delta_ns" uint_value: 25 } } }
        packet { timestamp: 35 track_event { type: 2 } })"),
        "a 0 20 | b 10 25");
}

void PerfettoTest::descriptorsNameTracksEvenAfterTheirEvents()
{
    QCOMPARE(queryPackets(R"(
        packet { timestamp: 10 track_event { type: 1 track_uuid: 2 name: "outer" } }
        packet { timestamp: 40 track_event { type: 2 track_uuid: 2 } }
        packet { timestamp: 20 track_event { type: 1 track_uuid: 2 name: "inner" } }
        packet { timestamp: 25 track_event { type: 2 track_uuid: 2 } }
        packet { timestamp: 10 track_event { type: 1 track_uuid: 4 name: "first" } }
        packet { timestamp: 15 track_event { type: 1 track_uuid: 5 name: "second" } }
        packet { timestamp: 20 track_event { type: 2 track_uuid: 4 } }
        packet { timestamp: 30 track_event { type: 2 track_uuid: 5 } }
        packet { timestamp: 12 track_event { type: 3 name: "mark" } }
        packet { track_descriptor { uuid: 1 process { pid: 7 process_name: "app" } } }
        packet { track_descriptor { uuid: 2 thread { pid: 7 tid: 8 thread_name: "worker" } } }
        packet { track_descriptor { uuid: 3 parent_uuid: 1 static_name: "Network" } }
        packet { track_descriptor { uuid: 4 parent_uuid: 3 name: "Request" } }
        packet { track_descriptor { uuid: 5 parent_uuid: 3 name: "Request" } })",
                 "SELECT e.name, duration_ns, t.id, process, t.name AS track FROM events e JOIN tracks t "
                 "ON t.id = track_id ORDER BY e.id",
                 {"name", "duration_ns", "id", "process", "track"}),
        "outer 30 0 app 7 worker 8 | inner 5 0 app 7 worker 8 | first 10 1 app 7 Network / Request | "
        "second 15 1 app 7 Network / Request | mark - 2 Global tracks Events");
}

void PerfettoTest::internedTextsBelongToTheirSequence()
{
    QCOMPARE(queryPackets(R"(
        packet { trusted_packet_sequence_id: 2 sequence_flags: 1
            interned_data { event_names { iid: 1 name: "a" } event_categories [{ iid: 1 name: "x" }, { iid: 2 name: "y" }] } }
        packet { trusted_packet_sequence_id: 3 sequence_flags: 3 timestamp: 1
            interned_data { event_names { iid: 1 name: "b" } } track_event { type: 3 name_iid: 1 } }
        packet { trusted_packet_sequence_id: 2 sequence_flags: 2 timestamp: 2
            track_event { type: 3 name_iid: 1 category_iids: [1, 2] } }
        packet { trusted_packet_sequence_id: 2 sequence_flags: 3 timestamp: 3 track_event { type: 3 name_iid: 1 } })",
                 "SELECT * FROM events", {"name", "category"}),
        "b - | a x,y | - -");
}

void PerfettoTest::snapshotsTieClocksTogether()
{
    // The monotonic clock (3) is 900 behind the boot clock (6), and 1,400 after a sleep. Clock 64 counts microseconds
    // from the packet before, as the SDK's does.
    const QByteArray text = R"(
        packet { clock_snapshot { primary_trace_clock: 6 clocks [{ clock_id: 6 timestamp: 1000 },
            { clock_id: 3 timestamp: 100 }, { clock_id: 1 timestamp: 1700000000000000000 }] } }
        packet { clock_snapshot { clocks [{ clock_id: 6 timestamp: 11400 }, { clock_id: 3 timestamp: 10000 }] } }
        packet { trusted_packet_sequence_id: 2 sequence_flags: 1 trace_packet_defaults { timestamp_clock_id: 64 }
            clock_snapshot { clocks [{ clock_id: 3 timestamp: 200 },
                { clock_id: 64 timestamp: 50 is_incremental: true unit_multiplier_ns: 1000 }] } }
        packet { timestamp: 1010 track_event { type: 3 name: "boot" } }
        packet { trusted_packet_sequence_id: 2 timestamp: 1 track_event { type: 1 name: "delta" } }
        packet { trusted_packet_sequence_id: 2 timestamp: 1 track_descriptor { uuid: 9 } }
        packet { trusted_packet_sequence_id: 2 timestamp: 10050 timestamp_clock_id: 3 track_event { type: 3 name: "woken" } }
        packet { trusted_packet_sequence_id: 2 timestamp: 2 track_event { type: 2 } }
        packet { trusted_packet_sequence_id: 3 timestamp: 5 timestamp_clock_id: 64 track_event { type: 3 name: "lost" } })";
    QCOMPARE(slicesInPackets(text), "boot 0 - | delta 1090 3000 | woken 10440 -");
    QCOMPARE(queryPackets(text, "SELECT * FROM sources", {"origin_ns"}), "1700000000000000010");
    VERIFY_CONTAINS(noticesOf(*loadBytes(perfettoTrace(text))), "ties to the trace's, skipped: 1");
}

void PerfettoTest::countersAreScaledAndSummed()
{
    QCOMPARE(queryPackets(R"(
        packet { track_descriptor { uuid: 1 name: "Memory" counter { unit_multiplier: 1024 } } }
        packet { track_descriptor { uuid: 2 counter { type: 1 is_incremental: true } } }
        packet { track_descriptor { uuid: 3 name: "Load" counter {} } }
        packet { trace_packet_defaults { track_event_defaults { extra_counter_track_uuids: 2 } } }
        packet { timestamp: 0 track_event { type: 4 track_uuid: 1 counter_value: -2 } }
        packet { timestamp: 1 track_event { type: 4 track_uuid: 3 double_counter_value: 0.5 } }
        packet { timestamp: 2 track_event { type: 1 name: "a" extra_counter_values: 30 } }
        packet { timestamp: 3 track_event { type: 2 extra_counter_values: 12
            extra_double_counter_track_uuids: 3 extra_double_counter_values: 0.25 } })",
                 "SELECT name, time_ns, printf('%g', value) AS value FROM counters JOIN tracks ON id = track_id "
                 "ORDER BY 1, 2",
                 {"name", "time_ns", "value"}),
        "Load 1 0.5 | Load 3 0.25 | Memory 0 -2048 | Thread time 2 30 | Thread time 3 42");
}

void PerfettoTest::flowsGoByTime()
{
    QCOMPARE(queryPackets(R"(
        packet { timestamp: 20 track_event { type: 3 track_uuid: 2 name: "pass" flow_ids: 7 } }
        packet { timestamp: 5 track_event { type: 1 track_uuid: 1 name: "send" } }
        packet { timestamp: 10 track_event { type: 2 track_uuid: 1 flow_ids: 7 } }
        packet { timestamp: 30 track_event { type: 3 track_uuid: 3 name: "receive" terminating_flow_ids: 7 } }
        packet { timestamp: 40 track_event { type: 3 track_uuid: 3 name: "anew" flow_ids: 7 } })",
                 "SELECT a.name AS a, b.name AS b FROM flows JOIN events a ON a.id = from_event_id "
                 "JOIN events b ON b.id = to_event_id ORDER BY a.start_ns",
                 {"a", "b"}),
        "send pass | pass receive");
}

void PerfettoTest::annotationsBecomeArguments()
{
    const QString arguments = queryPackets(R"(
        packet { timestamp: 1 interned_data { debug_annotation_names { iid: 1 name: "text" }
                debug_annotation_string_values { iid: 4 name: "a \"b\"" } }
            track_event { type: 1 name: "a" debug_annotations [{ name_iid: 1 string_value_iid: 4 },
                { name: "flag" bool_value: true }, { name: "big" uint_value: 18446744073709551615 },
                { name: "at" pointer_value: 255 }, { name: "json" legacy_json_value: "{\"k\": [1]}" },
                { name: "broken" legacy_json_value: "1, 2" },
                { name: "tree" dict_entries { name: "list" array_values [{ int_value: -1 }, { double_value: 0.5 }] } },
                { name: "old" nested_value { nested_type: 1 dict_keys: "k"
                    dict_values { nested_type: 2 array_values [{ int_value: 3 }, { string_value: "s" }] } } }] } }
        packet { timestamp: 2 track_event { type: 2 debug_annotations { name: "result" string_value: "ok" } } })",
        "SELECT args FROM events", {"args"});
    QCOMPARE(nlohmann::json::parse(arguments.toStdString()).dump(),
        nlohmann::json::parse(R"({"text": "a \"b\"", "flag": true, "big": 18446744073709551615, "at": "0xff",
            "json": {"k": [1]}, "broken": "1, 2", "tree": {"list": [-1, 0.5]}, "old": {"k": [3, "s"]}, "result": "ok"})")
            .dump());
}

void PerfettoTest::compressedPacketsAreRead()
{
    Scratch scratch;
    // Qt puts the length in front of zlib's data.
    const QByteArray deflated = qCompress(rocprofPackets()).mid(4);
    QCOMPARE(totalsOf({scratch.write("a", packetOfBytes("compressed_packets", deflated)), "--strict"}), "3 1802");
    QCOMPARE(totalsOf({scratch.write("b", packetOfBytes("zstd_compressed_packets", zstdCompressed(rocprofPackets()))),
                 "--strict"}),
        "3 1802");
    const QByteArray cut = packetOfBytes("compressed_packets", deflated.chopped(2));
    VERIFY_CONTAINS(run({"info", scratch.write("c", cut)}).err, "damaged packets");
}

void PerfettoTest::whatIsLostOrUnreadIsCounted()
{
    const QByteArray text = R"(
        packet { trusted_packet_sequence_id: 2 sequence_flags: 1 previous_packet_dropped: true }
        packet { ftrace_events {} }
        packet { ftrace_events {} }
        packet { timestamp: 1 track_event { legacy_event {} } }
        packet { trusted_packet_sequence_id: 2 sequence_flags: 2 timestamp: 1 track_event { type: 3 name: "before" } }
        packet { trusted_packet_sequence_id: 2 sequence_flags: 2 previous_packet_dropped: true timestamp: 2
            track_event { type: 3 name: "orphan" } }
        packet { trusted_packet_sequence_id: 2 sequence_flags: 3 timestamp: 3 track_event { type: 3 name: "after" } }
        packet { trace_stats { buffer_stats { chunks_written: 9 chunks_discarded: 1 } } })";
    QCOMPARE(slicesInPackets(text), "before 0 - | after 2 -");
    const QString notices = noticesOf(*loadBytes(perfettoTrace(text)));
    for (const char* part : {"settings, not read: 2", "other types, not drawn: 1", "lost packets: 1",
             "depend on lost packets, skipped: 1", "buffer was full"}) {
        VERIFY_CONTAINS(notices, part);
    }
}

void PerfettoTest::aCutKeepsTheWholePacketsAndDamageIsSurvived()
{
    const QByteArray bytes = rocprofPackets();
    const TracePtr cut = loadBytes(bytes.chopped(40));
    QCOMPARE(cut->launchCount(), 2);
    VERIFY_CONTAINS(noticesOf(*cut), "cut short");

    qsizetype loaded = 0;
    for (qsizetype at = 0; at < bytes.size(); ++at) {
        QByteArray damaged = bytes;
        damaged[at] = static_cast<char>(damaged[at] ^ (1 << (at % 8)));
        loaded += everythingIn(loadBytes(damaged)).contains("hipLaunchKernel") ? 1 : 0;
    }
    QVERIFY(loaded > bytes.size() * 9 / 10);
}

const bool hasPerfetto = registerSuite<PerfettoTest>("perfetto");

} // namespace kernlane::test

#include "perfetto_test.moc"
