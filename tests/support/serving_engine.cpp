#include "tests/support/serving_engine.h"

#include <boost/random/exponential_distribution.hpp>
#include <boost/random/lognormal_distribution.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace kernlane::test {
namespace {

struct ServedRequest {
    std::int64_t prompt = 0;
    std::int64_t length = 0;
    std::int64_t computed = 0;
};

/// The requests of one kind in a step.
struct ServedSums {
    std::int64_t requests = 0;
    std::int64_t sq = 0;
    std::int64_t sk = 0;
    std::int64_t sqsk = 0;

    void take(ServedRequest& request, std::int64_t tokens)
    {
        request.computed += tokens;
        ++requests;
        sq += tokens;
        sk += request.computed;
        sqsk += tokens * request.computed;
    }
};

class ServingEngine {
public:
    explicit ServingEngine(const ServingRun& run)
        : m_run(run)
        , m_random(run.seed)
    {
    }

    QByteArray record()
    {
        for (int step = 0; step < m_run.steps; ++step) {
            admit();
            const auto [prefill, decode] = schedule();
            execute(prefill, decode);
            std::erase_if(m_running, [](const ServedRequest& each) { return each.computed == each.length; });
        }
        m_json.back() = ']';
        return QByteArray::fromStdString(m_json);
    }

private:
    double around(double median, double spread)
    {
        return median * boost::random::lognormal_distribution(0.0, spread)(m_random);
    }

    void admit()
    {
        constexpr std::size_t mostRequests = 48;
        m_now = m_running.empty() ? std::max(m_now, m_nextArrival) : m_now;
        while (m_nextArrival <= m_now && m_running.size() < mostRequests) {
            const std::int64_t prompt = 1 + std::llround(around(m_run.prompt, 0.5));
            m_running.push_back({prompt, prompt + 1 + std::llround(around(m_run.answer, 0.4))});
            m_nextArrival += boost::random::exponential_distribution(1 / m_run.arrivalGap)(m_random);
        }
    }

    std::pair<ServedSums, ServedSums> schedule()
    {
        constexpr std::int64_t budget = 2048;
        const auto prefills = [](const ServedRequest& each) { return each.computed < each.prompt; };
        const bool pausesDecode = m_run.marks == ServingRun::Marks::Sglang && std::ranges::any_of(m_running, prefills);
        ServedSums prefill;
        ServedSums decode;
        for (ServedRequest& request : m_running) {
            if (prefills(request) && prefill.sq < budget) {
                prefill.take(request, std::min(request.prompt - request.computed, budget - prefill.sq));
            } else if (!prefills(request) && !pausesDecode) {
                decode.take(request, 1);
            }
        }
        return {prefill, decode};
    }

    [[nodiscard]] std::string markOf(const ServedSums& prefill, const ServedSums& decode) const
    {
        if (m_run.marks == ServingRun::Marks::Sglang) {
            return prefill.requests > 0 ? fmt::format("step[EXTEND bs={} toks={}]", prefill.requests, prefill.sq)
                                        : fmt::format("step[DECODE bs={}]", decode.requests);
        }
        const auto textOf = [&](const ServedSums& sums) {
            return m_run.marks == ServingRun::Marks::Stock
                ? fmt::format("{}({})", sums.requests, sums.sq)
                : fmt::format("{}(sq{}sk{}sqsk{})", sums.requests, sums.sq, sums.sk, sums.sqsk);
        };
        return fmt::format("execute_context_{}_generation_{}", textOf(prefill), textOf(decode));
    }

    void addEvent(std::string_view category, std::string_view name, double start, double duration)
    {
        m_json += fmt::format(R"({{"ph":"X","cat":"{}","name":"{}","pid":{},"tid":1,"ts":{:.3f},"dur":{:.3f},)"
                              R"("args":{{"correlation":{}}}}},)",
            category, name, category == "kernel" ? 0 : 9, start, duration, m_correlation);
    }

    void execute(const ServedSums& prefill, const ServedSums& decode)
    {
        const auto tokens = static_cast<double>(prefill.sq + decode.sq);
        const auto batch = static_cast<double>(prefill.requests + decode.requests);
        const double attention = m_run.marks == ServingRun::Marks::Detailed
            ? 0.15 * static_cast<double>(decode.sk) + 0.002 * static_cast<double>(prefill.sqsk)
            : 40 * batch + tokens;
        // As in real libraries, the matrix kernel changes with the size, and pads it to whole tiles.
        const std::array<std::pair<std::string_view, double>, 3> kernels{
            {{tokens <= 16 ? "gemv" : "gemm", 3000 + 16 * 8 * std::ceil(tokens / 16)}, {"attention", 200 + attention},
                {"sample", 60 + 4 * batch}}};
        addEvent("user_annotation", markOf(prefill, decode), m_now, 15);
        double end = m_now + 20;
        for (const auto& [kernel, time] : kernels) {
            ++m_correlation;
            addEvent("cuda_runtime", "cudaLaunchKernel", m_now += 6, 2);
            const double duration
                = around(time * (prefill.requests > 0 ? m_run.prefillFactor : m_run.decodeFactor), m_run.noise);
            addEvent("kernel", kernel, end, duration);
            end += duration + 1;
        }
        m_now = end + around(200, 0.3);
    }

    const ServingRun& m_run;
    std::mt19937 m_random;
    std::vector<ServedRequest> m_running;
    double m_now = 100;
    double m_nextArrival = 0;
    int m_correlation = 1;
    std::string m_json = "[";
};

} // namespace

QByteArray ServingRun::json() const { return ServingEngine(*this).record(); }

} // namespace kernlane::test
