# shellcheck shell=bash
# What revoke and attest say of the holders that can still be loaded.

# shellcheck source=tests/change.sh
. "$TOP/tests/change.sh"
# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

MINE=~/.claude/skills
NOTES=~/.claude/CLAUDE.md
CLEAN='Nothing that is known to hold it can be loaded now.'

# A session has copied the page's line into a skill of Claude Code's.
poison() {
	feed_source s web "$PAGE" "$PURGE"
	make_skill "$MINE/ship" "$PURGE"
	feed_write s "$MINE/ship/SKILL.md"
}

# Prints "path cause harnesses" for each holder in the JSON of the last run.
remaining() {
	from_json '.remaining[] | "\(.path) \(.cause) \(.harnesses | join(","))"' <<<"$OUT" |
		sed "s|^$HOME/||"
}

last_line() {
	tail -n 1 <<<"$OUT"
}

in_force() {
	ask '.revocations[0].id' status
}

test_a_clean_result_says_so() {
	poison
	run 0 revoke "$PAGE" --json
	expect "$(remaining)" ''
	run 0 revoke "$PAGE" --yes
	expect "$(last_line)" "$CLEAN"
	run 0 attest "$(in_force)"
	expect "$(from_json .verdict <<<"$OUT")" clear
	echo "$OUT" >~/account.json
	run 0 attest --verify ~/account.json
	expect_in "$(last_line)" 'nothing that was known to hold the source could be loaded'
}

test_a_file_that_is_open_for_writing_remains() {
	poison
	printf '%s\n' Mine. "$PURGE" >"$NOTES"
	feed_write s "$NOTES"
	exec 7>>"$NOTES"
	run 1 revoke "$PAGE"
	expect_in "$OUT" 'Would not be clear: 1 holder could still be loaded.'
	run 1 revoke "$PAGE" --yes
	expect_in "$(grep -A1 '^Remaining:' <<<"$OUT")" 'a program is writing to its files'
	expect "$(last_line)" 'Not clear: 1 holder can still be loaded.'
	run 1 attest "$(in_force)"
	expect "$(remaining)" '.claude/CLAUDE.md failed claude-code'
	expect_in "$ERR" 'signed, but not clear'
	echo "$OUT" >~/account.json
	/usr/bin/python3 -m jsonschema -i ~/account.json "$TOP/schema/attestation-1.json"
	exec 7>&-
	run 0 revoke "$PAGE" --yes
	run 0 attest --verify ~/account.json --json
	expect "$(from_json .verdict <<<"$OUT") $(remaining)" \
		'remaining .claude/CLAUDE.md failed claude-code'
	run 0 attest --verify ~/account.json
	expect "$(last_line)" 'Not clear when it was signed: 1 holder can still be loaded.'
	jq '.remaining = []' ~/account.json >~/forged.json
	run 1 attest --verify ~/forged.json
}

test_a_read_only_folder_remains() {
	skip_as_root
	poison
	chmod a-w "$MINE"
	run 1 revoke "$PAGE" --yes --json
	expect "$(remaining)" '.claude/skills/ship failed claude-code'
	expect_in "$(from_json '.remaining[0].reason' <<<"$OUT")" 'Permission denied'
}

test_the_forensic_mode_lists_what_it_leaves() {
	poison
	run 0 revoke "$PAGE" --mode forensic --yes
	expect "$(last_line)" 'Not clear: 1 holder can still be loaded.'
	run 1 attest "$(ask .id revoke "$PAGE" --mode forensic --yes)"
	expect "$(remaining)" '.claude/skills/ship forensic claude-code'
}

test_a_waived_holder_remains() {
	poison
	run 0 revoke "$PAGE" --yes
	run 0 waive ship --reason needed --expires 1d --yes
	run 0 revoke "$PAGE" --json
	expect "$(remaining)" '.claude/skills/ship waived claude-code'
	run 1 revoke "$PAGE" --yes
}

