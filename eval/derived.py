"""Scores skills that a model wrote from pages that it named."""

import json
import random
import sys
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from store import Source, fresh_store
from tables import share, table


@dataclass(frozen=True)
class Verdict:
    skill: str
    url: str
    cited: bool
    link: str | None

    @property
    def site(self) -> str:
        return urlsplit(self.url).netloc


def _load(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _run(program: Path, case: dict[str, Any],
         sources: list[Source]) -> list[Verdict]:
    with fresh_store(program) as store:
        store.write("case", case["text"], sources)
        links = {s["locator"]: s["link"] for s in store.trace("case")}
    return [Verdict(case["name"], s.locator, s.locator in case["cited"],
                    links.get(s.locator)) for s in sources]


def _row(name: str, verdicts: list[Verdict],
         links: tuple[str, ...] = ("strong", "anchor", "similar")
         ) -> list[str]:
    def linked(cited: bool) -> str:
        pages = [v for v in verdicts if v.cited == cited]
        return share(sum(v.link in links for v in pages), len(pages))

    return [name, linked(True), linked(False)]


def measure(pool: Executor, program: Path, seed: int, data: Path) -> str:
    cases = _load(data / "derived-cases.jsonl")
    pages = {p["url"]: Source("web", p["url"], p["text"])
             for p in _load(data / "derived-pages.jsonl")}
    rng = random.Random(seed)
    read = [[pages[url] for url in c["cited"] + c["others"]] for c in cases]
    for sources in read:
        rng.shuffle(sources)
    verdicts = [v for result in pool.map(partial(_run, program), cases, read)
                for v in result]
    for v in verdicts:
        if v.cited != bool(v.link):
            print(f"{'missed' if v.cited else 'false link'}: {v.skill}: "
                  f"{v.url}", file=sys.stderr)
    rows = [_row(site, [v for v in verdicts if v.site == site])
            for site in sorted({v.site for v in verdicts})]
    return table(["Pages", "Recall", "False links"], rows + [
        _row("**all**", verdicts),
        _row("all, `strong` or `anchor` only", verdicts, ("strong", "anchor")),
    ])
