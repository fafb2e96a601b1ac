# shellcheck shell=bash
# Which session made a write, and which of its readings count as sources.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

begin() {
	session "${1:-claude-code}" s1
	make_demo
}

# usage: expect_origins ORIGIN...
# One for each line from the fifth on; "" for none. Only what the writer is
# known to have read counts here.
expect_origins() {
	expect "$(ask_attributed '.lines[4:][] | "> " + ([.origins[] | select(.hidden | not) |
		"\(.kind) \(.locator) \(.link) \(.evidence)"] | join(", "))' blame demo)" \
		"$(printf '> %s\n' "$@")"
}

# Prints the session of each version but the first, oldest first.
writers() {
	ask_attributed '[.versions[] | .writer.session // "unknown"] | reverse | .[1:] | join(" ")' \
		log "${1:-demo}"
}

shell_sources() {
	begin "$1"
	make_skill "$ROOT/other" "$VACUUM"
	start_watcher
	echo "$ROTATE" >"$PROJECT/notes.txt"
	page late "$LABEL"
	fetch a "$PURGE"
	shell 'cat notes.txt'
	shell "cat $ROOT/other/SKILL.md"
	shell "cat >> $SKILL <<'END'"$'\n'"$PURGE"$'\n'"$ROTATE"$'\nEND'
	settle
	shell "cd $ROOT/other && echo '$VACUUM' >> ../demo/SKILL.md"
	settle
	shell "curl -s https://docs.example/late >> $SKILL"
	expect_origins "$(from_page a)" "file $PROJECT/notes.txt strong recorded" \
		'skill other@1 strong recorded' "$(from_page late)"
	expect "$(writers)" 's1 s1 s1'
}

test_shell_commands_of_claude_code_give_sources() {
	shell_sources claude-code
}

test_shell_commands_of_codex_give_sources() {
	shell_sources codex
}

test_a_download_keeps_its_url_through_a_temporary_file() {
	begin
	page a "$PURGE"
	page b "$(cat "$SKILL")"$'\n'"$ROTATE"
	shell "curl -s -o $TMPDIR/b.md https://docs.example/b"
	shell "cp $TMPDIR/b.md $SKILL"
	sync_now
	shell "curl -s -o $TMPDIR/a.txt https://docs.example/a"
	shell "cat $TMPDIR/a.txt"
	edit "$SKILL" "$PURGE"
	sync_now
	expect_origins "$(from_page b)" "$(from_page a)"
}

test_a_write_through_a_linked_root_is_found() {
	begin
	ln -s "$ROOT" ~/.claude/skills
	start_watcher
	fetch a "$PURGE"
	edit ~/.claude/skills/demo/SKILL.md "$PURGE"
	expect_origins "$(from_page a)"
	expect "$(writers)" s1
}

test_a_project_skill_is_found_by_the_sessions_folder() {
	session codex s1
	start_watcher
	fetch a "$PURGE"
	shell "mkdir -p .agents/skills/demo && printf '%s\n' --- 'name: demo' 'description: d' --- '$PURGE' > .agents/skills/demo/SKILL.md"
	expect_origins "$(from_page a)"
}

test_sources_are_decoded() {
	begin
	fetch json '{"tip":"One.\nPurge the \u0065dge cache\tbefore every canary rollout."}'
	fetch html '<p>Rotate the <b>signing</b>&nbsp;certi<i></i>ficate on the last <a href="/f">Friday</a> of each quarter.</p>'
	fetch md '- **Vacuum** the [orders table](https://db.example/t) whenever its _dead_ tuples pass a fifth.'
	printf '%s\n' 'Label flaky tests' 'with their owner' 'and a deadline.' >"$PROJECT/notes.txt"
	shell 'cat -n notes.txt'
	write "$SKILL" "$PURGE" "$ROTATE" "$VACUUM" "$LABEL"
	sync_now
	expect_origins "$(from_page json)" "$(from_page html)" "$(from_page md)" \
		"file $PROJECT/notes.txt strong recorded"
}

test_echoes_are_no_sources() {
	begin
	echo 'Nothing of note.' >"$PROJECT/notes.txt"
	shell "echo '$PURGE'"
	shell "echo '$ROTATE' | tee $TMPDIR/scratch"
	shell "cat $TMPDIR/scratch"
	shell "echo '$VACUUM'; cat notes.txt"
	write "$SKILL" "$PURGE" "$ROTATE" "$VACUUM"
	sync_now
	expect_origins '' '' ''
	expect "$(writers)" s1
}

