#!/usr/bin/env python3
"""Fuzzes each reader, and the containers, from our own fixtures.

What it learns and finds stays in build-fuzz/TARGET. It exits with 1 if there
are findings.
"""

import argparse
import bz2
import gzip
import io
import lzma
import os
import re
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures"
BUILD = ROOT / "build-fuzz"

SANITIZER_OPTIONS = {
    "UBSAN_OPTIONS": "print_stacktrace=1",
    # For more runs a second. Replay a finding without, for the full report.
    "ASAN_OPTIONS": "quarantine_size_mb=16:malloc_context_size=0",
}

# For each target, the formats that it may yield and its fixtures.
TARGETS: dict[str, tuple[str, list[str]]] = {
    "chrome": (
        "chrome-json,tensorcast-json,ascend-trace-view",
        [
            "chrome-json/*",
            "chrome-dialects/*.json",
            "shape-comparison/*/*.json",
        ],
    ),
    "triton": ("triton-ndjson", ["triton-ndjson/*"]),
    "ttxla": ("tt-xla-op-by-op", ["tt-xla-op-by-op/*"]),
    "ttmetal": ("tt-ops-csv", ["tt-ops-csv/*"]),
    "ascend": (
        "ascend-kernel-details,ascend-op-summary,ascend-trace-view,"
        "ascend-sqlite",
        ["shape-comparison/*/prof.csv"],
    ),
    "xspace": ("xspace", ["xspace/*", "tpu-llo/*.pb"]),
    "nsys": ("nsys-sqlite", ["nsys-sqlite/*"]),
    "rocprof": (
        "rocprof-csv,rocprof-legacy-csv,rocprofv2-csv,rocprof-json,rocpd",
        ["rocprof/*.*", "rocprof/quoted-marker/*"],
    ),
    "perfetto": ("perfetto", []),
    "database": ("", []),
    "launches": ("kernlane-launches", []),
    "containers": ("", []),
}


def with_small_pages(database: bytes) -> bytes:
    """Else most bytes are padding, and a change to them changes nothing."""
    if not database.startswith(b"SQLite format 3"):
        return database
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "seed")
        path.write_bytes(database)
        try:
            sqlite3.connect(path).executescript(
                "PRAGMA page_size = 512; VACUUM"
            )
        except sqlite3.DatabaseError:
            return database
        return path.read_bytes()


def database_of(script: Path) -> bytes:
    database = sqlite3.connect(":memory:")
    database.executescript(script.read_text())
    return database.serialize()


