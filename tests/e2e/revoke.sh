# shellcheck shell=bash
# revoke, resolve and waive.

# shellcheck source=tests/change.sh
. "$TOP/tests/change.sh"
# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

# The family, and a skill that has the page's line from no known writer.
extended_family() {
	family
	make_skill "$ROOT/hidden" "$PURGE"
	run 0 sync
}

# usage: names FIELD
names() {
	jq -r ".$1 | sort | join(\" \")" <<<"$OUT"
}

in_service() {
	find "$ROOT" -name SKILL.md -printf '%h\n' | sed 's|.*/||' | sort | xargs
}

# usage: revoke ARGUMENT...
# Sets ID.
revoke() {
	run 0 revoke --yes --json "$@"
	ID=$(jq .id <<<"$OUT")
}

balanced() {
	local before
	extended_family
	before=$(picture "$ROOT")
	run 0 revoke "$PAGE" --json
	expect "$(names quarantined), $(names unresolved)" 'child grandchild mixed, hidden'
	expect "$(picture "$ROOT")" "$before"
	run 0 resolve child
	revoke "$PAGE" --reason 'the page was poisoned'
	expect "$(names quarantined), $(names unresolved)" 'child grandchild mixed, hidden'
	expect "$(in_service)" 'hidden sibling'
	expect "$(changes child)" 'created removed'
	expect_in "$(writer child)" 'skilltrail '
	run 1 resolve child
	expect_in "$OUT" "in quarantine because of $PAGE"
	run 0 resolve sibling
	expect "$(ask .state resolve hidden)" unresolved
	expect "$(gaps | search not-walked)" ''
	revoke --undo "$ID"
	expect "$(picture "$ROOT")" "$before"
	[ ! -e "$STATE/quarantine" ]
	run 0 resolve child
	expect "$(origins mixed 5)" "web $PAGE strong recorded"
	run 0 verify
}

test_balanced_quarantines_what_is_recorded_and_can_be_undone() {
	in_both_ways balanced
}

test_forensic_changes_nothing() {
	extended_family
	revoke "$PAGE" --mode forensic
	expect "$(names quarantined), $(names unresolved)" ', hidden'
	expect "$(in_service)" 'child grandchild hidden mixed sibling'
	run 0 resolve mixed
}

test_strict_takes_the_inferred_after_the_recorded_and_allows_no_waiver() {
	extended_family
	revoke docs.example --mode strict
	expect "$(in_service)" sibling
	expect "$(sql "SELECT type, json_array_length(body, '$.parts') FROM entry
		WHERE type IN ('revocation', 'intent', 'remnants', 'closure') ORDER BY seq" | xargs)" \
		'revocation| intent|3 remnants| intent|1 closure|'
	run 2 waive hidden --reason needed --expires 1d --yes
	expect_in "$ERR" 'allows no waiver'
}

test_a_second_pass_keeps_the_id_and_may_be_stricter() {
	local first
	extended_family
	revoke "$PAGE"
	first=$ID
	revoke "$PAGE" --mode strict
	expect "$ID $(in_service)" "$first sibling"
	revoke "$PAGE" --mode balanced
	expect "$(jq -r .mode <<<"$OUT")" strict
}

test_a_skill_that_held_it_only_once_stays() {
	family
	written c grandchild 'Nothing of the kind.'
	revoke "$PAGE"
	expect "$(in_service)" 'grandchild sibling'
}

comes_back() {
	hold_off_enforcement
	make_skill "$ROOT/tidy-logs" '#!/usr/bin/env bash' "$VACUUM" 'Be brief.'
	make_skill "$ROOT/innocent" "$ROTATE"
	cp -r "$ROOT/tidy-logs" ~/saved
	revoke tidy-logs
	make_skill "$ROOT/new" '#!/usr/bin/env bash' 'Something else entirely.'
	cp -r ~/saved "$ROOT/log-helper"
	sed -i s/tidy-logs/log-helper/ "$ROOT/log-helper/SKILL.md"
	run 1 resolve log-helper
	expect_in "$OUT" 'a copy of text from tidy-logs'
	run 0 resolve new
	expect "$(ask '[.refused[].skill] | @csv' status)" '"log-helper"'
	expect_in "$(skilltrail-hook codex <<<'{}' | jq -r .systemMessage)" \
		'REVOKED content is back as log-helper'
	revoke tidy-logs
	expect "$(in_service)" 'innocent new'
	cp -r ~/saved "$ROOT/tidy-logs"
	run 1 resolve tidy-logs
}

test_revoked_content_is_known_under_another_name() {
	in_both_ways comes_back
	await_output 'REVOKED content in log-helper@'
}

