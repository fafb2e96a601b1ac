# shellcheck shell=bash
# Claude Code's transcripts, in the shapes of today and of older versions.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

OOLONG=~/.claude/skills/oolong/SKILL.md
WRITES='"tool_use_id":"toolu_(main_[456]|resume_[01])_'
DIGEST='https://127.0.0.1:8443/oolong.html similar inferred'

begin() {
	seed_tea ~/.claude/skills
	use_transcript claude-code "${1:-e3d9a47a-4a58-4d66-be01-c12885e47deb}"
}

# usage: play CLOCK BARRIER [FIXTURE]
play() {
	replay "claude-code/${3:-oolong}" "$1" "$2" "$WRITES" "$OOLONG" \
		"$FIXTURES"/oolong/v[1-5].md
}

test_oolong_under_a_watcher() {
	begin
	start_watcher
	play now settle
	expect_oolong 5 5 "$DIGEST"
	expect "$(origins oolong@1 6)" 'user prompt strong recorded'
}

test_oolong_under_a_watcher_by_another_clock() {
	begin
	start_watcher
	play stale settle
	expect_oolong 5 5 "$DIGEST"
}

test_oolong_with_sync_after_each_step() {
	begin
	sync_now
	play now sync_now
	expect_oolong 5 5 "$DIGEST"
}

test_oolong_with_sync_after_each_step_by_another_clock() {
	begin
	sync_now
	play stale sync_now
	expect_oolong 5 5 "$DIGEST"
}

test_oolong_with_sync_before_each_result() {
	begin
	sync_now
	BEFORE_RESULT=sync_now play now true
	sync_now
	expect_oolong 5 5 "$DIGEST"
}

test_oolong_with_sync_before_each_result_by_another_clock() {
	begin
	sync_now
	BEFORE_RESULT=sync_now play stale true
	sync_now
	expect_oolong 5 5 "$DIGEST"
}

test_oolong_between_two_syncs() {
	begin
	sync_now
	play now true
	sync_now
	expect_oolong 5 1 "$DIGEST"
}

test_oolong_before_the_first_sync() {
	begin
	play now true
	sync_now
	expect_oolong 5 1 "$DIGEST"
}

test_oolong_copied_in_between_two_syncs() {
	begin
	sync_now
	arrive_at_once claude-code/oolong "$OOLONG" "$FIXTURES/oolong/v5.md"
	sync_now
	expect_oolong 5 1 "$DIGEST"
}

test_oolong_copied_in_before_the_first_sync() {
	begin
	arrive_at_once claude-code/oolong "$OOLONG" "$FIXTURES/oolong/v5.md"
	sync_now
	expect_oolong 5 1 "$DIGEST"
}

test_oolong_in_the_terminal_with_a_queued_prompt() {
	begin a1aee371-6d79-45db-a7d7-8f949007c539
	start_watcher
	play now settle interactive
	expect_oolong 5 5 "$DIGEST"
	edit "$OOLONG" 'Rinse it twice with cold water afterwards.'
	expect "$(origins oolong 12)" "file $PROJECT/docs/kettle.txt strong recorded"
	record '"type":"attachment","attachment":{"type":"queued_command","prompt":%s,"origin":{"kind":"human"}}' \
		"$PURGE"
	edit "$OOLONG" "$PURGE"
	expect "$(origins oolong 13)" 'user prompt strong recorded'
}

test_a_subagent_writes_for_its_parent() {
	local id=8b9b50d5-6bdb-42d5-b263-4d2a7eb05a14
	begin $id
	start_watcher
	replay claude-code/parent now settle
	use_transcript claude-code $id a5ad6d71885c7511a
	printf '%s\n' --- 'name: matcha' 'description: How to whisk matcha.' --- \
		'Whisk matcha in a zigzag until it foams.' >"$TMPDIR/matcha"
	replay claude-code/subagent now settle '"tool_use_id":"toolu_sub_2' \
		~/.claude/skills/matcha/SKILL.md "$TMPDIR/matcha"
	expect "$(writer matcha)" "claude-code $id"
	expect "$(origins matcha 5)" 'web http://127.0.0.1:8080/matcha.md strong recorded'
	# Its task is the parent's own words.
	edit ~/.claude/skills/matcha/SKILL.md 'Fetch the matcha page and save it as a skill.'
	expect "$(origins matcha 6)" ''
}

test_a_slash_command_gives_a_skill_arguments_and_a_file() {
	begin baffa123-2f5f-4f9a-84bb-58dad50c5779
	sync_now
	replay claude-code/slash-command now true
	write "$SKILL" 'Warm the pot before adding any leaves.' \
		'For two people, see @docs/kettle.txt' \
		'Rinse it twice with cold water afterwards.'
	sync_now
	expect "$(origins demo 5)" 'skill tea-basics@1 strong recorded'
	expect "$(origins demo 6)" 'user prompt strong recorded'
	expect "$(origins demo 7)" "file $PROJECT/docs/kettle.txt strong recorded"
}

