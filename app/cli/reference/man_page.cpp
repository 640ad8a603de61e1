#include "app/cli/reference/man_page.h"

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
Done, perhaps with notices on the standard error.
.TP
1
The gate of \fBcompare \-\-fail\-above\fR failed.
.TP
2
Wrong usage, or a name that is not in the trace.
.TP
3
An input could not be read, an output could not be written, or \fB\-\-strict\fR met a warning.
.TP
4
The gate cannot judge, because data is missing or too noisy.
.SH ENVIRONMENT
.TP
.B NO_COLOR
If set, tables have no colour.
.SH SEE ALSO
The manual, which begins at share/doc/kernlane/README.md where kernlane is installed.
)roff";

/// Left as they are, dashes and quotes would be typeset, and a command copied from the page would not run.
std::string roff(std::string_view plain)
{
    std::string text(plain);
    boost::replace_all(text, "\\", "\\e");
    boost::replace_all(text, "-", "\\-");
    boost::replace_all(text, "'", "\\(aq");
    boost::replace_all(text, "`", "\\(ga");
    return "\\&" + text;
}

std::string flagEntry(const FlagSyntax& flag)
{
    return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}{}\n", roff(fmt::format("{}", fmt::join(flag.names, ", "))),
        roff(flag.value), roff(flag.help), flag.isRequired ? " (required)" : "");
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

/// The entries of each group of flags that the page lists once for all subcommands.
using SharedFlags = std::map<std::string, std::string>;

bool isTakenByAll(const FlagSyntax& flag, const ProgramSyntax& syntax)
{
    return std::ranges::all_of(syntax.subcommands, [&](const CommandSyntax& command) {
        return std::ranges::count(command.flags, flag.names, &FlagSyntax::names) > 0;
    });
}

std::string subcommandSection(const CommandSyntax& command, const ProgramSyntax& syntax, SharedFlags& shared)
{
    std::string usage = "kernlane " + command.name;
    std::string entries;
    for (const OperandSyntax& operand : command.operands) {
        usage += ' ' + operand.usage;
        entries += fmt::format(".TP\n\\fI{}\\fR\n{}\n", roff(operand.usage), roff(operand.help));
    }
    SharedFlags groups;
    for (const FlagSyntax& flag : command.flags) {
        if (isTakenByAll(flag, syntax)) {
            groups["Common"] += flagEntry(flag);
        } else if (flag.group == "Options") {
            entries += flagEntry(flag);
        } else if (!flag.group.empty()) {
            groups[flag.group] += flagEntry(flag);
        }
    }
    std::vector<std::string> groupNames;
    for (const auto& group : groups) {
        groupNames.push_back(lowered(group.first));
        shared.insert(group);
    }
    return fmt::format(".SS {}\n{}. Further flags: {}.\n{}{}", roff(usage), roff(command.summary),
        fmt::join(groupNames, ", "), entries, footerText(command.footer));
}

} // namespace

std::string manPage(const ProgramSyntax& syntax)
{
    SharedFlags shared;
    std::string subcommands;
    for (const CommandSyntax& command : syntax.subcommands) {
        subcommands += subcommandSection(command, syntax, shared);
    }
    std::string sharedFlags = ".SH FLAGS\n";
    for (const auto& [group, entries] : shared) {
        sharedFlags += fmt::format(".SS {} flags\n{}", group, entries);
    }
    return fmt::format(manTemplate, fmt::arg("version", syntax.version),
        fmt::arg("footer", footerText(syntax.program.footer)), fmt::arg("subcommands", subcommands),
        fmt::arg("sharedFlags", sharedFlags));
}

} // namespace kernlane
