"""The rows about what an edit adds to the store."""

import random
from pathlib import Path

from bench import Amount, Bench, Figure, Row

FILES, FILE_BYTES, LARGE_BYTES = 800, 1_000, 300_000
EDITS = 256  # one whole chain of deltas, with the blob that starts the next
TARGET = 5_000
SKILL = Path(".agents/skills/subject")


def _state_size(home: Path) -> int:
    return sum(path.stat().st_size
               for path in (home / ".local/state").rglob("*")
               if path.is_file())


def _text(bench: Bench, rng: random.Random, size: int) -> str:
    lines = []
    while size > 0:
        page = rng.choice(bench.pages)
        start = rng.randrange(len(page))
        lines.append(page[start:start + min(size, 200)] + "\n")
        size -= len(lines[-1])
    return "".join(lines)


def _edited(bench: Bench, work: str, size: str, files: int,
            file_bytes: int, most: int | None) -> list[Figure]:
    edits = bench.sized(EDITS, least=2)
    rng = random.Random(1)
    with bench.scratch() as home:
        paths = [home / SKILL / f"references/{i // 40}/topic-{i}.md"
                 for i in range(files)]
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(_text(bench, rng, file_bytes), encoding="utf-8")
        (home / SKILL / "SKILL.md").write_text("---\nname: subject\n---\n")
        sync = bench.command(home, "sync")
        sync()
        before = _state_size(home)
        with bench.watcher(home):
            for _ in range(edits):
                path = rng.choice(paths)
                lines = path.read_bytes().split(b"\n")
                lines[rng.randrange(len(lines))] += b" %d" % rng.randrange(999)
                path.write_bytes(b"\n".join(lines))
                sync()
        sync()
        grown = (_state_size(home) - before) / edits
        file = paths[0].relative_to(home / SKILL)
        late, first = bench.medians(21, *(
            bench.command(home, "show", f"subject@{version}", file)
            for version in [edits, 1]))
    return [Figure(f"Store for an edit {work}", size, Amount(grown, "B"),
                   "the first version", Amount(before, "B"), most=most),
            Figure(f"`show` after edits {work}", size, Amount(late),
                   "of the first version", Amount(first), times=2)]


def _many_files(bench: Bench, factor: int) -> list[Figure]:
    files = bench.sized(FILES * factor)
    return _edited(bench, "among many files", f"{files:,} files", files,
                   FILE_BYTES, TARGET)


def _large_file(bench: Bench, factor: int) -> list[Figure]:
    size = bench.sized(LARGE_BYTES * factor, least=FILE_BYTES)
    return _edited(bench, "of a large file", str(Amount(size, "B")), 1, size,
                   None)


ROWS: dict[str, Row] = {"edit": _many_files, "large-edit": _large_file}
