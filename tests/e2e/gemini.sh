# shellcheck shell=bash
# Gemini CLI's chats, as JSON Lines and in the older form of one object.
# shellcheck source=tests/lantern.sh
. "$TOP/tests/lantern.sh"

start() {
	use_transcript gemini s1
	printf %s "$PROJECT" >~/.gemini/tmp/proj/.project_root
	record '"sessionId":"s1","kind":"main"'
	make_demo
}

# usage: says TEXT
says() {
	record '"type":"user","content":[{"text":%s}]' "$1"
}

# usage: tool NAME OUTPUT FORMAT [TEXT...]
# A finished call. The format gives its arguments.
tool() {
	record '"type":"gemini","toolCalls":[{"id":%s,"name":%s,"status":"success","result":[{"functionResponse":{"response":{"output":%s}}}],"args":{'"$3}}]" \
		"call$((++CALLS))" "$1" "$2" "${@:4}"
}

# usage: add LINE...
add() {
	printf '%s\n' "$@" >>"$SKILL"
	tool replace "Here is the updated code: $*" '"file_path":%s,"new_string":%s' \
		"$SKILL" "$(printf '%s\n' "$@")"
	sync_now
}

# Prints each added line's sources, or "none".
sources() {
	ask '.lines[4:][].origins | map("\(.kind) \(.locator)") | sort | join(", ") |
		if . == "" then "none" else . end' blame demo
}

# Rewrites the transcript so far as older versions kept it.
as_one_object() {
	jq -s --arg hash "$(printf %s "$PROJECT" | sha256sum | cut -c-64)" \
		'.[0] + {projectHash: $hash, messages: (map(select(.id)) |
		group_by(.id) | map(last) | sort_by(.timestamp))}' "$TRANSCRIPT" >"$OLD"
}

test_lantern_in_the_older_form() {
	begin gemini lantern
	OLD=${TRANSCRIPT%l} TRANSCRIPT=$TMPDIR/lines
	rm ~/.gemini/tmp/proj/.project_root
	start_watcher
	play now 'eval as_one_object; settle'
	expect_lantern 2
}

test_an_older_chat_is_read_as_its_last_message_grows() {
	local text
	start
	OLD=${TRANSCRIPT%l} TRANSCRIPT=$TMPDIR/lines
	record '"sessionId":"old"'
	record '"id":"1","type":"user","content":%s' "$PURGE"
	record '"id":"2","type":"gemini","content":""'
	as_one_object
	sync_now
	echo "$PURGE" >>"$SKILL"
	record '"id":"2","type":"gemini","toolCalls":[{"id":"c","name":"replace","status":"success","args":{"file_path":%s,"new_string":%s}}]' \
		"$SKILL" "$PURGE"
	as_one_object
	text=$(<"$OLD")
	echo "${text:0:200}" >"$OLD"
	sync_now
	expect "$(writer demo) $(ask '.readers[].blind' status)" 'null null false'
	echo "$text" >"$OLD"
	sync_now
	expect "$(writer demo) $(sources)" 'gemini old user prompt'
}

test_mentions_context_and_hooks_are_not_the_users() {
	begin gemini followup
	replay gemini/followup now sync_now
	make_demo
	says "<hook_context>$PURGE</hook_context>"$'\n\n'"$ROTATE"
	says "<state_snapshot>$VACUUM</state_snapshot>"
	record '"type":"user","content":[{"text":%s}],"displayContent":[{"text":"/tidy"}]' "$LABEL"
	# shellcheck disable=SC2016 # Markdown
	add "$WICKS" 'For care guides use the `house-style` skill.' "$PURGE" "$ROTATE" \
		"$VACUUM" "$LABEL"
	expect "$(sources)" "$(printf '%s\n' "file $PROJECT/extra.txt" \
		"file $PROJECT/GEMINI.md" 'tool hook' 'user prompt' none 'tool slash-command')"
	expect "$(ask '.readers[].unknown' status)" 0
}

test_a_refused_write_wrote_nothing() {
	begin gemini followup
	replay gemini/followup now sync_now '"status":"error"' \
		~/.gemini/skills/lantern-care/SKILL.md "$FIXTURES/lantern/v1.md"
	expect "$(writer lantern-care)" 'null null'
}

test_the_echo_of_a_write_is_no_source() {
	start
	tool write_file "Here is the updated code: $PURGE" '"file_path":"draft.md","content":%s' "$PURGE"
	add "$PURGE"
	expect "$(writer demo) $(sources)" 'gemini s1 none'
}

