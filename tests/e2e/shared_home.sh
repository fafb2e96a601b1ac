# shellcheck shell=bash
# A home on a network file system, which several machines may share.
# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"

# No test may reach a real systemd.
install -D /bin/false "$TMPDIR/bin/systemctl"
PATH=$TMPDIR/bin:$PATH

# usage: log_in HOST
log_in() {
	LD_PRELOAD=$(dirname "$(command -v skilltrail)")/tests/preload/fail.so
	export LD_PRELOAD FAKE_HOST=$1 ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0
}

# usage: diagnosis FIELD
diagnosis() {
	run 1 doctor --json
	jq -r ".checks[] | select(.name == \"filesystem\").$1" <<<"$OUT"
}

test_a_local_home_is_not_claimed() {
	make_skill "$SKILL" old
	run 0 sync
	[ ! -e "$STATE/machine" ]
	OUT=$(diagnosis detail)
	expect "$OUT" ''
}

test_the_first_machine_keeps_a_record_that_is_there() {
	make_skill "$SKILL" old
	run 0 sync
	log_in one
	expect "$(changes)" found
	expect_in "$(diagnosis detail)" "$STATE is on NFS, and is kept to this machine, one-"
}

test_a_second_machine_never_opens_the_store_of_the_first() {
	strace -o /dev/null true 2>/dev/null || skip 'cannot trace here'
	log_in one
	watch_demo
	log_in two
	run 3 log
	expect_in "$ERR" "belongs to the machine 'one-"
	echo new >>"$FILE"
	ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -f -o "$TMPDIR/calls" -e trace=%file \
		sh -c 'skilltrail sync && skilltrail verify'
	expect_in "$(cat "$TMPDIR/calls")" "$STATE@two-"
	expect_not_in "$(cat "$TMPDIR/calls")" "$STATE/store.db"
	expect_not_in "$(cat "$TMPDIR/calls")" "$STATE/lock"
}

test_each_machine_records_and_verifies() {
	log_in one
	watch_demo
	log_in two
	run 0 sync
	echo new >>"$FILE"
	for host in two one; do
		log_in "$host"
		run 0 sync
		expect_one_edit
		run 0 verify
	done
	expect "$(ask .watching status)" true
	log_in two
	expect "$(ask .watching status)" false
	expect_in "$(diagnosis detail)" "its own record and revocations, in $STATE@two-"
}

test_machines_that_start_at_once_get_a_store_each() {
	local pids=() pid
	make_skill "$SKILL" old
	for host in a b c d a b c d; do
		log_in "$host"
		skilltrail sync &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	expect "$(find ~ -name store.db | wc -l)" 4
	for host in a b c d; do
		log_in "$host"
		expect "$(changes)" found
		run 0 verify
	done
}

test_a_renamed_machine_gets_its_record_back_as_told() {
	local fix
	make_skill "$SKILL" old
	log_in before
	run 0 sync
	echo new >>"$FILE"
	run 0 sync
	log_in 'after/it'
	run 0 sync
	expect "$(changes)" found
	fix=$(diagnosis fix)
	eval "${fix##*run: }"
	expect_one_edit
}

test_the_server_of_the_home_keeps_out_too() {
	make_skill "$SKILL" old
	log_in one
	run 0 sync
	unset LD_PRELOAD
	run 3 log
	expect_in "$ERR" "belongs to the machine 'one-"
}

test_the_hook_keeps_to_the_folder_of_its_own_machine() {
	mkdir ~/.claude
	make_skill "$SKILL" old
	log_in one
	run 0 sync
	mkdir -p "$STATE/told"
	unset LD_PRELOAD
	start_watcher
	skilltrail-hook claude-code <<<'{}'
	[ -n "$(ls "$STATE"@*/told)" ]
	rmdir "$STATE/told"
}
