#include "model/reports/efficiency/op_inputs.h"

#include "model/base/decimal.h"
#include "model/base/demangle.h"
#include "model/base/text.h"
#include "model/table/text_filter.h"
#include "model/trace/shape.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace kernlane {
namespace {

constexpr std::string_view dimensionsKey = "Input Dims";
constexpr const char* noValues = "the scalar arguments were not recorded";

/// PyTorch's `emit_nvtx` writes "aten::mm, op_id = 9, sizes = [[4, 8], [8, 2]]".
std::string argumentsInNvtxText(std::string_view text)
{
    constexpr std::string_view key = ", sizes = ";
    const std::size_t start = text.find(key);
    text = start != std::string_view::npos ? text.substr(start + key.size()) : "";
    text = trimmed(text.substr(0, text.find(", input_op_ids")));
    return text.starts_with('[') && isValidJson(text) ? fmt::format(R"({{"{}":{}}})", dimensionsKey, text) : "";
}

} // namespace

KernelHints KernelHints::of(std::string_view kernel)
{
    // Kernels of narrow types also name the float in which they accumulate, so those come first.
    static const std::vector<std::pair<TextFilter, std::string_view>> types{{TextFilter("OpaqueType<1"), "1 byte"},
        {TextFilter("OpaqueType<2"), "2 bytes"}, {TextFilter("OpaqueType<4"), "4 bytes"},
        {TextFilter("OpaqueType<8"), "8 bytes"}, {TextFilter("/e4m3|e5m2|fp8/"), "float8"},
        {TextFilter("/bf16|bfloat16|nvjet_(sm\\d+_)?t/"), "bfloat16"},
        {TextFilter("/half|fp?16|hgemm|_h(884|1688|16816)|nvjet_(sm\\d+_)?h/"), "float16"},
        {TextFilter("<long"), "int64"}, {TextFilter("/dgemm|<double/"), "float64"},
        {TextFilter("/sgemm|float|f32/"), "float32"}};
    static const TextFilter tf32("/[tx]f32|s1688|s16816|nvjet/");
    static const TextFilter crossesLink("/^(\\[CUDA )?(mem)?(copy|cpy).*(host|peer|htod|dtoh|ptop|h2d|d2h|p2p)/");
    const std::string_view name = demangled(kernel);
    const auto type = std::ranges::find_if(types, [&](const auto& each) { return each.first.matches(name); });
    return {type != types.end() ? type->second : "", tf32.matches(name), crossesLink.matches(name)};
}

void KernelHints::add(const KernelHints& other)
{
    typeName = typeName.empty() ? other.typeName : typeName;
    usesTf32 = usesTf32 || other.usesTf32;
    leavesDevice = leavesDevice || other.leavesDevice;
}

std::string formulaArgumentsOf(JsonView arguments)
{
    constexpr std::array<std::string_view, 6> keys{
        dimensionsKey, "Input type", "Input Strides", "Concrete Inputs", "kernel_flop", "kernel_num_gb"};
    const std::vector<JsonMember> members = arguments.members();
    std::string kept;
    for (const std::string_view key : keys) {
        const auto member
            = std::ranges::find_if(members, [&](const JsonMember& each) { return equalIgnoringCase(each.key, key); });
        if (member != members.end()) {
            kept.append(kept.empty() ? "{\"" : ",\"").append(key).append("\":").append(member->value.json());
        } else if (key == dimensionsKey) {
            return argumentsInNvtxText(findMember(members, "text").text());
        }
    }
    return kept + '}';
}

OpInputs::OpInputs(std::string_view op, JsonView arguments, const KernelHints& hints)
    : m_arguments(arguments)
    , m_hints(hints)
    , m_isInPlace(op.ends_with('_'))
    , m_dimensions(arguments[dimensionsKey].members())
    , m_types(arguments["Input type"].members())
    , m_values(arguments["Concrete Inputs"].members())
{
}