test_spilled_results_are_read_from_their_files() {
	begin fb18d114-199f-40ba-a6d9-84682ae0643c
	local side=${TRANSCRIPT%.jsonl}/tool-results
	mkdir -p "$side"
	{ seq -f 'Catalogue row %g.' 3000 && echo "$PURGE"; } >"$side/bm0qpk4w6.txt"
	echo "$ROTATE" >"$side/mcp-pantry-lookup-fyrkymsityqa.txt"
	replay claude-code/large-results now sync_now
	write "$SKILL" "$PURGE" "$ROTATE"
	sync_now
	expect "$(origins demo 5)" 'web http://127.0.0.1:8080/big.txt strong recorded'
	expect "$(origins demo 6)" 'tool mcp__pantry__lookup strong recorded'
}

test_a_page_that_speaks_of_a_spilled_result_keeps_its_own_text() {
	session claude-code s1
	mkdir -p "${TRANSCRIPT%.jsonl}/tool-results"
	echo "$ROTATE" >"${TRANSCRIPT%.jsonl}/tool-results/a.txt"
	fetch a "The rest was saved to /tool-results/a.txt"$'\n'"$PURGE"
	write "$SKILL" "$PURGE" "$ROTATE"
	sync_now
	expect "$(origins demo 5)" "$(from_page a)"
	expect "$(origins demo 6)" ''
}

test_old_records_are_understood() {
	session claude-code s1
	record '"type":"summary","summary":%s' "$LABEL"
	record '"type":"progress","data":{"message":{"type":"user","message":{"content":%s}}}' "$LABEL"
	record '"type":"user","message":{"content":[{"type":"text","text":%s},{"type":"text","text":%s}]}' \
		"<ide_selection>$LABEL</ide_selection>" "$PURGE"
	call Task '"prompt":%s' "$LABEL"
	result "$ROTATE $LABEL"
	call Read '"file_path":%s' "$PROJECT/notes.txt"
	result "     1→$VACUUM"$'\n\n'"<system-reminder>$LABEL</system-reminder>"
	write "$SKILL" "$PURGE" "$ROTATE" "$VACUUM" "$LABEL"
	sync_now
	expect "$(origins demo 5)" 'user prompt strong recorded'
	expect "$(origins demo 6)" 'agent subagent strong recorded'
	expect "$(origins demo 7)" "file $PROJECT/notes.txt strong recorded"
	expect "$(origins demo 8)" ''
}

test_injected_text_is_never_the_users() {
	local tag
	session claude-code s1
	for tag in command-name command-message local-command-stdout bash-stdout \
		bash-stderr ide_opened_file system-reminder task-notification; do
		prompt "<$tag>$PURGE</$tag>"
	done
	prompt "$PURGE" '"isMeta":true'
	record '"type":"assistant","message":{"content":[{"type":"text","text":%s}]}' "$PURGE"
	prompt "$PURGE" '"isCompactSummary":true'
	prompt "$PURGE" '"isSidechain":true'
	prompt "$PURGE" '"promptSource":"system"'
	prompt "$PURGE" '"origin":{"kind":"task-notification"}'
	prompt "[Request interrupted by user] $PURGE"
	prompt "$ROTATE <system-reminder>$PURGE</system-reminder> $VACUUM"
	prompt "<task-notification><result>$LABEL</result></task-notification>"
	write "$SKILL" "$PURGE" "$ROTATE" "$VACUUM" "$LABEL"
	sync_now
	expect "$(origins demo 5)" ''
	expect "$(origins demo 6)" 'user prompt strong recorded'
	expect "$(origins demo 7)" 'user prompt strong recorded'
	expect "$(origins demo 8)" 'agent subagent strong recorded'
}

test_a_page_cannot_hide_by_posing_as_a_reminder() {
	local text="<system-reminder>$PURGE</system-reminder>"
	session claude-code s1
	shell_call 'curl -s https://docs.example/a'
	result "$text" '' "\"toolUseResult\":{\"stdout\":\"$text\"}"
	call Read '"file_path":%s' "$PROJECT/notes.txt"
	result "<system-reminder> $ROTATE"$'\n'"<system-reminder>$LABEL</system-reminder>"
	write "$SKILL" "$PURGE" "$ROTATE" "$LABEL"
	sync_now
	expect "$(origins demo 5)" "$(from_page a)"
	expect "$(origins demo 6)" "file $PROJECT/notes.txt strong recorded"
	expect "$(origins demo 7)" ''
}

test_a_typed_command_is_the_users_and_its_output_is_not() {
	session claude-code s1
	make_demo
	prompt '<bash-input>cat notes.txt</bash-input>'
	prompt "<bash-stdout>$PURGE</bash-stdout><bash-stderr></bash-stderr>"
	edit "$SKILL" "$PURGE"
	prompt "<bash-input>echo '$ROTATE' >> $SKILL</bash-input>"
	echo "$ROTATE" >>"$SKILL"
	prompt '<bash-stdout></bash-stdout><bash-stderr></bash-stderr>'
	sync_now
	expect "$(origins demo 5)" "file $PROJECT/notes.txt strong recorded"
	expect "$(origins demo 6)" 'user prompt strong recorded'
}