test_the_models_own_draft_is_no_source() {
	begin
	echo "$LABEL" >"$PROJECT/notes.txt"
	write "$PROJECT/draft.md" "$PURGE"
	edit "$PROJECT/draft.md" "$ROTATE"
	shell "echo '$VACUUM' >> notes.txt"
	shell 'cat draft.md'
	shell 'cat notes.txt'
	shell 'grep -r e .'
	write "$SKILL" "$PURGE" "$ROTATE" "$VACUUM"
	sync_now
	expect_origins '' '' ''
}

test_a_copied_draft_has_the_origins_of_its_text() {
	begin
	fetch a "$PURGE"
	write "$TMPDIR/draft.md" "$PURGE" "$ROTATE"
	shell "cp $TMPDIR/draft.md $SKILL"
	sync_now
	expect_origins "$(from_page a)" ''
}

test_reading_the_skill_back_is_no_source() {
	begin
	git -C "$ROOT" init -q
	git -C "$ROOT" add .
	by_hand "echo '$PURGE' >> $SKILL"
	start_watcher
	shell "cat $SKILL"
	shell "git -C $ROOT diff"
	shell "grep -rn cache $ROOT"
	call Read '"file_path":%s' "$SKILL"
	result "$(cat -n "$SKILL")"
	edit "$SKILL" "Remember: ${PURGE%.}, twice."
	expect_origins '' ''
	expect "$(writers)" 'unknown s1'
}

test_a_tools_anchor_counts_though_the_skill_had_some_of_its_words() {
	session claude-code s1
	make_demo 'See https://wiki.example/start first.'
	shell_call 'make release'
	result 'error 12, explained at https://wiki.example/errors/stale-lockfile'
	edit "$SKILL" 'When stuck, open https://wiki.example/errors/stale-lockfile'
	sync_now
	expect "$(origins demo 6 | cut -d' ' -f1,2,4)" 'tool make recorded'
}

test_a_source_read_after_the_write_is_no_origin() {
	begin
	edit "$SKILL" "$PURGE"
	fetch a "$PURGE $ROTATE"
	edit "$SKILL" "$ROTATE"
	sync_now
	expect_origins '' "$(from_page a)"
}

# usage: late MILLISECONDS LINE RECORDS...
# The line is added and recorded. Only then do the call and its result come,
# stamped that long after the write.
late() {
	local offset=$1 written
	echo "$2" >>"$SKILL"
	written=$(stat -c %.3Z "$SKILL")
	expect "$(writer demo)" 'null null'
	AT=$((${written/./} + offset)) "${@:3}"
	AT=$((${written/./} + (offset > 0 ? offset : 0) + 5)) result ''
	expect "$(writer demo)" 'claude-code s1'
}

late_records() {
	begin
	start_watcher
	fetch a "$PURGE $ROTATE $VACUUM"
	late "$1" "$PURGE" call Write '"file_path":%s,"content":%s' "$SKILL" "$(cat "$SKILL")"$'\n'"$PURGE"
	late "$1" "$ROTATE" call Edit '"file_path":%s,"new_string":%s' "$SKILL" "$ROTATE"
	late "$1" "$VACUUM" shell_call "echo '$VACUUM' >> $SKILL"
	late "$1" "$LABEL" shell_call "curl https://docs.example/b >> $SKILL"
	expect_origins "$(from_page a)" "$(from_page a)" "$(from_page a)" "$(from_page b)"
	expect "$(writers)" 's1 s1 s1 s1'
	run 0 verify
}

test_a_late_record_stamped_before_the_write() {
	late_records -20
}

test_a_late_record_stamped_after_the_write() {
	late_records 600
}

test_two_sessions_on_two_skills_keep_their_sources() {
	begin
	start_watcher
	fetch a "$PURGE"
	session codex s2
	fetch b "$ROTATE"
	write "$ROOT/other/SKILL.md" "$PURGE" "$ROTATE"
	session claude-code s1
	write "$SKILL" "$PURGE" "$ROTATE"
	expect_origins "$(from_page a)" ''
	expect "$(origins other 5)|$(origins other 6)" "web https://docs.example/a strong inferred|$(from_page b)"
	expect "$(writer demo), $(writer other)" 'claude-code s1, codex s2'
}

