# shellcheck shell=bash
# Transcripts that are moved, compressed, and unpacked again.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

ARCHIVE=~/.codex/archived_sessions

begin() {
	session codex s1
	make_demo
	fetch a "$PURGE"
	fetch b "$ROTATE"
}

# usage: move_to FOLDER
move_to() {
	mkdir -p "$1"
	mv "$TRANSCRIPT"* "$1"
	TRANSCRIPT=$1/${TRANSCRIPT##*/}
}

archive() {
	move_to "$ARCHIVE"
}

compress() {
	zstd -q --rm "$TRANSCRIPT"
}

put_away() {
	archive
	compress
}

bring_back() {
	move_to ~/.codex/sessions/2026/12/25
	zstd -dq --rm "$TRANSCRIPT.zst"
}

# usage: pad MEGABYTES
pad() {
	jq -nc --argjson n "$1" 'range($n * 16) |
		{type: "compacted", payload: ("\(.) ........" * 8000)[:65536]}' >>"$TRANSCRIPT"
}

# usage: expect_read_once RECORDS
expect_read_once() {
	expect "$(ask '.readers[] | "\(.transcripts) \(.records) \(.unreadable)"' status)" "1 $1 0"
}

expect_quoted() {
	expect_in "$(ask '.lines[4].origins[0].why.passage' blame --why demo)" "$PURGE"
}

# usage: expect_warning TEXT
expect_warning() {
	run 0 status
	expect_in "$OUT" "${TRANSCRIPT##*/}.zst"
	expect_in "$OUT" "$1"
}

test_a_first_run_reads_archived_and_compressed_sessions() {
	local how
	for how in archive compress put_away; do
		begin
		write "$SKILL" "$PURGE"
		$how
		rm -r "$STATE"
		sync_now
		expect "$(writer demo), $(origins demo 5)" "codex s1, $(from_page a)"
		expect_quoted
		rm -r ~/.codex "$ROOT"
	done
}

# Each move comes before the last records have been read.
there_and_back() {
	local records
	begin
	sync_now
	write "$SKILL" "$PURGE"
	records=$(wc -l <"$TRANSCRIPT")
	put_away
	sync_now
	expect "$(writer demo), $(origins demo 5)" "codex s1, $(from_page a)"
	run 0 gc
	expect_read_once "$records"
	expect_quoted
	bring_back
	write "$SKILL" "$PURGE" "$ROTATE"
	sync_now
	expect "$(writer demo), $(origins demo 6)" "codex s1, $(from_page b)"
	expect_read_once "$(wc -l <"$TRANSCRIPT")"
	expect_quoted
}

test_a_session_is_put_away_and_resumed_between_syncs() {
	there_and_back
}

test_a_session_is_put_away_and_resumed_under_a_watcher() {
	start_watcher
	there_and_back
}

test_a_passage_is_quoted_from_where_the_transcript_has_gone() {
	session claude-code s1
	fetch a "$PURGE"
	write "$SKILL" "$PURGE"
	sync_now
	move_to ~/.claude/projects/other
	expect_quoted
	sync_now
	expect_read_once 4
}

test_another_transcript_of_the_same_name_is_read_from_its_start() {
	begin
	sync_now
	TRANSCRIPT=$ARCHIVE/${TRANSCRIPT##*/}
	mkdir "$ARCHIVE"
	record '"type":"session_meta","payload":{"id":"s2"}'
	write "$SKILL" "$VACUUM"
	sync_now
	expect "$(writer demo) $(ask '.readers[0].transcripts' status)" 'codex s2 2'
}

test_the_plain_file_counts_while_both_exist() {
	begin
	zstd -q "$TRANSCRIPT"
	write "$SKILL" "$PURGE"
	sync_now
	expect "$(writer demo)" 'codex s1'
	expect_read_once "$(wc -l <"$TRANSCRIPT")"
}

test_a_long_transcript_of_several_frames_is_read_on_in_turns() {
	local records
	begin
	pad 40
	sync_now
	zstd -c "$TRANSCRIPT" >"$TMPDIR/first"
	records=$(wc -l <"$TRANSCRIPT")
	: >"$TRANSCRIPT"
	pad 6
	write "$SKILL" "$PURGE"
	records=$((records + $(wc -l <"$TRANSCRIPT")))
	zstd -c "$TRANSCRIPT" | cat "$TMPDIR/first" - >"$TRANSCRIPT.zst"
	rm "$TRANSCRIPT"
	sync_now
	expect "$(writer demo), $(origins demo 5)" "codex s1, $(from_page a)"
	expect_read_once "$records"
}

test_old_text_is_reread_from_a_compressed_file() {
	AT=$(($(now_ms) - 400 * 86400000)) session codex s1
	AT=$(($(now_ms) - 400 * 86400000)) fetch a "$PURGE"
	pad 6
	write "$SKILL" "$PURGE"
	put_away
	sync_now
	expect "$(origins demo 5)" "$(from_page a)"
}

test_a_damaged_file_is_named_and_read_as_far_as_it_goes() {
	begin
	write "$SKILL" "$PURGE"
	pad 1
	compress
	cp "$TRANSCRIPT.zst" "$TMPDIR/whole"
	truncate -s -20 "$TRANSCRIPT.zst"
	start_watcher
	sync_now
	expect "$(writer demo)" 'codex s1'
	expect_warning 'cut short or corrupt'
	cat "$TMPDIR/whole" >"$TRANSCRIPT.zst"
	sync_now
	run 0 status
	expect_not_in "$OUT" Warnings
	echo 'Not a frame.' >"$TRANSCRIPT.zst"
	sync_now
	expect_warning 'cut short or corrupt'
}

test_a_file_that_unpacks_without_end_is_given_up() {
	begin
	head -c 300M /dev/zero | zstd -q >"$TRANSCRIPT.zst"
	rm "$TRANSCRIPT"
	sync_now
	expect_warning 'too large'
}
