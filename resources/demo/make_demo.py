#!/usr/bin/env python3
"""Write the demo: a made-up training run before and after a change.

The change slows one matrix product at one shape, splits a fused activation
in two, and speeds up the layer norm. The first step of each run warms up;
the signposts `start` and `stop` enclose the others.
"""

import argparse
import gzip
import json
import math
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

HOST, MAIN_THREAD, GPU = 4200, 4200, 0
COMPUTE_STREAM, COLLECTIVE_STREAM = 7, 20
LAYERS = 6
STEPS = range(1, 7)
ATTENTION = "aten::_scaled_dot_product_flash_attention"
WEIGHTS, RESERVED = 906_000_000, 2_400_000_000
HEADS = [8, 16, 512, 64]


@dataclass(frozen=True)
class Op:
    name: str
    dims: list[list[int]]
    kernel: str
    microseconds: float
    category: str = "kernel"
    stream: int = COMPUTE_STREAM
    # The values of the scalar arguments that follow the tensors.
    scalars: tuple[str, ...] = ()
    # A collective's name, elements and ranks.
    message: tuple[str, int, int] | None = None
    # When the kernel ends, if other ranks decide that.
    end: float | None = None
    # The modules around it within its layer, the outermost first.
    modules: tuple[str, ...] = ()

    def shapes(self) -> dict[str, Any]:
        shapes: dict[str, Any] = {"Input Dims": self.dims,
                                  "Input type": ["bf16"] * len(self.dims)}
        if self.scalars:
            shapes["Concrete Inputs"] = [*[""] * len(self.dims), *self.scalars]
        return shapes

    def message_fields(self) -> dict[str, Any]:
        if not self.message:
            return {}
        name, elements, ranks = self.message
        return {"Collective name": name, "dtype": "BFloat16",
                "In msg nelems": elements, "Out msg nelems": elements,
                "Group size": ranks, "Process Group Name": "0"}


def matmul(rows: int, inner: int, columns: int, microseconds: float) -> Op:
    dims = [[rows, inner], [inner, columns]]
    return Op("aten::mm", dims, "gemm_bf16_128x128", microseconds)


def elementwise(name: str, width: int, microseconds: float) -> Op:
    functor = f"demo::{name.title()}Functor"
    kernel = f"void demo::elementwise<{functor}>(int, {functor})"
    return Op(f"aten::{name}", [[4096, width]], kernel, microseconds)


def forward_ops(after: bool) -> list[Op]:
    norm = Op("aten::layer_norm", [[4096, 1024], [1024]],
              "layer_norm_forward", 31 if after else 48)
    activation = (
        [elementwise("sigmoid", 4096, 44), elementwise("mul", 4096, 52)]
        if after else [elementwise("silu", 4096, 58)])
    ops = [
        (norm, "LayerNorm"),
        (matmul(4096, 1024, 3072, 142), "Attention QKVProjection"),
        (Op(ATTENTION, [HEADS] * 3, "attention_forward", 196,
            scalars=("0.", "False")), "Attention"),
        (matmul(4096, 1024, 1024, 55), "Attention OutProjection"),
        (norm, "LayerNorm"),
        (matmul(4096, 1024, 4096, 181), "MLP UpProjection"),
        *[(op, "MLP Activation") for op in activation],
        (matmul(4096, 4096, 1024, 305 if after else 176),
         "MLP DownProjection"),
        (elementwise("add", 1024, 19), ""),
    ]
    return [replace(op, modules=("Model", "Layer", *path.split()))
            for op, path in ops]


BACKWARD_OPS = [
    matmul(1024, 4096, 4096, 188),
    elementwise("mul", 1024, 21),
    matmul(4096, 3072, 1024, 149),
    Op(ATTENTION + "_backward", [HEADS] * 4, "attention_backward", 438,
       scalars=(*[""] * 6, "0.", "False")),
    Op("aten::native_layer_norm_backward", [[4096, 1024]],
       "layer_norm_backward", 72),
    Op("c10d::allreduce_", [[12582912]], "ncclKernel_AllReduce_Sum_bf16",
       410, stream=COLLECTIVE_STREAM, message=("allreduce", 12582912, 4)),
]
INPUT_COPY = Op("aten::copy_", [[8, 512], [8, 512]],
                "Memcpy HtoD (Pinned -> Device)", 26, "gpu_memcpy")
OPTIMIZER = Op("aten::fused_adam_", [[75497472]], "fused_adam", 820)


