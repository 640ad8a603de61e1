#!/usr/bin/env python3
"""Write the demo of collectives: four ranks of a made-up training job.

From the third step on, rank 2 computes more slowly, and the others wait for
it in their collectives.
"""

from contextlib import ExitStack
from dataclasses import replace

from make_demo import COMPUTE_STREAM, Op, Recorder, matmul
from make_serving_demo import write_archive

RANKS, LATE_RANK = 4, 2
STEPS, LAYERS = range(1, 7), 4
LATENCY_US, BUS_BYTES_PER_US = 12, 180_000


def collective(name: str, elements: int) -> Op:
    passes = 2 if name == "allreduce" else 1
    on_bus = 2 * elements * passes * (RANKS - 1) / RANKS
    kernel = "ncclKernel_" + name.title().replace("_", "") + "_bf16"
    return Op(f"c10d::{name}_", [[elements]], kernel,
              LATENCY_US + on_bus / BUS_BYTES_PER_US,
              message=(name, elements, RANKS))


def run_together(ranks: list[Recorder], op: Op) -> None:
    """No rank finishes before the last one has arrived."""
    arrivals = [max(rank.now + 30, rank.stream_ends[COMPUTE_STREAM])
                for rank in ranks]
    end = max(arrivals) + op.microseconds
    for rank in ranks:
        rank.run(replace(op, end=end))


def run_step(ranks: list[Recorder], step: int) -> None:
    for layer in range(LAYERS):
        weights = 2 ** (20 + layer)
        for message in (collective("allgather", weights),
                        collective("reduce_scatter", weights),
                        collective("allreduce", 2 ** (12 + 4 * layer))):
            for number, rank in enumerate(ranks):
                is_late = number == LATE_RANK and step > 2
                rank.slowdown = 1.3 if is_late else 1.0
                rank.run(matmul(4096, 4096, 4096, 690))
            run_together(ranks, message)
    for rank in ranks:
        rank.synchronise()


def main() -> None:
    ranks = [Recorder(seed=number) for number in range(RANKS)]
    for step in STEPS:
        with ExitStack() as marks:
            for rank in ranks:
                marks.enter_context(
                    rank.on_host("user_annotation", f"ProfilerStep#{step}"))
            run_step(ranks, step)
    write_archive("ranks", {
        f"rank-{number}.json": {
            "baseTimeNanoseconds": 1_767_225_600 * 10 ** 9,
            "distributedInfo": {"rank": number, "world_size": RANKS},
            **rank.trace()}
        for number, rank in enumerate(ranks)})


if __name__ == "__main__":
    main()