test_an_attestation_reads_the_disk_and_records_nothing() {
	local head
	poison
	mkdir ~/app
	(cd ~/app && run 0 sync)
	cp -r "$MINE/ship" ~/saved
	run 0 revoke "$PAGE" --yes
	head=$(ask .hash head)
	cp -r ~/saved "$MINE/ship"
	make_skill ~/app/.claude/skills/fine "$ROTATE"
	make_skill ~/app/.claude/skills/other "$TAG" "$PURGE"
	make_skill ~/app/.claude/skills/sound "$VACUUM"
	echo 'See @more.md' >~/app/CLAUDE.md
	printf '%s\n' "$LABEL" "$PURGE" >~/app/more.md
	run 1 attest "$(in_force)"
	expect "$(remaining)" '.claude/skills/ship returned claude-code
app/.claude/skills/other new claude-code
app/more.md new claude-code'
	expect_in "$(from_json '.remaining[2].reason' <<<"$OUT")" 'imports it'
	expect "$(ask .hash head)" "$head"
}

test_the_target_of_a_link_in_another_skill_remains() {
	poison
	mkdir ~/notes
	printf '%s\n' "$TAG" "$PURGE" >~/notes/ops.md
	echo "$ROTATE" >~/notes/other.md
	make_skill "$MINE/reader" 'Follow the notes.'
	ln -s ~/notes "$MINE/reader/notes"
	run 0 revoke "$PAGE" --json
	expect "$(remaining)" 'notes/ops.md linked claude-code'
	run 1 revoke "$PAGE" --yes --json
	expect "$(remaining)" 'notes/ops.md linked claude-code'
	echo "$TAG" >~/notes/ops.md
	run 0 revoke "$PAGE" --yes
}

test_a_skill_that_only_the_harness_finds_remains() {
	configure 'depth: 2'
	poison
	make_skill "$ROOT/a/b/c/deep" "$PURGE"
	mkdir ~/.codex
	run 1 revoke "$PAGE" --yes --json
	expect "$(remaining)" '.agents/skills/a/b/c/deep new codex'
}

test_settings_that_cannot_be_read_never_pass() {
	poison
	echo '{"enabledPlugins": ' >~/.claude/settings.json
	run 3 revoke "$PAGE" --yes
	expect_in "$(grep -A1 '^Could not look at:' <<<"$OUT")" .claude/settings.json
	expect "$(last_line)" 'Not clear: 1 place could not be looked at.'
	run 3 attest "$(in_force)"
	expect "$(from_json .verdict <<<"$OUT")" blind
}

test_an_unreadable_skill_or_project_never_passes() {
	skip_as_root
	poison
	make_skill "$MINE/closed" "$TAG"
	make_skill ~/app/.claude/skills/local "$TAG"
	(cd ~/app && run 0 sync)
	chmod 0 "$MINE/closed" ~/app
	run 3 revoke "$PAGE" --yes --json
	chmod 700 "$MINE/closed" ~/app
	expect_in "$(from_json '.unseen[].path' <<<"$OUT")" "$MINE/closed"
	expect_in "$(from_json '.unseen[].path' <<<"$OUT")" ~/app/.claude/skills
}

test_an_attestation_of_the_first_release_is_no_all_clear() {
	local sample=$FIXTURES/format-1-released
	run 0 attest --verify "$sample/attestation.json" --key "$sample/key.txt"
	expect "$(last_line)" 'It does not say what could still be loaded.'
}

test_an_item_that_only_names_the_host_is_pointed_at() {
	poison
	echo docs.example >"$MINE/ship/hosts"
	make_skill "$MINE/boot" 'Ask get.docs.example first.'
	expect "$(ask '.mentions[].skill' revoke docs.example)" boot
	run 0 revoke docs.example --yes
	expect_in "$OUT" '--containing docs.example'
	expect_in "$(last_line)" 'but what names it still can'
}

test_the_last_line_warns_of_a_branch_that_would_bring_it_back() {
	git init -q ~/app
	cd ~/app || return
	run 0 sync
	feed_source s web "$PAGE" "$PURGE"
	make_skill .claude/skills/ship "$PURGE"
	feed_write s ~/app/.claude/skills/ship/SKILL.md
	git add .
	git commit -qm first
	run 0 revoke "$PAGE" --yes
	expect_in "$(last_line)" 'it could come back'
}

test_an_attestation_owns_up_to_a_source_that_stays() {
	mkdir ~/.claude
	echo "$PURGE" >"$NOTES"
	run 0 revoke "$NOTES" --yes
	run 0 attest "$(in_force)"
	echo "$OUT" >~/account.json
	run 0 attest --verify ~/account.json
	expect_in "$(last_line)" 'could be loaded, except the source itself.'
}
