#include "model/reports/efficiency/tensors.h"

#include "model/base/decimal.h"
#include "model/base/text.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

namespace kernlane {
namespace {

constexpr std::array<std::string_view, 12> precisionNames{
    "", "fp64", "fp32", "tf32", "fp16", "bf16", "fp8", "fp4", "int8", "hifi4", "hifi2", "lofi"};

} // namespace

std::string_view precisionName(Precision precision) { return precisionNames.at(static_cast<std::size_t>(precision)); }

Precision precisionNamed(std::string_view name)
{
    const auto* const found = std::ranges::find(precisionNames, lowered(name));
    return found != precisionNames.end() ? static_cast<Precision>(found - precisionNames.begin()) : Precision::Unknown;
}

ElementType elementTypeNamed(std::string_view name)
{
    using enum Precision;
    static constexpr auto types = std::to_array<std::pair<std::string_view, ElementType>>({
        {"double|float64|fp64", {8, Fp64}},
        {"float|float32|fp32", {4, Fp32}},
        {"half|float16|fp16", {2, Fp16}},
        {"bfloat16|bf16|bfp16", {2, Bf16}},
        {"float8", {1, Fp8}},
        // An element holds two numbers.
        {"float4", {1, Fp4}},
        {"long|long int|long unsigned int|__int64|int64|uint64|8 bytes", {8}},
        {"int|unsigned int|int32|uint32|4 bytes", {4}},
        {"short|short int|short unsigned int|int16|uint16|2 bytes", {2}},
        {"char|signed char|int8", {1, Int8}},
        {"bool|byte|unsigned char|uint8|1 byte", {1}},
    });
    const std::string lower = lowered(trimmed(name));
    std::string_view bare = lower;
    for (const std::string_view prefix : {"c10::", "dt_"}) {
        bare.remove_prefix(bare.starts_with(prefix) ? prefix.size() : 0);
    }
    bare = bare.starts_with("float") ? bare.substr(0, bare.find('_')) : bare;
    const auto* const found = std::ranges::find_if(
        types, [&](const auto& type) { return std::ranges::count(split(type.first, '|'), bare) > 0; });
    return found != types.end() ? found->second : ElementType();
}

void requireShape(bool holds)
{
    if (!holds) {
        throw NoFigure(oddDimensions);
    }
}

double parseDimension(std::string_view text)
{
    const std::int64_t size = parseInteger(trimmed(text)).value_or(-1);
    requireShape(size >= 0);
    return static_cast<double>(size);
}

double productOf(std::span<const double> dimensions)
{
    // The cap keeps a product of many sizes finite, so that it cannot turn into "not a number", which means unknown.
    return std::accumulate(dimensions.begin(), dimensions.end(), 1.0,
        [](double product, double size) { return std::min(product * size, 1e40); });
}

double Tensor::size(int axis) const
{
    const auto index = axis < 0 ? axis + std::ssize(dimensions) : axis;
    requireShape(index >= 0 && index < std::ssize(dimensions));
    return dimensions[static_cast<std::size_t>(index)];
}

double Tensor::bytesOf(double count) const
{
    return type.bytes > 0 ? count * type.bytes : std::numeric_limits<double>::quiet_NaN();
}

} // namespace kernlane
