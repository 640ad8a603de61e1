#include "model/trace/python_frames.h"

#include "model/base/text.h"
#include "model/trace/lanes.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

namespace kernlane {
namespace {

constexpr std::size_t lanesOfFrames = 3;
constexpr std::string_view frameCategory = "python_function";

class FrameTest {
public:
    explicit FrameTest(const Source& source)
        : m_isFrameCategory(source.strings)
        , m_isFrameName(source.strings)
    {
        for (std::uint32_t id = 0; id < source.strings.size(); ++id) {
            const std::string_view text = source.strings[StringId{id}];
            m_isFrameCategory[StringId{id}] = text == frameCategory ? 1 : 0;
            m_isFrameName[StringId{id}] = text.starts_with('$') ? 1 : 0; // XProf's frames have no category.
        }
    }

    bool operator()(const Slice& slice) const
    {
        return m_isFrameCategory[slice.category] != 0 || m_isFrameName[slice.name] != 0;
    }

private:
    PerString<std::uint8_t> m_isFrameCategory;
    PerString<std::uint8_t> m_isFrameName;
};

/// The outermost frames. Of those that span most of the track, such as `main`, only the innermost tells anything.
std::vector<Lane> outerFrames(const Source& source, const Track& track, const FrameTest& isFrame)
{
    const Lane& top = track.lanes.front();
    const Picoseconds span = source.slices[top.back()].end() - source.slices[top.front()].start;
    std::vector<SliceId> frames;
    Maybe<SliceId> innermostLong;
    for (const Lane& lane : track.lanes) {
        for (const SliceId id : lane) {
            if (const Slice& slice = source.slices[id]; isFrame(slice) && slice.duration > span / 2) {
                innermostLong = id;
            } else if (isFrame(slice)) {
                frames.push_back(id);
            }
        }
    }
    if (innermostLong) {
        frames.push_back(*innermostLong);
    }
    std::vector<Lane> lanes = stackedInLanes(source, std::move(frames));
    lanes.resize(std::min(lanes.size(), lanesOfFrames));
    return lanes;
}

} // namespace

std::string PythonFrame::label() const
{
    const bool namesOwner = !owner.empty() && !owner.starts_with("Py"); // PyCapsule only wraps a C function.
    return (namesOwner ? fmt::format("{}.{}", owner, function) : std::string(function))
        + (file.empty() ? "" : fmt::format(" · {}:{}", fileNameOf(file), line));
}

std::optional<PythonFrame> parsePythonFrame(std::string_view name)
{
    // Most names are no frames, and are spared the expressions.
    if (!name.starts_with('$') && !name.starts_with('<') && !contains(name, ": ")) {
        return std::nullopt;
    }
    static const RE2 pyTorch(R"((.*\.py|<.*>.*)\((\d+)\): (.+))", RE2::Latin1);
    static const RE2 xProf(R"(\$(.+?):(\d+) (.+))", RE2::Latin1);
    static const RE2 method(R"(<built-in method (\S+) of ([A-Z]\w*) object.*>)", RE2::Latin1);
    static const RE2 withoutFile(
        R"(nn\.Module: (.+)|<built-in (?:function|method) ([^ >]+).*>|\$\S+ (.+))", RE2::Latin1);
    std::array<re2::StringPiece, 3> parts;
    auto& [first, second, third] = parts;
    const auto viewOf = [](re2::StringPiece part) { return std::string_view(part.data(), part.size()); };
    if (RE2::FullMatch(name, pyTorch, &first, &second, &third)
        || RE2::FullMatch(name, xProf, &first, &second, &third)) {
        return PythonFrame{viewOf(third), viewOf(first), viewOf(second)};
    }
    if (RE2::FullMatch(name, method, &first, &second)) {
        return PythonFrame{.function = viewOf(first), .owner = viewOf(second)};
    }
    if (RE2::FullMatch(name, withoutFile, &first, &second, &third)) {
        return PythonFrame{std::max({viewOf(first), viewOf(second), viewOf(third)})};
    }
    return std::nullopt;
}

bool holdsOnlyFrames(const Source& source, const Track& track)
{
    const auto isFrame = [&](SliceId id) { return source.strings[source.slices[id].category] == frameCategory; };
    return !track.lanes.empty()
        && std::ranges::all_of(track.lanes, [&](const Lane& lane) { return std::ranges::all_of(lane, isFrame); });
}

std::map<TrackId, std::vector<Lane>> lanesWithFoldedFrames(const Source& source)
{
    const auto isTall = [](const Track& track) { return track.lanes.size() > lanesOfFrames; };
    if (std::ranges::none_of(source.tracks, isTall)) {
        return {};
    }
    const FrameTest isFrame(source);
    std::vector<bool> hasFrames(source.tracks.size());
    for (const Slice& slice : source.slices) {
        if (isFrame(slice) && slice.isPlaced() && isTall(source.tracks[slice.track])) {
            hasFrames[slice.track] = true;
        }
    }
    if (std::ranges::count(hasFrames, true) == 0) {
        return {};
    }
    std::vector<std::vector<SliceId>> others(source.tracks.size());
    for (SliceId id = 0; id < source.slices.size(); ++id) {
        if (const Slice& slice = source.slices[id]; slice.isPlaced() && hasFrames[slice.track] && !isFrame(slice)) {
            others[slice.track].push_back(id);
        }
    }
    std::map<TrackId, std::vector<Lane>> folded;
    for (TrackId track = 0; track < source.tracks.size(); ++track) {
        if (!hasFrames[track]) {
            continue;
        }
        std::vector<Lane> lanes = outerFrames(source, source.tracks[track], isFrame);
        std::ranges::move(stackedInLanes(source, std::move(others[track])), std::back_inserter(lanes));
        if (!lanes.empty() && lanes.size() < source.tracks[track].lanes.size()) {
            folded.emplace(track, std::move(lanes));
        }
    }
    return folded;
}

} // namespace kernlane
