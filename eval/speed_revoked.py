"""The rows on what revocations cost: to the gate, and to recording."""

import itertools
import json
import os
import random
import shutil
import signal
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bench import Amount, Bench, Command, Figure, Row, cpu_of
from speed_skills import ROOT, hook

REVOCATIONS = 50
SKILLS, BURST, IN_A_PACK = 100, 60, 3
WRITES = 20
LARGE_INPUT = 1_000_000
STATE = Path(".local/state")
# Of each twenty revocations.
KINDS = (["page"] * 7 + ["host"] * 4 + ["containing"] * 5 + ["skill"] * 3
         + ["pack"])


class Home:
    """Writes skills, and revokes sources, that share no sentence."""

    def __init__(self, bench: Bench, path: Path, seed: int) -> None:
        self.path = path
        self._bench = bench
        self._rng = random.Random(seed)
        self._words = [word for page in bench.pages for word in page.split()
                       if word.isalpha()]

    def text(self, lines: int) -> str:
        return "".join(" ".join(self._rng.choices(self._words, k=14)) + ".\n"
                       for _ in range(lines))

    def skill(self, folder: Path, text: str) -> Path:
        file = self.path / folder / "SKILL.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"---\nname: {folder.name}\ndescription: Notes\n---\n"
                        + text, encoding="utf-8")
        return file

    def run(self, *words: str | Path) -> float:
        return self._bench.command(self.path, *words)()

    def _page(self, n: int) -> list[str]:
        url, text = f"https://docs{n}.example/guide", self.text(70)
        file = self.skill(ROOT / f"heir-{n}", self.text(20)
                          + "".join(text.splitlines(True)[10:13]))
        events = self.path / "events.jsonl"
        events.write_text("".join(json.dumps({"session": f"s{n}", **e}) + "\n"
                                  for e in [
            {"type": "source", "kind": "web", "locator": url, "text": text},
            {"type": "write", "path": str(file)}]))
        self.run("feed", events)
        return [url]

    def _pack(self, n: int) -> list[str]:
        url, folder = f"https://forge.example/o/pack-{n}", ROOT / f"pack-{n}"
        for i in range(IN_A_PACK):
            self.skill(folder / f"part-{n}-{i}", self.text(30))
        Command(["sh", "-ec", 'cd "$1"; git init -q; git remote add origin '
                 '"$2"; git add .; git -c user.name=a -c user.email=a@b '
                 'commit -qm one', "sh", folder, url], self.path)()
        return [url]

    def source(self, n: int) -> list[str]:
        """Makes a source, and gives the operands that revoke it."""
        kind = KINDS[n * 7 % len(KINDS)]
        if kind == "page":
            return self._page(n)
        if kind == "pack":
            return self._pack(n)
        if kind == "skill":
            return [str(self.skill(ROOT / f"bad-{n}", self.text(50)).parent)]
        if kind == "host":
            return [f"never{n}.example"]
        return ["--containing", f"left-pad-{n}-helper" if n % 2
                else self.text(1)[:50]]


def _record(bench: Bench, count: int, mode: str) -> Path:
    """Has a home, in which the same sources were made in either mode.

    With the mode "none" they were deleted by hand, and not revoked.
    """
    def make(folder: Path) -> None:
        home = Home(bench, folder, 1)
        for i in range(bench.sized(SKILLS, least=3)):
            home.skill(ROOT / f"skill-{i}", home.text(60))
        home.run("sync")
        for n in range(count):
            operands = home.source(n)
            if mode != "none":
                home.run("revoke", *operands, "--yes")
        home.run("sync")
        for gone in (folder / ROOT).iterdir():
            if not gone.name.startswith("skill-"):
                shutil.rmtree(gone)
        home.run("sync")

    return bench.kept(f"revoked-{count}-{mode}", make)


@contextmanager
def _homes(bench: Bench, count: int) -> Iterator[list[Home]]:
    """Gives one with revocations and one without, and then resets both."""
    homes = [Home(bench, _record(bench, count, mode), 2)
             for mode in ["balanced", "none"]]
    with bench.scratch() as saved:
        for home in homes:
            shutil.copytree(home.path, saved / home.path.name)
        try:
            yield homes
        finally:
            for home in homes:
                shutil.rmtree(home.path)
                (saved / home.path.name).rename(home.path)


def _cpu(pid: int) -> float:
    """Of a process, and of its children whether or not they have ended."""
    task = Path(f"/proc/{pid}/task/{pid}")
    ended = (task / "stat").read_text().rpartition(")")[2].split()[13:15]
    return (int((task / "schedstat").read_text().split()[0]) / 1e9
            + sum(map(int, ended)) / os.sysconf("SC_CLK_TCK")
            + sum(_cpu(int(child))
                  for child in (task / "children").read_text().split()))


def _compare(bench: Bench, size: str, work: str, runs: int, homes: list[Home],
             trial: Callable[[Home], float], times: float | None = 1.5
             ) -> Figure:
    ours, theirs = bench.medians(runs, lambda: trial(homes[0]),
                                 lambda: trial(homes[1]))
    return Figure(work, size, Amount(ours), "with none", Amount(theirs),
                  times=times)


SERIAL = itertools.count()


def _edit(home: Home) -> None:
    with (home.path / ROOT / f"skill-{next(SERIAL) // 2 % 3}/SKILL.md").open(
            "a", encoding="utf-8") as text:
        text.write(home.text(1))


def _burst(bench: Bench, home: Home) -> None:
    folder = ROOT / f"burst-{next(SERIAL)}"
    for i in range(bench.sized(BURST, least=2)):
        home.skill(folder / f"new-{i}", home.text(400))


