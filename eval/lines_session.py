"""A public session, moved into a scratch home and played there again.

A transcript is data. No command in it is run, and only the edits of labelled
files are made.
"""

import json
import os
import re
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from lines_edits import Edit, Record, edits, parts

# A file's time is this far from the records on each side of it, in seconds.
GAP = 0.02


@dataclass(frozen=True)
class Transcript:
    repository: str  # OWNER/NAME
    commit: str
    path: str

    def clone(self, snapshots: Path) -> Path:
        return snapshots / self.repository.replace("/", "+") / "repo"


@dataclass(frozen=True)
class State:
    """A labelled file's text, from just before record `index` on."""
    index: int
    path: Path
    text: str
    by_session: bool


def _git(clone: Path, *words: str) -> str:
    result = subprocess.run(
        ["git", "-c", "safe.directory=*", "-C", clone, *words],
        env={"PATH": os.defpath}, capture_output=True, check=False)
    if result.returncode:
        raise RuntimeError(f"in '{clone}', git says: "
                           + result.stderr.decode(errors="replace").strip())
    return result.stdout.decode(errors="replace")


def _parse(text: str) -> Iterator[Record]:
    for line in text.split("\n"):
        try:
            yield json.loads(line)
        except ValueError:
            continue


def _with_subagents(records: Sequence[Record]) -> list[Record]:
    """Only the parent's file is public, but it reports its subagents' records.

    Those get the key "file", and are sorted in by time.
    """
    timed, seen, now = [], set(), ""
    for record in records:
        if record.get("type") != "progress":
            now = max(now, record.get("timestamp") or "")
        timed.append((now, record))
        data = record.get("data") or {}
        inner = data.get("type") == "agent_progress" and data["message"]
        if inner and inner.get("uuid") not in seen:
            seen.add(inner.get("uuid"))
            timed.append((inner["timestamp"], inner | {
                "file": data["agentId"], "agentId": data["agentId"],
                "isSidechain": True, "cwd": record["cwd"],
                "sessionId": record["sessionId"]}))
    return [record for _, record in sorted(timed, key=lambda pair: pair[0])]


def _rename_relative(record: Record, old: str, new: str) -> None:
    """Changes commands and the headers of patches, and no written text."""
    def renamed(text: str) -> str:
        return re.sub(rf"(?<![\w./-]){re.escape(old)}", new, text)

    for part in parts(record, "tool_use"):
        if part["name"] == "Bash" and "command" in part["input"]:
            part["input"]["command"] = renamed(part["input"]["command"])
    payload = record.get("payload") or {}
    if payload.get("type") == "function_call":
        payload["arguments"] = renamed(payload["arguments"])
    elif payload.get("name") == "apply_patch":
        payload["input"] = "\n".join(
            renamed(line) if line.startswith("***") else line
            for line in payload["input"].split("\n"))


def _seconds(record: Record) -> float:
    return datetime.fromisoformat(record["timestamp"]).timestamp()


