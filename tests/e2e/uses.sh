# shellcheck shell=bash
# Which sessions loaded which version.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"
# shellcheck source=tests/uses.sh
. "$TOP/tests/uses.sh"

# usage: used [ARGUMENT...]
# Prints "SESSION SKILL@VERSION" for each use, sorted, on one line.
used() {
	ask '[.uses[] | "\(.session) \(.skill)@\(.version)"] | sort | join(", ")' uses "$@"
}

test_a_session_has_one_use_of_each_version() {
	make_demo "$PURGE"
	session claude-code one
	load_skill "$ROOT/demo"
	load_skill "$ROOT/demo"
	shell "cat $SKILL"
	by_hand "echo '$ROTATE' >>$SKILL"
	load_skill "$ROOT/demo"
	session codex two
	shell "sed -n 1,200p $SKILL"
	sync_now
	expect "$(used)" 'one demo@1, one demo@2, two demo@2'
	expect "$(used demo@1)" 'one demo@1'
	expect "$(ask '.uses[0] | "\(.harness) \(.project) \(.how) \(.basis)"' uses demo)" \
		"codex $PROJECT read text"
	run 0 uses demo
	expect_in "$OUT" 'codex two'
	run 2 uses absent
	expect_in "$ERR" "no skill 'absent'"
	run 0 verify
}

test_a_file_beside_the_skill_counts_through_a_link() {
	make_skill ~/src/demo "$PURGE"
	echo "$TAG" | tee ~/src/demo/a.md >~/src/demo/b.md
	mkdir -p "$ROOT"
	ln -s ~/src/demo "$ROOT/demo"
	session claude-code one
	next_tick
	shell "cat $ROOT/demo/a.md"
	call Read '"file_path":%s' ~/src/demo/b.md
	sync_now
	result "$TAG"
	sync_now
	expect "$(used)" 'one demo@1'
}

test_a_load_that_failed_or_was_denied_is_no_use() {
	make_demo "$PURGE"
	session claude-code one
	call Skill '"skill":"demo"'
	result 'PreToolUse:Skill hook error: revoked' '"is_error":true'
	call Read '"file_path":%s' "$SKILL"
	result 'PreToolUse:Read hook error: revoked' '"is_error":true'
	shell_call "cat $ROOT/demo/absent.md"
	result $'Exit code 1\n'"cat: $ROOT/demo/absent.md: No such file or directory" '"is_error":true'
	call Read '"file_path":%s' "$SKILL"
	sync_now
	expect "$(used)" ''
}

