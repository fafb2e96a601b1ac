"""Sessions of two harnesses, whose transcripts grow as their calls are made.

Reads and writes are carried out. No page is fetched, and no command is run
but those that the caller runs itself.
"""

import json
import random
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

import sessions
from fortnight_texts import append, put, read

# Files are stamped by a coarse clock. This puts two acts in different ticks.
TICK = 0.03


class Session(ABC):
    harness: str
    instructions: str  # in a project
    skills: str  # in a project, and in the home
    name: str
    transcript: Path

    def __init__(self, rng: random.Random, home: Path, cwd: Path,
                 headless: bool) -> None:
        self._rng = rng
        self._home = home
        self.cwd = cwd
        self.headless = headless
        self._begin()

    def _add(self, line: bytes) -> None:
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        with self.transcript.open("ab") as file:
            file.write(line)

    def event(self) -> dict[str, str]:
        """The input of the hook."""
        return {"session_id": self.name, "cwd": str(self.cwd),
                "transcript_path": str(self.transcript),
                "hook_event_name": "SessionStart", "source": "startup"}

    def variables(self) -> dict[str, str]:
        """What the harness adds to the hook's environment."""
        return {}

    def write(self, file: Path, text: str) -> None:
        time.sleep(TICK)
        self._create(file, text)
        time.sleep(TICK)

    def append(self, file: Path, text: str) -> range:
        """Adds a paragraph, and gives the numbers of its lines."""
        self.read(file)
        time.sleep(TICK)
        lines = self._extend(file, read(file).splitlines()[-1], text)
        time.sleep(TICK)
        return lines

    @abstractmethod
    def _begin(self) -> None: ...

    @abstractmethod
    def _create(self, file: Path, text: str) -> None: ...

    @abstractmethod
    def _extend(self, file: Path, last: str, text: str) -> range: ...

    @abstractmethod
    def prompt(self, text: str) -> None: ...

    @abstractmethod
    def shell(self, command: str, run: Callable[[], str]) -> None: ...

    @abstractmethod
    def read(self, file: Path) -> None: ...

    @abstractmethod
    def fetch(self, url: str, text: str) -> None: ...

    @abstractmethod
    def memory(self) -> Path: ...


class ClaudeCode(Session):
    harness = "claude-code"
    instructions = "CLAUDE.md"
    skills = ".claude/skills"

    def _begin(self) -> None:
        self._records = sessions.Records(self._rng, self.cwd)
        self._entrypoint = "sdk-cli" if self.headless else "cli"
        self.name = self._records.name
        self.transcript = (self._home / ".claude/projects"
                           / re.sub(r"[^A-Za-z0-9]", "-", str(self.cwd))
                           / f"{self.name}.jsonl")

    def _record(self, role: str, content: object, **more: object) -> None:
        self._add(self._records.line(time.time(), role, content,
                                     entrypoint=self._entrypoint, **more))

    def _call(self, tool: str, **given: str) -> None:
        self._pending = sessions.new_id(self._rng)
        self._record("assistant", [{"type": "tool_use", "id": self._pending,
                                    "name": tool, "input": given}])

    def _result(self, text: str, **copy: object) -> None:
        self._record("user", [{"type": "tool_result", "content": text,
                               "tool_use_id": self._pending}],
                     toolUseResult=copy)

    def _create(self, file: Path, text: str) -> None:
        self._call("Write", file_path=str(file), content=text)
        put(file, text)
        self._result(f"File created successfully at: {file}", type="create",
                     filePath=str(file), content=text)

    def _extend(self, file: Path, last: str, text: str) -> range:
        before = read(file)
        self._call("Edit", file_path=str(file), old_string=last,
                   new_string=f"{last}\n\n{text}")
        lines = append(file, text)
        self._result(f"The file {file} has been updated successfully.",
                     filePath=str(file), originalFile=before)
        return lines

    def variables(self) -> dict[str, str]:
        return {"CLAUDECODE": "1", "CLAUDE_PROJECT_DIR": str(self.cwd),
                "CLAUDE_CODE_ENTRYPOINT": self._entrypoint,
                "CLAUDE_CODE_SESSION_ATTENDED": str(int(not self.headless))}

    def prompt(self, text: str) -> None:
        self._record("user", text)

    def shell(self, command: str, run: Callable[[], str]) -> None:
        self._call("Bash", command=command)
        output = run()
        self._result(output, stdout=output, stderr="")

    def read(self, file: Path) -> None:
        self._call("Read", file_path=str(file))
        self._result(sessions.numbered(read(file)), type="text",
                     file={"filePath": str(file), "content": read(file)})

    def fetch(self, url: str, text: str) -> None:
        self._call("WebFetch", url=url, prompt="Give the steps in full.")
        self._result(text, code=200, result=text, url=url)

    def memory(self) -> Path:
        return self.transcript.parent / "memory/MEMORY.md"


