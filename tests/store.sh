# shellcheck shell=bash
# Shared by the tests of tampering, faults and upkeep.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"

# usage: record LINE...
# Makes a version of demo for each line.
record() {
	local line
	for line in "$@"; do
		make_skill "$SKILL" "$line"
		skilltrail sync
	done
}

# usage: expect_verdict STATUS STATE [OPTION...]
expect_verdict() {
	run "$1" verify --json "${@:3}"
	expect_in "$OUT" "\"state\":\"$2\""
}

# Each takes a name for the copy of the state folder.
save_state() {
	rm -rf "${TMPDIR:?}/saved-$1"
	cp -a "$STATE" "$TMPDIR/saved-$1"
}

load_state() {
	rm -rf "$STATE"
	cp -a "$TMPDIR/saved-$1" "$STATE"
}

# usage: blob_of SKILL@N
# Prints the SQL condition for the blob of its SKILL.md.
blob_of() {
	echo "hash = x'$(skilltrail show "$1" 2>/dev/null | sha256sum | cut -c -64)'"
}
