#include "app/cli/reference/reference.h"
#include "model/base/text.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <map>

namespace kernlane {
namespace {

constexpr std::string_view manTemplate = R"roff(.TH KERNLANE 1 "" "{version}" "User Commands"
.nh
.ad l
.SH NAME
kernlane \- view and compare traces of ML accelerators
.SH SYNOPSIS
\fBkernlane\fR [\fITRACE\fR...]
.br
\fBkernlane\fR \fISUBCOMMAND\fR [\fIFLAGS\fR] \fITRACE\fR...
.SH DESCRIPTION
With no subcommand, kernlane opens its window. The other subcommands print the window's tables and need no display.
A \fITRACE\fR is a file, a folder or an archive, and its format is recognised by its content.
{footer}.SH SUBCOMMANDS
{subcommands}{sharedFlags}.SH EXIT STATUS
.TP
0
The command succeeded. Notices may have been printed on the standard error.
.TP
1
The gate of \fBcompare \-\-fail\-above\fR failed.
.TP
2
The command line is invalid, or it uses a name that is not in the trace.
.TP
3
An input could not be read, an output could not be written, or \fB\-\-strict\fR is set and data was skipped or damaged.
.TP
4
The gate cannot judge, because data is missing or too noisy.
.SH ENVIRONMENT
.TP
.B NO_COLOR
If this variable is set and not empty, tables are printed without colour.
.SH SEE ALSO
The manual begins at share/doc/kernlane/README.md, below the folder in which kernlane is installed.
)roff";

/// Escapes dashes and quotes. roff would otherwise typeset them, and a command copied from the page would not run.
std::string roff(std::string_view plain)
{
    std::string text(plain);
    boost::replace_all(text, "\\", "\\e");
    boost::replace_all(text, "-", "\\-");
    boost::replace_all(text, "'", "\\(aq");
    boost::replace_all(text, "`", "\\(ga");
    // A long list of choices may break after a bar.
    boost::replace_all(text, "|", "|\\:");
    return "\\&" + text;
}

std::string flagEntry(const CLI::Option& flag)
{
    return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}{}\n", roff(fmt::format("{}", fmt::join(flagNames(flag), ", "))),
        roff(flagValueName(flag)), roff(flag.get_description()), flag.get_required() ? " (required)" : "");
}

std::string footerText(std::string_view footer)
{
    std::string text = ".PP\n";
    for (const std::string_view line : split(footer, '\n')) {
        if (line.empty()) {
            text += ".PP\n";
        } else if (line.starts_with(' ')) {
            text += fmt::format(".RS 4\n{}\n.RE\n", roff(trimmed(line)));
        } else {
            text += roff(line) + '\n';
        }
    }
    return text;
}

/// Maps the name of a group of flags to its roff text. The page lists each group once, after the subcommands.
using SharedFlags = std::map<std::string, std::string>;

bool isTakenByAll(const CLI::Option& flag, const CLI::App& app)
{
    return std::ranges::all_of(app.get_subcommands({}), [&](const CLI::App* command) {
        return std::ranges::count(flagsIn(*command), flagNames(flag), [](const auto* each) { return flagNames(*each); })
            > 0;
    });
}

std::string subcommandSection(const CLI::App& command, const CLI::App& app, SharedFlags& shared)
{
    std::string usage = "kernlane " + command.get_name();
    std::string entries;
    for (const CLI::Option* operand : operandsIn(command)) {
        const std::string name = operand->get_name() + (operand->get_expected_max() > 1 ? "..." : "");
        const std::string shown = operand->get_required() ? name : "[" + name + "]";
        usage += ' ' + shown;
        entries += fmt::format(".TP\n\\fI{}\\fR\n{}\n", roff(shown), roff(operand->get_description()));
    }
    SharedFlags groups;
    for (const CLI::Option* flag : flagsIn(command)) {
        if (isTakenByAll(*flag, app)) {
            groups["Common"] += flagEntry(*flag);
        } else if (flag->get_group() == "Options") {
            entries += flagEntry(*flag);
        } else if (!flag->get_group().empty()) {
            groups[flag->get_group()] += flagEntry(*flag);
        }
    }
    std::vector<std::string> groupNames;
    for (const auto& group : groups) {
        groupNames.push_back(lowered(group.first));
        shared.insert(group);
    }
    return fmt::format(".SS {}\n{}. Further flags: {}.\n{}{}", roff(usage), roff(command.get_description()),
        fmt::join(groupNames, ", "), entries, footerText(command.get_footer()));
}

} // namespace

std::string manPage(const CLI::App& app)
{
    SharedFlags shared;
    std::string subcommands;
    for (const CLI::App* command : app.get_subcommands({})) {
        subcommands += subcommandSection(*command, app, shared);
    }
    std::string sharedFlags = ".SH FLAGS\n";
    for (const auto& [group, entries] : shared) {
        sharedFlags += fmt::format(".SS {} flags\n{}", group, entries);
    }
    return fmt::format(manTemplate, fmt::arg("version", app.version()),
        fmt::arg("footer", footerText(app.get_footer())), fmt::arg("subcommands", subcommands),
        fmt::arg("sharedFlags", sharedFlags));
}

} // namespace kernlane
