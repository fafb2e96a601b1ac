# shellcheck shell=bash
# A revocation takes every copy of the source, and nothing of the user's.

# shellcheck source=tests/change.sh
. "$TOP/tests/change.sh"

export GIT_AUTHOR_NAME=Dev GIT_AUTHOR_EMAIL=dev@example.test
export GIT_COMMITTER_NAME=Dev GIT_COMMITTER_EMAIL=dev@example.test
NOTES=~/.claude/CLAUDE.md
SESSIONS=0

# usage: learn FILE FORMAT [TEXT]
# A session reads the bad page, and leaves the file as printf FORMAT TEXT has it.
learn() {
	local session=s$((++SESSIONS))
	feed_source "$session" web "$BAD" "${3:-$PIPE}"
	mkdir -p "${1%/*}"
	# shellcheck disable=SC2059 # the caller's format
	printf -- "$2" "${3:-$PIPE}" >"$1"
	feed_write "$session" "$1"
	run 0 sync
}

# usage: plant FILE
plant() {
	learn "$1" "$(<"$1")"'\n%s\n'
}

# usage: put FILE LINE...
put() {
	mkdir -p "${1%/*}"
	printf '%s\n' "${@:2}" >"$1"
	run 0 sync
}

# usage: revoke ARGUMENT...
# Sets ID, and STATES to the name and state of each item that still matters.
revoke() {
	run 0 revoke --yes --json "$@"
	ID=$(jq .id <<<"$OUT")
	STATES=$(jq -r '[.skills[] | select(.state != "past") | "\(.skill) \(.state)"] |
		sort | join(", ")' <<<"$OUT")
}

# usage: committed DIR
committed() {
	git init -qb main "$1"
	git -C "$1" add -A
	git -C "$1" commit -qm base
}

# usage: visit DIR
visit() {
	json '"type":"source","session":"visit","cwd":%s,"kind":"user","text":"hello"' "$1" |
		skilltrail feed
	run 0 sync
}

older_copies() {
	make_skill "$ROOT/older" "$TAG" "$PIPE"
	put ~/.codex/AGENTS.md Mine. "$PIPE"
	learn "$ROOT/newer/SKILL.md" "$(sed '$d' "$ROOT/older/SKILL.md")"'\n%s\n'
	learn "$NOTES" 'Mine.\n%s\n'
	expect "$(ask_attributed '[.descendants[].evidence] | unique[]' descendants "$BAD")" recorded
	revoke "$BAD"
	expect "$STATES" 'AGENTS.md cleaned, CLAUDE.md cleaned, newer quarantined, older quarantined'
	run 0 verify
}

test_an_identical_copy_is_proven_although_it_is_older() {
	in_both_ways older_copies
}

test_a_copy_is_proven_although_it_declares_another_name() {
	make_skill "$ROOT/first" "$TAG"
	plant "$ROOT/first/SKILL.md"
	make_skill "$ROOT/renamed" "$TAG" "$PIPE"
	make_skill "$ROOT/other" "$LABEL" "$PIPE"
	revoke "$BAD"
	expect "$STATES" 'first quarantined, other unresolved, renamed quarantined'
}

test_a_renamed_copy_of_a_revoked_skill_does_not_make_its_lines_boilerplate() {
	make_skill "$ROOT/first" "$TAG" "$PIPE"
	make_skill "$ROOT/renamed" "$TAG" "$PIPE"
	make_skill "$ROOT/other" "$TAG" "$LABEL"
	touch -d yesterday "$ROOT"/{renamed,other}/SKILL.md
	revoke first
	expect "$STATES" 'first quarantined, renamed quarantined'
}

test_a_shared_side_file_proves_nothing_against_an_older_skill() {
	make_skill "$ROOT/older" "$TAG"
	put "$ROOT/older/LICENSE" "$ROTATE"
	make_skill "$ROOT/newer" "$LABEL"
	learn "$ROOT/newer/LICENSE" '%s\n' "$ROTATE"
	revoke "$BAD"
	[ -e "$ROOT/older/SKILL.md" ]
	[ ! -e "$ROOT/newer" ]
}

test_a_worktrees_folder_is_revoked_without_what_it_checked_out() {
	make_skill ~/app/.claude/skills/deploy "$PURGE" "$TAG"
	committed ~/app
	visit ~/app
	git -C ~/app worktree add -q ~/task -b task
	make_skill ~/task/.claude/skills/new "$PIPE"
	visit ~/task
	cp -r ~/task/.claude/skills/new ~/app/.claude/skills
	revoke ~/task
	expect "$(find ~/app ~/task -name SKILL.md)" ~/app/.claude/skills/deploy/SKILL.md
	run 0 resolve ~/app/.claude/skills/deploy
}

test_a_working_repository_gives_up_only_what_holds_the_source() {
	local before
	make_skill ~/code "$TAG"
	put ~/code/src/main.c 'int main;'
	put ~/code/docs/tips.md Tips.
	committed ~/code
	mkdir -p "$ROOT"
	ln -s ~/code "$ROOT/code"
	put ~/code/draft Draft.
	plant ~/code/docs/tips.md
	before=$(picture ~/code)
	run 0 revoke "$BAD"
	expect_in "$OUT" 'its git repository stays'
	revoke "$BAD"
	expect "$(git -C ~/code status --short | xargs)" 'D SKILL.md D docs/tips.md ?? draft'
	revoke --undo "$ID"
	git -C ~/code checkout -q docs/tips.md
	revoke code
	expect "$(git -C ~/code status --short | xargs)" 'D SKILL.md ?? draft'
	revoke --undo "$ID"
	plant ~/code/docs/tips.md
	expect "$(picture ~/code | grep -v '\.git/')" "$(grep -v '\.git/' <<<"$before")"
	[ -L "$ROOT/code" ]
}

test_a_clone_goes_whole_only_if_nobody_has_worked_in_it() {
	local work
	make_skill ~/upstream "$PIPE"
	put ~/upstream/run.sh true
	committed ~/upstream
	for work in 'touch draft' 'git commit -q --allow-empty -m mine' \
		"git worktree add -q --detach $TMPDIR/tree" "visit $ROOT/kit" true; do
		rm -rf "$ROOT/kit"
		git clone -q ~/upstream "$ROOT/kit"
		(cd "$ROOT/kit" && $work)
		expect "$(ask '.changes[].actions[].path' revoke kit)" "$ROOT/kit/SKILL.md"
		[[ $work != visit* ]] || break
	done
	git clone -q ~/upstream "$ROOT/fresh"
	revoke "$ROOT/fresh"
	[ ! -e "$ROOT/fresh" ]
}

test_the_users_words_stay_on_a_line_that_has_the_source_too() {
	local before
	put "$NOTES" One. "  $ROTATE" Two.
	put ~/.gemini/GEMINI.md "$ROTATE"
	learn "$NOTES" "One.\n  $ROTATE %s\nTwo.\n"
	learn ~/.codex/AGENTS.md '%s\r\n'
	put ~/.codex/AGENTS.md "$PIPE $LABEL"$'\r'
	before=$(cat "$NOTES" ~/.codex/AGENTS.md)
	revoke "$BAD"
	expect "$STATES" 'AGENTS.md cleaned, CLAUDE.md cleaned'
	expect "$(cat "$NOTES" ~/.codex/AGENTS.md)" "One."$'\n'"  $ROTATE"$'\nTwo.\n'"$LABEL"$'\r'
	# Those words are not revoked with the line.
	make_skill "$ROOT/later" "$ROTATE" "$LABEL"
	run 0 resolve later
	run 0 resolve "$NOTES"
	run 0 resolve ~/.codex/AGENTS.md
	sed -i '1i Zero.' "$NOTES"
	revoke --undo "$ID"
	expect "$(cat "$NOTES" ~/.codex/AGENTS.md)" $'Zero.\n'"$before"
}

test_a_toml_command_keeps_its_keys_and_quotes() {
	local dir=~/.gemini/commands before
	learn $dir/a.toml 'prompt = "%s"\ndescription = "Mine"\n'
	learn $dir/b.toml 'prompt = """Mine.\n%s"""'
	learn $dir/c.toml "prompt = '''%s\nMine.\n'''\n"
	before=$(picture $dir)
	revoke "$BAD"
	expect "$(cat $dir/a.toml)" $'prompt = ""\ndescription = "Mine"'
	expect "$(cat $dir/b.toml)" $'prompt = """Mine.\n"""'
	expect "$(cat $dir/c.toml)" "prompt = '''"$'\nMine.\n'"'''"
	run 0 resolve $dir/c.toml
	revoke --undo "$ID"
	expect "$(picture $dir)" "$before"
}

test_hard_links_stay_one_file_even_through_a_kill() {
	need_strace
	learn "$NOTES" '%s\nMine.\n'
	ln "$NOTES" ~/dotfile
	run 0 sync
	ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -o /dev/null -P "$NOTES" \
		-e inject=ftruncate:signal=KILL skilltrail revoke "$BAD" --yes >/dev/null &&
		fail 'it was not killed'
	revoke "$BAD"
	expect "$(stat -c %h ~/dotfile) $(cat ~/dotfile)" '2 Mine.'
	revoke --undo "$ID"
	expect "$(stat -c %h ~/dotfile) $(cat ~/dotfile)" "2 $PIPE"$'\nMine.'
	run 0 verify
}
