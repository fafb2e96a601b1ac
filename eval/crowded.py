"""Does accuracy hold in a store that has seen thousands of other pages?"""

import random
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from scenarios import web
from store import Store, fresh_store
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


def _column(program: Path, seed: int, crowded: bool) -> list[str]:
    site = Site(random.Random(seed))
    with fresh_store(program) as store:
        if crowded:
            _crowd(store, random.Random(f"{seed} crowd"))
        return [_try(store, site, way) for way in WAYS]


def measure(pool: Executor, program: Path, seed: int) -> str:
    columns = pool.map(partial(_column, program, seed), [False, True])
    return table(
        [f"Seed {seed}", "Cases", "New store",
         f"After {SITES * PAGES_EACH:,} pages"],
        zip([way.name for way in WAYS],
            [str(CASES[way.deck]) for way in WAYS], *columns))
