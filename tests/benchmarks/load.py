#!/usr/bin/env python3
"""Measure how fast kernlane opens big traces, and in how much memory.

It builds its inputs, runs kernlane and its peers in turns, checks that all
give the same answer, and prints each ratio beside its target.
"""

import argparse
import csv
import io
import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import awkward_inputs
import big_inputs
from big_inputs import made
from timing import Job, Result, in_turns, paired_ratios, require_equal, run

ROOT = Path(__file__).resolve().parents[2]

# For each format, a real file in the corpus and a synthetic one of ours.
SEEDS = {
    "chrome": ("chrome-json/diff/control.json.gz",
               "resources/demo/before.json.gz"),
    "stacks": ("models/resnet-train-mi300.json.gz",
               "resources/demo/before.json.gz"),
    "memory": ("critical-path/norm-layers-memory.json.gz",
               "resources/demo/after.json.gz"),
    "tt-metal": ("tt-ops-csv/bh_p100_dlv3.csv",
                 "tests/fixtures/tt-ops-csv/extra-columns.csv"),
    "ascend": ("ascend/train-step/kernel_details.csv",
               "tests/benchmarks/ascend_seed.csv"),
    "triton": ("triton-ndjson/complex_run_order.bin.ndjson",
               "tests/fixtures/triton-ndjson/plain.ndjson"),
    "nsys": ("nsys-sqlite/mfu_2gpu_after.sqlite",
             "tests/fixtures/nsys-sqlite/two-processes.sqlite"),
    "xspace": ("xspace/v100-bert-2020.xplane.pb",
               "tests/fixtures/tpu-llo/synthetic-llo.xplane.pb"),
}

# Each gives a name, a count and microseconds for every kernel.
GROUP_BY = {
    "tt-metal": """SELECT "OP CODE", count(*),
        sum("DEVICE KERNEL DURATION [ns]") / 1000 FROM read_csv('{}')
        WHERE "OP TYPE" = 'tt_dnn_device'
        AND "DEVICE KERNEL DURATION [ns]" IS NOT NULL GROUP BY 1""",
    "ascend": """SELECT "Type", count(*),
        sum("Duration(us)"::DECIMAL(18, 3)) FROM read_csv('{}') GROUP BY 1""",
    "triton": """SELECT name, count(*), 0 FROM read_json('{}',
        format = 'newline_delimited',
        columns = {{event_type: 'VARCHAR', name: 'VARCHAR'}})
        WHERE event_type = 'launch' GROUP BY 1""",
}

# The columns of each CSV format that must rise from copy to copy.
CLOCKS = {
    "tt-metal": ["HOST START TS", "HOST END TS", "DEVICE FW START CYCLE",
                 "DEVICE FW END CYCLE"],
    "ascend": ["Start Time(us)"],
}

ANALYSES = ["efficiency", "collectives", "tree", "critical-path", "memory"]

Totals = tuple[int, int, int]


def totals_of_kernlane(output: str) -> Totals:
    """Names, launches and microseconds."""
    rows = json.loads(output, parse_float=Decimal)
    return (len(rows), sum(row["launches"] for row in rows),
            round(sum(Decimal(row["total_ns"] or 0) for row in rows) / 1000))


def totals_of_rows(output: str) -> Totals:
    rows = list(csv.reader(io.StringIO(output)))
    return (len(rows), sum(int(row[1]) for row in rows),
            round(sum(Decimal(row[2]) for row in rows)))


def totals_of_baseline(output: str) -> Totals:
    names, launches, microseconds = map(int, output.split(","))
    return names, launches, microseconds


def report(what: str, ratio: float, target: str, how: str) -> None:
    sign, _, limit = target.partition(" ")
    is_met = not target or (
        ratio <= float(limit) if sign == "<=" else ratio >= float(limit))
    print(f"{what:<58}{ratio:7.2f}  {target:<8}{'' if is_met else 'MISS':<6}"
          f"{how}", flush=True)


def seconds(*results: Result) -> str:
    return " against ".join(f"{result.wall:.2f} s" for result in results)


def megabytes(*results: Result) -> str:
    return " against ".join(f"{r.peak / 1e6:.0f} MB" for r in results)


