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
