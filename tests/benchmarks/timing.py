"""Runs programs in turns, and takes their times and memory."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Job:
    command: Sequence[str | Path]
    # Makes the answer from the output. Without it, the output is discarded.
    answer: Callable[[str], Hashable] | None = None


@dataclass
class Result:
    wall: float
    user: float
    peak: int
    answer: Hashable


def run(job: Job) -> Result:
    # A child of Python would start with Python's own resident size.
    with tempfile.NamedTemporaryFile("r") as usage:
        started = time.perf_counter()
        done = subprocess.run(
            ["/usr/bin/time", "-f", "%U %M", "-o", usage.name, *job.command],
            stdout=subprocess.PIPE if job.answer else subprocess.DEVNULL,
            stderr=subprocess.PIPE, text=True,
            env={**os.environ, "QT_QPA_PLATFORM": "offscreen"})
        wall = time.perf_counter() - started
        if done.returncode != 0:
            sys.exit(f"{job.command} failed: {done.stderr}")
        user, kibibytes = usage.read().split()
    return Result(wall, float(user), int(kibibytes) * 1024,
                  job.answer(done.stdout) if job.answer else None)


def in_turns(*jobs: Job, rounds: int = 3) -> list[Result]:
    """For each job, its best times and its largest memory."""
    turns = [[run(job) for job in jobs] for _ in range(rounds)]
    best = []
    for results in zip(*turns):
        require_equal(*results)
        best.append(Result(min(r.wall for r in results),
                           min(r.user for r in results),
                           max(r.peak for r in results), results[0].answer))
    return best


def paired_ratios(ours: Job, theirs: Job, pairs: int) -> tuple[float, float]:
    """The median ratios of time and of memory, over pairs of runs.

    On a shared machine, two builds that differ by a few percent are told apart
    better by neighbouring runs than by each one's best run.
    """
    results = [(run(ours), run(theirs)) if pair % 2 else
               (run(theirs), run(ours))[::-1] for pair in range(pairs)]
    return (statistics.median(a.wall / b.wall for a, b in results),
            statistics.median(a.peak / b.peak for a, b in results))


def require_equal(*results: Result) -> None:
    answers = {result.answer for result in results}
    if len(answers) != 1:
        sys.exit(f"the answers differ: {answers}")
