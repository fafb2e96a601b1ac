"""The rows that run on a tree of skills."""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bench import Amount, Bench, Command, Figure, Row

SKILLS, AT_TOP, ROUTES = 929, 107, 186
IN_A_GROUP = 20
ROOT = Path(".claude/skills")
INSTRUCTIONS = Path(".claude/CLAUDE.md")


def _plant(bench: Bench, home: Path, skills: int) -> None:
    """Most skills lie in groups, too deep for Claude Code to load them."""
    for i in range(skills):
        name = f"skill-{i}"
        group = "" if i < skills * AT_TOP / SKILLS \
            else f"group-{i // IN_A_GROUP}"
        folder = home / ROOT / group / name
        folder.mkdir(parents=True)
        text = re.sub(r"(?m)^name:.*", f"name: {name}",
                      bench.skills[i % len(bench.skills)], count=1)
        (folder / "SKILL.md").write_text(text, encoding="utf-8")
    routes = skills * ROUTES // SKILLS
    (home / INSTRUCTIONS).write_text("".join(
        f"For task {i}, use the `skill-{i * skills // routes}` skill.\n"
        for i in range(routes)))


@contextmanager
def tree(bench: Bench, factor: int,
         first: Callable[[Path], object] = lambda home: None
         ) -> Iterator[tuple[Path, str]]:
    """Gives a home in which the skills have been recorded, and its size."""
    skills = bench.sized(SKILLS * factor, least=10)
    with bench.scratch() as home:
        first(home)
        _plant(bench, home, skills)
        # A file's times are trusted only once they are this old.
        time.sleep(min(2.1, 21 * bench.scale))
        bench.command(home, "sync")()
        yield home, f"{skills:,} skills"


def hook(bench: Bench, home: Path) -> Command:
    request = home / ".claude/request.json"
    request.write_text(json.dumps({"hook_event_name": "SessionStart",
                                   "source": "startup", "cwd": str(home)}))
    return Command([bench.program.with_name("skilltrail-hook"), "claude-code"],
                   home, request)


def _hook(bench: Bench, factor: int) -> list[Figure]:
    with tree(bench, factor) as (home, size), bench.watcher(home):
        start, empty = hook(bench, home), Command(["true"], home)

        def after_rescan() -> float:
            bench.command(home, "sync")()
            return start()

        def after_edit() -> float:
            with (home / INSTRUCTIONS).open("a") as text:
                text.write("\n")
            return start()

        if b"DARK" not in start.output():
            raise RuntimeError(f"the hook says {start.output()!r}")
        figures = []
        trials: list[tuple[str, Callable[[], float], int, int | None]] = [
            ("the hook, with the watcher running", start, 301, 2),
            ("the first after a rescan", after_rescan, 11, None),
            ("the first after an edit", after_edit, 11, None)]
        for work, trial, runs, times in trials:
            ours, theirs = bench.medians(runs, trial, empty)
            figures.append(Figure(work, size, Amount(ours), "`true`",
                                  Amount(theirs), times=times))
    return figures


def _reach(bench: Bench, factor: int) -> list[Figure]:
    with tree(bench, factor) as (home, size):
        ours, theirs = bench.medians(
            21, bench.command(home, "reach", statuses=[1]),
            Command(["find", "-L", ROOT, "-name", "SKILL.md",
                     "-exec", "head", "-qc", "4096", "{}", "+"], home))
    return [Figure("`reach`, with no watcher", size, Amount(ours),
                   "`find` and `head`", Amount(theirs), times=1.5)]


def _check(bench: Bench, factor: int) -> list[Figure]:
    with tree(bench, factor) as (home, size):
        (home / "aide.conf").write_text(
            f"database_in=file:{home}/aide.db\n"
            f"database_out=file:{home}/aide.new\n"
            f"report_url=stdout\n{home / ROOT} ftype+p+l+s+sha256\n")
        aide = ["aide", "--config", "aide.conf"]
        Command([*aide, "--init"], home)()
        (home / "aide.new").rename(home / "aide.db")
        ours, theirs = bench.medians(7, bench.command(home, "sync"),
                                     Command([*aide, "--check"], home))
    return [Figure("`sync`, with no watcher and no change", size, Amount(ours),
                   "`aide --check`", Amount(theirs))]


ROWS: dict[str, Row] = {"hook": _hook, "reach": _reach, "check": _check}
