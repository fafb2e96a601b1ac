# shellcheck shell=bash
# The store: its format, its chain, its blobs and its key.

# shellcheck source=tests/store.sh
. "$TOP/tests/store.sh"

KEY=$STATE/fingerprint.key

record_three_versions() {
	record one two 'três'
}

test_the_store_is_in_wal_mode_and_has_a_format_number() {
	run 0 sync
	expect "$(sql 'PRAGMA journal_mode')" wal
	[ "$(sql 'PRAGMA user_version')" -ge 1 ]
}

test_only_the_owner_can_reach_the_state() {
	umask 0
	mkdir -p "$STATE"
	watch_demo
	expect "$(stat -c %a "$STATE")" 700
	expect "$(stat -c %a "$STATE"/* | sort -u)" 600
}

test_a_record_that_cannot_be_written_can_still_be_verified() {
	skip_as_root
	record_three_versions
	chmod -R a-w "$STATE"
	expect_verdict 0 INTACT
}

# usage: expect_refused MESSAGE
expect_refused() {
	local command before
	before=$(sha256sum "$STORE" "$KEY")
	echo new >>"$FILE"
	for command in sync watch feed status log graph report verify head checkpoint export \
		gc {show,diff,blame,trace,descendants,resolve}\ demo 'attest 1' "backup $HOME/new" \
		{restore,revoke,rebuild,forget}' demo --yes' 'checkpoint --rotate'; do
		# shellcheck disable=SC2086
		run 2 $command <<<'{"type":"write","session":"s","path":"/a"}'
		expect_in "$ERR" "$1"
	done
	expect "$(sha256sum "$STORE" "$KEY")" "$before"
}

test_a_store_of_a_newer_format_is_refused_untouched() {
	record_three_versions
	sql 'PRAGMA user_version = 999'
	expect_refused 'needs a newer skilltrail'
}

test_another_programs_database_is_refused_untouched() {
	record_three_versions
	rm "$STORE"*
	sql 'CREATE TABLE other (a)'
	expect_refused 'is not a skilltrail store'
}

test_a_file_that_is_no_database_is_refused_untouched() {
	record_three_versions
	rm "$STORE"*
	seq 2000 >"$STORE"
	expect_refused 'not a database'
}

test_an_empty_chain_is_never_intact() {
	expect_verdict 3 EMPTY
	[ ! -e "$STATE" ]
	run 0 sync
	expect_verdict 3 EMPTY
	record_three_versions
	sql 'DELETE FROM entry'
	expect_verdict 1 TRUNCATED
}

test_a_sound_chain_is_intact_and_holds_its_earlier_heads() {
	local head
	record_three_versions
	head=$(ask .hash head)
	echo more >>"$FILE"
	run 0 sync
	expect_verdict 0 INTACT --head "$head"
	expect "$(ask .entries verify)" "$(sql 'SELECT count(*) FROM entry')"
}

test_a_change_to_any_field_breaks_the_chain() {
	local change
	record_three_versions
	cp "$STORE" "$TMPDIR/sound"
	for change in 'time = time + 1' "type = 'gap'" 'skill = 9' 'version = 9' \
		"name = 'x'" "path = 'x'" "body = body || ' '" 'prev = hash' \
		'hash = prev' 'seq = 99'; do
		sql "UPDATE entry SET $change WHERE seq = 2"
		expect_verdict 1 BROKEN
		expect "$(jq .bad <<<"$OUT")" 2
		rm "$STORE"*
		cp "$TMPDIR/sound" "$STORE"
	done
	expect_verdict 0 INTACT
}

test_a_missing_entry_breaks_the_chain() {
	record_three_versions
	sql 'DELETE FROM entry WHERE seq = 1'
	expect_verdict 1 BROKEN
}

