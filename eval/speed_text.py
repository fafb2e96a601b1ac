"""The rows that take in much text, and that look a write up in it."""

import json
import os
import random
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import count
from pathlib import Path

import sessions
from bench import Amount, Bench, Command, Figure, Row

MB = 1_000_000
PAGE, WRITE = 40_000, 4_000
SESSION_PAGES = 50
CAPTURED, RETAINED, HISTORY = 45 * MB, 200 * MB, 1000 * MB
INDEX_ABOVE = 256 << 20  # the default
HISTORY_DAYS, RETENTION_DAYS = 30, 7
WRITES = 15
STATE = Path(".local/state/skilltrail")


def _size(size: int) -> str:
    if size >= 1000 * MB:
        return str(Amount(size / 1e9, "GB"))
    return str(Amount(size, "B"))


def _configure(home: Path, settings: str) -> None:
    path = home / ".config/skilltrail/config.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(settings)


def _url(page: int) -> str:
    return f"https://docs.example/{page}"


def _pages(texts: list[str], number: int) -> Iterator[str]:
    """Each is cut from its own place in the texts."""
    corpus = "\n".join(texts).encode()
    corpus *= 1 + PAGE // len(corpus)
    rng = random.Random(1)
    for _ in range(number):
        start = rng.randrange(len(corpus) - PAGE)
        yield corpus[start:start + PAGE].decode(errors="ignore")


def _write_feed(path: Path, pages: Iterable[str], per_session: int) -> None:
    with path.open("w", encoding="utf-8") as feed:
        for i, text in enumerate(pages):
            print(json.dumps({"type": "source", "kind": "web", "text": text,
                              "session": f"s{i // per_session}",
                              "locator": _url(i)}, ensure_ascii=False),
                  file=feed)


