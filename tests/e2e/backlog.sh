# shellcheck shell=bash
# Nothing waits behind attribution, and no work kills one process after another.
# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"
# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

MARK=$TMPDIR/mark
A_SEARCH='"search":true' # in a worker's task
FATAL=zzfatalzz

# usage: trip HOW TEXT
# From now on, and until MARK is removed, skilltrail trips on reading the text.
trip() {
	mkdir -p "$TMPDIR/tripping"
	cat >"$TMPDIR/tripping/skilltrail" <<-END
		#!/bin/sh
		export LD_PRELOAD='$(dirname "$(command -v skilltrail)")/tests/preload/trip.so'
		export ASAN_OPTIONS='$ASAN_OPTIONS:verify_asan_link_order=0'
		export TRIP_HOW='$1' TRIP_ON='$2' TRIP_MARK='$MARK'
		exec '$(command -v skilltrail)' "\$@"
	END
	chmod +x "$TMPDIR/tripping/skilltrail"
	PATH=$TMPDIR/tripping:$PATH
	ulimit -c 0
	: >"$MARK"
}

trips() {
	wc -l <"$MARK"
}

# usage: await EXPECTED COMMAND...
await() {
	until [ "$(attempt "${@:2}")" = "$1" ]; do
		kill -0 "$WATCHER" || fail 'the watcher has ended'
	done
}

# usage: origins_so_far SKILL LINE
# Unlike origins, this does not wait for the backlog.
origins_so_far() {
	WATCHER='' origins "$@"
}

# usage: make_pack DIR COUNT LINE
make_pack() {
	local i
	for ((i = 1; i <= $2; i++)); do
		make_skill "$1/kit$i" "$3" "Step $i."
		sleep 0.02 # so that each is plainly older than the next
	done
}

test_a_stuck_search_holds_nothing_up() {
	hold_off_enforcement
	make_skill "$ROOT/bad" "$VACUUM"
	run 0 revoke bad --yes
	trip hold "$A_SEARCH"
	start_watcher
	feed_source earlier web "$PAGE/old" "$ROTATE"
	make_skill "$ROOT/slow" "$ROTATE"
	await 1 trips

	feed_source s web "$PAGE" "$PURGE"
	written s deploy "$PURGE"
	await "web $PAGE strong recorded" origins_so_far deploy 5
	echo 'Here for a moment.' >>"$ROOT/slow/SKILL.md"
	expect "$(changes slow)" 'created modified'
	make_skill "$ROOT/bad" "$VACUUM"
	expect_in "$(skilltrail-hook claude-code --gate <<<'{"hook_event_name": "PreToolUse",
		"tool_name": "Skill", "tool_input": {"skill": "bad"}}')" '"deny"'
	expect_in "$(skilltrail-hook codex <<<'{"source": "startup"}')" bad
	run 0 status
	expect_in "$OUT" 'Backlog: 4 versions'
	run 0 blame slow
	expect_in "$ERR" '4 versions are not attributed yet'

	rm "$MARK"
	run 0 sync
	expect "$(ask .backlog status)" 0
	expect "$(origins slow 5)" "web $PAGE/old strong inferred"
	expect "$(origins deploy 5)" "web $PAGE strong recorded"
	run 0 verify
}

test_a_backlog_outlasts_the_watcher() {
	mkdir -p "$ROOT"
	feed_source s web "$PAGE" "$PURGE"
	trip hold "$A_SEARCH"
	start_watcher
	make_skill "$ROOT/slow" "$PURGE"
	await 1 trips
	stop_watcher
	expect "$(ask .backlog status)" 1
	rm "$MARK"
	run 0 sync
	expect "$(origins slow 5)" "web $PAGE strong inferred"
}

test_the_express_worker_does_not_excuse_a_search_that_kills() {
	mkdir -p "$ROOT"
	feed_source s web "$PAGE" "$PURGE"
	trip kill "$A_SEARCH"
	start_watcher
	# So many lines put the main worker behind.
	make_skill "$ROOT/long" "$(seq -f 'Step %g of many.' 1500)"
	written s deploy "$PURGE" "$ROTATE"
	run 0 sync
	expect "$(sql 'SELECT count(*) FROM set_aside')" 2
}

test_a_search_that_kills_its_worker_is_set_aside() {
	mkdir -p "$ROOT"
	feed_source other web "$PAGE/other" "$ROTATE"
	feed_source s web "$PAGE" "$PURGE"
	trip kill "$A_SEARCH"
	start_watcher
	written s deploy "$PURGE" "$ROTATE"
	run 0 sync
	expect "$(trips) $(notices)" '2 set-aside'
	expect "$(origins deploy 5)" "web $PAGE strong recorded"
	expect "$(origins deploy 6)" ''
	run 0 blame deploy
	expect_in "$ERR" 'has been set aside'
	run 1 doctor
	expect_in "$OUT" 'skilltrail sync --retry'
	stop_watcher
	run 0 sync
	expect "$(trips)" 2

	run 3 revoke "$PAGE" --yes
	[ ! -e "$ROOT/deploy" ]
	rm "$MARK"
	run 0 sync --retry
	expect "$(ask '.notices | length' status)" 0
	expect "$(origins deploy@1 6)" "web $PAGE/other strong inferred"
}

