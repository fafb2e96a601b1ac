# shellcheck shell=bash
# Codex's rollouts, in code mode and with direct calls.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

OOLONG=$ROOT/oolong/SKILL.md
WRITES='"type":"(FileChange"|CommandExecution".*(>> |sed -i))'
PAGE='http://127.0.0.1:8080/oolong.html strong recorded'

# usage: begin FIXTURE
begin() {
	FIXTURE=codex/$1
	STEPS=3
	[ "$1" != code-mode ] || STEPS=5
	seed_tea "$ROOT"
	use_transcript codex \
		"$(jq -rn 'input.payload.session_id' "$FIXTURES/$FIXTURE.jsonl")" "$1"
}

# usage: play CLOCK BARRIER
play() {
	replay "$FIXTURE" "$1" "$2" "$WRITES" "$OOLONG" "$FIXTURES"/oolong/v[1-"$STEPS"].md
}

# usage: in_both_modes FUNCTION [ARGUMENT...]
in_both_modes() {
	local mode
	for mode in code-mode direct; do
		echo "$mode:"
		begin $mode
		"$@"
		[ -z "$WATCHER" ] || stop_watcher
		rm -r "$STATE" "$ROOT" "$TRANSCRIPT"
	done
}

# usage: step_by_step START CLOCK BARRIER
step_by_step() {
	$1
	play "$2" "$3"
	expect_oolong "$STEPS" "$STEPS" "$PAGE"
}

# usage: unseen START
unseen() {
	$1
	play now true
	sync_now
	expect_oolong "$STEPS" 1 "$PAGE"
}

# usage: copied_in START
copied_in() {
	$1
	arrive_at_once "$FIXTURE" "$OOLONG" "$FIXTURES/oolong/v$STEPS.md"
	sync_now
	expect_oolong "$STEPS" 1 "$PAGE"
}

test_oolong_under_a_watcher() {
	in_both_modes step_by_step start_watcher now settle
}

test_oolong_under_a_watcher_by_another_clock() {
	in_both_modes step_by_step start_watcher stale settle
}

test_oolong_with_sync_after_each_step() {
	in_both_modes step_by_step sync_now now sync_now
}

test_oolong_with_sync_after_each_step_by_another_clock() {
	in_both_modes step_by_step sync_now stale sync_now
}

test_oolong_with_a_look_before_each_result() {
	BEFORE_RESULT=settle in_both_modes step_by_step start_watcher now true
}

test_oolong_with_a_look_before_each_result_by_another_clock() {
	BEFORE_RESULT=settle in_both_modes step_by_step start_watcher stale true
}

test_oolong_between_two_syncs() {
	in_both_modes unseen sync_now
}

test_oolong_before_the_first_sync() {
	in_both_modes unseen true
}

test_oolong_copied_in_between_two_syncs() {
	in_both_modes copied_in sync_now
}

test_oolong_copied_in_before_the_first_sync() {
	in_both_modes copied_in true
}

test_oolong_in_the_terminal_with_a_compaction() {
	begin interactive
	step_by_step start_watcher now settle
	shell "echo 'Rinse it twice with cold water afterwards.' >> $OOLONG"
	expect "$(origins oolong 11)" "file $PROJECT/docs/kettle.txt strong recorded"
}

test_a_subagent_writes_for_its_parent() {
	begin parent
	start_watcher
	replay codex/parent now settle
	begin subagent
	printf '%s\n' --- 'name: matcha' 'description: How to whisk matcha.' --- \
		'Whisk matcha in a zigzag until it foams.' >"$TMPDIR/matcha"
	replay codex/subagent now settle "$WRITES" "$ROOT/matcha/SKILL.md" "$TMPDIR/matcha"
	expect "$(writer matcha)" 'codex 01a2aba5-5cb1-7532-897c-7b7418e672de'
	expect "$(origins matcha 5)" 'web http://127.0.0.1:8080/matcha.md strong recorded'
}

test_a_subagents_task_is_not_the_users_and_its_answer_is_a_source() {
	local message='"type":"response_item","payload":{"type":"agent_message","author":%s,"recipient":%s,"content":[{"text":%s}]}'
	use_transcript codex s1 child
	record '"type":"session_meta","payload":{"id":"child","session_id":"s1","thread_source":"subagent"}'
	prompt "$PURGE"
	record "$message" /root /root/child "$ROTATE"
	session codex s1
	record "$message" /root/child /root "$VACUUM"
	write "$SKILL" "$PURGE" "$ROTATE" "$VACUUM"
	sync_now
	expect "$(origins demo 5)$(origins demo 6)" ''
	expect "$(origins demo 7)" 'agent subagent strong recorded'
}

