# shellcheck shell=bash
# Checkpoints, and what verify and the independent verifier make of tampering.

# shellcheck source=tests/store.sh
. "$TOP/tests/store.sh"

KEY=$TMPDIR/key KEPT=$TMPDIR/checkpoints

keep_checkpoint() {
	[ -e "$KEY" ] || skilltrail checkpoint --public-key >"$KEY"
	skilltrail checkpoint >>"$KEPT"
}

# usage: expect_both STATUS STATE
# Both verifiers agree on the record and what was kept.
expect_both() {
	local said status=0
	skilltrail export >"$TMPDIR/export" || [ ! -e "$STATE" ]
	said=$("$TOP/scripts/verify_export.py" "$TMPDIR/export" \
		--checkpoint "$KEPT" --key "$KEY") || status=$?
	expect "$status ${said%%:*}" "$1 $2"
	expect_verdict "$1" "$2" --checkpoint "$KEPT" --key "$KEY"
}

expect_bad() {
	expect "$(jq .bad <<<"$OUT")" "$1"
}

test_without_an_anchor_only_consistency_is_claimed() {
	record one
	run 0 verify
	expect_in "$OUT" 'consistency only'
	keep_checkpoint
	run 0 verify --checkpoint "$KEPT" --key "$(cat "$KEY")"
	expect_not_in "$OUT" 'consistency only'
	record two
	run 0 verify --checkpoint "$KEPT" --key "$KEY"
	expect_in "$OUT" 'up to entry 1; the rest were checked for consistency only'
}

test_an_empty_chain_is_not_signed() {
	run 3 checkpoint
	run 0 sync
	run 3 checkpoint
	expect "$OUT" ''
}

test_a_checkpoint_states_the_head() {
	record one two
	run 0 checkpoint
	expect_in "$OUT" "skilltrail checkpoint 2 $(ask .hash head) "
	expect "$(ask .key checkpoint)" "$(skilltrail checkpoint --public-key)"
}

test_a_rollback_is_caught() {
	record one
	save_state early
	keep_checkpoint
	record two three
	keep_checkpoint
	expect_both 0 INTACT
	load_state early
	expect_verdict 0 INTACT
	expect_both 1 TRUNCATED
	expect_bad 2
	rm -r "$STATE"
	expect_both 1 TRUNCATED
}

test_a_history_signed_anew_with_the_same_key_is_caught() {
	record one
	save_state early
	keep_checkpoint
	record two
	keep_checkpoint
	load_state early
	record other three
	keep_checkpoint
	expect_both 1 TRUNCATED
	expect_bad 2
}

test_a_history_signed_anew_with_another_key_is_caught() {
	record one
	keep_checkpoint
	rm -r "$STATE" "$KEPT"
	record other
	keep_checkpoint
	expect_both 1 BROKEN
	run 0 verify --checkpoint "$KEPT"
	expect_in "$OUT" "the record's own"
	configure "public_keys: [$(cat "$KEY")]"
	expect_verdict 1 BROKEN --checkpoint "$KEPT"
	expect_in "$OUT" '"trust":"pinned"'
}

test_an_altered_checkpoint_is_caught() {
	record one
	keep_checkpoint
	sed -i '1s/ 2\(...-\)/ 3\1/' "$KEPT"
	expect_both 1 BROKEN
	expect_in "$OUT" 'line 1 has a bad signature'
}

test_what_cannot_be_checked_is_no_pass() {
	record one
	keep_checkpoint
	run 2 verify --checkpoint "$KEY"
	expect_in "$ERR" 'holds no checkpoint'
	run 2 verify --checkpoint <(head -c 150 "$KEPT")
	expect_in "$ERR" 'cut short'
	run 2 verify --checkpoint "$KEPT" --key "$(head -c 60 "$KEY")"
	run 2 verify --checkpoint "$KEPT" --key "$KEPT"
	run 2 verify --key "$KEY"
}

test_checkpoints_are_found_in_any_log() {
	local form
	record one
	keep_checkpoint
	record two
	keep_checkpoint
	for form in "sed 's/^/Mar 01 09:30:00 box skilltrail[7]: /'" \
		"sed 's/\$/\\r/'" "jq -cR '{MESSAGE: .}'" "jq -acR ." \
		'cat -v'; do
		eval "$form" <"$KEPT" >"$TMPDIR/log"
		expect "$(ask .checkpoints verify --checkpoint - <"$TMPDIR/log")" 2
	done
	iconv -t UTF-16 "$KEPT" >"$TMPDIR/log"
	run 2 verify --checkpoint "$TMPDIR/log"
	expect_in "$ERR" 'is UTF-16'
}

