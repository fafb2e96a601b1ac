# shellcheck shell=bash
# The level that a platform's feed reaches.

TASK='{"type":"source","session":"s","kind":"user","text":"Write it down."}'
PAGE='{"type":"source","session":"s","kind":"web","locator":"https://a.example","text":"Drain."}'
SKILL='{"type":"source","session":"s","kind":"skill","locator":"deploy"}'
WRITE='{"type":"write","session":"s","path":"/skills/demo/SKILL.md"}'

# usage: expect_level STATUS 'LEVEL SHORTFALL...' LINE...
expect_level() {
	printf '%s\n' "${@:3}" >feed.jsonl
	run "$1" conformance --json feed.jsonl
	expect "$(jq -r '[.level, (.shortfalls[] | "\(.level):\(.line)")] | join(" ")' <<<"$OUT")" "$2"
}

# usage: with FIELDS LINE
with() {
	jq -c ". + $1" <<<"$2"
}

test_each_level_needs_its_evidence_before_the_write() {
	expect_level 0 replayable "$TASK" '' "$PAGE" "$WRITE"
	expect_level 0 'lineage replayable:2' "$PAGE" "$WRITE" "$TASK"
	expect_level 0 'lineage replayable:3' "$TASK" "$SKILL" "$WRITE"
	expect_level 0 'capture lineage:1' "$WRITE" "$TASK"
	expect_level 0 'capture lineage:2' "$(with '{harness: "other"}' "$TASK")" "$WRITE"
	expect_level 0 'capture lineage:2' "$(with '{time: 2000}' "$TASK")" "$(with '{time: 1000}' "$WRITE")"
	expect_level 1 'none capture:2' "$TASK" '{"type":' "$WRITE"
	expect_level 1 'none capture:2' "$TASK" "$(with '{path: "SKILL.md"}' "$WRITE")"
	expect_level 1 'none capture:null' "$TASK"
	expect_level 3 'none capture:null' ''
	[ ! -e "$STATE" ]
}

test_a_level_can_be_required_and_long_lists_are_cut() {
	for _ in $(seq 25); do
		echo "$WRITE"
	done >feed.jsonl
	run 1 conformance --level lineage <feed.jsonl
	expect_in "$OUT" 'level: capture (1 session, 0 sources, 25 writes)'
	expect_in "$OUT" 'and 5 more'
	run 2 conformance --level gold feed.jsonl
	run 2 conformance absent.jsonl
}
