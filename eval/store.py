"""Drives the real program, in a home of its own."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any


@dataclass(frozen=True)
class Source:
    kind: str
    locator: str  # for a skill, its name
    text: str


class Store:
    def __init__(self, program: Path, home: Path) -> None:
        self._program = program
        self._home = home
        self._root = home / ".agents" / "skills"
        self._root.mkdir(parents=True)
        # Skills that are there at the first look are only found.
        self._run("sync")

    def _run(self, *arguments: str, stdin: str = "") -> str:
        result = subprocess.run(
            [self._program, *arguments], env={"HOME": str(self._home)},
            cwd=self._home, input=stdin, capture_output=True,
            encoding="utf-8", check=False)
        if result.returncode:
            raise RuntimeError(f"skilltrail {' '.join(arguments)} exited with "
                               f"{result.returncode}: {result.stderr}")
        return result.stdout

    def _feed(self, events: list[dict[str, str]]) -> None:
        self._run("feed", stdin="".join(json.dumps(e) + "\n" for e in events))

    def _file(self, skill: str) -> Path:
        return self._root / skill / "SKILL.md"

    def _events(self, session: str,
                sources: list[Source]) -> list[dict[str, str]]:
        return [{"type": "source", "session": session, "kind": s.kind,
                 "locator": str(self._file(s.locator)) if s.kind == "skill"
                 else s.locator, "text": s.text} for s in sources]

    def read(self, session: str, sources: list[Source]) -> None:
        self._feed(self._events(session, sources))

    def write(self, skill: str, text: str,
              sources: list[Source] | None) -> None:
        """A new session reads and then writes. None is an unknown writer."""
        path = self._file(skill)
        path.parent.mkdir()
        path.write_text(text, encoding="utf-8")
        if sources is None:
            self._run("sync")
        else:
            self._feed(self._events(skill, sources) + [
                {"type": "write", "session": skill, "path": str(path)}])

    def trace(self, skill: str, *flags: str) -> list[dict[str, Any]]:
        return list(json.loads(
            self._run("trace", skill, "--json", *flags))["sources"])

    def descendants(self, url: str) -> set[str]:
        found = json.loads(self._run("descendants", url, "--json"))
        return {d["skill"] for d in found["descendants"]}


@contextmanager
def fresh_store(program: Path) -> Iterator[Store]:
    with TemporaryDirectory() as home:
        yield Store(program, Path(home).resolve())