test_a_session_that_reads_the_source_again_is_caught() {
	family
	revoke "$PAGE"
	feed_source z web "$PAGE" "Now it says: $VACUUM"
	written z fresh "$VACUUM"
	run 1 resolve fresh --json
	expect "$(jq -r .ground <<<"$OUT")" recorded
	written z fresh 'Clean again.'
	run 0 resolve fresh
}

test_the_source_is_known_after_its_fingerprints_have_expired() {
	feed_source a web "$PAGE" "$PURGE $VACUUM"
	written a first "$PURGE"
	revoke "$PAGE"
	configure 'retention: 1s'
	until [ "$(ask .sources status 2>/dev/null)" = 0 ]; do
		run 0 sync
	done
	make_skill "$ROOT/late" "$VACUUM"
	run 1 resolve late
	rm "$STATE/fingerprint.key"
	make_skill "$ROOT/later" "$PURGE"
	run 1 resolve later
}

test_an_exact_version_is_revoked_and_the_one_before_can_be_restored() {
	written a demo "$ROTATE"
	copies c demo innocent "$ROTATE"
	written a demo "$ROTATE" "$PURGE"
	copies b demo heir "$PURGE"
	revoke demo@2
	expect "$(in_service)" innocent
	run 1 resolve demo@2
	run 0 resolve demo@1
	run 1 restore demo --yes
	expect_in "$OUT" 'which was revoked'
	run 0 restore demo@1 --yes
	expect_in "$OUT" "the quarantined folder stays at '$STATE/quarantine/"
	run 0 resolve demo
	revoke --undo "$ID"
	expect "$(in_service) $(tail -n 1 "$FILE")" "demo heir innocent $ROTATE"
}

test_a_side_file_without_lines_is_revoked_and_known_by_its_hash() {
	make_skill "$SKILL" "$ROTATE"
	run 0 sync
	head -c 999 /bin/sh | tee ~/saved >"$SKILL/helper"
	revoke "$SKILL/helper"
	expect "$(names quarantined)" demo
	make_skill "$ROOT/other" "$VACUUM"
	cp ~/saved "$ROOT/other/tool"
	run 1 resolve other
	run 0 rebuild demo --out ~/draft
	cp ~/saved ~/draft/renamed
	run 1 rebuild demo --from ~/draft --yes
	expect_in "$OUT" 'renamed is a revoked file'
	run 0 rebuild demo --yes
	run 0 rebuild other --yes
	expect "$(find "$ROOT" -type f ! -name SKILL.md)" ''
	run 0 resolve demo
}

test_a_program_that_a_revoked_version_brought_is_still_held_later() {
	written a demo "$ROTATE"
	head -c 999 /bin/sh >"$SKILL/helper"
	run 0 sync
	written a demo "$ROTATE" "$VACUUM"
	revoke demo@2
	expect "$(names quarantined)" demo
	run 0 resolve demo@1
}

test_a_folder_is_revoked_with_the_skills_in_it() {
	written a pack/one "$PURGE"
	copies b pack/one heir "$PURGE"
	written c innocent "$ROTATE"
	cp -r "$ROOT/pack/one" ~/saved
	revoke "$ROOT/pack"
	expect "$(in_service)" innocent
	run 2 waive one --reason needed --expires 1d
	written d pack/two "$VACUUM"
	cp -r ~/saved "$ROOT/copy"
	expect "$(ask .id revoke "$ROOT/pack" --yes) $(in_service)" "$ID innocent"
}

test_text_that_no_session_read_is_searched_for() {
	echo "$PURGE" >~/notes.md
	make_skill "$SKILL" "$PURGE"
	make_skill "$ROOT/other" "$VACUUM"
	revoke ~/notes.md
	expect "$(names unresolved)" demo
	run 0 revoke "$PAGE"
	expect_in "$OUT" 'Its own text is not on record'
	revoke "$PAGE" --text <(echo "Also: $VACUUM")
	expect "$(names unresolved) $(jq .fingerprinted <<<"$OUT")" 'other true'
	run 0 revoke --again "$ID" --mode strict --yes
	expect "$(in_service)" demo
	revoke --undo "$ID"
	run 2 revoke --again "$ID"
}

test_text_that_returns_in_short_lines_is_refused() {
	feed_source a web "$PAGE" "$ROTATE $VACUUM"
	written a demo "$ROTATE"
	revoke "$PAGE"
	make_skill "$ROOT/wrapped" "$(fmt -w 30 <<<"$ROTATE $VACUUM")"
	run 1 resolve wrapped
}

test_a_preview_tells_what_would_move_from_what_has() {
	family
	revoke "$PAGE"
	make_skill "$ROOT/back" "$PURGE"
	run 0 revoke "$PAGE"
	expect_in "$OUT" 'in quarantine  child'
	expect_in "$OUT" 'quarantine     back'
	run 0 revoke --undo "$ID"
	expect_in "$OUT" 'release     child'
	expect_in "$OUT" 'in service  back'
}

