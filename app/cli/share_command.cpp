#include "app/cli/subcommands.h"
#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/reports/efficiency/peak_params.h"
#include "model/share/html_report.h"

namespace kernlane {
namespace {

constexpr Param pageFile{.name = "output",
    .help = "Write the page to this .html file, which is replaced only if the write succeeds",
    .valueName = "FILE",
    .isRequired = true};

void runShare(Invocation& invocation)
{
    const std::string& path = invocation.options().output;
    checkOutputEnding(path, {".html", ".htm"});
    if (const std::string name = lowered(path); path != "-" && !name.ends_with(".html") && !name.ends_with(".htm")) {
        throw UsageError('"' + path + "\" must end in .html. For a PDF, print that page from a browser.");
    }
    ReportInput input = invocation.loadInput();
    invocation.addInputsNamedBy(peakParams);
    // The commands on the page must not name the paths that were typed.
    input.runWords.clear();
    const std::string page = invocation.whileShowingTime([&] { return htmlReport(input, invocation.skippedFiles()); });
    invocation.writeTo(path, [&](std::ostream& out) { out << page; });
    if (invocation.writesFile()) {
        invocation.printNote("wrote " + path);
    }
}

} // namespace

void addShareSubcommand(std::vector<Subcommand>& all)
{
    all.push_back({.name = "report",
        .summary = "Write one HTML page to share, with the findings or the verdict, and charts",
        .examples = {"report after.json.gz --against before.json.gz --signposts -o report.html"},
        .question = Question::WhatFirst,
        .runs = RunsTaken::OptionalBaseline,
        .printsTable = false,
        .baselineFlag = "--against",
        .params = {pageFile, deviceModelParam, peaksParam, architectureParam},
        .run = runShare});
}

} // namespace kernlane
