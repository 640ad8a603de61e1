"""Makes big files of each format by playing a small one again and again.

Each copy lies later in time. A file that is already there is kept.
"""

import csv
import gzip
import re
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from decimal import Decimal
from pathlib import Path

HERE = Path(__file__).resolve().parent
MEGABYTE = 1_000_000
NSYS_TABLES = ("CUPTI_ACTIVITY_KIND_KERNEL", "CUPTI_ACTIVITY_KIND_MEMCPY",
               "CUPTI_ACTIVITY_KIND_MEMSET", "CUPTI_ACTIVITY_KIND_RUNTIME",
               "NVTX_EVENTS")
VARYING_IN_LAUNCH = re.compile(
    rb'(?:(?<="data_ptr":)|(?<="timestamp":))"[^"]*"')


def made(path: Path, make: Callable[[Path], object]) -> Path:
    if not path.exists():
        partial = path.with_name("partial-" + path.name)
        partial.unlink(missing_ok=True)
        make(partial)
        partial.rename(path)
    return path


def chrome(seed: Path, out: Path, megabytes: int, *flags: str) -> None:
    subprocess.run([sys.executable, HERE / "scale_trace.py", seed, out,
                    "--megabytes", str(megabytes), *flags],
                   check=True, stdout=subprocess.DEVNULL)


def gzipped(source: Path, out: Path) -> None:
    with source.open("rb") as plain, gzip.open(out, "wb", 6) as packed:
        shutil.copyfileobj(plain, packed, MEGABYTE)


def tarred(source: Path, out: Path) -> None:
    with tarfile.open(out, "w:gz", compresslevel=6) as archive:
        archive.add(source, source.name)


def in_plain_tar(source: Path, out: Path) -> None:
    with tarfile.open(out, "w") as archive:
        archive.add(source, source.name)


def zipped(source: Path, out: Path) -> None:
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(source, source.name)


def table(seed: Path, out: Path, megabytes: int, clocks: list[str]) -> None:
    """The columns named in `clocks` rise from copy to copy."""
    with seed.open(newline="", encoding="utf-8-sig") as file:
        header, *rows = (row for row in csv.reader(file) if row)
    times = {column: [Decimal(row[column]) if row[column].strip()[:1].isdigit()
                      else None for row in rows]
             for column, name in enumerate(header) if name in clocks}
    known = [[t for t in column if t] for column in times.values()]
    stride = 2 * int(max(max(ts) - min(ts) for ts in known if ts)) + 1000
    with out.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        shift = 0
        while file.tell() < megabytes * MEGABYTE:
            for column, values in times.items():
                for row, value in zip(rows, values):
                    if value is not None:
                        row[column] = str(value + shift)
            writer.writerows(rows)
            shift += stride


def triton(seed: Path, out: Path, megabytes: int) -> None:
    raw = seed.read_bytes()
    text = gzip.decompress(raw) if raw[:2] == b"\x1f\x8b" else raw
    launches = b"".join(
        line for line in text.splitlines(keepends=True)
        if b'"event_type":"launch"' in line.replace(b" ", b""))
    with out.open("wb") as file:
        file.write(text)
        # As in a real log, each launch has its own addresses and time.
        parts = VARYING_IN_LAUNCH.split(launches)
        count = 0
        while file.tell() < megabytes * MEGABYTE:
            for part in parts[:-1]:
                count += 1
                file.write(b'%s"0x%012x"' % (part, count * 512))
            file.write(parts[-1])


def nsys_tables(path: Path) -> list[str]:
    with sqlite3.connect(path) as database:
        found = database.execute("SELECT name FROM sqlite_master").fetchall()
    return [name for name in NSYS_TABLES if (name,) in found]


def nsys(seed: Path, out: Path, megabytes: int) -> None:
    """Doubles the events until the file is at least that large."""
    shutil.copyfile(seed, out)
    database = sqlite3.connect(out, isolation_level=None)
    tables = nsys_tables(out)

    def largest(column: str) -> int:
        return 1 + max(
            int(database.execute(
                f"SELECT ifnull(max({column}), 0) FROM {name}").fetchone()[0])
            for name in tables if column == "end" or name != "NVTX_EVENTS")

    while out.stat().st_size < megabytes * MEGABYTE:
        shifts = {"start": largest("end"), "end": largest("end"),
                  "correlationId": largest("correlationId")}
        for name in tables:
            columns = [f'"{column}" + {shifts[column]}' if column in shifts
                       else f'"{column}"' for _, column, *_ in
                       database.execute(f"PRAGMA table_info({name})")]
            database.execute(
                f"INSERT INTO {name} SELECT {', '.join(columns)} FROM {name}")
    database.close()


def varint(number: int) -> bytes:
    digits = bytearray()
    while number > 127:
        digits.append(number & 127 | 128)
        number >>= 7
    return bytes(digits + bytes([number]))


def fields(message: bytes) -> Iterator[tuple[int, int | bytes, bytes]]:
    """Each field's number, its value, and its bytes on the wire."""
    place = 0

    def take_varint() -> int:
        nonlocal place
        number = shift = 0
        while True:
            byte = message[place]
            place += 1
            number |= (byte & 127) << shift
            shift += 7
            if byte < 128:
                return number

    while place < len(message):
        start = place
        number, kind = divmod(take_varint(), 8)
        value: int | bytes
        if kind == 0:
            value = take_varint()
        else:
            length = take_varint() if kind == 2 else {1: 8, 5: 4}[kind]
            value = message[place:place + length]
            place += length
        yield number, value, message[start:place]


def nested(number: int, message: bytes) -> bytes:
    return varint(number * 8 + 2) + varint(len(message)) + message


def xspace(seed: Path, out: Path, megabytes: int) -> None:
    plane, line, event, offset, duration = 1, 3, 4, 2, 3
    space = seed.read_bytes()

    def inside(message: bytes, wanted: int) -> list[bytes]:
        return [value for number, value, _ in fields(message)
                if number == wanted and isinstance(value, bytes)]

    def without(message: bytes, unwanted: int) -> bytes:
        return b"".join(wire for number, _, wire in fields(message)
                        if number != unwanted)

    def integer(message: bytes, wanted: int) -> int:
        return sum(value for number, value, _ in fields(message)
                   if number == wanted and isinstance(value, int))

    events = [e for p in inside(space, plane) for ln in inside(p, line)
              for e in inside(ln, event)]
    copies = megabytes * MEGABYTE // sum(map(len, events)) + 1
    stride = 1 + max(integer(e, offset) + integer(e, duration) for e in events)

    def longer(old: bytes) -> bytes:
        parts = [(integer(e, offset), without(e, offset))
                 for e in inside(old, event)]
        return without(old, event) + b"".join(
            nested(event,
                   rest + varint(offset * 8) + varint(time + copy * stride))
            for copy in range(copies) for time, rest in parts)

    with out.open("wb") as file:
        for old in inside(space, plane):
            file.write(nested(plane, b"".join(
                nested(line, longer(value))
                if number == line and isinstance(value, bytes) else wire
                for number, value, wire in fields(old))))
        file.write(without(space, plane))
