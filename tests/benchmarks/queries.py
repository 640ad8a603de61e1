#!/usr/bin/env python3
"""Measure what follows the load: SQL, exports, and runs of launch files.

It builds its inputs, checks each answer against arithmetic on the input, and
prints each figure beside its target.
"""

import argparse
import csv
import io
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import big_inputs
from big_inputs import made
from timing import Job, Result, in_turns, require_equal, run

ROOT = Path(__file__).resolve().parents[2]
Event = dict[str, object]

HOST: Event = {"ph": "X", "pid": 9, "tid": 9}
DEVICE: Event = {"ph": "X", "cat": "kernel", "pid": 0, "tid": 7}

LAUNCHES_IN_BATCH = 20
LAUNCHES_IN_STEP = 1000
LAUNCHES_FOR_COLLECTIVE = 20
# Rank R's collectives take R % SPEEDS microseconds longer than rank 0's.
SPEEDS = 8


def report(what: str, figure: float, limit: float | None, how: str) -> None:
    target = "" if limit is None else f"<= {limit}"
    is_met = limit is None or figure <= limit
    print(f"{what:<52}{figure:7.2f}  {target:<8}{'' if is_met else 'MISS':<6}"
          f"{how}", flush=True)


def times(ours: Result, load: Result) -> str:
    return (f"{ours.wall:.2f} s against {load.wall:.2f} s; user CPU "
            f"{ours.user:.2f} s against {load.user:.2f} s; "
            f"{ours.peak / 1e6:.0f} MB")


def require(result: Result, expected: Hashable) -> None:
    if result.answer != expected:
        sys.exit(f"the answer is {result.answer}, and not {expected}")


def sums_of(*columns: str) -> Callable[[str], Hashable]:
    def answer(output: str) -> Hashable:
        rows = list(csv.DictReader(io.StringIO(output)))
        return tuple(round(sum(float(row[column] or 0) for row in rows))
                     for column in columns)

    return answer


@dataclass
class Bench:
    program: Path
    folder: Path
    corpus: Path | None
    megabytes: int
    launches: int
    ranks: int
    rounds: int

    def trace(self) -> Path:
        seed = (self.corpus / "chrome-json/diff/control.json.gz"
                if self.corpus else ROOT / "resources/demo/before.json.gz")
        return made(self.folder / f"{self.megabytes}.json",
                    lambda out: big_inputs.chrome(seed, out, self.megabytes))

    def table(self, columns: list[str], *arguments: str | Path) -> Job:
        return Job([self.program, *arguments, "--format", "csv"],
                   sums_of(*columns))

    def query(self, sql: str, trace: Path) -> Job:
        return self.table(["n"], "sql", sql, trace)

    def after_load(self, what: str, sql: str, trace: Path, expected: int,
                   limit: float | None) -> None:
        ours, load = in_turns(self.query(sql, trace),
                              self.query("SELECT 1 AS n", trace),
                              rounds=self.rounds)
        require(ours, (expected,))
        report(f"{what}, after the load / load", ours.wall / load.wall - 1,
               limit, times(ours, load))


def occurrences(path: Path, text: bytes) -> int:
    count, tail = 0, b""
    with path.open("rb") as file:
        while block := file.read(1 << 24):
            count += (tail + block).count(text)
            tail = block[1 - len(text):]
    return count


def arguments(bench: Bench) -> None:
    """A number of few events, a number of nearly all, and a list."""
    trace = bench.trace()
    for key in ["Sequence number", "External id", "Input type"]:
        bench.after_load(
            f"'{key}'",
            f"SELECT count(args ->> '{key}') AS n FROM events", trace,
            occurrences(trace, f'"{key}"'.encode()), 0.5)


def text_of(events: Iterator[Event]) -> str:
    return ",\n".join(json.dumps(event) for event in events)


def launch(number: int, name: str, time: int, duration: int,
           fields: Event) -> Iterator[Event]:
    ids: Event = {"correlation": number + 1}
    yield {**HOST, "cat": "cuda_runtime", "name": "cudaLaunchKernel",
           "ts": time + 1, "dur": 1, "args": ids}
    yield {**DEVICE, "name": name, "ts": time + 3, "dur": duration,
           "args": {**ids, **fields}}


def batches(count: int) -> Iterator[Event]:
    """Each launch lies in its batch's range, and in one long range."""
    note: Event = {**HOST, "cat": "user_annotation"}
    yield {**note, "name": "run", "ts": 0, "dur": 10 * count}
    for number in range(count):
        batch, place = divmod(number, LAUNCHES_IN_BATCH)
        if place == 0:
            yield {**note, "name": f"layer {batch % 50}", "ts": 10 * number,
                   "dur": 10 * LAUNCHES_IN_BATCH, "args": {"batch": batch}}
        yield from launch(number, f"kernel {place}", 10 * number, 5,
                          {"batch": batch})


