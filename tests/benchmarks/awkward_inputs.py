"""Traces of shapes that make a careless program slow, in any size."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

Event = dict[str, object]


def write(out: Path, events: Iterable[Event], **keys: object) -> None:
    with out.open("w") as file:
        json.dump({**keys, "traceEvents": list(events)}, file)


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


# With the larger of the two sizes.
SHAPES: dict[str, tuple[Callable[[Path, int], None], int]] = {
    "tracks": (tracks, 100_000), "names": (names, 1_000_000),
    "levels of nesting": (nesting, 10_000),
    "launches in reverse": (reverse_order, 1_000_000),
    "ranks": (ranks, 1000), "processes": (processes, 1000)}
