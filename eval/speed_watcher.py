"""The rows that observe a running watcher."""

import os
import re
import sqlite3
import statistics
import subprocess
import time
from contextlib import closing
from pathlib import Path

from bench import Amount, Bench, Figure, Row
from speed_skills import ROOT, hook, tree

SETTLE = 0.030  # the default
WRITES = 200
PATIENCE = 10
IDLE = 20
DATABASE = ".local/state/skilltrail/store.db"


def _recorded(database: sqlite3.Connection) -> int:
    """Another process sees a commit only once it is on the disk."""
    return int(database.execute(
        "SELECT seq FROM entry NOT INDEXED WHERE type = 'version' "
        "ORDER BY seq DESC LIMIT 1").fetchall()[0][0])


def _write(file: Path, database: sqlite3.Connection,
           events: int) -> tuple[float, float]:
    """Gives the seconds to the record, and to the line from inotifywait."""
    before = _recorded(database)
    with file.open("a") as text:
        text.write(f"This is step {before} of the task.\n")
        start = time.perf_counter()
    if not os.read(events, 4096):
        raise RuntimeError("inotifywait has ended")
    heard = time.perf_counter() - start
    while _recorded(database) == before:
        if time.perf_counter() > start + PATIENCE:
            raise RuntimeError(f"a write to '{file}' was not recorded")
        time.sleep(0.0005)
    return time.perf_counter() - start, heard


def _latency(bench: Bench, factor: int) -> list[Figure]:
    with tree(bench, factor) as (home, size), bench.watcher(home), \
            closing(sqlite3.connect(f"{(home / DATABASE).as_uri()}?mode=ro",
                                    uri=True)) as database, \
            subprocess.Popen(["inotifywait", "-mre", "close_write", ROOT],
                             cwd=home, stdout=subprocess.PIPE,
                             stderr=subprocess.PIPE) as peer:
        assert peer.stdout and peer.stderr
        try:
            if not any(b"established" in line for line in peer.stderr):
                raise RuntimeError("inotifywait cannot watch the skills")
            files = sorted((home / ROOT).rglob("SKILL.md"))
            times = []
            for i in range(bench.sized(WRITES, least=3)):
                times.append(_write(files[i * 7 % len(files)], database,
                                    peer.stdout.fileno()))
                # Waits until the version has been attributed too.
                bench.command(home, "head")()
        finally:
            peer.terminate()
    ours, theirs = (statistics.quantiles(column, n=100, method="inclusive")
                    for column in zip(*times))
    return [Figure(f"from a write to its record, {name}", size,
                   Amount(ours[centile - 1]), "`inotifywait`",
                   Amount(theirs[centile - 1]), most=most)
            for name, centile, most in [("median", 50, None),
                                        ("99th centile", 99, SETTLE + 0.020)]]


def _status(pid: int, field: str) -> int:
    text = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(rf"(?m)^{field}:\s*(\d+)", text)[0])


def _idle(bench: Bench, factor: int) -> list[Figure]:
    seconds = bench.sized(IDLE)
    with tree(bench, factor) as (home, size), bench.watcher(home) as pid:
        hook(bench, home)()
        # It shows what it has recorded after a pause.
        time.sleep(1)
        before = _status(pid, "voluntary_ctxt_switches")
        time.sleep(seconds)
        woken = _status(pid, "voluntary_ctxt_switches") - before
        resident = _status(pid, "VmRSS") * 1024
    return [Figure("the idle watcher, resident", size, Amount(resident, "B"),
                   most=20e6 if factor == 1 else None),
            Figure(f"its wake-ups in {seconds} s", size, Amount(woken, ""),
                   most=0)]


ROWS: dict[str, Row] = {"latency": _latency, "idle": _idle}
