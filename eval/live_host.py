"""Finds the real harnesses, and starts a script in a lab of its own."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from live_lab import PROGRAMS, isolated

HERE = Path(__file__).resolve().parent
PACKAGES = {"claude-code": "@anthropic-ai/claude-code",
            "codex": "@openai/codex"}


def _checked(harness: str) -> str:
    profile = HERE.parent / f"rules/harnesses/{harness}.yaml"
    return str(re.findall(r"^checked: (.*)", profile.read_text(), re.M)[0])


def _search_path(work: Path, folder: str | None) -> str:
    if not folder or not all(
            Path(folder, name).exists() for name in PROGRAMS.values()):
        wanted = " ".join(f"{PACKAGES[h]}@{_checked(h)}" for h in PROGRAMS)
        raise RuntimeError(
            "HARNESS_BIN must name a folder with claude and codex:\n"
            f"    npm install --prefix DIR {wanted}\n"
            "and then add HARNESS_BIN=DIR/node_modules/.bin")
    folders = [work / "bin", Path(folder).resolve()]
    system = "/usr/bin:/bin:/usr/sbin:/sbin"
    for tool in "node", "git", "ip", "unshare", "setpriv", "mount":
        found = shutil.which(tool, path=f"{os.environ['PATH']}:{system}")
        if not found:
            raise RuntimeError(f"'{tool}' is not installed")
        if tool == "node":
            folders.append(Path(found).resolve().parent)
    return ":".join([*map(str, folders), system])


def version(work: Path, path: str, harness: str) -> str:
    top = work / f"{harness}-version"
    done = subprocess.run(
        isolated(top, ["env", f"HOME={top}/home", PROGRAMS[harness],
                       "--version"], path),
        cwd=top, capture_output=True, text=True)
    found = re.search(r"\d+\.\d+\.\d+", done.stdout)
    if not found:
        raise RuntimeError(f"cannot run {harness}: {done.stderr.strip()}")
    if found[0] != _checked(harness):
        print(f"note: {harness} is {found[0]}, and its profile is for "
              + _checked(harness))
    return found[0]


def argument_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("program", type=Path)
    parser.add_argument("--harnesses", metavar="DIR",
                        help="the folder with claude and codex")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="work in this new folder, and leave it")
    parser.add_argument("--write", type=Path, metavar="README")
    return parser


@contextmanager
def work_folder(keep: Path | None) -> Iterator[Path]:
    """Makes the folder `keep`, or else a temporary one."""
    if keep:
        keep.mkdir()
        yield keep.resolve()
    else:
        with TemporaryDirectory() as work:
            yield Path(work).resolve()


def prepare(work: Path, program: Path, harnesses: str | None) -> str:
    """
    Copies our programs to `work`, since the lab's user may be unable to read
    this checkout. Gives the lab's PATH.
    """
    path = _search_path(work, harnesses)
    work.chmod(0o755)
    (work / "bin").mkdir()
    for file in (program, program.with_name("skilltrail-hook"),
                 HERE / "tables.py", *HERE.glob("live*.py")):
        shutil.copy(file, work / "bin")
    return path


def run_inside(top: Path, path: str, script: str, *words: str
               ) -> subprocess.CompletedProcess[str]:
    """`top` is a new folder in the one that was prepared."""
    command = [sys.executable, "-B", str(top.parent / "bin" / script),
               "--inside", str(top), *words]
    return subprocess.run(isolated(top, command, path), cwd=top,
                          capture_output=True, text=True)