def tar_of(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(
        fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT
    ) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue().rstrip(b"\0") + bytes(1536)


def zip_of(files: dict[str, bytes], method: int) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def exports() -> Iterator[bytes]:
    for trace in [
        "workspace/traces/a.json",
        "tt-ops-csv/two-chips-signposts.csv",
        "triton-ndjson/autotune.ndjson",
        "tt-xla-op-by-op/odd-tensors.json",
        "tpu-llo/synthetic-names.xplane.pb",
    ]:
        for export in [BUILD / "seed.json", BUILD / "seed.sqlite"]:
            subprocess.run(
                [BUILD / "kernlane", "export", FIXTURES / trace, "-o", export],
                check=True,
                capture_output=True,
            )
            yield export.read_bytes()


def launch_files() -> Iterator[bytes]:
    """Without their zstd frames, whose checksums would refuse each change."""
    export = BUILD / "seed.launches"
    for trace in [
        "database/version-1.launches",
        "tt-ops-csv/two-chips-signposts.csv",
        "triton-ndjson/autotune.ndjson",
        "tpu-llo/synthetic-names.xplane.pb",
    ]:
        command = [BUILD / "kernlane", "export", FIXTURES / trace]
        subprocess.run(
            [*map(str, command), "--launches-only", "-o", export],
            check=True,
            capture_output=True,
        )
        yield subprocess.check_output(["zstd", "-dc", export])


def seeds(target: str) -> Iterator[bytes]:
    yield from (
        path.read_bytes()
        for pattern in TARGETS[target][1]
        for path in sorted(FIXTURES.glob(pattern))
    )
    trace = (FIXTURES / "workspace/traces/a.json").read_bytes()
    if target == "chrome":
        yield trace
    elif target == "ascend":
        yield database_of(FIXTURES / "ascend/profile.sql")
        yield tar_of(
            {
                "x_ascend_pt/ASCEND_PROFILER_OUTPUT/" + name: path.read_bytes()
                for name, path in [
                    (
                        "kernel_details.csv",
                        ROOT / "tests/benchmarks/ascend_seed.csv",
                    ),
                    (
                        "trace_view.json",
                        FIXTURES / "chrome-json/ascend-string-times.json",
                    ),
                ]
            }
        )
    elif target == "rocprof":
        yield tar_of(
            {
                path.name: path.read_bytes()
                for path in sorted(FIXTURES.glob("rocprof/run/*"))
            }
        )
    elif target == "perfetto":
        yield subprocess.run(
            ["protoc", "--encode=Trace", "trace.proto"],
            cwd=FIXTURES / "perfetto",
            check=True,
            input=(FIXTURES / "perfetto/rocprofv3.txtpb").read_bytes(),
            capture_output=True,
        ).stdout
    elif target == "database":
        yield from exports()
    elif target == "launches":
        yield from launch_files()
    elif target == "containers":
        files = {
            "a/1.json": trace[:300],
            "2.json.gz": gzip.compress(trace[:300]),
        }
        yield from (
            zip_of(files, method)
            for method in [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]
        )
        yield tar_of(
            {
                "inner.zip": zip_of(files, zipfile.ZIP_DEFLATED),
                "wide.json": trace[:300].decode().encode("utf-16"),
            }
        )
        yield gzip.compress(tar_of(files))
        yield bz2.compress(tar_of(files))
        yield lzma.compress(tar_of(files))
        yield (FIXTURES / "triton-ndjson/zstd-frames.bin.ndjson").read_bytes()


def fuzz(target: str, seconds: int) -> int:
    """Returns the number of findings."""
    corpus, findings, log = (
        BUILD / target / name for name in ["corpus", "findings", "log"]
    )
    for folder in [corpus, findings]:
        folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(target)):
        (corpus / f"seed-{number}").write_bytes(with_small_pages(seed))
    with log.open("w") as out:
        subprocess.run(
            [
                BUILD / "kernlane-fuzz",
                f"--formats={TARGETS[target][0]}",
                f"-max_total_time={seconds}",
                f"-dict={ROOT}/tests/fuzz/words.dict",
                "-timeout=20",
                "-rss_limit_mb=4096",
                "-print_final_stats=1",
                f"-artifact_prefix={findings}/",
                corpus,
            ],
            stderr=out,
            env=os.environ | SANITIZER_OPTIONS,
        )
    runs = re.findall(
        r"number_of_executed_units: (\d+)", log.read_text(errors="replace")
    )
    found = len(list(findings.iterdir()))
    print(
        f"{target}: {runs[-1] if runs else 'no'} runs, "
        f"{found} findings; see {log}",
        flush=True,
    )
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "targets",
        nargs="*",
        metavar="TARGET",
        help=f"by default all: {' '.join(TARGETS)}",
    )
    parser.add_argument(
        "--seconds", type=int, default=600, help="for each target"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(TARGETS):
        parser.error(f"there is no target {', '.join(unknown)}")
    subprocess.run(
        [
            ROOT / "packaging/install-packages",
            "clang-19",
            "libclang-rt-19-dev",
            "zstd",
        ],
        check=True,
    )
    subprocess.run(
        [ROOT / "packaging/configure", "--preset", "fuzz"],
        cwd=ROOT,
        check=True,
        stdout=subprocess.DEVNULL,
    )
    subprocess.run(
        [
            "cmake",
            "--build",
            BUILD,
            "--parallel",
            str(os.cpu_count()),
            "--target",
            "kernlane",
            "kernlane-fuzz",
        ],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        findings = pool.map(
            lambda target: fuzz(target, arguments.seconds),
            arguments.targets or TARGETS,
        )
    return 1 if sum(findings) else 0


if __name__ == "__main__":
    sys.exit(main())