def _without_watcher(bench: Bench, size: str,
                     homes: list[Home]) -> list[Figure]:
    def edit(home: Home) -> float:
        _edit(home)
        return cpu_of(lambda: home.run("sync"))

    def burst(home: Home) -> float:
        _burst(bench, home)
        return cpu_of(lambda: home.run("sync"))

    def revoke(home: Home) -> float:
        host = f"more{next(SERIAL)}.example"
        return cpu_of(lambda: home.run("revoke", host, "--yes"))

    def query(*words: str) -> Callable[[Home], float]:
        return lambda home: cpu_of(
            bench.command(home.path, *words, statuses=range(4)))

    return [
        _compare(bench, size, "`sync` of one edit, CPU", 15, homes, edit),
        _compare(bench, size, "`resolve`, CPU", 7, homes,
                 query("resolve", "skill-1"), None),
        _compare(bench, size, "`status`, CPU", 7, homes, query("status"),
                 None),
        _compare(bench, size, "`sync` of a burst, CPU", 3, homes, burst),
        _compare(bench, size, "one more `revoke`, CPU", 3, homes, revoke,
                 None)]


def _with_watcher(bench: Bench, size: str, homes: list[Home]) -> list[Figure]:
    with ExitStack() as stack:
        pids = {home: stack.enter_context(bench.watcher(home.path))
                for home in homes}

        def recorded(home: Home) -> float:
            _edit(home)
            return home.run("head")

        def edits(home: Home) -> float:
            before, count = _cpu(pids[home]), bench.sized(WRITES, least=2)
            for _ in range(count):
                recorded(home)
            return (_cpu(pids[home]) - before) / count

        def burst(home: Home) -> float:
            before = _cpu(pids[home])
            _burst(bench, home)
            home.run("sync")
            return _cpu(pids[home]) - before

        figures = [
            _compare(bench, size, "from a write to its attribution", 21,
                     homes, recorded),
            _compare(bench, size, "the watcher's CPU for it", 3, homes, edits),
            _compare(bench, size, "the notice", 21, homes,
                     lambda home: hook(bench, home.path)(), None),
            _compare(bench, size, "the watcher's CPU for a burst", 3, homes,
                     burst)]
        ours, theirs = (
            int(Path(f"/proc/{pid}/statm").read_text().split()[1])
            * os.sysconf("SC_PAGE_SIZE") for pid in pids.values())
    return [*figures, Figure("the watcher, resident", size, Amount(ours, "B"),
                             "with none", Amount(theirs, "B"))]


def _revoked(bench: Bench, factor: int) -> list[Figure]:
    count = bench.sized(REVOCATIONS * factor, least=3)
    figures = []
    for measure in [_without_watcher, _with_watcher]:
        with _homes(bench, count) as homes:
            for home in homes:
                home.run("sync")
            figures += measure(bench, f"{count} revocations", homes)
    return figures


def _gate_call(bench: Bench, home: Home, tool: str, **given: str) -> Command:
    request = home.path / f"call-{next(SERIAL)}.json"
    request.write_text(json.dumps({
        "hook_event_name": "PreToolUse", "cwd": str(home.path),
        "tool_name": tool, "tool_input": given}))
    gate = Command([bench.program.with_name("skilltrail-hook"), "claude-code",
                    "--gate"], home.path, request)
    if gate.output():
        raise RuntimeError(f"the gate says {gate.output()!r}")
    return gate


def _gate(bench: Bench, factor: int) -> list[Figure]:
    count = bench.sized(REVOCATIONS * factor, least=3)
    times: dict[tuple[str, str], float] = {}
    plain = []

    def time_calls(home: Home, when: str, size: str) -> None:
        lines = "".join(f"sed -n 1p src/file{i}.c\n"
                        for i in range(bench.sized(LARGE_INPUT) // 26))
        (home.path / "src/lib").mkdir(parents=True, exist_ok=True)
        ours, theirs = bench.medians(
            201, _gate_call(bench, home, "Bash",
                            command="make -C src/lib test 2>&1 | tail -n 20",
                            description="Run the tests"),
            Command(["true"], home.path))
        plain.append(Figure(f"a plain command, {when}", size, Amount(ours),
                            "`true`", Amount(theirs), times=1.5))
        for call, gate in [
                ("a command with a variable", _gate_call(
                    bench, home, "Bash", command='make -C "$PWD"/src test')),
                ("1 MB of commands", _gate_call(bench, home, "Bash",
                                                command=lines)),
                ("a skill", _gate_call(bench, home, "Skill",
                                       skill="skill-1"))]:
            times[f"{call}, {when}", size] = bench.medians(
                101 if size == "none revoked" else 11, gate)[0]

    with _homes(bench, count) as (revoked, clean):
        for home, size in [(clean, "none revoked"),
                           (revoked, f"{count} revocations")]:
            if home is clean and factor != 1:
                continue
            home.run("sync")
            time_calls(home, "no watcher", size)
            with bench.watcher(home.path) as pid:
                time_calls(home, "a watcher", size)
                os.kill(pid, signal.SIGSTOP)
                try:
                    home.skill(ROOT / "skill-1", home.text(60))
                    time_calls(home, "a paused watcher", size)
                finally:
                    os.kill(pid, signal.SIGCONT)
        with bench.watcher(clean.path):
            time.sleep(min(2.1, 21 * bench.scale))
            start = hook(bench, clean.path)
            notice = statistics.median(start() for _ in range(101))
    return plain + [
        Figure(work, size, Amount(seconds), "the notice", Amount(notice),
               times=1 if size == "none revoked" and "MB" not in work
               else None, most=1.5)
        for (work, size), seconds in times.items()]


ROWS: dict[str, Row] = {"gate": _gate, "revoked": _revoked}
