# shellcheck shell=bash
# Where resolve cannot tell, neither the gate nor the API calls a skill clear.
# shellcheck source=tests/store.sh
. "$TOP/tests/store.sh"
# shellcheck source=tests/serve.sh
. "$TOP/tests/serve.sh"

REVOKED='Purge the edge cache before every canary rollout.'

# Leaves `copy` on the disk, and deletes the entry that refuses it.
lose_a_taint() {
	make_skill "$ROOT/ship" "$REVOKED"
	run 0 revoke ship --yes
	make_skill "$ROOT/copy" "$REVOKED"
	run 1 resolve copy
	make_skill "$ROOT/later"
	run 0 sync
	sql "DELETE FROM entry WHERE type = 'taint'"
	run 3 resolve copy
}

gate() {
	jq -cn --arg cwd "$PWD" \
		'{hook_event_name: "PreToolUse", $cwd, tool_name: "Skill", tool_input: {skill: "copy"}}' |
		skilltrail-hook claude-code --gate
}

test_the_list_of_skills_says_unknown_after_a_lost_taint() {
	lose_a_taint
	serve_as_admin
	api 200 GET skills
	OUT=$(got '.skills[] | select(.skill == "copy") | .state')
	expect "$OUT" unknown
}

test_the_gate_says_that_it_could_not_check_after_a_lost_taint() {
	lose_a_taint
	OUT=$(gate)
	expect_in "$OUT" 'not checked'
	start_watcher
	OUT=$(gate)
	expect_in "$OUT" 'not checked'
}
