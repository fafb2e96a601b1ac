"""The rows that run on a tree of skills."""

import itertools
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


def hook(bench: Bench, home: Path, cwd: Path | None = None) -> Command:
    request = home / ".claude/request.json"
    request.write_text(json.dumps({"hook_event_name": "SessionStart",
                                   "source": "startup",
                                   "cwd": str(cwd or home)}))
    return Command([bench.program.with_name("skilltrail-hook"), "claude-code"],
                   home, request)


def _delays(bench: Bench, home: Path) -> dict[str, Callable[[], object]]:
    """What may come between a change and the next session."""
    return {"after `sync`": bench.command(home, "sync"),
            "a second later": lambda: time.sleep(min(1, 10 * bench.scale)),
            "at once": lambda: None}


def _append(file: Path, line: str) -> None:
    with file.open("a") as text:
        text.write(line + "\n")


def _hook(bench: Bench, factor: int) -> list[Figure]:
    with tree(bench, factor) as (home, size), bench.watcher(home):
        start, empty = hook(bench, home), Command(["true"], home)

        def add_skill(n: int) -> None:
            (home / ROOT / f"new-{n}").mkdir()
            _append(home / ROOT / f"new-{n}/SKILL.md",
                    f"---\nname: new-{n}\ndescription: Task {n}\n---")

        changes: dict[str, Callable[[int], None]] = {
            "an edit of `CLAUDE.md`": lambda n: _append(
                home / INSTRUCTIONS, f"Use the `skill-{n}` skill."),
            "an edit of a `SKILL.md`": lambda n: _append(
                home / ROOT / "skill-0/SKILL.md", f"Then do step {n}."),
            "a new skill": add_skill}
        serial, figures = itertools.count(), []

        def measure(work: str, runs: int, times: int,
                    before: Callable[[], object],
                    delay: Callable[[], object]) -> None:
            """A pause slows the next process, so `true` gets one too."""
            def ours() -> float:
                before()
                delay()
                return start()

            def theirs() -> float:
                delay()
                return empty()

            seconds, baseline = bench.medians(runs, ours, theirs)
            figures.append(Figure(work, size, Amount(seconds), "`true`",
                                  Amount(baseline), times=times))

        if b"DARK" not in start.output():
            raise RuntimeError(f"the hook says {start.output()!r}")
        delays = _delays(bench, home)
        measure("the hook, with the watcher running", 301, 2,
                lambda: None, lambda: None)
        measure("the first after a rescan", 5, 3, lambda: None,
                delays["after `sync`"])
        for what, change in changes.items():
            for when, delay in delays.items():
                measure(f"the first after {what}, {when}", 5, 3,
                        lambda: change(next(serial)), delay)
    return figures


def _worktree(bench: Bench, factor: int) -> list[Figure]:
    """The skills are the user's, or else the repository's."""
    figures = []
    for whose, holder in [("the user's", "."), ("its own", "app")]:
        skills = bench.sized(SKILLS * factor, least=10)
        with bench.scratch() as home:
            def git(*words: str | Path) -> None:
                Command(["git", "-C", "app", "-c", "user.name=a", "-c",
                         "user.email=a@b", *words], home)()

            for folder in [".claude", "app"]:
                (home / folder).mkdir()
            _plant(bench, home / holder, skills)
            _append(home / "app/CLAUDE.md", "Run the tests.")
            git("init", "-q")
            git("add", ".")
            git("commit", "-qm", "one")
            Command([bench.program, "sync"], home, cwd=home / "app")()
            serial = itertools.count()

            def first(delay: Callable[[], object]) -> float:
                path = home / f"app-{next(serial)}"
                git("worktree", "add", "-q", "--detach", path)
                delay()
                seconds = hook(bench, home, path)()
                git("worktree", "remove", path)
                bench.command(home, "sync")()
                return seconds

            with bench.watcher(home):
                hook(bench, home, home / "app")()
                for when, delay in _delays(bench, home).items():
                    seconds, = bench.medians(3 if factor == 1 else 1,
                                             lambda: first(delay))
                    figures.append(Figure(
                        f"the first hook in a new worktree, with {whose} "
                        f"skills, {when}", f"{skills:,} skills",
                        Amount(seconds), most=0.1 if factor == 1 else None))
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


ROWS: dict[str, Row] = {"hook": _hook, "worktree": _worktree,
                        "reach": _reach, "check": _check}