std::string OpInputs::typeName(std::size_t index) const
{
    return index < m_types.size() ? m_types[index].value.text() : "";
}

bool OpInputs::isTensor(std::size_t index) const
{
    if (index >= count()) {
        return false;
    }
    const JsonView first = m_dimensions[index].value[std::size_t{0}];
    return first ? !first.isContainer() : elementTypeNamed(typeName(index)).bytes > 0;
}

Tensor OpInputs::tensorOf(JsonView dimensions, JsonView strides, std::string_view type) const
{
    const bool isRecorded = !type.empty() && type != "TensorList";
    m_hasGuessedType = m_hasGuessedType || (!isRecorded && !m_hints.typeName.empty());
    Tensor tensor{.type = elementTypeNamed(isRecorded ? type : m_hints.typeName)};
    const std::vector<JsonMember> steps = strides.members();
    Dimensions stored;
    for (const auto& [key, size] : dimensions.members()) {
        const bool isBroadcast = tensor.rank() < steps.size() && steps[tensor.rank()].value.json() == "0";
        tensor.dimensions.push_back(parseDimension(size.json()));
        stored.push_back(isBroadcast ? std::min(tensor.dimensions.back(), 1.0) : tensor.dimensions.back());
    }
    tensor.stored = productOf(stored);
    return tensor;
}

Tensor OpInputs::tensor(std::size_t index) const
{
    if (count() == 0) {
        throw NoFigure(noShapes);
    }
    // Without types, a tensor of no dimensions looks like any other scalar.
    if (!isTensor(index) && (index >= count() || !m_types.empty())) {
        throw NoFigure("the arguments are of another form of the op");
    }
    if (contains(lowered(typeName(index)), "complex")) {
        throw NoFigure("complex numbers have no formula");
    }
    return tensorOf(m_dimensions[index].value, m_arguments["Input Strides"][index], typeName(index));
}

std::vector<Tensor> OpInputs::tensorList(std::size_t index) const
{
    std::vector<Tensor> tensors;
    for (const auto& [key, dimensions] :
        index < count() ? m_dimensions[index].value.members() : std::vector<JsonMember>()) {
        tensors.push_back(tensorOf(dimensions, {}, {}));
    }
    if (tensors.empty()) {
        throw NoFigure(noShapes);
    }
    return tensors;
}

std::string OpInputs::value(std::size_t index) const
{
    if (index < count() && index >= m_values.size()) {
        throw NoFigure(noValues);
    }
    return index < m_values.size() ? m_values[index].value.text() : "";
}

std::vector<double> OpInputs::numbers(std::size_t index) const
{
    std::string text = value(index);
    std::erase_if(text, [](char c) { return c == '[' || c == ']' || isSpace(c); });
    std::vector<double> all;
    for (const std::string_view word : text.empty() ? std::vector<std::string_view>() : split(text, ',')) {
        const bool isFlag = word == "True" || word == "False";
        all.push_back(isFlag ? static_cast<double>(word == "True") : parseReal(word).value_or(INFINITY));
        requireShape(std::abs(all.back()) < 1e18);
    }
    return all;
}

bool OpInputs::flag(std::size_t index) const
{
    const std::vector<double> values = numbers(index);
    if (values.size() != 1) {
        throw NoFigure(noValues);
    }
    return values.front() != 0;
}

Precision OpInputs::precisionOf(const Tensor& tensor) const
{
    return tensor.type.precision == Precision::Fp32 && m_hints.usesTf32 ? Precision::Tf32 : tensor.type.precision;
}

std::string OpInputs::shape() const { return shapeKey(m_arguments[dimensionsKey].json()); }

std::string OpInputs::firstType() const
{
    for (std::size_t index = 0; index < std::min(count(), m_types.size()); ++index) {
        if (isTensor(index) && m_dimensions[index].value[std::size_t{0}] && typeName(index) != "bool") {
            return typeName(index);
        }
    }
    return m_hasGuessedType ? std::string(m_hints.typeName) : typeName(0);
}

} // namespace kernlane