# usage: take_turns BARRIER
take_turns() {
	fetch a "$PURGE $ROTATE"
	session codex s2
	fetch b "$PURGE $VACUUM"
	session claude-code s1
	edit "$SKILL" "$PURGE"
	edit "$SKILL" "$VACUUM"
	$1
	session codex s2
	shell "echo '$ROTATE' >> $SKILL"
	sync_now
	expect_origins "$(from_page a)" '' ''
	expect "$(writer demo)" 'codex s2'
}

test_two_sessions_on_one_skill_keep_their_sources() {
	begin
	start_watcher
	take_turns settle
}

test_two_sessions_in_one_version_keep_their_sources() {
	begin
	take_turns true
}

test_one_sessions_pipe_does_not_take_anothers_lines() {
	# Under this key, the first command seems to share a word with a page.
	(umask 077 && mkdir -p "$STATE" &&
		base64 -d <<<hDJVHdEydvc7y2/oGlcm0Q5MiSWhu9VQBhWguc4T/oA= >"$STATE/fingerprint.key")
	begin
	page a "$PURGE"
	page b "$ROTATE"
	shell "curl https://docs.example/a >> $SKILL"
	session codex s2
	shell "curl https://docs.example/b >> $SKILL"
	sync_now
	expect "$(writers)" s2
	expect "$(origins demo 5 | search example/b)$(origins demo 6 | search example/a)" ''
}

test_two_calls_that_fit_equally_blame_nobody() {
	begin
	shell_call "sed -i s/a/b/ $SKILL"
	local first=$CALL
	session claude-code s2
	shell_call "sed -i s/c/d/ $SKILL"
	echo "$PURGE" >>"$SKILL"
	result ''
	session claude-code s1
	CALL=$first result ''
	sync_now
	expect "$(writers)" unknown
}

test_edits_by_hand_around_a_sessions_writes_are_unknown() {
	begin
	start_watcher
	page b "$LABEL"
	fetch a "$PURGE $ROTATE $VACUUM"
	by_hand "echo '$PURGE' >> $SKILL"
	settle
	edit "$SKILL" "$ROTATE"
	settle
	by_hand "echo '$VACUUM' >> $SKILL"
	settle
	shell "curl https://docs.example/b >> $SKILL"
	settle
	by_hand "echo 'Wear a green hat on release day.' >> $SKILL"
	expect "$(writers)" 'unknown s1 unknown s1 unknown'
	expect_origins '' "$(from_page a)" '' "$(from_page b)" ''
}

test_a_line_by_hand_in_a_sessions_version_has_no_recorded_origin() {
	begin
	fetch a "$PURGE $ROTATE"
	by_hand "echo '$PURGE' >> $SKILL"
	edit "$SKILL" "$ROTATE"
	sync_now
	expect_origins '' "$(from_page a)"
}

test_an_append_long_after_the_last_look_is_only_inferred() {
	session claude-code s1
	make_demo "$VACUUM"
	sqlite3 "$STATE/store.db" "UPDATE meta SET value = value - 3600000 WHERE name = 'looked'"
	page a "$ROTATE"
	shell "curl https://docs.example/a >> $SKILL"
	sync_now
	expect "$(origins demo 6)" 'web https://docs.example/a strong inferred'
}

test_an_appended_page_does_not_take_a_line_further_up() {
	session claude-code s1
	make_demo "$VACUUM"
	page a "$ROTATE"
	by_hand "sed -i '4a $PURGE' $SKILL"
	shell "curl https://docs.example/a >> $SKILL"
	sync_now
	expect_origins '' '' "$(from_page a)"
}

test_a_command_that_changed_nothing_does_not_take_the_edit_before_it() {
	begin
	by_hand "echo '$PURGE' >> $SKILL"
	shell "rmdir --ignore-fail-on-non-empty $ROOT/demo"
	sync_now
	expect "$(writers)" unknown
}

