"""The row of answers that hold many files."""

import random
import time
from pathlib import Path

import sessions
from bench import Amount, Bench, Figure, Row

CALLS, FILES = 40, 500


def _write(home: Path, lines: list[str], command: str, calls: int) -> None:
    rng, project = random.Random(1), home / "project"
    records = sessions.Records(rng, project)
    paths = [f"src/{i % 20}/{i}.md" for i in range(FILES)]
    for path in paths:
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).touch()
    transcript = home / f".claude/projects/p/{records.name}.jsonl"
    transcript.parent.mkdir(parents=True)
    with transcript.open("wb") as out:
        for call in map(str, range(calls)):
            hits = "".join(f"{path}:{n}:{rng.choice(lines)}\n"
                           for path in paths for n in (1, 2))
            out.write(records.line(time.time(), "assistant", [
                {"type": "tool_use", "id": call, "name": "Bash",
                 "input": {"command": command}}]))
            out.write(records.line(time.time(), "user", [
                {"type": "tool_result", "tool_use_id": call,
                 "content": hits}]))


def _answers(bench: Bench, factor: int) -> list[Figure]:
    calls = bench.sized(CALLS * factor)
    lines = [line for page in bench.pages for line in page.split("\n")
             if 40 <= len(line) <= 120]

    def capture(command: str) -> float:
        with bench.scratch() as home:
            _write(home, lines, command, calls)
            return bench.command(home, "sync")()

    cut, whole = bench.medians(3, lambda: capture("rg -n x"),
                               lambda: capture("cat hits.txt"))
    return [Figure(f"Capture of greps over {FILES} files", f"{calls} greps",
                   Amount(cut), "the same text as one file", Amount(whole))]


ROWS: dict[str, Row] = {"answers": _answers}