class Session:
    """`targets` are the ends of the labelled files' paths."""

    def __init__(self, transcript: Transcript, snapshots: Path,
                 targets: Sequence[str], home: Path) -> None:
        self._clone = transcript.clone(snapshots)
        self._home = home
        text = _git(self._clone, "cat-file", "blob",
                    f"{transcript.commit}:{transcript.path}")
        cwd = Path(re.findall(r'"cwd":\s*"([^"]+)"', text)[0])
        old_home = Path(*cwd.parts[:3])
        self.cwd = home / cwd.relative_to(old_home)
        text = text.replace(str(old_home), str(home))
        written = Counter(e.path for e in edits(
            _with_subagents(list(_parse(text))), str(self.cwd)))
        was = {t: next(p for p, _ in written.most_common()
                       if p.endswith(f"/{t}")) for t in targets}
        self.files = {t: self._place(t, Path(p)) for t, p in was.items()}
        for target, path in was.items():
            text = text.replace(path, str(self.files[target]))
        records = list(_parse(text))
        for target, path in was.items():
            for record in records:
                _rename_relative(record, os.path.relpath(path, self.cwd),
                                 os.path.relpath(self.files[target], self.cwd))
        self._records = _with_subagents(records)
        self._is_codex = records[0].get("type") == "session_meta"
        self.id: str = records[0]["payload"]["id"] if self._is_codex \
            else next(r["sessionId"] for r in records if "sessionId" in r)
        self.states = sorted(
            (state for target, path in was.items()
             for state in self._states(self.files[target], Path(path))),
            key=lambda state: state.index)

    def _place(self, target: str, path: Path) -> Path:
        """A file that is in no skill becomes the main file of one."""
        if path.name != "SKILL.md" and not target.startswith("references/"):
            name = re.sub(r"\W+", "-", target.removesuffix(".md").lower())
            path = self.cwd / ".claude/skills" / name[-40:].strip("-") \
                / "SKILL.md"
        if not path.resolve().is_relative_to(self._home):
            raise RuntimeError(f"'{path}' is outside the scratch home")
        return path

    def folder(self, target: str) -> Path:
        return self.files[target].parents[target.startswith("references/")]

    def _committed(self, was: Path, changes: Sequence[Edit]) -> str | None:
        """Of the file's committed texts, the first that most edits fit."""
        def fitting(text: str | None) -> int:
            for count, edit in enumerate(changes):
                if (text := edit.change.apply(text)) is None:
                    return count
            return len(changes)

        log = _git(self._clone, "log", "--all", "--reverse", "--format=",
                   "--raw", "--no-abbrev", "--",
                   f"*{was.parent.name}/{was.name}")
        blobs = dict.fromkeys(re.findall(r"(?m)^:\S+ \S+ \S+ (\S+) [AM]", log))
        best = max((_git(self._clone, "cat-file", "blob", blob)
                    for blob in blobs), key=fitting, default=None)
        return best if fitting(best) else None

    def _states(self, path: Path, was: Path) -> Iterator[State]:
        """What the file had before the session gets the index -1."""
        changes = [e for e in edits(self._records, str(self.cwd))
                   if e.path == str(path)]
        text = None
        for i, edit in enumerate(changes):
            before = edit.before
            if not before and text is None and edit.change.apply(None) is None:
                before = self._committed(was, changes[i:])
            if before and before != text:
                yield State(-1 if text is None else edit.call, path, before,
                            False)
                text = before
            if (after := edit.change.apply(text)) is not None:
                text = after
                yield State(edit.result, path, text, True)

    def _append(self, record: Record) -> Path:
        if self._is_codex:
            path = self._home / ".codex/sessions/2026/01/01" \
                / f"rollout-2026-01-01T00-00-00-{self.id}.jsonl"
        else:
            path = self._home / ".claude/projects" \
                / re.sub(r"[^A-Za-z0-9]", "-", str(self.cwd)) / self.id
            if "file" in record:
                path /= f"subagents/agent-{record.pop('file')}"
            path = path.with_name(f"{path.name}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as out:
            print(json.dumps(record), file=out)
        return path

    def _put(self, index: int) -> list[State]:
        states = [s for s in self.states if s.index == index]
        for state in states:
            state.path.parent.mkdir(parents=True, exist_ok=True)
            state.path.write_bytes(state.text.encode(errors="replace"))
        return states

    def prepare(self) -> None:
        """Makes what was there before the session."""
        (self.cwd / ".git").mkdir(parents=True)
        (self._home / (".codex/sessions" if self._is_codex
                       else ".claude/projects")).mkdir(parents=True)
        self._put(-1)
        # A session may have changed only the other files of a skill.
        for main in {self.folder(t) / "SKILL.md" for t in self.files} \
                - set(self.files.values()):
            main.parent.mkdir(parents=True, exist_ok=True)
            main.write_text("A skill.\n")

    def play_past(self) -> None:
        """Leaves the files and transcripts with the times that they had."""
        times = {}
        for index, record in enumerate(self._records):
            for state in self._put(index):
                times[state.path] = _seconds(record) - GAP / 4
            path = self._append(record)
            if record.get("timestamp"):
                times[path] = max(times.get(path, 0), _seconds(record))
        for path, seconds in times.items():
            os.utime(path, (seconds, seconds))

    def play_now(self, sync: Callable[[], object]) -> None:
        """Makes each edit between its call and its result."""
        changed = {state.index for state in self.states}
        for index, record in enumerate(self._records):
            time.sleep(GAP if index in changed else 0.001)
            states = self._put(index)
            if any(not state.by_session for state in states):
                sync()
            time.sleep(GAP / 4 if states else 0)
            if "timestamp" in record:
                record["timestamp"] = datetime.now(UTC).isoformat(
                    timespec="milliseconds").replace("+00:00", "Z")
            self._append(record)
            if states:
                sync()
