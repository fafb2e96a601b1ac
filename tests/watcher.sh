# shellcheck shell=bash
# Shared by the tests of the watcher and of the record.

export SKILL=$ROOT/demo FILE=$ROOT/demo/SKILL.md STORE=$STATE/store.db

# Starts a watcher on one skill, whose line 5 is "old".
watch_demo() {
	make_skill "$SKILL" old
	start_watcher
}

# For a stimulus of several steps, between which a loaded machine may stall.
be_patient() {
	configure 'settle: 1s' 'max_delay: 60s'
}

# usage: expect_stored SKILL FILE
# The latest version holds the same bytes as that file of the skill.
expect_stored() {
	skilltrail show "$1" "${2##*/}" | cmp - "$2"
}

expect_one_edit() {
	expect "$(changes)" 'found modified'
	expect_stored demo "$FILE"
}

# Prints "NAME CHANGE" for every version, sorted.
history_by_name() {
	ask '[.versions[] | "\(.skill) \(.change)"] | sort | join(", ")' log
}

# Each prints the causes, sorted, on one line.
gaps() {
	ask '[.recent_gaps[].cause] | sort | join(" ")' status
}

notices() {
	ask '[.notices[].cause] | sort | join(" ")' status
}

# usage: await_output TEXT
# Waits for the watcher to print it. Unlike a query, this does not hurry it.
await_output() {
	until grep -qF -- "$1" "$WATCH_LOG"; do
		kill -0 "$WATCHER" || fail "the watcher has ended"
		sleep 0.05
	done
}

# Gives a stopped watcher more events than the kernel will queue. Each file
# makes two, even where one process's events are merged.
overflow_queue() {
	local size
	[ "$SKILLTRAIL_BACKEND" != poll ] || return 0
	size=$(cat "/proc/sys/fs/$SKILLTRAIL_BACKEND/max_queued_events")
	[ "$size" -le 200000 ] || skip "the kernel queues $size events"
	seq -f 'filler%.0f' $((size / 2 + 50)) >"$TMPDIR/fillers"
	(cd "$ROOT" && xargs touch <"$TMPDIR/fillers" && xargs rm <"$TMPDIR/fillers")
}

kill_watcher() {
	kill -KILL "$WATCHER"
	wait "$WATCHER" || true
	WATCHER=
}

# usage: sql STATEMENT
sql() {
	sqlite3 -batch "$STORE" "$1"
}
