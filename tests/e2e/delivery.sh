# shellcheck shell=bash
# Getting checkpoints out, while the watcher itself has no network.
# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"

KEPT=$TMPDIR/kept

# No test may reach a real systemd.
install -D /bin/false "$TMPDIR/bin/systemctl"
PATH=$TMPDIR/bin:$PATH

# usage: diagnosis FIELD
diagnosis() {
	ask_verdict "first(.checks[] | select(.name == \"checkpoints\").$1) // error" doctor
}

# usage: await_diagnosis STATE
await_diagnosis() {
	until [ "$(diagnosis state)" = "$1" ]; do
		kill -0 "$WATCHER" || fail 'the watcher has ended'
	done
}

expect_head_kept() {
	local anchored
	anchored=$(ask .anchored verify --checkpoint "$KEPT" \
		--key "$(skilltrail checkpoint --public-key)")
	expect "$anchored" "$(ask .seq head)"
}

# Returns once the process that delivers has ended too.
stop_both() {
	stop_watcher
	flock "$STATE/delivery.lock" true
}

# Appends one connection's bytes to $KEPT, and sets PORT.
receive_one() {
	exec 8< <(timeout 200 python3 -c '
import socket, sys
server = socket.create_server(("127.0.0.1", 0))
print(server.getsockname()[1], flush=True)
open(sys.argv[1], "ab").write(server.accept()[0].makefile("rb").read())' "$KEPT")
	read -r PORT <&8
}

test_the_command_has_the_network() {
	make_skill "$SKILL" old
	run 0 sync
	receive_one
	configure "checkpoint_command: bash -c 'cat >/dev/tcp/127.0.0.1/$PORT'"
	start_watcher
	cat <&8
	expect_head_kept
	await_diagnosis ok
}

test_the_watcher_has_no_network() {
	local probe
	probe=$(dirname "$(command -v skilltrail)")/tests/preload/fail.so
	configure "checkpoint_command: cat >>$KEPT"
	start_watcher env LD_PRELOAD="$probe" TRY_SOCKETS="$TMPDIR/sockets" \
		ASAN_OPTIONS="$ASAN_OPTIONS:verify_asan_link_order=0"
	! grep 'cannot give up the network' "$WATCH_LOG" || skip 'no seccomp here'
	stop_watcher
	expect "$(cat "$TMPDIR/sockets")" 'unix=1 inet=0 inet6=0 netlink=0'
}

test_both_units_leave_the_command_the_network() {
	local unit
	for unit in skilltrail fanotify; do
		grep -qx 'RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6 AF_NETLINK' \
			"$TOP/rules/setup/$unit.service"
	done
}

test_a_failure_is_a_problem_until_a_retry_gets_through() {
	configure "checkpoint_command: cat $TMPDIR/up && cat >>$KEPT"
	watch_demo
	await_diagnosis problem
	run 1 doctor
	expect_in "$OUT" "ended with status 1: cat: $TMPDIR/up: No such file"
	expect_in "$(diagnosis fix)" 'correct the command or its receiver'
	touch "$TMPDIR/up"
	await_diagnosis ok
	expect_head_kept
}

test_what_was_not_delivered_survives_a_kill() {
	configure "checkpoint_command: test -e $TMPDIR/up && cat >>$KEPT"
	watch_demo
	await_diagnosis problem
	kill_watcher
	flock "$STATE/delivery.lock" true
	expect "$(diagnosis state)" problem
	touch "$TMPDIR/up"
	start_watcher
	await_diagnosis ok
	expect_head_kept
}

test_the_last_change_is_delivered_as_the_watcher_stops() {
	configure "checkpoint_command: cat >>$KEPT"
	watch_demo
	await_diagnosis ok
	echo new >>"$FILE"
	stop_both
	expect_one_edit
	expect_head_kept
	expect "$(diagnosis state)" ok
	echo newer >>"$FILE"
	run 0 sync
	expect_in "$(diagnosis detail)" 'have not been delivered'
}

test_a_command_that_hangs_is_no_pass_and_does_not_outlive_the_watcher() {
	configure "checkpoint_command: echo \$\$ >$TMPDIR/pid; exec sleep 1000"
	watch_demo
	expect "$(diagnosis state)" blind
	stop_both
	expect_in "$(diagnosis detail)" 'was ended after'
	while grep -qs '^State:.[^Z]' "/proc/$(cat "$TMPDIR/pid")/status"; do
		sleep 0.05
	done
}

test_a_command_that_is_set_later_gets_the_head_after_a_restart() {
	watch_demo
	configure "checkpoint_command: cat >>$KEPT"
	expect_in "$(diagnosis detail)" 'has no process for checkpoint_command'
	stop_watcher
	start_watcher
	await_diagnosis ok
	expect_head_kept
	stop_both
	KEPT=$TMPDIR/elsewhere
	configure "checkpoint_command: cat >>$KEPT"
	start_watcher
	await_diagnosis ok
	expect_head_kept
}

test_the_watcher_outlives_the_process_that_delivers() {
	configure "checkpoint_command: echo \$PPID >$TMPDIR/pid"
	watch_demo
	await_diagnosis ok
	kill -KILL "$(cat "$TMPDIR/pid")"
	flock "$STATE/delivery.lock" true
	echo new >>"$FILE"
	expect_one_edit
	expect_in "$(diagnosis detail)" 'has no process for checkpoint_command'
}
