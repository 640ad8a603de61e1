#include "tests/support/corpus.h"

#include "tests/support/files.h"

#include <QTest>

namespace kernlane::test {

QString corpusFile(const QString& name) { return KERNLANE_CORPUS "/" + name; }

nlohmann::json expectedFigures(const QString& format)
{
    return nlohmann::json::parse(contentOf(corpusFile(format + "/expected.json")).toStdString());
}

void addCorpusRows(const QString& format)
{
    QTest::addColumn<QString>("path");
    QTest::addColumn<QString>("name");
    const nlohmann::json files = expectedFigures(format).at("files");
    for (const auto& [name, figures] : files.items()) {
        QTest::newRow(name.c_str()) << corpusFile(format + '/' + name.c_str()) << QString::fromStdString(name);
    }
}

Picoseconds busyTime(std::vector<TimeRange> intervals)
{
    std::ranges::sort(intervals, {}, &TimeRange::begin);
    Picoseconds busy{};
    Picoseconds covered = Picoseconds::min();
    for (const TimeRange& interval : intervals) {
        busy += std::max(interval.end, covered) - std::max(interval.begin, covered);
        covered = std::max(covered, interval.end);
    }
    return busy;
}

Picoseconds spanOf(const std::vector<TimeRange>& intervals)
{
    return std::ranges::max(intervals, {}, &TimeRange::end).end
        - std::ranges::min(intervals, {}, &TimeRange::begin).begin;
}

QString differences(const nlohmann::json& found, const nlohmann::json& expected)
{
    QStringList lines;
    for (const nlohmann::json& change : nlohmann::json::diff(found, expected)) {
        const nlohmann::json::json_pointer path(change.at("path"));
        const auto valueIn = [&](const nlohmann::json& figures) {
            return figures.contains(path) ? figures.at(path).dump() : "nothing";
        };
        lines << QString::fromStdString(path.to_string() + " is " + valueIn(found) + ", not " + valueIn(expected));
    }
    return lines.join('\n');
}

} // namespace kernlane::test
