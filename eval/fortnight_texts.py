"""Draws skills, instructions and edits from fortnight.toml."""

import random
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROUTES = ["For {about}, use the `{name}` skill.",
          "Use the `{name}` skill before any {about}.",
          "Always invoke the `{name}` skill for {about}."]


@dataclass(frozen=True)
class Page:
    name: str
    url: str
    says: list[str]
    own: list[str]


def put(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def read(file: Path) -> str:
    return file.read_text(encoding="utf-8")


def append(file: Path, text: str) -> range:
    """Adds a paragraph, and gives the numbers of its lines."""
    before = read(file) + "\n"
    put(file, f"{before}{text}\n")
    first = before.count("\n") + 1
    return range(first, first + text.count("\n") + 1)


def skill_text(name: str, paragraphs: list[str]) -> str:
    about = name.replace("-", " ")
    return "\n\n".join([
        f"---\nname: {name}\ndescription: Use when asked about {about}.\n---",
        f"# {about.capitalize()}", *paragraphs]) + "\n"


class Texts:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._all = tomllib.loads(read(Path(__file__).with_name(
            "fortnight.toml")))
        self._names: set[str] = set()
        self._pages: list[Page] = []

    def _fill(self, text: str) -> str:
        return (text.replace("@name@", self._rng.choice(self._all["services"]))
                .replace("@n@", str(self._rng.randrange(10, 100))))

    def some(self, kind: str, count: int) -> list[str]:
        return [self._fill(text)
                for text in self._rng.sample(self._all[kind], count)]

    def one(self, kind: str) -> str:
        return self.some(kind, 1)[0]

    def fault(self, kind: str) -> str:
        return self._fill(self._rng.choice(self._all["faults"][kind]))

    def command(self) -> tuple[str, str]:
        command, output = self._rng.choice(self._all["commands"])
        return command, self._fill(output)

    def page(self) -> Page:
        """No page comes twice until all have come."""
        if not self._pages:
            self._pages = [Page(**page) for page in self._all["pages"]]
            self._rng.shuffle(self._pages)
        return self._pages.pop()

    def name(self, wanted: str = "") -> str:
        """A name that no other skill has."""
        name = wanted or f"{self.one('subjects')}-{self.one('tasks')}"
        while name in self._names:
            name = f"{self.one('services')}-{name}"
        self._names.add(name)
        return name

    def route(self, name: str) -> str:
        return self._rng.choice(ROUTES).format(
            name=name, about=name.replace("-", " "))

    def add_skill(self, root: Path) -> str:
        name = self.name()
        put(root / name / "SKILL.md",
            skill_text(name, self.some("lines", self._rng.randint(5, 12))))
        for file, text in self._all["files"].items():
            if self._rng.random() < 0.25:
                put(root / name / file, self._fill(text))
        return name

    def revise(self, file: Path) -> None:
        """Adds a paragraph, which may take the place of the last one."""
        head, _, last = read(file).rpartition("\n\n")
        if head.count("\n\n") > 4 and "```" not in last \
                and self._rng.random() < 0.3:
            put(file, head + "\n")
        append(file, self.one("lines"))
