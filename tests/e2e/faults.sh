# shellcheck shell=bash
# Writes that fail, disks that fill, and databases that are damaged.

# shellcheck source=tests/store.sh
. "$TOP/tests/store.sh"
# shellcheck source=tests/change.sh
. "$TOP/tests/change.sh"

MARK=$TMPDIR/reached
SHIM=$(dirname "$(command -v skilltrail)")/tests/preload/fail.so

# usage: failing HOW N ARGUMENT...
# Becomes skilltrail, with the Nth change below BELOW going wrong.
failing() {
	exec env LD_PRELOAD="$SHIM" ASAN_OPTIONS="$ASAN_OPTIONS:verify_asan_link_order=0" \
		FAIL_HOW="$1" FAIL_AT="$2" FAIL_BELOW="${BELOW:-$STATE}" FAIL_MARK="$MARK" \
		skilltrail "${@:3}"
}

# usage: at_every_step CHECK ARGUMENT...
# Runs the command on the saved state with each fault at each of its writes,
# and then CHECK with its exit status. Without SOAK it takes a sample.
at_every_step() {
	local how n status stride=${STRIDE:-11} faults=0
	[ -z "${SOAK:-}" ] || stride=1
	RANDOM=${SEED:-1}
	for how in once full kill; do
		for ((n = 1 + RANDOM % stride; ; n += stride)); do
			"${RESET:-load_state}" start
			rm -f "$MARK"
			status=0
			(failing "$how" "$n" "${@:2}") <"${INPUT:-/dev/null}" >"$TMPDIR/said" 2>&1 ||
				status=$?
			[ -e "$MARK" ] || break
			echo "$how at $n: status $status: $(cat "$TMPDIR/said")"
			case $how:$status in
			*:0 | kill:137) ;;
			*:1) grep -qE 'FAILED|NOT BLOCKED|not everything is back' "$TMPDIR/said" ;;
			*:2) expect_in "$(cat "$TMPDIR/said")" 'skilltrail: ' ;;
			*) fail "status $status" ;;
			esac
			"$1" "$status"
			faults=$((faults + 1))
		done 2> >(sed /Killed/d >&2)
	done
	[ "$faults" -ge 6 ] || fail "only $faults faults were made"
}

check_first_sync() {
	[ "$1" != 0 ] || expect "$(changes)" found
	run 0 sync
	expect "$(sql 'SELECT group_concat(type) FROM entry')" version
	skilltrail checkpoint | expect_verdict 0 INTACT --checkpoint -
}

test_a_fault_while_making_the_store() {
	make_skill "$SKILL"
	mkdir -p "$STATE"
	save_state start
	STRIDE=19 at_every_step check_first_sync sync
}

check_feed() {
	expect_verdict 0 INTACT --checkpoint "$TMPDIR/kept"
	[ "$1" = 0 ] || skilltrail feed <"$INPUT"
	expect "$(origins demo 6)" 'web https://docs.example/a strong recorded'
	run 0 sync
	expect_one_edit
	expect_verdict 0 INTACT
}

test_a_fault_while_recording() {
	local INPUT=$TMPDIR/feed
	record one
	skilltrail checkpoint >"$TMPDIR/kept"
	save_state start
	echo "$PURGE" >>"$FILE"
	jq -cn --arg text "$PURGE" --arg path "$FILE" '{session: "s1"} +
		({type: "source", kind: "web", locator: "https://docs.example/a", $text},
		{type: "write", $path})' >"$INPUT"
	at_every_step check_feed feed
}

check_rotation() {
	[ "$1" != 0 ] || expect_in "$(cat "$TMPDIR/said")" "$(skilltrail checkpoint --public-key)"
	skilltrail checkpoint >"$TMPDIR/kept"
	run 0 sync
	skilltrail checkpoint >>"$TMPDIR/kept"
	expect_verdict 0 INTACT --checkpoint "$TMPDIR/kept" --key "$TMPDIR/key"
	expect_in "$OUT" '"checkpoints":2,'
	[ "$(ask .seq head)" -le 2 ]
}

