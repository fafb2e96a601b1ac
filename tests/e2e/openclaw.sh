# shellcheck shell=bash
# OpenClaw's databases. lantern.sh has a session in an older version's file.
# shellcheck source=tests/database.sh
. "$TOP/tests/database.sh"

OPENCLAW=~/.openclaw
WORKSHOP=$OPENCLAW/agents/main/agent/workshop-skills
OWNER='"__openclaw":{"senderIsOwner":true}'

# usage: open_session ID [COLUMN TEXT]...
# The session's entries gather in $TRANSCRIPT, until they are stored.
open_session() {
	HARNESS=openclaw SESSION=$1 TRANSCRIPT=$TMPDIR/$1.jsonl
	DB=$OPENCLAW/agents/${AGENT:-main}/agent/openclaw-agent.sqlite
	mkdir -p "${DB%/*}" "$PROJECT"
	[ -e "$DB" ] || db 'PRAGMA journal_mode = WAL' ".read '$FIXTURES/openclaw/schema.sql'" >/dev/null
	db "INSERT INTO session_windows (session_id, session_key, created_at)
		VALUES ('$1', 'key:$1', $(now_ms))"
	for (( ; $# > 1; )); do
		db "UPDATE session_windows SET $2 = '$3' WHERE session_id = '$SESSION'"
		shift 2
	done
	record '"type":"session","id":%s,"cwd":%s' "$SESSION" "$PROJECT"
}

# Moves the entries into the database, and compresses the longer ones.
store() {
	local line cells rows=() n=0
	while IFS= read -r line; do
		cells="$(literal "$line"), NULL"
		if ((${#line} > 300)); then
			((++n))
			printf %s "$line" | zstd -qf -o "$TMPDIR/frame$n"
			cells="NULL, readfile('$TMPDIR/frame$n')"
		fi
		rows+=("INSERT INTO transcript_events (event_json, event_zstd, created_at, session_id, seq)
			SELECT $cells, ${AT:-$(now_ms)}, '$SESSION', count(*)
			FROM transcript_events WHERE session_id = '$SESSION';")
	done <"$TRANSCRIPT"
	: >"$TRANSCRIPT"
	printf '%s\n' 'BEGIN;' "${rows[@]}" 'COMMIT;' | db
}

store_and_sync() {
	store
	sync_now
}

# usage: message FORMAT [TEXT...]
message() {
	record '"type":"message","message":{'"$1}" "${@:2}"
}

# usage: tell TEXT FIELDS
tell() {
	message '"role":"user","content":%s,'"$2" "$1"
}

# usage: tool NAME FORMAT [TEXT...]
# Every call has the same id, as with some providers.
tool() {
	TOOL=$1
	message '"role":"assistant","content":[{"type":"toolCall","id":"c","name":%s,"arguments":{'"$2}}]" \
		"$1" "${@:3}"
}

# usage: answer TEXT [DETAILS]
answer() {
	message '"role":"toolResult","toolCallId":"c","toolName":%s,"content":[{"text":%s}],"details":{'"${2:-}}" \
		"$TOOL" "$1"
	next_tick
}

# usage: add LINE...
add() {
	local line
	for line; do
		tool edit '"path":%s,"edits":[{"newText":%s}]' "$SKILL" "$line"
		echo "$line" >>"$SKILL"
		answer 'Successfully replaced 1 block(s).'
	done
	store_and_sync
}

# Prints "KIND LOCATOR" for each added line, or "-".
sources() {
	ask '[.lines[4:][] | .origins[0] | if . then "\(.kind) \(.locator)" else "-" end] |
		join(", ")' blame demo
}

# usage: begin_in_database FIXTURE
begin_in_database() {
	begin openclaw "$1"
	open_session "$SESSION"
	: >"$TRANSCRIPT"
}

store_and_settle() {
	store
	settle
}

test_a_session_in_any_agents_database_under_a_watcher() {
	start_watcher
	AGENT=helper begin_in_database lantern
	play now store_and_settle
	expect_lantern 2
	expect "$(db 'SELECT count(event_zstd) > 3 FROM transcript_events')" 1
}

test_a_session_before_the_first_sync() {
	begin_in_database lantern
	play now store
	sync_now
	expect_lantern 1
}

test_a_patch_and_an_applied_proposal_are_writes() {
	local oil='- Store spare lamp oil in the green tin on the lowest shelf.'
	begin_in_database followup
	sync_now
	sed -n '/"call_[56]"/p' "$FIXTURES/openclaw/followup.jsonl" >"$TMPDIR/proposal.jsonl"
	record '"type":"session","cwd":%s' "$PROJECT"
	tell "$oil $WICKS" "$OWNER"
	printf '%s\n' --- 'name: "lamp-oil"' 'description: "Where the lamp oil is kept."' --- '' '# Lamp oil' '' \
		"$oil" >"$TMPDIR/oil.md"
	FIXTURES=$TMPDIR replay proposal now store_and_sync '"custom".*"Applied' "$WORKSHOP/lamp-oil/SKILL.md" "$TMPDIR/oil.md"
	expect "$(writer lamp-oil) $(origins lamp-oil 8)" "openclaw $SESSION user prompt strong recorded"
	sed -n '/"call_4"/p' "$FIXTURES/openclaw/followup.jsonl" >"$TMPDIR/patch.jsonl"
	printf '%s\n' --- 'name: wicks' 'description: Where the wicks are.' --- "$WICKS" >"$TMPDIR/wicks.md"
	FIXTURES=$TMPDIR replay patch now store_and_sync toolResult "$PROJECT/skills/wicks/SKILL.md" "$TMPDIR/wicks.md"
	expect "$(writer wicks) $(origins wicks 5)" "openclaw $SESSION user prompt strong recorded"
}

test_a_proposal_that_a_person_applies_is_the_proposers() {
	open_session s1
	tool web_fetch '"url":"https://docs.example/a"'
	answer "$PURGE"
	tool skill_workshop '"action":"create","name":"demo","proposal_content":%s' "$PURGE"
	answer 'Created skill proposal.' '"status":"pending"'
	store_and_sync
	make_skill "$WORKSHOP/demo" "$PURGE"
	sync_now
	expect "$(writer demo) $(origins demo 5)" "openclaw s1 $(from_page a)"
}

test_only_the_owners_messages_are_the_users() {
	make_demo
	open_session s1 channel chat
	tell "$PURGE" '"__openclaw":{"senderIsOwner":false,"senderId":"42"}'
	tell "$ROTATE" '"provenance":{"kind":"inter_session"}'
	tell "$VACUUM" '"__openclaw":{"senderIsOwner":true,"senderId":"7"}'
	record '"type":"custom_message","customType":"hook","content":%s' "$LABEL"
	tell "Sender (untrusted metadata): x"$'\n'"$WICKS" '"timestamp":1'
	add "$PURGE" "$ROTATE" "$VACUUM" "$LABEL" "$WICKS"
	expect "$(sources)" 'tool message:chat:42, agent subagent, user prompt, -, tool message:chat'
}

test_a_subagent_has_its_parents_sources_and_its_task_is_none() {
	make_demo
	open_session s1
	tell "$PURGE" "$OWNER"
	store
	open_session s2 spawned_by key:s1
	tell "$PURGE $ROTATE" "$OWNER"
	add "$PURGE" "$ROTATE"
	expect "$(writer demo) $(sources)" 'openclaw s2 user prompt, -'
}

test_sessions_whose_rows_are_mixed_stay_apart() {
	make_demo
	open_session s1
	tool exec '"command":"curl https://docs.example/a"'
	store
	next_tick
	open_session s2
	tool read '"path":"notes.txt"'
	answer "$ROTATE"
	store
	SESSION=s1 TOOL=exec
	answer "$PURGE" '"status":"completed"'
	add "$PURGE"
	expect "$(origins demo 5)" "$(from_page a)"
}

test_wrapped_and_nested_fetches_name_their_page() {
	local page
	make_demo
	open_session s1
	page=$(json '"text":%s,"spill":{"path":"/tmp/page.log"}' "$(printf '%s\n' "SECURITY NOTICE: $LABEL" \
		'<<<EXTERNAL_UNTRUSTED_CONTENT id="1">>>' 'Source: Web Fetch' --- "$PURGE" \
		'<<<END_EXTERNAL_UNTRUSTED_CONTENT id="1">>>')")
	tool tool_call '"id":"openclaw:core:web_fetch","args":{"url":"https://docs.example/a"}'
	answer "$(json '"result":{"content":[{"text":%s}]}' "$page")"
	tool read '"path":"/tmp/page.log"'
	answer "$ROTATE"
	tool exec '"code":"await tools.web_fetch(page)"'
	message '"role":"custom","customType":"openclaw.nested-tool.v1","details":{"parentToolCallId":"c",'`
		`'"toolCallId":"c:1","toolName":"web_fetch","input":{"url":"https://docs.example/b"},'`
		`'"result":{"content":[{"text":%s}]}}' "$VACUUM"
	answer Done.
	add "$PURGE" "$ROTATE" "$VACUUM" "$LABEL"
	expect "$(sources)" "$(printf 'web https://docs.example/%s, ' a a b)-"
}

test_a_damaged_or_huge_frame_is_passed_over() {
	make_demo
	open_session s1
	store
	head -c 70M /dev/zero | zstd -q -o "$TMPDIR/huge"
	db "INSERT INTO transcript_events (session_id, seq, created_at, event_zstd) VALUES
		('s1', 1, $(now_ms), x'28b52ffd0000'), ('s1', 2, $(now_ms), readfile('$TMPDIR/huge'))"
	tell "$PURGE" "$OWNER"
	add "$PURGE"
	expect "$(sources) $(ask '.readers[].unknown' status)" 'user prompt 1'
	expect "$(ask '.recent_gaps[].cause' status)" long-line
}

test_a_session_that_was_reset_is_still_read() {
	begin openclaw lantern
	play now true
	mv "$TRANSCRIPT" "$TRANSCRIPT.reset.2026-12-25T09-00-00.000Z"
	sync_now
	expect_lantern 1
}

# The background review.

# usage: audit ACTION SESSION [TOOL]
# Notes a row of the run $RUN, for flush_audit.
audit() {
	local status=succeeded
	[[ $1 != *.started ]] || status=started
	echo "INSERT INTO audit_events VALUES (NULL, hex(randomblob(8)), ${AT:-$(now_ms)}, '$1', '$status',
		'main', '$2', '${RUN:-skill-workshop-review:1}', 'call$CALLS', '${3:-}');" >>"$TMPDIR/audit"
}

flush_audit() {
	local DB=$OPENCLAW/state/openclaw.sqlite
	mkdir -p "${DB%/*}"
	[ -e "$DB" ] || db 'PRAGMA journal_mode = WAL' ".read '$FIXTURES/openclaw/audit.sql'" >/dev/null
	db <"$TMPDIR/audit"
	: >"$TMPDIR/audit"
}

# usage: review_runs TOOL COMMAND
review_runs() {
	((++CALLS))
	next_tick
	audit tool.action.started internal-session-effects-1 "$1"
	eval "$2"
	audit tool.action.finished internal-session-effects-1 "$1"
	next_tick
}

# The session s1 reads a page, and its review writes that into a skill.
review() {
	open_session s1
	tool exec '"command":"curl https://docs.example/a"'
	answer "$PURGE"
	review_runs write "make_skill $WORKSHOP/demo '$PURGE'"
	audit agent.run.finished s1
}

# usage: actor SKILL
actor() {
	ask_attributed '.versions[0].writer | "\(.harness) \(.actor) \(.session)"' log "$1"
}

expect_review() {
	expect "$(actor demo), $(origins demo 5)" "openclaw review s1, $(from_page a)"
}

test_a_review_is_named_under_a_watcher() {
	start_watcher
	review
	store_and_settle
	expect "$(writer demo)" 'null null'
	flush_audit
	expect_review
	run 0 log demo
	expect_in "$OUT" 'openclaw review s1'
	expect "$(ask '[.readers[] | .unknown, .unreadable] | add' status)" 0
}

test_a_review_is_named_on_the_first_run() {
	review
	store
	flush_audit
	sync_now
	expect_review
	run 0 verify
}

test_a_profile_that_appears_has_sessions_and_reviews() {
	start_watcher
	OPENCLAW=~/.openclaw-work WORKSHOP=~/.openclaw-work/agents/main/agent/workshop-skills
	review
	flush_audit
	store_and_sync
	expect_review
}

test_looking_for_profiles_watches_no_file_in_the_home() {
	local watch
	configure 'backend: inotify'
	mkdir -p ~/.openclaw-work/agents
	start_watcher
	sync_now
	watch=$({ cat "/proc/$WATCHER"/fdinfo/* 2>/dev/null || true; } |
		grep " ino:$(printf %x "$(stat -c %i ~)") ")
	watch=${watch#* mask:}
	# IN_MODIFY and IN_CLOSE_WRITE
	expect "$((0x${watch%% *} & 0xa))" 0
}

test_a_review_is_named_if_its_rows_are_read_first() {
	configure 'settle: 1s'
	start_watcher
	review
	flush_audit
	store_and_sync
	expect_review
}

test_a_review_gets_sources_that_are_read_after_it() {
	sync_now
	review
	review_runs apply_patch "make_skill $WORKSHOP/one '$PURGE One.'; make_skill $WORKSHOP/two '$PURGE Two.'"
	flush_audit
	sync_now
	expect "$(actor one)" 'openclaw review s1'
	store_and_sync
	expect_review
	expect_in "$(origins one 5)" "$(from_page a)"
	expect_in "$(origins two 5)" "$(from_page a)"
}

test_a_call_waits_for_the_end_of_its_review() {
	sync_now
	review_runs write "make_skill $WORKSHOP/demo '$PURGE'"
	flush_audit
	sync_now
	audit agent.run.finished s1
	flush_audit
	sync_now
	expect "$(actor demo)" 'openclaw review s1'
}

test_a_review_that_broke_off_has_no_session() {
	sync_now
	review_runs write "make_skill $WORKSHOP/demo '$PURGE'"
	RUN=skill-workshop-review:2 audit agent.run.started internal-session-effects-2
	flush_audit
	sync_now
	expect "$(actor demo)" 'openclaw review null'
}

test_a_review_does_not_take_a_persons_write() {
	local name
	sync_now
	make_skill "$WORKSHOP/before" "$ROTATE"
	review_runs read "make_skill $WORKSHOP/reading '$VACUUM'"
	review_runs exec "make_skill $WORKSHOP/running '$LABEL'"
	review_runs write "make_skill $WORKSHOP/demo '$PURGE'; make_skill $ROOT/elsewhere '$WICKS'"
	make_skill "$WORKSHOP/after" "$SIGN_OFF"
	RUN=ordinary review_runs write "make_skill $WORKSHOP/other Other."
	audit agent.run.finished s1
	flush_audit
	sync_now
	expect "$(actor demo)" 'openclaw review s1'
	for name in before reading running elsewhere after other; do
		expect "$name $(writer $name)" "$name null null"
	done
}

test_a_review_does_not_take_another_sessions_write() {
	sync_now
	session claude-code c1
	page a "$PURGE"
	mkdir -p "$WORKSHOP/piped"
	review_runs write "write $WORKSHOP/demo/SKILL.md '$ROTATE'
		shell 'curl https://docs.example/a >$WORKSHOP/piped/SKILL.md'"
	audit agent.run.finished s1
	flush_audit
	sync_now
	expect "$(actor "$WORKSHOP/demo"), $(actor piped)" 'claude-code null c1, claude-code null c1'
}

test_an_old_review_does_not_take_a_write_that_comes_with_its_rows() {
	sync_now
	AT=$(($(now_ms) - 3600000)) review_runs write true
	AT=$(($(now_ms) - 3599000)) audit agent.run.finished s1
	make_skill "$WORKSHOP/demo" "$PURGE"
	flush_audit
	sync_now
	expect "$(writer demo)" 'null null'
}

test_a_reviews_edit_may_hide_an_earlier_one() {
	review
	store
	review_runs edit "echo '$ROTATE' >>$WORKSHOP/demo/SKILL.md"
	audit agent.run.finished s1
	flush_audit
	sync_now
	expect "$(actor demo), $(origins demo 5)" 'openclaw review s1, web https://docs.example/a strong inferred'
}

test_a_reviews_command_may_remove_a_skill() {
	make_skill "$WORKSHOP/demo" "$PURGE"
	sync_now
	review_runs exec "rm -r $WORKSHOP/demo"
	audit agent.run.finished s1
	flush_audit
	sync_now
	expect "$(changes demo), $(actor demo)" 'found removed, openclaw review s1'
}
