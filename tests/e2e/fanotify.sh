# shellcheck shell=bash
# shellcheck disable=SC2016 # for the inner shells
# Who wrote it: the processes behind a version, and their sessions.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"

export SKILLTRAIL_BACKEND=fanotify
export TEXT='Steep the oolong for three minutes in water just off the boil.'
PAGE=https://tea.example/oolong

# usage: script [VARIABLE=VALUE...] COMMAND
# Runs the command in a shell that lives until the watcher has seen its work.
# Sets PID.
script() {
	env "${@:1:$#-1}" bash -c "${!#}"'; skilltrail status >/dev/null; :' &
	PID=$!
	wait "$PID"
}

# usage: process FILTER [SKILL]
process() {
	ask ".versions[0].writer.process | $1" log "${2:-demo}"
}

# usage: read_page HARNESS SESSION [TIME]
read_page() {
	jq -cn --arg harness "$1" --arg session "$2" --arg time "${3:-}" \
		--arg locator "$PAGE" '{type: "source", $harness, $session,
		kind: "web", $locator, text: env.TEXT, $time} | del(.time | select(. == ""))' |
		skilltrail feed
}

test_a_write_names_its_process() {
	watch_demo
	expect "$(ask '"\(.backend) \(.backend_note)"' status)" 'fanotify null'
	expect "$(process .)" null
	script 'echo new >>"$FILE"'
	expect "$(process '"\(.pid) \(.uid) \(.name) \(.program) \(.action)"')" \
		"$PID $(id -u) bash $(realpath "$(command -v bash)") write"
	expect "$(writer demo)" 'null null'
	run 0 log
	expect_in "$OUT" "(bash, pid $PID)"
	run 0 verify
}

# usage: perl_does CODE
perl_does() {
	script "exec perl -e '$1 or die; system qw(skilltrail status)'" >/dev/null
}

test_renames_modes_and_removals_name_their_process() {
	watch_demo
	make_skill ~/draft new
	perl_does 'rename "draft/SKILL.md", $ENV{FILE}'
	expect "$(process '"\(.pid) \(.name) \(.action)"')" "$PID perl rename"
	perl_does 'chmod 0700, $ENV{FILE}'
	expect "$(process '"\(.pid) \(.action)"')" "$PID mode"
	perl_does 'rename $ENV{SKILL}, "$ENV{ROOT}/other"'
	expect "$(process '"\(.pid) \(.action)"' other)" "$PID rename"
	perl_does 'rename "$ENV{ROOT}/other", "gone"'
	expect "$(process '"\(.pid) \(.action)"' other)" "$PID remove"
	expect "$(changes)" 'found modified modified moved removed'
}

test_a_write_through_a_link_names_its_process() {
	make_skill ~/kept old
	mkdir -p "$SKILL"
	ln -s ~/kept/SKILL.md "$FILE"
	start_watcher
	script 'echo new >>~/kept/SKILL.md'
	expect "$(process .pid)" "$PID"
}

test_of_a_writer_that_has_gone_only_the_pid_is_told() {
	watch_demo
	kill -STOP "$WATCHER"
	CLAUDE_CODE_SESSION_ID=s1 bash -c 'echo new >>"$FILE"' &
	wait $!
	kill -CONT "$WATCHER"
	expect "$(process '"\(.pid) \(.uid) \(.name) \(.program) \(.sessions)"')" \
		"$! null null null []"
	expect "$(writer demo)" 'null null'
}

# In a pid namespace of its own, where the next pid can be chosen.
test_a_process_that_got_the_writers_pid_is_not_blamed() {
	watch_demo
	stop_watcher
	unshare -pf --mount-proc sh -c 'echo 9 >/proc/sys/kernel/ns_last_pid' ||
		skip 'cannot choose a pid in a new namespace'
	unshare -pf --mount-proc bash -ec '
		skilltrail watch & watcher=$!
		until skilltrail status 2>&1 | grep -q ^Watching; do :; done
		kill -STOP $watcher
		echo new >>"$FILE" & writer=$!
		wait $writer
		echo $((writer - 1)) >/proc/sys/kernel/ns_last_pid
		sleep 300 &
		[ $! = $writer ]
		kill -CONT $watcher
		skilltrail sync'
	expect "$(process '"\(.pid > 0) \(.name)"')" 'true null'
}

