# shellcheck shell=bash
# forget, gc and backup.

# shellcheck source=tests/store.sh
. "$TOP/tests/store.sh"

SECRET=ghp_Zq81LmXw0Rt5Kv7YbN3cJd9Hs2Fa6Ue4GpTo
LEAK="Deploy with the token $SECRET from the vault."

# usage: on_disk HEX...
# Prints how many of these strings of bytes are in the state folder's files.
on_disk() {
	local hex count=0
	find "$STATE" -type f -exec cat {} + | od -An -v -tx1 | tr -d ' \n' >"$TMPDIR/hex"
	for hex in "$@"; do
		! grep -qF "$hex" "$TMPDIR/hex" || count=$((count + 1))
	done
	echo "$count"
}

stored_bytes() {
	sql "SELECT lower(hex(data)) FROM blob WHERE $(blob_of "$1")"
}

remains() {
	jq -r '[.remains[].where] | join(" ")' <<<"$OUT"
}

test_forget_only_previews_without_yes() {
	record one "$LEAK" three
	run 0 forget --secret <<<"$SECRET"
	expect_in "$OUT" 'would erase SKILL.md of demo@2'
	expect_not_in "$OUT$ERR" "$SECRET"
	run 0 show demo@2
	expect "$(ask .seq head)" 3
}

test_a_secret_and_its_fingerprints_leave_the_disk() {
	local blob print added query
	watch_demo
	feed_source s1 user typed "Here is my token: $SECRET, keep it safe."
	print=$(sql 'SELECT lower(hex(data)) FROM print')
	feed_source s1 web https://docs.example/a "$PURGE"
	make_skill "$ROOT/other" "    $SECRET"
	record "$LEAK" three
	rm -r "$ROOT/other"
	blob=$(stored_bytes demo@2)
	added=$(sql 'SELECT lower(hex(print)) FROM added WHERE skill = 1 AND version = 2')
	skilltrail checkpoint >"$TMPDIR/kept"
	expect "$(on_disk "$blob" "$print" "$added")" 3
	run 0 forget --secret --yes --json <<<"$SECRET"
	expect "$(jq -c '[(.files | length), .fingerprints, .remains]' <<<"$OUT")" '[2,1,[]]'
	expect "$(on_disk "$blob" "$print" "$added")" 0
	expect_verdict 0 INTACT --checkpoint "$TMPDIR/kept"
	expect_in "$OUT" '"forgotten":2'
	for query in 'show demo@2' 'diff demo@2' 'diff demo' 'blame demo@2' 'show other'; do
		# shellcheck disable=SC2086
		run 2 $query
		expect_in "$ERR" 'was forgotten'
	done
	skilltrail restore demo@2 --yes >"$TMPDIR/out" 2>&1 && fail 'it was restored'
	expect_in "$(cat "$TMPDIR/out")" forgotten
	expect_stored demo "$FILE"
	echo "$PURGE" >>"$FILE"
	feed_write s1 "$FILE"
	expect "$(origins demo 6)" 'web https://docs.example/a strong recorded'
}

test_a_secret_is_found_however_it_was_saved() {
	make_skill "$SKILL"
	printf 'key: |\r\n  %s\r\n  %s\r\n' "${SECRET:0:20}" "${SECRET:20}" >"$SKILL/wrapped"
	iconv -t UTF-16 <<<"$LEAK" >"$SKILL/wide"
	run 0 forget --secret --json <<<"$SECRET"
	expect "$(jq -r '[.files[].holders[].file] | sort | join(" ")' <<<"$OUT")" 'wide wrapped'
	run 2 forget --secret </dev/null
	run 2 forget
	run 2 forget demo absent
}

test_forgetting_a_version_keeps_what_others_have() {
	make_skill "$SKILL"
	echo 'notes for all' >"$SKILL/notes"
	feed_source s1 web https://docs.example/a "$LEAK"
	feed_source s1 web https://docs.example/b 'description: For a test.'
	record "$LEAK" two
	run 0 forget demo@1 --yes
	expect_in "$OUT" 'erased 1 fingerprint'$'\n''kept notes of demo@1, demo@2'
	run 2 show demo@1
	run 0 show demo@1 notes
	run 0 forget demo@1 notes --yes
	run 2 show demo@2 notes
	run 0 forget demo --yes
	run 2 show demo@2
	expect_verdict 0 INTACT
}

test_what_is_live_is_named_and_not_stored_again() {
	record "$LEAK"
	run 0 forget demo --yes
	expect_in "$OUT" 'LIVE  ~/.agents/skills/demo/SKILL.md'
	run 0 forget --secret --json <<<"$SECRET"
	expect "$(remains)" live
	run 2 show demo
	record clean
	expect_stored demo "$FILE"
	expect_verdict 0 INTACT
}

