"""
Builds a random home, project and /etc for a harness. Nothing here knows what
the harness will make of them.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from live_lab import Lab
from live_text import policy_text, skill_text


@dataclass(frozen=True)
class Kind:
    """How many skills and plugins, and the chance of each sort of oddity."""
    skills: int
    plugins: int = 0
    text: float = 0.02
    places: float = 0.05
    links: float = 0.02
    settings: float = 0.0


KINDS = {
    "front-matter": Kind(90, text=0.35),
    "roots": Kind(70, places=0.5),
    "links": Kind(60, links=0.5, places=0.15),
    "settings": Kind(60, settings=0.6, places=0.15),
    "plugins": Kind(8, plugins=8, settings=0.1),
    "mixed": Kind(50, plugins=4, text=0.12, places=0.3, links=0.15,
                  settings=0.3),
}

# In each, N is the skill's name.
PLACES = [
    "group/N/SKILL.md", "a/b/N/SKILL.md", "a/b/c/d/e/N/SKILL.md",
    "a/b/c/d/e/f/N/SKILL.md", ".N/SKILL.md", ".group/N/SKILL.md",
    "_N/SKILL.md", "N copy/SKILL.md", "N.bak/SKILL.md", "N.md/SKILL.md",
    "N:part/SKILL.md", "N-é/SKILL.md", "N-UP/SKILL.md", "N@2/SKILL.md",
    "N-" + "x" * 70 + "/SKILL.md", "N/skill.md", "N/Skill.md", "N/SKILL.MD",
    "N/README.md", "N.md", "group/N.md", "SKILL.md", "node_modules/N/SKILL.md",
    "N/skills/N/SKILL.md", "synced/N/SKILL.md", "dist/N/SKILL.md",
]
COMMANDS = ["N.md"] * 8 + [
    "group/N.md", "a/b/N.md", ".N.md", ".group/N.md", "N.MD", "N.txt",
    "N copy.md", "N.v2.md", "N/SKILL.md", "N/skill.md", "group/N/SKILL.md",
    "node_modules/N.md"]


@dataclass
class Skill:
    """`mark` is in each copy of the file, and in no other file."""
    mark: str
    name: str
    file: Path
    traits: list[str]


@dataclass
class Layout:
    lab: Lab
    rng: Random
    kind: Kind
    skills: list[Skill] = field(default_factory=list)
    log: list[str] = field(default_factory=list)
    # The working directory, the folders above it, and others of a project.
    folders: list[Path] = field(default_factory=list)
    names: int = 0

    @property
    def codex(self) -> bool:
        return self.lab.harness == "codex"

    @property
    def own(self) -> Path:
        """The harness's folder."""
        moved = self.lab.variables.get(
            "CODEX_HOME" if self.codex else "CLAUDE_CONFIG_DIR")
        return self.lab.home / (moved or self.dot)

    @property
    def dot(self) -> str:
        return ".codex" if self.codex else ".claude"

    @property
    def system(self) -> Path:
        return Path("/etc", self.lab.harness)

    def chance(self, p: float) -> bool:
        return self.rng.random() < p

    def name(self) -> str:
        self.names += 1
        word = self.rng.choice(["brew", "fold", "lint", "pack", "sort"])
        return f"{word}-{self.names:03}"

    def write(self, path: Path, data: str | bytes) -> bool:
        """False if something is in the way."""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(data.encode() if isinstance(data, str) else data)
        except (FileExistsError, NotADirectoryError):
            return False
        return True

    def link(self, path: Path, target: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not os.path.lexists(path):
            path.symlink_to(target if self.chance(0.5) else
                            os.path.relpath(target, path.parent.resolve()))

    def git(self, folder: Path, *words: str | Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        done = self.lab.run("git", *words, cwd=folder)
        if done.returncode:
            raise RuntimeError(f"git {words[0]}: {done.stderr.strip()}")

    def commit(self, folder: Path) -> None:
        self.git(folder, "init", "-q")
        self.git(folder, "add", "-A")
        self.git(folder, "commit", "-q", "--allow-empty", "-m", "Start")

    def add(self, file: Path, name: str, *traits: str) -> None:
        text, odd = skill_text(self.rng, name, self.kind.text)
        mark = f"mark{len(self.skills):03}"
        if not self.write(file, _marked(text, mark)):
            return
        if self.codex and self.chance(self.kind.text / 2
                                      + self.kind.settings / 4):
            policy = policy_text(self.rng)
            side = self.rng.choice(["agents/openai.yaml"] * 8
                                   + ["agents/openai.yml", "openai.yaml"])
            self.write(file.parent / side, policy)
            odd.append(f"{side}: {policy}")
        self.skills.append(Skill(mark, name, file, [*traits, *odd]))


def _marked(text: bytes, mark: str) -> bytes:
    for code in "utf-8", "utf-16-le":
        text = text.replace("STAMP".encode(code), f"{mark}copy".encode(code))
    return text


def make_project(lay: Layout) -> None:
    """Chooses the harness's folder, the repository, and where to stand."""
    lab, rng = lay.lab, lay.rng
    odd = max(lay.kind.places, lay.kind.settings) + 0.3
    lay.write(lab.home / ".gitconfig",
              "[user]\nname = Lab\nemail = lab@example.test\n"
              f'[url "{lab.home}/remote/"]\n'
              "insteadOf = https://example.test/\n")
    if lay.chance(odd / 3):
        lab.variables["CODEX_HOME" if lay.codex else "CLAUDE_CONFIG_DIR"] = (
            str(lab.home / "config/agent"))
    lay.own.mkdir(parents=True)
    base = lab.top / "srv" if lay.chance(odd / 3) else lab.home
    top = base / "code/app"
    shape = rng.choice(["none", "worktree", "worktree", "inner worktree",
                        "nested", "submodule", "repository above",
                        "bare worktree", "empty .git", "home"]
                       ) if lay.chance(odd) else "repository"
    others = [base / "code/other"]
    if shape == "home":
        top = lab.home
    elif shape == "empty .git":
        (top / ".git").mkdir(parents=True)
    elif shape != "none":
        lay.commit(base if shape == "repository above" else top)
    if shape == "bare worktree":
        main = base / rng.choice(["code/bare.git", "code/bare/.bare",
                                  "code/bare/.git"])
        lay.git(top, "clone", "-q", "--bare", top, main)
        top = base / "code/bare/task"
        lay.git(main, "worktree", "add", "-q", top)
        others += [main, main.parent]
    elif shape.endswith("worktree"):
        main, top = top, (base / "code/task" if shape == "worktree"
                          else top / lay.dot / "worktrees/task")
        lay.git(main, "worktree", "add", "-q", top)
        others += [main, main, main / "pkg"]
    elif shape == "nested":
        top /= "vendor/lib"
        lay.commit(top)
    elif shape == "submodule":
        lay.commit(lab.home / "remote/lib")
        lay.git(top, "-c", "protocol.file.allow=always", "submodule", "add",
                "-q", lab.home / "remote/lib", "lib")
        top /= "lib"
    lab.cwd = top / rng.choice(["", "", "pkg", "pkg/web"])
    lab.cwd.mkdir(parents=True, exist_ok=True)
    above = [p for p in lab.cwd.parents if p.is_relative_to(base)]
    lay.folders = [lab.cwd, top, *above, *others, lab.cwd / "below"]
    if lay.chance(odd / 3):
        lay.write(top / ".gitignore", f"{lay.dot}/\n.agents/\n")
    lay.log.append(f"{shape}, standing in {lab.cwd}, with {lab.variables}")


def _roots(lay: Layout) -> list[Path]:
    """Some of the places where this harness, or another, may look."""
    home = lay.lab.home
    ends = ([".agents/skills", ".codex/skills"] if lay.codex
            else [".claude/skills", ".claude/commands"])
    usual = [lay.own / "skills", lay.lab.cwd / ends[0],
             home / ends[0] if lay.codex else lay.own / "commands"]
    rare = [folder / end for folder in lay.folders for end in ends] + [
        lay.system / "skills", lay.system / lay.dot / "skills",
        lay.system / ends[0], lay.system / ends[1], home / ends[1],
        lay.own / "memories/skills", lay.own / "prompts",
        home / ".agents/skills", home / ".claude/skills",
        lay.lab.cwd / ".github/skills", lay.lab.cwd / "skills"]
    share = min(0.6, 0.15 + lay.kind.places * 2)
    return ([root for root in usual for _ in range(3) if root == usual[0]
             or lay.chance(0.4)]
            + [root for root in rare if lay.chance(share)])


def _add_linked(lay: Layout, file: Path, name: str, roots: list[Path]) -> None:
    rng = lay.rng
    store = rng.choice([lay.lab.home / "dotfiles", lay.lab.cwd / "shared",
                        lay.lab.home / ".store", rng.choice(roots)])
    real = store / rng.choice([name, name, f"{name}-real"]) / file.name
    how = rng.choice(["folder", "folder", "file", "chain", "twice", "group",
                      "loop", "renamed file"])
    if real == file or file.parent in roots and "file" not in how:
        how, real = "file", lay.lab.home / "dotfiles" / name / file.name
    if how == "renamed file":
        real = real.with_name("text.md")
    lay.add(real, name, f"{how} link at {file}")
    if "file" in how:
        lay.link(file, real)
    elif how == "chain":
        lay.link(lay.lab.home / "hops" / name, real.parent)
        lay.link(file.parent, lay.lab.home / "hops" / name)
    elif how == "group":
        lay.link(file.parent, store)
    else:
        lay.link(file.parent, real.parent)
    if how == "twice":
        lay.link(rng.choice(roots) / rng.choice([name, f"also-{name}"]),
                 real.parent)
    elif how == "loop":
        lay.link(real.parent / "up", rng.choice([real.parent, file.parent]))
        lay.link(file.parent.with_name(f"{name}-gone"), store / "gone")


def add_skills(lay: Layout) -> None:
    rng, kind = lay.rng, lay.kind
    roots = _roots(lay)
    for i, root in enumerate(dict.fromkeys(roots)):
        if lay.chance(kind.links / 2):
            (real := lay.lab.home / f"dotfiles/root{i}").mkdir(parents=True)
            lay.link(root, real)
            lay.log.append(f"{root} is a link to {real}")
        if lay.chance(kind.places / 3):
            lay.write(root / rng.choice([".gitignore", ".ignore"]),
                      rng.choice(["*\n", "brew-*\n", "group/\n"]))
    for _ in range(kind.skills):
        root, name, traits = rng.choice(roots), lay.name(), []
        if lay.skills and lay.chance(kind.places / 4):
            name, traits = rng.choice(lay.skills).name, ["shared name"]
        if root.name in ("commands", "prompts"):
            place = rng.choice(COMMANDS)
        else:
            place = (rng.choice(PLACES) if lay.chance(kind.places * 0.7)
                     else "N/SKILL.md")
        if lay.skills and lay.chance(kind.places / 10):
            root = rng.choice(lay.skills).file.parent
            traits.append("beside another's file")
        file = root / place.replace("N", name)
        if lay.chance(kind.links):
            _add_linked(lay, file, name, roots)
        else:
            lay.add(file, name, *traits)
