# shellcheck shell=bash
# `verify --since`, and the worker that shares a full check.

# shellcheck source=tests/store.sh
. "$TOP/tests/store.sh"
# shellcheck source=tests/change.sh
. "$TOP/tests/change.sh"

# Sets KEPT to a file with a checkpoint, and AT to its length.
record_around_a_checkpoint() {
	record one two three
	KEPT=$TMPDIR/kept AT=$(ask .seq head)
	skilltrail checkpoint >"$KEPT"
	record four five
}

test_it_says_what_it_did_not_check() {
	record_around_a_checkpoint
	sql "UPDATE entry SET time = 1 WHERE seq = 1; DELETE FROM blob WHERE $(blob_of demo@1)"
	expect_verdict 0 INTACT --since "$KEPT"
	expect "$(jq -c '[.since, .anchored, .entries]' <<<"$OUT")" "[$AT,$AT,$(ask .seq head)]"
	run 0 verify --since "$KEPT"
	expect_in "$OUT" "not checked: the entries before $AT"
	expect_verdict 1 BROKEN --checkpoint "$KEPT"
	expect "$(jq .since <<<"$OUT")" null
}

test_every_entry_from_the_checkpoint_on_is_checked() {
	local seq change
	record_around_a_checkpoint
	save_state whole
	for seq in $(seq "$AT" "$(ask .seq head)"); do
		for change in 'UPDATE entry SET time = 1' 'DELETE FROM entry'; do
			load_state whole
			sql "$change WHERE seq = $seq"
			run 1 verify --since "$KEPT" --json
			expect "$(jq .bad <<<"$OUT")" "$seq"
		done
	done
}

test_damaged_new_content_is_found() {
	record_around_a_checkpoint
	sql "UPDATE blob SET data = x'00' WHERE $(blob_of demo@4)"
	expect_verdict 1 BROKEN --since "$KEPT"
	expect "$(jq -c '[.hurt[].version]' <<<"$OUT")" '[4]'
}

test_an_older_or_another_history_is_found() {
	record one
	save_state early
	record_around_a_checkpoint
	load_state early
	expect_verdict 1 TRUNCATED --since "$KEPT"
	record a b c d e f
	expect_verdict 1 TRUNCATED --since "$KEPT"
	rm -r "$STATE"
	expect_verdict 1 TRUNCATED --since "$KEPT"
}

test_it_starts_at_the_earliest_checkpoint() {
	record_around_a_checkpoint
	skilltrail checkpoint >"$TMPDIR/later"
	expect_verdict 0 INTACT --since "$TMPDIR/later" --checkpoint "$KEPT"
	expect "$(jq -c '[.since, .checkpoints]' <<<"$OUT")" "[$AT,2]"
}

test_a_checkpoint_needs_a_good_signature_by_a_trusted_key() {
	local key other
	record_around_a_checkpoint
	key=$(skilltrail checkpoint --public-key)
	sed '1s/ 2\(...-\)/ 3\1/' "$KEPT" | expect_verdict 1 BROKEN --since - --key "$key"
	skilltrail checkpoint --rotate >/dev/null
	other=$(skilltrail checkpoint --public-key)
	expect_verdict 1 BROKEN --since "$KEPT" --key "$other"
	record six
	skilltrail checkpoint | expect_verdict 0 INTACT --since - --key "$key"
}

test_it_needs_a_checkpoint_and_takes_no_head() {
	record_around_a_checkpoint
	run 2 verify --since /dev/null --checkpoint "$KEPT"
	expect_in "$ERR" 'holds no checkpoint'
	run 2 verify --since "$KEPT" --head "$(ask .hash head)"
	expect_in "$ERR" 'cannot go with --since'
}

test_a_large_store_gets_the_same_verdicts() {
	local change
	record one
	feed_source s1 web https://docs.example/a "$PURGE"
	echo "$PURGE" >>"$FILE"
	feed_write s1 "$FILE"
	{ head -c 9000 /dev/zero && head -c 5000000 /dev/urandom; } >"$SKILL/large.bin"
	skilltrail sync
	expect_verdict 0 INTACT
	save_state whole
	for change in 'DELETE FROM mention' 'UPDATE session SET seen = 1' \
		'UPDATE entry SET time = 1 WHERE seq = 2'; do
		load_state whole
		sql "$change"
		expect_verdict 1 BROKEN
	done
	expect_in "$OUT" 'entry 2: it does not match its hash'
}

test_a_worker_that_dies_is_no_pass() {
	need_strace
	record one
	head -c 5000000 /dev/urandom | base64 >"$SKILL/large.txt"
	skilltrail sync
	sql "UPDATE meta SET value = 1 WHERE name = 'born'"
	# The worker is the only process that writes its own score.
	OUT=$(ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -f -o "$TMPDIR/calls" -P /proc/self/oom_score_adj -e trace=openat \
		-e inject=openat:signal=KILL skilltrail verify || true)
	grep -q 'killed by SIGKILL' "$TMPDIR/calls"
	expect_in "$OUT" "BROKEN: the table 'meta'"
}
