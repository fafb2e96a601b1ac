#!/usr/bin/env python3
"""Measures what a worktree of known skills costs, added and removed."""

import argparse
import json
import sqlite3
import statistics
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import tables
from bench import Amount, Bench, Command, cpu_of, number

RUNS = 5
WORKTREES = 10


def _git(home: Path, *words: str | Path) -> None:
    Command(["git", *words], home)()


def _visit(bench: Bench, home: Path, project: Path) -> float:
    """A session stands in the project. Gives the CPU time of recording it."""
    event = home / "event.json"
    event.write_text(json.dumps(
        {"type": "source", "session": "s", "cwd": str(project),
         "kind": "user", "text": "hello"}) + "\n")
    return (cpu_of(bench.command(home, "feed", stdin=event))
            + cpu_of(bench.command(home, "sync")))


def _stored(home: Path) -> int:
    store = home / ".local/state/skilltrail/store.db"
    with closing(sqlite3.connect(f"file:{store}?mode=ro", uri=True)) as db:
        pages, size = (int(db.execute(f"PRAGMA {name}").fetchone()[0])
                       for name in ("page_count", "page_size"))
    return pages * size


def _run(bench: Bench, repository: Path) -> tuple[int, float, float, float]:
    """Gives the skills, a first sync, and one worktree's time and bytes."""
    with bench.scratch() as home:
        app = home / "app"
        _git(home, "clone", "-q", repository, app)
        first = _visit(bench, home, app)
        status = bench.command(home, "status", "--json", statuses=range(4))
        skills = int(json.loads(status.output())["skills"])
        before = _stored(home)
        spent = 0.0
        for i in range(WORKTREES):
            tree = home / f"task{i}"
            _git(home, "-C", app, "worktree", "add", "-q", tree)
            spent += _visit(bench, home, tree)
            _git(home, "-C", app, "worktree", "remove", tree)
            spent += cpu_of(bench.command(home, "sync"))
        return (skills, first, spent / WORKTREES,
                (_stored(home) - before) / WORKTREES)


def _row(bench: Bench, repository: Path) -> list[str]:
    runs = [_run(bench, repository) for _ in range(RUNS)]
    skills, first, spent, stored = (
        float(statistics.median(column)) for column in zip(*runs))
    return [repository.name, f"{skills:.0f}", str(Amount(first)),
            f"{Amount(spent)}, {number(spent / first)}x",
            f"{number(stored / 1000)} KB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("repository", type=Path, nargs="+",
                        help="a git repository with project skills")
    args = parser.parse_args()
    with TemporaryDirectory() as work:
        bench = Bench(args.program.resolve(), None, Path(work).resolve(), 1)
        print(tables.table(
            ["Repository", "Skills", "First sync", "Worktree", "Store"],
            [_row(bench, path.resolve()) for path in args.repository]),
            end="")


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError) as error:
        sys.exit(f"worktree.py: {error}")
