# shellcheck shell=bash
# Items that are single files, in git and in packs.

# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

export GIT_{AUTHOR,COMMITTER}_NAME=Test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.test
UP=$TMPDIR/up

# usage: commit AUTHOR
commit() {
	git -C "$UP" add -A
	git -C "$UP" commit -qm Change --author "$1 <${1,,}@example.test>"
}

# A session in the folder makes it a known project.
work_in() {
	PROJECT=$1 session claude-code "s$((++SESSIONS))"
	PROJECT=$1 prompt Hello.
	run 0 sync
}
SESSIONS=0

clone_project() {
	git init -qb main "$UP"
	echo "$PURGE" >"$UP/CLAUDE.md"
	commit Ann
	echo Text >"$UP/README"
	commit Cy
	git clone -q "$UP" ~/app
	work_in ~/app
}

version_authors() {
	ask_attributed '[.versions[] | .git.author // "-" | split(" ")[0]] | reverse | join(" ")' log "$1"
}

test_a_pull_names_its_commit_and_a_project_is_no_pack() {
	clone_project
	echo "$ROTATE" >>"$UP/CLAUDE.md"
	commit Bob
	git -C ~/app pull -q
	run 0 sync
	expect "$(version_authors ~/app/CLAUDE.md)" 'Ann Bob'
	expect "$(ask '[.lines[].git.author | split(" ")[0]] | join(" ")' blame ~/app/CLAUDE.md)" 'Ann Bob'
	git -C ~/app checkout -q HEAD~
	run 0 sync
	expect "$(changes ~/app/CLAUDE.md)" 'found modified checked-out'
	git -C ~/app checkout -q main
	run 0 sync
	rm "$UP/CLAUDE.md"
	commit Di
	git -C ~/app pull -q
	run 0 sync
	expect "$(ask '.versions[0] | "\(.change) \(.git.author)"' log ~/app/CLAUDE.md)" \
		'removed Di <di@example.test>'
	expect "$(ask '.packs | length' packs)" 0
}

test_worktrees_and_clones_hold_copies_of_one_file() {
	clone_project
	git -C ~/app worktree add -q ~/topic
	git clone -q "$UP" ~/second
	work_in ~/topic
	work_in ~/second
	expect "$(changes ~/topic/CLAUDE.md), $(changes ~/second/CLAUDE.md)" 'checked-out, checked-out'
	git -C ~/app worktree remove ~/topic
	run 0 sync
	expect "$(changes ~/topic/CLAUDE.md)" 'checked-out put-away'
	run 0 revoke ~/app/CLAUDE.md --yes
	expect "$(cat ~/app/CLAUDE.md ~/second/CLAUDE.md | xargs)" "$PURGE $PURGE"
}

test_equal_files_of_unrelated_projects_are_no_moves() {
	mkdir ~/one ~/two
	echo "$PURGE" >~/one/CLAUDE.md
	work_in ~/one
	work_in ~/two
	cp ~/one/CLAUDE.md ~/two
	rm ~/one/CLAUDE.md
	run 0 sync
	expect "$(changes ~/one/CLAUDE.md), $(changes ~/two/CLAUDE.md)" 'found removed, created'
}

test_a_small_file_is_no_rename_of_its_equal() {
	clone_project
	mkdir -p ~/app/.claude/commands
	echo 'Run the tests.' >~/app/.claude/commands/a.md
	run 0 sync
	echo 'Run the tests.' >~/app/.claude/commands/b.md
	rm ~/app/.claude/commands/a.md
	run 0 sync
	expect "$(changes b.md)" created
}

test_a_file_that_becomes_a_skill_is_another_item() {
	mkdir -p ~/.claude/commands ~/.claude/skills/ship
	printf '%s\n' "$PURGE" "$ROTATE" "$LABEL" >~/.claude/commands/ship.md
	run 0 sync
	mv ~/.claude/commands/ship.md ~/.claude/skills/ship/SKILL.md
	run 0 sync
	expect "$(changes ~/.claude/commands/ship.md), $(changes ~/.claude/skills/ship)" 'found removed, created'
}

test_a_repository_of_commands_is_a_pack() {
	git init -qb main "$UP"
	echo "$PURGE" >"$UP/ship.md"
	commit Ann
	git clone -q "$UP" ~/.claude/commands/kit
	run 0 sync
	expect "$(ask '.packs[] | "\(.files[0]) \(.modified | length)"' packs)" 'ship.md 0'
	echo "$ROTATE" >>~/.claude/commands/kit/ship.md
	run 0 sync
	expect "$(ask '.packs[].modified[]' packs)" ship.md
	run 0 restore --pack up --yes
	expect "$(cat ~/.claude/commands/kit/ship.md)" "$PURGE"
}

test_a_projects_notes_make_no_revision_of_its_pack() {
	clone_project
	make_skill "$UP/.claude/skills/demo" "$TAG"
	commit Ann
	git -C ~/app pull -q
	run 0 sync
	echo "$ROTATE" >>"$UP/CLAUDE.md"
	commit Bob
	git -C ~/app pull -q
	run 0 sync
	expect "$(ask '.revisions | length' log --pack up)" 1
}