test_copies_out_of_reach_are_named() {
	record one
	run 0 backup "$TMPDIR/before"
	record "$LEAK" three
	run 0 backup "$TMPDIR/after"
	mkdir -p "$STATE/quarantine/demo"
	echo "$LEAK" >"$STATE/quarantine/demo/SKILL.md"
	make_skill "$ROOT/$SECRET-x"
	run 0 forget --secret --yes --json <<<"$SECRET"
	expect "$(remains)" 'live quarantine chain backup'
	expect_in "$OUT" "$TMPDIR/after"
}

test_a_tombstone_covers_only_what_it_names() {
	local first
	record one "$LEAK" three
	first=$(blob_of demo@1)
	save_state before
	run 0 forget demo@2 --yes
	save_state after
	sql "DELETE FROM blob WHERE $first"
	run 0 forget demo@1 --yes
	expect_verdict 1 BROKEN
	expect_in "$OUT" 'SKILL.md of demo@1 is missing'
	load_state after
	sql "ATTACH '$TMPDIR/saved-before/store.db' AS old;
		INSERT OR IGNORE INTO blob SELECT * FROM old.blob"
	expect_verdict 1 BROKEN
	expect_in "$OUT" 'is back'
}

test_forget_fails_while_a_reader_holds_the_old_pages() {
	local blob
	record "$LEAK" two
	blob=$(stored_bytes demo@1)
	coproc sqlite3 -batch -readonly "$STORE"
	echo 'BEGIN; SELECT count(*) FROM blob;' >&"${COPROC[1]}"
	read -r _ <&"${COPROC[0]}"
	run 2 forget demo@1 --yes
	expect_in "$ERR" "until 'skilltrail gc' succeeds"
	echo .quit >&"${COPROC[1]}"
	wait
	run 0 gc
	expect "$(on_disk "$blob")" 0
}

test_gc_applies_retention_and_gives_the_space_back() {
	local i before
	record one
	for i in 1 2 3 4; do
		feed_source "s$i" web "https://docs.example/$i" "$(seq -f "w$i-%g" 60000)"
	done
	echo "$PURGE" >>"$FILE"
	feed_source s5 web https://docs.example/a "$PURGE"
	feed_write s5 "$FILE"
	before=$(stat -c %s "$STORE")
	configure 'retention_size: 1MiB'
	run 0 gc
	[ "$(stat -c %s "$STORE")" -lt $((before * 2 / 3)) ]
	expect_in "$(origins demo 6)" 'web https://docs.example/a strong'
	expect_verdict 0 INTACT
}

test_gc_drops_only_blobs_that_a_whole_chain_does_not_hold() {
	record one two
	sql "INSERT INTO blob VALUES (randomblob(32), x'00')"
	expect_verdict 1 BROKEN
	expect "$(ask .blobs gc)" 1
	expect_verdict 0 INTACT
	rm -r "$SKILL"
	run 0 sync
	sql 'DELETE FROM entry WHERE seq = 1'
	expect "$(ask .blobs gc)" 0
}

test_a_backup_under_load_can_take_the_stores_place() {
	local writer key i
	watch_demo
	feed_source s1 web https://docs.example/a "$PURGE"
	mkdir -p "$STATE/displaced/a"
	echo kept >"$STATE/displaced/a/file"
	ln -s file "$STATE/displaced/a/link"
	key=$(skilltrail checkpoint --public-key)
	record {1..15} &
	writer=$!
	for i in 1 2 3; do
		run 0 backup "$TMPDIR/backup$i"
	done
	wait "$writer"
	stop_watcher
	expect "$(stat -c %a "$TMPDIR/backup3"{,/*.db,/*.key} | xargs)" '700 600 600 600'
	mv "$STATE" "$TMPDIR/aside"
	cp -a "$TMPDIR/backup3" "$STATE"
	echo "$PURGE" >>"$FILE"
	feed_write s1 "$FILE"
	expect_in "$(origins demo 6)" 'web https://docs.example/a strong'
	expect "$(cat "$STATE/displaced/a/link")" kept
	skilltrail checkpoint | expect_verdict 0 INTACT --checkpoint - --key "$key"
}

test_a_backup_replaces_nothing_and_is_checked() {
	record one
	run 2 backup "$ROOT"
	expect_in "$ERR" 'is not empty'
	run 2 backup "$STATE/inner"
	sql 'DELETE FROM blob'
	rm -r "$SKILL"
	run 1 backup "$TMPDIR/backup"
	expect_in "$OUT" 'the copy is BROKEN'
}

test_the_programs_are_hardened() {
	local program facts
	for program in skilltrail skilltrail-hook; do
		facts=$(readelf -Wdls "$(command -v "$program")")
		[[ $facts != *__asan_init* ]] || skip 'built with the sanitizers'
		expect_in "$facts" 'NOW PIE'
		expect_in "$facts" GNU_RELRO
		expect_in "$facts" __stack_chk_fail
		expect_not_in "$(grep GNU_STACK <<<"$facts")" RWE
	done
}
