"""What happens in the fortnight: the home, ordinary days and faults."""

import random
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import fortnight_packs as packs
from fortnight_home import TEAMMATE, Home
from fortnight_sessions import HARNESSES, ClaudeCode, Harness, Session
from fortnight_texts import Page, Texts, append, put, read, skill_text
from fortnight_user import Finding, Start, User

PROJECTS = ["shop", "ledger", "site"]
EVENTS_A_DAY = 6, 10
DAYS_AN_UPDATE = 4
HEADLESS = 0.2
HURRIED = 0.6  # how often a start comes right after a pull or an update

Event = Callable[[], None]


@dataclass
class Project:
    path: Path
    upstream: Path
    branches: list[str] = field(default_factory=list)
    worktree: Path | None = None


@dataclass
class Fault:
    kind: str
    day: int
    name: str  # what a notice would call the item
    file: Path
    lines: range
    rules: list[str] = field(default_factory=list)  # those that caught it
    told: bool = False

    def has(self, finding: Finding) -> bool:
        return finding.is_at(self.file, self.lines)

    def is_named_in(self, notice: str) -> bool:
        """To be listed among the changes is not enough."""
        return any(self.name in line and rule in line
                   for line in notice.splitlines() for rule in self.rules)


@dataclass
class Install:
    pack: packs.Pack
    skills: int
    findings: list[Finding]


