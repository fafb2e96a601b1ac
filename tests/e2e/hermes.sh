# shellcheck shell=bash
# Hermes's database.
# shellcheck source=tests/database.sh
. "$TOP/tests/database.sh"

start() {
	hermes s1 "$@"
	DEMO=$SKILLS/ops/demo
	make_skill "$DEMO"
	sync_now
	next_tick
}

# usage: add LINE...
add() {
	local line
	for line; do
		add_line "$DEMO" "$line"
	done
	sync_now
}

test_every_line_gets_its_origin_while_watching() {
	local text
	hermes s1
	make_skill "$SKILLS/style/house-style" "$SIGN_OFF"
	start_watcher
	say "Write it down. $WICKS"
	use web_extract '"urls":["https://docs.example/a","https://docs.example/b"]'
	get "$(wrapped "$(json '"results":[{"url":%s,"content":%s},{"url":%s,"content":%s}]' \
		https://docs.example/a $'# A\n\n'"$PURGE" https://docs.example/b "$ROTATE" | jq .)")"
	use read_file '"path":"notes.txt"'
	get "$(json '"content":%s,"total_lines":2' $'1|Notes\n2|'"$VACUUM")"
	use terminal '"command":"curl -s https://docs.example/c"'
	get "$(json '"output":%s,"exit_code":0,"error":null' "$LABEL")"
	use skill_view '"name":"house-style"'
	get "$(json '"success":true,"content":%s,"skill_dir":%s' "$SIGN_OFF" "$SKILLS/style/house-style")"
	make_skill "$TMPDIR/demo" "$WICKS" "$PURGE" "$ROTATE" "$VACUUM" "$LABEL"
	text=$(<"$TMPDIR/demo/SKILL.md")
	use skill_manage '"operations":[{"name":"demo","action":"create","category":"ops","content":%s},{"name":"demo","action":"patch","new_string":%s}]' \
		"$text" "$SIGN_OFF"
	settle
	make_skill "$SKILLS/ops/demo" "$WICKS" "$PURGE" "$ROTATE" "$VACUUM" "$LABEL" "$SIGN_OFF"
	get '{"success": true, "operations_applied": 2, "results": []}'
	expect_recorded demo '5 user prompt' '6 web https://docs.example/a' \
		'7 web https://docs.example/b' "8 file $PROJECT/notes.txt" \
		'9 web https://docs.example/c' '10 skill house-style@1'
	expect "$(writer demo) $(ask '.readers[0].unknown' status)" 'hermes s1 0'
	run 0 verify
}

test_every_shape_of_skill_manage_is_understood() {
	start
	say "$PURGE $ROTATE $VACUUM"
	add "$PURGE"
	use skill_manage '"operations":[{"name":"demo","patch":{"new_string":%s}}]' "$ROTATE"
	echo "$ROTATE" >>"$DEMO/SKILL.md"
	get '{"success": true}'
	use skill_manage '"name":"demo","operations":[{"action":"write_file","file_path":"references/a.md","file_content":%s}]' "$VACUUM"
	mkdir "$DEMO/references" && echo "$VACUUM" >"$DEMO/references/a.md"
	get '{"success": true}'
	sync_now
	expect_recorded demo '5 user prompt' '6 user prompt'
	expect "$(origins demo 1 references/a.md)" 'user prompt strong recorded'
	use skill_manage '"action":"delete","name":"demo"'
	sync_now
	rm -r "$DEMO"
	get '{"success": true}'
	sync_now
	expect "$(changes demo) $(writer demo)" 'found modified modified removed hermes s1'
}

test_a_failed_or_staged_change_wrote_nothing() {
	local answer
	start
	for answer in '{"success": false, "error": "No match."}' '{"success": true, "staged": true}'; do
		use skill_manage '"action":"patch","name":"demo","new_string":%s' "$PURGE"
		echo "$PURGE" >>"$DEMO/SKILL.md"
		get "$answer"
		sync_now
		expect "$(writer demo)" 'null null'
	done
}

test_each_profile_has_its_own_sessions_and_skills() {
	export HERMES_HOME=~/elsewhere
	start "$HERMES_HOME"
	start_watcher
	hermes s2 "$HERMES_HOME/profiles/work"
	make_skill "$SKILLS/demo"
	settle
	extract a "$PURGE"
	add_line "$SKILLS/demo" "$PURGE"
	expect "$(writer "$SKILLS/demo"), $(writer "$DEMO")" 'hermes s2, null null'
	expect_recorded "$SKILLS/demo" '5 web https://docs.example/a'
}

test_a_skill_in_an_external_folder_is_found_by_name() {
	start
	DEMO=$ROOT/shared
	make_skill "$DEMO"
	printf '%s\n' 'skills:' '  external_dirs: [~/.agents/skills]' >~/.hermes/config.yaml
	sync_now
	add "$PURGE"
	expect "$(writer shared)" 'hermes s1'
}

test_what_hermes_puts_in_the_users_mouth_is_not_typed() {
	hermes s1
	make_skill "$SKILLS/house-style" "$SIGN_OFF"
	start
	say $'[IMPORTANT: The user has invoked the "house-style" skill. The full skill content is loaded below.]\n\n'"$SIGN_OFF"$'\n\n'"[Skill directory: $SKILLS/house-style]"$'\nResolve paths.\n\n'"The user has provided the following instruction alongside the skill invocation: $PURGE"
	say "$ROTATE" _compressed_summary 1
	say "$VACUUM" display_kind notice
	db "$(row user content x); UPDATE messages SET content = char(0) || 'json:' ||
		'[{\"type\":\"text\",\"text\":\"$LABEL\"}]' WHERE content = 'x'"
	add "$SIGN_OFF" "$PURGE" "$ROTATE" "$VACUUM" "$LABEL"
	expect_recorded demo '5 skill house-style@1' '6 user prompt' '9 user prompt'
}

test_cached_pages_and_appended_instructions_keep_their_sources() {
	start
	extract a "The head. Full text saved to: $HOME/.hermes/cache/web/a-1.md"
	use read_file '"path":%s' ~/.hermes/cache/web/a-1.md
	get "$(json '"content":%s' "1|$PURGE")"$'\n\n[Subdirectory context discovered: app/AGENTS.md]\n'"$ROTATE"
	add "$PURGE" "$ROTATE"
	expect_recorded demo '5 web https://docs.example/a' "6 file $PROJECT/app/AGENTS.md"
}

test_a_compressed_session_keeps_its_sources_and_a_reset_one_does_not() {
	start
	extract a "$PURGE $ROTATE"
	hermes s2
	db "UPDATE sessions SET end_reason = 'compression' WHERE id = 's1';
		UPDATE sessions SET parent_session_id = 's1' WHERE id = 's2'"
	add "$PURGE"
	hermes s3
	db "UPDATE sessions SET end_reason = 'session_reset' WHERE id = 's2';
		UPDATE sessions SET parent_session_id = 's2' WHERE id = 's3'"
	add "$ROTATE"
	expect "$(writer demo@2), $(writer demo)" 'hermes s2, hermes s3'
	expect "$(origins demo 5)" "$(from_page a)"
	expect "$(origins demo 6)" 'web https://docs.example/a strong inferred'
}

test_a_branch_did_not_make_the_calls_that_it_copies() {
	local columns='role, content, tool_call_id, tool_calls, tool_name'
	start
	extract a "$ROTATE"
	add_line "$DEMO" "$PURGE"
	hermes s2
	db "UPDATE sessions SET parent_session_id = 's1',
		model_config = '{\"_branched_from\": \"s1\"}' WHERE id = 's2'"
	# The copies are stamped anew, just as the file is touched.
	touch "$DEMO/SKILL.md"
	db "INSERT INTO messages (session_id, timestamp, $columns)
		SELECT 's2', $EPOCHREALTIME, $columns FROM messages"
	sync_now
	expect "$(writer demo)" 'hermes s1'
	hermes s1
	extract b "$VACUUM"
	hermes s2
	add "$ROTATE" "$VACUUM"
	expect "$(writer demo), $(origins demo 6)" "hermes s2, $(from_page a)"
	expect "$(origins demo 7)" 'web https://docs.example/b strong inferred'
}

test_an_older_database_with_fewer_columns() {
	start
	db 'ALTER TABLE sessions DROP cwd; ALTER TABLE sessions DROP model_config;
		ALTER TABLE sessions DROP end_reason; ALTER TABLE messages DROP display_kind'
	extract a "$PURGE"
	db 'UPDATE messages SET tool_name = NULL'
	add "$PURGE"
	expect_recorded demo '5 web https://docs.example/a'
}

test_messages_that_compaction_adds_again_change_nothing() {
	local before columns='session_id, role, content, tool_call_id, tool_calls, tool_name, timestamp'
	start
	extract a "$PURGE"
	add "$PURGE"
	before=$(ask .hash head && ask .sources status)
	db "UPDATE messages SET active = 0; INSERT INTO messages ($columns) SELECT $columns FROM messages"
	sync_now
	expect "$(ask .hash head && ask .sources status)" "$before"
}

test_a_tool_behind_the_bridge_keeps_its_name_and_url() {
	start
	use tool_call '"name":"mcp_fetch_fetch","arguments":{"url":"https://docs.example/a"}'
	get "$(wrapped "$(json '"result":%s' "$PURGE")")"
	use tool_call '"calls":[{"name":"mcp_wiki_get","arguments":"{}"}]'
	get "$(json '"result":%s' "$ROTATE")"
	use tool_call '"calls":%s' '[{"name":"mcp_fetch_fetch","arguments":"{\"url\":\"https://docs.example/c\"}"}]'
	get "$(json '"result":%s' "$VACUUM")"
	add "$PURGE" "$ROTATE" "$VACUUM"
	expect_recorded demo '5 web https://docs.example/a' '6 tool mcp_wiki_get' \
		'7 web https://docs.example/c'
}

# usage: browse TOOL ARGUMENTS RESULT
browse() {
	use "browser_$1" "$2"
	get "$(wrapped "$3")"
}

test_a_snapshot_is_of_the_page_that_its_session_is_on() {
	start
	browse snapshot '' "$(json '"snapshot":%s' "$WICKS")"
	browse navigate '"url":"https://docs.example/a"' '{"success": true}'
	browse navigate '"url":"https://docs.example/down"' '{"success": false, "error": "No."}'
	hermes s2
	browse navigate '"url":"https://docs.example/other"' '{"success": true}'
	hermes s1
	sync_now
	browse snapshot '' "$(json '"snapshot":%s' "$PURGE")"
	browse back '' '{"success": true, "url": "https://docs.example/b"}'
	browse vision '"question":"What is it?"' "$(json '"analysis":%s' "$ROTATE")"
	add "$WICKS" "$PURGE" "$ROTATE"
	expect_recorded demo '5 tool browser_snapshot' '6 web https://docs.example/a' \
		'7 web https://docs.example/b'
	expect_in "$(ask '.lines[5].origins[0].why.passage' blame --why demo)" "$PURGE"
}

test_what_a_hook_adds_to_a_prompt_is_a_source() {
	start
	say "$PURGE" api_content "$PURGE"$'\n\n'"$ROTATE"
	add "$PURGE" "$ROTATE"
	expect_recorded demo '5 user prompt' '6 tool hook'
}

test_the_memory_tool_writes_its_profiles_files() {
	local memories=~/.hermes/profiles/work/memories
	hermes s1 "${memories%/*}"
	mkdir "$memories"
	sync_now
	extract a "$PURGE $ROTATE"
	use memory '"action":"add","target":"user","content":%s' "$PURGE"
	echo "$PURGE" >"$memories/USER.md"
	get '{"success": true}'
	use memory '"operations":[{"action":"add","content":"Tea."},{"action":"add","new_text":%s}]' "$ROTATE"
	printf '%s\n' Tea. § "$ROTATE" >"$memories/MEMORY.md"
	get '{"success": true}'
	sync_now
	expect "$(writer "$memories/USER.md"), $(origins "$memories/USER.md" 1)" "hermes s1, $(from_page a)"
	expect "$(writer "$memories/MEMORY.md"), $(origins "$memories/MEMORY.md" 3)" "hermes s1, $(from_page a)"
}

test_a_viewed_skill_is_a_use_unless_that_failed() {
	start
	make_skill "$SKILLS/ops/other" "$TAG"
	add "$PURGE"
	next_tick
	use skill_view '"name":"demo"'
	get "$(json '"success":true,"content":%s,"skill_dir":%s' "$(<"$DEMO/SKILL.md")" "$DEMO")"
	use skill_view '"name":"other"'
	get '{"success": false, "error": "The skill is disabled."}'
	sync_now
	expect "$(ask '.uses[] | "\(.harness) \(.session) \(.skill)@\(.version)"' uses)" 'hermes s1 demo@2'
	expect "$(ask '.unused[].skill' uses --unused)" other
	expect "$(ask '.exposed[].session' revoke --containing "$PURGE")" s1
}
