"""Writes random settings, in each layer that a harness may have."""

import json
import os
from pathlib import Path

from live_layout import Layout, Skill

OVERRIDES = ["off"] * 4 + ["on", "on", "name-only", "user-invocable-only"]
# What a hand may do to a JSON file: the old text, and the new.
FLAWS = [("{", "{ // mine\n"), ("\n}", ",\n}"), ("{", "\ufeff{"),
         ('"off"', "false"), ('"on"', '"enabled"'), ("true", '"true"')]


def _spelling(lay: Layout, skill: Skill) -> str:
    """A name that someone might use for the skill."""
    name = skill.name
    return lay.rng.choice(
        [name] * 12 + [skill.file.parent.name, name.upper(), f" {name} ",
                       name[:-1] + "*", f"/{name}", f"{name}-other",
                       f"group:{name}"]
        + [f"{t[7:]}:{name}" for t in skill.traits
           if t.startswith("plugin ")] * 12)


def _claude_file(lay: Layout, path: Path, chosen: list[Skill],
                 plugins: list[str]) -> None:
    rng, new = lay.rng, dict[str, object]()
    # The harness's own commands may have written there.
    old = json.loads(path.read_text()) if path.exists() else {}
    some = [skill for skill in chosen if lay.chance(0.4)]
    new["skillOverrides"] = {
        _spelling(lay, skill): rng.choice(OVERRIDES) for skill in some}
    if lay.chance(0.4):
        new["permissions"] = {
            rng.choice(["deny", "deny", "allow", "ask"]): [
                f"Skill({_spelling(lay, skill)})" for skill in some[:3]],
            "additionalDirectories": [str(rng.choice(lay.folders))]}
    if plugins and lay.chance(0.5):
        new["enabledPlugins"] = old.get("enabledPlugins", {}) | {
            plugin: lay.chance(0.5) for plugin in plugins if lay.chance(0.3)}
    if lay.chance(0.06):
        new["strictPluginOnlyCustomization"] = rng.choice(
            [True, False, ["skills"], ["hooks"]])
    if lay.chance(0.1):
        new["noSuchSetting"] = 1
    # It refuses to start if a managed file is not JSON.
    managed = path.is_relative_to(lay.system)
    text = json.dumps(old | new, indent=1)
    flaw = rng.choice(FLAWS[2 * managed:]) if lay.chance(0.12) else ("", "")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text.replace(*flaw, 1))
    lay.log.append(f"settings in {path}, with {flaw[1]!r} for {flaw[0]!r}")


def _claude(lay: Layout, chosen: list[Skill], plugins: list[str]) -> None:
    files = [lay.own / "settings.json", lay.own / "settings.local.json",
             lay.system / "managed-settings.json",
             lay.system / "managed-settings.d/10-team.json",
             lay.system / "managed-settings.d/20-site.json"]
    files += [folder / ".claude" / name for folder in lay.folders
              for name in ("settings.json", "settings.local.json")]
    for path in dict.fromkeys(files):
        if path == files[0] or lay.chance(0.4):
            _claude_file(lay, path, chosen, plugins)
    moved = "CLAUDE_CONFIG_DIR" in lay.lab.variables
    state = (lay.own if moved else lay.lab.home) / ".claude.json"
    old = json.loads(state.read_text()) if state.exists() else {}
    state.write_text(json.dumps(old | {"projects": {
        str(folder): {"hasTrustDialogAccepted": lay.chance(0.8)}
        for folder in lay.folders if lay.chance(0.6)}}))


def _selector(lay: Layout, skill: Skill, config: Path) -> str:
    file = skill.file
    name = f"name = {json.dumps(_spelling(lay, skill), ensure_ascii=False)}"
    spelt = lay.rng.choice(
        [str(file)] * 4
        + [str(file.resolve()), str(file.parent),
           os.path.relpath(file, config.parent),
           "~/" + os.path.relpath(file, lay.lab.home)])
    path = f"path = {json.dumps(spelt, ensure_ascii=False)}"
    return lay.rng.choice([name] * 5 + [path] * 5 + [f"{name}\n{path}"])


def _codex_file(lay: Layout, path: Path, chosen: list[Skill],
                plugins: list[str]) -> None:
    rng, head, tail = lay.rng, "", ""
    old = path.read_text() if path.exists() else ""
    if lay.chance(0.2):
        markers = rng.choice(["", ".hg", ".git .hg", "WORKSPACE"]).split()
        head += f"project_root_markers = {json.dumps(markers)}\n"
        for marker in sorted(set(markers) - {".git"}):
            lay.write(rng.choice(lay.folders) / marker, "")
    entries = [f"{_selector(lay, skill, path)}\nenabled = "
               + ("true" if lay.chance(0.3) else "false")
               for skill in rng.choices(chosen, k=len(chosen))]
    if lay.chance(0.2):
        head += "skills.config = [\n" + "".join(
            "  {" + entry.replace("\n", ", ") + "}, # one\n"
            for entry in entries) + "]\n"
    else:
        tail += "".join(f"[[skills.config]]\n{entry}\n" for entry in entries)
    for plugin in plugins:
        if f'"{plugin}"' not in old and lay.chance(0.3):
            tail += (f'[plugins."{plugin}"]\n'
                     f"enabled = {json.dumps(lay.chance(0.5))}\n")
    if path.parent == lay.own:
        for folder in dict.fromkeys(lay.folders):
            if lay.chance(0.4):
                level = rng.choice(["trusted", "trusted", "untrusted"])
                tail += f'[projects."{folder}"]\ntrust_level = "{level}"\n'
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{head}{old}\n{tail}")
    lay.log.append(f"settings in {path}")


def _codex(lay: Layout, chosen: list[Skill], plugins: list[str]) -> None:
    files = [lay.own / "config.toml", lay.system / "config.toml",
             lay.system / "managed_config.toml"]
    files += [folder / ".codex/config.toml" for folder in lay.folders]
    for path in dict.fromkeys(files):
        if path == files[0] or lay.chance(0.4):
            _codex_file(lay, path, chosen, plugins)


def add_settings(lay: Layout, plugins: list[str]) -> None:
    """The layers speak of the same few skills, so that they conflict."""
    chosen = [skill for skill in lay.skills if lay.chance(lay.kind.settings)]
    if lay.kind.settings:
        (_codex if lay.codex else _claude)(lay, chosen, plugins)