test_a_lost_tail_stays_lost() {
	local head
	record_three_versions
	head=$(ask .hash head)
	sql 'DELETE FROM entry WHERE seq > 1'
	expect_verdict 1 TRUNCATED
	expect_verdict 1 TRUNCATED --head "$head"
	run 0 sync
	expect_verdict 1 TRUNCATED
	expect_verdict 1 TRUNCATED --head "$head"
	rm -r "$STATE"
	expect_verdict 1 TRUNCATED --head "$head"
}

test_the_chain_can_be_checked_with_sqlite3_and_sha256sum() {
	local seq prev
	watch_demo
	stop_watcher
	rm "$KEY"
	record_three_versions
	expect "$(sql 'SELECT DISTINCT type FROM entry' | grep -c 'gap\|key\|version')" 3
	prev=$(printf '0%.0s' {1..64})
	for seq in $(sql 'SELECT seq FROM entry ORDER BY seq'); do
		prev=$(entry_hash "$seq" "$prev")
		expect "$(sql "SELECT lower(hex(hash)) FROM entry WHERE seq = $seq")" "$prev"
	done
	expect "$(ask .hash head)" "$prev"
}

# usage: expect_first_version_lost FAULT
expect_first_version_lost() {
	run 2 show demo@1
	expect "$OUT" ''
	expect_in "$ERR" "is $1"
	expect_verdict 1 BROKEN
	expect_in "$OUT" "SKILL.md of demo@1 is $1"
}

test_a_blob_with_other_content_is_never_shown() {
	record_three_versions
	sql "UPDATE blob SET data = (SELECT data FROM blob WHERE $(blob_of demo@2))
		WHERE $(blob_of demo@1)"
	expect_first_version_lost damaged
}

test_a_blob_cut_short_is_never_shown() {
	record_three_versions
	sql "UPDATE blob SET data = substr(data, 1, 20) WHERE $(blob_of demo@1)"
	expect_first_version_lost damaged
}

test_a_missing_blob_is_reported() {
	record_three_versions
	sql "DELETE FROM blob WHERE $(blob_of demo@1)"
	expect_first_version_lost missing
}

test_a_blob_is_mended_from_the_disk() {
	record_three_versions
	sql "UPDATE blob SET data = x'00' WHERE $(blob_of demo@3)"
	expect_verdict 1 BROKEN
	run 0 sync
	expect_verdict 0 INTACT
}

test_recording_goes_on_when_every_blob_is_lost() {
	record_three_versions
	sql 'DELETE FROM blob'
	echo more >>"$FILE"
	run 0 sync
	expect_stored demo "$FILE"
	expect_verdict 1 BROKEN
}

# usage: expect_key_replaced CAUSE
expect_key_replaced() {
	expect "$(ask .key.fault status)" "$1"
	run 0 sync
	expect "$(ask '.key | "\(.fault) \(.replacements)"' status)" 'null 1'
	expect "$(sql "SELECT json_extract(body, '\$.cause') FROM entry
		WHERE type = 'key'")" "$1"
	expect "$(stat -c '%a %s' "$KEY")" '600 32'
	run 0 status
	expect_in "$OUT" 'key was lost, and replaced'
	expect_verdict 0 INTACT
}

test_a_lost_key_is_replaced_chained_and_shown() {
	record_three_versions
	rm "$KEY"
	expect_key_replaced missing
}

test_a_damaged_key_is_set_aside_and_replaced() {
	record_three_versions
	echo short >"$KEY"
	expect_key_replaced damaged
	expect "$(cat "$KEY".*)" short
}

test_a_different_key_is_chained() {
	record_three_versions
	head -c 32 /dev/urandom >"$KEY"
	expect_key_replaced different
}

test_a_key_lost_under_a_watcher_is_replaced_and_works() {
	local line='Purge the edge cache before every canary rollout.'
	watch_demo
	rm "$KEY"
	expect_key_replaced missing
	feed_source s1 web https://docs.example/a "$line"
	echo "$line" >>"$FILE"
	feed_write s1 "$FILE"
	expect "$(origins demo 6)" 'web https://docs.example/a strong recorded'
}
