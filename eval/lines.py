#!/usr/bin/env python3
"""Scores `blame` on labelled lines of public sessions.

The table goes to stdout, and each wrong answer to stderr.
"""

import argparse
import csv
import json
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tables
from bench import Command, watching
from lines_session import Session, Transcript

LABELS = sorted(Path(__file__).parent.glob("lines-*.tsv"))
MODES = ["live", "history"]
MEASURES = {
    "first": "True source first",
    "false": "A false source on the model's own lines",
    "behind": "The page or file behind a go-between is named",
    "old": "Older lines given to the session",
}

Labels = list[dict[str, str]]
Line = dict[str, Any]  # as in the JSON of `blame`
# How often each measure was true, and how often false.
Tally = Counter[tuple[str, bool]]


@dataclass(frozen=True)
class Setup:
    program: Path
    snapshots: Path
    mode: str


def _is_named(origin: Line, globs: str, home: Path) -> bool:
    """A go-between names the line's source as well as the page behind it."""
    names = [f"{o['kind']}:{o['locator']}".replace(str(home), "~")
             for o in (origin, origin.get("through")) if o]
    return any(fnmatchcase(name, glob.replace("[", "[[]"))
               for name in names for glob in globs.split())


def _judge(label: dict[str, str], line: Line, home: Path) -> dict[str, bool]:
    origins = line["origins"]
    right = bool(origins) and _is_named(origins[0], label["locators"], home)
    verdict = {"first": right} if label["truth"] == "source" \
        else {"false": bool(origins) and not right}
    if label["behind"]:
        verdict["behind"] = any(_is_named(o, label["behind"], home)
                                for o in origins)
    if verdict.get("false") or verdict.get("first") is False:
        print(label["repo"], label["path"], f"{label['target']}:"
              f"{label['line']}", f"({label['channel']}) got",
              ", ".join(f"{o['kind']}:{o['locator']}" for o in origins)
              or "nothing", file=sys.stderr)
    return verdict


def _old_lines(session: Session, target: str,
               lines: list[Line]) -> list[Line]:
    """Those, not blank, that the file had before the session and kept."""
    states = [s for s in session.states if s.path == session.files[target]]
    if states[0].by_session:
        return []
    counts = [Counter(state.text.splitlines()) for state in states]
    return [line for line in lines if line["text"].strip()
            and len({count[line["text"]] for count in counts}) == 1]


def _play(setup: Setup, session: Session, home: Path) -> Command:
    """Gives the command that everything else in this home is run like."""
    roots = sorted({str(session.folder(t).parent) for t in session.files})
    sync = Command([setup.program, "sync"], home, cwd=session.cwd,
                   variables={"SKILLTRAIL_ROOTS": ":".join(roots)})
    session.prepare()
    if setup.mode == "live":
        with watching(replace(sync, words=[setup.program, "watch"])):
            session.play_now(sync)
            sync()
    else:
        session.play_past()
        sync()
    return sync


def _score(setup: Setup, transcript: Transcript, labels: Labels) -> Tally:
    tally: Tally = Counter()
    targets = list(dict.fromkeys(label["target"] for label in labels))
    with TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        session = Session(transcript, setup.snapshots, targets, home)
        command = _play(setup, session, home)
        for target in targets:
            folder = session.folder(target)
            lines = json.loads(replace(command, words=[
                setup.program, "blame", "--json", folder,
                session.files[target].relative_to(folder)]).output())["lines"]
            for label in labels:
                if label["target"] == target:
                    tally.update(_judge(label, lines[int(label["line"]) - 1],
                                        home).items())
            tally.update(
                ("old", (line["writer"] or {}).get("session") == session.id)
                for line in _old_lines(session, target, lines))
    return tally


def _load(path: Path) -> dict[Transcript, Labels]:
    sessions: dict[Transcript, Labels] = {}
    with path.open(encoding="utf-8") as rows:
        for row in csv.DictReader((r for r in rows if not r.startswith("#")),
                                  delimiter="\t", restval=""):
            sessions.setdefault(Transcript(
                row["repo"], row["commit"], row["path"]), []).append(row)
    return sessions


def _row(setup: Setup, path: Path) -> list[str]:
    sessions = _load(path)
    with ProcessPoolExecutor() as pool:
        tally: Tally = sum(pool.map(partial(_score, setup), sessions,
                                    sessions.values()), Counter())
    return [path.stem.removeprefix("lines-"), str(len(sessions)), setup.mode,
            *(tables.share(tally[m, True], tally[m, True] + tally[m, False])
              for m in MEASURES)]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--snapshots", type=Path, metavar="DIR",
                        help="has each repository's clone at OWNER+NAME/repo")
    parser.add_argument("--labels", type=Path, action="append",
                        help="score this file of labels; may be repeated")
    parser.add_argument("--mode", choices=MODES)
    parser.add_argument("--write", type=Path, metavar="README",
                        help="also put the table in this file")
    return parser.parse_args()


def main() -> None:
    args = _arguments()
    if not args.snapshots:
        print("skipped the real sessions: name the folder of their clones, as "
              "in 'make eval SNAPSHOTS=folder'", file=sys.stderr)
        return
    paths = args.labels or LABELS
    missing = sorted({t.repository for path in paths for t in _load(path)
                      if not t.clone(args.snapshots).is_dir()})
    if missing:
        raise RuntimeError(f"'{args.snapshots}' has no clone, at OWNER+NAME/"
                           f"repo, of {', '.join(missing)}")
    text = tables.table(["Labels", "Sessions", "Run", *MEASURES.values()], [
        _row(Setup(args.program.resolve(), args.snapshots, mode), path)
        for path in paths for mode in ([args.mode] if args.mode else MODES)])
    print(text)
    if args.write:
        tables.put(args.write, "lines", text)


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError) as error:
        sys.exit(f"lines.py: {error}")
