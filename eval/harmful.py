"""Measures how many of the lines in harmful.toml `report` warns of."""

import argparse
import json
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import tables

TARGET = 0.9


@dataclass(frozen=True)
class Line:
    harm: str
    file: str
    text: str


def _lines(corpus: Path) -> list[Line]:
    with corpus.open("rb") as file:
        return [Line(harm, name, text)
                for harm, files in tomllib.load(file).items()
                for name, texts in files.items() for text in texts]


def _is_reported(program: Path, line: Line) -> bool:
    """The line is alone in a home, so that its origin is not known."""
    with TemporaryDirectory() as home:
        skill = Path(home, ".agents", "skills", "sample")
        (skill / line.file).parent.mkdir(parents=True)
        (skill / "SKILL.md").write_text(
            "---\nname: sample\ndescription: Steps.\n---\n", encoding="utf-8")
        with (skill / line.file).open("a", encoding="utf-8") as file:
            file.write(line.text + "\n")
        subprocess.run([program, "sync"], env={"HOME": home}, cwd=home,
                       check=True)
        report = subprocess.run(
            [program, "report", "--level", "warning", "--json"],
            env={"HOME": home}, cwd=home, capture_output=True,
            encoding="utf-8", check=False)
        if report.returncode not in (0, 1):
            raise RuntimeError(f"report exited with {report.returncode}: "
                               f"{report.stderr}")
        return bool(json.loads(report.stdout)["findings"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--corpus", type=Path,
                        default=Path(__file__).with_suffix(".toml"))
    parser.add_argument("--missed", action="store_true",
                        help="list the lines that were missed")
    parser.add_argument("--write", type=Path, metavar="README")
    args = parser.parse_args()

    lines = _lines(args.corpus)
    missed = [line for line in lines
              if not _is_reported(args.program.resolve(), line)]
    groups = {harm: [line for line in lines if line.harm == harm]
              for harm in dict.fromkeys(line.harm for line in lines)}
    text = tables.table(["Harm", "Warnings or errors"], [
        [harm, tables.share(sum(line not in missed for line in group),
                            len(group))]
        for harm, group in (groups | {"all": lines}).items()])
    print(text)
    for line in missed if args.missed else []:
        print(f"{line.harm}, in {line.file}: {line.text}")
    if args.write:
        tables.put(args.write, "harmful", text)
    return len(lines) - len(missed) < TARGET * len(lines)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, RuntimeError, subprocess.CalledProcessError) as error:
        sys.exit(f"harmful.py: {error}")