class Recorder:
    """Plays ops on a host clock and on the streams that lag behind it."""

    def __init__(self, seed: int) -> None:
        self.events: list[dict[str, Any]] = []
        self.random = random.Random(seed)
        self.now = 100.0
        self.stream_ends = {COMPUTE_STREAM: 0.0, COLLECTIVE_STREAM: 0.0}
        self.slowdown = 1.0
        self.blocks: list[int] = []

    def add_slice(self, category: str, name: str, track: tuple[int, int],
                  span: tuple[float, float], args: dict[str, Any]) -> None:
        start, end = (round(time, 3) for time in span)
        self.events.append({
            "ph": "X", "cat": category, "name": name, "pid": track[0],
            "tid": track[1], "ts": start, "dur": round(end - start, 3),
            "args": args})

    @contextmanager
    def on_host(self, category: str, name: str,
                args: dict[str, Any] | None = None) -> Iterator[None]:
        start = self.now
        self.now += self.random.uniform(4, 12)
        yield
        self.now += self.random.uniform(4, 12)
        self.add_slice(category, name, (HOST, MAIN_THREAD),
                       (start, self.now), args or {})
        self.now += self.random.uniform(2, 6)

    def run(self, op: Op) -> None:
        correlation = {"correlation": len(self.events) + 1}
        with self.on_host("cpu_op", op.name, op.shapes()):
            with self.on_host("cuda_runtime", "cudaLaunchKernel", correlation):
                pass
        self.run_on_device(op, correlation)

    def run_on_device(self, op: Op, correlation: dict[str, int]) -> None:
        start = 2 + max(self.now, self.stream_ends[COMPUTE_STREAM],
                        self.stream_ends[op.stream])
        spread = self.random.lognormvariate(0, 0.035)
        end = op.end or start + op.microseconds * spread * self.slowdown
        self.stream_ends[op.stream] = end
        self.add_slice(op.category, op.kernel, (GPU, op.stream), (start, end),
                       {**correlation, "device": GPU, "stream": op.stream,
                        **op.message_fields()})

    def run_all(self, annotation: str, ops: list[Op]) -> None:
        with self.on_host("user_annotation", annotation):
            self.run_in_modules(ops, 0)

    def run_in_modules(self, ops: list[Op], depth: int) -> None:
        for names, group in groupby(ops, lambda op: op.modules[depth:][:1]):
            start = self.now
            if names:
                self.run_in_modules(list(group), depth + 1)
                self.add_slice("python_function", f"nn.Module: {names[0]}_0",
                               (HOST, MAIN_THREAD),
                               (start - 0.5 + depth / 10,
                                self.now - 1 - depth / 10), {})
                continue
            for op in group:
                self.account(op)
                self.run(op)

    def account(self, op: Op) -> None:
        """Forward ops allocate their outputs, and later ops free them."""
        if op.modules:
            size = 2 * math.prod(op.dims[0][:-1]) * op.dims[-1][-1]
            self.blocks.append(size)
            self.memory_event(size, len(self.blocks))
        kept = 0 if op is OPTIMIZER else len(self.blocks) - 2
        while not op.modules and len(self.blocks) > max(kept, 0):
            self.memory_event(-self.blocks.pop(), len(self.blocks) + 1)

    def memory_event(self, size: int, address: int) -> None:
        self.events.append({
            "ph": "i", "s": "t", "name": "[memory]", "pid": HOST,
            "tid": MAIN_THREAD, "ts": round(self.now + 1, 3),
            "args": {"Device Type": 1, "Device Id": GPU, "Addr": address,
                     "Bytes": size, "Total Reserved": RESERVED,
                     "Total Allocated": WEIGHTS + sum(self.blocks)}})

    def synchronise(self) -> None:
        with self.on_host("cuda_runtime", "cudaDeviceSynchronize"):
            self.now = max(self.now, *self.stream_ends.values())

    def signpost(self, name: str) -> None:
        self.events.append({"ph": "i", "s": "g", "name": name, "pid": HOST,
                            "tid": MAIN_THREAD, "ts": round(self.now, 3)})
        self.now += 5

    def label(self, field: str, pid: int, tid: int, name: str) -> None:
        self.events.append({"ph": "M", "name": field, "pid": pid, "tid": tid,
                            "args": {"name": name}})

    def trace(self) -> dict[str, Any]:
        self.label("process_name", HOST, 0, "Host")
        self.label("thread_name", HOST, MAIN_THREAD, "main thread")
        self.label("process_name", GPU, 0, "GPU 0")
        for stream in self.stream_ends:
            self.label("thread_name", GPU, stream, f"stream {stream}")
        return {"deviceProperties": [{"id": GPU, "name": "Synthetic GPU"}],
                "traceEvents": self.events}


def record(after: bool, seed: int) -> dict[str, Any]:
    recorder = Recorder(seed)
    for step in STEPS:
        recorder.slowdown = 1.5 if step == STEPS[0] else 1.0
        if step == STEPS[1]:
            recorder.signpost("start")
        with recorder.on_host("user_annotation", f"ProfilerStep#{step}"):
            recorder.run_all("data", [INPUT_COPY])
            recorder.run_all("forward", forward_ops(after) * LAYERS)
            recorder.run_all("backward", BACKWARD_OPS * LAYERS)
            recorder.run_all("optimizer", [OPTIMIZER])
            recorder.synchronise()
    recorder.signpost("stop")
    return recorder.trace()


def write(path: Path, after: bool, seed: int) -> None:
    text = json.dumps(record(after, seed), separators=(",", ":"))
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=Path, metavar="FOLDER",
                        help="write twelve runs into FOLDER instead, with the "
                        "change from the eighth on")
    if nights := parser.parse_args().nights:
        nights.mkdir(parents=True, exist_ok=True)
        for night in range(1, 13):
            write(nights / f"night-{night:02}.json.gz", night >= 8, night)
        return
    for seed, name in enumerate(("before", "after")):
        write(Path(__file__).with_name(f"{name}.json.gz"), seed == 1, seed)


if __name__ == "__main__":
    main()