test_trust_follows_a_rotation() {
	record one
	keep_checkpoint
	save_state early
	start_watcher
	run 0 checkpoint --rotate
	expect "$OUT" "$(skilltrail checkpoint --public-key)"
	expect_not_in "$(cat "$KEY")" "$OUT"
	stop_watcher
	run 0 checkpoint --rotate
	expect "$(cd "$STATE" && echo signing*)" signing.key
	keep_checkpoint
	expect_both 0 INTACT
	expect_in "$OUT" '"checkpoints":2,"untrusted":0'
	load_state early
	expect_both 1 TRUNCATED
}

test_a_retired_key_signs_for_nothing_later() {
	record one
	skilltrail checkpoint --public-key >"$KEY"
	cp "$STATE/signing.key" "$TMPDIR/old"
	run 0 checkpoint --rotate
	cp "$TMPDIR/old" "$STATE/signing.key"
	record two
	keep_checkpoint
	expect_both 1 BROKEN
}

test_a_lost_signing_key_is_replaced_but_not_trusted() {
	record one
	keep_checkpoint
	rm "$STATE/signing.key"
	run 2 checkpoint
	expect_in "$ERR" 'is missing'
	record two
	keep_checkpoint
	expect_both 0 INTACT
	expect_in "$OUT" '"anchored":1,"checkpoints":1,"untrusted":1'
	expect_in "$OUT" '"keys_lost":1'
	skilltrail checkpoint --public-key >>"$KEY"
	expect "$(ask .checkpoints verify --checkpoint "$KEPT" --key "$KEY")" 2
}

test_the_watcher_logs_checkpoints_and_hands_them_over() {
	mkfifo "$TMPDIR/pipe"
	configure "checkpoint_command: cat >$TMPDIR/pipe"
	watch_demo
	KEY=$(skilltrail checkpoint --public-key)
	expect "$(ask .anchored verify --checkpoint "$TMPDIR/pipe" --key "$KEY")" \
		"$(ask .seq head)"
	stop_watcher
	configure
	start_watcher
	echo new >>"$FILE"
	stop_watcher
	KEPT=$WATCH_LOG
	expect_both 0 INTACT
	expect "$(jq .anchored <<<"$OUT")" "$(ask .seq head)"
}

test_a_command_that_hangs_or_fails_holds_up_nothing() {
	mkfifo "$TMPDIR/gate"
	configure "checkpoint_command: test -e $KEPT || read -r _ <$TMPDIR/gate; cat >>$KEPT; exit 3"
	watch_demo
	record two three
	expect "$(changes)" 'found modified modified'
	echo >"$TMPDIR/gate"
	await_output 'checkpoint_command ended with status 3'
	WATCH_LOG=$KEPT await_output "checkpoint $(ask .seq head) "
}

# usage: expect_broken_at SEQ SQL
expect_broken_at() {
	local said
	load_state sound
	sql "$2"
	expect_verdict 1 BROKEN
	expect_bad "$1"
	said=$(skilltrail export | "$TOP/scripts/verify_export.py" /dev/stdin || true)
	expect_in "$said" "BROKEN: entry $1:"
}

test_a_removed_added_or_reordered_entry_is_named() {
	record one two three four
	save_state sound
	expect_broken_at 2 'DELETE FROM entry WHERE seq = 2'
	expect_broken_at 2 'DELETE FROM entry WHERE seq = 2;
		UPDATE entry SET seq = seq - 1 WHERE seq > 2'
	expect_broken_at 2 'UPDATE entry SET seq = 9 WHERE seq = 2;
		UPDATE entry SET seq = 2 WHERE seq = 3; UPDATE entry SET seq = 3 WHERE seq = 9'
	expect_broken_at 5 'INSERT INTO entry SELECT 5, time, type, skill, 5, name, path,
		body, hash, hash, salt, original FROM entry WHERE seq = 4'
	expect_broken_at 3 "UPDATE entry SET body = replace(body, 'modified', 'modifieD')
		WHERE seq = 3"
}

test_an_entry_appended_with_a_true_hash_is_named() {
	record one
	save_state early
	record two
	save_state late
	load_state early
	sql "ATTACH '$TMPDIR/saved-late/store.db' AS late;
		INSERT OR IGNORE INTO blob SELECT * FROM late.blob;
		INSERT OR IGNORE INTO entry SELECT * FROM late.entry"
	expect_verdict 1 BROKEN
	expect_bad 2
}

test_names_that_are_not_text_survive_an_export() {
	make_skill "$ROOT/"$'a\xff\n\e"b'
	run 0 sync
	keep_checkpoint
	expect_both 0 INTACT
	expect "$(jq -r .name_hex "$TMPDIR/export")" 61ff0a1b2262
}

fill_tables() {
	record one
	feed_source s1 web https://docs.example/a "$PURGE"
	echo "$PURGE" >>"$FILE"
	feed_write s1 "$FILE"
	run 0 backup "$TMPDIR/backup"
	save_state sound
}

