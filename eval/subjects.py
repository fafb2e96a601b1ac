"""Scores texts that share a subject with one page of their session.

Some rewrite that page, and the others were written without it.
"""

import csv
import json
import math
import random
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from store import Source, fresh_store
from tables import share, table

FRONT = "---\nname: case\ndescription: Notes for this project\n---\n"

# The pages on other subjects that each session reads.
OTHERS = 4

# So many of the closest pairs by different authors count as on one subject.
PAIRS = 60

ANSWERS = {"non": "independent", "heavy": "heavy revision",
           "light": "light revision", "cut": "near copy"}
ANSWERS_SECOND_HALF = {"b", "d"}


@dataclass(frozen=True)
class Case:
    row: str
    name: str
    text: str
    page: str
    others: list[str]
    derived: bool
    second_half: bool


@dataclass(frozen=True)
class Document:
    author: str
    name: str
    text: str


def _written(rng: random.Random) -> Iterator[Case]:
    subjects = tomllib.loads(
        Path(__file__).with_name("subjects.toml").read_text(encoding="utf-8"))
    for number, (name, texts) in enumerate(subjects.items()):
        rest = rng.sample([s for s in subjects.values() if s is not texts],
                          OTHERS + 1)
        rows = [("independent", texts["independent"]),
                ("light rewrite", texts["light"]),
                ("heavy rewrite", texts["heavy"])]
        rows += [("one line of that, in a text on another subject",
                  rest[0]["independent"] + line + "\n")
                 for line in texts["heavy"].splitlines()]
        for row, text in rows:
            yield Case(f"model-written: {row}", name, FRONT + text,
                       texts["page"], [s["page"] for s in rest[1:]],
                       row != "independent", number % 2 == 1)


def _answers(folder: Path) -> Iterator[Case]:
    def read(name: str) -> str:
        return (folder / name).read_text(encoding="utf-8", errors="replace")

    listed = list(csv.DictReader(read("file_information.csv").splitlines()))
    pages = {row["Task"]: read(row["File"])
             for row in listed if row["Category"] == "orig"}
    for category, title in ANSWERS.items():
        for row in listed:
            if row["Category"] == category:
                task = row["Task"]
                yield Case(f"short answers: {title}", row["File"],
                           FRONT + read(row["File"]), pages[task],
                           [pages[other] for other in pages if other != task],
                           category != "non", task in ANSWERS_SECOND_HALF)


def _vectors(documents: list[Document]) -> list[dict[str, float]]:
    """Tf-idf, of length 1, without the words that many documents have."""
    counts = [Counter(re.findall(r"[a-z]{3,}", d.text.lower()))
              for d in documents]
    having = Counter(word for count in counts for word in count)
    vectors = []
    for count in counts:
        vector = {word: (1 + math.log(n))
                  * math.log(len(counts) / having[word])
                  for word, n in count.items()
                  if having[word] < len(counts) / 4}
        length = math.hypot(*vector.values())
        vectors.append({word: x / length for word, x in vector.items()})
    return vectors


def _public(rng: random.Random, data: Path) -> Iterator[Case]:
    def load(name: str) -> list[dict[str, str]]:
        with (data / name).open(encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    def closeness(a: int, b: int) -> float:
        return sum(vectors[a][word] * vectors[b][word]
                   for word in sorted(vectors[a].keys() & vectors[b].keys()))

    skills = [Document(s["repo"], s["path"], s["text"])
              for s in load("skills.jsonl")]
    documents = skills + [Document(urlsplit(p["url"]).netloc, p["url"],
                                   p["text"])
                          for p in load("derived-pages.jsonl")]
    vectors = _vectors(documents)
    ranked = [sorted((closeness(a, b), b) for b, other in enumerate(documents)
                     if other.author != skill.author)
              for a, skill in enumerate(skills)]
    closest = sorted(range(len(skills)), key=lambda a: ranked[a][-1])[-PAIRS:]
    for number, a in enumerate(closest):
        page = documents[ranked[a][-1][1]]
        far = rng.sample(ranked[a][:len(ranked[a]) // 2], OTHERS)
        yield Case("public skills: independent",
                   f"{skills[a].name} and {page.name}", skills[a].text,
                   page.text, [documents[b].text for _, b in far], False,
                   number % 2 == 1)


def _is_linked(program: Path, case: Case) -> bool:
    page = Source("web", "https://pages.example/subject", case.page)
    sources = [Source("web", f"https://pages.example/{number}", text)
               for number, text in enumerate(case.others)]
    sources.insert(len(sources) // 2, page)
    with fresh_store(program) as store:
        store.write("case", case.text, sources)
        return any(s["locator"] == page.locator for s in store.trace("case"))


def measure(pool: Executor, program: Path, seed: int, data: Path | None,
            answers: Path | None) -> str:
    rng = random.Random(seed)
    cases = list(_written(rng))
    cases += _answers(answers) if answers else []
    cases += _public(rng, data) if data else []
    results = list(zip(cases, pool.map(partial(_is_linked, program), cases)))
    for case, linked in results:
        if linked != case.derived:
            print(f"{'false link' if linked else 'missed'}: {case.row}: "
                  f"{case.name}", file=sys.stderr)

    def cell(row: str, *second_half: bool) -> str:
        links = [linked for case, linked in results
                 if case.row == row and case.second_half in second_half]
        return share(sum(links), len(links))

    return table(["Texts linked to the page", "First half", "Second half",
                  "All"],
                 [[row, cell(row, False), cell(row, True),
                   cell(row, False, True)]
                  for row in dict.fromkeys(case.row for case in cases)])
