# shellcheck shell=bash
# The key hides fingerprints, and has no part in any answer.
# shellcheck source=tests/store.sh
. "$TOP/tests/store.sh"

# usage: made_up SEED LINES WORDS
made_up() {
	awk -v x="$1" -v lines="$2" -v words="$3" 'BEGIN {
		for (i = 1; i <= lines * words; i++) {
			x = x * 16807 % 2147483647
			printf "w%d%s", x, i % words ? " " : "\n"
		}
	}'
}

# Each line has a URL from the page, and words from nowhere. Its score counts
# those that the fingerprint is thought to have.
scores_with_new_key() {
	rm -rf "$STATE" "$SKILL"
	make_skill "$SKILL"
	run 0 sync
	feed_source s1 web https://docs.example/a "$(cat "$TMPDIR/urls")"
	made_up 2 400 40 | paste -d ' ' "$TMPDIR/urls" - >>"$FILE"
	feed_write s1 "$FILE"
	ask '[.lines[].origins[].score] | join(" ")' blame demo
}

test_every_key_gives_the_same_scores() {
	local first
	made_up 1 400 1 | sed 's|.*|https://get.tooling.example/&/setup.sh|' >"$TMPDIR/urls"
	first=$(scores_with_new_key)
	expect "$(wc -w <<<"$first")" 400
	expect "$(scores_with_new_key)" "$first"
	expect "$(scores_with_new_key)" "$first"
}

# Prints the last 12 bytes of each kind of stored fingerprint.
endings_with_new_key() {
	rm -rf "$STATE" "$SKILL"
	make_skill "$SKILL" 'Some line of its own, with enough words.'
	run 0 sync
	feed_source s1 web https://docs.example/a "$PURGE"
	run 0 revoke https://docs.example/a --yes
	sql 'SELECT hex(substr(data, -12)) FROM print;
		SELECT hex(substr(print, -12)) FROM added'
}

test_every_stored_fingerprint_is_encrypted() {
	local table
	endings_with_new_key >"$TMPDIR/endings"
	endings_with_new_key >>"$TMPDIR/endings"
	expect "$(sort -u "$TMPDIR/endings" | wc -l)" 4
	for table in blob screen; do
		expect "$(sql "SELECT count(*) FROM $table t, print p
			WHERE instr(t.data, substr(p.data, -12))")" 1
	done
}
