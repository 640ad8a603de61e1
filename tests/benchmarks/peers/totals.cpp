// The baseline: the least that a program can do to total a PyTorch trace's launches by name. One thread, simdjson over
// the whole file in memory. It keeps no events, so it could draw nothing. It prints "names,launches,microseconds".
#include <simdjson.h>

#include <cmath>
#include <iostream>
#include <unordered_map>

namespace {

void printTotals(const char* path)
{
    const simdjson::padded_string text = simdjson::padded_string::load(path);
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document trace = parser.iterate(text);
    std::unordered_map<std::string_view, double> totals;
    long launches = 0;
    // NOLINTNEXTLINE(misc-const-correctness): a const object cannot be iterated.
    for (simdjson::ondemand::object event : trace["traceEvents"]) {
        std::string_view name;
        std::string_view category;
        double duration = 0;
        for (auto field : event) {
            const simdjson::ondemand::raw_json_string key = field.key();
            if (key == "name") {
                name = field.value().get_string();
            } else if (key == "cat") {
                category = field.value().get_string();
            } else if (key == "dur") {
                duration = field.value().get_double();
            }
        }
        if (category == "kernel" || category == "gpu_memcpy" || category == "gpu_memset") {
            totals[name] += duration;
            ++launches;
        }
    }
    double sum = 0;
    for (const auto& [name, total] : totals) {
        sum += total;
    }
    std::cout << totals.size() << ',' << launches << ',' << std::llround(sum) << '\n';
}

} // namespace

int main(int argc, char** argv)
try {
    if (argc != 2) {
        std::cerr << "usage: peer-totals TRACE.json\n";
        return 2;
    }
    printTotals(argv[1]);
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 3;
}