test_an_old_load_has_a_version_only_if_its_text_shows_it() {
	make_skill "$ROOT/demo" "$PURGE"
	AT=$(($(now_ms) - 400 * 86400000))
	session claude-code same
	load_skill "$ROOT/demo"
	session claude-code other
	load_skill "$ROOT/demo" "$ROTATE"
	session claude-code gone
	load_skill "$ROOT/lost" "$TAG"
	touch -d '400 days ago' ~/.claude/projects/proj/*
	sync_now
	expect "$(used)" 'gone lost@null, other demo@null, same demo@1'
	expect "$(used lost)" 'gone lost@null'
	expect "$(used --since 30d)" ''
	run 0 uses demo
	expect_in "$OUT" 'version unknown'
}

test_uses_outlast_evidence_transcripts_and_the_key() {
	make_demo "$PURGE"
	session claude-code one
	AT=$(($(now_ms) - 3 * 86400000)) load_skill "$ROOT/demo"
	touch -d '3 days ago' "$TRANSCRIPT"
	sync_now
	rm "$STATE/fingerprint.key"
	sync_now
	mv "$TRANSCRIPT" "${TRANSCRIPT%/*}/moved.jsonl"
	sync_now
	configure 'retention: 1d'
	rm -r ~/.claude/projects "$ROOT/demo"
	sync_now
	run 0 gc
	expect "$(used demo)" 'one demo@1'
	expect "$(ask .sources status)" 0
	mkdir ~/saved
	run 0 backup ~/saved/skilltrail
	expect "$(XDG_STATE_HOME=~/saved used demo)" 'one demo@1'
	run 0 verify
}

test_a_fork_does_not_load_again() {
	make_demo "$PURGE"
	session claude-code parent
	AT=$(($(now_ms) | 1)) record '"uuid":"u1","type":"user","isMeta":true,"message":{"content":%s}' \
		"Base directory for this skill: $ROOT/demo"$'\n\n'"$PURGE"
	next_tick
	sed 's/"parent"/"fork"/' "$TRANSCRIPT" >"${TRANSCRIPT%/*}/fork.jsonl"
	sync_now
	expect "$(used)" 'parent demo@1'
}

test_commands_and_subagents_count_when_called() {
	mkdir -p ~/.claude/{commands,agents} ~/other/.claude/commands
	echo "$PURGE" | tee ~/.claude/commands/{ship,idle}.md >~/other/.claude/commands/ship.md
	printf '%s\n' --- 'name: critic' 'description: Reviews.' --- "$TAG" >~/.claude/agents/review.md
	PROJECT=~/other session claude-code elsewhere
	PROJECT=~/other prompt hello
	sync_now
	session claude-code one
	prompt $'<command-message>ship</command-message>\n<command-name>/ship</command-name>'
	prompt '<command-name>/clear</command-name>'
	call Agent '"subagent_type":"critic","prompt":"Look."'
	result Fine.
	sync_now
	expect "$(ask '[.uses[] | "\(.how) \(.path)"] | sort[]' uses)" \
		"command $HOME/.claude/commands/ship.md"$'\n'"subagent $HOME/.claude/agents/review.md"
}

test_a_fed_load_is_of_the_version_on_the_disk() {
	local i
	make_demo "$PURGE"
	for i in 2 3 4; do
		echo "Step $i is next." >>"$SKILL"
		feed_load "s$i" demo
	done
	expect "$(used)" 's2 demo@2, s3 demo@3, s4 demo@4'
}

test_unused_lists_each_item_once_and_says_what_it_knows() {
	make_skill "$PROJECT/.agents/skills/idle" "$TAG"
	make_skill "$PROJECT/.agents/skills/busy" "$LABEL"
	git -C "$PROJECT" init -q
	git -C "$PROJECT" add .
	git -C "$PROJECT" commit -qm first
	git -C "$PROJECT" worktree add -q ~/tree
	mkdir ~/.cursor
	session codex one
	prompt hello
	PROJECT=~/tree session codex two
	AT=$(($(now_ms) - 3 * 86400000)) PROJECT=~/tree shell 'cat .agents/skills/busy/SKILL.md'
	sync_now
	expect "$(ask '[.unused[].skill] | join(" ")' uses --unused)" idle
	expect "$(ask '[.unused[].skill] | join(" ")' uses --unused --since 1d)" 'busy idle'
	expect "$(used "$PROJECT/.agents/skills/busy")" 'two busy@1'
	run 0 uses --unused
	expect_in "$OUT" '2 of codex since'
	expect_in "$OUT" 'the sessions of cursor cannot be read'
}

test_forget_erases_a_project_from_the_uses() {
	make_demo "$PURGE"
	PROJECT=~/client-zeta
	session claude-code one
	load_skill "$ROOT/demo"
	sync_now
	rm -r "$PROJECT" "$TRANSCRIPT"
	run 0 forget --locator "$PROJECT" --yes
	expect_not_in "$(skilltrail uses --json)" client-zeta
	expect "$(used)" 'one demo@1'
	run 0 verify
}

test_a_fed_load_in_the_past_is_not_of_the_text_on_the_disk() {
	local at
	make_demo "$PURGE"
	at=$(($(now_ms) | 1))
	next_tick
	echo "$ROTATE" >>"$SKILL"
	feed_load past demo "\"time\":$at"
	feed_load now demo "\"time\":$EPOCHSECONDS"
	expect "$(used)" 'now demo@2, past demo@1'
}

test_a_watcher_keeps_one_row_for_each_version() {
	local line
	make_skill "$ROOT/demo" "$PURGE"
	echo "$TAG" >"$ROOT/demo/notes.md"
	start_watcher
	session claude-code one
	for line in "$ROTATE" "$VACUUM" "$LABEL"; do
		echo "$line" >>"$SKILL"
		sync_now
		shell "cat $ROOT/demo/notes.md"
		shell "head $ROOT/demo/notes.md"
	done
	sync_now
	expect "$(used)" 'one demo@2, one demo@3, one demo@4'
	expect "$(sqlite3 "$STATE/store.db" 'SELECT count(*) FROM load')" 3
}

test_a_plugin_has_its_uses_from_a_folder_that_is_gone() {
	local cache=~/.claude/plugins/cache/market/tools
	make_skill "$cache/1.0/skills/demo" "$PURGE"
	session claude-code one
	load_skill "$cache/1.0/skills/demo"
	mv "$cache/1.0" "$cache/1.1"
	sync_now
	expect "$(used tools:demo)" 'one demo@1'
}
