"""Makes random marketplaces, and has the harness install from them."""

import json
import shutil
from pathlib import Path

from live_layout import Layout

# Where a plugin may hold a skill N, and what a manifest might say of it.
CONTENTS = [
    ("skills/N/SKILL.md", "skills", ["./skills", "./skills/", "./skills/N"]),
    ("skills/group/N/SKILL.md", "skills",
     ["./skills/group", "./skills/group/N"]),
    ("extra/N/SKILL.md", "skills",
     ["./extra", "./extra/", "./extra/N", "extra", "./extra/N/SKILL.md"]),
    (".claude/skills/N/SKILL.md", "skills", ["./.claude/skills"]),
    ("skills/.N/SKILL.md", "skills", ["./skills/.N"]),
    ("N/SKILL.md", "skills", ["./N", "./", "."]),
    ("SKILL.md", "skills", ["./", "."]),
    ("skills/SKILL.md", "skills", ["./skills"]),
    ("commands/N.md", "commands", ["./commands", "./commands/N.md"]),
    ("commands/group/N.md", "commands", ["./commands/group"]),
    ("prompts/N.md", "commands", ["./prompts", "./prompts/N.md"]),
]


def _fill(lay: Layout, folder: Path, plugin: str) -> dict[str, list[str]]:
    """Adds skills, and gives paths to some for a manifest to declare."""
    paths: dict[str, list[str]] = {}
    for _ in range(lay.rng.randint(3, 7)):
        place, key, forms = lay.rng.choice(CONTENTS + CONTENTS[:1] * 6)
        name = lay.name()
        if lay.skills and lay.chance(0.05):
            name = lay.rng.choice(lay.skills).name
        file = folder / place.replace("N", name)
        if lay.chance(0.08):
            real = lay.rng.choice([folder, folder.parent]) / "common" / name
            lay.add(real / file.name, name, f"plugin {plugin}",
                    f"link at {file}")
            if file.parent.name == name:
                lay.link(file.parent, real)
            else:
                lay.link(file, real / file.name)
        else:
            lay.add(file, name, f"plugin {plugin}")
        if lay.chance(0.45):
            form = lay.rng.choice(forms).replace("N", name)
            paths.setdefault(key, []).append(form)
    if lay.chance(0.08):
        paths.setdefault("skills", []).append(
            lay.rng.choice(["./missing", "../common"]))
    return paths


def _declare(lay: Layout, paths: dict[str, list[str]]) -> dict[str, object]:
    return {key: found[0] if lay.chance(0.3) else list(dict.fromkeys(found))
            for key, found in paths.items() if lay.chance(0.8)}


def _plugin(lay: Layout, folder: Path, name: str) -> dict[str, object]:
    """Makes a plugin, and gives its entry for a marketplace."""
    rng, paths = lay.rng, _fill(lay, folder, name)
    entry: dict[str, object] = {"name": name}
    manifest = entry | (_declare(lay, paths) if lay.chance(0.7) else {})
    if lay.chance(0.7):
        manifest["version"] = rng.choice(["1.0.0", "1.9.0", "0.2.0-beta.1"])
    if lay.chance(0.08):
        manifest["name"] = f"{name}-own"
    if lay.chance(0.08):
        manifest["defaultEnabled"] = False
    where = rng.choice([f"{lay.dot}-plugin"] * 8
                       + [".claude-plugin", ".codex-plugin", "", "nowhere"])
    lay.write(folder / where / "plugin.json", json.dumps(manifest))
    if lay.chance(0.3):
        entry |= _declare(lay, paths)
    if lay.chance(0.3):
        entry["strict"] = lay.chance(0.3)
    if lay.chance(0.2):
        entry["version"] = "2.0.0"
    lay.log.append(f"{folder / where}/plugin.json: {json.dumps(manifest)}")
    return entry


def _call(lay: Layout, *words: str) -> bool:
    done = lay.lab.call("plugin", *words)
    lay.log.append(f"plugin {' '.join(words)}: status {done.returncode}")
    return not done.returncode


