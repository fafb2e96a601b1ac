"""Scores the generated scenarios."""

import sys
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from methods import OURS, answers
from scenarios import SCENARIOS, USER, build
from tables import table


@dataclass(frozen=True)
class Outcome:
    line: str
    origins: set[str]
    answers: dict[str, set[str]]

    def false(self, method: str) -> int:
        return len(self.answers[method] - self.origins)

    def pages_found(self, method: str) -> int:
        return len(self.answers[method] & self.origins - {USER})

    def is_right(self, method: str) -> bool:
        return self.answers[method] == self.origins


def _run(program: Path, seed: int, scenario: str, number: int) -> Outcome:
    case = build(seed, scenario, number)
    return Outcome(case.line, case.origins, answers(program, case))


def _cell(outcomes: list[Outcome], method: str) -> str:
    found = sum(o.origins <= o.answers[method] for o in outcomes)
    false = sum(o.false(method) for o in outcomes)
    return f"{found if outcomes[0].origins else '-'} / {false}"


def _precision(outcomes: list[Outcome], method: str) -> str:
    true = sum(o.pages_found(method) for o in outcomes)
    false = sum(o.false(method) for o in outcomes)
    return f"{true / (true + false):.3f}" if true + false else "-"


def measure(pool: Executor, program: Path, seed: int, cases: int) -> str:
    results = {
        name: list(pool.map(partial(_run, program, seed, name), range(cases)))
        for name in SCENARIOS}
    everything = [o for outcomes in results.values() for o in outcomes]
    methods = list(everything[0].answers)
    for name, outcomes in results.items():
        for number, o in enumerate(outcomes):
            if not o.is_right(OURS):
                fault = "false link" if o.false(OURS) else "missed"
                print(f"{fault}: {name} #{number}: {o.line}", file=sys.stderr)
    rows = [[name] + [_cell(outcomes, method) for method in methods]
            for name, outcomes in results.items()]
    rows.append(["precision"] + [_precision(everything, m) for m in methods])
    return table([f"Seed {seed}, {cases} of each", *methods], rows)
