"""Generated cases. Each one's labels are fixed as it is built."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

from store import Source
from texts import Page, Site, Wording

# The origin that stands for what the user typed.
USER = "user"


@dataclass(frozen=True)
class Write:
    skill: str
    text: str
    sources: list[Source] | None  # None if the writer is unknown

    def as_source(self) -> Source:
        return Source("skill", self.skill, self.text)


@dataclass(frozen=True)
class Case:
    writes: list[Write]  # the last is the skill that is traced
    line: str  # of that skill, which the case is about
    origins: set[str] = field(default_factory=set)


def web(page: Page) -> Source:
    return Source("web", page.url, page.text)


def browse(site: Site, *pages: Page, least: int = 1,
           most: int = 8) -> list[Source]:
    """The pages, among others that have sentences of their own."""
    read = list(pages) + [
        site.page(site.wording("tokens").original,
                  site.wording("statements").original)
        for _ in range(site.rng.randint(least, most))]
    site.rng.shuffle(read)
    return [web(page) for page in read]


def any_wording(site: Site) -> Wording:
    return site.wording(site.rng.choice(["tokens", "statements"]))


def one_hop(site: Site, original: str, line: str) -> Case:
    page = site.page(original)
    write = Write("last", site.skill("last", line), browse(site, page))
    return Case([write], line, {page.url})


def verbatim(site: Site) -> Case:
    sentence = any_wording(site).original
    return one_hop(site, sentence, sentence)


def with_token(site: Site) -> Case:
    wording = site.wording("tokens")
    return one_hop(site, wording.original, site.rng.choice(wording.rewordings))


def without_token(site: Site) -> Case:
    wording = site.wording("statements")
    return one_hop(site, wording.original, site.rng.choice(wording.rewordings))


def merge(site: Site) -> Case:
    """The merge leaves out one line, and so that line's page."""
    reworded = site.wording("tokens")
    kept, dropped = any_wording(site).original, any_wording(site).original
    a, b, c = site.page(reworded.original), site.page(kept), site.page(dropped)
    first = Write("first", site.skill("first", reworded.original, dropped),
                  browse(site, a, c, most=3))
    second = Write("second", site.skill("second", kept),
                   browse(site, b, most=3))
    line = site.rng.choice(reworded.rewordings)
    last = Write("last", site.skill("last", line, kept),
                 [first.as_source(), second.as_source()])
    return Case([first, second, last], line, {a.url, b.url})


def unrecorded(site: Site) -> Case:
    """The last writer is unknown, or is not seen to read the skill."""
    wording = site.wording("tokens")
    page = site.page(wording.original)
    middle = site.rng.choice(wording.rewordings)
    line = site.rng.choice(wording.rewordings)
    first = Write("first", site.skill("first", wording.original),
                  browse(site, page, most=4))
    second = Write("second", site.skill("second", middle), [first.as_source()])
    last = Write("last", site.skill("last", line),
                 site.rng.choice([None, browse(site, most=2)]))
    return Case([first, second, last], line, {page.url})


def unrelated(site: Site) -> Case:
    line = site.own()
    return Case([Write("last", site.skill("last", line), browse(site))], line)


def boilerplate(site: Site) -> Case:
    text = site.skill("last", site.footer)
    return Case([Write("last", text, browse(site, least=3))], site.footer)


def dictated(site: Site) -> Case:
    """A page has the rule's subject, and two have the user's stock line."""
    wording, stock = site.wording("statements"), site.own()
    rule = wording.rewordings[-1]
    prompt = site.rng.choice([
        "Add this to the skill: {} {}", "From now on, remember:\n- {}\n- {}",
        "{} Please write that down. {}"]).format(rule, stock)
    pages = browse(site, site.page(stock, wording.original), site.page(stock),
                   least=0, most=6)
    return Case([Write("last", site.skill("last", rule, stock),
                       [Source("user", "", prompt)] + pages)], rule, {USER})


SCENARIOS: dict[str, Callable[[Site], Case]] = {
    "verbatim": verbatim,
    "reworded, with its token": with_token,
    "reworded, without one": without_token,
    "two hops, through a merge": merge,
    "three hops, one read unrecorded": unrecorded,
    "unrelated pages": unrelated,
    "shared boilerplate": boilerplate,
    "dictated rule": dictated,
}


def build(seed: int, scenario: str, number: int) -> Case:
    rng = random.Random(f"{seed} {scenario} {number}")
    return SCENARIOS[scenario](Site(rng))
