#include "model/scope/code_paths.h"

#include "model/base/errors.h"
#include "model/base/text.h"
#include "model/trace/python_frames.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace kernlane {
namespace {

std::string functionName(std::string_view name, bool isPortable)
{
    static const RE2 installFolder(".*(site|dist)-packages/", RE2::Latin1);
    static const RE2 generatedNumber(R"((>)\.\d+)", RE2::Latin1);
    static const RE2 compilerCache(R"(.*torchinductor_.*/\w+\.py)", RE2::Latin1);
    const std::optional<PythonFrame> frame = parsePythonFrame(name);
    if (!frame) {
        return std::string(name);
    }
    std::string file(frame->file);
    RE2::Replace(&file, installFolder, "");
    RE2::Replace(&file, generatedNumber, R"(\1)");
    RE2::Replace(&file, compilerCache, "<inductor>");
    return fmt::format("{}: {}", isPortable ? fileNameOf(file) : file, frame->function);
}

std::string opName(std::string_view name)
{
    static const RE2 instance(R"(^(ProfilerStep)#\d+$|^(## Call CompiledFxGraph).*)", RE2::Latin1);
    if (isServingMark(name)) {
        return std::string(trimmed(fmt::format("{} step", parseServingMark(name).phase)));
    }
    std::string text(name);
    RE2::Replace(&text, instance, R"(\1\2)");
    return text;
}

/// Empty if the view leaves the frame out.
std::string nameInView(std::string_view name, FrameKind kind, CodeView view)
{
    using enum CodeView;
    if (kind == FrameKind::Unrecorded || kind == FrameKind::BackwardNode) {
        return kind == FrameKind::Unrecorded || view != Op ? std::string(name) : "";
    }
    if (view == Op) {
        return kind >= FrameKind::Op ? opName(name) : "";
    }
    if (kind == FrameKind::Module) {
        name.remove_prefix(name.find(' ') + 1);
        const std::size_t bar = name.find_last_not_of("0123456789");
        const bool folds = view != ModuleInstance && bar != std::string_view::npos && bar > 0 && name[bar] == '_';
        return std::string(folds ? name.substr(0, bar) : name);
    }
    const bool showsFunctions = view == Function || view == PortableFunction;
    return showsFunctions && kind == FrameKind::Function ? functionName(name, view == PortableFunction) : "";
}

/// By parent and name.
using ChildNodes = std::map<std::pair<Maybe<std::uint32_t>, StringId>, std::uint32_t>;

void addFramesToPaths(const CallStacks& source, CodePaths& paths, ChildNodes& children, const std::stop_token& stop)
{
    std::vector<std::uint32_t>& nodes = paths.nodeOfFrame.emplace_back();
    std::map<std::pair<StringId, FrameKind>, StringId> names;
    for (const StackFrame& frame : source.frames) {
        throwIfStopped(stop);
        const auto [known, isNewName] = names.try_emplace({frame.name, frame.kind});
        if (isNewName) {
            known->second = paths.texts.intern(pathName(nameInView(source.names[frame.name], frame.kind, paths.view)));
        }
        const StringId name = known->second;
        const std::uint32_t above = frame.parent ? nodes[*frame.parent] : 0;
        if (name == StringId::Empty || paths.nodes[above].depth + 1 >= deepestPath) {
            paths.isCutOff = paths.isCutOff || name != StringId::Empty;
            nodes.push_back(above);
            continue;
        }
        const Maybe<std::uint32_t> parent
            = above > 0 || frame.kind == FrameKind::BackwardNode ? above : Maybe<std::uint32_t>();
        const auto [child, isNew] = children.try_emplace({parent, name}, paths.nodes.size());
        if (isNew) {
            paths.nodes.push_back({parent, paths.texts[name], parent ? paths.nodes[*parent].depth + 1 : 0});
        }
        nodes.push_back(child->second);
    }
}

CodePaths makeCodePaths(const std::vector<CallStacks>& stacks, CodeView view, const std::stop_token& stop)
{
    constexpr std::array<std::string_view, 5> noFrame{
        "(no module)", "(no Python frame)", "(no op)", "(no module)", "(no Python frame)"};
    CodePaths paths{view, &stacks, {{.name = noFrame.at(static_cast<std::size_t>(view))}}};
    ChildNodes children;
    for (const CallStacks& source : stacks) {
        addFramesToPaths(source, paths, children, stop);
    }
    for (std::uint32_t source = 0; source < stacks.size(); ++source) {
        for (const EventStacks& launch : stacks[source].ofLaunches) {
            if (const std::uint32_t node = paths.nodeOf(source, launch); paths.nodes[node].path.empty()) {
                paths.nodes[node].path = paths.texts[paths.texts.intern(paths.pathOf(node))];
            }
        }
    }
    return paths;
}

/// A single name also matches a function without its file.
bool endsWithNames(const CodePaths& paths, Maybe<std::uint32_t> node, std::span<const std::string_view> names)
{
    for (const std::string_view name : std::views::reverse(names)) {
        const std::string_view own = node ? paths.nodes[*node].name : "";
        const std::string_view before = own.substr(0, own.size() - std::min(own.size(), name.size()));
        const bool isTail = paths.view == CodeView::Function && (before.ends_with(": ") || before.ends_with('/'));
        if (!node || !own.ends_with(name) || (!before.empty() && !isTail)) {
            return false;
        }
        node = paths.nodes[*node].parent;
    }
    return true;
}

} // namespace

