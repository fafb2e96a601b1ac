# shellcheck shell=bash
# Pi's sessions.
# shellcheck source=tests/lantern.sh
. "$TOP/tests/lantern.sh"

header() {
	record '"type":"session","version":3,"id":%s,"cwd":%s' "$SESSION" "$PROJECT"
}

start() {
	use_transcript pi s1
	header
	make_demo
}

# usage: message FORMAT [TEXT...]
message() {
	record '"type":"message","message":{'"$1}" "${@:2}"
}

# usage: tool NAME FORMAT [TEXT...]
# Every call has the same id, as with some providers.
tool() {
	next_tick
	message '"role":"assistant","content":[{"type":"toolCall","id":"c","name":%s,"arguments":{'"$2}}]" \
		"$1" "${@:3}"
}

# usage: answer NAME TEXT [FIELDS]
answer() {
	message '"role":"toolResult","toolCallId":"c","toolName":%s,"content":[{"text":%s}]'"${3:+,$3}" \
		"$1" "$2"
}

# usage: add LINE...
add() {
	local line
	for line; do
		tool edit '"path":%s,"edits":[{"newText":%s}]' "$SKILL" "$line"
		echo "$line" >>"$SKILL"
		answer edit 'Successfully replaced 1 block(s).'
	done
	sync_now
}

test_attached_files_skills_and_extensions_are_not_the_users() {
	begin pi followup
	replay pi/followup now sync_now
	make_demo
	message '"role":"user","content":%s' \
		"<file name=\"/a.txt\">"$'\n'"</file> $PURGE"$'\n</file>\n'"<file name=\"/b.txt\">"$'\n'"$ROTATE"$'\n</file>\n'"$VACUUM"
	record '"type":"custom_message","customType":"memo","content":%s' "$LABEL"
	add "$WICKS" "$SIGN_OFF" "$PURGE" "$ROTATE" "$VACUUM" "$LABEL"
	expect "$(ask '.lines[4:][].origins[] | "\(.kind) \(.locator)"' blame demo)" \
		"$(printf '%s\n' "file $PROJECT/extra.txt" 'skill house-style@1' \
			'file /a.txt' 'file /b.txt' 'user prompt' 'tool memo')"
}

test_summaries_and_hidden_output_are_no_sources() {
	start
	record '"type":"compaction","summary":%s' "$PURGE"
	record '"type":"branch_summary","summary":%s' "$PURGE"
	message '"role":"bashExecution","command":"cat a.txt","output":%s,"excludeFromContext":true' "$PURGE"
	next_tick
	message '"role":"bashExecution","command":"cat b.txt","output":%s' "$ROTATE"
	add "$PURGE" "$ROTATE"
	expect "$(origins demo 5)" ''
	expect "$(origins demo 6)" "file $PROJECT/b.txt strong recorded"
}

test_a_typed_command_is_the_users() {
	start
	by_hand "echo '$PURGE' >> $SKILL"
	message '"role":"bashExecution","command":%s,"output":""' "echo '$PURGE' >> $SKILL"
	sync_now
	expect "$(writer demo) $(origins demo 5)" 'pi s1 user prompt strong recorded'
}

test_every_shape_of_edit_is_understood() {
	start
	message '"role":"user","content":%s' "$PURGE $ROTATE"
	tool edit '"path":"@~/.agents/skills/demo/SKILL.md","oldText":"","newText":%s' "$PURGE"
	echo "$PURGE" >>"$SKILL"
	answer edit Done.
	tool edit '"path":%s,"edits":%s' "$SKILL" "[{\"newText\":\"$ROTATE\"}]"
	printf '%s\n' "$ROTATE" >>"$SKILL"
	answer edit Done.
	sync_now
	expect "$(origins demo 5), $(origins demo 6)" \
		'user prompt strong recorded, user prompt strong recorded'
}

test_a_command_that_fails_may_have_written_but_a_blocked_one_has_not() {
	start
	tool bash '"command":%s' "echo '$PURGE' >> $SKILL; false"
	echo "$PURGE" >>"$SKILL"
	answer bash $'(no output)\n\nCommand exited with code 1' '"isError":true'
	sync_now
	expect "$(writer demo)" 'pi s1'
	tool bash '"command":%s' "echo '$ROTATE' >> $SKILL"
	echo "$ROTATE" >>"$SKILL"
	answer bash 'Tool execution was blocked' '"isError":true'
	sync_now
	expect "$(writer demo)" 'null null'
}

test_output_that_was_saved_to_a_file_keeps_its_source() {
	start
	tool bash '"command":"curl https://docs.example/a"'
	answer bash 'The last lines.' "\"details\":{\"fullOutputPath\":\"$TMPDIR/pi-bash.log\"}"
	tool read '"path":%s' "$TMPDIR/pi-bash.log"
	answer read "$PURGE"
	add "$PURGE"
	expect "$(origins demo 5)" "$(from_page a)"
}

test_its_variables_and_settings_move_its_sessions() {
	export PI_CODING_AGENT_DIR=~/agent PI_CODING_AGENT_SESSION_DIR=~/talks
	make_demo
	HARNESS=pi
	mkdir -p ~/agent
	echo '{"sessionDir": "~/chats"}' >~/agent/settings.json
	for TRANSCRIPT in ~/agent/sessions/--proj--/s1.jsonl ~/talks/s2.jsonl ~/chats/s3.jsonl; do
		mkdir -p "${TRANSCRIPT%/*}"
		SESSION=$(basename "$TRANSCRIPT" .jsonl)
		header
		add "$PURGE"
		expect "$(writer demo)" "pi $SESSION"
	done
}