test_a_mentioned_skill_and_the_instructions_are_not_the_users() {
	begin skill-mention
	replay "$FIXTURE" now sync_now
	write "$SKILL" 'Warm the pot before adding any leaves.' \
		'For anything about tea, use the tea-basics skill.'
	sync_now
	expect "$(origins demo 5)" 'skill tea-basics@1 strong recorded'
	expect "$(origins demo 6)" "file $PROJECT/AGENTS.md strong recorded"
}

test_summaries_and_the_models_words_are_no_sources() {
	session codex s1
	prompt 'Write a skill.'
	record '"type":"compacted","payload":{"message":%s}' "$PURGE"
	record '"type":"response_item","payload":{"type":"message","role":"user","content":[{"text":%s}]}' \
		"<environment_context>$PURGE</environment_context>"
	item '"type":"AgentMessage","id":"m1","content":[{"text":%s}]' "$PURGE"
	item '"type":"McpToolCall","id":"m2","server":"notes","tool":"save","arguments":{"body":%s},"result":{"content":[{"text":%s}]}' \
		"$PURGE" "Saved: $PURGE"$'\n'"$ROTATE"
	write "$SKILL" "$PURGE" "$ROTATE"
	sync_now
	expect "$(origins demo 5)" ''
	expect "$(origins demo 6)" 'tool mcp__notes__save strong recorded'
}

test_a_typed_command_is_the_users() {
	session codex s1
	make_demo
	echo "$PURGE" >>"$SKILL"
	item '"type":"CommandExecution","id":"u1","source":"user_shell","command":["bash","-lc",%s]' \
		"echo '$PURGE' >> $SKILL"
	sync_now
	expect "$(origins demo 5)" 'user prompt strong recorded'
}

test_a_declined_patch_wrote_nothing() {
	session codex s1
	make_demo
	by_hand "echo '$PURGE' >> $SKILL"
	item '"type":"FileChange","id":"p1","status":"declined","changes":{%s:{"type":"update","unified_diff":%s}}' \
		"$SKILL" "+$PURGE"
	sync_now
	expect "$(writer demo)" 'null null'
}

# usage: response FORMAT [TEXT...]
response() {
	record '"type":"response_item","payload":{'"$1}" "${@:2}"
}

# usage: script SOURCE
script() {
	CALL=call$((++CALLS))
	response '"type":"custom_tool_call","name":"exec","call_id":%s,"input":%s' "$CALL" "$1"
}

# usage: printed TEXT
printed() {
	response '"type":"custom_tool_call_output","call_id":%s,"output":[{"text":%s},{"text":%s}]' \
		"$CALL" $'Script completed\nWall time 0.1 seconds\nOutput:\n' "$1"
	next_tick
}

test_a_page_that_the_provider_opened_was_seen() {
	session codex s1
	response '"type":"web_search_call","action":{"type":"search","query":%s}' "$PURGE"
	response '"type":"web_search_call","action":{"type":"open_page","url":"https://docs.example/a"}'
	item '"type":"WebSearch","id":"ws","action":{"type":"find_in_page","url":"https://docs.example/b","pattern":%s}' "$PURGE"
	write "$SKILL" "$PURGE"
	sync_now
	expect "$(origins demo 5)" ''
	run 0 trace --weak demo
	expect_in "$OUT" https://docs.example/a
	expect_in "$OUT" https://docs.example/b
	expect_in "$OUT" web_search
	expect_in "$(ask . descendants --weak docs.example/a)" demo
}

test_the_web_tool_gives_each_text_its_page() {
	session codex s1
	response '"type":"function_call","name":"run","namespace":"web","call_id":"w","arguments":%s' \
		'{"open":[{"ref_id":"https://docs.example/a"}]}'
	response '"type":"function_call_output","call_id":"w","output":%s' "$PURGE"
	script 'text(await tools.web__run(request))'
	item '"type":"Extension","kind":"web.search","id":"exec-1","action":{"type":"openPage","url":"https://docs.example/b"},"results":[{"url":"https://docs.example/c","snippet":%s}]' "$VACUUM"
	printed "$ROTATE"
	write "$SKILL" "$PURGE" "$ROTATE" "$VACUUM"
	sync_now
	expect "$(origins demo 5), $(origins demo 6), $(origins demo 7)" \
		"$(from_page a), $(from_page b), $(from_page c)"
	expect "$(ask '.readers[0].unknown' status)" 0
}

