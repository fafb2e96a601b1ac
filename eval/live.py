#!/usr/bin/env python3
"""Compares `reach` with the real Claude Code and Codex, on random layouts."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from random import Random

import tables
from live_host import (argument_parser, prepare, run_inside, version,
                       work_folder)
from live_lab import PROGRAMS, Lab
from live_layout import KINDS, Layout, add_skills, make_project
from live_plugins import add_plugins
from live_settings import add_settings

TARGET = 0.99
STAMP = re.compile(r"(mark\d{3})copy\d{3}")

# For each skill's mark, the files that are offered, each with its names.
Offered = dict[str, dict[str, set[str]]]


@dataclass
class Result:
    """Of one layout."""
    skills: int = 0
    offered: int = 0
    unidentified: int = 0
    disagreements: list[str] = field(default_factory=list)
    failure: str = ""


def _stamp(lab: Lab) -> dict[str, str]:
    """Numbers each copy of each skill, and gives the stamp of each file."""
    stamps: dict[str, str] = {}
    copies: dict[str, int] = defaultdict(int)
    for path in sorted([*lab.home.rglob("*"), *lab.top.glob("srv/**/*"),
                        *Path("/etc").rglob("*")]):
        if path.is_symlink() or not path.is_file() or ".git" in path.parts:
            continue
        data = path.read_bytes()
        if found := STAMP.search(data.replace(b"\0", b"").decode("latin-1")):
            copies[found[1]] += 1
            stamp = stamps[str(path)] = f"{found[1]}copy{copies[found[1]]:03}"
            path.unlink()  # it may be a hard link to another copy
            path.write_bytes(data.replace(found[0].encode(), stamp.encode()))
    return stamps


def _ask_harness(lay: Layout, stamps: dict[str, str]
                 ) -> tuple[Offered, set[str]]:
    """Also gives the skills that a line of the listing may or may not mean."""
    files = {stamp: file for file, stamp in stamps.items()}
    offered: Offered = defaultdict(lambda: defaultdict(set))
    unsure: set[str] = set()
    for offer in lay.lab.offers():
        if offer.file:
            fits = [os.path.realpath(offer.file)]
        elif found := STAMP.search(offer.text):
            fits = [files.get(found[0], "")]
        else:
            marks = {s.mark for s in lay.skills if s.name in offer.name}
            fits = [file for file in stamps if stamps[file][:7] in marks]
        if len(fits) > 1:
            unsure.update(stamps[file][:7] for file in fits)
        elif fits and fits[0] in stamps:
            offered[stamps[fits[0]][:7]][fits[0]].add(offer.name)
        elif offer.file and any(s.name in offer.name for s in lay.skills):
            mark = next(s.mark for s in lay.skills if s.name in offer.name)
            offered[mark][offer.file].add(offer.name)
    return offered, unsure


def _ask_reach(lab: Lab, stamps: dict[str, str]
               ) -> tuple[Offered, dict[str, list[str]]]:
    """Also gives its reasons."""
    done = lab.run("skilltrail", "reach", "--json", "--harness", lab.harness)
    if done.returncode not in (0, 1, 3):
        raise RuntimeError(f"reach ended with status {done.returncode}: "
                           + done.stderr.strip())
    (lab.top / "reach.json").write_text(done.stdout)
    offered: Offered = defaultdict(dict)
    reasons = defaultdict(list)
    for skill in json.loads(done.stdout)["harnesses"][0]["skills"]:
        mark = stamps.get(skill["file"], "")[:7]
        if skill["offered"]:
            offered[mark][skill["file"]] = {skill["name"]}
        else:
            reasons[mark].append(skill["reason"])
    return offered, reasons


def _describe(files: dict[str, set[str]]) -> str:
    return "; ".join(f"{file} as {' and '.join(sorted(names))}"
                     for file, names in files.items()) or "not offered"


def _compare(top: Path, seed: int, name: str) -> Result:
    """Builds one layout and asks both. This runs inside the namespaces."""
    harness, kind, _ = name.split("/")
    lay = Layout(Lab(top, harness), Random(f"{seed}/{name}"), KINDS[kind])
    make_project(lay)
    add_skills(lay)
    add_settings(lay, add_plugins(lay))
    (top / "layout.txt").write_text("\n".join(lay.log) + "\n")
    stamps = _stamp(lay.lab)
    # A session changes the harness's records, so `reach` must look first.
    ours, reasons = _ask_reach(lay.lab, stamps)
    real, unsure = _ask_harness(lay, stamps)
    result = Result(unidentified=len(unsure))
    for skill in lay.skills:
        if skill.mark in unsure:
            continue
        theirs, mine = real[skill.mark], ours[skill.mark]
        result.skills += 1
        result.offered += bool(theirs)
        if theirs.keys() != mine.keys() or any(
                not mine[file] <= theirs[file] for file in mine):
            result.disagreements.append("\n".join([
                f"{name}: {skill.file} {skill.traits}",
                f"    {harness}: {_describe(theirs)}",
                f"    reach: {_describe(mine)} {reasons[skill.mark] or ''}"
            ]).replace(str(top / "home"), "~").replace(f"{top}/", ""))
    return result


def _run(work: Path, path: str, seed: int, name: str, keep: bool) -> Result:
    top = work / name.replace("/", "-")
    done = run_inside(top, path, "live.py", str(seed), name)
    if not keep:
        shutil.rmtree(top)
    if done.returncode:
        return Result(failure=f"{name}: {done.stderr.strip()}")
    return Result(**json.loads(done.stdout))


def _agreed(results: list[Result]) -> tuple[int, int]:
    skills = sum(r.skills for r in results)
    return skills - sum(len(r.disagreements) for r in results), skills


def _row(harness: str, kind: str, results: list[Result]) -> list[str]:
    return [harness, kind, str(len(results)),
            f"{sum(r.offered for r in results)}",
            f"{sum(r.unidentified for r in results)}",
            tables.share(*_agreed(results))]


def _measure(args: argparse.Namespace, work: Path) -> bool:
    path = prepare(work, args.program, args.harnesses)
    names = [name for harness in PROGRAMS for kind in KINDS
             for i in range(args.layouts)
             if fnmatch(name := f"{harness}/{kind}/{i}", args.only)]
    if not names:
        raise RuntimeError(f"no layout is called '{args.only}'")
    versions = {h: version(work, path, h) for h in PROGRAMS}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = dict(zip(names, pool.map(
            lambda n: _run(work, path, args.seed, n, bool(args.keep)), names)))
    rows, passed = [], True
    for harness in PROGRAMS:
        for kind in *KINDS, "all":
            start = f"{harness}/" + ("" if kind == "all" else f"{kind}/")
            some = [results[n] for n in names if n.startswith(start)]
            if some:
                rows.append(_row(f"{harness} {versions[harness]}", kind, some))
        agreed, skills = _agreed(some)
        passed &= agreed >= TARGET * skills
    text = f"Seed {args.seed}:\n\n" + tables.table(
        ["Harness", "Kind", "Layouts", "Offered", "Left out", "Agreement"],
        rows)
    failures = [r.failure for r in results.values() if r.failure]
    for result in results.values():
        for disagreement in result.disagreements:
            print(disagreement)
    print(f"\n{text}\nTo build a layout again and keep it:\n    make "
          f"conformance-live SEED={args.seed} LIVE_FLAGS='--layouts "
          f"{args.layouts} --only HARNESS/KIND/N --keep DIR'")
    if failures:
        raise RuntimeError("could not measure:\n" + "\n".join(failures))
    if args.write:
        tables.put(args.write, "live", text)
    return passed


def main() -> None:
    if sys.argv[1:2] == ["--inside"]:
        top, seed, name = sys.argv[2:]
        print(json.dumps(asdict(_compare(Path(top), int(seed), name))))
        return
    parser = argument_parser(__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--layouts", type=int, default=8, metavar="N",
                        help="of each kind, for each harness")
    parser.add_argument("--only", default="*", metavar="PATTERN",
                        help="a layout such as codex/links/0; may have a *")
    args = parser.parse_args()
    with work_folder(args.keep) as work:
        if not _measure(args, work):
            raise RuntimeError(f"agreement is under {TARGET:.0%}")


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError, subprocess.TimeoutExpired) as error:
        sys.exit(f"live.py: {error}")
