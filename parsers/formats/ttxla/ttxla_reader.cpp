#include "parsers/formats/ttxla/ttxla_reader.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "parsers/formats/ttxla/tensor_list.h"
#include "parsers/text/json_repair.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace kernlane::ttxla {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view recordPrefix = "OpTest model for:";
constexpr std::size_t largestReport = 512U << 20U;

constexpr NoticeKind badRecord{Severity::Warning, "op records that are no objects, skipped"};
constexpr NoticeKind badTimestamp{Severity::Warning, "timestamps that are not ISO 8601, treated as unknown"};
constexpr NoticeKind badTensors{Severity::Warning, "tensor lists that could not be read in full"};

/// The values are strings as Python prints them, so "None" is none.
std::string fieldOf(const Json& record, const char* key)
{
    const auto value = record.find(key);
    if (value != record.end() && value->is_boolean()) {
        return value->get<bool>() ? "True" : "False";
    }
    return value != record.end() && value->is_string() && *value != "None" ? value->get<std::string>() : std::string();
}

std::string timestampOf(const Json& record, const char* key, Diagnostics& diagnostics)
{
    constexpr std::string_view pattern = "0000-00-00T00:00:00";
    std::string text = fieldOf(record, key);
    const auto fits
        = [](char wanted, char c) { return wanted == '0' ? isDigit(c) : c == wanted || (wanted == 'T' && c == ' '); };
    if (!text.empty() && !std::ranges::equal(pattern, std::string_view(text).substr(0, pattern.size()), fits)) {
        diagnostics.count(badTimestamp);
        text.clear();
    }
    return text;
}

std::string_view withoutQuotes(std::string_view text)
{
    text.remove_prefix(std::min(text.find_first_not_of('"'), text.size()));
    return text.substr(0, text.find_last_not_of('"') + 1);
}

void addRecord(std::string_view testCase, const Json& record, Source& source)
{
    const TensorList inputs = parseTensorList(fieldOf(record, "inputs"));
    const TensorList outputs = parseTensorList(fieldOf(record, "outputs"));
    if (!inputs.isWhole || !outputs.isWhole) {
        source.diagnostics.count(badTensors);
    }
    const auto model = record.find("model_name");
    source.opTests.push_back({.testCase = std::string(testCase),
        .model = model != record.end() && model->is_string() ? model->get<std::string>() : "",
        .opKind = fieldOf(record, "op_kind"),
        .frameworkOp = fieldOf(record, "framework_op_name"),
        .started = timestampOf(record, "test_start_ts", source.diagnostics),
        .ended = timestampOf(record, "test_end_ts", source.diagnostics),
        .success = fieldOf(record, "success") == "True",
        .skipped = fieldOf(record, "skipped") == "True",
        .message = fieldOf(record, "error_message"),
        .inputs = inputs.json,
        .outputs = outputs.json,
        .outputShape = outputs.shape});
    source.launches.add({.kernel = source.strings.intern(withoutQuotes(fieldOf(record, "op_name"))),
        .shape = source.strings.intern(inputs.shape),
        .dtype = source.strings.intern(inputs.dtypes),
        .record = source.records.add(record.dump())});
}

/// A list of objects with one key each. Keys repeat, so it is no map.
void addProperties(const Json& properties, Source& source)
{
    for (const Json& property : properties) {
        for (const auto& [key, record] : property.items()) {
            if (key.starts_with(recordPrefix) && record.is_object()) {
                addRecord(trimmed(std::string_view(key).substr(recordPrefix.size())), record, source);
            } else if (key.starts_with(recordPrefix)) {
                source.diagnostics.count(badRecord);
            }
        }
    }
}

/// Reports are small, and are read whole.
Json parseReport(PeekStream& in, const ReadOptions& options, Diagnostics& diagnostics)
{
    std::string text;
    while (readMore(in, text, options.chunkBytes)) {
        throwIfStopped(options.stop);
        if (text.size() > largestReport) {
            throw InputError(
                {}, "the report is larger than 512 MiB, which is the limit", "Split the test run into shards.");
        }
    }
    const RepairedJson report = repairJson(text);
    if (report.status == RepairedJson::Status::TooDeep) {
        throw InputError(FilePosition::byte(report.length),
            "it is nested more than 1,000 levels deep, which is the limit", "Check that the file is not damaged.");
    }
    if (report.status != RepairedJson::Status::Complete) {
        throw InputError(FilePosition::byte(report.length),
            report.status == RepairedJson::Status::CutShort ? "the report is broken JSON: it is cut short"
                                                            : "the report is broken JSON",
            "Copy it or run the tests again.");
    }
    if (report.wasRepaired || !trimmed(std::string_view(text).substr(report.length)).empty()) {
        diagnostics.state(Severity::Warning,
            report.hadBytesNotUtf8 ? "the report has bytes that are not UTF-8, and was repaired"
                                   : "the report is not valid JSON, and was repaired");
    }
    return Json::parse(report.text, nullptr, false);
}

Source read(PeekStream& in, const ReadOptions& options)
{
    Source source{.format = formatNames::ttXlaOpByOp, .isOrdinal = true};
    const Json report = parseReport(in, options, source.diagnostics);
    if (const auto tests = report.find("tests"); tests != report.end()) {
        for (const Json& test : *tests) {
            if (const auto properties = test.find("user_properties"); properties != test.end()) {
                addProperties(*properties, source);
            }
        }
    }
    if (source.opTests.empty()) {
        throw InputError({}, "it is a pytest report with no op records (\"OpTest model for:\")",
            "Open a report of TT-XLA's op-by-op tests.");
    }
    source.eventCount = source.opTests.size();
    source.records.seal();
    source.records.setDecoder(jsonOfRecord);
    return source;
}

bool isPytestReport(PeekStream& in)
{
    const std::string_view head = trimmed(in.peek(1U << 20U));
    return head.starts_with('{')
        && (contains(head, recordPrefix) || (contains(head, "\"exitcode\"") && contains(head, "\"environment\"")));
}

/// The vendor's collector takes these fields from the report's path.
void takeFieldsFromNames(std::span<Source* const> sources, std::span<const std::string> /*otherFiles*/)
{
    for (Source* source : sources) {
        if (source->format != formatNames::ttXlaOpByOp) {
            continue;
        }
        const std::string_view file = fileNameOf(source->name);
        const std::string_view stem = file.substr(0, file.find('.'));
        for (OpTest& test : source->opTests) {
            test.fullName = source->name + "::" + test.testCase;
            test.job = parseInteger(stem.substr(stem.find_last_of("_-") + 1));
            test.model = test.model.empty() ? std::string(stem) : test.model;
        }
    }
}

} // namespace

Format format()
{
    return {.title = "TT-XLA op-by-op test reports",
        .howToRecord = "pytest --json-report on the op-by-op tests, or a zip of CI jobs' reports",
        .recognises = isPytestReport,
        .read = read,
        .relate = takeFieldsFromNames};
}

} // namespace kernlane::ttxla