def _market(lay: Layout, market: str, count: int) -> list[str]:
    rng, remote = lay.rng, lay.chance(0.5)
    top = lay.lab.home / (f"remote/{market}.git" if remote else market)
    entries, names = [], [f"kit{lay.name()[-3:]}" for _ in range(count)]
    for name in names:
        source = rng.choice([f"./{name}", f"./plugins/{name}"] * 3
                            + ["./", "url", "git-subdir"])
        if source.startswith("."):
            entry = _plugin(lay, top / source, name) | {"source": source}
            if lay.codex and lay.chance(0.5):
                entry["source"] = {"source": "local", "path": source}
        else:
            repository = lay.lab.home / f"remote/{name}.git"
            below = {"path": "sub"} if source == "git-subdir" else {}
            entry = _plugin(lay, repository / below.get("path", ""), name)
            entry["source"] = below | {
                "source": source, "url": f"https://example.test/{name}.git"}
            lay.commit(repository)
        lay.log.append(f"entry in {market}: {json.dumps(entry)}")
        entries.append(entry)
    where = (".agents/plugins" if lay.codex and lay.chance(0.6)
             else ".claude-plugin")
    lay.write(top / where / "marketplace.json", json.dumps(
        {"name": market, "owner": {"name": "Lab"}, "plugins": entries}))
    if remote:
        lay.commit(top)
    _call(lay, "marketplace", "add",
          f"https://example.test/{market}.git" if remote else str(top))
    installed = [f"{name}@{market}" for name in names
                 if lay.chance(0.92) and _install(lay, f"{name}@{market}")]
    if lay.chance(0.3):
        _update(lay, top, remote, installed)
    return installed


def _install(lay: Layout, plugin: str) -> bool:
    if lay.codex:
        return _call(lay, "add", plugin)
    here = lay.lab.cwd
    if lay.chance(0.15):
        lay.lab.cwd = lay.rng.choice([f for f in lay.folders if f.is_dir()])
        lay.log.append(f"for the next command, standing in {lay.lab.cwd}")
    scope = lay.rng.choice(["user"] * 3 + ["project", "local"])
    done = _call(lay, "install", plugin, "--scope", scope)
    lay.lab.cwd = here
    return done


def _update(lay: Layout, top: Path, remote: bool, plugins: list[str]) -> None:
    """The marketplace moves on, and some of its plugins are updated."""
    for file in sorted(top.rglob("plugin.json")):
        manifest = json.loads(file.read_text())
        if "version" in manifest:
            file.write_text(json.dumps(manifest | {"version": "1.10.0"}))
            name = lay.name()
            lay.add(file.parent.parent / f"skills/{name}/SKILL.md", name,
                    f"plugin {manifest['name']}", "added after the install")
    if remote:
        lay.commit(top)
        _call(lay, "marketplace", "upgrade" if lay.codex else "update")
    for plugin in plugins:
        if lay.chance(0.5):
            _call(lay, "add" if lay.codex else "update", plugin)


def _switch(lay: Layout, plugin: str) -> None:
    how = lay.rng.choice(["disable", "disable", "remove", "lose"])
    config = lay.own / "config.toml"
    if how == "lose":
        name, market = plugin.split("@")
        shutil.rmtree(lay.own / "plugins/cache" / market / name, True)
        lay.log.append(f"the cache of {plugin} is deleted")
    elif how == "disable" and lay.codex:
        table = f'[plugins."{plugin}"]\nenabled = '
        config.write_text(
            config.read_text().replace(table + "true", table + "false"))
        lay.log.append(f"{plugin} is disabled")
    else:
        _call(lay, how, plugin)


def add_plugins(lay: Layout) -> list[str]:
    """Gives those that were installed, as PLUGIN@MARKET."""
    if not lay.kind.plugins:
        return []
    first = lay.rng.randint(1, lay.kind.plugins - 1)
    plugins = (_market(lay, "shop", first)
               + _market(lay, "stall", lay.kind.plugins - first))
    for plugin in plugins:
        if lay.chance(0.15):
            _switch(lay, plugin)
    if lay.chance(0.5):
        name = f"kit{lay.name()[-3:]}"
        root = lay.rng.choice([lay.own, lay.lab.cwd / lay.dot]) / "skills"
        _plugin(lay, root / name, name)
    return plugins
