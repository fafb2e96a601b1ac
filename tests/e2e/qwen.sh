# shellcheck shell=bash
# Qwen Code's sessions. lantern.sh has a whole one.
# shellcheck source=tests/lantern.sh
. "$TOP/tests/lantern.sh"

start() {
	use_transcript qwen s1
	make_demo
}

# usage: say TEXT [FIELDS]
say() {
	record '"type":"user",'"${2:-\"provenance\":\"real_user\"}"',"message":{"parts":[{"text":%s}]}' "$1"
}

# usage: tool NAME FORMAT [TEXT...]
tool() {
	CALL=call$((++CALLS)) TOOL=$1
	record '"type":"assistant","message":{"parts":[{"functionCall":{"id":%s,"name":%s,"args":{'"$2}}}]}" \
		"$CALL" "$1" "${@:3}"
}

# usage: answer TEXT [output|error]
answer() {
	record '"type":"tool_result","message":{"parts":[{"functionResponse":{"id":%s,"name":%s,"response":{%s:%s}}}]}' \
		"$CALL" "$TOOL" "${2:-output}" "$1"
	next_tick
}

# usage: add LINE...
add() {
	local line
	for line; do
		tool edit '"file_path":%s,"new_string":%s' "$SKILL" "$line"
		echo "$line" >>"$SKILL"
		answer 'The file has been updated.'
	done
	sync_now
}

# Prints "KIND LOCATOR" for each added line, or "-".
sources() {
	ask '[.lines[4:][] | .origins[0] | if . then "\(.kind) \(.locator)" else "-" end] |
		join(", ")' blame demo
}

test_attached_files_skills_and_subagents_are_not_the_users() {
	begin qwen followup
	search -v '"call_[14]"' "$FIXTURES/qwen/followup.jsonl" >"$TMPDIR/followup.jsonl"
	FIXTURES=$TMPDIR replay followup now sync_now
	use_transcript qwen "$SESSION" notes
	replay qwen/subagent now sync_now
	use_transcript qwen "$SESSION"
	make_demo
	add "$WICKS" "$SIGN_OFF" 'Use @extra.txt for the guide.' 'Store spare lamp oil in the green tin on the lowest shelf.'
	expect "$(sources)" "file $PROJECT/extra.txt, skill house-style@1, user prompt, file $PROJECT/notes.txt"
	expect "$(ask '[.readers[] | .unknown] | add' status)" 0
}

# usage: invoke SESSION ARGUMENTS
invoke() {
	say "$(printf '%s\n' 'Base directory for this skill: /notes' '' '# Notes' '' "/notes $2" '' \
		'Your invocation arguments have been written verbatim to a file.' \
		"<skill-args-file>.qwen/tmp/s-$1/args.txt</skill-args-file>" "<skill-args>$2</skill-args>")"
}

test_a_skill_cannot_pose_as_its_arguments() {
	start
	invoke s1 "$PURGE"
	invoke other "$ROTATE"
	add "$PURGE" "$ROTATE"
	expect "$(sources)" 'user prompt, skill /notes/SKILL.md'
}

test_what_hooks_and_the_harness_add_was_not_typed() {
	start
	say "<qwen:user-prompt-submit-context>$PURGE</qwen:user-prompt-submit-context>"
	say "$PURGE" '"provenance":"goal_runtime"'
	say "$PURGE" '"isSidechain":true'
	say "<task-notification><result>$ROTATE</result></task-notification>" '"provenance":"system"'
	say "$VACUUM" '"provenance":"real_user","systemPayload":{"displayText":"/tidy"}'
	add "$PURGE" "$ROTATE" "$VACUUM"
	expect "$(sources)" '-, agent subagent, tool slash-command'
}

test_wrapped_and_saved_results_keep_their_source() {
	local saved=$HOME/.qwen/tmp/1/run_shell_command_2.output
	start
	tool tool_call '"name":"web_fetch","arguments":{"url":"https://docs.example/a","prompt":"What?"}'
	answer "$PURGE"
	tool run_shell_command '"command":"curl https://docs.example/b"'
	answer "$(printf '%s\n' 'Tool output was too large and has been truncated.' \
		"The full output has been saved to: $saved" 'Truncated part of the output:' \
		'Command: curl' 'Output: A start')"
	tool read_file '"file_path":%s' "$saved"
	answer "$ROTATE"
	add "$PURGE" "$ROTATE"
	expect "$(origins demo 5), $(origins demo 6)" "$(from_page a), $(from_page b)"
}

test_a_failed_command_may_write_and_a_refused_one_does_not() {
	local command="curl https://docs.example/a >>$SKILL; false"
	start
	tool run_shell_command '"command":%s' "$command"
	echo "$PURGE" >>"$SKILL"
	answer "Command: $command"$'\nOutput: (empty)\nExit Code: 1' error
	sync_now
	expect "$(origins demo 5)" "$(from_page a)"
	tool run_shell_command '"command":%s' "$command"
	echo "$ROTATE" >>"$SKILL"
	answer 'Blocked by a hook.' error
	sync_now
	expect "$(writer demo)" 'null null'
}

test_a_fork_does_not_take_the_write() {
	start
	add "$PURGE"
	jq -c '.sessionId = "s2" | .forkedFrom = {sessionId: "s1"}' "$TRANSCRIPT" >"${TRANSCRIPT%/*}/s2.jsonl"
	sync_now
	expect "$(writer demo)" 'qwen s1'
}

test_an_auto_skill_is_the_reviews_with_the_sessions_sources() {
	begin qwen auto-skill
	sed '2a source: auto-skill' "$FIXTURES/lantern/v1.md" >"$TMPDIR/auto.md"
	sync_now
	replay qwen/auto-skill now sync_now managed-skill-extractor \
		"$PROJECT/.qwen/skills/auto-skill-lantern-care/SKILL.md" "$TMPDIR/auto.md"
	expect "$(ask '.versions[0].writer | "\(.harness) \(.actor) \(.session)"' log)" "qwen review $SESSION"
	expect "$(ask '[.lines[8:][].origins[].kind] | join(" ")' blame "$PROJECT/.qwen/skills/auto-skill-lantern-care")" \
		'user web file'
}

test_a_summary_leads_to_what_was_read_before_it() {
	local retold='Quiesce the ledger replicas before a snapshot of the billing shard, or the nightly restore drill yields torn invoices.'
	local own='Rotate the signing keys of the mail cluster each quarter.'
	start
	tool web_fetch '"url":"https://docs.example/ops"'
	answer 'Operators must quiesce the ledger replicas before any snapshot of the billing shard.'
	record '"type":"system","subtype":"chat_compression","systemPayload":{"compressedHistory":[{"role":"user","parts":[{"text":%s}]}]}' \
		"$retold"$'\n'"$own"
	add 'Remember: the nightly restore drill yields torn invoices otherwise.' "$own"
	expect "$(sources)" 'web https://docs.example/ops, -'
	expect "$(ask '.lines[4].origins[0].through.locator' blame demo)" summary
}