# shellcheck disable=SC2016 # JavaScript
test_a_legacy_rollout_has_its_commands_only_in_scripts() {
	use_transcript codex s1
	record '"type":"session_meta","payload":{"id":"s1","cwd":%s,"history_mode":"legacy"}' "$PROJECT"
	make_demo
	script "// Don't run tools.exec_command({cmd: 'curl https://docs.example/no'})
		const r = await tools.exec_command({ cmd: 'curl https://docs.example/a', max_output_tokens: 900, });"
	printed "$(json '"chunk_id":"1","output":%s' $'Notes\n'"$PURGE")"
	script 'text(await tools.mcp__wiki__get({page}))'
	record '"type":"event_msg","payload":{"type":"mcp_tool_call_end","call_id":"exec-1","invocation":{"server":"wiki","tool":"get"},"result":{"Ok":{"content":[{"text":%s}]}}}' "$ROTATE"
	printed "$ROTATE"
	script 'await tools.apply_patch(patch)'
	printf '%s\n' "$PURGE" "$ROTATE" >>"$SKILL"
	record '"type":"event_msg","payload":{"type":"patch_apply_end","call_id":"exec-2","status":"completed","changes":{%s:{"type":"update","unified_diff":%s}}}' \
		"$SKILL" $'@@\n+'"$PURGE"$'\n+'"$ROTATE"
	printed '{}'
	sync_now
	script 'await tools.exec_command({workdir: "'"$ROOT"'", cmd: `cd "demo"
		curl https://docs.example/c >>SKILL.md`})'
	echo "$VACUUM" >>"$SKILL"
	printed ''
	sync_now
	expect "$(origins demo 5), $(origins demo 6), $(origins demo 7)" \
		"$(from_page a), tool mcp__wiki__get strong recorded, $(from_page c)"
}

test_the_answer_to_a_question_is_the_users_and_a_hooks_prompt_is_not() {
	session codex s1
	response '"type":"function_call","name":"request_user_input","call_id":"q","arguments":"{}"'
	response '"type":"function_call_output","call_id":"q","output":%s' "$(json '"answers":[%s]' "$PURGE")"
	item '"type":"HookPrompt","fragments":[{"text":%s}]' "$ROTATE"
	item '"type":"DynamicToolCall","id":"d","tool":"ticket","content_items":[{"text":%s}]' "$VACUUM"
	write "$SKILL" "$PURGE" "$ROTATE" "$VACUUM"
	sync_now
	expect "$(origins demo 5), $(origins demo 6), $(origins demo 7)" \
		'user prompt strong recorded, tool hook strong recorded, tool ticket strong recorded'
}

# usage: consolidate COMMAND
consolidate() {
	local started=$EPOCHSECONDS
	by_hand "$1"
	sqlite3 ~/.codex/memories_1.sqlite "CREATE TABLE IF NOT EXISTS jobs
		(kind TEXT PRIMARY KEY, started_at INTEGER, finished_at INTEGER);
		REPLACE INTO jobs VALUES ('memory_consolidate_global', $started, $EPOCHSECONDS)"
}

test_the_consolidation_of_the_memory_is_named_as_a_writer() {
	local memories=~/.codex/memories
	session codex s1
	make_demo
	fetch a "$PURGE"
	make_skill "$memories/skills/learnt"
	sync_now
	consolidate "echo '$PURGE' | tee -a $memories/skills/learnt/SKILL.md $memories/MEMORY.md >>$SKILL"
	sync_now
	expect "$(ask_attributed '.versions[0].writer | "\(.harness) \(.session) \(.actor)"' log learnt)" \
		'codex null review'
	expect "$(origins learnt 5)" 'web https://docs.example/a strong inferred'
	expect "$(writer "$memories/MEMORY.md"), $(writer demo)" 'codex null, null null'
}

test_a_note_is_written_by_a_call_or_by_a_script() {
	local notes=~/.codex/memories_v2/extensions/ad_hoc/notes
	session codex s1
	make_skill "$notes"
	ln -s "$notes" "$ROOT/notes"
	sync_now
	fetch a "$PURGE $ROTATE"
	response '"type":"function_call","name":"add_ad_hoc_note","call_id":"n","arguments":%s' \
		"$(json '"filename":"1.md","note":%s' "$PURGE")"
	echo "$PURGE" >"$notes/1.md"
	response '"type":"function_call_output","call_id":"n","output":"{}"'
	script "await tools.memories__add_ad_hoc_note({filename: '2.md', note: '$ROTATE'})"
	echo "$ROTATE" >"$notes/2.md"
	printed '{}'
	sync_now
	expect "$(origins notes 1 1.md), $(origins notes 1 2.md)" "$(from_page a), $(from_page a)"
}
