# shellcheck shell=bash
# An item that only seems to hold a revoked source is told of until someone decides.

# shellcheck source=tests/change.sh
. "$TOP/tests/change.sh"
# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

export SKILLTRAIL_INTERVAL=0

# usage: doubt [DIR]
# A skill has the page's line from no known writer. Sets ID.
doubt() {
	make_skill "${1:-$ROOT/hidden}" "$PURGE" 'Mind the step.'
	run 0 sync
	feed_source s web "$PAGE" "$PURGE $VACUUM"
	ID=$(ask .id revoke "$PAGE" --yes)
}

unresolved() {
	ask '[.unresolved[].skill] | join(" ")' status
}

test_status_names_it_until_it_is_waived() {
	doubt
	run 0 status
	expect_in "$OUT" 'UNRESOLVED  ~/.agents/skills/hidden'
	run 1 attest "$ID"
	run 0 waive hidden
	expect "$(unresolved)" hidden
	run 0 waive hidden --yes
	expect "$(unresolved)" ''
	run 0 attest "$ID"
	expect "$(from_json '"\(.verdict) \(.waived[].skill) \(.standing.waived[])"' <<<"$OUT")" \
		'clear hidden hidden'
	run 0 revoke "$PAGE" --yes
	echo 'A harmless edit.' >>"$ROOT/hidden/SKILL.md"
	run 0 sync
	expect "$(ask .state resolve hidden)" waived
	run 0 waive --undo hidden --yes
	expect "$(unresolved)" hidden
}

test_such_a_waiver_covers_no_proof() {
	doubt
	run 0 waive hidden --yes
	echo "$VACUUM" >>"$ROOT/hidden/SKILL.md"
	run 1 resolve hidden
	run 2 waive hidden --yes
	expect_in "$ERR" 'needs a --reason'
}

test_such_a_waiver_does_not_stop_the_strict_mode() {
	doubt
	run 0 waive hidden --yes
	run 0 revoke "$PAGE" --mode strict --yes
	[ ! -e "$ROOT/hidden" ]
}

test_a_waiver_under_one_revocation_decides_no_other() {
	doubt
	run 0 waive hidden --yes
	feed_source s web https://other.example/a "$PURGE"
	run 0 revoke other.example --yes
	expect "$(unresolved)" hidden
}

test_one_waiver_serves_each_worktree() {
	local git=(git -C ~/app)
	git init -q ~/app
	make_skill ~/app/.claude/skills/hidden "$PURGE" 'Mind the step.'
	"${git[@]}" add .
	"${git[@]}" commit -qm first
	"${git[@]}" worktree add -q ~/side
	(cd ~/side && run 0 sync)
	cd ~/app || return
	doubt ~/app/.claude/skills/hidden
	expect "$(unresolved)" 'hidden hidden'
	run 0 waive hidden --yes
	expect "$(unresolved)" ''
}

# Prints the notice's line on unresolved items, for the user.
notice() {
	run 0 sync
	skilltrail-hook codex <<<'{"source": "startup"}' |
		jq -r '.systemMessage // ""' | search UNRESOLVED
}

told_until_decided() {
	doubt
	expect_in "$(notice)" 'hidden may hold revoked text'
	expect_in "$(notice)" "'skilltrail waive NAME --yes'"
	run 0 waive hidden --yes
	expect "$(notice)" ''
	run 0 waive hidden --undo --yes
	expect_in "$(notice)" hidden
	run 0 revoke --undo "$ID" --yes
	expect "$(notice)" ''
	run 0 revoke "$PAGE" --yes
	expect_in "$(notice)" hidden
	make_skill "$ROOT/hidden" 'Mind the step.'
	expect "$(notice)" ''
}

test_each_notice_names_it_until_someone_decides() {
	in_both_ways told_until_decided
}
