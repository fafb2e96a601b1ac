"""What skilltrail, and each simpler method, takes for a case's origins."""

import re
from pathlib import Path
from typing import Any

from scenarios import USER, Case
from store import fresh_store

OURS = "skilltrail"
RUN = 8


def _runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[i:i + RUN]) for i in range(len(words) - RUN + 1)}


def _by_session(case: Case, need_run: bool) -> set[str]:
    """A skill has the origins of all that it is linked to."""
    origins: dict[str, set[str]] = {}
    for write in case.writes:
        found = origins[write.skill] = set()
        runs = _runs(write.text)
        for source in write.sources or []:
            if need_run and runs.isdisjoint(_runs(source.text)):
                continue
            if source.kind == "skill":
                found |= origins[source.locator]
            else:
                found.add(USER if source.kind == "user" else source.locator)
    return origins[case.writes[-1].skill]


def _ends(sources: list[dict[str, Any]]) -> set[str]:
    return {USER if s["kind"] == "user" else s["locator"]
            for s in sources if s["kind"] != "skill"}


def answers(program: Path, case: Case) -> dict[str, set[str]]:
    last = case.writes[-1].skill
    with fresh_store(program) as store:
        for write in case.writes:
            store.write(write.skill, write.text, write.sources)
        traced = store.trace(last)
        # A true page counts only if it is found from both ends.
        one_way = {url for url in case.origins - {USER}
                   if last not in store.descendants(url)}
    return {
        OURS: _ends(traced) - one_way,
        "delete the source only": set(),
        "recorded links only":
            _ends([s for s in traced if s["evidence"] == "recorded"]),
        "8-word runs only": _by_session(case, need_run=True),
        "all that the session saw": _by_session(case, need_run=False),
    }
