# shellcheck shell=bash
# Whatever happens to the files or the clock, the record ends equal to the disk.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"
export ALSO_WITH='fanotify poll'

# One change, of a random kind, among a few names that are sure to collide.
random_change() {
	local a=$ROOT/s$((RANDOM % 6)) b=$ROOT/s$((RANDOM % 6)) n=$RANDOM
	local out=~/out$((n % 3))
	case $((RANDOM % 21)) in
	0 | 1 | 2) make_skill "$a" "line $n" ;;
	3) echo "line $n" >>"$a/SKILL.md" ;;
	4) sed -i --follow-symlinks "\$s/.*/line $n/" "$a/SKILL.md" ;;
	5) rm -rf "$a" ;;
	6) mv -T "$a" "$b" ;;
	7) cp -rT "$a" "$b" ;;
	8) echo "note $n" >"$a/notes" ;;
	9) rm "$a/SKILL.md" ;;
	10) make_skill "$out" "line $n" && ln -sfT "$out" "$a" ;;
	11) mv -T "$ROOT" ~/aside && mv -T ~/aside "$ROOT" ;;
	12) mkdir -p "$a/sub/deep" && echo "$n" >"$a/sub/deep/file" ;;
	13) mv -T "$a/sub" "$b/sub" ;;
	14) make_skill "$a/sub" "inner $n" ;;
	15) make_skill "$out" "line $n" && ln -sf "$out/SKILL.md" "$a/SKILL.md" ;;
	16) ln -sfT "$b/notes" "$a/link" ;;
	17) chmod "$((6 + n % 2))44" "$a/SKILL.md" ;;
	18) rm -rf "$out" && mv -T "$a" "$out" ;;
	19) cp -aT "$ROOT/" ~/copy && rm -rf "$ROOT" && mv -T ~/copy "$ROOT" ;;
	20) cp -aT "$ROOT/" ~/"root$n" && rm -rf "$ROOT" && ln -s ~/"root$n" "$ROOT" ;;
	esac
}

random_changes() {
	local step
	for ((step = 0; step < $1; step++)); do
		random_change 2>/dev/null || true
		((RANDOM % 8)) || sleep 0.04
	done
}

# usage: skills_in STORE
# Prints the path and tree of each skill that has not been removed.
skills_in() {
	STORE=$1 sql "SELECT path, body ->> 'tree' FROM entry WHERE seq IN
		(SELECT max(seq) FROM entry WHERE type = 'version' GROUP BY skill)
		AND body ->> 'change' != 'removed' ORDER BY path"
}

# The watcher is waited for, and not asked to rescan.
expect_equal_to_a_fresh_scan() {
	local file
	settle
	rm -rf "$TMPDIR/fresh"
	XDG_STATE_HOME=$TMPDIR/fresh skilltrail sync
	expect "$(skills_in "$STORE")" "$(skills_in "$TMPDIR/fresh/skilltrail/store.db")"
	for file in "$ROOT"/*/SKILL.md; do
		[ ! -f "$file" ] || expect_stored "$(realpath "${file%/*}")" "$file"
	done
}

test_after_random_changes_the_record_equals_a_fresh_scan() {
	local round versions rounds=${SOAK:+200}
	RANDOM=${SEED:-7}
	mkdir -p "$ROOT"
	start_watcher
	for ((round = 1; round <= ${rounds:-5}; round++)); do
		echo "round $round"
		if ((round % 25 == 3)); then
			kill -STOP "$WATCHER"
			overflow_queue
			random_changes 30
			kill -CONT "$WATCHER"
		fi
		random_changes 30
		expect_equal_to_a_fresh_scan
	done
	versions=$(ask .versions status)
	run 0 sync
	expect "$(ask .versions status)" "$versions"
	[ "$SKILLTRAIL_BACKEND" = poll ] || expect_in "$(gaps)" overflow
	run 0 verify
}

# The watcher's clock starts a day ahead, and then is put right.
test_a_clock_set_back_delays_nothing_and_keeps_the_order() {
	local library
	library=$(compgen -G '/usr/lib/*/faketime/libfaketime.so.1') ||
		skip 'libfaketime is not installed'
	! ldd "$(command -v skilltrail)" | grep asan ||
		skip 'libfaketime does not work under AddressSanitizer'
	echo +1d >~/clock
	make_skill "$SKILL" old
	configure 'poll: 100ms'
	start_watcher env LD_PRELOAD="$library" FAKETIME_TIMESTAMP_FILE=~/clock \
		FAKETIME_NO_CACHE=1 DONT_FAKE_MONOTONIC=1 NO_FAKE_STAT=1
	echo one >>"$FILE"
	settle
	echo +0 >~/clock.new
	mv ~/clock.new ~/clock
	feed_source s1 web https://tea.example/ 'Warm the pot before the leaves go in, and pour at once.'
	echo 'Warm the pot before the leaves go in, and pour at once.' >>"$FILE"
	await_output demo@3
	feed_write s1 "$FILE"
	expect "$(origins demo 7)" 'web https://tea.example/ strong recorded'
	expect "$(ask '.versions | "\(map(.version)) \(.[0].time < .[1].time)"' log)" \
		'[3,2,1] true'
	expect_equal_to_a_fresh_scan
	run 0 verify
}
