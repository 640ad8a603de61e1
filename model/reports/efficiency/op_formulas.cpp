#include "model/reports/efficiency/op_formulas.h"

#include "model/base/text.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace kernlane {
namespace {

/// In the place of an argument that an op does not have.
constexpr std::size_t absent = 99;

/// A PyTorch trace gives an output type as a number of `c10::ScalarType`.
double bytesOfOutput(const OpInputs& in, std::size_t typeAt, const Tensor& usual, double elements)
{
    static const std::map<std::string, double> sizes{
        {"3", 4}, {"5", 2}, {"6", 4}, {"7", 8}, {"15", 2}, {"23", 1}, {"24", 1}, {"25", 1}, {"26", 1}};
    const std::string type = in.value(typeAt);
    return sizes.contains(type) ? elements * sizes.at(type) : usual.bytesOf(type.empty() ? elements : NAN);
}

/// The matrices are the arguments `Left` and the next, with or without a batch.
template <std::size_t Left, std::size_t Bias = absent, std::size_t OutputType = absent>
Work matrixProduct(const OpInputs& in)
{
    const Tensor a = in.tensor(Left);
    const Tensor b = in.tensor(Left + 1);
    requireShape(a.rank() == b.rank() && a.rank() <= 3 && a.size(-1) == b.size(-2));
    const double batch = a.rank() == 3 ? a.size(0) : 1;
    const double k = a.size(-1) * (a.type.precision == Precision::Fp4 ? 2 : 1);
    const double outputs = batch * a.size(-2) * b.size(-1);
    const double written
        = a.type.precision == Precision::Int8 ? 4 * outputs : bytesOfOutput(in, OutputType, a, outputs);
    return {(2 * k + (in.isTensor(Bias) ? 1 : 0)) * outputs, a.bytes() + b.bytes() + in.bytes(Bias) + written,
        in.precisionOf(a), matmulSizeText(batch, a.size(-2), k, b.size(-1))};
}

/// The offsets split M among the groups, or else N, or else K. They may leave rows unused.
Work groupedProduct(const OpInputs& in)
{
    const Tensor a = in.tensor(0);
    const Tensor b = in.tensor(1);
    requireShape(a.rank() <= 3 && b.rank() <= 3 && a.size(-1) == b.size(-2));
    const double batch = a.rank() == 3 && b.rank() == 3 ? a.size(0) : 1;
    const double outputs = batch * a.size(-2) * b.size(-1);
    const double copies = a.rank() == 2 && b.rank() == 2 ? in.tensor(2).elements() : 1;
    return {2 * a.size(-1) * outputs, a.bytes() + b.bytes() + bytesOfOutput(in, 4, a, copies * outputs),
        in.precisionOf(a), matmulSizeText(batch, a.size(-2), a.size(-1), b.size(-1)),
        "at most: the groups may leave rows or experts unused"};
}

/// Each element of Y, or of X if the convolution is transposed, meets one filter.
double convolutionFlops(const Tensor& x, const Tensor& w, double outputs, bool isTransposed)
{
    requireShape(w.size(0) > 0);
    return 2 * (isTransposed ? x.elements() : outputs) * w.elements() / w.size(0);
}

Work convolution(const OpInputs& in)
{
    const Tensor x = in.tensor(0);
    const Tensor w = in.tensor(1);
    const bool isTransposed = in.flag(6);
    requireShape(x.rank() == w.rank() && x.rank() > 2);
    // A list of one number applies to every axis.
    const auto setting = [&](std::size_t argument, std::size_t axis) {
        const std::vector<double> values = in.numbers(argument);
        requireShape(values.size() == 1 || axis < values.size());
        return values[values.size() == 1 ? 0 : axis];
    };
    Dimensions y{x.size(0), isTransposed ? w.size(1) * setting(8, 0) : w.size(0)};
    for (std::size_t axis = 0; axis + 2 < x.rank(); ++axis) {
        const double stride = setting(3, axis);
        const double margin = setting(5, axis) * (w.dimensions[axis + 2] - 1) + 1 - 2 * setting(4, axis);
        const double side = x.dimensions[axis + 2];
        requireShape(stride > 0);
        y.push_back(
            isTransposed ? (side - 1) * stride + margin + setting(7, axis) : std::floor((side - margin) / stride) + 1);
        requireShape(y.back() > 0);
    }
    const double outputs = productOf(y);
    return {convolutionFlops(x, w, outputs, isTransposed) + (in.isTensor(2) ? outputs : 0),
        x.bytes() + w.bytes() + in.bytes(2) + x.bytesOf(outputs), in.precisionOf(x)};
}

/// The gradients of X and of W each cost as much as the forward pass.
Work convolutionBackward(const OpInputs& in)
{
    const Tensor y = in.tensor(0);
    const Tensor x = in.tensor(1);
    const Tensor w = in.tensor(2);
    const std::vector<double> mask = in.numbers(10);
    requireShape(mask.size() == 3);
    const double passes = mask[0] + mask[1];
    return {passes * convolutionFlops(x, w, y.elements(), in.flag(7)),
        passes > 0 ? passes * (x.bytes() + w.bytes() + y.bytes()) : y.bytes(), in.precisionOf(x)};
}

/// Where an attention op has its arguments.
struct AttentionSchema {
    /// K and V follow Q. A backward op has the output's gradient before Q.
    std::size_t query = 0;
    std::size_t causal = 0;
    std::size_t mask = absent;
    /// The first of the two sizes of a sliding window, which are negative if there is none.
    std::size_t window = absent;
    int sequenceAxis = 2;
};

template <AttentionSchema Schema>
Work attention(const OpInputs& in)
{
    const Tensor q = in.tensor(Schema.query);
    const Tensor k = in.tensor(Schema.query + 1);
    const Tensor v = in.tensor(Schema.query + 2);
    requireShape(q.rank() == 4 && k.rank() == 4 && v.rank() == 4 && q.size(3) == k.size(3));
    const bool isCausal = in.flag(Schema.causal);
    const auto hasWindow
        = [&](std::size_t at) { return std::ranges::any_of(in.numbers(at), [](double size) { return size > 0; }); };
    if (in.isTensor(Schema.mask) || hasWindow(Schema.window) || hasWindow(Schema.window + 1)) {
        throw NoFigure("shapes cannot tell how much a mask or window leaves out");
    }
    const double keys = k.size(Schema.sequenceAxis);
    if (isCausal && keys != q.size(Schema.sequenceAxis)) {
        throw NoFigure("a causal mask over unequal lengths depends on the backend");
    }
    const double queries = q.size(0) * q.size(1) * q.size(2);
    constexpr bool isBackward = Schema.query > 0;
    const double depth = isBackward ? 3 * q.size(3) + 2 * v.size(3) : q.size(3) + v.size(3);
    return {(isCausal ? 1 : 2) * queries * keys * depth,
        (isBackward ? 2 : 1) * (q.bytes() + k.bytes() + v.bytes() + q.bytesOf(queries * v.size(3))), in.precisionOf(q)};
}

/// For each element of the first argument: this many FLOPs, and this many reads and writes.
template <int Flops, int Accesses>
Work perElement(const OpInputs& in)
{
    const Tensor x = in.tensor(0);
    return {Flops * x.elements(), x.bytesOf(Accesses * x.elements())};
}

/// The third argument asks for an output in floats.
Work softmax(const OpInputs& in)
{
    const Tensor x = in.tensor(0);
    const bool widens = in.hasValues() && in.value(2) == "True";
    return {3 * x.elements(), x.bytesOf(x.elements()) + (widens ? 4 * x.elements() : x.bytesOf(x.elements()))};
}

/// An op that takes its outputs as arguments touches each tensor `Accesses` times.
template <int Flops, int Accesses = 1>
Work overAllTensors(const OpInputs& in)
{
    double bytes = 0;
    for (std::size_t index = 0; index < in.count(); ++index) {
        bytes += in.isTensor(index) && in.tensor(index).rank() > 1 ? Accesses * in.bytes(index) : in.bytes(index);
    }
    return {Flops * in.tensor(0).elements(), bytes};
}

/// A floating type wins over an integer, and then the wider type.
bool promotes(const ElementType& from, const ElementType& to)
{
    const auto rankOf = [](const ElementType& type) {
        return std::pair(type.precision != Precision::Unknown && type.precision != Precision::Int8, type.bytes);
    };
    return rankOf(to) > rankOf(from);
}

/// Any tensor after the first `Inputs` arguments is the output.
template <std::size_t Inputs, bool GivesBool = false>
Work elementwise(const OpInputs& in)
{
    Tensor output = in.tensor(in.isTensor(0) || !in.isTensor(1) ? 0 : 1);
    double bytes = 0;
    for (std::size_t index = 0; index < Inputs; ++index) {
        const Tensor input = in.isTensor(index) ? in.tensor(index) : Tensor();
        bytes += input.bytes();
        if (input.rank() > 0 && !in.isInPlace() && (output.rank() == 0 || promotes(output.type, input.type))) {
            output.type = input.type;
        }
        output.dimensions.insert(output.dimensions.begin(), std::max(input.rank(), output.rank()) - output.rank(), 1);
        for (std::size_t axis = 0; axis < input.rank(); ++axis) {
            double& size = output.dimensions[output.rank() - input.rank() + axis];
            requireShape(size == 1 || input.dimensions[axis] == 1 || size == input.dimensions[axis]);
            size = size == 1 ? input.dimensions[axis] : size;
        }
    }
    return {output.elements(), bytes + (GivesBool ? output.elements() : output.bytesOf(output.elements()))};
}

/// If `TakesList`, a single number after the tensor is the output's type and not an axis.
template <bool TakesList>
Work reduction(const OpInputs& in)
{
    if (in.isTensor(1) && in.tensor(1).rank() > 0 && !TakesList) {
        return elementwise<2>(in);
    }
    const Tensor x = in.tensor(0);
    const bool hasAxes = x.rank() > 0 && (!TakesList || in.value(1).starts_with('['));
    const std::vector<double> axes = hasAxes ? in.numbers(1) : std::vector<double>();
    Dimensions kept = axes.empty() ? Dimensions() : x.dimensions;
    for (const double axis : axes) {
        const double index = axis < 0 ? axis + static_cast<double>(x.rank()) : axis;
        requireShape(index >= 0 && index < static_cast<double>(x.rank()));
        kept[static_cast<std::size_t>(index)] = 1;
    }
    return {x.elements(), x.bytes() + x.bytesOf(productOf(kept))};
}

Work tensorCopy(const OpInputs& in)
{
    const Tensor to = in.tensor(0);
    const Tensor from = in.tensor(1);
    if (in.hasGuessedType() || to.type.bytes == 0) {
        throw NoFigure("the types were not recorded");
    }
    const double written = to.bytesOf(to.elements());
    return in.hints().leavesDevice ? Work{.flops = 0, .bytes = written, .leavesDevice = true}
                                   : Work{0, from.bytes() + written};
}

Work concatenation(const OpInputs& in)
{
    double bytes = 0;
    for (const Tensor& part : in.tensorList(0)) {
        bytes += 2 * part.bytes();
    }
    return {0, bytes};
}

/// Reads and writes one slice of the first argument for each index.
template <std::size_t Indices, std::size_t Axis = absent>
Work rowLookup(const OpInputs& in)
{
    const Tensor table = in.tensor(0);
    const std::vector<double> axis = in.numbers(Axis);
    const double rows = table.size(axis.empty() ? 0 : static_cast<int>(std::clamp(axis.front(), -99.0, 99.0)));
    requireShape(rows > 0);
    return {0, in.bytes(Indices) + table.bytesOf(2 * in.tensor(Indices).elements() * table.elements() / rows)};
}

Work elementLookup(const OpInputs& in) { return {0, in.bytes(2) + in.tensor(0).bytesOf(2 * in.tensor(2).elements())}; }

/// Inductor records its own estimates only if it is asked to.
Work inductorKernel(const OpInputs& in)
{
    const double flops = in.namedNumber("kernel_flop").value_or(0);
    const double gigabytes = in.namedNumber("kernel_num_gb").value_or(0);
    Work work{.bytes = std::round(gigabytes * 1e9), .remark = "Inductor's estimate"};
    if (gigabytes <= 0) {
        for (std::size_t index = 0; index < in.count(); ++index) {
            const Tensor argument = in.isTensor(index) ? in.tensor(index) : Tensor();
            if (argument.rank() > 0 && argument.type.bytes >= 4 && argument.type.precision == Precision::Unknown) {
                throw NoFigure("a kernel that takes indices may read only part of its tensors");
            }
        }
        work = {.bytes = overAllTensors<0>(in).bytes, .remark = "each argument is counted once, and whole"};
    }
    if (flops > 0) {
        work.flops = flops;
        work.precision = in.precisionOf(in.tensor(0));
    }
    return work;
}

Work inductorTemplate(const OpInputs& in)
{
    if (in.namedNumber("kernel_flop").value_or(0) <= 0) {
        throw NoFigure("Inductor recorded no FLOPs for its template");
    }
    return inductorKernel(in);
}

/// A name with no namespace is in `aten::`, and stands for its in-place form too.
const std::vector<std::pair<std::string_view, Formula>>& formulaTable()
{
    static const std::vector<std::pair<std::string_view, Formula>> table{
        {"mm bmm _int_mm", matrixProduct<0>},
        {"addmm baddbmm _addmm_activation", matrixProduct<1, 0>},
        {"_scaled_mm", matrixProduct<0, 4, 6>},
        {"_grouped_mm", groupedProduct},
        {"convolution", convolution},
        {"convolution_backward", convolutionBackward},
        {"_scaled_dot_product_flash_attention", attention<AttentionSchema{0, 4}>},
        {"_scaled_dot_product_efficient_attention _scaled_dot_product_cudnn_attention",
            attention<AttentionSchema{0, 6, 3}>},
        {"_scaled_dot_product_flash_attention_backward", attention<AttentionSchema{1, 11}>},
        {"_scaled_dot_product_efficient_attention_backward", attention<AttentionSchema{1, 11, 4}>},
        {"_scaled_dot_product_cudnn_attention_backward", attention<AttentionSchema{1, 14, 8}>},
        {"flash_attn::_flash_attn_forward", attention<AttentionSchema{0, 5, absent, 6, 1}>},
        {"flash_attn::_flash_attn_backward", attention<AttentionSchema{1, 11, absent, 12, 1}>},
        {"layer_norm native_layer_norm rms_norm _fused_rms_norm native_batch_norm cudnn_batch_norm miopen_batch_norm "
         "_native_batch_norm_legit _native_batch_norm_legit_no_training native_group_norm",
            perElement<5, 2>},
        {"native_layer_norm_backward _fused_rms_norm_backward native_batch_norm_backward cudnn_batch_norm_backward "
         "miopen_batch_norm_backward native_group_norm_backward",
            perElement<5, 3>},
        {"_C::rms_norm aiter::rmsnorm aiter::add_rmsnorm sgl_kernel::rmsnorm", overAllTensors<5>},
        {"_C::fused_add_rms_norm sgl_kernel::fused_add_rmsnorm", overAllTensors<5, 2>},
        {"_C::silu_and_mul _C::gelu_and_mul _C::gelu_tanh_and_mul sgl_kernel::silu_and_mul sgl_kernel::gelu_and_mul "
         "aiter::silu_and_mul",
            overAllTensors<1>},
        {"_softmax _log_softmax", softmax},
        {"_softmax_backward_data _log_softmax_backward_data", perElement<3, 3>},
        {"abs neg exp log log1p sqrt rsqrt reciprocal sin cos tanh erf sigmoid relu leaky_relu hardtanh hardswish gelu "
         "silu clamp clamp_min clamp_max bitwise_not tril triu",
            elementwise<1>},
        {"add sub rsub mul div pow maximum minimum masked_fill bitwise_and bitwise_or threshold_backward gelu_backward "
         "silu_backward tanh_backward sigmoid_backward leaky_relu_backward hardtanh_backward native_dropout_backward",
            elementwise<2>},
        {"where addcmul addcdiv lerp", elementwise<3>},
        {"eq ne lt le gt ge logical_and logical_or", elementwise<2, true>},
        {"fill zero", perElement<0, 1>},
        {"sum nansum mean amax amin logsumexp", reduction<true>},
        {"max min argmax argmin all any", reduction<false>},
        {"copy", tensorCopy},
        {"cat", concatenation},
        {"embedding", rowLookup<1>},
        {"index_select", rowLookup<2, 1>},
        {"gather", elementLookup},
    };
    return table;
}

} // namespace

Formula formulaOf(std::string_view op)
{
    static const auto formulas = [] {
        std::map<std::string, Formula, std::less<>> byName;
        for (const auto& [names, formula] : formulaTable()) {
            for (const std::string_view name : split(names, ' ')) {
                const std::string full = (contains(name, "::") ? "" : "aten::") + std::string(name);
                byName[full] = byName[full + '_'] = formula;
            }
        }
        return byName;
    }();
    for (const std::string_view prefix : {"triton_poi_", "triton_red_", "triton_per_", "triton_tem_"}) {
        if (op.starts_with(prefix)) {
            return prefix == "triton_tem_" ? inductorTemplate : inductorKernel;
        }
    }
    const auto found = formulas.find(op);
    return found != formulas.end() ? found->second : nullptr;
}

} // namespace kernlane
