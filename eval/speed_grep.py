"""The row of `grep`."""

from bench import Amount, Bench, Command, Figure, Row
from speed_skills import ROOT, tree

ABSENT, PRESENT = "get.evil.example", "name: skill-7"


def _grep(bench: Bench, factor: int) -> list[Figure]:
    figures = []
    with tree(bench, factor) as (home, size):
        for work, text, status in [("that no skill has", ABSENT, 1),
                                   ("that some skills have", PRESENT, 0)]:
            ours = bench.command(home, "grep", text)
            theirs = Command(["grep", "-rF", text, ROOT], home,
                             statuses=[status])
            if (b"no match" in ours.output()) != (text == ABSENT):
                raise RuntimeError(f"grep says {ours.output()!r}")
            times = bench.medians(21, ours, theirs)
            figures.append(Figure(f"`grep` for a text {work}", size,
                                  Amount(times[0]), "`grep -rF`",
                                  Amount(times[1]), times=1))
    return figures


ROWS: dict[str, Row] = {"grep": _grep}