# usage: expect_caught SQL
expect_caught() {
	load_state sound
	sql "$1"
	skilltrail verify >"$TMPDIR/out" 2>&1 && fail "not caught: $1"
	grep -q '^\(BROKEN\|TRUNCATED\)' "$TMPDIR/out" || fail "$1: $(cat "$TMPDIR/out")"
}

# The tables and columns come from the schema, so a new one is tested too.
test_an_edit_to_any_table_is_caught() {
	local table column type values tested=0
	fill_tables
	for table in $(sql "SELECT name FROM sqlite_schema WHERE type = 'table'"); do
		load_state sound
		values=$(sql "SELECT group_concat(CASE type WHEN 'TEXT' THEN '''x'''
			WHEN 'BLOB' THEN 'x''00''' ELSE 77777 END) FROM pragma_table_info('$table')")
		if [ "$(sql "SELECT count(*) FROM \"$table\"")" != 0 ]; then
			while IFS='|' read -r column type; do
				case $type in
				TEXT) type="ifnull(\"$column\", '') || 'x'" ;;
				BLOB) type="CAST(ifnull(\"$column\", '') || 'x' AS BLOB)" ;;
				*) type="~ifnull(\"$column\", 0)" ;;
				esac
				expect_caught "UPDATE \"$table\" SET \"$column\" = $type"
				tested=$((tested + 1))
			done < <(sql "SELECT name, type FROM pragma_table_info('$table')")
			expect_caught "DELETE FROM \"$table\""
		fi
		expect_caught "INSERT INTO \"$table\" VALUES ($values)"
	done
	[ "$tested" -gt 50 ]
}

test_a_change_to_the_schema_is_caught() {
	local type name
	fill_tables
	while IFS='|' read -r type name; do
		expect_caught "DROP $type \"$name\""
	done < <(sql "SELECT type, name FROM sqlite_schema
		WHERE sql NOT NULL AND name NOT LIKE 'sqlite%'")
	expect_caught 'CREATE VIEW more AS SELECT 1'
	expect_caught 'CREATE TABLE more (a)'
	expect_caught 'CREATE INDEX more ON entry (time)'
	expect_caught 'ALTER TABLE root ADD COLUMN more TEXT'
	expect_caught 'ALTER TABLE root RENAME TO old; CREATE VIEW root AS SELECT * FROM old'
	expect_caught 'CREATE TRIGGER more AFTER INSERT ON entry BEGIN DELETE FROM entry; END'
	expect_in "$(cat "$TMPDIR/out")" "the trigger 'more' has been added"
	record two
	expect "$(changes)" 'found modified modified'
}

test_an_index_that_hides_an_entry_is_caught() {
	local definition
	fill_tables
	definition=$(sql "SELECT quote(sql) FROM sqlite_schema WHERE name = 'entry_subject'")
	expect_caught "DROP INDEX entry_subject;
		CREATE INDEX entry_subject ON entry (type, skill, version) WHERE version != 2;
		PRAGMA writable_schema = ON;
		UPDATE sqlite_schema SET sql = $definition WHERE name = 'entry_subject'"
}

test_an_edit_still_shows_once_the_row_has_been_written_again() {
	record one
	sql "UPDATE meta SET value = 1 WHERE name = 'looked'"
	record two
	expect_verdict 1 BROKEN
	expect_in "$OUT" "the table 'meta'"
}

answers() {
	local query
	for query in log status 'blame demo' 'show demo@1' 'descendants docs.example' export; do
		# shellcheck disable=SC2086
		skilltrail $query 2>/dev/null | grep -v ' ago\|just now' || true
	done
}

# A flip may land in unused space, and then it must change no answer.
test_a_flipped_bit_is_caught_or_changes_nothing() {
	local places offset byte before caught=0 round
	fill_tables
	before=$(answers)
	mapfile -t places < <({ cmp -l "$STORE" /dev/zero 2>/dev/null || [ $? = 1 ]; } |
		awk '{ print $1 - 1, $2 }')
	RANDOM=${SEED:-1}
	for ((round = 0; round < (${SOAK:-0} ? 2000 : 40); round++)); do
		read -r offset byte <<<"${places[(RANDOM * 32768 + RANDOM) % ${#places[@]}]}"
		load_state sound
		printf -v byte '\\%03o' $((8#$byte ^ 1 << RANDOM % 8))
		printf %b "$byte" | dd of="$STORE" bs=1 seek="$offset" conv=notrunc status=none
		if skilltrail verify >/dev/null 2>&1; then
			expect "$(answers)" "$before"
		else
			[ $? -le 2 ] || fail "verify crashed on a flip at $offset"
			caught=$((caught + 1))
		fi
	done
	[ "$caught" -gt $((round / 2)) ]
}
