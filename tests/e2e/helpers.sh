# shellcheck shell=bash disable=SC2016 # the checks are run by another shell
# The helpers and the runner: a check must fail when the program does.

# Each holds for a skill whose line 5 has no origin.
CHECKS=(
	'expect "$(origins demo 5)" ""'
	'expect "$(origins demo 5)$(echo)" ""'
	'expect "$(traced demo)" ""'
	'expect "$(gaps)" ""'
	'expect "$(ask ".lines[4].origins[]" blame demo | cat)" ""'
	'expect "$(ask_verdict ".findings[].locator // empty" report)" ""'
	'expect_not_in "$(skilltrail blame demo)" web'
	'run 0 blame demo; expect_not_in "$OUT" web'
	'[ -z "$(origins demo 5)" ] || fail "it has an origin"'
	'if [[ $(origins demo 5) == *web* ]]; then fail "it has an origin"; fi'
	'while read -r _; do fail "it has an origin"; done < <(origins demo 5)'
	'f() { local found=$(origins demo 5); [ -z "$found" ]; }; f'
	'origins demo 5 & wait'
)

# usage: expect_ending STATUS SCRIPT
# Runs the script as a test of its own, in this home. Sets OUT to what it said.
expect_ending() {
	local status=0
	OUT=$(TMPDIR=$(mktemp -d) bash -c '. "$TOP/tests/lib.sh"; . "$TOP/tests/watcher.sh"
		. "$TOP/tests/lineage.sh"; eval "$1"' - "$2" 2>&1) || status=$?
	[ "$status" = "$1" ] || fail "status $status, not $1, from: $2"$'\n'"$OUT"
}

record_demo() {
	make_skill "$ROOT/demo" 'Mind the step.'
	run 0 sync
}

# usage: break_skilltrail SCRIPT
# Puts the script in the program's place. REAL names the program.
break_skilltrail() {
	REAL=$(command -v skilltrail)
	export REAL PATH=$TMPDIR/bin:$PATH
	mkdir "$TMPDIR/bin"
	printf '#!/bin/sh\n%s\n' "$1" >"$TMPDIR/bin/skilltrail"
	chmod +x "$TMPDIR/bin/skilltrail"
}

# usage: expect_every_check STATUS
expect_every_check() {
	local check
	for check in "${CHECKS[@]}"; do
		expect_ending "$1" "$check"
	done
}

test_the_checks_pass_while_the_program_works() {
	record_demo
	expect_every_check 0
}

test_every_check_fails_if_the_program_fails_after_a_right_answer() {
	record_demo
	break_skilltrail '"$REAL" "$@"; exit 2'
	expect_every_check 1
}

test_every_check_fails_if_the_program_crashes() {
	break_skilltrail 'kill -KILL $$'
	expect_every_check 1
}

test_every_check_fails_if_the_program_prints_nothing() {
	break_skilltrail 'exit 0'
	expect_every_check 1
}

test_a_line_that_is_not_there_is_not_a_line_without_origins() {
	local line
	record_demo
	for line in 0 6; do
		expect_ending 1 "expect \"\$(origins demo $line)\" ''"
		expect_in "$OUT" "no line $line"
	done
}

test_a_lost_status_fails_a_test_however_it_ends() {
	expect_ending 1 'expect "$(cat missing 2>&-)" ""; touch went-on'
	expect_in "$OUT" 'status 1: cat missing'
	[ ! -e went-on ]
	expect_ending 1 'echo "$(false)"'
	expect_ending 1 'echo "$(false)"; skip "no reason"'
	expect_ending 1 '. "$TOP/tests/serve.sh"; echo "$(false)"'
	expect_ending 1 'expect "$(search x missing)" ""'
	expect_ending 0 'expect "$(search x /dev/null)" ""'
	expect_ending 0 'attempt expect 1 2 || true'
}

# usage: run_suite STATUS [SETTING...]
# Gives the runner a suite of one test that passes and one that skips.
run_suite() {
	local status=0
	install -D -t suite/tests "$TOP"/tests/{run,lib.sh}
	mkdir -p suite/tests/e2e
	printf '%s\n' 'test_passes() {' true '}' 'test_skips() {' 'skip "no moon"' '}' \
		>suite/tests/e2e/sky.sh
	OUT=$(env "${@:2}" suite/tests/run suite) || status=$?
	expect "$status" "$1"
}

test_the_runner_fails_a_skip_that_is_not_listed() {
	local me=user other=root list
	[ "$(id -u)" != 0 ] || me=root other=user
	run_suite 0
	expect_in "$OUT" '1 passed, 0 failed, 1 skipped'
	for list in "$me sky/skips: *" "$me *: no moon"; do
		echo "$list" >skips
		run_suite 0 SKIPS=skips
		expect_in "$OUT" '1 passed, 0 failed, 1 skipped'
	done
	for list in '' "$other *" 'sanitizers *' "# $me *" "$me *: no sun"; do
		echo "$list" >skips
		run_suite 1 SKIPS=skips
		expect_in "$OUT" '1 passed, 1 failed, 0 skipped'
	done
	run_suite 2 SKIPS=missing
}
