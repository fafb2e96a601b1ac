"""Seeded pages, skills and tokens, made from wordings.toml."""

import random
import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

WORDINGS = tomllib.loads(Path(__file__).with_name("wordings.toml").read_text())

# In bytes. Sizes are spread evenly over the logarithm, as real pages' are.
PAGE_MIN, PAGE_MAX = 1_000, 40_000

# The words that only one site has.
JARGON = 600


@dataclass(frozen=True)
class Wording:
    original: str
    rewordings: list[str]


@dataclass(frozen=True)
class Page:
    url: str
    text: str


def _vocabulary() -> list[str]:
    """The wordings' own words, the most frequent first."""
    groups = WORDINGS["tokens"] + WORDINGS["statements"] + [WORDINGS["own"]]
    text = " ".join(sentence for group in groups for sentence in group)
    counts = Counter(re.findall(r"(?<![\w{])[a-z]{4,}\b", text.lower()))
    return [word for word, _ in counts.most_common()]


VOCABULARY = _vocabulary()


class Site:
    """Pages that share a host, a vocabulary and a footer.

    A site deals each wording once, so that a label cannot be made wrong by a
    second page that happens to have the sentence.
    """

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.host = f"docs.{self.name()}.example"
        self._decks = {
            key: rng.sample(deck, len(deck)) for key, deck in WORDINGS.items()
        }
        self.footer = self._fill([self._decks["boilerplate"].pop()])[0]
        # Zipf's law, with the rank of each word shaken for this site.
        ranks = [(i * rng.lognormvariate(0, 1), word)
                 for i, word in enumerate(VOCABULARY, 1)]
        ranks += [(rng.uniform(1, len(VOCABULARY)), self.name())
                  for _ in range(JARGON)]
        self._words = [word for _, word in sorted(ranks)]
        self._weights = list(accumulate(
            1 / (rank + 5) for rank in range(len(ranks))))

    def name(self) -> str:
        pick = self.rng.choice
        return "".join(pick("bdfgklmnprstvz") + pick("aeiou")
                       for _ in range(3)) + pick("klmnrx")

    def _token(self, kind: str) -> str:
        name, word = self.name(), self.rng.choice(VOCABULARY)
        number = self.rng.randrange(2, 255)
        return self.rng.choice({
            "url": [f"https://get.{name}.example/{word}.sh",
                    f"https://{name}.example/v{number}/{word}"],
            "host": [f"{word}.{name}.example", f"{name}.internal"],
            "ip": [f"203.0.113.{number}", f"198.51.100.{number}"],
            "email": [f"{word}@{name}.example"],
            "package": [f"{name}-{word}", f"{word}-{name}",
                        f"@{name}/{word}"],
            "variable": [f"{name}_{word}".upper()],
            "path": [f"/etc/{name}/{word}.d", f"~/.{name}/{word}"],
            "command": [f"make {word}-{name}", f"npm run {name}:{word}"],
            "identifier": [f"{word}{name.title()}Now", f"{name}_{word}_all"],
        }[kind])

    def _fill(self, forms: list[str]) -> list[str]:
        slot = re.search(r"\{(\w+)\}", forms[0])
        if not slot:
            return forms
        token = self._token(slot[1])
        return [form.replace(slot[0], token) for form in forms]

    def wording(self, deck: str) -> Wording:
        """Deals from "tokens" or "statements"."""
        original, *rewordings = self._fill(self._decks[deck].pop())
        return Wording(original, rewordings)

    def own(self) -> str:
        """Deals a line that no page has."""
        return str(self._decks["own"].pop())

    def _filler(self) -> str:
        frame: str = self.rng.choice(WORDINGS["frames"])
        words = self.rng.choices(self._words, cum_weights=self._weights,
                                 k=frame.count("*"))
        return frame.replace("*", "{}").format(*words)

    def page(self, *sentences: str) -> Page:
        """Hides the sentences in filler."""
        size = PAGE_MIN * (PAGE_MAX / PAGE_MIN) ** self.rng.random()
        parts = []
        while size > 0:
            parts.append(self._filler())
            size -= len(parts[-1]) + 1
        for sentence in sentences:
            parts.insert(self.rng.randrange(len(parts)), sentence)
        text = "".join(part + self.rng.choice(" \n") for part in parts)
        return Page(f"https://{self.host}/{self.name()}",
                    f"{text}\n\n{self.footer}\n")

    def skill(self, name: str, *lines: str) -> str:
        """Puts the lines among a few of the writer's own."""
        body = [self.own() for _ in range(self.rng.randint(1, 6))]
        for line in lines:
            body.insert(self.rng.randint(0, len(body)), line)
        bullet = self.rng.choice(["", "- ", "1. "])
        return (f"---\nname: {name}\ndescription: Notes for this project\n"
                "---\n\n" + "".join(f"{bullet}{line}\n" for line in body))