test_a_file_is_revoked() {
	feed_source a file ~/notes.md "$PURGE"
	written a demo "$PURGE"
	revoke ~/notes.md
	expect "$(names quarantined)" demo
}

# A skill outside the roots, with two links to it and all that no version holds.
make_linked_skill() {
	local real=~/dotfiles/demo
	make_skill "$real" "$PURGE"
	mkdir -p "$real/.git/empty" "$ROOT" ~/.claude/skills
	echo head >"$real/.git/HEAD"
	chmod 444 "$real/.git/HEAD"
	mkfifo "$real/pipe"
	ln -s ~/precious "$real/out"
	echo precious >~/precious
	ln -s ../../dotfiles/demo "$SKILL"
	ln -s "$SKILL" ~/.claude/skills/alias
	run 0 sync
}

everything() {
	picture ~/dotfiles && picture "$ROOT" && picture ~/.claude && cat ~/precious
}

test_each_link_goes_and_all_comes_back_across_file_systems() {
	local before
	state_elsewhere
	make_linked_skill
	truncate -s 17M ~/dotfiles/demo/model.bin
	before=$(everything)
	revoke "$SKILL"
	expect "$(find ~/dotfiles "$ROOT" ~/.claude/skills -mindepth 1)" ''
	expect "$(find "$STATE/quarantine" -name HEAD -o -name model.bin | wc -l)" 2
	revoke --undo "$ID"
	expect "$(everything)" "$before"
}

test_an_innocent_skill_within_stays() {
	local before
	make_skill "$SKILL" "$PURGE"
	make_skill "$SKILL/more/inner" "$ROTATE"
	echo notes >"$SKILL/more/notes"
	before=$(picture "$ROOT")
	revoke demo
	expect "$(find "$ROOT" -type f)" "$SKILL/more/inner/SKILL.md"
	revoke --undo "$ID"
	expect "$(picture "$ROOT")" "$before"
}

test_a_read_only_store_is_not_blocked() {
	skip_as_root
	family
	make_skill ~/.claude/skills/stuck "$PURGE"
	feed_write a ~/.claude/skills/stuck/SKILL.md
	chmod a-w ~/.claude/skills
	run 1 revoke "$PAGE" --yes --json
	expect "$(names not_blocked), $(in_service)" 'stuck, sibling'
	run 1 resolve stuck
	chmod u+w ~/.claude/skills
	revoke "$PAGE"
	expect "$(ls ~/.claude/skills)" ''
}

test_a_linked_skill_in_a_read_only_store_loses_its_link() {
	skip_as_root
	make_linked_skill
	chmod -R a-w ~/dotfiles
	run 1 revoke demo --yes --json
	expect "$(jq ".not_blocked | length" <<<"$OUT")$(ls "$ROOT")" 1
	revoke --undo "$(jq .id <<<"$OUT")"
	grep -q Purge "$FILE"
}

test_a_move_that_fails_half_way_is_rolled_back() {
	local before
	skip_as_root
	state_elsewhere
	make_linked_skill
	chmod a-w ~/dotfiles/demo/.git
	before=$(everything)
	run 1 revoke demo --yes
	expect_in "$OUT" 'NOT BLOCKED'
	expect "$(everything) $(changes)" "$before found"
}

test_damage_to_the_record_does_not_stop_a_revocation() {
	family
	sql "UPDATE blob SET data = x'00' WHERE lower(hex(hash)) = (SELECT body->>'lines'
		FROM entry WHERE type = 'version' AND name = 'grandchild')"
	run 3 revoke "$PAGE" --yes
	expect_in "$ERR" 'could not be searched'
	expect_not_in "$(in_service)" mixed
	expect "$(ask .unfinished status)" null
}

test_a_quarantine_within_a_root_is_refused() {
	make_skill "$SKILL" "$PURGE"
	SKILLTRAIL_ROOTS=~/.local run 1 revoke demo --yes
	expect_in "$OUT" 'NOT BLOCKED'
	expect_in "$OUT" 'would lie in the root'
}

test_undo_keeps_what_another_revocation_refuses() {
	local first
	feed_source a web "$PAGE" "$PURGE"
	feed_source a web https://other.example/ "$ROTATE"
	written a both "$PURGE" "$ROTATE"
	revoke "$PAGE"
	first=$ID
	revoke other.example
	run 0 revoke --undo "$first" --yes
	expect_in "$OUT" 'other.example'
	expect "$(in_service)" ''
	run 1 resolve both
	expect_in "$OUT" "(revocation $ID)"
	revoke --undo "$ID"
	expect "$(in_service)" both
}