test_a_fault_while_rotating_never_loses_the_key() {
	record one
	skilltrail checkpoint --public-key >"$TMPDIR/key"
	save_state start
	STRIDE=7 at_every_step check_rotation checkpoint --rotate
}

check_forget() {
	expect_verdict 0 INTACT
	[ "$1" = 0 ] || run 0 forget demo@1 --yes
	! grep -rqF "$SECRET" "$STATE" || fail 'the secret is still on the disk'
	expect_stored demo "$FILE"
	expect "$(ask .seq head)" 3
}

test_a_fault_while_forgetting() {
	# So short a file is not compressed.
	SECRET=Zq81LmXw0Rt5Kv7Y
	mkdir -p "$SKILL"
	echo "$SECRET" >"$FILE"
	run 0 sync
	record two
	grep -rqF "$SECRET" "$STATE"
	save_state start
	STRIDE=37 at_every_step check_forget forget demo@1 --yes
}

check_backup() {
	if [ "$1" = 0 ] || [ -e "$BELOW/skilltrail/store.db" ]; then
		XDG_STATE_HOME=$BELOW expect_verdict 0 INTACT
		cmp "$STATE/signing.key" "$BELOW/skilltrail/signing.key"
	fi
	rm -r "$BELOW"
}

test_a_fault_never_leaves_half_a_backup() {
	local BELOW=$TMPDIR/elsewhere
	record one
	save_state start
	at_every_step check_backup backup "$BELOW/skilltrail"
}

save_home() {
	cp -a ~ "$TMPDIR/home-$1"
}

load_home() {
	find ~ -mindepth 1 -delete
	cp -aT "$TMPDIR/home-$1" ~
}

# Once the fault is over, the skills are as before or as asked, and never between.
check_skills() {
	[ "$1" != 0 ] || expect "$(picture "$ROOT")" "$WANTED"
	run 0 sync
	expect "$(ask .unfinished status)" null
	if [ "$(picture "$ROOT")" != "$WANTED" ]; then
		expect "$(picture "$ROOT")" "$BEFORE"
		run 0 "${COMMAND[@]}"
		expect "$(picture "$ROOT")" "$WANTED"
	fi
	expect_verdict 0 INTACT
}

# usage: change_at_every_step ARGUMENT...
change_at_every_step() {
	local COMMAND=("$@" --yes) BEFORE WANTED
	BEFORE=$(picture "$ROOT")
	save_home start
	run 0 "${COMMAND[@]}"
	WANTED=$(picture "$ROOT")
	[ "$WANTED" != "$BEFORE" ]
	RESET=load_home BELOW=$HOME STRIDE=29 at_every_step check_skills "${COMMAND[@]}"
}

learn_from_a_bad_page() {
	record 'Keep this line.'
	feed_source s web https://bad.example/ "$PURGE"
	echo "$PURGE" | tee -a "$FILE" >"$SKILL/notes"
	feed_write s "$FILE"
	ln -s demo "$ROOT/alias"
	run 0 sync
}

test_a_fault_while_restoring() {
	learn_from_a_bad_page
	change_at_every_step restore demo@1
}

test_a_fault_while_revoking() {
	learn_from_a_bad_page
	change_at_every_step revoke https://bad.example/
}

test_a_fault_while_undoing_a_revocation() {
	learn_from_a_bad_page
	change_at_every_step revoke --undo "$(ask .id revoke https://bad.example/ --yes)"
}

test_a_fault_while_rebuilding() {
	learn_from_a_bad_page
	run 0 revoke https://bad.example/ --yes
	change_at_every_step rebuild demo
}

test_the_watcher_outlasts_a_full_disk_at_any_step() {
	local n versions stride=23
	[ -z "${SOAK:-}" ] || stride=1
	record one
	for ((n = 20 + ${SEED:-1} % stride; n < 140; n += stride)); do
		rm -f "$MARK"
		(failing full "$n" watch) >>"$WATCH_LOG" 2>&1 &
		WATCHER=$!
		until [ -S "$STATE/control" ] || [ -e "$MARK" ]; do
			sleep 0.01
		done
		versions=$(sql "SELECT count(*) FROM entry WHERE type = 'version'")
		until [ -e "$MARK" ]; do
			make_skill "$TMPDIR/demo" "$n $versions"
			mv "$TMPDIR/demo/SKILL.md" "$FILE"
			versions=$((versions + 1))
			! skilltrail sync 2>/dev/null || expect_stored demo "$FILE"
		done
		rm "$MARK"
		run 0 sync
		settle
		expect "$(ask .versions status)" "$versions"
		expect_stored demo "$FILE"
		expect_verdict 0 INTACT
		stop_watcher
	done
}

