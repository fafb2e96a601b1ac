# shellcheck shell=bash
# Transcripts that are older than the record, and evidence that expires.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

DAY=$((24 * 3600 * 1000))

# usage: days_ago DAYS COMMAND...
# The session does that, and its transcript is dated accordingly.
days_ago() {
	local at=$(($(now_ms) - $1 * DAY))
	AT=$at "${@:2}"
	touch -d "@$((at / 1000))" "$TRANSCRIPT"
}

# usage: filler SEED WORDS
# Text in which no phrase comes twice.
filler() {
	awk -v seed="$1" -v n="$2" 'BEGIN { srand(seed)
		for (i = 0; i < n; i++) printf "w%d ", rand() * 1e9 }'
}

wrote_long_ago() {
	session "${1:-claude-code}" s1
	days_ago 400 fetch a "$PURGE"
	days_ago 400 write "$SKILL" "$PURGE"
}

expect_recovered() {
	expect "$(origins demo 5)" "$(from_page a)"
	expect "$(ask '.lines[4].origins[0] | "\(.session) \(.recovered)"' blame demo)" 's1 true'
}

test_an_old_session_gives_origins_and_leaves_no_fingerprints() {
	wrote_long_ago
	by_hand "echo '$LABEL' >>$SKILL"
	sync_now
	expect_recovered
	expect "$(origins demo 6)" ''
	expect_in "$(skilltrail blame demo)" 'claude-code s1 (recovered from history)'
	expect "$(ask '"\(.sources) \(.fingerprint_bytes) \(.history_read)"' status)" '0 0 100'
	run 0 verify
}

test_the_watcher_reads_history_too() {
	wrote_long_ago codex
	start_watcher
	sync_now
	expect_recovered
}

test_history_is_read_once() {
	local head
	wrote_long_ago
	sync_now
	head=$(ask .hash head)
	sync_now
	expect "$(ask .hash head)" "$head"
}

test_copied_transcripts_go_by_their_stamps() {
	wrote_long_ago
	touch "$TRANSCRIPT"
	next_tick
	sync_now
	expect_recovered
	expect "$(ask .sources status)" 0
}

test_a_watched_write_is_not_called_recovered() {
	session claude-code s1
	make_demo
	fetch a "$PURGE"
	edit "$SKILL" "$PURGE"
	sync_now
	expect "$(ask '.lines[4].origins[0].recovered' blame demo)" false
}

test_each_old_session_keeps_its_own_lines() {
	wrote_long_ago
	session claude-code s2
	days_ago 90 fetch b "$ROTATE"
	days_ago 90 edit "$SKILL" "$ROTATE"
	days_ago 90 edit "$SKILL" "$VACUUM"
	by_hand "sed -i /Vacuum/d $SKILL"
	session codex s3
	days_ago 30 fetch c "$PURGE $ROTATE"
	sync_now
	expect_recovered
	expect "$(origins demo 6)" "$(from_page b)"
}

test_an_old_pipe_is_inferred_for_the_lines_that_it_can_have_made() {
	wrote_long_ago
	by_hand "sed -i '4a $LABEL' $SKILL"
	page b "$ROTATE"
	days_ago 300 shell "curl -s https://docs.example/b >>$SKILL"
	sync_now
	expect "$(origins demo 5)" ''
	expect "$(origins demo 6)" "$(from_page a)"
	expect "$(origins demo 7)" 'web https://docs.example/b strong inferred'
}

test_an_old_subagent_has_its_parents_sources() {
	session claude-code s1
	days_ago 40 fetch a "$PURGE"
	use_transcript claude-code s1 helper
	days_ago 40 write "$SKILL" "$PURGE"
	sync_now
	expect_recovered
}

test_an_old_session_shows_where_a_project_is() {
	SKILL=~/elsewhere/.claude/skills/demo/SKILL.md
	wrote_long_ago
	sync_now
	expect "$(changes demo)" found
	expect_recovered
}

test_a_resumed_session_still_has_what_it_read_long_ago() {
	session claude-code s1
	days_ago 20 fetch a "$PURGE"
	make_demo
	expect "$(ask .sources status)" 0
	edit "$SKILL" "$PURGE"
	sync_now
	expect "$(origins demo 5)" "$(from_page a)"
}

# More than is read in one turn, between the page and the write.
long_history() {
	local line
	session claude-code s1
	days_ago 50 fetch a "$PURGE"
	TRANSCRIPT=$TMPDIR/line days_ago 50 prompt "$(filler 1 5000)"
	line=$(<"$TMPDIR/line")
	for _ in {1..200}; do
		echo "$line"
	done >>"$TRANSCRIPT"
	days_ago 50 write "$SKILL" "$PURGE"
}

test_history_that_was_cut_short_is_owned_up_to_and_resumed() {
	long_history
	make_skill "$ROOT/live" "$ROTATE"
	# The feed stays only for as long as its own write takes.
	feed_write s2 "$ROOT/live/SKILL.md"
	expect "$(writer live)" 'feed s2'
	run 0 blame demo
	expect_in "$ERR" 'of past sessions are unread'
	expect "$(ask '.history_read < 100' status)" true
	sync_now
	expect_recovered
	run 0 blame demo
	expect_not_in "$ERR" unread
}

test_origins_stay_when_a_version_is_reviewed_after_its_evidence_has_gone() {
	wrote_long_ago
	session claude-code s2
	TRANSCRIPT=$TMPDIR/later
	days_ago 90 fetch b "$ROTATE"
	days_ago 90 edit "$SKILL" "$ROTATE"
	sync_now
	rm ~/.claude/projects/proj/s1.jsonl
	mv "$TRANSCRIPT" ~/.claude/projects/proj/s2.jsonl
	sync_now
	expect_recovered
	expect "$(origins demo 6)" "$(from_page b)"
}

test_the_oldest_fingerprints_go_when_they_take_too_much_room() {
	configure 'retention_size: 40KB'
	make_demo "$PURGE"
	feed_source s1 web https://docs.example/a "$ROTATE"
	echo "$ROTATE" >>"$SKILL"
	feed_write s1 "$SKILL"
	for n in 1 2 3 4 5 6; do
		feed_source s2 web "https://docs.example/$n" "$(filler $n 1500)"
	done
	feed_source s2 web https://docs.example/b "$VACUUM"
	echo "$VACUUM" >>"$SKILL"
	feed_write s2 "$SKILL"
	expect "$(ask '.fingerprint_bytes | . > 0 and . <= 40960' status)" true
	expect "$(ask .sessions status)" 1
	expect "$(origins demo 6)" "$(from_page a)"
	expect "$(origins demo 7)" "$(from_page b)"
}

test_a_session_that_lost_its_fingerprints_to_the_budget_is_read_again() {
	configure 'retention_size: 1KB'
	session claude-code s1
	make_demo
	fetch a "$PURGE $(filler 1 1500)"
	sync_now
	expect "$(ask .sources status)" 0
	edit "$SKILL" "$PURGE"
	sync_now
	expect "$(origins demo 5)" "$(from_page a)"
}

test_a_size_needs_a_unit() {
	configure 'retention_size: 100'
	run 2 sync
	expect_in "$ERR" "'retention_size' needs a number and a unit"
}
