# shellcheck shell=bash
# An undo returns all that was quarantined, and doctor lists what is held.

# shellcheck source=tests/change.sh
. "$TOP/tests/change.sh"
# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

# Quarantines demo, with a draft in it. Sets ID.
quarantined() {
	feed_source a web "$PAGE" "$PURGE"
	written a demo "$PURGE"
	mkdir "$SKILL/notes"
	echo first >"$SKILL/notes/draft"
	echo one >"$SKILL/notes/one"
	ID=$(ask .id revoke "$PAGE" --yes)
}

# usage: comes_back DRAFT NAME [LINE]
comes_back() {
	make_skill "$SKILL" "${3:-$PURGE}"
	mkdir "$SKILL/notes"
	echo "$1" >"$SKILL/notes/draft"
	echo "$2" >"$SKILL/notes/$2"
}

# Prints the content of each file that OUT says was kept for the draft.
drafts_set_aside() {
	sed -n "s|.*notes/draft' differs .* kept at '\(.*\)'\$|\1|p" <<<"$OUT" | xargs cat | xargs
}

# Sets OUT to doctor's checks of the quarantine.
examine() {
	OUT=$(skilltrail doctor --json) || [[ $? == [13] ]]
	OUT=$(jq -r '.checks[] | select(.name == "quarantine") |
		"\(.state) \(.detail) \(.fix)"' <<<"$OUT")
}

three_copies() {
	local before
	hold_off_enforcement
	quarantined
	comes_back second two
	run 0 revoke "$PAGE" --yes
	comes_back third three
	run 0 revoke --again "$ID" --yes
	before=$(picture "$STATE/quarantine")
	run 0 revoke --undo "$ID"
	expect_in "$OUT" "notes/one -> "
	expect_in "$OUT" "notes/draft' differs"
	expect "$(picture "$STATE/quarantine")" "$before"
	run 0 revoke --undo "$ID" --yes
	expect "$(cat "$SKILL"/notes/{one,two,three,draft} | xargs)" 'one two three third'
	expect "$(drafts_set_aside)" 'second first'
	[ ! -e "$STATE/quarantine" ]
	run 0 resolve demo
	run 0 verify
}

test_each_copy_of_a_skill_that_kept_coming_back_is_returned() {
	in_both_ways three_copies
}

test_what_lies_in_the_skills_place_is_not_replaced() {
	quarantined
	comes_back mine two "$ROTATE"
	run 0 revoke --undo "$ID" --yes
	expect "$(cat "$SKILL"/notes/{one,two,draft} | xargs) $(tail -n 1 "$FILE")" "one two mine $ROTATE"
	expect "$(drafts_set_aside)" first
	expect_in "$OUT" "SKILL.md' differs"
	rm -r "$SKILL"
	run 1 resolve demo --json
	expect "$(jq -r .state <<<"$OUT")" removed
}

test_nothing_goes_through_a_link_in_the_skills_place() {
	quarantined
	mkdir ~/elsewhere
	ln -s ~/elsewhere "$SKILL"
	run 0 revoke --undo "$ID" --yes
	rmdir ~/elsewhere
	expect_in "$OUT" "kept at '$(dirname "$(find "$STATE/displaced" -name notes)")'"
}

test_two_repositories_are_not_mixed() {
	make_skill "$SKILL" "$PURGE"
	mkdir "$SKILL/.git" && touch "$SKILL/.git/old"
	ID=$(ask .id revoke demo --yes)
	mkdir -p "$SKILL/.git" && touch "$SKILL/.git/new"
	run 0 revoke --undo "$ID" --yes
	expect "$(ls "$SKILL/.git") $(tail -n 1 "$FILE")" "new $PURGE"
	expect_in "$OUT" "kept at '$(dirname "$(find "$STATE/displaced" -name old)")'"
}

test_a_copy_waits_for_the_last_revocation_that_refuses_it() {
	local second
	quarantined
	comes_back second two
	second=$(ask .id revoke "$SKILL" --yes)
	run 0 revoke --undo "$ID" --yes --json
	expect "$(jq '.held | length' <<<"$OUT")" 2
	[ ! -e "$SKILL" ]
	run 0 revoke --undo "$second" --yes
	expect "$(cat "$SKILL"/notes/{one,two} | xargs)" 'one two'
	[ ! -e "$STATE/quarantine" ]
}

test_a_linked_skill_that_came_back_gets_its_link_once() {
	local name
	mkdir -p "$ROOT"
	for name in one two; do
		make_skill ~/dotfiles/demo "$PURGE"
		touch ~/dotfiles/demo/$name
		ln -s ~/dotfiles/demo "$SKILL"
		ID=$(ask .id revoke demo --yes)
	done
	run 0 revoke --undo "$ID" --yes
	expect "$(cd "$SKILL" && echo *)" 'SKILL.md one two'
}

test_an_undo_of_two_copies_that_is_killed_is_finished() {
	local n=1 killed=true
	need_strace
	while $killed; do
		rm -rf "$STATE" "$SKILL"
		quarantined
		comes_back second two
		run 0 revoke "$PAGE" --yes
		cut_short fdatasync $n revoke --undo "$ID" --yes || killed=false
		run 0 revoke --undo "$ID" --yes
		expect "$(cat "$SKILL"/notes/{one,two,draft} | xargs)" 'one two second'
		expect "$(find "$STATE/displaced" -name draft -exec cat {} +)" first
		[ ! -e "$STATE/quarantine" ]
		n=$((n + 2))
	done
	[ $n -gt 7 ]
}

test_doctor_lists_what_is_held_and_how_it_comes_back() {
	run 0 sync
	examine
	expect_in "$OUT" 'ok nothing is held'
	quarantined
	examine
	expect_in "$OUT" "note '$SKILL' is held at '$(echo "$STATE"/quarantine/*/*/demo)'"
	expect_in "$OUT" "skilltrail revoke --undo $ID"
	mv "$ROOT" ~/root && touch "$ROOT"
	run 1 revoke --undo "$ID" --yes
	examine
	expect_in "$OUT" "problem '$SKILL' is still held"
	rm "$ROOT"
	comes_back second two
	run 0 revoke --undo "$ID" --yes
	mkdir -p "$STATE/quarantine/lost/1/stray"
	examine
	expect_not_in "$OUT" 'held at'
	expect_in "$OUT" "set aside at '$STATE/displaced/"
	expect_in "$OUT" "problem '$STATE/quarantine/lost/1/stray' is in quarantine"
}
