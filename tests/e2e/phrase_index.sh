# shellcheck shell=bash
# The index of a large store, which the setting index_above makes of a small one.
# shellcheck source=tests/store.sh
. "$TOP/tests/store.sh"

SECRET='The vault opens with tangerine-4711-obelisk, and with nothing else.'

# usage: read_pages FIRST LAST
# Every page has $TAG. Page 3 has $PURGE, 17 and 18 $ROTATE, and 30 $SECRET.
read_pages() {
	local i rare=([3]=$PURGE [17]=$ROTATE [18]=$ROTATE [30]=$SECRET)
	for i in $(seq "$1" "$2"); do
		json '"type":"source","session":%s,"kind":"web","locator":%s,"text":%s' \
			"s$((i % 5))" "https://docs.example/$i" \
			"$(seq -f "p$i-%g" -s ' ' 150) $TAG ${rare[i]-}"
	done | skilltrail feed
}

index_pages() {
	configure 'index_above: 1KB'
	read_pages 1 40
	run 0 sync
	[ "$(segments)" -gt 1 ]
}

segments() {
	sql 'SELECT count(*) FROM segment WHERE size'
}

# Prints how many fingerprints are in no segment.
unindexed() {
	sql 'SELECT count(*) FROM print p WHERE NOT EXISTS (SELECT 1 FROM segment
		WHERE size AND p.id BETWEEN first AND last)'
}

stray_rows() {
	sql 'SELECT count(*) FROM posting
		WHERE id >> 32 NOT IN (SELECT id FROM segment WHERE size)'
}

# Somebody writes a skill, and no session says so. Prints its lines' origins.
unseen_origins() {
	make_skill "$SKILL" "$PURGE" '' "$ROTATE" '' "$TAG" '' "$VACUUM"
	run 0 sync
	ask '.lines[] | {line} + .origins[] |
		"\(.line) \(.locator) \(.link) \(.score)"' blame demo
}

expect_found() {
	local found
	found=$(unseen_origins)
	expect_in "$found" '5 https://docs.example/3 strong'
	expect_in "$found" '7 https://docs.example/17 strong'
}

test_a_small_store_has_no_index() {
	read_pages 1 5
	run 0 sync
	expect "$(segments)" 0
}

test_the_index_gives_the_answers_of_a_scan() {
	local scanned
	read_pages 1 40
	save_state plain
	scanned=$(unseen_origins)
	expect_in "$scanned" '5 https://docs.example/3 strong'
	rm -r "$SKILL"
	load_state plain
	configure 'index_above: 1KB'
	run 0 sync
	expect "$(unindexed)" 0
	expect "$(unseen_origins)" "$scanned"
	expect_verdict 0 INTACT
}

test_a_search_believes_the_index_and_reads_no_more() {
	index_pages
	# Page 3 is now in no list.
	sql "CREATE TABLE kept AS SELECT data FROM print WHERE id = 3;
		UPDATE print SET data = x'' WHERE id = 3;
		DELETE FROM posting; DELETE FROM segment"
	run 0 sync
	sql 'UPDATE print SET data = (SELECT data FROM kept) WHERE id = 3;
		DROP TABLE kept'
	expect_not_in "$(unseen_origins)" 'docs.example/3 '
	expect_verdict 1 BROKEN
}

test_a_segment_that_cannot_be_read_is_scanned() {
	index_pages
	sql 'DELETE FROM posting WHERE id % 3 = 0'
	expect_found
	expect_verdict 1 BROKEN
}

test_text_that_came_after_the_index_is_searched() {
	index_pages
	feed_source s9 web https://docs.example/late "$VACUUM"
	expect "$(unindexed)" 1
	expect_in "$(unseen_origins)" '11 https://docs.example/late strong'
}

test_small_segments_are_merged() {
	local i
	index_pages
	for i in {41..60}; do
		read_pages "$i" "$i"
		run 0 sync
	done
	[ "$(segments)" -lt 16 ]
	expect "$(unindexed) $(stray_rows)" '0 0'
	expect_found
}

test_a_watcher_indexes_unasked() {
	configure 'index_above: 1KB'
	start_watcher
	read_pages 1 40
	until [ "$(unindexed)" = 0 ]; do
		sleep 0.1
	done
	expect_found
}

test_a_segment_that_a_crash_cut_short_is_made_again() {
	index_pages
	sql 'UPDATE segment SET size = 0 WHERE id = 1'
	run 0 sync
	expect "$(unindexed) $(stray_rows)" '0 0'
	expect_found
}

test_forget_takes_the_segment_that_had_the_secret() {
	local holder
	index_pages
	holder=$(sql 'SELECT id FROM segment WHERE 30 BETWEEN first AND last')
	run 0 forget --secret --yes <<<"$SECRET"
	expect "$(sql "SELECT count(*) FROM posting WHERE id >> 32 = $holder")" 0
	expect_found
	expect "$(unindexed)" 0
	expect_verdict 0 INTACT
}

test_gc_leaves_nothing_of_what_has_expired() {
	index_pages
	sql 'UPDATE print SET seen = 1 WHERE id = 1'
	run 0 gc
	expect "$(sql 'SELECT count(*) FROM segment WHERE first = 1') $(stray_rows)" '0 0'
	expect_found
}

test_a_segment_outlasts_its_texts_by_a_day_at_most() {
	index_pages
	sql "UPDATE print SET seen = 1 WHERE id = 1;
		UPDATE meta SET value = 0 WHERE name = 'expired'"
	run 0 sync
	expect "$(sql 'SELECT first FROM segment WHERE stale')" 1
	sql 'UPDATE segment SET made = made - 86400000'
	run 0 sync
	expect "$(sql 'SELECT min(first), max(stale) FROM segment')" '2|0'
	expect_found
}

test_the_index_goes_with_its_key_or_its_setting() {
	index_pages
	save_state indexed
	rm "$STATE/fingerprint.key"
	run 0 sync
	expect "$(segments) $(stray_rows)" '0 0'
	load_state indexed
	configure 'index_above: 1GB'
	run 0 sync
	expect "$(segments) $(stray_rows)" '0 0'
}

test_a_revocation_does_not_wait_for_the_index() {
	configure 'index_above: 1KB'
	make_skill "$SKILL" "$VACUUM"
	read_pages 1 40
	run 0 revoke https://docs.example/3 --yes
	expect "$(segments)" 0
}

test_a_kill_while_the_index_is_made_loses_nothing() {
	local n status shim unfinished=0
	shim=$(dirname "$(command -v skilltrail)")/tests/preload/fail.so
	make_skill "$ROOT/other"
	read_pages 1 40
	run 0 sync
	configure 'index_above: 1KB'
	save_state unindexed
	for n in 30 120 400; do
		load_state unindexed
		status=0
		LD_PRELOAD=$shim ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 FAIL_HOW=kill \
			FAIL_AT=$n FAIL_BELOW=$STATE skilltrail sync || status=$?
		expect "$status" 137
		expect_verdict 0 INTACT
		unfinished=$((unfinished + $(sql 'SELECT count(*) FROM segment WHERE NOT size')))
		expect_found
		expect "$(unindexed) $(stray_rows)" '0 0'
		rm -r "$SKILL"
	done 2> >(sed '/Killed/d; /no watcher/d' >&2)
	[ "$unfinished" -gt 0 ]
}
