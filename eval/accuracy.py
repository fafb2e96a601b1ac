#!/usr/bin/env python3
"""Measures attribution through the real program.

Tables go to stdout, and each miss and false link to stderr.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import crowded
import derived
import generated
import subjects
import tables

# Develop on any other.
REPORTED_SEED = 2

PARTS = ["generated", "crowded", "subjects", "derived"]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--data", type=Path, help="the derived set's folder")
    parser.add_argument("--answers", type=Path, help="the folder of Clough "
                        "and Stevenson's corpus of short answers")
    parser.add_argument("--seed", type=int, default=REPORTED_SEED)
    parser.add_argument("--cases", type=int, default=100,
                        help="how many of each generated scenario")
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--write", type=Path, metavar="README",
                        help="also put the tables in this file")
    args = parser.parse_args()
    if args.cases < 1:
        parser.error("--cases must be at least 1")
    if args.data and not (args.data / "derived-cases.jsonl").is_file():
        parser.error(f"there is no derived-cases.jsonl in '{args.data}'")
    return args


def _measure(part: str, args: argparse.Namespace) -> str:
    program = args.program.resolve()
    with ProcessPoolExecutor() as pool:
        if part == "crowded":
            return crowded.measure(pool, program, args.seed, args.data)
        if part == "subjects":
            return subjects.measure(pool, program, args.seed, args.data,
                                    args.answers)
        if part == "derived":
            return derived.measure(pool, program, args.seed, args.data)
        return generated.measure(pool, program, args.seed, args.cases)


def main() -> None:
    args = _arguments()
    for part in [args.only] if args.only else PARTS:
        if part == "derived" and not args.data:
            print("skipped the derived set: name its folder, as in "
                  "'make eval DATA=folder'", file=sys.stderr)
            continue
        text = _measure(part, args)
        print(text, flush=True)
        if args.write:
            tables.put(args.write, part, text)


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError) as error:
        sys.exit(f"accuracy.py: {error}")
