"""The edits in a transcript of Claude Code or Codex, and what they make."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

Record = dict[str, Any]

PATCH_HEADER = re.compile(r"\*\*\* (Add|Update|Delete) File: (.*)")


@dataclass(frozen=True)
class Whole:
    text: str

    def apply(self, _: str | None) -> str | None:
        return self.text


@dataclass(frozen=True)
class Replacements:
    pairs: list[Record]

    def apply(self, text: str | None) -> str | None:
        for pair in self.pairs:
            if not text or pair["old_string"] not in text:
                return None
            text = text.replace(pair["old_string"], pair["new_string"],
                                -1 if pair.get("replace_all") else 1)
        return text


@dataclass(frozen=True)
class Hunks:
    hunks: list[list[str]]

    def apply(self, text: str | None) -> str | None:
        if not text:
            body = [line for hunk in self.hunks for line in hunk]
            return _added(body) if all(b[0] == "+" for b in body) else None
        lines, start = text.split("\n"), 0
        for hunk in self.hunks:
            sought = [line[1:].strip() for line in hunk if line[0] != "+"]
            bare = [line.strip() for line in lines]
            at = next((i for i in range(start, len(lines))
                       if bare[i:i + len(sought)] == sought), None)
            if at is None:
                return None
            at = at if sought else len(lines) - 1
            result = [line[1:] for line in hunk if line[0] != "-"]
            lines[at:at + len(sought)] = result
            start = at + len(result)
        return "\n".join(lines)


Change = Whole | Replacements | Hunks


@dataclass(frozen=True)
class Edit:
    """`call` and `result` are indexes of records."""
    call: int
    result: int
    path: str
    change: Change
    before: str | None = None  # the file's text, if the transcript has it


def parts(record: Record, kind: str) -> Iterator[Record]:
    content = (record.get("message") or {}).get("content")
    if isinstance(content, list):
        yield from (part for part in content if part.get("type") == kind)


def _added(lines: Sequence[str]) -> str:
    return "".join(f"{line[1:]}\n" for line in lines)


def _patch(text: str) -> Iterator[tuple[str, Change]]:
    files: list[tuple[str, str, list[list[str]]]] = []
    for line in text.removesuffix("\n").split("\n"):
        if header := PATCH_HEADER.match(line):
            files.append((header[1], header[2].strip(), [[]]))
        elif files and line.startswith("@@"):
            files[-1][2].append([])
        elif files and not line.startswith("***"):
            files[-1][2][-1].append(line or " ")
    for verb, path, hunks in files:
        if verb == "Add":
            yield path, Whole(_added(hunks[0]))
        elif verb == "Update":
            yield path, Hunks([hunk for hunk in hunks if hunk])


def _changes(record: Record) -> Iterator[tuple[str, str, Change]]:
    """Gives the id of each call that writes, with the path and the change."""
    for part in parts(record, "tool_use"):
        given = part["input"]
        if part["name"] == "Write" and "content" in given:
            yield part["id"], given.get("file_path"), Whole(given["content"])
        elif part["name"] in ("Edit", "MultiEdit"):
            yield part["id"], given.get("file_path"), \
                Replacements(given.get("edits") or [given])
    payload = record.get("payload") or {}
    if payload.get("name") == "apply_patch":
        for path, change in _patch(payload.get("input", "")):
            yield payload["call_id"], path, change


def _successes(record: Record) -> Iterator[str]:
    for part in parts(record, "tool_result"):
        if not part.get("is_error"):
            yield part["tool_use_id"]
    payload = record.get("payload") or {}
    if payload.get("type") == "custom_tool_call_output" \
            and "Success" in str(payload["output"]):
        yield payload["call_id"]


def edits(records: Sequence[Record], cwd: str) -> Iterator[Edit]:
    """Those that succeeded, in the order of their results."""
    waiting: dict[str, dict[str, tuple[int, Change]]] = {}
    for index, record in enumerate(records):
        for call, path, change in _changes(record):
            waiting.setdefault(call, {})[path] = index, change
        details = record.get("toolUseResult")
        before = details.get("originalFile") \
            if isinstance(details, dict) else None
        for call in _successes(record):
            for path, (start, change) in waiting.pop(call, {}).items():
                yield Edit(start, index,
                           os.path.normpath(os.path.join(cwd, path)), change,
                           before)
