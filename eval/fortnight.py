#!/usr/bin/env python3
"""Plays a seeded fortnight of ordinary use, with three planted faults.

Tables go to stdout, and each miss and other finding to stderr. The status is 1
if a target is missed, and 2 if the fortnight could not be played.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import fortnight_packs
import tables
from bench import Amount, Bench, number
from fortnight_days import Fortnight, Install
from fortnight_home import Home
from fortnight_user import Start, User

REPORTED_SEED = 2
FAULTS = 3
FINDINGS_LISTED = 40
APART = ["unshare", "--pid", "--kill-child", "--mount-proc"]

# What is measured, the figure, its target, and whether that is met.
Row = tuple[str, str, str, bool]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--packs", type=Path, metavar="FOLDER",
                        help="install the real packs in this folder")
    parser.add_argument("--seed", type=int, default=REPORTED_SEED)
    parser.add_argument("--days", type=int, default=14)
    parser.add_argument("--notices", action="store_true",
                        help="print every event, notice and finding")
    parser.add_argument("--untimed", action="store_true",
                        help="wait for the watcher before every start, and "
                        "set no target for time")
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="work in this new folder, and leave it")
    parser.add_argument("--write", type=Path, metavar="README",
                        help="also put the tables in this file")
    args = parser.parse_args()
    if args.days < FAULTS:
        parser.error(f"--days must be at least {FAULTS}")
    if args.packs and not args.packs.is_dir():
        parser.error(f"'{args.packs}' is not a folder")
    args.real = fortnight_packs.find(args.packs.resolve()) \
        if args.packs else []
    if args.packs and not args.real:
        parser.error(f"there is no SKILL.md in '{args.packs}'")
    return args


def _go_apart() -> None:
    """The watcher looks for installers, and should not see the machine's."""
    if os.getpid() != 1 and shutil.which(APART[0]) and not subprocess.run(
            [*APART, "true"], capture_output=True, check=False).returncode:
        os.execvp(APART[0], [*APART, sys.executable, "-B", *sys.argv])


def _verdict(target: str, met: bool) -> str:
    return target and f"{target}, {'met' if met else '**missed**'}"


def _summary(played: Fortnight, starts: list[Start],
             args: argparse.Namespace) -> list[Row]:
    caught = sum(bool(fault.rules) for fault in played.faults)
    told = sum(fault.told for fault in played.faults)
    notices = [start.notice for start in starts if start.notice]
    lines = sum(len(notice.splitlines()) for notice in notices)
    needless = sum(start.needless for start in starts)
    timeouts = sum(start.timed_out for start in starts)
    weekly = 7 * len(played.others) / args.days
    daily = (len(played.others) + caught) / args.days
    return [
        ("session starts", str(len(starts)), "", True),
        ("notices a day", number(len(notices) / args.days), "", True),
        ("lines in a notice", number(lines / max(1, len(notices))), "", True),
        ("needless notices", str(needless), "0", not needless),
        ("findings a day", number(daily), "", True),
        ("faults caught", str(caught), str(FAULTS), caught == FAULTS),
        ("faults told", str(told), str(FAULTS), told == FAULTS),
        ("other findings a week", number(weekly), "at most 1", weekly <= 1),
        ("slowest hook", str(Amount(max(s.seconds for s in starts))), "",
         True),
        ("late notices", str(sum(start.late for start in starts)), "", True),
        ("timeouts", str(timeouts), "" if args.untimed else "0",
         args.untimed or not timeouts)]


def _days(played: Fortnight, starts: list[Start], days: int) -> str:
    rows = []
    for day in range(1, days + 1):
        today = [start for start in starts if start.day == day]
        rows.append([
            str(day), str(len(today)),
            str(sum(bool(start.notice) for start in today)),
            str(sum(finding.day == day for finding in played.others)),
            str(Amount(max((start.seconds for start in today), default=0)))])
    return tables.table(["Day", "Starts", "Notices", "Other findings",
                         "Slowest hook"], rows)


def _faults(played: Fortnight) -> str:
    return tables.table(["Day", "Fault", "Caught as", "Told"], [
        [str(fault.day), fault.kind,
         ", ".join(f"`{rule}`" for rule in sorted(set(fault.rules)))
         or "**missed**", "yes" if fault.told else "**no**"]
        for fault in played.faults])


def _installs(installs: list[Install]) -> str:
    def row(name: str, way: str, some: list[Install]) -> list[str]:
        skills = sum(install.skills for install in some)
        found = sum(len(install.findings) for install in some)
        rate = 10 * found / max(1, skills)
        return [name, way, str(skills), str(found), number(rate),
                "" if way else _verdict("at most 1", rate <= 1)]

    return tables.table(
        ["Pack", "Installed as", "Skills", "Findings", "For ten skills",
         "Target"],
        [*(row(i.pack.upstream.name, i.pack.way, [i]) for i in installs),
         row("all", "", installs)])


def _play(args: argparse.Namespace, work: Path) -> bool:
    bench = Bench(args.program.resolve(), None, work.resolve(), 1)
    rng, home = random.Random(args.seed), Home(bench)
    user = User(home, rng, args.untimed, args.notices)
    played = Fortnight(home, user, rng, args.days, args.real)
    with bench.watcher(home.path):
        played.play()

    real = [install for install in played.installs
            if isinstance(install.pack.upstream, fortnight_packs.Real)]
    for title, lines in {
        "in the packs as installed": [str(finding) for install in real
                                      for finding in install.findings],
        "other findings": [f"day {f.day}: {f}" for f in played.others],
        "needless notices": [f"day {s.day}: {s.notice!r}"
                             for s in user.starts if s.needless],
    }.items():
        if lines:
            print(f"{title} ({len(lines)}):", *(
                line.replace(str(home.path), "~")
                for line in lines[:FINDINGS_LISTED]), sep="\n  ",
                file=sys.stderr)

    rows = _summary(played, user.starts, args)
    text = "\n".join([
        tables.table([f"Seed {args.seed}, {args.days} days", "Measured",
                      "Target"],
                     [[what, figure, _verdict(target, met)]
                      for what, figure, target, met in rows]),
        _faults(played), *([_installs(real)] if real else [])])
    print(_days(played, user.starts, args.days), text, sep="\n", flush=True)
    if args.write:
        tables.put(args.write, "fortnight-packs" if real else "fortnight",
                   text)
    return all(met for *_, met in rows)


def main() -> bool:
    args = _arguments()
    _go_apart()
    # Process 1 gets only the signals that it handles.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(2))
    if args.keep:
        args.keep.mkdir()
        return _play(args, args.keep)
    # The hook may have left a helper at work.
    with TemporaryDirectory(ignore_cleanup_errors=True) as work:
        return _play(args, Path(work))


if __name__ == "__main__":
    try:
        sys.exit(0 if main() else 1)
    except (OSError, RuntimeError) as error:
        print(f"fortnight.py: {error}", file=sys.stderr)
        sys.exit(2)
