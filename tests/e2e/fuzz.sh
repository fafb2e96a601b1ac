# shellcheck shell=bash
# The seeds of each fuzz target, and what fuzzing has found, through that target.

test_seeds_and_findings_hold() {
	local replay target targets
	replay=$(dirname "$(command -v skilltrail)")/tests/fuzz/replay
	targets=$("$replay")
	expect_in "$targets" socket
	for target in $targets; do
		"$TOP/tests/fuzz/seed.sh" "$target" "$TMPDIR/$target"
		FUZZ_TARGET=$target "$replay" "$TMPDIR/$target"/*
	done
}
