"""Seeded transcripts in Claude Code's format, filled with given text."""

import json
import os
import random
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

PROJECTS = 20
DAY = 86_400

# In bytes. Sizes are spread evenly over the logarithm.
SESSION_SIZES = 50_000, 5_000_000
RESULT_SIZES = 200, 30_000

TOOLS = {"Read": 35, "Bash": 30, "Edit": 15, "Grep": 10, "Write": 5,
         "WebFetch": 5}
COMMANDS = ["git diff HEAD~{} -- src", "npm test -- --shard {} 2>&1 | tail",
            "cat docs/{}.md", "cd src && grep -rn 'item{}' . | head -50"]
CALLS_PER_PROMPT = 8
WRITES_A_SKILL = 0.02

# Copying is much faster than generating. Each copy has its own word for "the".
ARTICLES = "the our any one its his her all few own".split()


def new_id(rng: random.Random) -> str:
    return str(uuid.UUID(int=rng.getrandbits(128)))


def stamp(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%FT%T.%f}"[:-3] + "Z"


def numbered(text: str) -> str:
    """A file as the Read tool shows it."""
    return "\n".join(f"{i}\t{line}"
                     for i, line in enumerate(text.split("\n"), 1))


class Records:
    """Makes the lines of one transcript."""

    def __init__(self, rng: random.Random, project: Path) -> None:
        self._rng = rng
        self._project = project
        self._last = new_id(rng)
        self.name = new_id(rng)

    def line(self, when: float, role: str, content: object,
             **more: object) -> bytes:
        parent, self._last = self._last, new_id(self._rng)
        message: dict[str, object] = {"role": role, "content": content}
        if role == "assistant":
            message |= {"id": new_id(self._rng), "model": "model",
                        "type": "message", "stop_reason": None,
                        "usage": {"input_tokens": 4, "output_tokens": 120,
                                  "cache_read_input_tokens": 41_000}}
        return json.dumps({
            "parentUuid": parent, "isSidechain": False, "type": role,
            "message": message, "uuid": self._last,
            "timestamp": stamp(when), **more,
            "userType": "external", "cwd": str(self._project),
            "sessionId": self.name, "version": "2.1.358", "gitBranch": "main",
        }, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


class Session(Records):
    def __init__(self, rng: random.Random, corpus: str, project: Path,
                 start: float) -> None:
        super().__init__(rng, project)
        self._corpus = corpus
        self.time = start
        self.data = bytearray()

    def _text(self, least: int, most: int) -> str:
        size = round(least * (most / least) ** self._rng.random())
        start = self._rng.randrange(max(1, len(self._corpus) - size))
        return self._corpus[start:start + size]

    def _add(self, role: str, content: object, **more: object) -> None:
        self.time += 1
        self.data += self.line(self.time, role, content, **more)

    def _exchange(self, tool: str,
                  path: str) -> tuple[dict[str, Any], str, dict[str, Any]]:
        """The input, the result, and the harness's own copy of the result."""
        text, number = self._text(*RESULT_SIZES), self._rng.randrange(1000)
        if tool == "Read":
            return ({"file_path": path}, numbered(text),
                    {"file": {"filePath": path, "content": text}})
        if tool == "Bash":
            return ({"command": self._rng.choice(COMMANDS).format(number)},
                    text, {"stdout": text, "stderr": ""})
        if tool == "Edit":
            edit = {"file_path": path, "old_string": self._text(50, 1000),
                    "new_string": self._text(50, 2000)}
            return edit, "The file has been updated.", {"originalFile": text}
        if tool == "Grep":
            return {"pattern": f"item{number}"}, text, {"content": text}
        if tool == "Write":
            return ({"file_path": path, "content": text}, "File created.",
                    {"filePath": path, "content": text})
        return ({"url": f"https://docs.example/{number}", "prompt": "Read it"},
                text, {"result": text})

    def call(self, tool: str, file: str) -> None:
        given, result, copy = self._exchange(tool, f"{self._project}/{file}")
        call = new_id(self._rng)
        self._add("assistant", [{"type": "text", "text": self._text(50, 999)}])
        self._add("assistant", [{"type": "tool_use", "id": call, "name": tool,
                                 "input": given}])
        self._add("user", [{"type": "tool_result", "tool_use_id": call,
                            "content": result}], toolUseResult=copy)

    def fill(self, size: float) -> None:
        while len(self.data) < size:
            self._add("user", self._text(30, 1000))
            for tool in self._rng.choices(list(TOOLS), list(TOOLS.values()),
                                          k=CALLS_PER_PROMPT):
                self.call(tool, f"src/{self._rng.randrange(300)}.md")

    def save(self, folder: Path, article: str) -> None:
        name = article + self.name[len(article):]
        path = folder / f"{name}.jsonl"
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.data.replace(self.name.encode(), name.encode())
                         .replace(b" the ", f" {article} ".encode()))
        os.utime(path, (self.time, min(time.time(), self.time)))


def write(folder: Path, corpus: str, size: int, days: int,
          copies: int) -> None:
    """Fills `transcripts` with sessions spread evenly over the past days."""
    rng, now = random.Random(1), time.time()
    least, most = SESSION_SIZES
    left = size
    while left > 0:
        project = folder / "projects" / str(rng.randrange(PROJECTS))
        (project / ".git").mkdir(parents=True, exist_ok=True)
        session = Session(rng, corpus, project, now - days * DAY * left / size)
        session.fill(min(left, least * (most / least) ** rng.random()))
        if rng.random() < WRITES_A_SKILL:
            session.call("Write", f".claude/skills/{session.name}/SKILL.md")
        for article in ARTICLES[:copies]:
            session.save(folder / "transcripts" / project.name, article)
        left -= len(session.data)
