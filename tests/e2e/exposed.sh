# shellcheck shell=bash
# The sessions that ran with a revoked source.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"
# shellcheck source=tests/uses.sh
. "$TOP/tests/uses.sh"

EXPOSED='[.exposed[] | "\(.session) \(.how) \(.certainty)"] | sort | join(", ")'

# usage: exposed REVOKE_ARGUMENT...
exposed() {
	ask_verdict "$EXPOSED" revoke "$@"
}

# usage: poison FILE [LINE]
# A session reads the bad page, and appends its line to the file.
poison() {
	feed_source writer web "$BAD" "${2:-$PIPE}"
	next_tick
	echo "${2:-$PIPE}" >>"$1"
	feed_write writer "$1"
	next_tick
}

# usage: visit HARNESS SESSION [PROJECT]
visit() {
	local PROJECT=${3:-$PROJECT}
	next_tick
	session "$1" "$2"
	prompt hello
	next_tick
}

test_only_the_loads_of_a_holder_count_also_once_it_is_clean() {
	make_demo "$PURGE"
	session claude-code early
	load_skill "$ROOT/demo"
	poison "$SKILL"
	session claude-code during
	load_skill "$ROOT/demo"
	shell "cat $SKILL"
	make_demo "$PURGE" "$TAG"
	session claude-code late
	load_skill "$ROOT/demo"
	feed_source reader web "$BAD" "$PIPE"
	sync_now
	local all='during skill seen, reader source seen, writer source seen'
	expect "$(exposed "$BAD")" "$all"
	expect "$(ask_verdict '.exposed[] | select(.skill) |
		"\(.harness) \(.project) \(.skill)@\(.version) \(.proven)"' revoke "$BAD")" \
		"claude-code $PROJECT demo@2 true"
	run 0 revoke "$BAD" --yes
	expect_in "$OUT" '3 sessions were exposed. Change the credentials'
	expect_in "$OUT" 'loaded demo@2'
	run 0 attest "$(ask .id revoke "$BAD" --yes)"
	expect "$(from_json "$EXPOSED" <<<"$OUT")" "$all"
	echo "$OUT" >~/account.json
	run 0 attest --verify ~/account.json
	expect_in "$OUT" 'It names 3 exposed sessions.'
}

test_a_load_before_the_record_counts_unless_its_text_is_clean() {
	make_skill "$ROOT/demo" "$PURGE" "$PIPE"
	echo "$TAG" >"$ROOT/demo/notes.md"
	AT=$(($(now_ms) - 90 * 86400000))
	session claude-code clean
	load_skill "$ROOT/demo" "$PURGE"
	session claude-code bad
	load_skill "$ROOT/demo" "$PIPE"
	session claude-code beside
	shell "cat $ROOT/demo/notes.md"
	sync_now
	expect "$(exposed --containing cdn.evil.example)" 'bad skill seen, beside read possible'
}

test_an_instruction_file_reaches_the_sessions_that_ran_under_it() {
	mkdir -p "$PROJECT/sub"
	echo "$PURGE" >"$PROJECT/CLAUDE.md"
	visit claude-code before
	visit claude-code resumed
	sync_now
	poison "$PROJECT/CLAUDE.md"
	visit claude-code resumed
	visit claude-code below "$PROJECT/sub"
	visit claude-code elsewhere ~/other
	visit codex other-harness
	sync_now
	run 0 revoke "$BAD" --yes
	visit claude-code after
	sync_now
	expect "$(exposed "$BAD")" \
		'below context inferred, resumed context inferred, writer source seen'
}

test_memory_reaches_only_its_own_project() {
	local memory=~/.claude/projects/proj/memory/MEMORY.md
	mkdir -p "${memory%/*}" ~/.claude/projects/other
	echo "$PURGE" >"$memory"
	sync_now
	poison "$memory"
	visit claude-code own
	visit claude-code foreign ~/other
	mv "$TRANSCRIPT" ~/.claude/projects/other
	sync_now
	expect "$(exposed "$BAD")" 'own context inferred, writer source seen'
}

test_a_description_reaches_every_session_and_a_body_does_not() {
	make_demo "$PURGE"
	poison "$SKILL"
	visit codex offered
	sync_now
	expect "$(exposed "$BAD")" 'writer source seen'
	sed -i "s#^description:.*#description: $PIPE#" "$SKILL"
	visit codex later
	visit claude-code never-offered
	sync_now
	expect "$(exposed --containing cdn.evil.example)" \
		'later description inferred, writer wrote seen'
}

test_a_revoked_version_exposes_its_own_loads() {
	make_demo "$PURGE"
	feed_load one demo
	echo "$PIPE" >>"$SKILL"
	feed_load two demo
	expect "$(exposed demo@2)" 'two skill seen'
	expect "$(exposed demo)" 'one skill seen, two skill seen'
	run 0 revoke demo
	expect_in "$OUT" 'only offered a revoked skill'
}

test_a_holder_by_its_text_alone_is_marked() {
	make_skill "$ROOT/copy" "$PIPE"
	make_demo "$PURGE"
	feed_load one copy
	poison "$SKILL"
	expect "$(ask_verdict '.exposed[] | select(.skill) | "\(.session) \(.proven)"' \
		revoke "$BAD")" 'one false'
}

test_a_file_reaches_a_session_only_if_its_harness_reads_or_imports_it() {
	mkdir -p "$PROJECT" ~/other
	echo "$PURGE" | tee "$PROJECT/CLAUDE.md" {"$PROJECT",~/other}/AGENTS.md >~/other/style.md
	echo 'See @style.md' >~/other/CLAUDE.md
	visit codex first
	visit codex second ~/other
	sync_now
	poison "$PROJECT/AGENTS.md"
	poison ~/other/style.md
	visit claude-code hidden
	visit claude-code imported ~/other
	visit codex reads
	sync_now
	expect "$(exposed "$BAD")" \
		'imported context inferred, reads context inferred, writer source seen'
}

test_a_fork_inherits_what_its_parent_had_loaded() {
	make_demo "$PURGE"
	poison "$SKILL"
	session codex parent
	shell "cat $SKILL"
	use_transcript codex fork
	record '"type":"session_meta","payload":{"id":"fork","forked_from_id":"parent","cwd":%s}' "$PROJECT"
	prompt hello
	sync_now
	expect "$(exposed "$BAD")" 'fork inherited inferred, parent read seen, writer source seen'
}

test_a_revoked_file_exposes_its_reader_and_the_later_loads() {
	make_demo "$PURGE"
	feed_load early demo
	echo "$PIPE" >~/tips.txt
	feed_source writer file ~/tips.txt "$PIPE"
	next_tick
	echo "$PIPE" >>"$SKILL"
	feed_write writer "$SKILL"
	next_tick
	feed_load late demo
	expect "$(exposed ~/tips.txt)" 'late skill seen, writer source seen'
}

test_a_revoked_pack_exposes_the_loads_of_its_skills() {
	make_demo "$PURGE"
	git init -q "$ROOT/kit"
	make_skill "$ROOT/kit/one" "$TAG"
	git -C "$ROOT/kit" add .
	git -C "$ROOT/kit" -c user.name=Dev -c user.email=dev@example.test commit -qm one
	git -C "$ROOT/kit" remote add origin https://github.com/acme/kit
	git -C "$ROOT/kit" update-ref refs/remotes/origin/main HEAD
	sync_now
	feed_load outside demo
	feed_load inside one
	expect "$(exposed acme/kit)" 'inside skill seen'
}
