# shellcheck shell=bash
# Evidence that is damaged, forgotten or lost never lifts a revocation.

# shellcheck source=tests/store.sh
. "$TOP/tests/store.sh"
# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

# Leaves two refused skills on the disk: `heir` by its lineage, and `copy` by a
# sentence that only the page's fingerprint has. Sets ID.
refused_skills() {
	feed_source a web "$PAGE" "$PURGE $VACUUM"
	written a heir "$PURGE"
	make_skill "$ROOT/innocent" "$ROTATE"
	ID=$(ask .id revoke "$PAGE" --yes)
	run 0 waive heir --reason needed --expires 1d --yes
	# The waiver does not cover what the skill takes in later.
	feed_source b web "$PAGE" 'Drain each node before its kernel is patched.'
	written b heir "$PURGE" 'Drain each node before its kernel is patched.'
	make_skill "$ROOT/copy" "$VACUUM"
	expect_state heir refused
	expect_state copy refused
}

# usage: expect_state SKILL STATE
expect_state() {
	local answer
	answer=$(skilltrail resolve "$1" --json) && fail "$1 is allowed: $answer"
	expect "$(jq -r '"\(.allowed) \(.state)"' <<<"$answer")" "false $2"
}

# Neither news of another skill nor an edit of their own frees them.
expect_still_refused() {
	local edited
	for edited in innocent heir copy; do
		echo 'A harmless edit.' >>"$ROOT/$edited/SKILL.md"
		expect_state heir refused
		expect_state copy refused
	done
}

# usage: damage_blobs TYPE FIELD [CONDITION]
damage_blobs() {
	sql "UPDATE blob SET data = x'00' WHERE lower(hex(hash)) IN
		(SELECT body->>'$2' FROM entry WHERE type = '$1' AND ${3:-1})"
}

test_a_damaged_line_map_frees_nothing() {
	refused_skills
	damage_blobs version lines "name = 'heir' AND version = 4"
	expect_still_refused
	run 0 resolve innocent
}

test_damaged_file_lists_free_nothing() {
	refused_skills
	damage_blobs version tree "name != 'innocent' AND body->>'change' != 'removed'"
	expect_still_refused
}

test_a_damaged_attribution_frees_nothing() {
	refused_skills
	sql "UPDATE entry SET body = replace(body, 'docs.', 'dogs.') WHERE type = 'attribution'"
	expect_still_refused
}

test_lost_attributions_free_nothing() {
	refused_skills
	sql "DELETE FROM entry WHERE type = 'attribution'"
	expect_still_refused
}

test_a_damaged_index_frees_nothing() {
	refused_skills
	sql 'DELETE FROM mention'
	expect_still_refused
}

test_a_damaged_revocation_stays_in_force_until_it_is_undone() {
	refused_skills
	sql "UPDATE entry SET body = json_set(body, '$.mode', 'forensic') WHERE type = 'revocation'"
	expect_still_refused
	expect_state innocent unknown
	run 2 revoke --again "$ID" --yes
	expect_in "$ERR" 'revoke its source anew'
	run 3 revoke --undo "$ID" --yes
	run 0 resolve heir
}

test_a_lost_revocation_stays_in_force() {
	refused_skills
	sql "DELETE FROM entry WHERE type = 'revocation'"
	expect_still_refused
}

test_a_damaged_taint_is_worked_out_again() {
	refused_skills
	sql "UPDATE entry SET body = '{' WHERE type = 'taint'"
	expect_state heir refused
	expect_state copy refused
	run 0 resolve innocent
}

test_a_lost_taint_leaves_the_verdict_unknown() {
	refused_skills
	echo 'A harmless edit.' >>"$ROOT/innocent/SKILL.md"
	run 0 sync
	sql "DELETE FROM entry WHERE type = 'taint'"
	expect_state copy unknown
}

test_a_damaged_waiver_covers_nothing() {
	refused_skills
	sql "UPDATE entry SET body = json_set(body, '$.version', 99) WHERE type = 'waiver'"
	expect_state heir refused
}

test_damaged_remnants_leave_new_skills_unknown() {
	refused_skills
	sql "UPDATE entry SET body = '{' WHERE type = 'remnants'"
	expect_still_refused
	make_skill "$ROOT/late" "$PURGE"
	expect_state late unknown
}

test_a_lost_key_frees_nothing_and_the_text_can_be_given_again() {
	refused_skills
	rm "$STATE/fingerprint.key"
	expect_still_refused
	make_skill "$ROOT/late" "$VACUUM"
	expect_state late unknown
	run 0 revoke --again "$ID" --text <(echo "$PURGE $VACUUM") --yes
	expect "$(ls "$ROOT")" innocent
	run 0 resolve innocent
	make_skill "$ROOT/copy" 'Clean again.'
	run 0 resolve copy
}

test_a_pass_without_the_lost_text_keeps_what_was_found() {
	refused_skills
	printf '%032d' 2 >"$STATE/fingerprint.key"
	run 0 revoke --again "$ID" --yes
	expect_state copy quarantined
	run 0 resolve innocent
}

test_forgetting_frees_nothing() {
	refused_skills
	skilltrail forget copy --yes >/dev/null || [ $? = 1 ]
	expect_state copy@1 refused
	expect_still_refused
}

test_an_undo_frees_nothing_that_a_damaged_revocation_refuses() {
	local first
	feed_source a web "$PAGE" "$PURGE"
	feed_source a web https://other.example/ "$ROTATE"
	written a both "$PURGE" "$ROTATE"
	first=$(ask .id revoke "$PAGE" --yes)
	run 0 revoke other.example --yes
	damage_blobs remnants lines "body->>'revocation' != $first"
	run 3 revoke --undo "$first" --yes
	expect_state both quarantined
}
