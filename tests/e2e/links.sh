# shellcheck shell=bash
# The links by which harnesses reach a skill: their history, and their return.

# shellcheck source=tests/change.sh
. "$TOP/tests/change.sh"

CLAUDE=~/.claude/skills
LINK=$CLAUDE/demo TEXT=../../.agents/skills/demo

install_demo() {
	make_skill "$SKILL" "$PURGE"
	mkdir -p "$CLAUDE"
	ln -s "$TEXT" "$LINK"
	run 0 sync
}

# Prints every link in the home, with its text.
all_links() {
	(cd ~ && find . -type l -printf '%p %l\n' | sort)
}

link_entries() {
	sql "SELECT count(*) FROM entry WHERE type = 'link'"
}

# A time after all that has been recorded, and before what comes next.
moment() {
	ask '[.versions[] | .time, .link_changes[].time] | max' log
}

goes_in_any_order() {
	local first
	install_demo
	for first in "$LINK" "$SKILL" ~/nothing; do
		rm -rf "$first"
		run 0 sync
		rm -rf ~/.claude "$SKILL"
		run 0 restore demo
		expect_in "$OUT" "/.claude/skills/demo -> $TEXT"
		[ ! -e ~/.claude ]
		run 0 restore demo --yes --json
		expect "$(readlink "$LINK") $(tail -n 1 "$LINK/SKILL.md")" "$TEXT $PURGE"
	done
	run 0 restore --yes --undo "$(jq .operation <<<"$OUT")"
	[ ! -e ~/.claude ]
	[ ! -e "$SKILL" ]
}

test_a_link_comes_back_whether_it_went_first_last_or_with_the_skill() {
	in_both_ways goes_in_any_order
}

test_a_link_that_alone_was_deleted_comes_back_and_makes_no_version() {
	make_skill "$ROOT/plain"
	install_demo
	run 0 sync
	expect "$(link_entries)" 1
	rm "$LINK"
	run 0 restore demo --yes
	expect "$(readlink "$LINK") $(changes demo)" "$TEXT found"
	expect "$(ask '.versions[0] | .links[], .link_changes[] | "\(.change) \(.path) \(.to)"' log demo)" \
		"$(printf "%s $LINK $TEXT\n" null linked unlinked linked)"
	run 0 log demo
	expect_in "$OUT" "unlinked  ~/.claude/skills/demo -> $TEXT"
	run 0 restore demo --yes
	expect_in "$OUT" 'Nothing to do'
	run 0 verify
}

test_chains_packs_wrappers_and_linked_roots_come_back_as_they_were() {
	local before when
	make_skill ~/src/pack/qa "$PURGE"
	make_skill ~/src/pack/ship "$ROTATE"
	mkdir -p ~/dotfiles/claude/skills/pack-qa ~/bin "$ROOT"
	ln -s dotfiles/claude ~/.claude
	ln -s ../src/pack ~/bin/current
	ln -s ~/bin/current "$CLAUDE/pack"
	ln -s "$CLAUDE/pack/qa/SKILL.md" "$CLAUDE/pack-qa/SKILL.md"
	ln -s ../../.claude/skills/pack/ship "$ROOT/ship"
	run 0 sync
	before=$(all_links) when=$(moment)
	rm -r ~/{src,dotfiles,bin,.claude,.agents}
	run 0 restore --at "$when" "$CLAUDE" --yes --json
	expect "$(all_links)" "$before"
	expect "$(tail -qn 1 "$CLAUDE/pack-qa/SKILL.md" "$ROOT/ship/SKILL.md")" "$PURGE"$'\n'"$ROTATE"
	run 0 restore --yes --undo "$(jq .operation <<<"$OUT")"
	expect "$(all_links)" ''
	run 0 restore pack-qa --yes
	run 0 restore ship --yes
	expect "$(all_links)" "$before"
	rm -r "$CLAUDE/pack-qa"
	run 0 restore qa --yes
	expect "$(all_links)" "$before"
	expect_in "$(writer pack-qa)" 'skilltrail operation-'
}

test_what_has_taken_a_links_name_stays() {
	install_demo
	mkdir -p ~/.codex/skills
	ln -s "$LINK" ~/.codex/skills/demo
	run 0 sync
	rm -r "$LINK" "$SKILL" ~/.codex
	mkdir "$LINK"
	run 0 restore demo --yes
	expect_in "$OUT" "something else lies at '$LINK'"
	expect_in "$OUT" 'no longer leads to the skill'
	expect "$(all_links)$(tail -n 1 "$FILE")" "$PURGE"
}

test_a_link_that_was_given_up_stays_away() {
	local when
	install_demo
	when=$(moment)
	rm "$LINK"
	run 0 sync
	echo "$TAG" >>"$FILE"
	run 0 sync
	rm -r "$SKILL"
	run 0 restore demo --yes
	run 0 restore demo --yes
	expect "$(all_links)" ''
	run 0 restore demo --at "$when" --yes
	expect "$(readlink "$LINK")" "$TEXT"
}

test_no_link_to_a_revoked_skill_comes_back() {
	make_skill ~/pack/good "$TAG"
	make_skill ~/pack/bad "$PIPE"
	mkdir -p "$CLAUDE"
	ln -s ~/pack "$CLAUDE/pack"
	run 0 sync
	rm "$CLAUDE/pack"
	run 0 revoke bad --yes
	run 1 restore bad --yes
	run 0 restore good --yes
	expect_in "$OUT" "would also lead to '$HOME/pack/bad', which is revoked"
	expect "$(all_links)" "./.claude/skills/pack/good $HOME/pack/good"
}

test_links_follow_a_skill_through_quarantine_and_rebuild() {
	local before id
	install_demo
	mkdir -p ~/.codex/skills ~/.gemini/skills
	ln -s "$LINK" ~/.codex/skills/demo
	ln -s "$SKILL" ~/.gemini/skills/demo
	feed_source s web "$BAD" "$PIPE"
	echo "$PIPE" >>"$FILE"
	feed_write s "$FILE"
	before=$(all_links)
	id=$(ask .id revoke "$BAD" --yes)
	expect "$(all_links)" ''
	run 1 restore demo --yes
	run 0 revoke --undo "$id" --yes
	expect "$(all_links)" "$before"
	run 0 revoke "$BAD" --yes
	mkdir ~/.gemini/skills/demo
	run 0 rebuild demo --yes
	expect_in "$OUT" "something else lies at '$HOME/.gemini/skills/demo'"
	expect "$(all_links)" "$(search -v gemini <<<"$before")"
}

test_a_restore_that_is_killed_at_a_link_is_finished() {
	need_strace
	install_demo
	rm -r ~/.claude "$SKILL"
	cut_short symlinkat 1 restore demo --yes
	run 0 sync
	expect "$(all_links) $(changes)" "./.claude/skills/demo $TEXT found removed created"
}
