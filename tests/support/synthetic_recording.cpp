#include "tests/support/synthetic_recording.h"

#include <fmt/format.h>

namespace kernlane::test {
namespace {

constexpr std::int64_t epochMicroseconds = 1'700'000'000'000'000;

struct MadeLaunch {
    std::string kernel;
    std::string op;
    double issued = 0;
    double duration = 0;
};

struct MadeEvents {
    std::vector<MadeLaunch> launches;
    /// Each pair is a start time and an end time.
    std::vector<std::pair<double, double>> steps;
};

MadeEvents eventsOf(const SyntheticRecording& made, SeededRandom& random)
{
    MadeEvents events;
    double now = 0;
    const auto launch = [&](std::string kernel, std::string op, double duration) {
        events.launches.push_back(
            {std::move(kernel), std::move(op), now, duration * std::exp(made.launchNoise * random.normal())});
        now += events.launches.back().duration + made.gap;
    };
    for (int step = 0; step < made.steps; ++step) {
        const double began = now;
        const double scale = made.factor * std::exp(made.stepNoise * random.normal())
            * (made.stepFactors.contains(step) ? made.stepFactors.at(step) : 1);
        std::vector<double> durations(made.kernels);
        std::ranges::generate(durations, [&] { return 100 * scale * std::exp(made.kernelNoise * random.normal()); });
        for (int index = 0; index < 2 * made.kernels; ++index) {
            const int kernel = index % made.kernels;
            launch(kernel == 0 ? made.firstKernelName : "k" + std::to_string(kernel),
                "aten::op" + std::to_string(kernel), durations[kernel] * (kernel == 0 ? made.firstKernelFactor : 1));
        }
        if (made.collective > 0) {
            launch("ncclDevKernel_AllReduce", "nccl:all_reduce", made.collective);
        }
        now += 5;
        if (made.hasStepMarks) {
            events.steps.emplace_back(began, now);
        }
        now += 1;
        if (made.betweenSteps > 0) {
            launch("optimizer", "aten::adam", made.betweenSteps);
        }
    }
    return events;
}

Picoseconds madeTime(double microseconds) { return Nanoseconds(std::llround(microseconds * 1000)); }

} // namespace

QByteArray SyntheticRecording::json(SeededRandom& random) const
{
    std::vector<std::string> texts;
    const auto add = [&](std::string_view category, std::string_view name, double start, double duration,
                         std::string_view arguments) {
        const std::int64_t nanoseconds = epochMicroseconds * 1000 + std::llround((startsAt + start) * 1000);
        texts.push_back(fmt::format(
            R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": {}, "tid": 7, "ts": {}.{:03}, "dur": {:.3f}, "args": {{{}}}}})",
            category, name, category == "kernel" ? 0 : 9, nanoseconds / 1000, nanoseconds % 1000, duration, arguments));
    };
    const MadeEvents events = eventsOf(*this, random);
    for (int step = firstStep; const auto& [begin, end] : events.steps) {
        add("user_annotation", fmt::format("ProfilerStep#{}", step++), begin, end - begin, "");
    }
    for (int index = 0; const MadeLaunch& launch : events.launches) {
        const std::string correlation = fmt::format(R"("correlation": {})", index + 1);
        add("cpu_op", launch.op, launch.issued, 4, R"("Input Dims": [[8, 64]])");
        add("cuda_runtime", "cudaLaunchKernel", launch.issued + 1, 2, correlation);
        if (index < withoutKernels.first || index >= withoutKernels.second) {
            add("kernel", launch.kernel, launch.issued + 4, launch.duration,
                R"("device": 0, "stream": 7, )" + correlation);
        }
        ++index;
    }
    const std::string whole = fmt::format(
        R"({{"schemaVersion": 1, "distributedInfo": {{"rank": {}, "world_size": {}}}, "traceEvents": [{}]}})", rank,
        worldSize, fmt::join(texts, ",\n"));
    return QByteArray::fromStdString(whole).left(std::llround(static_cast<double>(whole.size()) * keptShareOfFile));
}

Source SyntheticRecording::source(SeededRandom& random) const
{
    Source made{.name = fmt::format("rank {} at {}", rank, startsAt),
        .rank = rank,
        .origin = Nanoseconds(1000 * (epochMicroseconds + std::llround(startsAt)))};
    const MadeEvents events = eventsOf(*this, random);
    for (const MadeLaunch& launch : events.launches) {
        made.launches.add({.start = madeTime(launch.issued + 4),
            .duration = madeTime(launch.duration),
            .issued = madeTime(launch.issued + 1),
            .device = 0,
            .kernel = made.strings.intern(launch.kernel),
            .shape = made.strings.intern("8,64"),
            .op = made.strings.intern(launch.op),
            .kind = launch.kernel.starts_with("nccl") ? LaunchKind::Communication : LaunchKind::Compute});
    }
    for (int step = firstStep; const auto& [begin, end] : events.steps) {
        made.signposts.emplace_back(timedSignpost(made.strings.intern("step"), madeTime(begin), madeTime(end))).step
            = step++;
    }
    placeSignpostsByTime(made);
    assignSteps(made);
    return made;
}

SyntheticSide repeatsOf(const SyntheticRecording& recording, std::initializer_list<double> factors)
{
    SyntheticSide side;
    for (const double factor : factors) {
        SyntheticRecording& repeat = side.emplace_back(recording);
        repeat.factor = factor;
        repeat.startsAt = 600e6 * static_cast<double>(side.size() - 1);
    }
    return side;
}

SelectionPtr selectionOf(const SyntheticSide& side, SeededRandom& random)
{
    std::vector<Source> sources;
    for (const SyntheticRecording& recording : side) {
        sources.push_back(recording.source(random));
    }
    return select(std::make_shared<const Trace>("made", std::move(sources)), {});
}

} // namespace kernlane::test