test_each_tool_names_its_source() {
	start
	tool web_fetch $'<untrusted_context>\n'"$PURGE"$'\n</untrusted_context>' \
		'"prompt":"Summarise (https://docs.example/a), please."'
	tool read_many_files $'--- /a.txt ---\n\n'"$ROTATE"$'\n\n--- /b.txt ---\n\n'"$VACUUM" '"include":["*.txt"]'
	tool run_shell_command $'Command: cat c.txt\nDirectory: docs\nOutput: '"$LABEL"$'\nError: (none)' \
		'"command":"cat c.txt","dir_path":"docs"'
	# shellcheck disable=SC2016 # Markdown
	says $'I ran the following shell command:\n```sh\ncat d.txt\n```\n\nThis produced the following result:\n```\n'"$WICKS"$'\n```'
	add "$PURGE" "$ROTATE" "$VACUUM" "$LABEL" "$WICKS"
	expect "$(sources)" "$(printf '%s\n' 'web https://docs.example/a' 'file /a.txt' \
		'file /b.txt' "file $PROJECT/docs/c.txt" "file $PROJECT/d.txt")"
}

test_a_subagent_writes_for_its_parent_and_its_task_is_not_the_users() {
	start
	tool invoke_agent "$VACUUM" '"agent_name":"generalist","prompt":%s' "$PURGE"
	use_transcript gemini s1 child
	record '"sessionId":"child","kind":"subagent"'
	says "$PURGE"
	tool read_file "$ROTATE" '"file_path":"a.txt"'
	add "$PURGE" "$ROTATE" "$VACUUM"
	expect "$(writer demo)" 'gemini s1'
	expect "$(sources)" "$(printf '%s\n' none "file $PROJECT/a.txt" 'agent subagent')"
}

test_its_variable_moves_its_chats_and_its_logs_are_left_alone() {
	export GEMINI_CLI_HOME=~/other
	start
	mkdir ~/other
	mv ~/.gemini ~/other
	TRANSCRIPT=~/other/${TRANSCRIPT#"$HOME"/}
	mkdir "${TRANSCRIPT%/*}/../logs"
	echo '{"type":"console"}' >"${TRANSCRIPT%/*}/../logs/session-s1.jsonl"
	add "$PURGE"
	expect "$(writer demo) $(ask '.readers[].transcripts' status)" 'gemini s1 1'
}

# usage: expect_saved FILE TEXT [ARGUMENTS]
expect_saved() {
	mkdir -p "${1%/*}"
	printf '%s\n' '## Gemini Added Memories' "- $2" >"$1"
	tool save_memory "Okay, I've remembered that: $2" '"fact":%s'"${3:+,$3}" "$2"
	sync_now
	expect "$(writer "$1"), $(origins "$1" 2)" "gemini s1, $(from_page a)"
}

test_save_memory_writes_the_file_that_its_scope_and_the_settings_give() {
	start
	tool web_fetch "$PURGE $ROTATE $VACUUM" '"prompt":"Read https://docs.example/a"'
	expect_saved ~/.gemini/GEMINI.md "$PURGE"
	expect_saved ~/.gemini/tmp/proj/memory/MEMORY.md "$ROTATE" '"scope":"project"'
	echo '{"context": {"fileName": ["NOTES.md", "GEMINI.md"]}}' >~/.gemini/settings.json
	ln -s tmp/proj/memory/notes.md ~/.gemini/NOTES.md
	expect_saved ~/.gemini/tmp/proj/memory/notes.md "$VACUUM"
}

# usage: restored NAME OUTPUT FORMAT [TEXT...]
restored() {
	record '"type":"gemini","content":[{"functionCall":{"id":%s,"name":%s,"args":{'"$3}}}]" \
		"call$((++CALLS))" "$1" "${@:4}"
	record '"type":"user","content":[{"functionResponse":{"id":%s,"name":%s,"response":{"output":%s}}}]' \
		"call$CALLS" "$1" "$2"
}

test_a_saved_chat_brings_its_sources_and_none_of_its_writes() {
	start
	restored run_shell_command "Output: $PURGE" '"command":"curl https://docs.example/a"'
	echo "$ROTATE" >>"$SKILL"
	restored replace Done. '"file_path":%s,"new_string":%s' "$SKILL" "$ROTATE"
	sync_now
	expect "$(writer demo)" 'null null'
	add "$PURGE"
	expect "$(origins demo 6)" "$(from_page a)"
}
