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

hash_netstrings() {
	local LC_ALL=C value
	for value; do
		printf %s "${#value}:$value,"
	done | sha256sum | cut -c -64
}

# usage: read_fields SEQ
# Sets FIELDS to the hashed columns of the entry.
read_fields() {
	mapfile -t FIELDS < <(sqlite3 -batch -separator $'\n' "$STORE" \
		"SELECT seq, time, type, skill, version, name, path, body FROM entry WHERE seq = $1")
}

# usage: commitments SEQ
# Prints one for each erasable string of an entry that was never rewritten.
commitments() {
	local n=0 salt string
	read_fields "$1"
	salt=$(sql "SELECT lower(hex(salt)) FROM entry WHERE seq = $1")
	{
		echo "${FIELDS[6]}"
		grep -oE '"([^"\\]|\\.)*"' <<<"${FIELDS[7]}" | search '[/.:]'
	} | while IFS= read -r string; do
		n=$((n + 1))
		hash_netstrings "$(hash_netstrings "$salt" "$n")" "$string"
	done
}

# usage: entry_hash SEQ PREV
# As skilltrail-chain(5) says, for such an entry with no slash in its name.
entry_hash() {
	local all
	mapfile -t all < <(commitments "$1")
	read_fields "$1"
	FIELDS[6]=${FIELDS[6]:+/}
	FIELDS[7]=$(jq -c '(.. | strings | select(test("[/.:]"))) = "/"' <<<"${FIELDS[7]}")
	hash_netstrings "$2" "$(hash_netstrings "${all[@]}" "${FIELDS[@]}")"
}
