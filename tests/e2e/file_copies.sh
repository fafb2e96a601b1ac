# shellcheck shell=bash
# Items that are single files, in git and in packs.

# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

export GIT_{AUTHOR,COMMITTER}_NAME=Test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.test
UP=$TMPDIR/up CACHE=$HOME/.claude/plugins/cache/shop/kit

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
	work_in ~/second
	run 0 restore ~/app/CLAUDE.md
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

test_a_file_in_the_place_of_a_skill_is_another_item() {
	mkdir ~/.claude
	echo "@$ROOT/NOTES" >~/.claude/CLAUDE.md
	make_skill "$ROOT/NOTES" "$PURGE"
	run 0 sync
	rm -r "$ROOT/NOTES"
	echo "$ROTATE" >"$ROOT/NOTES"
	run 0 sync
	rm "$ROOT/NOTES"
	make_skill "$ROOT/NOTES" "$PURGE"
	run 0 sync
	expect "$(ask '[.versions[] | select(.skill == "NOTES") | "\(.kind) \(.version)"] |
		reverse | join(", ")' log)" 'skill 1, skill 2, instructions 1, instructions 2, skill 1'
	run 0 verify
}

# usage: use_plugin VERSION LINE
use_plugin() {
	make_skill "$CACHE/$1/skills/triage" "$LABEL"
	mkdir "$CACHE/$1"/{commands,agents}
	echo "$2" >"$CACHE/$1/commands/ship.md"
	printf '%s\n' --- 'name: scout' 'description: Looks.' --- "$TAG" >"$CACHE/$1/agents/scout.md"
	jq -n --arg path "$CACHE/$1" --arg version "$1" \
		'{version: 2, plugins: {"kit@shop": [{scope: "user", installPath: $path, $version}]}}' \
		>~/.claude/plugins/installed_plugins.json
	echo '{"enabledPlugins":{"kit@shop":true}}' >~/.claude/settings.json
	run 0 sync
}

test_a_plugins_files_belong_to_its_pack() {
	local id
	use_plugin 1.0.0 "$PURGE"
	use_plugin 1.1.0 "$PIPE"
	expect "$(ask '.packs[] | [.skills, .files] | map(join(" ")) | join(", ")' packs)" \
		'triage, agents/scout.md commands/ship.md'
	expect "$(changes "$CACHE/1.1.0/agents/scout.md")" checked-out
	run 0 diff kit
	expect_in "$OUT" '1 file changed'
	expect_in "$OUT" '+++ b/commands/ship.md'$'\n'
	run 0 restore kit --yes
	expect "$(cat "$CACHE/1.1.0/commands/ship.md")" "$PURGE"
	id=$(ask .id revoke kit --yes)
	expect "$(find "$CACHE/1.1.0" -type f)" ''
	run 0 revoke --undo "$id" --yes
	expect "$(find "$CACHE/1.1.0" -type f | wc -l)" 3
}

# The profiles, and the store without its mark, stand for an older version. The
# plugin names its revisions, and the extension does not.
test_an_upgrade_that_finds_a_plugins_files_makes_no_revision() {
	local profiles=~/.config/skilltrail/rules/harnesses lens=~/.gemini/extensions/lens
	local files='[.packs[] | "\(.name): \(.files | join(" "))"] | sort | join(", ")'
	mkdir -p "$profiles" "$lens/commands"
	sed -e '/- kind: command$/,/offered:/d' -e '/kind: subagent, path: agents,/d' \
		"$TOP/rules/harnesses/claude-code.yaml" >"$profiles/claude-code.yaml"
	sed '/kind: command, path: commands,/d' "$TOP/rules/harnesses/gemini.yaml" >"$profiles/gemini.yaml"
	make_skill "$lens/skills/focus" "$VACUUM"
	echo 'prompt = "Zoom in."' >"$lens/commands/zoom.toml"
	echo '{"name":"lens"}' >"$lens/gemini-extension.json"
	echo '{"source":"https://git.example/acme/lens"}' >"$lens/.gemini-extension-install.json"
	use_plugin 1.0.0 "$PURGE"
	expect "$(ask "$files" packs)" 'kit: , lens: '
	rm -r "$profiles"
	sqlite3 "$STATE/store.db" "DELETE FROM meta WHERE name = 'files'"
	run 0 sync
	expect "$(changes "$CACHE/1.0.0/commands/ship.md")" found
	expect "$(ask "$files" packs)" 'kit: agents/scout.md commands/ship.md, lens: commands/zoom.toml'
	expect "$(ask '.revisions | length' log --pack kit)" 1
	expect "$(ask '.revisions | length' log --pack lens)" 1
	use_plugin 1.1.0 "$PIPE"
	expect "$(ask '.revisions | length' log --pack kit)" 2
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

test_a_projects_notes_make_no_revision_but_go_with_its_pack() {
	local id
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
	echo Mine. >>~/app/CLAUDE.md
	echo Other >~/app/untracked
	expect "$(ask '[.changes[].warnings[] | .modified.files[], .untracked.files[]] | join(" ")' revoke up)" \
		CLAUDE.md
	id=$(ask .id revoke up --yes)
	expect "$(ls ~/app)" $'README\nuntracked'
	run 0 revoke --undo "$id" --yes
	expect "$(tail -n 1 ~/app/CLAUDE.md)" Mine.
}
