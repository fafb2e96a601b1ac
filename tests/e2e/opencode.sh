# shellcheck shell=bash
# OpenCode's database.
# shellcheck source=tests/database.sh
. "$TOP/tests/database.sh"

# usage: open_database [FILE]
# The recorded session lies ready in $TMPDIR/whole.db, and the file has its
# sessions and messages.
open_database() {
	HARNESS=opencode DB=$TMPDIR/whole.db
	LANTERN=$PROJECT/.opencode/skills/lantern-care/SKILL.md
	sed "s|/home/dev/project|$PROJECT|g; s|/home/dev|$HOME|g" \
		"$FIXTURES/opencode/lantern.sql" | db
	SESSION=$(db 'SELECT id FROM session')
	DB=${1:-$HOME/.local/share/opencode/opencode.db}
	mkdir -p "${DB%/*}" "$PROJECT"
	cp "$TMPDIR/whole.db" "$DB"
	db 'DELETE FROM event; DELETE FROM part; PRAGMA journal_mode = WAL' >/dev/null
	make_skill ~/.config/opencode/skills/house-style '# House style' "$SIGN_OFF"
}

# usage: copy TABLE CONDITION
copy() {
	db "ATTACH '$TMPDIR/whole.db' AS whole;
		INSERT OR IGNORE INTO $1 SELECT * FROM whole.$1 WHERE $2 ORDER BY rowid"
}

# usage: write_lantern VERSION
write_lantern() {
	mkdir -p "${LANTERN%/*}"
	cat "$FIXTURES/lantern/v$1.md" >"$LANTERN"
}

# usage: put_part TIME FORMAT [TEXT...]
# Adds an event for the part $CALL of the first message.
put_part() {
	local part
	part=$(json '"id":%s,"messageID":%s,'"$2" "$CALL" \
		"$(db 'SELECT min(id) FROM message')" "${@:3}")
	db "INSERT INTO event VALUES (hex(randomblob(8)), '$SESSION', random(),
		'message.part.updated.1', $(literal "{\"part\":$part,\"time\":$1}"))"
}

# usage: text TEXT [FIELDS]
text() {
	CALL=part$((++CALLS))
	put_part "$(now_ms)" '"type":"text","text":%s'"${2:+,$2}" "$1"
}

# usage: tool NAME INPUT COMMAND STATE
# The call runs the command, and its part then gains the state's fields.
tool() {
	local start head
	CALL=part$((++CALLS)) start=$(now_ms)
	head='"type":"tool","tool":"'$1'","state":{"input":'$2
	head=${head//\\/\\\\} && head=${head//%/%%}
	put_part "$start" "$head"',"status":"running","time":{"start":'"$start}}"
	carry_out "$3"
	put_part "$start" "$head,${4//\\/\\\\}"',"time":{"start":'"$start,\"end\":$(now_ms)}}"
	next_tick
}

DONE='"status":"completed","output":"Done."'

# usage: add LINE...
add() {
	local line
	for line; do
		tool edit "$(json '"filePath":%s,"newString":%s' "$SKILL" "$line")" \
			"echo '$line' >>$SKILL" "$DONE"
	done
	sync_now
}

test_every_line_gets_its_origin_while_watching() {
	open_database
	start_watcher
	copy event 'rowid <= 54' && write_lantern 1 && copy event 'rowid <= 55'
	settle
	next_tick
	copy event 'rowid <= 66' && write_lantern 2 && copy event true
	expect_lantern 2
}

test_history_is_read_on_first_run() {
	open_database
	copy event true && copy part true && write_lantern 2
	sync_now
	expect_lantern 1
	expect "$(ask '.readers[0].records' status)" "$(db 'SELECT count(*) FROM event')"
}

test_a_database_from_before_the_event_table() {
	open_database
	db 'DROP TABLE event'
	copy part true && write_lantern 2
	sync_now
	expect_lantern 1
}

test_a_part_that_is_changed_in_place_is_waited_for() {
	local fetch="data ->> 'tool' = 'webfetch'"
	open_database
	copy part "rowid <= (SELECT rowid FROM whole.part WHERE $fetch)"
	db "UPDATE part SET time_updated = $(now_ms), data = json_set(data,
		'\$.state.status', 'running', '\$.state.output', '') WHERE $fetch"
	db "DELETE FROM part WHERE data ->> 'tool' = 'bash'"
	sync_now
	db "UPDATE part SET data = $(literal "$(DB=$TMPDIR/whole.db db "SELECT data FROM part WHERE $fetch")")
		WHERE $fetch"
	copy part "data ->> 'tool' IS NOT 'bash'" && write_lantern 2
	sync_now
	expect_lantern 1
}

test_sessions_from_before_an_upgrade_are_read_too() {
	open_database
	copy part true && write_lantern 2
	db "UPDATE part SET time_created = time_created - 86400000"
	make_skill "$ROOT/demo"
	text "$PURGE"
	add "$PURGE"
	expect_lantern 1
	expect_recorded demo '5 user prompt'
}

