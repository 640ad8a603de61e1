"""Traces of shapes that make a careless program slow, in any size."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

Event = dict[str, object]


def write(out: Path, events: Iterable[Event], **keys: object) -> None:
    with out.open("w") as file:
        file.write(json.dumps({**keys, "traceEvents": list(events)}))


def launch(number: int, time: int, name: str = "gemm",
           stream: int = 7) -> Iterator[Event]:
    ids = {"correlation": number}
    yield {"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel",
           "pid": 9, "tid": 9, "ts": time, "dur": 1, "args": ids}
    yield {"ph": "X", "cat": "kernel", "name": name, "pid": 0, "tid": stream,
           "ts": time + 5, "dur": 1 + number % 7, "args": ids}


def tracks(out: Path, count: int) -> None:
    write(out, (event for number in range(count) for event in
                launch(number, 10 * number, stream=number)))


def names(out: Path, count: int) -> None:
    write(out, (event for number in range(count) for event in
                launch(number, 10 * number, f"void fused<{number}>(int)")))


def reverse_order(out: Path, count: int) -> None:
    write(out, (event for number in reversed(range(count)) for event in
                launch(number, 10 * number)))


def nesting(out: Path, depth: int) -> None:
    """Ten towers. Each level issues a launch, and starts and ends a flow."""
    def events() -> Iterator[Event]:
        for number in range(10 * depth):
            tower, level = divmod(number, depth)
            start = 10 * (2 * tower * depth + level)
            host = {"pid": 9, "tid": 9, "name": "level"}
            yield {"ph": "X", "cat": "cpu_op", "ts": start,
                   "dur": 20 * (depth - level) - 5, **host}
            yield from launch(number, start + 1)
            yield {"ph": "s", "id": number, "ts": start + 3, **host}
            yield {"ph": "f", "id": number, "ts": start + 4, **host}

    write(out, events())


def ranks(out: Path, count: int) -> None:
    out.mkdir()
    step = {"ph": "X", "cat": "user_annotation", "name": "ProfilerStep#1",
            "pid": 9, "tid": 9, "ts": 0, "dur": 5000}
    events = [step, *(event for number in range(300) for event in launch(
        number, 10 * number, "gemm" if number % 10 else "ncclAllReduce"))]
    for rank in range(count):
        write(out / f"rank-{rank}.json", events,
              distributedInfo={"rank": rank, "world_size": count})


def processes(out: Path, count: int) -> None:
    """Ranks in one file."""
    with out.open("w") as file:
        file.write("KernelName,gpu-id,pid,grd,wgr,BeginNs,EndNs\n")
        for row in range(300 * count):
            file.write(f"k{row // 30},0,{row // 300},64,64,{row},{row + 9}\n")


def steps(count: int, mark: Callable[[int], str],
          op_of: Callable[[int, int], tuple[str, int]]) -> Iterator[Event]:
    """`op_of` gives the kernel and the rows of each of a step's five ops."""
    host = {"ph": "X", "pid": 9, "tid": 9}
    for step in range(count):
        yield {**host, "cat": "user_annotation", "name": mark(step),
               "ts": 100 * step, "dur": 99}
        for place in range(5):
            kernel, rows = op_of(step, place)
            time = 100 * step + 15 * place + 1
            yield {**host, "cat": "cpu_op", "name": "aten::mm", "ts": time,
                   "dur": 3, "args": {"Input Dims": [[rows, 64], [64, 64]],
                                      "Input type": ["float", "float"]}}
            yield from launch(5 * step + place + 1, time + 1, kernel)


def new_shapes(out: Path, count: int) -> None:
    write(out, steps(count, "ProfilerStep#{}".format,
                     lambda step, place: (f"k{place}",
                                          64 if place else step + 1)))


def new_kernels(out: Path, count: int) -> None:
    write(out, steps(count, "ProfilerStep#{}".format,
                     lambda step, place: (f"k{place or f'_{step}'}", 64)))


def serving_steps(out: Path, count: int) -> None:
    """SGLang's marks. Every tenth step is a prefill of its own length."""
    def tokens(step: int) -> int:
        return 1 + (step * 7919 % 256 if step % 10 else step * 31 % 8192)

    write(out, steps(
        count,
        lambda step: (f"step[DECODE bs={tokens(step)}]" if step % 10
                      else f"step[EXTEND bs=1 toks={tokens(step)}]"),
        lambda step, place: (f"k{place}", tokens(step))))


# With the larger of the two sizes.
SHAPES: dict[str, tuple[Callable[[Path, int], None], int]] = {
    "tracks": (tracks, 100_000), "names": (names, 1_000_000),
    "levels of nesting": (nesting, 10_000),
    "launches in reverse": (reverse_order, 1_000_000),
    "ranks": (ranks, 1000), "processes": (processes, 1000),
    "steps with a new shape": (new_shapes, 50_000),
    "steps with a new kernel": (new_kernels, 50_000),
    "serving steps": (serving_steps, 100_000)}
