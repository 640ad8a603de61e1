#pragma once

#include "model/scope/selection.h"
#include "tests/support/seeded_random.h"

#include <QByteArray>

#include <map>

namespace kernlane::test {

/// A small PyTorch run. In each step, each kernel is launched twice for 100 µs, 4 µs after its call. Times are in
/// microseconds, and factors multiply kernel times.
struct MadeRecording {
    int steps = 6;
    int firstStep = 1;
    bool hasStepMarks = true;
    int kernels = 4;
    double factor = 1;
    double firstKernelFactor = 1;
    std::string firstKernelName = "k0";
    /// By the step's index.
    std::map<int, double> stepFactors;
    /// Of the logarithms: of a whole step, of each kernel in a step, and of each launch.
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
    /// The same straight in the model, which is quick enough for thousands of runs.
    [[nodiscard]] Source source(SeededRandom& random) const;
};

using MadeSide = std::vector<MadeRecording>;

/// The same program, recorded again ten minutes later for each factor.
MadeSide repeatsOf(const MadeRecording& recording, std::initializer_list<double> factors);
SelectionPtr selectionOf(const MadeSide& side, SeededRandom& random);

} // namespace kernlane::test