test_attached_files_and_skills_are_not_the_users() {
	open_database
	make_demo
	text $'<path>/a.txt</path>\n<type>file</type>\n<content>\n1: '"$PURGE"$'\n</content>' '"synthetic":true'
	text "$SIGN_OFF"$'\n\nBase directory for this skill: '"$HOME/.config/opencode/skills/house-style"$'\nRelative paths.\n\n'"$ROTATE"
	text "$VACUUM" '"synthetic":true'
	add "$PURGE" "$SIGN_OFF" "$ROTATE" "$VACUUM"
	expect_recorded demo '5 file /a.txt' '6 skill house-style@1' '7 user prompt'
}

# Starts a subagent of the current session, and makes that the current one.
enter_child() {
	db "INSERT INTO session (id, project_id, parent_id, slug, directory, title, version,
		time_created, time_updated) VALUES ('child', '', '$SESSION', '', '$PROJECT', '', '', 0, 0)"
	SESSION=child
}

test_a_subagent_is_its_parent_and_its_prompt_is_not_typed() {
	local parent
	open_database
	make_demo
	parent=$SESSION
	enter_child
	text "$PURGE"
	tool webfetch '{"url":"https://docs.example/a"}' true '"status":"completed","output":"'"$ROTATE\""
	add "$PURGE" "$ROTATE"
	expect "$(writer demo)" "opencode $parent"
	expect_recorded demo '6 web https://docs.example/a'
}

test_an_answer_and_a_summary_lead_to_what_was_read() {
	local parent
	open_database
	make_demo
	parent=$SESSION
	enter_child
	tool webfetch '{"url":"https://docs.example/a"}' true '"status":"completed","output":"'"$ROTATE\""
	SESSION=$parent
	tool task '{}' true '"status":"completed","metadata":{"sessionId":"child"},"output":"'"$ROTATE\""
	tool webfetch '{"url":"https://docs.example/b"}' true '"status":"completed","output":"'"$PURGE\""
	db "UPDATE message SET data = '{\"role\":\"assistant\",\"summary\":true}'"
	text "So far: $PURGE"
	add "$ROTATE" "$PURGE"
	expect "$(ask_attributed '.lines[].origins[] | "\(.locator) \(.through.locator)"' blame demo)" \
		$'https://docs.example/a subagent\nhttps://docs.example/b summary'
}

test_patches_and_commands_write_and_a_refused_call_does_not() {
	open_database
	make_demo
	text "$PURGE"
	tool apply_patch "$(json '"patchText":%s' "*** Update File: $SKILL"$'\n'"+$PURGE")" \
		"echo '$PURGE' >>$SKILL" "$DONE"
	sync_now
	page a "$ROTATE"
	tool bash "$(json '"command":"curl https://docs.example/a >>SKILL.md","workdir":%s' "$ROOT/demo")" \
		"curl https://docs.example/a >>$SKILL" "$DONE"
	sync_now
	expect_recorded demo '5 user prompt' '6 web https://docs.example/a'
	tool edit "$(json '"filePath":%s,"newString":%s' "$SKILL" "$VACUUM")" \
		"echo '$VACUUM' >>$SKILL" '"status":"error","error":"The user rejected permission."'
	sync_now
	expect "$(writer demo)" 'null null'
}

test_a_fork_did_not_make_the_calls_that_it_copies() {
	open_database
	make_demo
	db "UPDATE session SET time_created = $(now_ms) + 60000"
	add "$PURGE"
	expect "$(writer demo)" 'null null'
}

test_a_fork_knows_what_filled_the_scratch_files_that_it_inherits() {
	open_database
	make_demo
	page a "$PURGE"
	tool bash '{"command":"curl -o notes.txt https://docs.example/a"}' \
		'curl -o notes.txt https://docs.example/a' "$DONE"
	db "UPDATE session SET time_created = $(now_ms)"
	tool bash "$(json '"command":%s' "cat notes.txt >>$SKILL")" "cat notes.txt >>$SKILL" "$DONE"
	sync_now
	expect "$(origins demo 5)" "$(from_page a)"
}

test_its_variables_move_its_files() {
	local file
	export XDG_DATA_HOME=~/data OPENCODE_DB='../my?#%41.sqlite' OPENCODE_CONFIG_DIR=~/conf
	SKILL=~/conf/skills/demo/SKILL.md
	make_skill "${SKILL%/*}"
	for file in ~/data/opencode/opencode-dev.db ~/data/'my?#%41.sqlite'; do
		rm -f "$TMPDIR/whole.db"
		open_database "$file"
		sync_now
		next_tick
		add "$PURGE"
		expect "$(writer demo)" "opencode $SESSION"
	done
}

test_events_of_a_newer_version_make_the_reader_blind() {
	open_database
	copy event true
	db "UPDATE event SET type = replace(type, '.1', '.2')"
	sync_now
	expect "$(ask '.readers[0] | "\(.harness) \(.blind) \(.unknown == .records)"' status)" \
		'opencode true true'
}
