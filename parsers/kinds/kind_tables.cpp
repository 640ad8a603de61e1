// The built-in rules for the kinds of launches, written as in a file for `--rules`.

#include "parsers/kinds/kind_rules.h"

namespace kernlane {

const KindRules& gpuKindRules()
{
    static const KindRules rules(R"rules(
# The op that issued the kernel: PyTorch's process groups and symmetric memory, then vLLM, SGLang and AITER.
communication op     /^(record_param_comms$|c10d::|_?c10d_functional(_autograd)?::|nccl:)/
communication op     /^symm_mem::(one_shot|two_shot|multimem|reduce_scatter|all_to_all|nvshmem)/
communication op     /^(_C_custom_ar|vllm|sglang|sgl_kernel|aiter)::(\w+place_|qr_|reg_)?all_?(reduce|gather)(_reg|_unreg)?$/

# The collective libraries. DeepEP is `dpsk::ep` in DeepSeek's own traces, and its layout kernel only counts tokens.
communication kernel /(?-i:nccl|rccl|msccl)|^(void )?(nvshmem|rocshmem|oneccl)/
compute       kernel get_dispatch_layout
communication kernel /deep_ep|dpsk::ep::(inter|intra)node/

# Kernels that compute as well. Inductor names a kernel after all the ops near it, collectives included.
compute       kernel /gemm|matmul|norm|attention|fus(ed|ion)|^triton_(poi|red|per|tem|for)_/

# The custom collectives of vLLM, SGLang, TensorRT-LLM, PyTorch's symmetric memory and others.
communication kernel /hybrid_ep::(dispatch|combine|device_sync)|moeA2A(Dispatch|Combine)|^(void )?k?userbuffers_|symmetric_memory::barrier/
communication kernel /cross_device_reduce|quickreduce|(pplx|mori::).*(dispatch|combine)/
communication kernel /(^|[^a-z])(all_?reduce|all_?gather|all_?to_?all|all2all|reduce_?scatter)/
communication kernel /(?-i:All[Rr]educe|All[Gg]ather|All[Tt]o[Aa]ll|ReduceScatter)/
)rules",
        "the rules for GPUs");
    return rules;
}

const KindRules& tenstorrentKindRules()
{
    static const KindRules rules(R"rules(
# Collectives that are fused with a computation.
compute       kernel /Matmul|RMS|Norm|SDPA/

communication kernel /AllGather|ReduceScatter|AllReduce|AllToAll|AllBroadcast|PointToPoint/
communication kernel /^(Send|Recv)(Direct)?Async|^(ReduceToRoot|SliceReshardAsync|SelectiveReduceCombine)/
communication kernel /^(Broadcast|Dispatch|Combine)(DeviceOperation)?$/

# What tt-perf-report calls data movement.
memory        kernel /^(Move|Copy|Clone|Reshard|Halo|Where|PaddedSlice|SliceWrite|PagedUpdateCache)((Device)?Operation)?$/
memory        kernel /^(InterleavedToSharded|ShardedToInterleaved)/
)rules",
        "the rules for Tenstorrent");
    return rules;
}

} // namespace kernlane
