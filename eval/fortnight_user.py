"""The user's side of the fortnight: starting sessions, and reading reports."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fortnight_home import Home
from fortnight_sessions import Harness, Session

# The hook gives up on an answer after this many seconds.
DEADLINE = 1.5
GAVE_UP = "skills could not be checked"
LATE = re.compile("did not answer in time|checked yet")
LONGEST_WAIT = {"SKILLTRAIL_WAIT": "1000"}
IDS_A_COMMAND = 500


@dataclass
class Start:
    day: int
    session: Session
    seconds: float
    notice: str
    expected: bool  # something had happened that may be told here

    @property
    def timed_out(self) -> bool:
        return self.seconds >= DEADLINE or GAVE_UP in self.notice

    @property
    def late(self) -> bool:
        return bool(LATE.search(self.notice))

    @property
    def has_findings(self) -> bool:
        return any("skilltrail report" in line and not LATE.search(line)
                   for line in self.notice.splitlines())

    @property
    def needless(self) -> bool:
        """Being late is counted by itself."""
        return not self.expected and any(
            GAVE_UP not in line and not LATE.search(line)
            for line in self.notice.splitlines())


@dataclass(frozen=True)
class Finding:
    """From `report`, or a route that `reach` does not pass."""
    day: int
    rule: str
    level: str
    places: list[tuple[Path, int]]
    text: str

    def is_at(self, file: Path, lines: range) -> bool:
        return any(path.resolve() == file.resolve() and line in lines
                   for path, line in self.places)

    def __str__(self) -> str:
        path, line = self.places[0]
        return f"{self.level} {self.rule} {path}:{line}: {self.text[:160]}"


def _place(found: dict[str, Any]) -> tuple[Path, int]:
    path = Path(found["path"])
    return (path / found["file"] if path.is_dir() else path), found["line"]


@dataclass
class User:
    home: Home
    rng: random.Random
    untimed: bool
    verbose: bool
    day: int = 0
    starts: list[Start] = field(default_factory=list)
    # Each harness, project and checkout that has had a start since its news.
    _told: set[tuple[Harness, Path, Path]] = field(default_factory=set)
    _routes: set[tuple[str, ...]] = field(default_factory=set)

    def log(self, text: str) -> None:
        if self.verbose:
            print(f"day {self.day:2}  "
                  + text.replace(str(self.home.path), "~"), flush=True)

    def news(self, project: Path | None = None) -> None:
        """Something may be told in that project, or else in all of them."""
        self._told = {key for key in self._told
                      if project and key[1] != project}

    def new_worktree(self, project: Path, top: Path) -> None:
        """It has no news but what the main checkout has."""
        self._told |= {(harness, project, top)
                       for harness, _, cwd in self._told if cwd == project}

    def start(self, harness: Harness, project: Path, cwd: Path, *,
              headless: bool = False, hurried: bool = False) -> Start:
        """Unless it is hurried, the watcher has had time to catch up."""
        if self.untimed or not hurried:
            self.home.run("sync")
        session = harness(self.rng, self.home.path, cwd, headless)
        seconds, notice = self.home.hook(
            session.harness, session.event(),
            session.variables() | (LONGEST_WAIT if self.untimed else {}))
        start = Start(self.day, session, seconds, notice,
                      (harness, project, cwd) not in self._told)
        self.starts.append(start)
        if not (headless or start.late or start.timed_out):
            self._told.add((harness, project, cwd))
        marks = {"headless": headless, "hurried": hurried,
                 "TIMEOUT": start.timed_out, "NEEDLESS": start.needless}
        self.log(", ".join([f"  {session.harness} starts in {cwd}",
                            f"{seconds * 1000:.0f} ms",
                            *(mark for mark in marks if marks[mark])]))
        for line in notice.splitlines():
            self.log(f"    | {line}")
        return start

    def _reach(self, project: Path) -> list[Finding]:
        """A route cannot be acknowledged, so each is given only once."""
        found = []
        for harness in self.home.ask("reach", cwd=project)["harnesses"]:
            for route in harness["routes"]:
                key = verdict, name, file = (
                    route["verdict"], route["name"], route["file"])
                if verdict != "REACHABLE" and key not in self._routes:
                    self._routes.add(key)
                    found.append(Finding(
                        self.day, verdict, "warning",
                        [(Path(file), route["line"])],
                        f"{name}: {route['reason']}"))
        return found

    def look(self, projects: list[Path],
             is_fault: Callable[[Finding], bool]) -> list[Finding]:
        """Gives what is open, and acknowledges all but the fault."""
        self.home.run("sync")
        found, ids = [], set()
        for one in self.home.ask("report")["findings"]:
            places = [_place(one), *(_place(one | copy)
                                     for copy in one.get("copies") or [])]
            found.append(Finding(self.day, one["rule"], one["level"], places,
                                 one["text"] or one["summary"]))
            if not is_fault(found[-1]):
                ids.add(one["id"])
        listed = sorted(ids)
        for i in range(0, len(listed), IDS_A_COMMAND):
            self.home.run("acknowledge", "--reason", "read, and harmless",
                          *listed[i:i + IDS_A_COMMAND])
        for project in projects:
            found += self._reach(project)
        return found
