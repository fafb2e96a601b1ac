# shellcheck shell=bash
# reach searches all that a harness would, or says what it left out.

# shellcheck source=tests/reach.sh
. "$TOP/tests/reach.sh"

# usage: levels COUNT
levels() {
	printf 'd/%.0s' $(seq "$1")
}

test_a_skill_far_below_a_root_is_judged() {
	make_skill "$ROOT/near-by"
	make_skill "$ROOT/$(levels 40)far-down"
	route_to near-by far-down
	expect "$(verdicts pi)" 'REACHABLE REACHABLE'
	run 1 reach --harness codex
	expect_in "$OUT" 'DARK far-down'
}

test_folders_too_deep_to_search_are_no_pass() {
	make_skill "$ROOT/near-by"
	mkdir -p "$ROOT/$(levels 64)"
	route_to near-by
	run 0 reach --harness pi
	make_skill "$ROOT/$(levels 64)far-down"
	run 3 reach --harness pi
	expect_in "$OUT" 'too deep to search'
	expect_in "$(judged pi '.unreadable[0]')" '64 levels'
	# Codex does not look there, so it matters only if a route may lead there.
	run 0 reach --harness codex
	route_to near-by far-down
	run 3 reach --harness codex
}

test_a_long_chain_of_imports_is_followed() {
	local i
	make_skill "$CLAUDE/near-by"
	make_skill "$ROOT/else-where"
	printf '%s\n' 'Run /near-by.' @1.md >CLAUDE.md
	for i in {1..3000}; do
		echo "@$((i + 1)).md" >"$i.md"
	done
	echo 'Run /else-where. @1.md' >3001.md
	expect "$(verdicts claude-code)" 'REACHABLE DARK'
}

test_a_route_in_a_very_long_line_is_judged() {
	make_skill "$CLAUDE/near-by"
	make_skill "$ROOT/else-where"
	echo 'Run /near-by.' >CLAUDE.md
	echo "$(printf 'Mind the step. %.0s' {1..50000})Run /else-where." >>CLAUDE.md
	expect "$(verdicts claude-code)" 'REACHABLE DARK'
}
