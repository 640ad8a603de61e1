#!/usr/bin/env python3
"""Measure `kernlane kernels` on a big trace made from a small one.

Fails unless every kernel's launches and total are the original's times the
number of copies, and peak memory stays below half the file's size.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


@dataclass
class Measurement:
    totals: dict[str, tuple[int, Decimal]]
    wall_seconds: float
    peak_bytes: int


def measure(program: Path, trace: Path) -> Measurement:
    started = time.perf_counter()
    with subprocess.Popen([program, "kernels", trace, "--format", "json"],
                          stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    wall_seconds = time.perf_counter() - started
    if status != 0:
        sys.exit(f"kernlane failed on {trace}")
    totals = {row["kernel"]: (row["launches"], Decimal(row["total_ns"]))
              for row in json.loads(output, parse_float=Decimal)}
    return Measurement(totals, wall_seconds, usage.ru_maxrss * 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", type=Path, nargs="?",
                        default=ROOT / "resources/demo/before.json.gz",
                        help="a PyTorch trace (default: the demo)")
    parser.add_argument("--megabytes", default="1000")
    parser.add_argument("--one-line", action="store_true")
    parser.add_argument("--program", type=Path,
                        default=ROOT / "build/kernlane")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        big = Path(folder) / "big.json"
        made = subprocess.check_output(
            [sys.executable, HERE / "scale_trace.py", args.trace, big,
             "--megabytes", args.megabytes,
             *(["--one-line"] if args.one_line else [])], text=True)
        size = big.stat().st_size
        runs = [measure(args.program, big) for _ in range(3)]

    copies = int(made.split()[0])
    original = measure(args.program, args.trace).totals
    expected = {kernel: (launches * copies, total * copies)
                for kernel, (launches, total) in original.items()}
    if any(run.totals != expected for run in runs):
        sys.exit("the totals are not the original's times the copies")
    peak = max(run.peak_bytes for run in runs)
    print(f"{size:,} bytes, {made.strip()}: the totals are right")
    print(f"wall time, best of 3: {min(r.wall_seconds for r in runs):.2f} s")
    print(f"peak memory: {peak / 1e6:.0f} MB, {peak / size:.2f} of the file")
    if peak > size / 2:
        sys.exit("peak memory is above half the file's size")


if __name__ == "__main__":
    main()