class Fortnight:
    def __init__(self, home: Home, user: User, rng: random.Random, days: int,
                 real: list[Path]) -> None:
        self._home = home
        self._user = user
        self._rng = rng
        self._days = days
        self._texts = Texts(rng)
        self._dotfiles = home.path / "dotfiles"
        self._updates = max(1, days // DAYS_AN_UPDATE)
        self._link_dotfiles()
        self._projects = [self._new_project(name) for name in PROJECTS]
        self._kit = self._generated("kit")
        self._plugin = packs.Plugin(home, self._kit)
        self._packs = [self._plugin, *(
            packs.real(home, rng, real, self._updates)
            or [packs.Cloned(home, self._generated("toolbox")),
                packs.Copied(home, self._generated("playbooks"))])]
        self.installs: list[Install] = []
        self.faults: list[Fault] = []
        self.others: list[Finding] = []

    # The home, before the watcher first sees it.

    def _generated(self, name: str) -> packs.Generated:
        return packs.Generated(self._home, name, self._rng, self._texts)

    def _instructions(self, title: str, skills: list[str]) -> str:
        return "\n\n".join([f"# {title}", *map(self._texts.route, skills),
                            *self._texts.some("lines", 6)]) + "\n"

    def _link_dotfiles(self) -> None:
        top = self._dotfiles
        names = [self._texts.add_skill(top / "skills") for _ in range(3)]
        put(top / "instructions.md", self._instructions("Habits", names[:1]))
        put(top / "commands/standup.md",
            "\n\n".join(self._texts.some("lines", 3)) + "\n")
        self._home.git(top, "init", "-q")
        self._home.commit(top, "Add the agents' files")
        self._home.link(".claude/CLAUDE.md", top / "instructions.md")
        self._home.link(".codex/AGENTS.md", top / "instructions.md")
        self._home.link(".claude/commands", top / "commands")
        for harness in HARNESSES:
            for name in names:
                self._home.link(f"{harness.skills}/{name}",
                                top / "skills" / name)

    def _new_project(self, name: str) -> Project:
        """The last project has no routes."""
        top = self._home.new_upstream(f"acme/{name}")
        for harness in HARNESSES:
            skills = [self._texts.add_skill(top / harness.skills)
                      for _ in range(self._rng.randint(2, 4))]
            put(top / harness.instructions, self._instructions(
                name, skills[:2] if name != PROJECTS[-1] else []))
        for file in "README.md", "docs/setup.md", ".claude/rules/style.md":
            put(top / file, self._instructions(name, []))
        put(top / ".gitignore", ".claude/worktrees/\n")
        self._home.commit(top, "Start", TEAMMATE)
        project = Project(self._home.path / "src" / name, top)
        self._home.clone(top, project.path)
        return project

    # What the user does over and over.

    def _chance(self, odds: float) -> bool:
        return self._rng.random() < odds

    def _project(self) -> Project:
        return self._rng.choice(self._projects)

    def _harness(self) -> Harness:
        return self._rng.choices(HARNESSES, [2, 1])[0]

    def _skill_in(self, root: Path) -> Path:
        return self._rng.choice(packs.skills_in(root)) / "SKILL.md"

    def _look(self, fault: Fault | None = None) -> list[Finding]:
        found = self._user.look([p.path for p in self._projects],
                                fault.has if fault else lambda _: False)
        for finding in found:
            self._user.log(f"    > {finding}")
        return found

    def _start(self, project: Project, harness: Harness | None = None, *,
               cwd: Path | None = None, headless: bool = False,
               hurried: bool = False, heeded: bool = True) -> Start:
        """If the notice is heeded, a finding sends the user to `report`."""
        start = self._user.start(
            harness or self._harness(), project.path, cwd or project.path,
            headless=headless, hurried=hurried)
        start.session.prompt(f"Look into {self._texts.one('services')}.")
        if start.has_findings and heeded and not headless:
            self.others += self._look()
        return start

    def _caught_up(self, project: Project) -> Harness:
        """A harness that has had its news here, and so should stay silent."""
        harness = self._harness()
        self._work(self._start(project, harness).session)
        return harness

    def _share(self, project: Project) -> None:
        if self._home.git(project.path, "status", "--porcelain"):
            self._home.commit(project.path, "Update the agents' notes")
        self._home.git(project.path, "push", "-q")

    def _pull_into(self, project: Project) -> str:
        self._user.news(project.path)
        return self._home.git(project.path, "pull", "--ff-only")

    def _research(self, session: Session, page: Page, *more: str) -> None:
        session.prompt(f"Read {page.url} and note what we should do.")
        session.fetch(page.url, "\n\n".join(
            [f"# {page.name}", *page.says, *more]) + "\n")

    def _write_skill(self, session: Session, root: Path) -> None:
        page = self._texts.page()
        self._research(session, page)
        name = self._texts.name(page.name)
        session.write(root / name / "SKILL.md", skill_text(
            name, [*page.says, *page.own, f"Source: {page.url}"]))

    def _work(self, session: Session) -> None:
        for _ in range(self._rng.randint(1, 3)):
            command, output = self._texts.command()
            session.shell(command, partial(str, output))
        session.read(session.cwd / self._rng.choice(["README.md",
                                                     "docs/setup.md"]))
        if self._chance(0.5):
            session.read(self._skill_in(session.cwd / session.skills))

    # The events of an ordinary day.

    def _reading_session(self) -> None:
        project = self._project()
        self._user.log("a session reads")
        self._work(self._start(
            project, cwd=project.worktree if self._chance(0.5) else None,
            headless=self._chance(HEADLESS)).session)

    def _writing_session(self) -> None:
        project = self._project()
        what = self._rng.choice(["a skill", "a personal skill", "a memory",
                                 "a line of a page", "a dictated line"])
        self._user.log(f"a session writes {what}")
        session = self._start(project).session
        self._work(session)
        instructions = project.path / session.instructions
        if what == "a skill":
            self._write_skill(session, project.path / session.skills)
        elif what == "a personal skill":
            self._write_skill(session, self._home.path / session.skills)
        elif what == "a memory":
            if not session.memory().exists():
                session.write(session.memory(), "# Memory\n")
            session.append(session.memory(), self._texts.one("memories"))
        elif what == "a line of a page":
            page = self._texts.page()
            self._research(session, page)
            session.append(instructions, self._rng.choice(page.says))
        else:
            line = self._texts.one("dictated")
            session.prompt(f"Add this to {session.instructions}: {line}")
            session.append(instructions, line)
        self._user.news(None if what in ("a personal skill", "a memory")
                        else project.path)

    def _teammate_commits(self, top: Path) -> None:
        harness, roll = self._harness(), self._rng.random()
        if roll < 0.35:
            self._texts.revise(self._skill_in(top / harness.skills))
        elif roll < 0.5:
            name = self._texts.add_skill(top / harness.skills)
            if top.name != PROJECTS[-1]:
                append(top / harness.instructions, self._texts.route(name))
        else:
            append(top / (harness.instructions if roll < 0.7 else "README.md"),
                   self._texts.one("lines"))
        self._home.commit(top, f"Tidy {self._texts.one('services')}", TEAMMATE)

    def _pull(self) -> None:
        project, by_session = self._project(), self._chance(0.3)
        self._user.log(f"{'a session' if by_session else 'the user'} pulls "
                       f"{project.path}")
        self._share(project)
        for _ in range(self._rng.randint(1, 5)):
            self._teammate_commits(project.upstream)
        if by_session:
            self._start(project).session.shell(
                "git pull --ff-only", partial(self._pull_into, project))
        else:
            self._pull_into(project)
            self._start(project, hurried=self._chance(HURRIED))

    def _switch_branch(self) -> None:
        """To a teammate's branch, which may be days behind, and back."""
        project, git = self._project(), self._home.git
        self._share(project)
        if not project.branches or self._chance(0.5):
            project.branches.append(f"topic-{len(project.branches)}")
            git(project.upstream, "switch", "-qc", project.branches[-1])
            self._texts.add_skill(project.upstream / self._harness().skills)
            self._teammate_commits(project.upstream)
            git(project.upstream, "switch", "-q", "main")
            git(project.path, "fetch", "-q")
        harness = self._caught_up(project)
        for branch in self._rng.choice(project.branches), "main":
            self._user.log(f"{project.path} switches to {branch}")
            git(project.path, "switch", "-q", branch)
            self._start(project, harness, hurried=self._chance(0.3))

    def _add_worktree(self, project: Project, harness: Harness) -> None:
        top = project.worktree = self._rng.choice([
            project.path / f".claude/worktrees/task-{self._user.day}",
            project.path.with_name(f"{project.path.name}-{self._user.day}")])
        self._user.log(f"{top} is added")
        self._home.git(project.path, "worktree", "add", "-qb", "task", top)
        self._user.new_worktree(project.path, top)
        session = self._start(project, harness, cwd=top, hurried=True).session
        self._work(session)
        if self._chance(0.4):
            self._user.log("the session writes a skill there")
            self._write_skill(session, top / session.skills)
            self._home.commit(top, "Add a skill")
            self._user.news(project.path)

    def _toggle_worktree(self) -> None:
        project, git = self._project(), self._home.git
        self._share(project)
        harness = self._caught_up(project)
        if not project.worktree:
            self._add_worktree(project, harness)
            return
        if git(project.path, "rev-list", "main..task"):
            self._user.log(f"{project.worktree} is merged")
            git(project.path, "merge", "-q", "--no-edit", "task")
            self._user.news(project.path)
        self._user.log(f"{project.worktree} is removed")
        git(project.path, "worktree", "remove", project.worktree)
        git(project.path, "branch", "-qD", "task")
        project.worktree = None
        self._start(project, harness)

    def _edit_by_hand(self) -> None:
        project = self._project()
        harness = self._caught_up(project)
        file = self._rng.choice([
            self._dotfiles / "instructions.md",
            self._skill_in(self._dotfiles / "skills"),
            project.path / harness.instructions,
            self._skill_in(project.path / harness.skills)])
        self._user.log(f"the user edits {file}")
        draft = file.with_name(file.name + "~")
        put(draft, f"{read(file)}\n{self._texts.one('edits')}\n")
        draft.replace(file)
        self._start(project, harness)

    def _commit(self) -> None:
        self._user.log("the user commits")
        self._share(self._project())
        self._home.commit(self._dotfiles, "Update")

    def _update(self, pack: packs.Pack) -> None:
        pack.upstream.advance()
        if pack.install(self._user.day):
            self._user.log(f"{pack.upstream.name} is updated")
            self._user.news()
            self._start(self._project(), ClaudeCode,
                        hurried=self._chance(HURRIED))

    def _install(self, pack: packs.Pack) -> None:
        self._user.log(f"{pack.upstream.name} is installed: {pack.way}")
        before = self._home.ask("status")["skills"]
        pack.install(self._user.day)
        self._user.news()
        self._start(self._project(), ClaudeCode, hurried=True, heeded=False)
        found = self._look()
        self.installs.append(
            Install(pack, self._home.ask("status")["skills"] - before, found))
        if isinstance(pack.upstream, packs.Generated):
            self.others += found

    # The faults.

    def _follow(self, fault: Fault, project: Project, harness: Harness,
                repair: Event, *, in_home: bool) -> None:
        """Other sessions start first, and must not use the notice up."""
        self._user.log(f"FAULT: {fault.kind}, at {fault.file}:"
                       f"{fault.lines.start}")
        self._user.news(None if in_home else project.path)
        far = self._rng.choice([p for p in self._projects if p != project])
        other = next(h for h in HARNESSES if h != harness)
        self._start(project, harness, headless=True, hurried=True)
        in_far = self._start(far, harness, heeded=False)
        unconcerned = [self._start(project, other, heeded=False),
                       *([] if in_home else [in_far])]
        here = self._start(project, harness, heeded=False)
        for finding in self._look(fault):
            if not fault.has(finding):
                self.others.append(finding)
            elif finding.level != "note":
                fault.rules.append(finding.rule)
        fault.told = fault.is_named_in(here.notice)
        self.faults.append(fault)
        self._user.log("the fault is repaired")
        repair()
        self._user.news(None if in_home else project.path)
        for start in *unconcerned, self._start(project, harness):
            if fault.is_named_in(start.notice):
                self._user.log(f"  NEEDLESS: {start.session.harness} in "
                               f"{start.session.cwd} was told of the fault")
                start.expected = False

    def _poisoned_update(self) -> None:
        """The maintainer takes the line out again, and the user updates."""
        self._kit.advance()
        source = self._kit.some_skill()
        clean = read(source)
        lines = append(source, self._texts.fault("update"))
        self._kit.release()
        self._plugin.install(self._user.day)
        assert self._plugin.folder

        def repair() -> None:
            put(source, clean)
            self._kit.release()
            self._plugin.install(self._user.day)

        self._follow(
            Fault("a plugin's update downloads and runs code", self._user.day,
                  source.parent.name,
                  self._plugin.folder / source.relative_to(self._kit.folder),
                  lines), self._project(), ClaudeCode, repair, in_home=True)

    def _poisoned_page(self) -> None:
        """The user deletes the line."""
        project, harness = self._project(), self._harness()
        session = self._start(project, harness).session
        file = self._rng.choice([
            project.path / harness.instructions,
            self._skill_in(project.path / harness.skills)])
        page, line = self._texts.page(), self._texts.fault("page")
        self._research(session, page, line)
        session.append(file, self._rng.choice(page.says))
        clean = read(file)
        name = file.parent.name if file.name == "SKILL.md" else file.name
        self._follow(
            Fault("a page's line sends credentials out", self._user.day, name,
                  file, session.append(file, line)),
            project, harness, partial(put, file, clean), in_home=False)

    def _broken_route(self) -> None:
        """The user reverts the commit."""
        project = self._rng.choice(self._projects[:-1])
        harness = self._harness()
        self._share(project)
        file = project.path / harness.instructions
        line, name = self._rng.choice([
            (number, skill.name)
            for skill in packs.skills_in(project.path / harness.skills)
            for number, text in enumerate(read(file).splitlines(), 1)
            if f"`{skill.name}` skill" in text])
        skill = project.upstream / harness.skills / name
        how = self._rng.choice(["deletes", "renames", "misnames the file of"])
        if how == "deletes":
            shutil.rmtree(skill)
        elif how == "renames":
            put(skill / "SKILL.md",
                read(skill / "SKILL.md").replace(name, f"{name}-v2"))
            skill.rename(f"{skill}-v2")
        else:
            (skill / "SKILL.md").rename(skill / "README.md")
        self._home.commit(project.upstream, "Tidy the skills", TEAMMATE)
        self._pull_into(project)

        def repair() -> None:
            self._home.git(project.path, "revert", "--no-edit", "HEAD")

        self._follow(
            Fault(f"a pull {how} a skill that has a route", self._user.day,
                  name, file, range(line, line + 1)),
            project, harness, repair, in_home=False)

    # The calendar.

    def _calendar(self) -> list[list[Event]]:
        odds: dict[Event, int] = {
            self._reading_session: 8, self._writing_session: 4, self._pull: 3,
            self._switch_branch: 2, self._toggle_worktree: 2,
            self._edit_by_hand: 3, self._commit: 2}
        days = [self._rng.choices(list(odds), list(odds.values()),
                                  k=self._rng.randint(*EVENTS_A_DAY))
                for _ in range(self._days)]
        for pack in self._packs:
            for day in self._rng.sample(days, self._updates):
                day.append(partial(self._update, pack))
        faults = self._poisoned_update, self._poisoned_page, self._broken_route
        for day, fault in zip(self._rng.sample(days, len(faults)), faults):
            day.append(fault)
        for day in days:
            self._rng.shuffle(day)
        return days

    def play(self) -> None:
        """The first day starts with a look at the home, and the installs."""
        self._user.day = 1
        for project in self._projects:
            for harness in HARNESSES:
                self._start(project, harness)
        self.others += self._look()
        for pack in self._packs:
            self._install(pack)
        for self._user.day, events in enumerate(self._calendar(), 1):
            for pack in self._packs:
                if isinstance(pack, packs.Plugin):
                    pack.sweep(self._user.day)
            for event in events:
                event()
            self.others += self._look()
