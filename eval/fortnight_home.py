"""The scratch home of the fortnight: its git, its hook and its commands."""

import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bench import Bench, Command
from fortnight_texts import put

FORGE = "https://git.example/"
USER, TEAMMATE = "Dev", "Sam"


class Home:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.path = bench.work / "home"
        self.forge = bench.work / "forge"
        # The packs that we are given may belong to someone else.
        put(self.path / ".gitconfig",
            "[init]\ndefaultBranch = main\n[gc]\nauto = 0\n"
            "[safe]\ndirectory = *\n")

    def git(self, folder: Path, *words: str | Path, who: str = USER) -> str:
        """Only git knows that the forge is a folder, and it has no network."""
        settings = [f"url.{self.forge}/.insteadOf={FORGE}",
                    "protocol.allow=never", "protocol.file.allow=always",
                    f"user.name={who}", f"user.email={who}@acme.example"]
        return Command(
            ["git", *(word for s in settings for word in ("-c", s)), *words],
            self.path, cwd=folder, variables={"GIT_CONFIG_NOSYSTEM": "1"},
        ).output().decode(errors="replace").strip()

    def commit(self, folder: Path, subject: str, who: str = USER) -> None:
        self.git(folder, "add", "-A")
        self.git(folder, "commit", "-q", "--allow-empty", "-m", subject,
                 who=who)

    def new_upstream(self, name: str) -> Path:
        """A repository at FORGE + name, in whose own tree others work."""
        folder = self.forge / name
        folder.mkdir(parents=True)
        self.git(folder, "init", "-q")
        self.git(folder, "config", "receive.denyCurrentBranch",
                 "updateInstead")
        return folder

    def url(self, upstream: Path) -> str:
        return f"{FORGE}{upstream.relative_to(self.forge)}"

    def clone(self, upstream: Path, folder: Path) -> None:
        self.git(self.path, "clone", "-q", self.url(upstream), folder)

    def link(self, name: str, target: Path) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).symlink_to(target)

    def run(self, *words: str) -> None:
        self.bench.command(self.path, *words)()

    def ask(self, *words: str, cwd: Path | None = None) -> Any:
        """Status 3 has an answer too, which says what was not looked at."""
        return json.loads(Command(
            [self.bench.program, *words, "--json"], self.path,
            statuses=(0, 1, 3), cwd=cwd).output())

    def hook(self, harness: str, event: Mapping[str, str],
             variables: Mapping[str, str]) -> tuple[float, str]:
        """Gives the seconds that it took, and what the user is shown."""
        file = self.bench.work / "event.json"
        put(file, json.dumps(event))
        hook = Command([f"{self.bench.program}-hook", harness], self.path,
                       file, cwd=Path(event["cwd"]), variables=variables)
        start = time.perf_counter()
        output = hook.output()
        return (time.perf_counter() - start,
                json.loads(output or "{}").get("systemMessage", ""))