std::string pathName(std::string_view name)
{
    std::string text = printable(name);
    std::ranges::replace(text, pathSeparator, ',');
    return text;
}

std::string CodePaths::pathOf(std::uint32_t node) const
{
    std::vector<std::string_view> names;
    for (Maybe<std::uint32_t> each = node; each; each = nodes[*each].parent) {
        names.push_back(nodes[*each].name);
    }
    return fmt::format("{}", fmt::join(names.rbegin(), names.rend(), std::string(1, pathSeparator)));
}

bool CodePaths::hasFrames() const
{
    return std::ranges::any_of(
        nodes, [](const Node& node) { return !node.path.empty() && !node.path.starts_with("(no "); });
}

const CodePaths& codePathsOf(const Trace& trace, CodeView view, const std::stop_token& stop)
{
    const std::vector<CallStacks>& stacks = callStacksOf(trace, stop);
    return trace.derived<CodePaths>(
        [&] { return makeCodePaths(stacks, view, stop); }, static_cast<std::uint32_t>(view));
}

std::vector<std::vector<bool>> launchesUnder(const Trace& trace, std::string_view name, const std::stop_token& stop)
{
    std::vector<std::vector<bool>> kept;
    for (const Source& source : trace.sources()) {
        kept.emplace_back(source.launches.size());
    }
    const std::vector<std::string_view> wanted = split(name, pathSeparator);
    std::set<std::string_view> known;
    bool isFound = false;
    for (const CodeView view : {CodeView::Module, CodeView::ModuleInstance, CodeView::Function, CodeView::Op}) {
        const CodePaths& paths = codePathsOf(trace, view, stop);
        std::vector<bool> isUnder;
        for (const CodePaths::Node& each : paths.nodes) {
            const auto node = static_cast<std::uint32_t>(isUnder.size());
            isUnder.push_back((each.parent && isUnder[*each.parent]) || endsWithNames(paths, node, wanted));
            isFound = isFound || isUnder.back();
            known.insert(each.name);
        }
        for (LaunchRef ref; ref.source < kept.size(); ++ref.source) {
            for (ref.index = 0; ref.index < kept[ref.source].size(); ++ref.index) {
                kept[ref.source][ref.index] = kept[ref.source][ref.index] || isUnder[paths.nodeOf(ref)];
            }
        }
    }
    if (!isFound) {
        throw UsageError(fmt::format("{} has no module, function, op or annotation \"{}\". The nearest names are {}.",
            trace.name(), elided(name, 100), nearestNames(name, std::vector(known.begin(), known.end()))));
    }
    return kept;
}

} // namespace kernlane