@dataclass
class Bench:
    build: Path
    folder: Path
    corpus: Path | None
    size: int

    def seed(self, name: str) -> Path:
        real, synthetic = SEEDS[name]
        return self.corpus / real if self.corpus else ROOT / synthetic

    def trace(self, size: int, *flags: str) -> Path:
        def make(out: Path) -> None:
            big_inputs.chrome(self.seed("chrome"), out, size, *flags)

        return made(self.folder / f"{size}{''.join(flags)}.json", make)

    def trace_with(self, name: str) -> Path:
        return made(
            self.folder / f"{self.size}-{name}.json",
            lambda out: big_inputs.chrome(self.seed(name), out, self.size))

    def text_file(self, name: str) -> Path:
        size = self.size // 2

        def make(out: Path) -> None:
            if name == "triton":
                big_inputs.triton(self.seed(name), out, size)
            else:
                big_inputs.table(self.seed(name), out, size, CLOCKS[name])

        return made(self.folder / f"{size}-{name}", make)

    def nsys_file(self) -> Path:
        size = self.size // 4
        return made(self.folder / f"{size}.sqlite",
                    lambda out: big_inputs.nsys(self.seed("nsys"), out, size))

    def xspace_file(self) -> Path:
        size = self.size // 4
        return made(
            self.folder / f"{size}.xplane.pb",
            lambda out: big_inputs.xspace(self.seed("xspace"), out, size))

    def kernlane(self, *arguments: str | Path) -> Job:
        return Job([self.build / "kernlane", *arguments])

    def kernels(self, *arguments: str | Path) -> Job:
        return Job([self.build / "kernlane", "kernels", *arguments,
                    "--format", "json"], totals_of_kernlane)

    def baseline(self, trace: Path) -> Job:
        return Job([self.build / "peer-totals", trace], totals_of_baseline)


def time_over_baseline(bench: Bench, name: str, trace: Path,
                       memory_target: str) -> None:
    ours, peer = in_turns(bench.kernels(trace), bench.baseline(trace))
    require_equal(ours, peer)
    report(f"{name}: wall / the baseline's user CPU", ours.wall / peer.user,
           "<= 1", f"{seconds(ours)} against {peer.user:.2f} s")
    report(f"{name}: peak memory / file", ours.peak / trace.stat().st_size,
           memory_target, megabytes(ours))


def against_baseline(bench: Bench) -> None:
    time_over_baseline(bench, "indented", bench.trace(bench.size), "<= 0.17")
    time_over_baseline(bench, "minified",
                       bench.trace(bench.size, "--one-line"), "<= 0.2")


def stacks_and_memory(bench: Bench) -> None:
    time_over_baseline(bench, "Python stacks", bench.trace_with("stacks"), "")
    time_over_baseline(bench, "stacks and memory events",
                       bench.trace_with("memory"), "")


def packed(bench: Bench) -> None:
    trace = bench.trace(bench.size)
    packers = {".gz": big_inputs.gzipped, ".tar.gz": big_inputs.tarred,
               ".zip": big_inputs.zipped}
    files = [made(trace.with_name(trace.name + ending),
                  lambda out: pack(trace, out))
             for ending, pack in packers.items()]
    plain, *others = in_turns(*map(bench.kernels, [trace, *files]))
    require_equal(plain, *others)
    for ending, other in zip(packers, others):
        report(f"{ending} / plain", other.wall / plain.wall, "<= 1.4",
               seconds(other, plain))


