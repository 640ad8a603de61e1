#include "parsers/formats/ttxla/ttxla_reader.h"

#include "model/base/decimal.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/vendors/tenstorrent/tenstorrent_data.h"
#include "parsers/text/json_repair.h"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace kernlane::ttxla {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view recordPrefix = "OpTest model for:";
constexpr std::size_t largestReport = 512U << 20U;

constexpr NoticeKind badRecord{Severity::Warning, "op records that are not objects, skipped"};
constexpr NoticeKind badTimestamp{Severity::Warning, "timestamps that are not ISO 8601, treated as unknown"};
constexpr NoticeKind badTensors{Severity::Warning, "tensor lists that could not be read in full"};

using TensorFields = std::map<std::string_view, std::string_view>;

/// Takes the text up to the comma or bracket that ends the value, outside quotes and inner brackets.
std::string_view takeValue(std::string_view& text)
{
    std::size_t end = 0;
    for (int depth = 0; end < text.size() && (depth > 0 || (text[end] != ',' && text[end] != ')')); ++end) {
        const char c = text[end];
        if (c == '\'' || c == '"') {
            end = std::min(text.find(c, end + 1), text.size() - 1);
        }
        depth += (c == '[' || c == '(' ? 1 : 0) - (c == ']' || c == ')' ? 1 : 0);
    }
    const std::string_view value = trimmed(text.substr(0, end));
    text.remove_prefix(end);
    return value;
}

/// `text` starts after the tensor's opening bracket, and is left at its closing one.
TensorFields takeFields(std::string_view& text)
{
    TensorFields fields;
    while (!text.empty() && !text.starts_with(')')) {
        const std::string_view field = takeValue(text);
        if (const std::size_t equals = field.find('='); equals != std::string_view::npos) {
            fields[trimmed(field.substr(0, equals))] = trimmed(field.substr(equals + 1));
        }
        text.remove_prefix(text.starts_with(',') ? 1 : 0);
    }
    return fields;
}

std::string_view wordIn(std::string_view value)
{
    if (value.empty() || value == "None") {
        return "unknown";
    }
    const bool isQuoted = value.size() >= 2 && (value.front() == '\'' || value.front() == '"');
    return isQuoted ? value.substr(1, value.size() - 2) : value;
}

/// Turns "[1, 64]" into "1,64". If a size is not a number, returns an empty string and clears `isWhole`.
std::string sizesIn(std::string_view value, bool& isWhole)
{
    std::vector<std::int64_t> sizes;
    for (const std::string_view part :
        split(value.size() >= 2 && value != "None" ? value.substr(1, value.size() - 2) : "", ',')) {
        if (const std::optional<std::int64_t> size = parseInteger(trimmed(part))) {
            sizes.push_back(*size);
        } else if (!trimmed(part).empty()) {
            isWhole = false;
            return {};
        }
    }
    return fmt::format("{}", fmt::join(sizes, ","));
}

struct TensorList {
    /// Each tensor with the vendor's five fields and its defaults for those that are missing.
    std::string json;
    std::string shape;
    std::string dtypes;
    bool isWhole = true;
};

/// Reads "[TensorDesc(shape=[1, 64], data_type='bf16', layout=None), ...]", as Python prints it.
TensorList parseTensorList(std::string_view text)
{
    constexpr std::string_view opening = "TensorDesc(";
    TensorList list{.isWhole = trimmed(text).empty() || trimmed(text) == "[]" || contains(text, opening)};
    std::vector<std::string> objects;
    std::vector<std::string> shapes;
    std::vector<std::string_view> dtypes;
    for (std::size_t at = text.find(opening); at != std::string_view::npos; at = text.find(opening)) {
        text.remove_prefix(at + opening.size());
        TensorFields fields = takeFields(text);
        list.isWhole = list.isWhole && !text.empty();
        shapes.push_back(sizesIn(fields["shape"], list.isWhole));
        dtypes.push_back(wordIn(fields["data_type"]));
        objects.push_back(
            fmt::format(R"({{"shape":[{}],"data_type":{},"buffer_type":{},"layout":{},"grid_shape":[{}]}})",
                shapes.back(), jsonString(dtypes.back()), jsonString(wordIn(fields["buffer_type"])),
                jsonString(wordIn(fields["layout"])), sizesIn(fields["grid_shape"], list.isWhole)));
    }
    list.json = fmt::format("[{}]", fmt::join(objects, ","));
    list.shape = fmt::format("{}", fmt::join(shapes, ";"));
    list.dtypes = fmt::format("{}", fmt::join(dtypes, ";"));
    return list;
}

/// The values are strings as Python prints them, so "None" means that there is no value.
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

void addRecord(std::string_view testCase, const Json& record, Source& source)
{
    const auto isQuote = [](char c) { return c == '"'; };
    const TensorList inputs = parseTensorList(fieldOf(record, "inputs"));
    const TensorList outputs = parseTensorList(fieldOf(record, "outputs"));
    if (!inputs.isWhole || !outputs.isWhole) {
        source.diagnostics.count(badTensors);
    }
    const auto model = record.find("model_name");
    source.attachments.edit<OpTests>().tests.push_back({.testCase = std::string(testCase),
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
    source.launches.add({.kernel = source.strings.intern(boost::trim_copy_if(fieldOf(record, "op_name"), isQuote)),
        .shape = source.strings.intern(inputs.shape),
        .dtype = source.strings.intern(inputs.dtypes),
        .record = source.records.add(record.dump())});
}

/// `properties` is a list of objects with one key each. The keys can repeat.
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
    Source source{.format = formatNames::ttXlaOpByOp, .isOrdinal = true, .isTestReport = true};
    const Json report = parseReport(in, options, source.diagnostics);
    if (const auto tests = report.find("tests"); tests != report.end()) {
        for (const Json& test : *tests) {
            if (const auto properties = test.find("user_properties"); properties != test.end()) {
                addProperties(*properties, source);
            }
        }
    }
    if (source.launches.empty()) {
        throw InputError({}, "it is a pytest report with no op records (\"OpTest model for:\")",
            "Open a report of TT-XLA's op-by-op tests.");
    }
    source.eventCount = source.launches.size();
    source.records.seal();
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
        for (OpTest& test : source->attachments.edit<OpTests>().tests) {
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
