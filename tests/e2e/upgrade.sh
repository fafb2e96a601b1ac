# shellcheck shell=bash
# The first command after an upgrade, on a store of an older format.
# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"
# shellcheck source=tests/serve.sh
. "$TOP/tests/serve.sh"

SAMPLE=$FIXTURES/format-1

# No test may reach a real systemd.
install -D /bin/false "$TMPDIR/bin/systemctl"
PATH=$TMPDIR/bin:$PATH

old_store() {
	rm -rf "$STATE"
	cp -R "$SAMPLE/home/." ~
	chmod -R u+w,go=rX ~
	chmod -R go= "$STATE"
	sqlite3 "$STORE" <"$SAMPLE/store.sql"
	sql 'PRAGMA journal_mode = WAL' >/dev/null
	RECORD=$(record)
}

record() {
	sql 'SELECT seq, hex(hash) FROM entry; SELECT hex(hash) FROM blob ORDER BY 1'
}

expect_migrated() {
	[ "$(sql 'PRAGMA user_version')" -gt 1 ] || fail 'it still has format 1'
	expect "$(record)" "$RECORD"
	expect_answers
}

expect_answers() {
	run 0 verify --json --checkpoint "$SAMPLE/checkpoint.txt" --key "$SAMPLE/key.txt"
	expect_in "$OUT" '"state":"INTACT"'
	run 0 show older@2
	expect "$OUT" 'An old note.'
}

test_any_first_command_migrates_and_records_nothing() {
	local command
	for command in log status verify head export 'blame demo'; do
		old_store
		# shellcheck disable=SC2086 # its words
		run 0 $command
		expect_migrated
	done
}

test_doctor_finds_the_store_sound() {
	old_store
	run 1 doctor --json
	expect "$(jq -r '[.checks[] | select(.name == "store").state] | unique[]' <<<"$OUT")" ok
	expect_migrated
}

test_the_hook_is_answered() {
	old_store
	OUT=$(echo '{}' | skilltrail-hook claude-code)
	expect_not_in "$OUT" 'could not be checked'
	[ "$(sql 'PRAGMA user_version')" -gt 1 ]
	expect_answers
}

test_many_first_commands_at_once_all_answer() {
	local pids=() pid
	old_store
	for _ in 1 2 3 4 5 6 7 8; do
		skilltrail verify >/dev/null &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	expect_migrated
}

test_while_another_holds_the_lock_a_copy_answers() {
	old_store
	exec 9>"$STATE/lock"
	flock 9
	expect_answers
	expect "$(sql 'PRAGMA user_version')" 1
	exec 9>&-
	run 0 log
	expect_migrated
}

test_a_read_only_store_answers_and_stays_as_it_is() {
	local before
	old_store
	before=$(sha256sum <"$STORE")
	chmod -R a-w "$STATE"
	expect_answers
	expect "$(sha256sum <"$STORE")" "$before"
	expect "$(stat -c %a "$STATE")" 500
}

test_a_store_on_a_read_only_file_system_answers() {
	local view=(bwrap --dev-bind / / --ro-bind "$STATE" "$STATE")
	old_store
	"${view[@]}" true 2>/dev/null || skip 'bubblewrap cannot mount here'
	OUT=$("${view[@]}" skilltrail verify --json)
	expect_in "$OUT" '"state":"INTACT"'
}

test_a_migration_hides_no_edit() {
	old_store
	sql 'DELETE FROM source'
	run 1 verify
	expect_in "$OUT" "the table 'source' is not as skilltrail left it"
}

test_an_older_store_can_be_salvaged() {
	old_store
	run 0 backup --salvage "$TMPDIR/saved" --json
	expect "$(jq -c '[.state, .torn]' <<<"$OUT")" '["INTACT",[]]'
	expect "$(sql 'PRAGMA user_version')" 1
}

test_the_state_folder_may_have_any_name() {
	old_store
	export XDG_STATE_HOME="$HOME/a?b#c%41 é"
	mv ~/.local/state "$XDG_STATE_HOME"
	expect_answers
}

test_the_server_answers() {
	old_store
	start_server
	OUT=$(curl -fsS --noproxy '*' -H "Authorization: Bearer $TOKEN" "$BASE/api/v1/skills")
	expect_in "$OUT" '"sibling"'
	expect_migrated
}
