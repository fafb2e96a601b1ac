# shellcheck shell=bash
# The watcher as a process: idle, busy, doubled, absent, killed or out of space.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"
export ALSO_WITH='fanotify poll'

# Prints how often the watcher has left a processor, and how long it had one.
activity() {
	grep ctxt_switches "/proc/$WATCHER/status"
	cut -d ' ' -f 14,15 "/proc/$WATCHER/stat"
}

# The first tries may catch the end of the last query.
test_an_idle_watcher_does_not_wake() {
	local before
	export ALSO_WITH=fanotify
	mkdir -p ~/.claude/projects/p
	configure 'poll: 100ms'
	watch_demo
	echo new >>"$FILE"
	settle
	for _ in {1..5}; do
		before=$(activity)
		sleep 2.1
		[ "$(activity)" != "$before" ] || return 0
	done
	fail 'the watcher keeps waking'
}

test_600_skills_deleted_are_all_recorded_and_shown_as_one_line() {
	local dir
	mkdir -p "$ROOT"/s{1..600}
	for dir in "$ROOT"/*; do
		echo "$dir" >"$dir/SKILL.md"
	done
	be_patient
	start_watcher
	rm -r "$ROOT"
	expect "$(ask '[.versions[] | select(.change == "removed")] | length' log)" 600
	run 0 log
	expect "$(grep -c removed <<<"$OUT")" 1
	expect_in "$(grep removed <<<"$OUT")" '600 skills'
	expect "$(grep -c removed "$WATCH_LOG")" 1
	expect_in "$(grep removed "$WATCH_LOG")" '600 skills'
	expect "$(skilltrail show s600@1)" "$ROOT/s600"
}

test_a_second_watcher_is_refused_and_the_first_goes_on() {
	watch_demo
	run 2 watch
	expect_in "$ERR" 'already running'
	echo new >>"$FILE"
	expect_one_edit
}

# usage: tell_story BARRIER...
# Prints the record that a series of changes leaves.
tell_story() {
	make_skill "$SKILL" one && "$@"
	echo two >>"$FILE" && "$@"
	echo notes >"$SKILL/notes" && "$@"
	mv "$SKILL" "$ROOT/other" && "$@"
	chmod +x "$ROOT/other/notes" && "$@"
	mv "$ROOT/other" "$TMPDIR/gone" && "$@"
	rm -r "$TMPDIR/gone"
	sql "SELECT skill, version, name, path, json_extract(body,
		'\$.change', '\$.tree', '\$.added', '\$.removed')
		FROM entry WHERE type = 'version'"
}

test_sync_alone_gives_the_same_record_as_a_watcher() {
	local watched
	configure 'max_delay: 60s'
	start_watcher
	watched=$(tell_story settle)
	stop_watcher
	rm -r "$STATE"
	run 0 sync
	expect "$(tell_story skilltrail sync)" "$watched"
	expect "$(changes)" 'created modified modified moved modified removed'
}

test_syncs_at_once_record_a_change_once() {
	local pid pids=()
	make_skill "$SKILL"
	for _ in {1..6}; do
		skilltrail sync &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	expect "$(changes)" found
}

# A reader takes the write lock for a moment if it finds the log's index torn.
test_a_write_waits_for_the_lock_on_the_database() {
	local line pid
	strace -o /dev/null true 2>/dev/null || skip 'strace cannot run here'
	skilltrail sync
	make_skill "$SKILL"
	coproc HOLDER { sqlite3 "$HOME/.local/state/skilltrail/store.db"; }
	echo "BEGIN IMMEDIATE; SELECT 'held';" >&"${HOLDER[1]}"
	read -r -u "${HOLDER[0]}" line
	mkfifo "$TMPDIR/sleeps"
	ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -o "$TMPDIR/sleeps" \
		-e trace=/nanosleep skilltrail sync &
	pid=$!
	{
		read -r line
		echo .quit >&"${HOLDER[1]}"
		cat >/dev/null
	} <"$TMPDIR/sleeps"
	wait "$pid"
	expect_in "$line" nanosleep
	expect "$(changes)" created
}

test_a_stopping_watcher_records_what_is_still_settling() {
	be_patient
	watch_demo
	echo new >>"$FILE"
	stop_watcher
	expect_one_edit
}

test_a_killed_watcher_leaves_a_sound_record_to_go_on_from() {
	local round head
	make_skill "$SKILL"
	for round in {1..8}; do
		start_watcher
		head=$(ask .hash head)
		echo "round $round" >>"$FILE"
		sleep "0.0$((26 + round * 2))"
		kill_watcher
		run 0 verify --head "$head"
	done
	start_watcher
	expect "$(ask .versions status)" 9
	expect_stored demo "$FILE"
}

test_a_failing_store_neither_ends_the_watcher_nor_loses_a_change() {
	configure 'max_delay: 60s'
	watch_demo
	prlimit --pid "$WATCHER" --fsize=500000:
	head -c 1000000 /dev/urandom >"$SKILL/noise"
	run 2 sync
	expect_in "$ERR" store.db
	run 0 status
	expect_in "$ERR" 'the watcher cannot record'
	expect "$(changes)" found
	prlimit --pid "$WATCHER" --fsize=unlimited:
	await_output modified
	expect_one_edit
	expect_stored demo "$SKILL/noise"
	# A retry may get as far as to record its gap, and then fail again.
	expect "$(gaps | tr ' ' '\n' | sort -u)" stopped
	run 0 verify
}

test_sync_reports_a_failing_store_and_keeps_what_it_had() {
	make_skill "$SKILL"
	run 0 sync
	head -c 1000000 /dev/urandom >"$SKILL/noise"
	(ulimit -f 500 && run 2 sync && expect_in "$ERR" store.db)
	run 0 verify
	run 0 sync
	expect_one_edit
}

test_the_watcher_outlives_the_reader_of_its_output() {
	make_skill "$SKILL"
	mkfifo "$TMPDIR/pipe"
	skilltrail watch >"$TMPDIR/pipe" 2>"$WATCH_LOG" &
	WATCHER=$!
	head -n 1 "$TMPDIR/pipe"
	echo new >>"$FILE"
	expect_one_edit
	settle
	kill_watcher
}

test_the_watcher_ends_if_its_state_folder_is_removed() {
	local status=0
	watch_demo
	rm -r "$STATE"
	echo new >>"$FILE"
	wait "$WATCHER" || status=$?
	WATCHER=
	expect "$status" 2
	expect_in "$(cat "$WATCH_LOG")" 'has been removed'
}

test_the_watcher_ends_if_its_database_is_removed() {
	local status=0
	watch_demo
	rm "$STORE"*
	echo new >>"$FILE"
	wait "$WATCHER" || status=$?
	WATCHER=
	expect "$status" 2
	expect_in "$(cat "$WATCH_LOG")" 'has been removed'
}
