# shellcheck shell=bash
# Following transcripts that are cut short, replaced or damaged.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

begin() {
	session claude-code s1
	make_demo
	fetch a "$PURGE $ROTATE"
}

expect_attributed() {
	expect "$(writer demo)" 'claude-code s1'
	expect "$(origins demo 5)" "$(from_page a)"
}

test_half_a_line_waits_for_the_rest() {
	begin
	start_watcher
	TRANSCRIPT=$TMPDIR/rest edit "$SKILL" "$PURGE"
	head -c 150 "$TMPDIR/rest" >>"$TRANSCRIPT"
	expect "$(writer demo)" 'null null'
	stop_watcher
	tail -c +151 "$TMPDIR/rest" >>"$TRANSCRIPT"
	sync_now
	expect_attributed
}

test_a_record_that_follows_a_torn_one_on_its_line_is_read() {
	begin
	printf %s '{"type":"user","message":{"content":"Hel' >>"$TRANSCRIPT"
	sync_now
	edit "$SKILL" "$PURGE \"}\\"
	sync_now
	expect_attributed
	expect "$(ask .unreadable_lines status)" 1
}

test_lines_that_are_not_records_are_passed_over() {
	begin
	printf '%b\n' 'not json' '[1,2]' '"text"' '' '{"type":' '\x00\xff\xfe' \
		'{"type":7,"message":[]}' '{"type":"user","message":{"content":[null,3,{}]}}' \
		'{"type":"call-started","name":"Bash"}' >>"$TRANSCRIPT"
	printf '{"a":%s\n' "$(printf '[%.0s' {1..5000})" >>"$TRANSCRIPT"
	edit "$SKILL" "$PURGE"
	sync_now
	expect_attributed
}

test_lines_that_end_in_cr_alone_are_named() {
	begin
	edit "$SKILL" "$PURGE"
	cp "$TRANSCRIPT" "$TMPDIR/whole"
	tr '\n' '\r' <"$TMPDIR/whole" >"$TRANSCRIPT"
	sync_now
	run 0 status
	expect_in "$OUT" "${TRANSCRIPT##*/}"
	expect_in "$OUT" 'its lines end in CR alone'
	sed 's/$/\r/' "$TMPDIR/whole" >"$TRANSCRIPT"
	sync_now
	expect_attributed
	expect "$(ask '.notices | length' status)" 0
}

test_a_line_over_the_limit_is_a_gap() {
	begin
	{
		printf '{"type":"user","message":{"content":"'
		head -c $((65 << 20)) /dev/zero | tr '\0' a
		printf '"}}\n'
	} >>"$TRANSCRIPT"
	edit "$SKILL" "$PURGE"
	sync_now
	expect_attributed
	expect "$(ask .gaps status)" 1
	expect_in "$(skilltrail status)" '64 MiB'
}

test_a_replaced_transcript_is_read_from_its_start() {
	session claude-code s0
	make_demo
	prompt 'Hello.'
	start_watcher
	local path=$TRANSCRIPT
	SESSION=s1 TRANSCRIPT=$TMPDIR/new
	fetch a "$PURGE"
	edit "$SKILL" "$PURGE"
	mv "$TRANSCRIPT" "$path"
	expect_attributed
}

test_an_emptied_transcript_is_followed_again() {
	begin
	sync_now
	: >"$TRANSCRIPT"
	edit "$SKILL" "$PURGE"
	sync_now
	expect_attributed
}

test_reading_twice_changes_nothing() {
	local before
	use_transcript claude-code s1
	seed_tea ~/.claude/skills
	replay claude-code/oolong now sync_now '"tool_use_id":"toolu_(main_[456]|resume_[01])_' \
		~/.claude/skills/oolong/SKILL.md "$FIXTURES"/oolong/v[1-5].md
	before=$(ask .hash head && ask .sources status)
	sync_now
	expect "$(ask .hash head && ask .sources status)" "$before"
	# Every offset moves, so it is read from the start.
	sed -i '1i {}' "$TRANSCRIPT"
	sync_now
	expect "$(ask .hash head && ask .sources status)" "$before"
	cp "$TRANSCRIPT" "${TRANSCRIPT%/*}/copy.jsonl"
	sync_now
	expect "$(ask .hash head && ask .sources status)" "$before"
}

test_a_record_read_again_is_not_coloured_by_later_ones() {
	local before
	begin
	echo "$VACUUM" >"$PROJECT/notes.txt"
	shell 'cat notes.txt'
	shell 'curl -o notes.txt https://docs.example/a'
	sync_now
	before=$(ask .sources status)
	sed -i '1i {}' "$TRANSCRIPT"
	sync_now
	expect "$(ask .sources status)" "$before"
}

test_a_call_and_its_result_may_lie_either_side_of_a_restart() {
	session claude-code s1
	make_demo
	shell_call 'curl https://docs.example/a'
	sync_now
	result "$PURGE"
	edit "$SKILL" "$PURGE"
	sync_now
	expect_attributed
}

# usage: from_the_future COUNT
from_the_future() {
	local i
	for ((i = 0; i < $1; i++)); do
		record '"type":"turn.v9","said":%s' "$PURGE"
	done
}

readers() {
	sync_now
	ask '.readers[] | "\(.harness) \(.unknown) \(.blind)"' status
}

test_unknown_records_are_counted_by_harness() {
	begin
	from_the_future 3
	record '"type":"progress"'
	record '"type":"user","moved":{}'
	edit "$SKILL" "$PURGE"
	session codex s2
	prompt 'Hello.'
	item '"type":"Hologram"'
	expect "$(readers)" $'claude-code 4 false\ncodex 1 false'
	expect_in "$(skilltrail status)" '4 unknown'
	expect_attributed
}

test_a_reader_is_blind_until_a_transcript_yields_again() {
	begin
	session claude-code s2
	from_the_future 2
	expect "$(readers)" 'claude-code 2 true'
	expect_in "$(skilltrail status)" 'the claude-code reader is blind'
	next_tick
	session claude-code idle
	record '"type":"summary"'
	expect "$(readers)" 'claude-code 2 true'
	session claude-code s1
	prompt 'Hello.'
	expect "$(readers)" 'claude-code 2 false'
	expect_not_in "$(skilltrail status)" blind
}

test_known_bookkeeping_does_not_hide_that_a_reader_is_blind() {
	session claude-code s1
	for _ in {1..9}; do
		record '"type":"progress"'
	done
	from_the_future 4
	expect "$(readers)" 'claude-code 4 false'
	from_the_future 1
	expect "$(readers)" 'claude-code 5 true'
}

test_a_session_that_is_resumed_in_a_newer_format_blinds_its_reader() {
	begin
	from_the_future 19
	expect "$(readers)" 'claude-code 19 false'
	from_the_future 1
	expect "$(readers)" 'claude-code 20 true'
}

test_a_deleted_transcript_takes_no_origin_with_it() {
	begin
	start_watcher
	settle
	rm -r "${TRANSCRIPT%/*}"
	settle
	session claude-code s1
	edit "$SKILL" "$PURGE"
	expect_attributed
}