def _capture(bench: Bench, factor: int) -> list[Figure]:
    pages = bench.sized(CAPTURED * factor // PAGE)
    feed = bench.kept(f"capture-{pages}", lambda folder: _write_feed(
        folder / "feed", _pages(bench.pages + bench.skills, pages),
        SESSION_PAGES)) / "feed"
    stored = []

    def capture() -> float:
        with bench.scratch() as home:
            bench.command(home, "sync")()
            seconds = bench.command(home, "feed", feed)()
            stored.append(sum(file.stat().st_size
                              for file in (home / STATE).iterdir()))
            return seconds

    ours, theirs = bench.medians(7 if factor == 1 else 3, capture,
                                 Command(["wc", "-w", feed], bench.work))
    size = _size(pages * PAGE)
    return [Figure("Capture through `feed`, stored", size, Amount(ours),
                   "`wc -w`", Amount(theirs), times=2),
            Figure("Store per byte of source text", size,
                   Amount(max(stored) / (pages * PAGE), ""), most=0.6)]


def _sentence(bench: Bench, number: int) -> str:
    """It is on one page only, though the pages repeat their texts."""
    words = sorted(set(re.findall(r"[a-z]{5,}", " ".join(bench.pages[:50]))))
    return " of the ".join(random.Random(number).choices(words, k=8)) + ".\n"


def _reading(bench: Bench, pages: int, per_session: int) -> Path:
    """A home that has read the pages. The first ones have a _sentence()."""
    def make(home: Path) -> None:
        _configure(home, "retention: 3650d\nretention_size: 16G\n"
                   f"index_above: {bench.sized(INDEX_ABOVE)}B\n")
        _write_feed(home / "feed", (
            _sentence(bench, i) + text if i < WRITES else text
            for i, text in enumerate(_pages(bench.pages, pages))), per_session)
        bench.command(home, "sync")()
        bench.command(home, "feed", home / "feed")()
        (home / "feed").unlink()
        bench.command(home, "sync")()  # This makes the index, if one is due.

    return bench.kept(f"reading-{pages}-{per_session}", make)


def _skill(bench: Bench, number: int) -> str:
    """Half is from a page and half is from none."""
    page = list(_pages(bench.pages, number + 1))[number]
    own = "\n".join(bench.skills)[number * PAGE // 4:]
    return (f"---\nname: w{number}\n---\n{_sentence(bench, number)}"
            f"{page[:WRITE // 2]}\n{own}")[:WRITE - 1] + "\n"


def _attribute(bench: Bench, pages: int, known: bool,
               watching: bool = True) -> float:
    """The median for new skills in a copy of the store, each checked."""
    pages = bench.sized(pages, least=WRITES)
    original = _reading(bench, pages, pages if known else SESSION_PAGES)
    numbers = count()

    def write() -> float:
        number = next(numbers)
        path = home / f".agents/skills/w{number}/SKILL.md"
        path.parent.mkdir(parents=True)
        path.write_text(_skill(bench, number), encoding="utf-8")
        (home / "feed").write_text(json.dumps(
            {"type": "write", "session": "s0" if known else "unknown",
             "path": str(path)}))
        seconds = bench.command(home, "feed", home / "feed")()
        trace = bench.command(home, "trace", f"w{number}", "--json").output()
        if _url(number) not in [s["locator"]
                                for s in json.loads(trace)["sources"]]:
            raise RuntimeError(f"'{path}' is not traced to {_url(number)}")
        return seconds

    with bench.scratch() as home:
        shutil.copytree(original, home, dirs_exist_ok=True)
        bench.command(home, "sync")()
        os.sync()
        with bench.watcher(home) if watching else nullcontext():
            return bench.medians(WRITES, write)[0]


def _attribution(bench: Bench, factor: int) -> list[Figure]:
    sources, retained = SESSION_PAGES * factor, RETAINED * factor // PAGE
    known = _attribute(bench, sources, known=True)
    unknown = _attribute(bench, retained, known=False)
    alone = _attribute(bench, sources, known=True, watching=False)
    size = f"{bench.sized(sources, least=WRITES)} sources"
    return [Figure("Attributing a 4 KB write", size, Amount(known),
                   most=0.015 * factor),
            Figure("The same with no watcher", size, Amount(alone)),
            Figure("The same with an unknown writer",
                   _size(bench.sized(retained, least=WRITES) * PAGE),
                   Amount(unknown), "known writer", Amount(known), times=10)]


def _retained(bench: Bench, factor: int) -> list[Figure]:
    """Only the larger store has an index, at any scale."""
    pages = bench.sized(RETAINED // PAGE, least=WRITES)
    home = _reading(bench, bench.sized(RETAINED * factor // PAGE, WRITES),
                    SESSION_PAGES)
    size = _size(pages * factor * PAGE)
    stored = sum(file.stat().st_size for file in (home / STATE).iterdir())
    figures = [Figure("Store per byte of source text, with any index", size,
                      Amount(stored / (pages * factor * PAGE), ""))]
    if factor > 1:
        large, small = (_attribute(bench, RETAINED * f // PAGE, known=False)
                        for f in (factor, 1))
        figures.append(Figure(
            "An unknown writer, by the text retained", size, Amount(large),
            _size(pages * PAGE), Amount(small), times=2))
    return figures


def _first_run(bench: Bench, folder: Path, days: int,
               peaks: list[int]) -> float:
    """Keeps the sessions of the last days before the folder was made."""
    made = max(f.stat().st_mtime for f in folder.rglob("*.jsonl"))
    hours = round((time.time() - made) / 3600) + 24 * days
    with bench.scratch() as home:
        _configure(home, f"retention: {hours}h\n")
        (home / ".claude").mkdir()
        (home / ".claude/projects").symlink_to(folder / "transcripts")
        start = time.perf_counter()
        with bench.watcher(home) as pid:
            seconds = time.perf_counter() - start
            status = Path(f"/proc/{pid}/status").read_text()
        peaks.append(1024 * int(status.split("VmHWM:")[1].split()[0]))
        counts = bench.command(home, "status", "--json", statuses=range(4))
        if not json.loads(counts.output())["sources"]:
            raise RuntimeError(f"nothing was read from '{folder}'")
    return seconds


def _history(bench: Bench, factor: int) -> list[Figure]:
    each = bench.sized(HISTORY, least=MB)
    size = each * factor
    folder = bench.kept(f"transcripts-{size}", lambda folder: sessions.write(
        folder, "\n".join(bench.pages + bench.skills), each, HISTORY_DAYS,
        copies=factor))
    peaks: list[int] = []
    works = {"First run over transcripts":
             lambda: _first_run(bench, folder, RETENTION_DAYS, peaks)}
    if factor == 1:
        works["The same, all of them recent"] = \
            lambda: _first_run(bench, folder, 2 * HISTORY_DAYS, peaks)
    theirs, *ours = bench.medians(
        3 if factor == 1 else 1,
        Command(["find", folder / "transcripts", "-type", "f", "-exec", "wc",
                 "-w", "{}", "+"], bench.work), *works.values())
    return [Figure(work, _size(size), Amount(seconds), "`wc -w`",
                   Amount(theirs), times=3)
            for work, seconds in zip(works, ours)] + [
        Figure("Peak memory of those", _size(size), Amount(max(peaks), "B"),
               most=150 * MB)]


ROWS: dict[str, Row] = {"capture": _capture, "attribution": _attribution,
                        "retained": _retained,
                        "history": _history}