def own_code_against_libraries(bench: Bench) -> None:
    """The event scanner and the second zip library must gain a fifth."""
    for name, flags in (("indented", ()), ("minified", ("--one-line",))):
        job = Job([bench.build / "peer-event-parsers",
                   bench.trace(bench.size // 10, *flags)], str)
        scanner, simdjson = map(float, str(run(job).answer).split(","))
        report(f"{name}: event scanner / simdjson", scanner / simdjson,
               "<= 0.8", f"{scanner:.3f} s against {simdjson:.3f} s")

    # minizip needs a file to seek in, so libarchive reads a zip inside a tar.
    trace = bench.trace(bench.size)
    alone = made(trace.with_name(trace.name + ".zip"),
                 lambda out: big_inputs.zipped(trace, out))
    nested = made(alone.with_name(alone.name + ".tar"),
                  lambda out: big_inputs.in_plain_tar(alone, out))
    minizip, libarchive = in_turns(bench.kernels(alone), bench.kernels(nested))
    require_equal(minizip, libarchive)
    report(".zip: minizip and ISA-L / libarchive",
           minizip.wall / libarchive.wall, "<= 0.8",
           seconds(minizip, libarchive))


def against_other_build(bench: Bench, other: Path) -> None:
    trace = bench.trace(bench.size)
    inputs = {"Chrome JSON": trace,
              "8 ranks": bench.trace(bench.size // 8, "--ranks=8"),
              **{name: bench.text_file(name) for name in GROUP_BY},
              "Nsight Systems": bench.nsys_file(),
              "XSpace": bench.xspace_file()}
    # `info` loads everything, as the window does.
    for command in ("kernels", "info"):
        for name, file in inputs.items():
            # The Nsight Systems and XSpace files take several seconds each.
            pairs = 10 if name in ("Nsight Systems", "XSpace") else 30
            ratios = paired_ratios(bench.kernlane(command, file),
                                   Job([other, command, file]), pairs)
            for what, ratio in zip(("time", "memory"), ratios):
                report(f"{command}, {name} / the other build: {what}", ratio,
                       "<= 1.05", f"median of {pairs} pairs")


def ranks(bench: Bench) -> None:
    # Both are made of whole copies of the seed, so they hold the same events.
    folder = bench.trace(bench.size // 8, "--ranks=8")
    size = sum(file.stat().st_size for file in folder.iterdir())
    one_file = bench.trace(int(size * 0.99) // big_inputs.MEGABYTE)
    many, one = in_turns(bench.kernels(folder), bench.kernels(one_file))
    if bench.corpus:
        require_equal(many, one)
    report("8 rank files / one file, a byte",
           many.wall / size / (one.wall / one_file.stat().st_size), "<= 1",
           seconds(many, one))


def threads(bench: Bench) -> None:
    trace = bench.trace(bench.size)
    one, two = in_turns(*(bench.kernels(trace, "--threads", count)
                          for count in "12"))
    require_equal(one, two)
    serial = max(0.0, 2 * two.wall / one.wall - 1)
    report("1 thread / 2 threads", one.wall / two.wall, ">= 1.7",
           f"{seconds(one, two)}; serial share {serial:.0%}, so at most "
           f"{1 / (serial + (1 - serial) / 16):.1f} times on 16 cores")


def tenfold(bench: Bench, size: int) -> None:
    files = [bench.trace(size), bench.trace(size // 10)]
    large, small = in_turns(*map(bench.kernels, files))
    # The sizes are whole copies of the seed, so only nearly ten to one.
    scale = 10 * files[1].stat().st_size / files[0].stat().st_size
    report(f"{size} MB / a tenth of it: time", large.wall / small.wall * scale,
           "<= 11", seconds(large, small))
    report(f"{size} MB / a tenth of it: memory",
           large.peak / small.peak * scale, "<= 11", megabytes(large, small))


def awkward_shapes(bench: Bench) -> None:
    out = bench.folder / "output"
    commands: list[Sequence[str | Path]] = [
        *([name, "--top", "20"] for name in (
            "kernels", "launches", "steps", "gaps", "signposts", "findings",
            *ANALYSES)),
        ["sql", "SELECT kernel, count(*) FROM launches GROUP BY 1"],
        ["compare", "--top", "20"], ["sweep", "--top", "20"],
        ["report", "-o", out.with_suffix(".html")],
        ["export", "-o", out.with_suffix(".sqlite")],
        ["open", "--view", "timeline", "--screenshot",
         out.with_suffix(".png")]]
    for name, (make, count) in awkward_inputs.SHAPES.items():
        files = [made(bench.folder / f"{size} {name}",
                      lambda out: make(out, size))
                 for size in (count, count // 10)]
        for command in commands:
            runs = {"compare": 2, "sweep": 3}.get(str(command[0]), 1)
            jobs = [bench.kernlane(*command, *[file] * runs) for file in files]
            large, small = in_turns(*jobs, rounds=1)
            # Only a ratio near the limit is worth the time of more rounds.
            if large.wall > 11 * small.wall:
                large, small = in_turns(*jobs)
            report(f"{command[0]}, {count:,} {name} / a tenth",
                   max(large.wall / small.wall, large.peak / small.peak),
                   "<= 12",
                   f"{seconds(large, small)}; {megabytes(large, small)}")


def traces_of_each_kind(bench: Bench) -> dict[str, Path]:
    return {"plain": bench.trace(bench.size),
            "stacks": bench.trace_with("stacks"),
            "memory events": bench.trace_with("memory")}


def analyses(bench: Bench) -> None:
    page = ["-o", str(bench.folder / "output.html")]
    names = [*ANALYSES, "findings", "report"]
    for kind, trace in traces_of_each_kind(bench).items():
        kernels, *others = in_turns(
            bench.kernlane("kernels", trace),
            *(bench.kernlane(name, trace, *(page if name == "report" else []))
              for name in names))
        for name, other in zip(names, others):
            report(f"{kind}: {name} / kernels: time",
                   other.wall / kernels.wall,
                   "<= 1.5" if name in ANALYSES else "<= 2.5",
                   seconds(other, kernels))
            report(f"{kind}: {name} / kernels: memory",
                   other.peak / kernels.peak,
                   "<= 1.5" if name in ANALYSES else "",
                   megabytes(other, kernels))


def best_figures(bench: Bench, part: str, trace: Path,
                 rounds: int = 3) -> dict[str, float]:
    command: list[str | Path] = [bench.build / "kernlane-bench", part, trace,
                                 "--json"]
    runs = [json.loads(str(run(Job(command, str)).answer))
            for _ in range(rounds)]
    return {key: min(each[key] for each in runs) for key in runs[0]}


def stages(bench: Bench) -> None:
    best = best_figures(bench, "stages", bench.trace(bench.size))
    for part, time in best.items():
        report(f"stage {part[:-3]} / the load", time / sum(best.values()), "",
               f"{time:.0f} ms")


def pages(bench: Bench) -> None:
    for kind, trace in traces_of_each_kind(bench).items():
        best = best_figures(bench, "pages", trace)
        load = best.pop("load_ms")
        stall = best.pop("stall_ms")
        for page, time in best.items():
            report(f"{kind}: {page[:-3]} after a new scope / the load",
                   time / load, "<= 0.1", f"{time:.0f} against {load:.0f} ms")
        report(f"{kind}: the longest stall, in ms", stall, "<= 100", "")


def cancelling(bench: Bench) -> None:
    for trace in (bench.trace(bench.size), bench.nsys_file()):
        times = best_figures(bench, "cancel", trace, rounds=1)
        slowest = max(times, key=lambda name: times[name])
        report(f"{trace.name}: the longest time to stop, in s",
               times[slowest] / 1000, "<= 1", slowest[:-3])


def window(bench: Bench) -> None:
    trace = bench.trace(bench.size)
    picture = ["--screenshot", str(bench.folder / "window.png")]
    full, empty, load = in_turns(bench.kernlane("open", trace, *picture),
                                 bench.kernlane("open", *picture),
                                 bench.kernlane("info", trace))
    report("the Overview with findings, less the empty window / load",
           (full.wall - empty.wall) / load.wall, "<= 2.5",
           f"{full.wall:.2f} - {seconds(empty, load)}")


def against_duckdb(bench: Bench) -> None:
    for name in GROUP_BY:
        if not shutil.which("duckdb"):
            print(f"{name}: skipped, as duckdb is not on the PATH")
            continue
        file = bench.text_file(name)
        ours, peer = in_turns(
            bench.kernels(file),
            Job(["duckdb", "-csv", "-noheader", "-c",
                 GROUP_BY[name].format(str(file).replace("'", "''"))],
                totals_of_rows))
        require_equal(ours, peer)
        report(f"{name} / DuckDB", ours.wall / peer.wall, "<= 1",
               f"{seconds(ours, peer)}; {megabytes(ours, peer)}")


def against_sqlite(bench: Bench) -> None:
    file = bench.nsys_file()
    scan = "".join(f"SELECT * FROM {name};" for name in
                   ["StringIds", *big_inputs.nsys_tables(file)])
    ours, peer = in_turns(bench.kernels(file, "--kind",
                                        "compute,communication"),
                          Job(["sqlite3", file, scan]))
    require_equal(ours, run(Job(
        ["sqlite3", "-csv", file, "SELECT demangledName, count(*), "
         "printf('%.3f', sum(end - start) / 1e3) "
         "FROM CUPTI_ACTIVITY_KIND_KERNEL GROUP BY 1"], totals_of_rows)))
    report("Nsight Systems / the sqlite3 shell's scan", ours.wall / peer.wall,
           "<= 2", seconds(ours, peer))
    size = file.stat().st_size
    report("Nsight Systems: peak memory / file", ours.peak / size, "<= 0.7",
           f"{megabytes(ours)} against {size / 1e6:.0f} MB")


def against_protozero(bench: Bench) -> None:
    file = bench.xspace_file()
    ours, peer = in_turns(
        Job([bench.build / "kernlane", "info", file, "--format", "json"],
            lambda output: int(json.loads(output)[0]["events"])),
        Job([bench.build / "peer-xspace-walk", file], int))
    require_equal(ours, peer)
    rates = (f"{file.stat().st_size / r.wall / 1e6:.0f} MB/s"
             for r in (ours, peer))
    report("XSpace / a bare protozero walk", ours.wall / peer.wall, "<= 1.5",
           f"{' against '.join(rates)}; {megabytes(ours, peer)}")


def many_ranks(bench: Bench) -> None:
    folder = bench.trace(bench.size // 10, "--ranks=64")
    rank = folder / "rank-0.json"
    copy = made(bench.folder / f"{folder.stem}-again",
                lambda out: out.symlink_to(folder.name))
    for command, all_ranks, one_rank in (
            ("kernels", [folder], [rank]), ("steps", [folder], [rank]),
            ("compare", [folder, copy], [rank, copy / rank.name])):
        many, one = in_turns(bench.kernlane(command, *all_ranks),
                             bench.kernlane(command, *one_rank), rounds=1)
        report(f"{command}: memory of 64 ranks / one", many.peak / one.peak,
               "<= 4", f"{megabytes(many, one)}; {seconds(many, one)}")


PARTS: dict[str, Callable[[Bench], None]] = {
    "baseline": against_baseline, "stacks": stacks_and_memory,
    "packed": packed, "ranks": ranks,
    "threads": threads, "growth": lambda bench: tenfold(bench, bench.size),
    "analyses": analyses, "pages": pages, "cancel": cancelling,
    "stages": stages, "window": window, "duckdb": against_duckdb,
    "sqlite": against_sqlite, "xspace": against_protozero,
    "libraries": own_code_against_libraries,
    "many-ranks": many_ranks, "shapes": awkward_shapes,
    "huge": lambda bench: tenfold(bench, 10 * bench.size)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS,
                        default=[part for part in PARTS if part != "huge"],
                        help="default: all but huge, which loads ten times "
                        "the size")
    parser.add_argument("--corpus", type=Path,
                        help="make the inputs from the real traces in this "
                        "folder, and not from synthetic ones")
    parser.add_argument("--megabytes", type=int, default=1000,
                        help="the size of the main trace; the others follow")
    parser.add_argument("--keep", type=Path,
                        help="keep the inputs in this folder, and reuse them")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--against", type=Path, metavar="KERNLANE",
                        help="only compare load time and memory with this "
                        "other build of the program")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary:
        folder = (args.keep or Path(temporary)) / (
            "real" if args.corpus else "synthetic")
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(args.build, folder, args.corpus, args.megabytes)
        if args.against:
            against_other_build(bench, args.against)
            return
        subprocess.run(["cmake", "--build", args.build, "--target",
                        "peer-event-parsers", "peer-totals",
                        "peer-xspace-walk"],
                       check=True, stdout=subprocess.DEVNULL)
        for part in args.only:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
