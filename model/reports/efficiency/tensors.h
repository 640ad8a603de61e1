#pragma once

#include "model/base/json_view.h"

#include <stdexcept>

namespace kernlane {

/// The arithmetic that a device has a peak rate for. The last three are Tenstorrent's math fidelities.
enum class Precision : std::uint8_t { Unknown, Fp64, Fp32, Tf32, Fp16, Bf16, Fp8, Fp4, Int8, HiFi4, HiFi2, LoFi };

/// As a peaks file spells it: "bf16". Empty for Unknown.
std::string_view precisionName(Precision precision);
/// In any letter case.
Precision precisionNamed(std::string_view name);

struct ElementType {
    /// 0 if the type is unknown.
    double bytes = 0;
    Precision precision = Precision::Unknown;
};

/// Knows the spellings of PyTorch, Kineto's collectives and Ascend.
ElementType elementTypeNamed(std::string_view name);

/// Thrown by a formula whose op's work cannot be told. The message is a clause that gives the reason.
class NoFigure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

inline constexpr const char* oddDimensions = "the dimensions are odd or huge";
inline constexpr const char* ofCommunication = "communication is listed under collectives";
inline constexpr const char* noShapes = "no shapes were recorded";

/// Throws NoFigure, for odd dimensions, unless `holds`.
void requireShape(bool holds);

/// Sizes are doubles, so that no product of them overflows.
using Dimensions = std::vector<double>;

/// Throws NoFigure unless the text is a whole number that is not negative.
double parseDimension(std::string_view text);
double productOf(std::span<const double> dimensions);

struct Tensor {
    Dimensions dimensions;
    ElementType type;
    /// The elements in memory, which are fewer if an axis is broadcast.
    double stored = productOf(dimensions);

    [[nodiscard]] double elements() const { return productOf(dimensions); }
    [[nodiscard]] std::size_t rank() const { return dimensions.size(); }
    /// A negative axis counts from the end. Throws NoFigure if there is no such axis.
    [[nodiscard]] double size(int axis) const;
    /// The bytes of this many elements. Not a number if the type is unknown, and so is any sum that includes it.
    [[nodiscard]] double bytesOf(double count) const;
    /// A scalar costs nothing.
    [[nodiscard]] double bytes() const { return dimensions.empty() ? 0 : bytesOf(stored); }
};

} // namespace kernlane