# usage: expect_death STATUS
expect_death() {
	local status=0
	skilltrail sync || status=$?
	expect "$status" "$1"
}

a_fatal_skill_is_set_aside() {
	make_skill "$ROOT/bad" "$VACUUM"
	make_skill "$SKILL" one
	make_skill "$ROOT/fatal" fine
	run 0 revoke bad --yes
	echo two >>"$FILE"
	run 0 sync
	trip "$1" $FATAL
	echo $FATAL >>"$ROOT/fatal/SKILL.md"
	expect_death "$2"
	run 0 restore demo@1 --yes
	expect "$(trips) $(notices)" '1 set-aside'
	expect "$(ask '.notices[0].path' status)" "$ROOT/fatal"
	run 3 resolve fatal
	rm "$MARK"
	run 0 sync --retry
	expect "$(changes fatal)" 'found modified'
	run 0 resolve fatal
}

test_a_skill_that_crashes_the_writer_is_set_aside() {
	a_fatal_skill_is_set_aside abort 134
}

test_a_skill_that_outgrows_memory_is_set_aside() {
	a_fatal_skill_is_set_aside swell 137
}

test_any_other_kill_sets_nothing_aside() {
	make_skill "$SKILL" $FATAL
	trip kill $FATAL
	expect_death 137
	rm "$MARK"
	run 0 sync
	expect "$(changes demo) $(ask '.notices | length' status)" 'found 0'
}

test_a_transcript_that_crashes_the_writer_is_set_aside() {
	local file=~/.claude/projects/p/s.jsonl
	mkdir -p "${file%/*}"
	make_skill "$SKILL" one
	printf '{"type":"user","sessionId":"s","message":{"content":"%s"}}\n' \
		"$PURGE $FATAL" >"$file"
	trip abort $FATAL
	expect_death 134
	run 0 sync
	expect "$(trips) $(changes demo) $(ask '.notices[0].path' status)" "1 found $file"
	rm "$MARK"
	run 0 sync --retry
	expect "$(ask .sources status)" 1
}

test_skills_that_arrive_together_do_not_cite_each_other() {
	mkdir -p "$ROOT"
	feed_source s web "$PAGE" "$VACUUM"
	run 0 sync
	make_pack "$ROOT" 3 "$PURGE"
	echo "$VACUUM" >>"$ROOT/kit3/SKILL.md"
	run 0 sync
	expect "$(origins kit2 5)" ''
	expect "$(origins kit3 5)" ''
	expect "$(origins kit3 7)" "web $PAGE strong inferred"

	make_skill "$ROOT/later" "$PURGE"
	run 0 sync
	expect_in "$(origins later 5)" 'skill kit1@1 strong inferred'
}

test_a_folder_that_fills_slowly_is_one_arrival() {
	mkdir -p "$ROOT"
	start_watcher
	make_skill "$ROOT/pack/one" "$PURGE"
	settle
	make_skill "$ROOT/pack/two" "$PURGE"
	settle
	expect "$(origins two 5)" ''
}

test_a_large_skill_that_comes_back_goes_despite_a_stuck_search() {
	make_skill "$ROOT/bad" "$PURGE"
	run 0 revoke bad --yes
	trip hold "$A_SEARCH"
	start_watcher
	make_skill "$ROOT/slow" "$ROTATE"
	await 1 trips
	make_skill ~/large "$PURGE"
	seq 30000 >~/large/numbers.txt
	mv ~/large "$ROOT"
	await slow ls "$ROOT"
	rm "$MARK"
}

test_a_large_skill_is_screened_by_a_worker_or_by_whoever_asks() {
	hold_off_enforcement
	make_skill "$ROOT/bad" "$PURGE"
	run 0 revoke bad --yes
	trip hold '"kind":1,'
	start_watcher
	make_skill ~/large "$PURGE"
	seq 100000 >~/large/numbers.txt
	mv ~/large "$ROOT"
	await 1 trips
	expect "$(ask '.refused | length' status)" 0
	run 1 resolve large
	rm "$MARK"
	run 0 sync
	expect "$(ask '.refused[].skill' status)" large
}

test_a_pause_while_skills_change_is_a_gap() {
	watch_demo
	kill -STOP "$WATCHER"
	kill -CONT "$WATCHER"
	expect "$(ask .gaps status)" 0
	kill -STOP "$WATCHER"
	until grep -q '^State:.T' "/proc/$WATCHER/status"; do :; done
	cp "$FILE" ~/saved
	echo 'Come and gone.' >>"$FILE"
	cp ~/saved "$FILE"
	kill -CONT "$WATCHER"
	expect "$(changes demo), $(gaps)" 'found, lapse'
}

test_status_says_what_takes_the_room() {
	make_skill "$SKILL" small
	make_skill "$ROOT/heavy"
	head -c 2M /dev/urandom >"$ROOT/heavy/weights.bin"
	run 0 sync
	expect "$(ask '.size | [.largest[].skill, (.content / 1e5 | floor),
		.total == .content + .fingerprints + .record + .runtime + .quarantine + .free]
		| join(" ")' status)" 'heavy demo 20 true'
	run 0 revoke heavy --yes
	run 0 status
	expect_in "$OUT" '2.0 MiB  quarantine'
	expect_in "$OUT" '2.0 MiB  ~/.agents/skills/heavy'
}
