# shellcheck shell=bash
# When events fail: the change is still found, and status says what was missed.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"
export ALSO_WITH='fanotify poll'

test_a_queue_overflow_is_a_gap_and_then_a_rescan() {
	export ALSO_WITH=fanotify
	watch_demo
	kill -STOP "$WATCHER"
	overflow_queue
	echo new >>"$FILE"
	make_skill "$ROOT/fresh"
	kill -CONT "$WATCHER"
	expect "$(history_by_name)" 'demo found, demo modified, fresh created'
	expect "$(gaps)" overflow
	expect "$(sql "SELECT type FROM entry WHERE type != 'attribution'
		ORDER BY seq" | xargs)" 'version gap version version'
	echo new >>"$ROOT/fresh/SKILL.md"
	expect "$(changes fresh)" 'created modified'
}

make_twenty_skills() {
	local i
	for i in {10..29}; do
		make_skill "$ROOT/s$i"
	done
}

# usage: expect_polling_past LIMIT
expect_polling_past() {
	run 0 status
	expect_in "$OUT" DEGRADED
	expect_in "$OUT" "directories polled; $1 reached"
	echo new >>"$ROOT/s29/SKILL.md"
	await_output modified
	make_skill "$ROOT/fresh"
	await_output created
	expect "$(gaps)" degraded
}

test_past_max_watches_the_rest_is_polled() {
	export ALSO_WITH=fanotify
	configure 'max_watches: 8' 'poll: 100ms'
	make_twenty_skills
	start_watcher
	expect_polling_past max_watches
}

test_polling_ends_once_there_are_watches_to_spare() {
	export ALSO_WITH=fanotify
	configure 'max_watches: 12' 'poll: 100ms'
	make_twenty_skills
	start_watcher
	expect "$(notices)" degraded
	rm -r "$ROOT"/s1? "$ROOT"/s2[0-8]
	settle
	expect "$(notices)" ''
}

# usage: limit_watcher NAME VALUE
# Runs later watchers in a user namespace with that kernel limit.
limit_watcher() {
	local limit="echo $2 >/proc/sys/user/$1"
	export ALSO_WITH=
	unshare -Ur sh -c "$limit" 2>/dev/null ||
		skip 'cannot set a limit in a user namespace'
	mkdir ~/bin
	cat >~/bin/skilltrail <<-END
		#!/bin/sh
		[ "\$1" != watch ] ||
			exec unshare -Ur sh -c '$limit && exec "$(command -v skilltrail)" watch'
		exec "$(command -v skilltrail)" "\$@"
	END
	chmod +x ~/bin/skilltrail
	PATH=~/bin:$PATH
}

test_past_the_kernels_watch_limit_the_rest_is_polled() {
	limit_watcher max_inotify_watches 8
	configure 'poll: 100ms'
	make_twenty_skills
	start_watcher
	expect_polling_past fs.inotify.max_user_watches
}

test_the_limit_named_is_the_one_that_was_reached() {
	limit_watcher max_inotify_watches 8
	configure 'max_watches: 1000'
	make_twenty_skills
	start_watcher
	run 0 status
	expect_in "$OUT" 'fs.inotify.max_user_watches reached'
}

test_without_an_inotify_instance_everything_is_polled() {
	limit_watcher max_inotify_instances 0
	configure 'poll: 100ms'
	watch_demo
	run 0 status
	expect_in "$OUT" 'fs.inotify.max_user_instances reached'
	echo new >>"$FILE"
	await_output modified
}

test_the_polling_back_end_sees_every_kind_of_change() {
	configure 'backend: poll' 'poll: 100ms'
	watch_demo
	expect "$(ask .backend status)" poll
	echo new >>"$FILE"
	await_output modified
	mv "$SKILL" "$ROOT/other"
	await_output moved
	make_skill ~/.claude/skills/fresh
	await_output created
	rm -r "$ROOT/other"
	await_output removed
	expect "$(changes)" 'found modified moved created removed'
}

