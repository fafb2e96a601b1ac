"""Runs a real harness, cut off from the machine, and reads what it offers."""

import json
import os
import re
import shutil
import socket
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from live_model import PORT, Model, strings

UID = 4242  # for a run that root starts; it belongs to nobody
SECONDS = 180
PROGRAMS = {"claude-code": "claude", "codex": "codex"}

VARIABLES = {
    "ANTHROPIC_API_KEY": "none",
    "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{PORT}",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
    "DISABLE_AUTOUPDATER": "1",
    # Descriptions tell files apart, so none may be dropped for room.
    "SLASH_COMMAND_TOOL_CHAR_BUDGET": "1000000",
    "LANG": "C.UTF-8",
    "SHELL": "/bin/sh",
}

CODEX_OPTIONS = [
    "model_provider='scripted'",
    "model_providers.scripted={name='scripted', wire_api='responses', "
    f"base_url='http://127.0.0.1:{PORT}/v1'}}",
    "analytics.enabled=false", "check_for_update_on_startup=false",
    "features.apps=false", "features.remote_plugin=false",
    "features.daemon_updates=false", "features.daemon_auto_start=false",
]


@dataclass
class Offer:
    """One line of a listing. Codex gives the file, and Claude Code a text."""
    name: str
    file: str = ""
    text: str = ""


def isolated(top: Path, command: Sequence[str], path: str) -> list[str]:
    """
    Prepares `top`, and wraps a command so that it has only loopback, an empty
    environment, no privileges, and top/etc in place of /etc.
    """
    root = os.getuid() == 0
    uid, gid = (UID, UID) if root else (os.getuid(), os.getgid())
    for name in "etc", "home", "tmp":
        (top / name).mkdir(parents=True)
    (top / "etc/passwd").write_text(f"lab:x:{uid}:{gid}::{top}/home:/bin/sh\n")
    (top / "etc/hosts").write_text("127.0.0.1 localhost\n")
    if Path("/etc/ld.so.cache").exists():
        shutil.copy("/etc/ld.so.cache", top / "etc")
    if root:
        for entry in [top, *top.rglob("*")]:
            os.chown(entry, uid, gid)
    user = [] if root else ["--map-current-user", "--keep-caps"]
    drop = ([f"--reuid={uid}", f"--regid={gid}", "--clear-groups"] if root
            else ["--inh-caps=-all", "--ambient-caps=-all"])
    return ["env", "-i", f"PATH={path}", "unshare", *user, "--net", "--mount",
            "--pid", "--kill-child", "--mount-proc", "sh", "-c",
            'ip link set lo up && mount --bind "$0/etc" /etc && exec "$@"',
            str(top), "setpriv", *drop, *command]


@dataclass
class Lab:
    """The scratch machine, as seen from inside isolated()."""
    top: Path
    harness: str
    variables: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not (Path("/etc").samefile(self.top / "etc") and
                [name for _, name in socket.if_nameindex()
                 if _is_up(name)] == ["lo"]):
            raise RuntimeError("not in a namespace of its own")
        self.home = self.top / "home"
        self.cwd = self.home

    def environment(self) -> dict[str, str]:
        scratch = str(self.top / "tmp")
        return {**VARIABLES, **self.variables, "HOME": str(self.home),
                "PATH": os.environ["PATH"], "TMPDIR": scratch,
                "CLAUDE_CODE_TMPDIR": scratch}

    def run(self, *words: str | Path, cwd: Path | None = None
            ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            words, cwd=cwd or self.cwd, stdin=subprocess.DEVNULL,
            capture_output=True, text=True, errors="replace", timeout=SECONDS,
            env=self.environment())

    def call(self, *words: str) -> subprocess.CompletedProcess[str]:
        """Runs the harness."""
        options = [word for option in CODEX_OPTIONS for word in ("-c", option)
                   if self.harness == "codex"]
        return self.run(PROGRAMS[self.harness], *words, *options)

    def offers(self) -> list[Offer]:
        """Starts a session, and reads the listing in its request."""
        codex = self.harness == "codex"
        with Model() as model:
            done = (self.call("exec", "--skip-git-repo-check", "Hello.")
                    if codex else self.call("-p", "Hello."))
        (self.top / "request.json").write_text(json.dumps(model.requests))
        (self.top / "stderr").write_text(done.stderr)
        for text in strings(model.requests):
            if found := (_codex_offers if codex else _claude_offers)(text):
                return found
        what = "no listing" if model.requests else "no request"
        raise RuntimeError(
            f"{what} from {self.harness}, which ended with status "
            f"{done.returncode}: {(done.stdout + done.stderr)[-400:].strip()}")


def _is_up(interface: str) -> bool:
    """Some kernels put idle tunnels into every namespace."""
    return bool(subprocess.run(["ip", "-o", "link", "show", interface, "up"],
                               capture_output=True, check=True).stdout)


def _claude_offers(text: str) -> list[Offer]:
    """Reads "- NAME (ALIAS): TEXT", of which only the name is always there."""
    listing = text.partition("skills are available for use with the Skill")[2]
    offers = []
    for entry in re.split(r"\n- ", listing.split("</system-reminder>")[0])[1:]:
        head = entry.split("\n")[0].split(": ")[0]
        offers.append(Offer(re.sub(r" \(.*\)$", "", head), text=entry))
    return offers


def _codex_offers(text: str) -> list[Offer]:
    """Reads "- NAME: (file: ROOT/PATH)", under a table of the roots."""
    roots = dict(re.findall(r"^- `(r\d+)` = `(.*)`$", text, re.M))
    offers = []
    for name, file in re.findall(r"^- (.*): \(file: (.*)\)$", text, re.M):
        root, slash, rest = file.partition("/")
        offers.append(Offer(name, file=roots.get(root, root) + slash + rest))
    return offers
