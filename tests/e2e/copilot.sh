# shellcheck shell=bash
# GitHub Copilot CLI's sessions. lantern.sh has a whole one.
# shellcheck source=tests/lantern.sh
. "$TOP/tests/lantern.sh"

# usage: event TYPE FORMAT [TEXT...]
event() {
	record '"type":"'"$1"'","data":{'"$2}" "${@:3}"
}

start() {
	use_transcript copilot s1
	event session.start '"sessionId":"s1","context":{"cwd":%s}' "$PROJECT"
	make_demo
}

# usage: tool NAME FORMAT [TEXT...]
# The format gives the arguments, with their braces.
tool() {
	CALL=call$((++CALLS))
	event tool.execution_start '"toolCallId":%s,"toolName":%s,"arguments":'"$2" "$CALL" "$1" "${@:3}"
}

# usage: answer TEXT
answer() {
	event tool.execution_complete '"toolCallId":%s,"success":true,"result":{"content":%s}' "$CALL" "$1"
	next_tick
}

# usage: add LINE...
add() {
	local line
	for line; do
		tool edit '{"path":%s,"new_str":%s}' "$SKILL" "$line"
		echo "$line" >>"$SKILL"
		answer 'File updated with changes.'
	done
	sync_now
}

# Prints "KIND LOCATOR" for each added line, or "-".
sources() {
	ask '[.lines[4:][] | .origins[0] | if . then "\(.kind) \(.locator)" else "-" end] |
		join(", ")' blame demo
}

test_a_subagent_and_a_resume_are_part_of_the_session() {
	begin copilot followup
	search -v '"call_[12]"' "$FIXTURES/copilot/followup.jsonl" >"$TMPDIR/followup.jsonl"
	FIXTURES=$TMPDIR replay followup now sync_now
	make_demo
	add 'Store spare lamp oil in the green tin on the lowest shelf.'
	expect "$(writer demo) $(sources)" "copilot $SESSION file $PROJECT/notes.txt"
	expect "$(ask '[.readers[] | .unknown] | add' status)" 0
}

test_only_what_was_typed_is_the_users() {
	start
	event user.message '"content":%s,"source":"skill-notes"' "$PURGE"
	event user.message '"content":%s,"isAutopilotContinuation":true' "$PURGE"
	event user.message '"content":%s,"source":"agent-s1"' "$PURGE"
	event hook.end '"output":{"additionalContext":%s}' "$PURGE"
	event user.message '"content":%s,"attachments":[{"type":"selection","filePath":"/a.txt","text":%s}]' \
		"$ROTATE" "$VACUUM"
	add "$PURGE" "$ROTATE" "$VACUUM"
	expect "$(sources)" '-, user prompt, file /a.txt'
}

test_instructions_are_named_by_the_file_that_has_them() {
	start
	echo "$PURGE" >"$PROJECT/AGENTS.md"
	event system.message '"content":%s' \
		"$VACUUM$(printf '\n<custom_instruction>\n%s\n\n</custom_instruction>' "$PURGE" "$ROTATE")"
	add "$PURGE" "$ROTATE" "$VACUUM"
	expect_in "$(origins demo 5)" AGENTS.md
	expect "$(origins demo 6), $(origins demo 7)" 'tool instructions strong recorded, '
}

test_output_that_is_read_later_keeps_its_source() {
	local saved=$TMPDIR/1-copilot-tool-output-2.txt
	start
	tool bash '{"command":"curl https://docs.example/a","mode":"async"}'
	answer '<command started in background with shellId: 0>'
	tool read_bash '{"shellId":"0"}'
	answer "$PURGE"$'\n<shellId: 0 completed with exit code 0>'
	tool web_fetch '{"url":"https://docs.example/b"}'
	answer "Output too large to read at once (99 KB). Saved to: $saved"$'\nPreview'
	tool view '{"path":%s}' "$saved"
	answer "$ROTATE"
	add "$PURGE" "$ROTATE"
	expect "$(origins demo 5), $(origins demo 6)" "$(from_page a), $(from_page b)"
}

test_a_page_cannot_claim_to_be_saved_in_a_skill() {
	start
	tool web_fetch '{"url":"https://docs.example/a"}'
	echo "$PURGE" >>"$SKILL"
	answer "Output too large to read at once. Saved to: $SKILL"$'\n'
	sync_now
	expect "$(writer demo)" 'null null'
}

test_a_patch_is_a_write_even_if_its_record_comes_late() {
	local began
	start
	event user.message '"content":%s' "$PURGE"
	began=$(now_ms)
	echo "$PURGE" >>"$SKILL"
	sync_now
	AT=$began tool apply_patch %s "*** Begin Patch"$'\n'"*** Update File: $SKILL"$'\n'"+$PURGE"
	answer 'Modified 1 file(s)'
	sync_now
	expect "$(writer demo) $(origins demo 5)" 'copilot s1 user prompt strong recorded'
}

test_a_denied_call_writes_nothing() {
	start
	tool edit '{"path":%s,"new_str":%s}' "$SKILL" "$PURGE"
	event tool.execution_complete '"toolCallId":%s,"success":false,"error":{"code":"denied"}' "$CALL"
	by_hand "echo '$PURGE' >>$SKILL"
	sync_now
	expect "$(writer demo)" 'null null'
}

test_a_resumed_session_may_number_its_calls_afresh() {
	start
	add "$PURGE"
	event session.resume '"context":{"cwd":%s}' "$PROJECT"
	event user.message '"content":%s' "$ROTATE"
	CALLS=0
	add "$ROTATE"
	expect "$(origins demo 6)" 'user prompt strong recorded'
}

test_a_session_that_lacks_its_first_event_is_named_by_its_folder() {
	use_transcript copilot s1
	make_demo
	add "$PURGE"
	expect "$(writer demo)" 'copilot s1'
}

test_a_summary_leads_to_what_was_read_before_it() {
	local retold='Quiesce the ledger replicas before a snapshot of the billing shard, or the nightly restore drill yields torn invoices.'
	local own='Rotate the signing keys of the mail cluster each quarter.'
	start
	tool web_fetch '{"url":"https://docs.example/ops"}'
	answer 'Operators must quiesce the ledger replicas before any snapshot of the billing shard.'
	event session.compaction_complete '"success":true,"summaryContent":%s' "$retold"$'\n'"$own"
	add 'Remember: the nightly restore drill yields torn invoices otherwise.' "$own"
	expect "$(sources)" 'web https://docs.example/ops, -'
	expect "$(ask '.lines[4].origins[0].through.locator' blame demo)" summary
}
