# shellcheck shell=bash
# Following another program's database without disturbing it.
# shellcheck source=tests/database.sh
. "$TOP/tests/database.sh"

start() {
	hermes s1
	DEMO=$SKILLS/demo
	make_skill "$DEMO"
	sync_now
	next_tick
}

copy_a_line() {
	extract a "$PURGE"
	add_line "$DEMO" "$PURGE"
}

expect_attributed() {
	expect_recorded demo '5 web https://docs.example/a'
}

files() {
	stat -c '%n %i %s %y %z' "$DB"*
	sha256sum "$DB"*
}

expect_read_and_untouched() {
	local before
	before=$(files)
	sync_now
	expect_attributed
	expect "$(files)" "$before"
}

troubles() {
	ask '[.notices[].detail] | join(", ")' status
}

test_one_that_nobody_has_open_gains_no_files() {
	start
	copy_a_line
	[ ! -e "$DB-wal" ]
	expect_read_and_untouched
}

test_one_that_is_being_written_is_read_as_committed() {
	start
	hold 'SELECT count(*) FROM messages'
	copy_a_line
	hold "BEGIN IMMEDIATE; $(row user content "$ROTATE")"
	[ -s "$DB-wal" ]
	expect_read_and_untouched
	expect "$(ask .sources status)" 1
	release
}

test_the_log_of_a_crashed_agent_is_read_and_left() {
	start
	hold 'SELECT count(*) FROM messages'
	copy_a_line
	cp "$DB"* "$TMPDIR"
	release
	cp "$TMPDIR"/state.db* "${DB%/*}"
	expect_read_and_untouched
}

test_a_log_without_its_index_is_read_and_left() {
	start
	hold 'SELECT count(*) FROM messages'
	copy_a_line
	cp "$DB" "$DB-wal" "$TMPDIR"
	release
	cp "$TMPDIR"/state.db* "${DB%/*}"
	expect_read_and_untouched
}

test_the_watcher_keeps_neither_file_nor_lock() {
	start
	start_watcher
	hold 'SELECT count(*) FROM messages'
	copy_a_line
	expect_attributed
	# Stopped just after a look, it shows what it keeps between looks.
	until kill -STOP "$WATCHER" && [[ $(readlink /proc/"$WATCHER"/fd/*) != *state.db* ]]; do
		kill -CONT "$WATCHER"
	done
	expect "$(db 'PRAGMA wal_checkpoint(TRUNCATE)')" '0|0|0'
	release
	[ ! -e "$DB-wal" ]
}

test_a_locked_one_is_reported_and_read_once_it_is_free() {
	start
	db 'PRAGMA journal_mode = DELETE' >/dev/null
	copy_a_line
	hold 'BEGIN EXCLUSIVE'
	start_watcher
	expect "$(writer demo), $(troubles)" 'null null, the database is locked'
	hold ROLLBACK
	expect_attributed
	expect "$(troubles)" ''
	release
}

test_a_replaced_one_is_read_from_its_start() {
	start
	say One && say Two
	start_watcher
	rm "$DB"
	settle
	hermes s2
	copy_a_line
	expect_attributed
	expect "$(troubles)" ''
}

test_row_numbers_that_are_used_again_are_noticed() {
	start
	say One && say Two
	sync_now
	db 'DELETE FROM messages; DELETE FROM sqlite_sequence'
	copy_a_line
	sync_now
	expect_attributed
}

test_a_file_that_is_no_database_is_reported() {
	start
	seq 1000 >"$DB"
	sync_now
	expect "$(troubles)" 'not a sound SQLite database'
}

test_unknown_tables_make_the_reader_blind_until_they_are_known() {
	start
	copy_a_line
	db 'ALTER TABLE messages RENAME TO turns'
	sync_now
	expect "$(ask '.readers[0].blind' status)" true
	db 'ALTER TABLE turns RENAME TO messages'
	sync_now
	expect "$(ask '.readers[0].blind' status)" false
	expect_attributed
}

test_many_rows_are_each_read_once_over_several_turns() {
	start
	db "WITH n (i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 5000)
		INSERT INTO messages (session_id, role, content, timestamp)
		SELECT 's1', 'assistant', hex(randomblob(500)), $EPOCHREALTIME FROM n"
	copy_a_line
	sync_now
	expect_attributed
	expect "$(ask '.readers[0].records' status)" 5004
	expect "$(sqlite3 "$STATE/store.db" "SELECT body ->> '\$.sources[0].offset' FROM entry
		WHERE type = 'attribution' ORDER BY seq DESC LIMIT 1")" 5002
}

test_a_row_over_the_limit_is_a_gap() {
	start
	db "$(row user content x); UPDATE messages SET content = hex(zeroblob(33 << 20))"
	copy_a_line
	sync_now
	expect_attributed
	expect_in "$(skilltrail status)" '64 MiB'
}