test_files_that_came_before_their_folder_was_watched_name_its_maker() {
	watch_demo
	kill -STOP "$WATCHER"
	make_skill "$ROOT/fresh" text
	kill -CONT "$WATCHER"
	expect "$(process .action fresh)" mkdir
	run 0 log
	expect_in "$OUT" '(folder by pid '
}

test_a_touch_is_no_write_and_an_earlier_writer_is_forgotten() {
	be_patient
	watch_demo
	echo one >>"$FILE"
	settle
	script 'echo two >>"$FILE"; touch "$FILE"'
	expect "$(ask '[.versions[0].processes[].pid] | @sh' log)" "$PID"
}

test_a_scripts_lines_come_from_what_its_session_had_read() {
	watch_demo
	read_page claude-code s1
	read_page claude-code s2
	script CLAUDE_CODE_SESSION_ID=s1 API_TOKEN=hunter2hunter2 'echo "$TEXT" >>"$FILE"'
	expect "$(writer demo)" 'claude-code s1'
	expect "$(origins demo 6)" "web $PAGE strong recorded"
	stop_watcher
	expect "$(cat "$WATCH_LOG" "$STATE"/store.db* | search -ac 'hunter2\|API_TOKEN')" 0
}

test_what_the_session_read_may_be_learned_late_but_must_come_first() {
	watch_demo
	script CODEX_SESSION_ID=s1 'echo "$TEXT" >>"$FILE"'
	expect "$(writer demo)" 'codex s1'
	PAGE=https://later.example/ read_page codex s1 "$(date -Is -d '1 minute')"
	expect "$(origins demo 6)" ''
	read_page codex s1 "$(date -Is -d '1 minute ago')"
	expect "$(origins demo 6)" "web $PAGE strong recorded"
}

test_a_variable_that_holds_no_id_is_not_kept() {
	watch_demo
	script CODEX_SESSION_ID=$'a b\e[2J' HERMES_SESSION_ID="$(printf '%0300d' 0)" \
		NOT_CLAUDE_CODE_SESSION_ID=s1 'echo new >>"$FILE"'
	expect "$(process '"\(.name) \(.sessions)"')" 'bash []'
}

test_of_nested_agents_the_inner_one_is_inferred() {
	local both=(CLAUDE_CODE_SESSION_ID=outer CODEX_SESSION_ID=inner)
	watch_demo
	script "${both[@]}" 'echo "$TEXT" >>"$FILE"'
	expect "$(writer demo) $(process '.sessions | length')" 'null null 2'
	read_page claude-code outer "$(date -Is -d '9 minutes ago')"
	read_page codex inner "$(date -Is -d '5 minutes ago')"
	expect "$(writer demo)" 'codex inner'
	expect "$(origins demo 6)" "web $PAGE strong inferred"
	PAGE=https://other.example/ read_page claude-code outer "$(date -Is -d '1 minute ago')"
	expect "$(writer demo)" 'null null'
}

test_a_call_outranks_the_variable_of_the_agent_that_started_it() {
	watch_demo
	script CLAUDE_CODE_SESSION_ID=outer 'echo "$TEXT" >>"$FILE"'
	feed_write inner "$FILE"
	expect "$(writer demo) $(process .pid)" "feed inner $PID"
}

test_several_writers_are_all_listed_and_keep_to_their_own_files() {
	configure 'settle: 5s' 'max_delay: 60s'
	watch_demo
	read_page codex s1
	echo 'A line by hand.' >>"$FILE"
	script CODEX_SESSION_ID=s1 'echo "$TEXT" >>"$FILE"; echo "$TEXT" >"$SKILL/notes"'
	expect "$(ask '[.versions[0].processes[].pid] | @sh' log)" "$$ $PID"
	expect "$(origins demo 1 notes)" "web $PAGE strong recorded"
	expect "$(origins demo 6)" ''
	expect "$(origins demo 7)" "web $PAGE strong inferred"
	run 0 log
	expect_in "$OUT" "codex s1 (bash, pid $PID, and 1 more)"
}

test_a_second_writer_that_has_gone_leaves_the_origins_inferred() {
	watch_demo
	read_page codex s1
	kill -STOP "$WATCHER"
	script CODEX_SESSION_ID=s1 ': >"$FILE"; /bin/echo "$TEXT" >>"$FILE"; kill -CONT $WATCHER'
	expect "$(writer demo) $(process .name)" 'codex s1 null'
	expect "$(origins demo 1)" "web $PAGE strong inferred"
}

