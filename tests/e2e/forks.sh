# shellcheck shell=bash
# A fork inherits its parent's sources, and none of its writes. The databases'
# forks are tested with their harnesses.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

# Session s1 reads two pages, and makes a skill from the first.
parent_writes() {
	session "$1" s1
	fetch a "$PURGE"
	fetch b "$ROTATE"
	write "$SKILL" "$PURGE"
	PARENT=$TRANSCRIPT
}

# usage: fork_claude_code [FIELDS]
fork_claude_code() {
	session claude-code s2
	sed "s/\"sessionId\":\"s1\"/\"sessionId\":\"s2\"${1:+,$1}/" "$PARENT" >"$TRANSCRIPT"
	prompt 'Carry on.'
}

# usage: fork_codex SESSION PARENT
fork_codex() {
	use_transcript codex "$1"
	record '"type":"session_meta","payload":{"id":%s,"forked_from_id":%s,"cwd":%s}' \
		"$1" "$2" "$PROJECT"
	next_tick
}

# usage: first_runs HARNESS
# The newest transcript is read first, so each takes its turn at being that.
first_runs() {
	local file
	for file in "$PARENT" "$TRANSCRIPT"; do
		next_tick
		touch "$file"
		rm -rf "$STATE"
		sync_now
		expect "$(writer demo), $(origins demo 5)" "$1 s1, $(from_page a)"
	done
}

# Makes the parent's file the younger one, as restoring a backup may.
renew_parent() {
	next_tick
	cp "$PARENT" "$TMPDIR/parent"
	mv "$TMPDIR/parent" "$PARENT"
}

expect_inherited() {
	shell "echo '$ROTATE' >>$SKILL"
	sync_now
	expect "$(writer demo@1), $(writer demo)" "$HARNESS s1, $HARNESS $SESSION"
	expect "$(origins demo 6)" "$(from_page b)"
}

test_an_unmarked_fork_takes_no_write_under_a_watcher() {
	start_watcher
	parent_writes claude-code
	settle
	fork_claude_code
	expect_inherited
}

test_an_unmarked_fork_takes_no_write_on_a_first_run() {
	parent_writes claude-code
	[ "$(stat -c %W "$PARENT")" != 0 ] || skip 'the file system has no birth times'
	fork_claude_code
	first_runs claude-code
	expect_inherited
}

test_claude_codes_marks_outweigh_the_age_of_the_files() {
	local mark
	parent_writes claude-code
	for mark in '"requestSessionId":"s1"' '"forkedFrom":{"sessionId":"s1"}'; do
		fork_claude_code "$mark"
		renew_parent
		first_runs claude-code
	done
	expect_inherited
}

test_a_copy_that_arrives_with_an_edit_by_hand_did_not_make_it() {
	session claude-code s1
	make_demo
	page a "$PURGE"
	AT=$(($(now_ms) - 3600000)) shell "curl https://docs.example/a >>$SKILL"
	PARENT=$TRANSCRIPT
	touch -d '1 hour ago' "$PARENT"
	sync_now
	by_hand "echo '$ROTATE' >>$SKILL"
	sed 's/"sessionId":"s1"/"sessionId":"s2"/' "$PARENT" >"${PARENT%/*}/s2.jsonl"
	sync_now
	expect "$(writer demo)" 'null null'
}

test_a_codex_fork_that_refers_to_its_parent_has_what_was_read_by_then() {
	parent_writes codex
	fork_codex s2 s1
	prompt 'Carry on.'
	session codex s1
	fetch c "$VACUUM"
	fork_codex s3 s2
	first_runs codex
	expect_inherited
	shell "echo '$VACUUM' >>$SKILL"
	sync_now
	expect "$(origins demo 7)" 'web https://docs.example/c strong inferred'
}

test_a_codex_fork_that_stamps_its_copies_anew_takes_no_write() {
	parent_writes codex
	shell "curl https://docs.example/a >>$SKILL"
	sync_now
	by_hand "echo '$VACUUM' >>$SKILL"
	fork_codex s2 s1
	AT=$(date -r "$SKILL" +%s%3N) stamp
	sed "s/\"timestamp\":\"[^\"]*/\"timestamp\":\"$STAMP/" "$PARENT" >>"$TRANSCRIPT"
	sync_now
	expect "$(writer demo@1), $(writer demo)" 'codex s1, null null'
	shell "echo '$ROTATE' >>$SKILL"
	sync_now
	expect "$(writer demo), $(origins demo 8)" "codex s2, $(from_page b)"
}

test_the_old_text_of_a_forks_ancestors_is_reread() {
	local AT=$(($(now_ms) - 400 * 86400000))
	session codex s1
	fetch a "$PURGE"
	AT=''
	fork_codex s2 s1
	prompt 'Carry on.'
	fork_codex s3 s2
	write "$SKILL" "$PURGE"
	sync_now
	expect "$(writer demo), $(origins demo 5)" "codex s3, $(from_page a)"
}

# usage: pi_runs COMMAND
pi_runs() {
	record '"type":"message","message":{"role":"assistant","content":[{"type":"toolCall","id":"c","name":"bash","arguments":{"command":%s}}]}' "$1"
	record '"type":"message","message":{"role":"toolResult","toolCallId":"c","toolName":"bash","content":[{"text":%s}]}' \
		"$(carry_out "$1")"
	next_tick
}

# usage: gemini_runs COMMAND
gemini_runs() {
	record '"type":"gemini","toolCalls":[{"id":%s,"name":"run_shell_command","status":"success","args":{"command":%s},"result":[{"functionResponse":{"response":{"output":%s}}}]}]' \
		"call$((++CALLS))" "$1" "Output: $(carry_out "$1")"
	next_tick
}

# usage: fork_with_header HARNESS
# HARNESS_header starts the transcript of $SESSION.
fork_with_header() {
	page a "$PURGE"
	page b "$ROTATE"
	use_transcript "$1" s1
	"$1_header"
	"$1_runs" 'curl https://docs.example/a'
	"$1_runs" 'curl https://docs.example/b'
	mkdir "${SKILL%/*}"
	"$1_runs" "printf '%s\n' --- 'name: demo' 'description: For a test.' --- '$PURGE' >$SKILL"
	PARENT=$TRANSCRIPT
	use_transcript "$1" s2
	"$1_header" "$PARENT"
	tail -n +2 "$PARENT" >>"$TRANSCRIPT"
	renew_parent
	first_runs "$1"
	"$1_runs" "echo '$ROTATE' >>$SKILL"
	sync_now
	expect "$(writer demo), $(origins demo 6)" "$1 s2, $(from_page b)"
}

pi_header() {
	record '"type":"session","id":%s,"cwd":%s'"${1:+,\"parentSession\":%s}" "$SESSION" "$PROJECT" "$@"
}

gemini_header() {
	record '"sessionId":%s,"kind":"main"' "$SESSION"
	[ $# = 0 ] || record '"id":"import-1","type":"info","content":%s' "Imported session from $1"
}

test_a_fork_of_pi_takes_no_write() {
	fork_with_header pi
}

test_a_session_that_gemini_imports_takes_no_write() {
	fork_with_header gemini
}

test_a_forks_pipe_into_its_parents_file_is_traced_on_a_first_run() {
	parent_writes claude-code
	fork_claude_code '"requestSessionId":"s1"'
	page c "$VACUUM"
	shell "curl https://docs.example/c >>$SKILL"
	sync_now
	expect_in "$(origins demo 6)" 'web https://docs.example/c'
}
