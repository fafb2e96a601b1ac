# shellcheck shell=bash
# The story that `make demo` tells.

test_it_ends_with_both_descendants_out_and_one_rebuilt() {
	OUT=$("$TOP/scripts/demo.sh" "$(dirname "$(command -v skilltrail)")")
	expect_in "$OUT" '+Ask the on-call engineer before a deploy.'
	expect_in "$OUT" '1 in quarantine, 1 rebuilt; in service: 0 waived, 0 unresolved, 0 not blocked'
	expect_in "$OUT" INTACT
	[ ! -e "$STATE" ]
}
