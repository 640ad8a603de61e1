#!/usr/bin/env python3
"""Write the serving demo: a made-up engine before and after a change.

The change slows the attention kernel of decode steps. The second run is
longer and has longer prompts. Each archive holds the trace and the capture
of the graphs that its decode steps replay.
"""

import gzip
import io
import json
import math
import random
import tarfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from make_demo import Op, Recorder

LAYERS, WIDTH = 2, 4096
TOKEN_BUDGET, MOST_REQUESTS = 1024, 16
GRAPH_SIZES = [1, 2, 4, 8, 16]


@dataclass
class Request:
    arrival: float
    prompt: int
    answer: int
    computed: int = 0


# A request, and the tokens that a step computes for it.
Chunks = list[tuple[Request, int]]


def linear(tokens: int, inner: int, columns: int) -> Op:
    cost = inner * columns / WIDTH ** 2 * (130 + 0.9 * tokens)
    kernel = "gemm_bf16_16x256" if tokens <= 16 else "gemm_bf16_128x128"
    return Op("aten::mm", [[tokens, inner], [inner, columns]], kernel, cost)


def model_ops(tokens: int, attention: list[Op]) -> list[Op]:
    norm = Op("aten::rms_norm", [[tokens, WIDTH]], "rms_norm",
              20 + 0.05 * tokens)
    return [norm, linear(tokens, WIDTH, 3 * WIDTH), *attention,
            linear(tokens, WIDTH, 4 * WIDTH),
            linear(tokens, 4 * WIDTH, WIDTH)] * LAYERS


def attention_op(kernel: str, tokens: int, microseconds: float) -> Op:
    return Op(f"demo::{kernel}", [[tokens, 32, 128]], kernel, microseconds)


def sums_text(chunks: Chunks) -> str:
    sizes = [(count, request.computed + count) for request, count in chunks]
    return (f"{len(sizes)}(sq{sum(q for q, _ in sizes)}"
            f"sk{sum(k for _, k in sizes)}"
            f"sqsq{sum(q * q for q, _ in sizes)}"
            f"sqsk{sum(q * k for q, k in sizes)})")


def replay(recorder: Recorder, ops: list[Op]) -> None:
    correlation = {"correlation": len(recorder.events) + 1}
    with recorder.on_host("cuda_runtime", "cudaGraphLaunch", correlation):
        pass
    for op in ops:
        recorder.run_on_device(op, correlation)


def run_step(recorder: Recorder, prefill: Chunks, decode: Chunks,
             after: bool) -> None:
    tokens = sum(count for _, count in prefill + decode)
    padded = next((size for size in GRAPH_SIZES if size >= tokens), tokens)
    lengths = sum(request.computed + 1 for request, _ in decode)
    products = sum(count * (each.computed + count) for each, count in prefill)
    decoding = 300 + 0.11 * lengths
    mark = (f"execute_{tokens}_context_{sums_text(prefill)}"
            f"_generation_{sums_text(decode)}")
    with recorder.on_host("user_annotation", mark):
        if prefill:
            cost = 90 + 0.11 * lengths + 0.002 * products
            for op in model_ops(
                    tokens, [attention_op("flash_attention", tokens, cost)]):
                recorder.run(op)
        else:
            cost = decoding * (1.4 if after else 1)
            replay(recorder, model_ops(
                padded, [attention_op("paged_attention", padded, cost)]))
    batch = len(prefill + decode)
    recorder.run(Op("demo::sample", [[batch, 32000]], "sample_top_p",
                    60 + 2 * batch))
    recorder.synchronise()
    recorder.now += recorder.random.uniform(120, 200)


def make_requests(after: bool) -> list[Request]:
    dice = random.Random(7 + int(after))
    requests = []
    arrival = 0.0
    for index in range(130 if after else 90):
        # A lull lets the server run empty.
        is_lull = index % 24 == 23
        arrival += 250_000 if is_lull else dice.expovariate(1 / 16_000)
        prompt = dice.lognormvariate(math.log(330 if after else 300), 0.5)
        requests.append(Request(arrival, round(prompt), dice.randint(8, 28)))
    return requests


def serve(after: bool) -> Recorder:
    recorder = Recorder(seed=int(after))
    queue = make_requests(after)
    while queue:
        recorder.now = max(recorder.now, queue[0].arrival)
        running = [each for each in queue
                   if each.arrival <= recorder.now][:MOST_REQUESTS]
        decode = [(each, 1) for each in running
                  if each.computed >= each.prompt]
        prefill = []
        budget = TOKEN_BUDGET - len(decode)
        for each in running:
            count = min(each.prompt - each.computed, budget)
            if count > 0:
                prefill.append((each, count))
                budget -= count
        run_step(recorder, prefill, decode, after)
        for each, count in prefill + decode:
            each.computed += count
        queue = [each for each in queue
                 if each.computed < each.prompt + each.answer]
    return recorder


def capture() -> Recorder:
    recorder = Recorder(seed=2)

    def call(name: str) -> None:
        correlation = {"correlation": len(recorder.events) + 1}
        with recorder.on_host("cuda_runtime", name, correlation):
            pass

    for size in reversed(GRAPH_SIZES):
        with recorder.on_host("user_annotation", f"capture_{size}_FULL"):
            call("cudaStreamBeginCapture")
            for op in model_ops(
                    size, [attention_op("paged_attention", size, 0)]):
                with recorder.on_host("cpu_op", op.name, op.shapes()):
                    call("cudaLaunchKernel")
            call("cudaStreamEndCapture")
    return recorder


def write_archive(name: str, members: dict[str, dict[str, Any]]) -> None:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for member, trace in members.items():
            data = json.dumps(trace, separators=(",", ":")).encode()
            info = tarfile.TarInfo(member)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    path = Path(__file__).with_name(f"{name}.tar.gz")
    path.write_bytes(gzip.compress(packed.getvalue(), mtime=0))


def main() -> None:
    for name in ("serving-before", "serving-after"):
        write_archive(name, {
            f"{name}.json": serve(name == "serving-after").trace(),
            "capture.json": capture().trace()})


if __name__ == "__main__":
    main()
