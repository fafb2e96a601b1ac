# shellcheck shell=bash
# One recorded session of each of five harnesses, whenever it is seen.
# shellcheck source=tests/lantern.sh
. "$TOP/tests/lantern.sh"

# usage: in_each FUNCTION
in_each() {
	local harness
	for harness in copilot gemini openclaw pi qwen; do
		echo "$harness:"
		begin $harness lantern
		"$1"
		[ -z "$WATCHER" ] || stop_watcher
		rm -r "$STATE" "$PROJECT" ~/.$harness
	done
}

watched() {
	start_watcher
	BEFORE_RESULT=settle play now settle
	expect_lantern 2
}

off_clock() {
	sync_now
	play stale sync_now
	expect_lantern 2
}

unseen() {
	play now true
	sync_now
	expect_lantern 1
}

twice() {
	local before
	play now sync_now
	before=$(ask .hash head && ask .sources status)
	sed -i '1s/^/ /' "$TRANSCRIPT"
	sync_now
	expect "$(ask .hash head && ask .sources status)" "$before"
}

newer() {
	sed 's/"type":/"sort":/g;s/set"/put"/' "$FIXTURES/$HARNESS/lantern.jsonl" >"$TRANSCRIPT"
	sync_now
	expect "$(ask '.readers[] | "\(.harness) \(.blind)"' status)" "$HARNESS true"
}

test_under_a_watcher() {
	in_each watched
}

test_with_sync_after_each_step_by_another_clock() {
	in_each off_clock
}

test_before_the_first_sync() {
	in_each unseen
}

test_reading_twice_changes_nothing() {
	in_each twice
}

test_a_newer_format_blinds_the_reader() {
	in_each newer
}