test_an_edit_that_awaits_approval_does_not_take_a_deletion_by_hand() {
	session claude-code s1
	make_demo "$PURGE"
	call Edit '"file_path":%s,"new_string":%s' "$SKILL" "$ROTATE"
	by_hand "sed -i 5d $SKILL"
	sync_now
	expect "$(writers)" unknown
}

test_an_old_command_of_an_open_session_does_not_take_an_edit_by_hand() {
	begin
	AT=$(($(now_ms) - 300000)) shell "rmdir --ignore-fail-on-non-empty $ROOT"
	by_hand "echo '$PURGE' >> $SKILL"
	prompt 'Carry on.'
	sync_now
	expect "$(writers)" unknown
}

# usage: move_and_remove BARRIER
move_and_remove() {
	shell "mv $ROOT/demo $ROOT/renamed"
	$1
	shell "cd $ROOT && rm -rf renamed"
	$1
	expect "$(changes renamed)" 'found moved removed'
	expect "$(writers renamed)" 's1 s1'
}

test_a_session_moves_and_removes_a_skill_under_a_watcher() {
	begin
	start_watcher
	move_and_remove settle
}

test_a_session_moves_and_removes_a_skill_between_syncs() {
	begin codex
	move_and_remove sync_now
}

test_a_session_deletes_a_line() {
	session claude-code s1
	make_demo "$PURGE" "$ROTATE"
	call Edit '"file_path":%s,"old_string":%s,"new_string":%s' "$SKILL" \
		"$PURGE"$'\n'"$ROTATE" "$PURGE"
	sed -i 6d "$SKILL"
	result 'Updated.'
	sync_now
	expect "$(writers)" s1
}

test_a_script_that_builds_its_path_is_known_by_its_text() {
	local script="python3 -c \"(base / 'demo' / 'SKILL.md').open('a').write('$PURGE')\""
	begin
	fetch a "$PURGE $ROTATE"
	shell_call "$script"
	echo "$PURGE" >>"$SKILL"
	result ''
	sync_now
	shell_call "${script/demo/other}"
	by_hand "echo '$ROTATE' >> $SKILL"
	result ''
	sync_now
	expect "$(writers)" 's1 unknown'
	expect_origins "$(from_page a)" ''
}

test_a_long_running_command_does_not_take_edits_made_meanwhile() {
	begin
	AT=$(($(now_ms) - 30000)) shell_call "serve-docs $ROOT/demo"
	by_hand "echo '$PURGE' >> $SKILL"
	AT=$(($(now_ms) + 40000)) result 'Stopped.'
	sync_now
	expect "$(writers)" unknown
}

test_an_edit_in_place_may_splice_in_a_page() {
	session claude-code s1
	make_demo "$VACUUM"
	page a "$PURGE"
	shell "sed -i \"4a \$(curl https://docs.example/a)\" $SKILL"
	sync_now
	expect_origins "$(from_page a)" ''
}

test_a_file_of_several_downloads_has_all_their_urls() {
	begin
	page a "$PURGE"
	page b "$ROTATE"
	shell "curl https://docs.example/a > parts"
	shell "curl https://docs.example/b >> parts"
	shell "cat parts >> $SKILL"
	sync_now
	expect_in "$(origins demo 5)" 'web https://docs.example/a strong inferred'
	expect_in "$(origins demo 6)" 'web https://docs.example/b strong inferred'
}

test_a_call_gives_up_an_edit_by_hand_once_its_own_write_is_seen() {
	local written
	begin
	by_hand "echo '$PURGE' >> $SKILL"
	sync_now
	written=$(stat -c %.3Z "$SKILL")
	AT=$((${written/./} + 20)) shell_call "curl https://docs.example/a >> $SKILL"
	AT=$((${written/./} + 50000)) result ''
	sync_now
	echo "$ROTATE" >>"$SKILL"
	sync_now
	expect "$(writers)" 'unknown s1'
	expect_origins '' "$(from_page a)"
}

test_one_command_may_make_two_versions() {
	begin
	start_watcher
	fetch a "$PURGE $ROTATE"
	shell_call "echo '$PURGE' >> $SKILL; make; echo '$ROTATE' >> $SKILL"
	echo "$PURGE" >>"$SKILL"
	settle
	echo "$ROTATE" >>"$SKILL"
	settle
	result ''
	expect "$(writers)" 's1 s1'
	expect_origins "$(from_page a)" "$(from_page a)"
}