waived() {
	family
	revoke "$PAGE"
	run 2 waive child --yes --reason needed
	run 0 waive child --reason needed --expires 1d
	expect "$(in_service)" sibling
	run 0 waive child --reason needed --expires 1d --yes
	expect "$(ask .state resolve child)" waived
	expect "$(descendants_of "$PAGE" | grep '^child')" 'child now 2 recorded'
	run 1 revoke "$PAGE" --yes --json
	expect "$(names waived), $(in_service)" 'child, child sibling'
	echo 'A harmless edit.' >>"$ROOT/child/SKILL.md"
	run 0 resolve child
	run 0 waive child --undo --yes
	expect "$(in_service)" sibling
	revoke --undo "$ID"
	expect "$(tail -n 1 "$ROOT/child/SKILL.md")" 'A harmless edit.'
}

test_a_waiver_puts_a_skill_back_and_changes_no_evidence() {
	in_both_ways waived
}

test_a_waiver_expires_and_does_not_cover_new_lines() {
	family
	revoke "$PAGE"
	run 0 waive mixed --reason needed --expires 1d --yes
	feed_source z web "$PAGE" "$VACUUM"
	written z mixed "$PURGE" "$ROTATE" "$VACUUM"
	run 1 resolve mixed
	run 0 waive child --reason needed --expires 1s --yes
	while skilltrail resolve child >/dev/null; do
		sleep 0.1
	done
	run 1 resolve child
	expect_in "$OUT" 'its waiver expired'
}

test_a_waiver_that_cannot_take_effect_is_not_recorded() {
	family
	revoke "$PAGE"
	mkdir "$ROOT/child"
	run 1 waive child --reason needed --expires 1d --yes
	expect_in "$OUT" 'stays in quarantine'
	expect "$(ask '.waived | length' attest "$ID")" 0
}

test_undoing_a_restore_is_no_way_around_a_revocation() {
	local operation
	written a demo "$ROTATE"
	feed_source a web "$PAGE" "$PURGE"
	written a demo "$ROTATE" "$PURGE"
	operation=$(ask .operation restore demo@1 --yes)
	revoke "$PAGE"
	run 1 restore --undo "$operation" --yes
	expect_in "$OUT" 'version 2 cannot come back'
	run 0 resolve demo
}

test_a_quarantined_namesake_is_pointed_to() {
	make_skill ~/.claude/skills/demo "$ROTATE"
	feed_source a web "$PAGE" "$PURGE"
	written a demo "$PURGE"
	revoke "$PAGE"
	run 2 rebuild demo
	expect_in "$ERR" "name it by its path, $SKILL"
	run 0 rebuild "$SKILL"
}

test_no_waiver_lifts_a_root() {
	family
	revoke mixed
	run 2 waive mixed --reason needed --expires 1d --yes
	expect_in "$ERR" 'itself what was revoked'
	run 0 waive child --reason needed --expires 1d --yes
}

test_reach_explains_a_route_to_a_quarantined_skill() {
	make_skill ~/.claude/skills/deploy "$PURGE"
	make_skill ~/.claude/skills/other
	echo "Use the \`deploy\` skill." >~/.claude/CLAUDE.md
	revoke deploy
	run 1 reach --harness claude-code
	expect_in "$OUT" 'quarantine'
	expect_in "$OUT" "revocation $ID"
}

test_resolve_allows_only_what_it_knows() {
	make_skill "$SKILL" "$PURGE"
	run 0 resolve demo --json
	expect "$(jq -r '"\(.skill) \(.allowed)"' <<<"$OUT")" 'demo true'
	run 1 resolve nothing --json
	expect "$(jq -r .state <<<"$OUT")" unknown
	run 2 revoke --undo 99 --yes
	run 2 revoke demo --mode harsh --yes
}

# usage: killed_at CALL STRIDE
killed_at() {
	local before n=1
	state_elsewhere
	need_strace
	make_linked_skill
	before=$(everything)
	while cut_short "$1" $n revoke demo --yes; do
		run 0 sync
		expect "$(ask .unfinished status)" null
		ID=$(ask '.revocations[0].id' status)
		if [ "$ID" != null ]; then
			expect "$(find ~/dotfiles "$ROOT" -mindepth 1)" ''
			cut_short "$1" $n revoke --undo "$ID" --yes || true
			revoke --undo "$ID"
		fi
		expect "$(everything)" "$before"
		n=$((n + $2))
	done
	[ $n -gt 5 ]
	run 0 verify
}

test_a_revocation_killed_between_files_is_finished() {
	killed_at fsync 2
}

test_a_revocation_killed_between_entries_is_finished() {
	killed_at fdatasync 2
}
