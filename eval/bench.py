"""What the rows of the speed benchmark share: inputs, timing and figures."""

import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, chdir, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from texts import Site

GENERATED_TEXTS = 240


@dataclass(frozen=True)
class Amount:
    value: float
    unit: str = "s"  # "s", "B", or any word; those two are scaled for print

    def __str__(self) -> str:
        value, unit = self.value, self.unit
        if unit == "s" and value < 1:
            value, unit = value * 1e3, "ms"
        elif unit == "B" and value >= 1e3:
            value, unit = (value / 1e6, "MB") if value >= 1e6 \
                else (value / 1e3, "KB")
        return f"{number(value)} {unit}".rstrip()


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


@dataclass(frozen=True)
class Figure:
    """It may have a target: at most `times` the baseline, or `most` itself."""
    work: str  # the same at each size
    size: str
    amount: Amount
    beside: str = ""  # what the baseline is
    baseline: Amount | None = None
    times: float | None = None
    most: float | None = None


@dataclass(frozen=True)
class Command:
    """A call gives the seconds from spawn to exit."""
    words: Sequence[str | Path]
    home: Path
    stdin: Path = Path(os.devnull)
    statuses: Sequence[int] = (0,)
    cwd: Path | None = None  # the home, unless given
    variables: Mapping[str, str] = field(default_factory=dict)

    @property
    def env(self) -> dict[str, str]:
        """Root gets the back end that everyone else does."""
        return {"HOME": str(self.home), "LC_ALL": "C", "PATH": "/usr/bin:/bin",
                "SKILLTRAIL_BACKEND": "inotify",
                "SKILLTRAIL_ETC": str(self.home / "etc"), **self.variables}

    def run(self, stdout: IO[bytes]) -> float:
        """Avoids subprocess, which would add much to an empty process."""
        words, env = [str(word) for word in self.words], self.env
        program = shutil.which(words[0], path=env["PATH"])
        if not program:
            raise RuntimeError(f"there is no '{words[0]}'; 'make bench' "
                               "builds and installs all that is needed")
        with chdir(self.cwd or self.home), self.stdin.open("rb") as stdin, \
                TemporaryFile() as stderr:
            files = [(os.POSIX_SPAWN_DUP2, file.fileno(), number)
                     for number, file in enumerate([stdin, stdout, stderr])]
            start = time.perf_counter()
            _, wait = os.waitpid(os.posix_spawn(program, words, env,
                                                file_actions=files), 0)
            seconds = time.perf_counter() - start
            status = os.waitstatus_to_exitcode(wait)
            if status not in self.statuses:
                stderr.seek(0)
                raise RuntimeError(
                    f"'{' '.join(words)}' exited with {status}: "
                    + stderr.read().decode(errors="replace"))
        return seconds

    def __call__(self) -> float:
        with open(os.devnull, "wb") as nowhere:
            return self.run(nowhere)

    def output(self) -> bytes:
        with TemporaryFile() as stdout:
            self.run(stdout)
            stdout.seek(0)
            return stdout.read()


@contextmanager
def watching(watch: Command) -> Iterator[int]:
    """Gives the pid of a watcher that has caught up."""
    program = watch.words[0]
    status = replace(watch, words=[program, "status", "--json"],
                     statuses=range(4))
    with subprocess.Popen(watch.words, env=watch.env,
                          cwd=watch.cwd or watch.home,
                          stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as process:
        try:
            while not json.loads(status.output() or "{}").get("watching"):
                if process.poll() is not None:
                    raise RuntimeError(f"no watcher starts in '{watch.home}'")
                time.sleep(0.05)
            replace(watch, words=[program, "sync"])()
            yield process.pid
        finally:
            process.terminate()


@dataclass(frozen=True)
class Bench:
    program: Path
    data: Path | None
    work: Path
    scale: float

    def sized(self, full: int, least: int = 1) -> int:
        return max(least, round(full * self.scale))

    def command(self, home: Path, *words: str | Path,
                stdin: Path = Path(os.devnull),
                statuses: Sequence[int] = (0,)) -> Command:
        return Command([self.program, *words], home, stdin, statuses)

    def medians(self, runs: int, *trials: Callable[[], float]) -> list[float]:
        """Takes the trials in turn, so that a busy moment slows them all."""
        rounds = [[trial() for trial in trials]
                  for _ in range(min(runs, self.sized(runs, least=3)))]
        return [statistics.median(column) for column in zip(*rounds)]

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with TemporaryDirectory(dir=self.work) as folder:
            yield Path(folder)

    def kept(self, name: str, make: Callable[[Path], object]) -> Path:
        """A folder that `make` fills, unless an earlier run has done so.

        The name must say all that the content depends on, such as its size.
        """
        folder = self.work / f"{name}-{'real' if self.data else 'generated'}"
        done = self.work / f"{folder.name}.done"
        if not (done.exists() and folder.is_dir()):
            done.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            done.touch()
        return folder

    def watcher(self, home: Path) -> AbstractContextManager[int]:
        return watching(self.command(home, "watch"))

    def _real(self, name: str) -> list[str]:
        assert self.data
        with (self.data / name).open(encoding="utf-8") as lines:
            return [json.loads(line)["text"] for line in lines]

    @cached_property
    def pages(self) -> list[str]:
        if self.data:
            return self._real("derived-pages.jsonl")
        return [Site(random.Random(seed)).page().text
                for seed in range(self.sized(GENERATED_TEXTS, least=8))]

    @cached_property
    def skills(self) -> list[str]:
        """Each is the text of a SKILL.md."""
        if self.data:
            return self._real("skills.jsonl")
        return [f"---\nname: s{i}\ndescription: Notes for this project\n---\n"
                f"\n{page}" for i, page in enumerate(self.pages)]


# It is given 1 and then 10, by which to multiply its size. A module named
# speed_*.py lists its own, by name, in a dictionary called ROWS.
Row = Callable[[Bench, int], list[Figure]]


def cpu_of(work: Callable[[], object]) -> float:
    """Counts the processes that end meanwhile, with their own children."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    work()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
