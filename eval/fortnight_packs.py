"""Where the fortnight's packs come from, and three ways to install one.

Each has an upstream in the scratch forge. A real pack is only ever read.
"""

import json
import os
import random
import re
import shutil
import sys
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import sessions
from fortnight_home import FORGE, Home
from fortnight_texts import Texts, put, read

AUTHOR = "Maintainer"
MANIFEST = ".claude-plugin/plugin.json"
MARKET = "tools"
COMMITS_AN_UPDATE = 4
ORPHAN_DAYS = 7


def _load(file: Path) -> dict[str, Any]:
    """Empty if the file is missing, or holds no object."""
    try:
        value = json.loads(read(file))
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def _save(file: Path, value: object) -> None:
    draft = file.with_name(file.name + ".tmp")
    put(draft, json.dumps(value, indent=2) + "\n")
    draft.replace(file)


def _copy(source: Path, target: Path) -> None:
    """Copies what git could track, and leaves it writable."""
    if source.name == ".git":
        return
    if source.is_symlink():
        target.symlink_to(source.readlink())
    elif source.is_dir():
        target.mkdir(parents=True, exist_ok=True)
        for child in sorted(source.iterdir()):
            _copy(child, target / child.name)
    elif source.is_file():
        shutil.copyfile(source, target)
        target.chmod(0o755 if source.stat().st_mode & 0o100 else 0o644)


def _slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9.]+", "-", name).strip("-.") or "pack"


def _unused(path: Path) -> Path:
    while os.path.lexists(path):
        path = path.with_name(f"{path.name}-2")
    return path


def skills_in(top: Path) -> list[Path]:
    """Follows no link."""
    return sorted(Path(folder) for folder, _, files in os.walk(top)
                  if "SKILL.md" in files)


class Upstream(ABC):
    def __init__(self, home: Home, name: str) -> None:
        self._home = home
        self.name = name
        self.folder = home.new_upstream(f"packs/{name}")

    @abstractmethod
    def advance(self) -> None:
        """Publishes the next update, if there is one."""


class Generated(Upstream):
    def __init__(self, home: Home, name: str, rng: random.Random,
                 texts: Texts) -> None:
        super().__init__(home, name)
        self._rng = rng
        self._texts = texts
        self._releases = 0
        for _ in range(rng.randint(5, 9)):
            texts.add_skill(self.folder / "skills")
        self.release()

    def some_skill(self) -> Path:
        return self._rng.choice(skills_in(self.folder)) / "SKILL.md"

    def release(self) -> None:
        version = f"1.{self._releases}.0"
        self._releases += 1
        _save(self.folder / MANIFEST, {"name": self.name, "version": version})
        self._home.commit(self.folder, f"Release {version}", AUTHOR)

    def advance(self) -> None:
        for _ in range(self._rng.randint(1, 4)):
            self._texts.revise(self.some_skill())
        if self._rng.random() < 0.4:
            self._texts.add_skill(self.folder / "skills")
        self.release()


class Real(Upstream):
    """Starts as far back in the pack's history as its updates will need."""

    def __init__(self, home: Home, name: str, given: Path,
                 updates: int) -> None:
        super().__init__(home, name)
        self._coming = self._history(given, updates * COMMITS_AN_UPDATE + 1)
        while self._coming and not skills_in(self.folder):
            self._replay()
        if not skills_in(self.folder):
            home.git(self.folder, "rm", "-rq", "--ignore-unmatch", ".")
            _copy(given.resolve(), self.folder)
            home.git(self.folder, "add", "-Af")
            home.commit(self.folder, "Import", AUTHOR)

    def _history(self, given: Path, count: int) -> list[str]:
        """The newest first."""
        if not (given / ".git").exists():
            return []
        try:
            self._home.git(self.folder, "fetch", "-q", f"--depth={count}",
                           given, "HEAD")
        except RuntimeError:
            print(f"git cannot fetch from '{given}', so it has no updates",
                  file=sys.stderr)
            return []
        return self._home.git(self.folder, "rev-list", "--first-parent",
                              f"-{count}", "FETCH_HEAD").split()

    def _replay(self) -> None:
        commit = self._coming.pop()
        self._home.git(self.folder, "read-tree", "-u", "--reset", commit)
        self._home.git(self.folder, "commit", "-q", "--allow-empty",
                       "--allow-empty-message", "-C", commit, who=AUTHOR)

    def advance(self) -> None:
        for _ in range(min(COMMITS_AN_UPDATE, len(self._coming))):
            self._replay()


class Pack(ABC):
    way: str

    def __init__(self, home: Home, upstream: Upstream) -> None:
        self._home = home
        self.upstream = upstream
        self._url = home.url(upstream.folder)

    def _revision(self, path: str = "") -> str:
        return self._home.git(self.upstream.folder, "rev-parse", f"HEAD{path}")

    @abstractmethod
    def install(self, day: int) -> bool:
        """Installs or updates it. False if it was up to date."""


