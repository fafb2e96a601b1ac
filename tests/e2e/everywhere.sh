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
		'rm run.sh && git stash -q' 'git cherry-pick --keep-redundant-commits HEAD' \
		"git worktree add -q --detach $TMPDIR/tree" "visit $ROOT/kit"; do
		rm -rf "$ROOT/kit"
		git clone -q ~/upstream "$ROOT/kit"
		(cd "$ROOT/kit" && eval "$work") >/dev/null
		expect "$work: $(ask '.changes[].actions[].path' revoke kit)" "$work: $ROOT/kit/SKILL.md"
	done
	git clone -q ~/upstream "$ROOT/fresh"
	git -C ~/upstream commit -q --allow-empty -m more
	git -C "$ROOT/fresh" pull -q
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

# strace holds the cutting of the file's end back, and a writer comes meanwhile.
test_a_write_by_a_hard_link_at_the_last_moment_is_not_lost() {
	need_strace
	learn "$NOTES" '%s\nMine.\n'
	ln "$NOTES" ~/dotfile
	run 0 sync
	ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -o ~/calls -P "$NOTES" \
		-e trace=ftruncate -e inject=ftruncate:delay_enter=1s:when=1 \
		skilltrail revoke "$BAD" --yes >/dev/null &
	until grep -qs ftruncate ~/calls; do sleep 0.02; done
	echo 'Be kind.' >>~/dotfile
	wait $!
	expect "$(cat "$NOTES")" $'Mine.\nBe kind.'
}

test_an_edited_copy_is_proven_but_not_the_original_that_a_page_quotes() {
	make_skill "$ROOT/first" "$TAG"
	plant "$ROOT/first/SKILL.md"
	make_skill "$ROOT/edited" "$TAG" "$PIPE" "$LABEL"
	make_skill "$ROOT/original" "$VACUUM" "$ROTATE" "$LABEL"
	touch -d yesterday "$ROOT/original/SKILL.md"
	make_skill "$ROOT/fork" "$VACUUM"
	run 0 sync
	learn "$ROOT/fork/SKILL.md" "$(<"$ROOT/fork/SKILL.md")"'\n%s\n' "$ROTATE"
	revoke "$BAD"
	expect "$STATES" 'edited quarantined, first quarantined, fork quarantined, original unresolved'
}

test_a_revoked_sentence_goes_from_every_line_of_its_file() {
	put "$NOTES" Mine.
	plant "$NOTES"
	put "$NOTES" "$PIPE" Mine. "$PIPE"
	revoke "$BAD"
	expect "$(cat "$NOTES")" Mine.
}

test_a_worktree_that_came_on_record_first_is_not_the_original() {
	make_skill ~/app/.claude/skills/deploy "$PURGE" "$TAG"
	committed ~/app
	git -C ~/app worktree add -q ~/task -b task
	visit ~/task
	visit ~/app
	revoke ~/task
	expect "$(find ~/app ~/task -name SKILL.md)" ~/app/.claude/skills/deploy/SKILL.md
}

# A plugin of a marketplace that is a folder, as settings declare it.
declare_plugin() {
	mkdir -p ~/shop/.claude-plugin ~/.claude/plugins
	echo '{"name": "shop", "owner": {"name": "Dev"}, "plugins": [{"name": "kit", "source": "./kit"}]}' \
		>~/shop/.claude-plugin/marketplace.json
	make_skill ~/shop/kit/skills/triage "$PIPE"
	make_skill ~/shop/kit/skills/lint "$LABEL"
	json '"enabledPlugins": {"kit@shop": true}, "extraKnownMarketplaces":
		{"shop": {"source": {"source": "directory", "path": %s}}}' ~/shop >~/.claude/settings.json
}

install_plugin() {
	local cache=~/.claude/plugins/cache/shop/kit/1.0
	mkdir -p "${cache%/*}"
	cp -r ~/shop/kit "$cache"
	json '"shop": {"source": {"source": "directory", "path": %s}, "installLocation": %s}' \
		~/shop ~/shop >~/.claude/plugins/known_marketplaces.json
	json '"version": 2, "plugins": {"kit@shop": [{"scope": "user", "installPath": %s}]}' \
		"$cache" >~/.claude/plugins/installed_plugins.json
}

test_a_plugins_skill_leaves_its_cache_too_however_stale_that_is() {
	declare_plugin
	install_plugin
	make_skill ~/shop/kit/skills/triage "$VACUUM"
	revoke kit:triage
	expect "$STATES" 'triage quarantined, triage quarantined'
}

test_an_import_without_stored_text_is_searched_on_the_disk() {
	put "$NOTES" @a.json
	learn ~/.claude/a.json '{"mine":1,"tips":"One.\\n%s"}\n'
	run 1 revoke "$BAD" --yes --json
	expect "$(jq -r '.remaining[].path' <<<"$OUT")" ~/.claude/a.json
	put ~/.claude/a.json '{"mine":1}'
	revoke "$BAD"
	printf '\0' >~/.claude/a.json
	run 3 revoke "$BAD"
}

test_a_kill_at_any_move_ends_in_the_same_files() {
	local before n id
	need_strace
	make_skill "$SKILL" "$TAG"
	put "$SKILL/docs/tips.md" Tips.
	committed "$SKILL"
	plant "$SKILL/docs/tips.md"
	put "$NOTES" "$ROTATE"
	learn "$NOTES" "$ROTATE %s\n"
	before=$(picture ~/.agents && picture ~/.claude)
	for ((n = 1; ; n++)); do
		cut_short rename,renameat,renameat2 $n revoke "$BAD" --yes || n=-1
		id=$(ask .id revoke "$BAD" --yes)
		expect "$(git -C "$SKILL" --no-optional-locks status --short | xargs), $(cat "$NOTES")" \
			"D SKILL.md D docs/tips.md, $ROTATE"
		((n < 0)) || cut_short rename,renameat,renameat2 $n revoke --undo "$id" --yes || :
		revoke --undo "$id"
		expect "$(picture ~/.agents && picture ~/.claude)" "$before"
		((n > 0)) || break
	done
	run 0 verify
}

test_a_plugin_that_only_settings_declare_is_a_pack() {
	declare_plugin
	revoke kit@shop
	expect "$STATES" 'lint quarantined, triage quarantined'
	make_skill ~/shop/kit/skills/later "$TAG"
	run 1 resolve later
	install_plugin
	run 0 sync
	expect "$(ask '[.packs[].name] | join(" ")' packs)" kit
	run 1 resolve ~/shop/kit/skills/later
}

test_the_files_of_a_revoked_skills_repository_keep_their_lines() {
	make_skill ~/code "$PIPE"
	put ~/code/CLAUDE.md "$ROTATE"
	put ~/code/.claude/commands/ship.md "$TAG"
	committed ~/code
	mkdir -p "$ROOT"
	ln -s ~/code "$ROOT/code"
	visit ~/code
	revoke code
	expect "$STATES" 'CLAUDE.md spared, code quarantined, ship.md spared'
	expect "$(git -C ~/code status --short)" ' D SKILL.md'
}
