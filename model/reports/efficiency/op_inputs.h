#pragma once

#include "model/reports/efficiency/tensors.h"

namespace kernlane {

/// What the names of a call's kernels tell.
struct KernelHints {
    /// A guess, for inputs whose type is not recorded. Empty if the names give none.
    std::string_view typeName;
    bool usesTf32 = false;
    bool leavesDevice = false;

    static KernelHints of(std::string_view kernel);
    void add(const KernelHints& other);
};

/// The part of an op event's arguments that formulas read, as a JSON object. Empty if the event has no shapes.
std::string formulaArgumentsOf(JsonView arguments);

/// The arguments of one call of a PyTorch op, by their place in its schema. A getter throws NoFigure if it cannot
/// answer.
class OpInputs {
public:
    /// `arguments` comes from `formulaArgumentsOf`, and must outlive this object.
    OpInputs(std::string_view op, JsonView arguments, const KernelHints& hints);

    [[nodiscard]] std::size_t count() const { return m_dimensions.size(); }
    /// False for a number, a list or an argument that was left out.
    [[nodiscard]] bool isTensor(std::size_t index) const;
    [[nodiscard]] Tensor tensor(std::size_t index) const;
    [[nodiscard]] std::vector<Tensor> tensorList(std::size_t index) const;
    /// 0 for anything but a tensor.
    [[nodiscard]] double bytes(std::size_t index) const { return isTensor(index) ? tensor(index).bytes() : 0; }
    /// Old files and Nsight's ranges lack the values of scalars.
    [[nodiscard]] bool hasValues() const { return m_values.size() >= count(); }
    /// An argument's value as PyTorch prints it. Empty for a tensor and for None.
    [[nodiscard]] std::string value(std::size_t index) const;
    /// A list or a single value, in which True is 1.
    [[nodiscard]] std::vector<double> numbers(std::size_t index) const;
    [[nodiscard]] bool flag(std::size_t index) const;
    /// The arithmetic of a matrix product of this tensor.
    [[nodiscard]] Precision precisionOf(const Tensor& tensor) const;
    [[nodiscard]] std::optional<double> namedNumber(std::string_view key) const { return m_arguments[key].real(); }
    [[nodiscard]] bool isInPlace() const { return m_isInPlace; }
    [[nodiscard]] const KernelHints& hints() const { return m_hints; }
    /// Whether a getter has taken a type from the hints.
    [[nodiscard]] bool hasGuessedType() const { return m_hasGuessedType; }

    [[nodiscard]] std::string shape() const;
    /// The type of the first tensor that has dimensions and is not a mask.
    [[nodiscard]] std::string firstType() const;

private:
    [[nodiscard]] std::string typeName(std::size_t index) const;
    [[nodiscard]] Tensor tensorOf(JsonView dimensions, JsonView strides, std::string_view type) const;

    JsonView m_arguments;
    KernelHints m_hints;
    bool m_isInPlace;
    std::vector<JsonMember> m_dimensions;
    std::vector<JsonMember> m_types;
    std::vector<JsonMember> m_values;
    mutable bool m_hasGuessedType = false;
};

} // namespace kernlane