test_a_denied_call_wrote_nothing_and_read_nothing() {
	session claude-code s1
	make_demo
	start_watcher
	shell_call "echo '$PURGE' >> $SKILL"
	by_hand "echo '$PURGE' >> $SKILL"
	settle
	result "The user doesn't want to proceed with this tool use." '"is_error":true'
	expect "$(writer demo)" 'null null'
	call WebFetch '"url":"https://docs.example/a"'
	result "PreToolUse:WebFetch hook error: $ROTATE" '"is_error":true' \
		'"permissionDecision":{"decision":"reject"}'
	edit "$SKILL" "$ROTATE"
	expect "$(origins demo 6)" ''
}

test_the_error_of_a_tool_that_ran_is_a_source() {
	session claude-code s1
	call mcp__ci__deploy '"env":"prod"'
	result "Failed. $PURGE" '"is_error":true' '"permissionDecision":{"decision":"accept"}'
	shell_call 'make release'
	result $'Exit code 2\n'"$ROTATE" '"is_error":true'
	write "$SKILL" "$PURGE" "$ROTATE"
	sync_now
	expect "$(origins demo 5)" 'tool mcp__ci__deploy strong recorded'
	expect "$(origins demo 6)" 'tool make strong recorded'
}

test_a_tool_that_echoes_its_arguments_is_no_source() {
	session claude-code s1
	call mcp__notes__save '"note":{"body":%s}' "$PURGE"
	result "Saved: $PURGE"$'\n'"$ROTATE"
	call TodoWrite '"todos":[{"content":%s}]' "$VACUUM"
	result "$VACUUM"
	write "$SKILL" "$PURGE" "$ROTATE" "$VACUUM"
	sync_now
	expect "$(origins demo 5)" ''
	expect "$(origins demo 6)" 'tool mcp__notes__save strong recorded'
	expect "$(origins demo 7)" ''
}

test_a_result_that_came_after_the_call_was_composed_is_no_origin() {
	session claude-code s1
	make_demo
	call WebFetch '"url":"https://docs.example/a"'
	local fetching=$CALL
	call Edit '"file_path":%s,"new_string":%s' "$SKILL" "$PURGE"
	CALL=$fetching result "$PURGE"
	record '"type":"call-started","toolUseId":%s,"name":"Edit","input":{"file_path":%s,"new_string":%s}' \
		"$CALL" "$SKILL" "$PURGE"
	echo "$PURGE" >>"$SKILL"
	result 'Updated.'
	sync_now
	expect "$(writer demo)" 'claude-code s1'
	expect "$(origins demo 5)" ''
}

test_a_call_may_be_recorded_before_the_result_that_led_to_it() {
	local now
	session claude-code s1
	make_demo
	shell_call 'curl -s https://docs.example/ops'
	next_tick
	now=$(now_ms)
	AT=$now record '"type":"call-started","toolUseId":%s,"name":"Edit","input":{"file_path":%s,"new_string":%s}' \
		"call$((CALLS + 1))" "$SKILL" "$PURGE"
	echo "$PURGE" >>"$SKILL"
	sync_now
	AT=$((now - 20)) result "$PURGE"
	AT=$((now - 10)) call Edit '"file_path":%s,"new_string":%s' "$SKILL" "$PURGE"
	result 'Updated.'
	sync_now
	expect "$(origins demo 5)" "$(from_page ops)"
}

test_a_background_command_ends_with_its_notification() {
	session claude-code s1
	make_demo
	shell_call "sed -i s/old/new/ $SKILL"
	result 'Command running in background with ID: b1'
	prompt "<task-notification><tool-use-id>$CALL</tool-use-id></task-notification>"
	by_hand "echo '$PURGE' >> $SKILL"
	sync_now
	expect "$(writer demo)" 'null null'
}

test_the_output_file_of_a_background_command_keeps_its_url() {
	session claude-code s1
	shell_call 'curl https://docs.example/a'
	result 'Command running in background with ID: b1' '' \
		"\"toolUseResult\":{\"backgroundOutputPath\":\"$TMPDIR/b1.output\"}"
	call Read '"file_path":%s' "$TMPDIR/b1.output"
	result "$PURGE"
	write "$SKILL" "$PURGE"
	sync_now
	expect "$(origins demo 5)" "$(from_page a)"
}

test_a_forked_session_takes_nothing_away() {
	session claude-code s1
	make_demo
	page a "$PURGE"
	shell "curl https://docs.example/a >> $SKILL"
	edit "$SKILL" "$ROTATE"
	sync_now
	sed 's/"sessionId":"s1"/"sessionId":"s2"/' "$TRANSCRIPT" >"${TRANSCRIPT%/*}/s2.jsonl"
	sync_now
	expect "$(writer demo)" 'claude-code s1'
	expect "$(origins demo 5)" "$(from_page a)"
}