test_a_query_does_not_wait_for_the_next_poll() {
	configure 'backend: poll' 'poll: 1h'
	watch_demo
	echo new >>"$FILE"
	expect_one_edit
}

test_a_file_known_to_have_hard_links_is_polled() {
	make_skill "$SKILL" old
	ln "$FILE" ~/outside
	configure 'poll: 100ms'
	watch_demo
	expect "$(ask '.notices[] | "\(.cause) \(.path)"' status)" "polling $ROOT"
	echo new >>~/outside
	await_output modified
	rm ~/outside
	expect "$(notices)" ''
}

test_the_periodic_rescan_finds_a_silent_change() {
	configure 'rescan: 200ms'
	watch_demo
	ln "$FILE" ~/outside
	echo new >>~/outside
	await_output modified
	expect_one_edit
}

test_after_one_silent_change_the_skill_is_polled() {
	export ALSO_WITH=fanotify
	watch_demo
	ln "$FILE" ~/outside
	echo new >>~/outside
	rm ~/outside
	expect "$(changes)" found
	run 0 sync
	expect_one_edit
	expect "$(notices)" polling
	ln "$FILE" ~/outside
	echo newer >>~/outside
	expect_stored demo "$FILE"
}

test_a_rescan_that_finds_nothing_adds_nothing() {
	local head
	watch_demo
	echo new >>"$FILE"
	run 0 sync
	head=$(ask .hash head)
	run 0 sync
	expect "$(ask .hash head) $(gaps)" "$head "
}

# Only root gets fanotify, so its watcher is kept from reading everything.
watch_demo_within_modes() {
	local within=()
	if [ "$(id -u)" = 0 ]; then
		within=(setpriv '--bounding-set=-dac_override,-dac_read_search')
		"${within[@]}" true || skip 'root can read everything'
	fi
	make_skill "$SKILL" old
	start_watcher "${within[@]}"
}

test_an_unreadable_root_is_a_gap_and_not_a_removal() {
	watch_demo_within_modes
	exec 3>>"$FILE"
	chmod 0 "$ROOT"
	expect "$(ask '.notices[] | "\(.cause) \(.path)"' status)" "unreadable $ROOT"
	echo new >&3
	exec 3>&-
	run 0 sync
	expect "$(changes)" found
	chmod 755 "$ROOT"
	expect_one_edit
	expect "$(notices), $(gaps)" ', unreadable'
}

test_an_unreadable_skill_file_is_a_gap_and_not_a_removal() {
	watch_demo_within_modes
	chmod 200 "$FILE"
	echo new >>"$FILE"
	expect "$(notices) $(changes)" 'unreadable found'
	chmod 644 "$FILE"
	expect_one_edit
	expect "$(notices)" ''
}

test_an_unreadable_part_marks_the_skill_partial() {
	mkdir -p "$SKILL/closed"
	chmod 0 "$SKILL/closed"
	watch_demo_within_modes
	expect "$(notices)" partial
}

test_time_spent_stopped_is_a_gap_and_is_made_up_for() {
	make_skill "$ROOT/gone"
	make_skill "$ROOT/before"
	watch_demo
	expect "$(gaps)" ''
	stop_watcher
	echo new >>"$FILE"
	rm -r "$ROOT/gone"
	mv "$ROOT/before" "$ROOT/after"
	make_skill "$ROOT/fresh"
	start_watcher
	expect "$(history_by_name)" "after moved, before found, demo found, \
demo modified, fresh created, gone found, gone removed"
	expect "$(gaps)" stopped
	expect "$(ask '.recent_gaps[0] | .from != null and .from <= .time' status)" true
}

test_a_change_that_sync_finds_after_a_stop_comes_with_a_gap() {
	watch_demo
	stop_watcher
	run 0 sync
	expect "$(gaps)" ''
	echo new >>"$FILE"
	run 0 sync
	expect "$(gaps)" stopped
}