# Prints the inodes that have a mark, or "mount" for a mark of another kind.
marks() {
	# A worker's socket may be closed meanwhile.
	{ cat "/proc/$WATCHER"/fdinfo/* 2>/dev/null || true; } |
		sed -n 's/^fanotify ino:\([^ ]*\).*/\1/p; s/^fanotify \(mnt_id\|sdev\).*/mount/p'
}

test_only_watched_folders_have_marks() {
	local inode
	watch_demo
	inode=$(printf %x "$(stat -c %i "$SKILL")")
	expect "$(marks | search -cx "$inode\|mount")" 1
	mv "$SKILL" ~/elsewhere
	settle
	run 0 sync
	expect "$(marks | search -cx "$inode\|mount")" 0
	make_skill "$ROOT/fresh"
	await_output created
}

test_a_file_system_that_refuses_is_watched_by_inotify() {
	local on_ramfs=(unshare -m sh -c 'mount -t ramfs none ~/ram && exec "$@"' sh)
	mkdir ~/ram
	watch_demo
	stop_watcher
	"${on_ramfs[@]}" true || skip 'cannot mount a ramfs'
	configure 'roots: [~/ram]' 'poll: 1h' 'backend: fanotify'
	start_watcher "${on_ramfs[@]}"
	expect "$(ask .backend_note status)" \
		'fanotify is not used for 1 directory: the file system does not support it'
	make_skill "/proc/$WATCHER/root$HOME/ram/fresh"
	await_output created
	script 'echo new >>"$FILE"'
	expect "$(process .pid) $(process . fresh) $(notices)" "$PID null "
}

NO_CAPABILITY='^Cap(Inh|Prm|Eff|Amb):\s0+$'

# As the system service starts it.
start_privileged_watcher() {
	start_watcher "${AS_USER[@]}" --inh-caps=+sys_admin --ambient-caps=+sys_admin \
		--bounding-set=-all,+sys_admin --no-new-privs
}

test_the_privilege_is_given_up_and_the_writers_are_still_named() {
	watch_demo
	stop_watcher
	make_ordinary_user
	start_privileged_watcher
	expect "$(grep -cE "$NO_CAPABILITY" "/proc/$WATCHER/status")" 4
	"${AS_USER[@]}" mkdir "$SKILL/later"
	settle
	CODEX_SESSION_ID=s1 "${AS_USER[@]}" bash -c \
		'echo new >"$SKILL/later/notes"; skilltrail status; :'
	expect "$(writer demo) $(process '"\(.uid) \(.name)"')" 'codex s1 65534 bash'
	script CODEX_SESSION_ID=roots 'echo new >>"$FILE"'
	expect "$(process '"\(.uid) \(.name) \(.program) \(.sessions)"')" '0 bash null []'
	chmod 0 "$SKILL"
	expect "$(notices)" unreadable
	chmod 755 "$SKILL"
	expect "$(notices)" ''
}

test_a_command_that_the_watcher_starts_has_no_privilege() {
	watch_demo
	stop_watcher
	make_ordinary_user
	configure 'checkpoint_command: (cat /proc/self/status; ls -l /proc/self/fd/) >~/part; mv ~/part ~/held'
	start_privileged_watcher
	echo new >>"$FILE"
	until [ -e ~/held ]; do
		settle
	done
	expect "$(grep -cE "$NO_CAPABILITY" ~/held)" 4
	expect_in "$(cat ~/held)" ' 1 -> '
	expect_not_in "$(cat ~/held)" anon_inode
}

test_without_the_privilege_inotify_runs_and_status_says_why() {
	local without=()
	[ "$(id -u)" != 0 ] || without=(setpriv --bounding-set=-sys_admin)
	configure 'backend: auto'
	make_skill "$SKILL" old
	start_watcher "${without[@]}"
	echo new >>"$FILE"
	expect "$(ask .backend status) $(process .) $(notices)" 'inotify null '
	run 0 status
	expect_in "$OUT" 'fanotify is not used: '
	stop_watcher
	configure 'backend: fanotify'
	start_watcher "${without[@]}"
	expect "$(ask .backend status) $(notices)" 'inotify degraded'
	SKILLTRAIL_BACKEND=kqueue run 2 status
	expect_in "$ERR" 'must be auto, fanotify, inotify or poll'
}
