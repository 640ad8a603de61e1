#include "model/reports/kernels/categories.h"

#include "model/base/demangle.h"
#include "model/table/text_filter.h"
#include "model/vendors/tpu/tpu_data.h"

#include <algorithm>

namespace kernlane {
namespace {

struct CategoryRule {
    CategoryRule(Category result, std::string_view expression)
        : category(result)
        , pattern(expression)
    {
    }

    Category category;
    TextFilter pattern;
};

/// PyTorch's own ops, without `aten::` and the underscores around the name. Most are too short for `nameRules`.
const std::vector<CategoryRule>& atenRules()
{
    using enum Category;
    static const std::vector<CategoryRule> rules{
        {Gemm, "/^((scaled_|grouped_|int_|add|b|badd?b|addb)*mm|(add)?mv|v?dot|linear|addmm_activation|einsum)$/"},
        {Layout,
            "/^(copy|to_copy|to|clone|contiguous|cat|stack|index|index_(select|put|put_impl|copy|add)|gather|"
            "scatter\\w*|embedding\\w*|repeat\\w*|roll|flip|constant_pad_nd|local_scalar_dense|masked_select|"
            "(slice|select|unfold)_backward|foreach_copy)$/"},
        {Reduction,
            "/^(sum|nansum|mean|prod|a?max|a?min|aminmax|arg(max|min)|all|any|var|std|var_mean|cum\\w+|logsumexp|"
            "(linalg_vector_|foreach_)?norm|nonzero|topk|sort|nll_loss\\w*)$/"},
        {Elementwise,
            "/^(add|r?sub|mul|div|neg|abs|pow|r?sqrt|exp|log|log1p|sin|cos|tanh|erf|sigmoid|reciprocal|eq|ne|[lg][te]|"
            "where|clamp\\w*|m(ax|in)imum|lerp|addc(mul|div)|fill|zero|masked_fill|(bitwise|logical|foreach)_\\w+|"
            "(threshold|tanh|sigmoid)(_backward)?|arange|uniform|normal|bernoulli|fused_(adamw?|sgd)|tri[lu])$/"},
    };
    return rules;
}

/// For other ops and for kernels. The first match decides, so a fused kernel counts as its costliest part.
const std::vector<CategoryRule>& nameRules()
{
    using enum Category;
    static const std::vector<CategoryRule> rules{
        {Layout, "/reshape_and_cache|concat_and_cache|store_?kv|set_\\w*kv_buffer|(Create|Concat)\\w*Heads/"},
        {Moe,
            "/(^|[^a-z])f?moe|(?-i:Moe|MoE)|expert|matmul_ogs|topk_?(gating|softmax)|grouped_?topk|ep_(scatter|gather)"
            "/"},
        {Attention, "/attention|attn|flash|fmha|sdpa|(^|[^a-z])(mha|mla)([^a-z]|$)|BatchPrefill|BatchDecode/"},
        {Convolution, "/conv(olution|\\d|_|$|[^a-z])|(?-i:Conv[A-Z])|fprop|[dw]grad|winograd|igemm_(fwd|bwd|wrw)/"},
        {Gemm,
            "/gemm|gemv|mat_?mul|nvjet|(^|_)Cijk_|cublas|wvSplitK|marlin|dot_general|(^|[^a-z])(b|add)?(mm|dot)"
            "([^a-z]|$)|linear([^a-z]|$)/"},
        {Norm, "/(layer|batch|group|rms|instance)_?norm|(^|[^a-z])(bn_(fw|bw)|norm([^a-z]|$))|soft_?max/"},
        {Layout,
            "/copy|memcpy|get_rows|TensorMove|transpose|permute|concat|CatArray|gather|scatter|index_?(select|put|"
            "elementwise)|embedding(s|"
            "V2)?([^a-z]|$)|reshape|(^|[^a-z])(un)?(tilize|slice|split|pad|fold)|reshard|typecast|^cast|TransData|"
            "nchwToNhwc|nhwcToNchw|data formatting|dynamic.update.slice/"},
        {Reduction, "/reduc|pool|topk|sort|scan|arg_?max|cumsum|(^|[^a-z])(sum|mean)([^a-z]|$)|^triton_(red|per)_/"},
        {Elementwise,
            "/element_?wise|eltwise|pointwise|unary|binary|ternary|^triton_poi_|multi_tensor_apply|^Foreach|random|"
            "philox|[sgr][ie]lu|swiglu|"
            "act_and_mul|rotary|rope|dropout|quant|adam|memset|loop.fusion|EigenMetaKernel|"
            "(^|[^a-z])(add|sub|mul|muls|(real)?div|neg|exp|tanh|r?sqrt|pow|sigmoid|fill|select|convert)([^a-z]|$)/"},
    };
    return rules;
}

std::optional<Category> firstCategory(const std::vector<CategoryRule>& rules, std::string_view name)
{
    const auto rule = std::ranges::find_if(
        rules, [&](const CategoryRule& each) { return !name.empty() && each.pattern.matches(name); });
    return rule != rules.end() ? std::optional(rule->category) : std::nullopt;
}

std::optional<Category> categoryOfOp(std::string_view op)
{
    constexpr std::string_view aten = "aten::";
    if (op.starts_with(aten) && op.find_first_not_of('_', aten.size()) != std::string_view::npos) {
        const std::string_view name = op.substr(0, op.find_last_not_of('_') + 1);
        if (const auto category = firstCategory(atenRules(), name.substr(name.find_first_not_of('_', aten.size())))) {
            return category;
        }
    }
    // JAX and TensorFlow put the op after the path of its layers, whose names say nothing about it.
    return firstCategory(nameRules(), op.substr(op.find_last_of('/') + 1));
}

/// Inductor names a kernel after all the ops near it, so only the kernel's type and a norm in the name can be trusted.
std::optional<Category> categoryOfInductorKernel(std::string_view kernel)
{
    static const std::vector<CategoryRule> rules{{Category::Elementwise, "/^triton_(poi|for)_/"},
        {Category::Norm, "/^triton_(red|per)_.*(_norm|softmax|rsqrt)/"}, {Category::Reduction, "/^triton_(red|per)_/"}};
    return firstCategory(rules, kernel);
}

} // namespace

std::string_view categoryName(Category category)
{
    constexpr std::array<std::string_view, 10> names{"GEMM", "attention", "convolution", "MoE", "norm", "elementwise",
        "reduction", "layout and copies", "communication", "other"};
    return names.at(static_cast<std::size_t>(category));
}

const Needs& categoryNeeds()
{
    static const Needs needs{.events = false, .allColumns = false, .columns = {hloCategoryColumn.name}};
    return needs;
}

Category categoryOf(const Source& source, LaunchIndex launch)
{
    const LaunchKind kind = source.launches.field(launch, &Launch::kind);
    if (kind == LaunchKind::Communication) {
        return Category::Communication;
    }
    const std::string_view kernel = source.strings[source.launches.field(launch, &Launch::kernel)];
    std::optional<Category> category = categoryOfInductorKernel(kernel);
    category = category ? category : categoryOfOp(source.strings[source.launches.field(launch, &Launch::op)]);
    if (!category && kind == LaunchKind::Memory) {
        return Category::Layout;
    }
    category = category ? category : firstCategory(nameRules(), demangled(kernel));
    const ColumnValue hlo = source.launchValue(launch, hloCategoryColumn);
    if (const auto* name = std::get_if<std::string_view>(&hlo); !category && name != nullptr) {
        // A TPU runs matrix products as convolutions, and a true convolution is known by its op.
        category = name->starts_with("convolution") ? Category::Gemm : firstCategory(nameRules(), *name);
    }
    return category.value_or(Category::Other);
}

} // namespace kernlane
