"""The rows that run on a long record."""

import json
import random
import shutil
from pathlib import Path

from bench import Amount, Bench, Command, Figure, Row

FEW, MANY = 1_000, 100_000
OTHER_SKILLS = 1_000
OWN_VERSIONS = 10
LINES = 5
NEW_VERSIONS = 500
STATE = Path(".local/state")


def _url(skill: str, version: int) -> str:
    return f"https://docs.example/{skill}/{version}"


class History:
    """Each version has a line from a page that its session has just read."""

    def __init__(self, bench: Bench, home: Path) -> None:
        self._bench = bench
        self._home = home
        self._rng = random.Random(1)
        self._words = sorted({word for page in bench.pages
                              for word in page.split() if word.isalpha()})
        self._lines: dict[str, list[str]] = {}
        self._versions = 0
        bench.command(home, "sync")()

    def _line(self) -> str:
        return " ".join(self._rng.choices(self._words, k=12)) + ".\n"

    def _edit(self, skill: str, version: int) -> list[dict[str, str]]:
        line = self._line()
        lines = self._lines.setdefault(
            skill, [self._line() for _ in range(LINES)])
        lines.append(line)
        path = self._home / ".agents/skills" / skill / "SKILL.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"---\nname: {skill}\n---\n" + "".join(lines),
                        encoding="utf-8")
        session = f"{skill}-{version}"
        return [{"type": "source", "session": session, "kind": "web",
                 "locator": _url(skill, version), "text": line},
                {"type": "write", "session": session, "path": str(path)}]

    def write(self, edits: list[tuple[str, int]]) -> None:
        events = self._home / "events.jsonl"
        events.write_text("".join(json.dumps(event) + "\n" for edit in edits
                                  for event in self._edit(*edit)))
        self._bench.command(self._home, "feed", stdin=events)()
        self._versions += len(edits)

    def lengthen(self, versions: int) -> None:
        """Adds to all skills but the first, without the cost of recording."""
        tool = self._bench.program.with_name("eval") / "lengthen"
        Command([tool, self._home / STATE / "skilltrail",
                 str(versions - self._versions), "1"], self._home)()
        self._versions = versions


def _history(bench: Bench, versions: int) -> Path:
    """Has two homes: `half` with half of the versions, and `whole`.

    The file `checkpoint` is from a little before the end of `half`.
    """
    def make(folder: Path) -> None:
        home = folder / "whole"
        home.mkdir()
        history = History(bench, home)
        for version in range(OWN_VERSIONS):
            history.write([("subject", version)])
        others = min(OTHER_SKILLS, versions // 20)
        for version in range(2):
            history.write([(f"other-{i}", version) for i in range(others)])
        history.lengthen(versions // 2 - min(NEW_VERSIONS, versions // 20))
        (folder / "checkpoint").write_bytes(
            bench.command(home, "checkpoint").output())
        history.lengthen(versions // 2)
        shutil.copytree(home / STATE, folder / "half" / STATE)
        history.lengthen(versions)

    return bench.kept(f"history-{versions}", make)


def _versions(bench: Bench, full: int) -> int:
    return bench.sized(full, least=10 * OWN_VERSIONS)


def _verify(bench: Bench, factor: int) -> list[Figure]:
    # A version and its attribution are two entries.
    home = _history(bench, _versions(bench, MANY * factor)) / "half"
    entries = json.loads(bench.command(home, "head", "--json").output())["seq"]
    with bench.scratch() as scratch, (scratch / "chain").open("wb") as chain:
        bench.command(home, "export").run(chain)
        since = bench.command(home, "verify", "--json", "--since",
                              home.with_name("checkpoint"))
        ours, theirs, recent = bench.medians(
            7 if factor == 1 else 3, bench.command(home, "verify"),
            Command(["sha256sum", chain.name], home), since)
    new = entries - json.loads(since.output())["since"]
    return [Figure("`verify`", f"{entries:,} entries", Amount(ours),
                   "`sha256sum`", Amount(theirs), times=8),
            Figure("`verify --since`", f"{new:,} of {entries:,} entries",
                   Amount(recent), "`verify`", Amount(ours), times=0.05)]


def _queries(bench: Bench, factor: int) -> list[Figure]:
    sizes = [_versions(bench, MANY * factor), _versions(bench, FEW)]
    homes = [_history(bench, versions) / "whole" for versions in sizes]
    url = _url("subject", OWN_VERSIONS - 1)
    figures = []
    for name, operand, expected in [
            ("blame", "subject", url), ("trace", "subject", url),
            ("descendants", url, "subject"), ("log", "subject", "subject")]:
        large, small = (bench.command(home, name, operand, "--json")
                        for home in homes)
        if expected.encode() not in large.output():
            raise RuntimeError(f"'{name} {operand}' does not name {expected}")
        ours, theirs = bench.medians(21, large, small)
        figures.append(Figure(f"`{name}`", f"{sizes[0]:,} versions",
                              Amount(ours), f"at {sizes[1]:,}", Amount(theirs),
                              times=2))
    return figures


ROWS: dict[str, Row] = {"verify": _verify, "queries": _queries}
