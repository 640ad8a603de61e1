#pragma once

#include "model/scope/selection.h"
#include "tests/support/seeded_random.h"

#include <QByteArray>

#include <map>

namespace kernlane::test {

/// A small PyTorch run. In each step, each kernel is launched twice for 100 µs, 4 µs after its call. Times are in
/// microseconds, and factors multiply kernel times.
struct SyntheticRecording {
    int steps = 6;
    int firstStep = 1;
    bool hasStepMarks = true;
    int kernels = 4;
    double factor = 1;
    double firstKernelFactor = 1;
    std::string firstKernelName = "k0";
    /// A further factor for single steps, keyed by the step's index.
    std::map<int, double> stepFactors;
    /// Standard deviations of log time: for a whole step, for each kernel in a step, and for each launch.
    double stepNoise = 0;
    double kernelNoise = 0;
    double launchNoise = 0.01;
    double gap = 1;
    double collective = 0;
    double betweenSteps = 0;
    int rank = 0;
    int worldSize = 1;
    double startsAt = 0;
    double keptShareOfFile = 1;
    /// The launches in this range of the issue order have a call and no kernel.
    std::pair<int, int> withoutKernels;

    [[nodiscard]] QByteArray json(SeededRandom& random) const;
    /// Builds the recording directly in the model, which is quick enough for thousands of runs.
    [[nodiscard]] Source source(SeededRandom& random) const;
};

using SyntheticSide = std::vector<SyntheticRecording>;

/// The same program, recorded again ten minutes later for each factor.
SyntheticSide repeatsOf(const SyntheticRecording& recording, std::initializer_list<double> factors);
SelectionPtr selectionOf(const SyntheticSide& side, SeededRandom& random);

} // namespace kernlane::test
