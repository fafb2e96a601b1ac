# shellcheck shell=bash
# The largest texts are recorded, and taken back, under a cap on memory.

# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

SKILL=$ROOT/demo/SKILL.md
HALF=$(((8 << 20) - 200))

# In kilobytes. A sanitizer needs far more.
MEMORY=200000

skilltrail() {
	local cap=$MEMORY
	[[ $(ldd "$(type -P skilltrail)") != *asan* ]] || cap=unlimited
	(ulimit -v "$cap" && exec skilltrail "$@")
}

# usage: half TEXT
half() {
	head -c "$HALF" <(yes "$1" || true)
}

# usage: edited_around LINE
# The one line with an origin lies among millions like this, which then change.
edited_around() {
	feed_source a web "$PAGE" "$PURGE"
	written a demo "$PURGE"
	{ head -n 4 "$SKILL" && half "$1" && echo "$PURGE" && half "$1"; } >~/long
	cp ~/long "$SKILL"
	run 0 sync
	{ head -n 4 ~/long && echo first && half "$1" && echo "$PURGE" && half "$1" && echo last; } >"$SKILL"
	run 0 sync
	expect "$(ask '.versions[0] | "+\(.added) -\(.removed) \(.limits)"' log demo)" '+2 -0 []'
	run 0 diff demo
	expect "$(grep -c '^[-+][a-z]' <<<"$OUT")" 2
	run 0 restore demo@2 --yes
	cmp "$SKILL" ~/long
	MEMORY=500000
	# Work that the cap has set aside gives the status 3.
	expect "$(ask_verdict '.quarantined[]' revoke "$PAGE" --yes)" demo
	run 0 forget demo SKILL.md --yes
}

test_a_line_among_blank_ones_keeps_its_origin() {
	edited_around ''
}

test_a_line_among_one_letter_ones_keeps_its_origin() {
	edited_around x
}

# usage: short_words FIRST
short_words() {
	head -c $((2 * HALF)) <(seq "$1" 9999999 | sed 's/../& /g' | paste -d '' - - - - - - - - || true)
}

test_a_text_that_is_replaced_wholesale() {
	make_skill "$ROOT/demo"
	short_words 1000000 >"$ROOT/demo/words"
	run 0 sync
	short_words 5000000 >"$ROOT/demo/words"
	run 0 sync
	expect "$(changes demo)" 'found modified'
	MEMORY=500000
	# Work that the cap has set aside gives the status 3.
	run 0 forget demo words --yes
	run 2 show demo words
}
