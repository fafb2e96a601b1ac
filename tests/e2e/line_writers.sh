# shellcheck shell=bash
# The writer of each line, in a version that is not all one session's work.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

# Prints each line's session from line 5 on, or "-".
line_writers() {
	ask_attributed '[.lines[4:][] | .writer.session // "-"] | join(" ")' blame demo
}

# usage: old_demo LINE...
# A skill that is not on record yet.
old_demo() {
	make_skill "$ROOT/demo" "$@"
	next_tick
}

test_old_lines_are_not_the_editors() {
	old_demo "$PURGE" '' 'Wait five minutes.' '' Done.
	session claude-code s1
	fetch ops "$PURGE $ROTATE"
	replace "$SKILL" 'Wait five minutes.' "$ROTATE"
	run 0 sync
	expect "$(line_writers)" '- - s1 - -'
	expect "$(origins demo 5)" ''
	expect "$(origins demo 7)" "$(from_page ops)"
	expect "$(ask '.lines[4].origins | length' blame --weak demo)" 0
	run 0 blame demo
	expect_in "$OUT" 'writer unknown: 1-6, 8-9'
	expect_in "$OUT" 'claude-code s1 (recovered from history): 7'
}

test_context_is_old_and_short_new_lines_are_not() {
	old_demo "$PURGE" '~~~' make '~~~' "$TAG"
	session claude-code s1
	replace "$SKILL" $'make\n~~~\n'"$TAG" $'make\n~~~\n\nOr:\n~~~\nmake\n~~~\n'"$TAG"
	run 0 sync
	expect "$(line_writers)" '- - - - s1 s1 s1 s1 s1 -'
}

test_an_edit_of_one_word_takes_one_line() {
	old_demo "$PURGE" 'Wait five minutes.' 'Retry ten times.'
	session claude-code s1
	read_file "$SKILL"
	replace "$SKILL" five ten
	run 0 sync
	expect "$(line_writers)" '- s1 -'
}

test_a_patch_takes_only_its_added_lines() {
	old_demo "$PURGE" "$ROTATE" "$TAG"
	session codex s1
	record '"type":"response_item","payload":{"type":"custom_tool_call","name":"apply_patch","call_id":"patch","input":%s}' \
		"*** Update File: $SKILL"$'\n@@\n'" $PURGE"$'\n'"-$ROTATE"$'\n+\n'"+$VACUUM"$'\n'" $TAG"
	make_skill "$ROOT/demo" "$PURGE" '' "$VACUUM" "$TAG"
	record '"type":"response_item","payload":{"type":"custom_tool_call_output","call_id":"patch","output":"Success."}'
	run 0 sync
	expect "$(line_writers)" '- s1 s1 -'
}

test_a_write_does_not_take_what_was_read_there() {
	old_demo "$PURGE" '' "$ROTATE" Done. "$TAG"
	session claude-code s1
	read_file "$SKILL"
	fetch ops "$PURGE $VACUUM"
	write "$SKILL" "$PURGE" '' "$ROTATE" Done. "$TAG" "$VACUUM" '' "$LABEL"
	run 0 sync
	expect "$(line_writers)" '- - - - - s1 s1 s1'
	expect "$(origins demo 5)" ''
	expect "$(origins demo 10)" "$(from_page ops)"
}

test_a_write_does_not_take_what_its_result_says_was_there() {
	local old new
	old_demo "$PURGE" "$ROTATE"
	old=$(<"$SKILL")$'\n'
	new=$old$'\n'$VACUUM$'\n'
	session claude-code s1
	call Write '"file_path":%s,"content":%s' "$SKILL" "$new"
	printf %s "$new" >"$SKILL"
	result Updated. '' "$(jq -nr --arg o "$old" --arg n "$new" \
		'{toolUseResult: {originalFile: $o, content: $n}} | tojson[1:-1] | gsub("\\\\"; "\\\\")')"
	run 0 sync
	expect "$(line_writers)" '- - s1 s1'
}

test_each_of_several_sessions_has_its_lines() {
	old_demo "$PURGE"
	session claude-code s1
	fetch one "$ROTATE"
	replace "$SKILL" "$PURGE" "$PURGE"$'\n'"$ROTATE"
	session claude-code s2
	fetch two "$ROTATE $VACUUM"
	replace "$SKILL" "$ROTATE" "$VACUUM"$'\n'"$ROTATE"$'\nDone.'
	run 0 sync
	expect "$(line_writers)" '- s2 s1 s2'
	expect "$(origins demo 7)" "$(from_page one)"
	expect "$(ask '.sources[] | select(.locator | endswith("/one")) |
		.route[0].writer.session' trace demo)" s1
	run 0 descendants https://docs.example/one
	expect_in "$OUT" 'claude-code s1'
}

test_a_moved_line_is_not_the_movers() {
	old_demo "$PURGE" "$ROTATE" "$TAG"
	session claude-code s1
	replace "$SKILL" "$PURGE"$'\n'"$ROTATE"$'\n'"$TAG" "$ROTATE"$'\n'"$TAG"$'\n'"$PURGE"
	run 0 sync
	expect "$(line_writers)" '- - -'
}

test_sed_and_an_append_take_only_their_lines() {
	old_demo "$PURGE" 'Wait five minutes.' "$TAG"
	session claude-code s1
	shell "echo '$VACUUM' >>$SKILL"
	session claude-code s2
	fetch ops "$PURGE"
	shell "sed -i 's/five/ten/' $SKILL"
	run 0 sync
	expect "$(line_writers)" '- s2 - s1'
	expect "$(origins demo 5)" ''
}

test_a_filter_through_a_scratch_file_makes_no_new_file() {
	old_demo "$PURGE" "$TAG"
	session claude-code s1
	shell "grep -v Tag $SKILL >$TMPDIR/new && mv $TMPDIR/new $SKILL"
	run 0 sync
	expect "$(line_writers)" -
}

test_moving_a_skill_is_not_writing_it() {
	make_skill "$HOME/drafts/demo" "$PURGE" "$TAG"
	session claude-code s1
	shell "mv $HOME/drafts/demo $ROOT/demo"
	edit "$SKILL" "$VACUUM"
	run 0 sync
	expect "$(line_writers)" '- - s1'
}

test_an_edit_by_hand_in_the_same_version_has_no_writer() {
	make_demo "$PURGE"
	session claude-code s1
	by_hand "printf '%s\n' 'Vacuum the orders table on Sundays too.' '' >>$SKILL"
	edit "$SKILL" "$VACUUM"
	run 0 sync
	expect "$(writer demo)" 'claude-code s1'
	expect "$(line_writers)" '- - - s1'
}

test_report_does_not_blame_an_editor_for_an_old_line() {
	old_demo "$PIPE"
	session claude-code s1
	fetch ops "$PIPE"
	edit "$SKILL" "$VACUUM"
	run 0 sync
	expect "$(ask_verdict '[.findings[] | select(.line == 5) |
		"\(.arrival) \(.writer.session) \(.origin)"] - ["found null null"] |
		length' report --all)" 0
}
