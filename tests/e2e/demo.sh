# shellcheck shell=bash
# The story that `make demo` tells.

test_it_goes_from_the_advisory_to_the_all_clear() {
	OUT=$("$TOP/scripts/demo.sh" "$(dirname "$(command -v skilltrail)")")
	expect_in "$OUT" '2 sessions were exposed'
	expect_in "$OUT" $'$ git checkout -q .\n$ cat CLAUDE.md\nRun the tests before each commit.\n\n'
	expect_in "$OUT" 'came back and was taken out'
	expect_in "$OUT" 'nothing that was known to hold the source could be loaded'
	expect_in "$OUT" INTACT
	[ ! -e "$STATE" ]
}
