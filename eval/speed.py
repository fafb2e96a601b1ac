#!/usr/bin/env python3
"""Measures speed and size through the real program, beside baselines."""

import argparse
import importlib
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import tables
from bench import Amount, Bench, Figure, Row, number

FACTORS = [1, 10]
HEAD = ["Row", "Work", "Size", "Measured", "Growth", "Baseline", "Ratio",
        "Target"]


def _rows() -> dict[str, Row]:
    modules = sorted(Path(__file__).parent.glob("speed_*.py"))
    return {name: row for module in modules for name, row
            in importlib.import_module(module.stem).ROWS.items()}


def _arguments(names: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--data", type=Path, help="a folder of real text")
    parser.add_argument("--only", choices=names, action="append",
                        help="measure this row; may be repeated")
    parser.add_argument("--factor", type=int, choices=FACTORS,
                        help="measure at just one of the sizes")
    parser.add_argument("--scale", type=float, default=1,
                        help="multiply every size and count of runs by this")
    parser.add_argument("--work", type=Path, metavar="DIR",
                        help="keep the generated inputs here for later runs")
    parser.add_argument("--write", type=Path, metavar="README",
                        help="also replace the measured rows in this file")
    args = parser.parse_args()
    if not args.scale > 0:
        parser.error("--scale must be above 0")
    if args.write and (args.scale != 1 or args.factor):
        parser.error("--write needs both sizes, at full scale")
    for name in ["skills.jsonl", "derived-pages.jsonl"]:
        if args.data and not (args.data / name).is_file():
            parser.error(f"there is no {name} in '{args.data}'")
    return args


def _ratio(amount: Amount, other: Amount | None) -> str:
    if not other or not other.value:
        return ""
    return f"{number(amount.value / other.value)}x"


def _target(f: Figure) -> str:
    if f.times is not None and f.baseline:
        target, most = f"{number(f.times)}x", f.times * f.baseline.value
    elif f.most is not None:
        target, most = str(Amount(f.most, f.amount.unit)), f.most
    else:
        return ""
    return f"{target}, {'met' if f.amount.value <= most else '**missed**'}"


def _cells(name: str, figures: list[Figure]) -> list[list[str]]:
    """Puts each figure's larger size right below it."""
    rows = []
    for work in dict.fromkeys(f.work for f in figures):
        sizes = [f for f in figures if f.work == work]
        for i, f in enumerate(sizes):
            rows.append([
                name, "" if i else work, f.size, str(f.amount),
                _ratio(f.amount, sizes[0].amount) if i else "",
                f"{f.beside}: {f.baseline}" if f.baseline else "",
                _ratio(f.amount, f.baseline), _target(f)])
    return rows


def _replace(readme: Path, names: list[str], new: list[list[str]]) -> None:
    kept = [row for row in tables.rows_in(readme, "speed")
            if row[0] in names and row[0] != new[0][0]]
    rows = sorted(kept + new, key=lambda row: names.index(row[0]))
    tables.put(readme, "speed", tables.table(HEAD, rows))


def main() -> None:
    rows = _rows()
    args = _arguments(list(rows))
    factors = [args.factor] if args.factor else FACTORS
    with TemporaryDirectory() as scratch:
        work = (args.work or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        bench = Bench(args.program.resolve(), args.data, work, args.scale)
        print(tables.table(HEAD, []), end="", flush=True)
        for name in args.only or rows:
            cells = _cells(name, [figure for factor in factors
                                  for figure in rows[name](bench, factor)])
            print(*map(tables.line, cells), sep="\n", flush=True)
            if args.write:
                _replace(args.write, list(rows), cells)


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError) as error:
        sys.exit(f"speed.py: {error}")