# usage: wreck PAGE
wreck() {
	head -c 4096 /dev/zero | tr '\0' '\377' |
		dd of="$STORE" bs=4096 seek=$(($1 - 1)) conv=notrunc status=none
}

# usage: expect_left_alone MESSAGE
expect_left_alone() {
	local command before
	before=$(cat "$STORE" "$STORE-wal" "$STATE"/*.key 2>/dev/null | sha256sum || true)
	echo new >>"$FILE"
	for command in sync watch gc 'forget demo --yes'; do
		# shellcheck disable=SC2086
		run 2 $command
		expect_in "$ERR" "$1"
	done
	skilltrail verify >/dev/null 2>&1 && fail 'it passed'
	expect "$(cat "$STORE" "$STORE-wal" "$STATE"/*.key 2>/dev/null | sha256sum || true)" "$before"
}

use_salvage() {
	run "$1" backup --salvage "$TMPDIR/saved-salvage"
	load_state salvage
	skilltrail sync
	expect_in "$(gaps)" salvaged
}

test_a_store_with_a_bad_index_is_left_alone_and_saved_whole() {
	record one two
	skilltrail checkpoint >"$TMPDIR/kept"
	wreck "$(sql "SELECT rootpage FROM sqlite_schema WHERE name = 'entry_path'")"
	expect_left_alone 'backup --salvage'
	use_salvage 0
	expect_verdict 0 INTACT --checkpoint "$TMPDIR/kept"
	expect "$(changes)" 'found modified modified'
}

test_what_lies_beyond_a_bad_page_is_saved() {
	local i saved
	for i in {1..60}; do
		make_skill "$ROOT/s$i" "$i"
	done
	record one
	wreck "$(sql "SELECT pageno FROM dbstat WHERE name = 'entry' AND pagetype = 'leaf'
		LIMIT 1 OFFSET 1")"
	expect_left_alone 'is damaged'
	run 1 backup --salvage "$TMPDIR/new"
	expect_in "$OUT" "part of the table 'entry' could not be read"
	saved=$(sqlite3 "$TMPDIR/new/store.db" "SELECT count(*), max(seq) FROM entry
		WHERE type = 'version'")
	((${saved%|*} > 45 && ${saved%|*} < 61 && ${saved#*|} == 61)) || fail "saved $saved"
}

test_a_store_cut_short_is_left_alone_and_saved_in_part() {
	record one
	head -c 100000 /dev/urandom >"$SKILL/noise"
	run 0 sync
	truncate -s -50000 "$STORE"
	expect_left_alone 'is damaged'
	use_salvage 1
	expect_in "$(skilltrail show demo@1)" one
}

test_an_edited_table_can_be_accepted_on_the_record() {
	record one
	sql 'DELETE FROM root; CREATE VIEW more AS SELECT 1'
	use_salvage 0
	expect_verdict 0 INTACT
}

test_an_emptied_store_is_not_taken_for_a_new_one() {
	record one
	: >"$STORE"
	expect_left_alone 'has been emptied'
}

test_a_log_without_its_database_is_not_thrown_away() {
	watch_demo
	kill_watcher
	rm "$STORE"
	expect_left_alone 'but not its log'
}

test_a_newer_store_is_untouched_even_with_its_log_unfinished() {
	record one
	sqlite3 -batch "$STORE" '.dbconfig no_ckpt_on_close on' 'PRAGMA user_version = 999' >/dev/null
	[ -s "$STORE-wal" ]
	expect_left_alone 'needs a newer skilltrail'
	run 2 backup --salvage "$TMPDIR/new"
}
