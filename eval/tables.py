"""Markdown tables, and their places in the README."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path


def share(part: int, whole: int) -> str:
    return f"{part}/{whole}, {100 * part / whole:.1f}%" if whole else "-"


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in [head, *rows]]
    lines.insert(1, "|---" * len(head) + "|")
    return "\n".join(lines) + "\n"


def put(readme: Path, name: str, text: str) -> None:
    """Replaces what lies between the two comments that have the name."""
    start, end = f"<!-- {name} -->\n", f"<!-- end of {name} -->\n"
    content, count = re.subn(f"(?s){start}.*?{end}",
                             lambda _: start + text + end,
                             readme.read_text(encoding="utf-8"))
    if count != 1:
        raise RuntimeError(f"{readme} has no place for the table '{name}'")
    readme.write_text(content, encoding="utf-8")
