"""Markdown tables, and their places in the README."""

from collections.abc import Iterable, Sequence
from pathlib import Path


def share(part: int, whole: int) -> str:
    """Only the whole is 100%, however the rest would round."""
    if not whole:
        return "-"
    percent = 100 if part == whole else min(100 * part / whole, 99.9)
    return f"{part}/{whole}, {percent:.1f}%"


def line(cells: Sequence[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [line(row) for row in [head, *rows]]
    lines.insert(1, "|---" * len(head) + "|")
    return "\n".join(lines) + "\n"


def _split(readme: Path, name: str) -> tuple[str, str, str]:
    """A table's place lies between the two comments that have its name."""
    before, start, rest = readme.read_text(encoding="utf-8").partition(
        f"<!-- {name} -->\n")
    text, end, after = rest.partition(f"<!-- end of {name} -->\n")
    if not end:
        raise RuntimeError(f"{readme} has no place for the table '{name}'")
    return before + start, text, end + after


def rows_in(readme: Path, name: str) -> list[list[str]]:
    return [row[2:-2].split(" | ")
            for row in _split(readme, name)[1].splitlines()[2:]]


def put(readme: Path, name: str, text: str) -> None:
    before, _, after = _split(readme, name)
    readme.write_text(before + text + after, encoding="utf-8")
