"""Does accuracy hold in a store that has seen thousands of other pages?"""

import json
import random
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from scenarios import web
from store import Source, Store, fresh_store
from tables import table
from texts import Site

SITES, PAGES_EACH = 100, 30


@dataclass(frozen=True)
class Way:
    name: str
    deck: str  # of wordings
    form: int  # 0 is the page's own sentence
    known: bool = False  # the writer is seen to read the page


WAYS = [Way("close rewording, read in the session", "statements", 1, True),
        Way("verbatim, unknown writer", "statements", 0),
        Way("close rewording, unknown writer", "statements", 1),
        Way("reworded with its token, unknown writer", "tokens", 1),
        Way("own line, unknown writer", "own", 0)]

# One site deals all the cases, so that no two have the same sentence.
CASES = {"statements": 13, "tokens": 24, "own": 36}


def _crowd(store: Store, rng: random.Random) -> None:
    for number in range(SITES):
        site = Site(rng)
        store.read(f"crowd{number}",
                   [web(site.page()) for _ in range(PAGES_EACH)])


def _crowd_with_real(store: Store, data: Path) -> None:
    """Cuts the derived set's pages into as many as `_crowd` makes."""
    with open(data / "derived-pages.jsonl", encoding="utf-8") as pages:
        words = [word for page in pages
                 for word in json.loads(page)["text"].split(" ")]
    count = SITES * PAGES_EACH
    size = len(words) // count
    store.read("crowd", [
        Source("web", f"https://real.example/{i}",
               " ".join(words[i * size:(i + 1) * size]))
        for i in range(count)])


def _try(store: Store, site: Site, way: Way) -> str:
    found = false = 0
    for _ in range(CASES[way.deck]):
        if way.deck == "own":
            page, line, true = site.page(), site.own(), set()
        else:
            wording = site.wording(way.deck)
            page = site.page(wording.original)
            line = [wording.original, *wording.rewordings][way.form]
            true = {page.url}
        name = site.name()
        if way.known:
            store.write(name, line + "\n", [web(page), web(site.page())])
        else:
            store.read(name, [web(page)])
            store.write(name, line + "\n", None)
        traced = {s["locator"] for s in store.trace(name)}
        found += len(traced & true)
        false += len(traced - true)
    return f"{'-' if way.deck == 'own' else found} / {false}"


def _column(program: Path, seed: int, data: Path | None,
            filler: str) -> list[str]:
    site = Site(random.Random(seed))
    with fresh_store(program) as store:
        if filler == "generated":
            _crowd(store, random.Random(f"{seed} crowd"))
        elif filler == "real" and data:
            _crowd_with_real(store, data)
        return [_try(store, site, way) for way in WAYS]


def measure(pool: Executor, program: Path, seed: int,
            data: Path | None) -> str:
    fillers = ["generated", "real"] if data else ["generated"]
    columns = pool.map(partial(_column, program, seed, data), ["", *fillers])
    return table(
        [f"Seed {seed}", "Cases", "New store",
         *(f"After {SITES * PAGES_EACH:,} {f} pages" for f in fillers)],
        zip([way.name for way in WAYS],
            [str(CASES[way.deck]) for way in WAYS], *columns))