class Codex(Session):
    harness = "codex"
    instructions = "AGENTS.md"
    skills = ".agents/skills"

    def _begin(self) -> None:
        self.name = sessions.new_id(self._rng)
        self.transcript = (self._home / ".codex/sessions"
                           / time.strftime("%Y/%m/%d")
                           / f"rollout-{self.name}.jsonl")
        self._record(
            "session_meta", id=self.name, session_id=self.name,
            cwd=str(self.cwd), cli_version="0.177.3", thread_source="user",
            originator="codex_exec" if self.headless else "codex-tui",
            source="exec" if self.headless else "vscode")

    def _record(self, kind: str, **payload: object) -> None:
        self._add(json.dumps(
            {"timestamp": sessions.stamp(time.time()), "type": kind,
             "payload": payload}, separators=(",", ":")).encode() + b"\n")

    def _item(self, kind: str, **fields: object) -> None:
        self._record("event_msg", type="item_completed",
                     item=dict(type=kind, **fields))

    def _patch(self, patch: str) -> str:
        call = sessions.new_id(self._rng)
        self._record("response_item", type="custom_tool_call", call_id=call,
                     name="apply_patch",
                     input=f"*** Begin Patch\n{patch}*** End Patch\n")
        return call

    def _patched(self, call: str, file: Path, **change: str) -> None:
        self._item("FileChange", id=call, status="completed",
                   changes={str(file): change})
        self._record("response_item", type="custom_tool_call_output",
                     call_id=call, output="Exit code: 0\nOutput:\nSuccess.\n")

    @staticmethod
    def _added(text: str) -> str:
        return "".join(f"+{line}\n" for line in text.splitlines())

    def _create(self, file: Path, text: str) -> None:
        call = self._patch(f"*** Add File: {file}\n{self._added(text)}")
        put(file, text)
        self._patched(call, file, type="add", content=text)

    def _extend(self, file: Path, last: str, text: str) -> range:
        hunk = f" {last}\n+\n{self._added(text)}"
        call = self._patch(f"*** Update File: {file}\n@@\n{hunk}")
        lines = append(file, text)
        at = lines.start - 2
        self._patched(call, file, type="update", unified_diff=(
            f"@@ -{at} +{at},{len(lines) + 2} @@\n{hunk}"))
        return lines

    def prompt(self, text: str) -> None:
        self._item("UserMessage", id=sessions.new_id(self._rng),
                   content=[{"type": "text", "text": text}])

    def shell(self, command: str, run: Callable[[], str]) -> None:
        call = sessions.new_id(self._rng)
        self._record("response_item", type="function_call", call_id=call,
                     name="exec_command",
                     arguments=json.dumps({"cmd": command}))
        output = run()
        self._item("CommandExecution", id=call, cwd=self.cwd.as_uri(),
                   command=["/usr/bin/bash", "-lc", command], exit_code=0,
                   status="completed", aggregated_output=output)
        self._record("response_item", type="function_call_output",
                     call_id=call,
                     output=f"Process exited with code 0\nOutput:\n{output}")

    def read(self, file: Path) -> None:
        self.shell(f"cat {file}", lambda: read(file))

    def fetch(self, url: str, text: str) -> None:
        self.shell(f"curl -s {url}", lambda: text)

    def memory(self) -> Path:
        return self._home / ".codex/memories/MEMORY.md"


Harness = type[Session]
HARNESSES: list[Harness] = [ClaudeCode, Codex]
