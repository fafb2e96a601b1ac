"""The rows that run on a tree of skills."""

import json
import re
from pathlib import Path
from shutil import which

from bench import Amount, Bench, Command, Figure, Row

SKILLS, AT_TOP, ROUTES = 929, 107, 186
IN_A_GROUP = 20
ROOT = Path(".claude/skills")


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
    routes = _routes(skills)
    (home / ".claude/CLAUDE.md").write_text("".join(
        f"For task {i}, use the `skill-{i * skills // routes}` skill.\n"
        for i in range(routes)))


def _routes(skills: int) -> int:
    return skills * ROUTES // SKILLS


def _tree(bench: Bench, factor: int) -> tuple[Path, str]:
    """Gives a home in which the skills have been recorded, and its size."""
    skills = bench.sized(SKILLS * factor, least=10)
    home = bench.kept(f"tree-{skills}", lambda at: _plant(bench, at, skills))
    bench.command(home, "sync")()
    return home, f"{skills:,} skills, {_routes(skills):,} routes"


def _hook(bench: Bench, factor: int) -> list[Figure]:
    home, size = _tree(bench, factor)
    request = home / "request.json"
    request.write_text(json.dumps({"hook_event_name": "SessionStart",
                                   "source": "startup", "cwd": str(home)}))
    hook = Command([bench.program.with_name("skilltrail-hook"), "claude-code"],
                   home, request)
    empty = Command([which("true") or "true"], home, request)
    with bench.watcher(home):
        if b"DARK" not in hook.output():
            raise RuntimeError(f"the hook says {hook.output()!r}")
        ours, theirs = bench.medians(101, hook, empty)
    return [Figure("the hook, with the watcher running", size, Amount(ours),
                   "`true`", Amount(theirs), times=2)]


def _reach(bench: Bench, factor: int) -> list[Figure]:
    home, size = _tree(bench, factor)
    ours, theirs = bench.medians(
        21, bench.command(home, "reach", statuses=[1]),
        Command(["find", "-L", ROOT, "-name", "SKILL.md",
                 "-exec", "head", "-qc", "4096", "{}", "+"], home))
    return [Figure("`reach`, with no watcher", size, Amount(ours),
                   "`find` and `head`", Amount(theirs), times=1.5)]


ROWS: dict[str, Row] = {"hook": _hook, "reach": _reach}