def joins(bench: Bench) -> None:
    count = bench.launches
    trace = made(bench.folder / f"batches-{count}.json",
                 lambda out: out.write_text(f"[{text_of(batches(count))}]"))
    within = "l.start_ns BETWEEN s.start_ns AND s.start_ns + s.duration_ns"
    same = "l.args ->> 'batch' = s.args ->> 'batch'"
    for what, tables, expected in [
            ("BETWEEN", f"launches l JOIN signposts s ON {within}", 2 * count),
            ("LEFT JOIN, BETWEEN",
             f"launches l LEFT JOIN signposts s ON {within}", 2 * count),
            ("An argument", f"launches l JOIN signposts s ON {same}", count)]:
        bench.after_load(what, f"SELECT count(s.name) AS n FROM {tables}",
                         trace, expected, 2)
    bench.after_load(
        "BETWEEN, GROUP BY",
        "SELECT s.name, count(*) AS n, sum(l.duration_ns) FROM launches l "
        f"JOIN signposts s ON {within} WHERE s.name LIKE 'layer%' GROUP BY 1",
        trace, count, 2)


def exports(bench: Bench) -> None:
    totals = ["launches", "total_ns"]
    load = bench.table(totals, "kernels", bench.trace())
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder:
        for name, limit in [("export.sqlite", 5), ("export.json.gz", 5),
                            ("export.launches", None)]:
            flags = [] if limit else ["--launches-only"]
            out = Path(folder, name)
            ours, theirs = in_turns(
                Job([bench.program, "export", bench.trace(), "-o", out,
                     *flags]), load, rounds=bench.rounds)
            require_equal(run(bench.table(totals, "kernels", out)), theirs)
            report(f"{name}, with its load / load", ours.wall / theirs.wall,
                   limit, f"{times(ours, theirs)}; the file has "
                   f"{out.stat().st_size / 1e6:.1f} MB")


def rank_events(count: int, ranks: int, delay: int) -> Iterator[Event]:
    """Kernels take 10 us, and collectives 20 us and the delay."""
    for number in range(count):
        step, place = divmod(number, LAUNCHES_IN_STEP)
        time = 1_700_000_000_000_000 + 40 * number
        if place == 0:
            yield {**HOST, "cat": "user_annotation", "ts": time,
                   "name": f"ProfilerStep#{step}",
                   "dur": 40 * LAUNCHES_IN_STEP}
        if place % LAUNCHES_FOR_COLLECTIVE:
            yield from launch(number, f"kernel_{place % 200}", time, 10, {})
            continue
        size = 1000 * (1 + place % 7)
        yield from launch(
            number, "ncclDevKernel_AllReduce", time, 20 + delay,
            {"Collective name": "allreduce", "In msg nelems": size,
             "Out msg nelems": size, "dtype": "Float", "Group size": ranks,
             "Process Group Name": "0"})


def write_ranks(bench: Bench, count: int, out: Path) -> None:
    """Each rank's trace goes through a pipe, and never to the disk."""
    out.mkdir()
    bodies = [text_of(rank_events(count, bench.ranks, delay)).encode()
              for delay in range(SPEEDS)]

    def export(rank: int) -> None:
        job = json.dumps({"rank": rank, "world_size": bench.ranks})
        head = f'{{"distributedInfo": {job}, "traceEvents": ['.encode()
        subprocess.run([bench.program, "export", "-", "--launches-only", "-o",
                        out / f"rank-{rank}.launches"],
                       input=b"".join([head, bodies[rank % SPEEDS], b"]}"]),
                       check=True, capture_output=True)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(export, range(bench.ranks)))


def launch_files(bench: Bench) -> None:
    count, ranks = 100_000, bench.ranks
    folder = made(bench.folder / f"{ranks}-ranks",
                  lambda out: write_ranks(bench, count, out))
    again = made(bench.folder / f"{ranks}-ranks-again",
                 lambda out: out.symlink_to(folder.name))
    calls = count // LAUNCHES_FOR_COLLECTIVE
    wait = 1000 * calls * sum(rank % SPEEDS for rank in range(ranks))
    total = ranks * 10_000 * (count + calls) + wait
    for command, paths, expected in [
            ("kernels", [folder],
             {"launches": ranks * count, "total_ns": total}),
            ("steps", [folder], {"busy_ns": total}),
            ("collectives", [folder],
             {"calls": ranks * calls, "wait_ns": wait}),
            ("compare", [folder, again], {"delta_ns": 0})]:
        result = run(bench.table(list(expected), command, *paths))
        require(result, tuple(expected.values()))
        report(f"{command} of {len(paths)} x {ranks} launch files, in GB",
               result.peak / 1e9, 8,
               f"{result.wall:.1f} s; user CPU {result.user:.1f} s")


PARTS: dict[str, Callable[[Bench], None]] = {
    "arguments": arguments, "joins": joins, "exports": exports,
    "launch-files": launch_files}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--corpus", type=Path,
                        help="make the main trace from a real one in this "
                        "folder, and not from a synthetic one")
    parser.add_argument("--megabytes", type=int, default=1000,
                        help="the size of the main trace")
    parser.add_argument("--launches", type=int, default=1_000_000,
                        help="for the joins")
    parser.add_argument("--ranks", type=int, default=1024,
                        help="the launch files, of 100,000 launches each")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path,
                        help="keep the inputs in this folder, and reuse them")
    parser.add_argument("--program", type=Path,
                        default=ROOT / "build/kernlane")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary:
        folder = (args.keep or Path(temporary)) / (
            "real" if args.corpus else "synthetic")
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(args.program, folder, args.corpus, args.megabytes,
                      args.launches, args.ranks, args.rounds)
        for part in args.only:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
