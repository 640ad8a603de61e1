#pragma once

#include <QByteArray>

namespace kernlane::test {

/// A made-up serving engine with continuous batching and chunked prefill, and the requests that it gets.
struct ServingRun {
    enum class Marks : std::uint8_t {
        /// vLLM's, with the requests' lengths. Attention then takes longer with longer requests.
        Detailed,
        Stock,
        /// SGLang's. Its steps either prefill or decode.
        Sglang,
    };

    unsigned seed = 1;
    Marks marks = Marks::Detailed;
    int steps = 2000;
    /// The mean time between two requests, in microseconds.
    double arrivalGap = 25'000;
    /// The median tokens of a prompt and of an answer.
    double prompt = 400;
    double answer = 40;
    /// Factors on the time of all kernels in decode steps, and in the other steps.
    double decodeFactor = 1;
    double prefillFactor = 1;
    /// The relative noise of each launch.
    double noise = 0.03;

    /// As a PyTorch trace.
    [[nodiscard]] QByteArray json() const;
};

} // namespace kernlane::test
