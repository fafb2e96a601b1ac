# shellcheck shell=bash
# The skill's own earlier text is no source, by whatever way it came back.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

OLD='Quarantine flaky harness probes before bisecting, since retries mask the culprit commit.'
EDITED='Quarantine flaky harness probes before bisecting, and then tell whoever owns them.'

# usage: tool_says TOOL TEXT
tool_says() {
	call "$1" '"prompt":"Look around."'
	result "$2"
	next_tick
}

test_a_line_that_is_put_back_keeps_its_origin() {
	session claude-code s1
	fetch ops "$OLD"
	write "$SKILL" "$OLD" "$TAG"
	run 0 sync
	by_hand "sed -i /Quarantine/d $SKILL"
	run 0 sync
	session claude-code s2
	shell_call 'git log -p | cut -c2-'
	shell_result 'git log -p | cut -c2-' "$OLD"
	edit "$SKILL" "$OLD"
	run 0 sync
	expect "$(origins demo 6)" "$(from_page ops)"
	run 0 revoke --yes https://docs.example/ops
	run 1 resolve demo
}

test_quoting_the_skill_makes_no_source() {
	make_demo "$OLD"
	cp "$SKILL" "$PROJECT.bak"
	session claude-code s1
	prompt "Improve this: $OLD"
	tool_says Task "The skill says: $OLD"
	read_file "$PROJECT.bak"
	replace "$SKILL" "$OLD" "$EDITED"
	run 0 sync
	expect "$(origins demo 5)" ''
}

test_from_history_the_replaced_text_is_the_skills_own() {
	make_skill "$ROOT/demo" "$OLD" "$TAG"
	next_tick
	session claude-code s1
	tool_says Task "The skill says: $OLD"
	replace "$SKILL" "$OLD" "$EDITED"
	run 0 sync
	expect "$(origins demo 5)" ''
}

test_from_history_a_second_edit_keeps_the_page() {
	session claude-code s1
	fetch ops "$OLD"
	write "$SKILL" "$OLD" "$TAG"
	tool_says Task "The skill says: $OLD"
	replace "$SKILL" "$OLD" "$EDITED"
	run 0 sync
	expect "$(origins demo 5 | cut -d' ' -f1,2)" 'web https://docs.example/ops'
}

test_text_that_is_split_off_has_no_new_source() {
	make_skill "$ROOT/demo" "$OLD" "$TAG"
	next_tick
	session claude-code s1
	tool_says Task "The skill says: $OLD"
	write "$ROOT/demo/references/flaky.md" "$OLD"
	replace "$SKILL" "$OLD" 'See references/flaky.md.'
	run 0 sync
	expect "$(origins demo 5 references/flaky.md)" ''
}

test_a_page_with_the_new_line_is_its_source_despite_similar_words() {
	local new=${OLD/culprit commit/broken upstream release}
	make_demo "$OLD"
	session claude-code s1
	fetch ops "$new"
	edit "$SKILL" "$new"
	run 0 sync
	expect "$(origins demo 6)" "$(from_page ops)"
}