class Cloned(Pack):
    way = "cloned by hand"
    _folder: Path | None = None

    def install(self, day: int) -> bool:
        git = self._home.git
        if not self._folder:
            self._folder = _unused(self._home.path / ".claude/skills"
                                   / self.upstream.name)
            self._home.clone(self.upstream.folder, self._folder)
        elif git(self._folder, "rev-parse", "HEAD") == self._revision():
            return False
        else:
            git(self._folder, "pull", "-q", "--ff-only")
        return True


class Copied(Pack):
    """As `npx skills add -g` does it, for both harnesses."""
    way = "copied by an installer"

    def install(self, day: int) -> bool:
        agents, top = self._home.path / ".agents", self.upstream.folder
        lock = _load(agents / ".skill-lock.json")
        lock.setdefault("version", 3)
        skills = lock.setdefault("skills", {})
        now, changed = sessions.stamp(time.time()), False
        for name, skill in {s.name: s for s in skills_in(top)}.items():
            path = skill.relative_to(top)
            tree = self._revision(f":{path}" if path.name else ":")
            old = skills.get(name, {})
            if old.get("skillFolderHash") == tree:
                continue
            shutil.rmtree(agents / "skills" / name, ignore_errors=True)
            _copy(skill, agents / "skills" / name)
            if not os.path.lexists(self._home.path / ".claude/skills" / name):
                self._home.link(f".claude/skills/{name}",
                                Path("../../.agents/skills", name))
            skills[name] = {
                "source": self._url, "sourceType": "git",
                "sourceUrl": self._url, "skillPath": str(path / "SKILL.md"),
                "skillFolderHash": tree,
                "installedAt": old.get("installedAt", now), "updatedAt": now}
            changed = True
        _save(agents / ".skill-lock.json", lock)
        return changed


class Plugin(Pack):
    """As Claude Code does it: a folder for each version, and the old stay."""
    way = "plugin"

    def __init__(self, home: Home, upstream: Upstream) -> None:
        super().__init__(home, upstream)
        self._plugins = home.path / ".claude/plugins"
        self._key = f"{upstream.name}@{MARKET}"
        self._orphans: dict[Path, int] = {}
        self.folder: Path | None = None

    def _enable(self) -> None:
        market = self._plugins / "marketplaces" / MARKET
        _save(self._plugins / "known_marketplaces.json", {MARKET: {
            "source": {"source": "git", "url": f"{FORGE}{MARKET}.git"},
            "installLocation": str(market)}})
        file = market / ".claude-plugin/marketplace.json"
        listed = _load(file).get("plugins", [])
        listed.append({"name": self.upstream.name,
                       "source": {"source": "url", "url": self._url}})
        _save(file, {"name": MARKET, "owner": {"name": AUTHOR},
                     "plugins": listed})
        file = self._home.path / ".claude/settings.json"
        settings = _load(file)
        settings.setdefault("enabledPlugins", {})[self._key] = True
        _save(file, settings)

    def install(self, day: int) -> bool:
        commit, now = self._revision(), sessions.stamp(time.time())
        version = _slug(str(_load(self.upstream.folder / MANIFEST)
                            .get("version") or commit[:12]))
        folder = (self._plugins / "cache" / MARKET / self.upstream.name
                  / version)
        if folder.exists():
            return False
        _copy(self.upstream.folder, folder)
        file = self._plugins / "installed_plugins.json"
        index = _load(file) or {"version": 2, "plugins": {}}
        entry = index["plugins"].setdefault(
            self._key, [{"scope": "user", "installedAt": now}])[0]
        entry |= {"installPath": str(folder), "version": version,
                  "lastUpdated": now, "gitCommitSha": commit}
        _save(file, index)
        if self.folder:
            put(self.folder / ".orphaned_at", str(int(time.time() * 1000)))
            self._orphans[self.folder] = day
        else:
            self._enable()
        self.folder = folder
        return True

    def sweep(self, day: int) -> None:
        for folder, since in list(self._orphans.items()):
            if day - since >= ORPHAN_DAYS:
                shutil.rmtree(folder)
                del self._orphans[folder]


def find(folder: Path, outermost: bool = True) -> list[Path]:
    """Each folder in it that has skills is a pack, or holds clones that are.

    The folder may also be a pack itself.
    """
    inside = sorted(path for path in folder.iterdir() if path.is_dir())
    if any((folder / mark).exists()
           for mark in (".git", "SKILL.md", ".claude-plugin")) \
            or not (outermost or any((p / ".git").exists() for p in inside)):
        return [folder] if skills_in(folder) else []
    return [pack for path in inside for pack in find(path, outermost=False)]


def real(home: Home, rng: random.Random, folders: list[Path],
         updates: int) -> list[Pack]:
    """Installs each in the least used of the ways that its layout allows."""
    packs: list[Pack] = []
    for given in folders:
        name = _unused(home.forge / "packs" / _slug(given.name)).name
        upstream = Real(home, name, given, updates)
        ways: list[type[Pack]] = [Cloned]
        if not (upstream.folder / "SKILL.md").exists():
            ways.append(Copied)
            if _load(upstream.folder / MANIFEST):
                ways.append(Plugin)
        rng.shuffle(ways)
        way = min(ways, key=[type(pack) for pack in packs].count)
        packs.append(way(home, upstream))
    return packs
