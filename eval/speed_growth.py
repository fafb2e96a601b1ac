"""The rows that hold shapes of growth.sh to a bound on their growth."""

from functools import cache, partial
from pathlib import Path

from bench import Amount, Bench, Command, Figure, Row

SIZES = {"hops": 30, "versions": 200, "sources": 200}
GROWTH = 12


@cache
def _costs(bench: Bench, shape: str, size: int) -> dict[str, Amount]:
    script = Path(__file__).resolve().with_name("growth.sh")
    with bench.scratch() as scratch:
        output = Command([script, bench.program, f"^{shape}$"], scratch,
                         variables={"SIZE": str(size),
                                    "TMPDIR": str(scratch)}).output()
    return {step: Amount(int(ms) / 1e3)
            for step, ms in map(str.split, output.decode().splitlines())}


def _row(shape: str, bench: Bench, factor: int) -> list[Figure]:
    small = bench.sized(SIZES[shape], least=2)
    size = small * factor
    return [Figure(f"{step}, CPU", f"{size:,} {shape}", cost, f"at {small:,}",
                   _costs(bench, shape, small)[step] if factor > 1 else None,
                   times=GROWTH)
            for step, cost in _costs(bench, shape, size).items()]


ROWS: dict[str, Row] = {shape: partial(_row, shape) for shape in SIZES}
