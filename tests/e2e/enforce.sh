# shellcheck shell=bash
# The watcher takes out what comes back after a revocation.

# shellcheck source=tests/change.sh
. "$TOP/tests/change.sh"
# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

SHIP=$ROOT/ship NOTES=~/.claude/CLAUDE.md

# Starts a watcher, and revokes a page that ship held. ~/ship is a copy. Sets ID.
revoked() {
	mkdir -p ~/.claude
	echo 'Be brief.' >"$NOTES"
	start_watcher
	feed_source a web "$PAGE" "$PURGE"
	written a ship "$TAG" "$PURGE"
	cp -r "$SHIP" ~/ship
	ID=$(ask .id revoke "$PAGE" --yes)
}

# A known project, ~/app, whose branch "bad" has the skill and "main" has not.
project() {
	git config --global user.name Dev
	git config --global user.email dev@example.test
	git init -q -b main ~/app
	cd ~/app || exit
	echo one >file
	git add . && git commit -qm one
	git switch -qc bad
	mkdir -p .agents/skills
	cp -r ~/ship .agents/skills
	echo bad >file
	git add . && git commit -qm bad
	git switch -q main
	run 0 sync
}

# Waits for a path to go. Unlike sync, this does not hurry the watcher.
await_gone() {
	while [ -e "$1" ]; do
		kill -0 "$WATCHER" || fail 'the watcher has ended'
		sleep 0.05
	done
}

# usage: expect_held PATH REASON
expect_held() {
	run 0 sync
	[ -e "$1" ]
	expect_in "$(ask '.refused[0].held' status)" "$2"
}

enforcements() {
	sql "SELECT count(*) FROM entry WHERE type = 'intent' AND body ->> 'by' = 'watcher'"
}

# usage: notice_in DIR
notice_in() {
	json '"cwd":%s,"source":"startup"' "$1" | skilltrail-hook codex |
		jq -rs '.[0].systemMessage // "nothing"'
}

# usage: pause_at_gate COMMAND...
# Runs a command that reads ~/gate, and returns once it waits there.
pause_at_gate() {
	mkfifo ~/gate
	"$@" &
	PAUSED=$!
	exec 7>~/gate
}

open_gate() {
	exec 7>&-
	wait "$PAUSED"
	rm ~/gate
}

test_a_skill_that_comes_back_goes_into_quarantine_on_the_record() {
	export ALSO_WITH='poll fanotify'
	revoked
	cp -r ~/ship "$ROOT"
	await_gone "$SHIP"
	run 0 sync
	expect "$(ask_verdict .state resolve ship)" quarantined
	expect "$(ask '.versions[0].writer | "\(.actor) \(.action)"' log ship)" 'watcher enforce'
	expect "$(ask '.quarantined[-1].by' attest "$ID")" watcher
	await_output 'skilltrail watcher operation-'
	run 0 verify
}

test_a_file_loses_the_lines_and_an_undo_brings_all_back() {
	revoked
	printf '%s\n' "$PURGE" 'Be kind.' >>"$NOTES"
	cp -r ~/ship "$ROOT"
	run 0 sync
	expect "$(cat "$NOTES")" $'Be brief.\nBe kind.'
	printf '%s\n' "- $PURGE" 'Be quick.' >>"$NOTES"
	cp -r ~/ship "$ROOT"
	echo more >"$SHIP/extra"
	run 0 sync
	[ ! -e "$SHIP" ]
	run 0 revoke --undo "$ID" --yes
	run 0 sync
	expect "$(cat "$NOTES")" "$(printf '%s\n' 'Be brief.' "$PURGE" 'Be kind.' "- $PURGE" 'Be quick.')"
	expect "$(cat "$SHIP/extra")" more
	cmp ~/ship/SKILL.md "$SHIP/SKILL.md"
}

test_only_a_watcher_enforces_and_it_catches_up() {
	revoked
	stop_watcher
	cp -r ~/ship "$ROOT"
	run 0 sync
	[ -e "$SHIP" ]
	start_watcher
	await_gone "$SHIP"
}

test_forensic_unresolved_and_waived_items_stay_until_the_waiver_ends() {
	start_watcher
	feed_source a web "$PAGE" "$PURGE"
	written a ship "$PURGE"
	make_skill "$ROOT/hidden" "$PURGE"
	run 0 revoke "$PAGE" --mode forensic --yes
	echo more >>"$SHIP/SKILL.md"
	run 0 sync
	run 0 revoke "$PAGE" --yes
	run 0 waive ship --expires 1h --reason needed --yes
	run 0 sync
	expect "$(enforcements)" 0
	run 0 waive ship --expires 2s --reason needed --yes
	await_gone "$SHIP"
	[ -e "$ROOT/hidden" ]
}

test_each_checkout_is_undone_until_the_budget_is_spent() {
	revoked
	project
	for _ in 1 2 3 4 5 6; do
		git switch -qf bad
		run 0 sync
		[ ! -e .agents/skills/ship ]
		git switch -qf main
	done
	git switch -qf bad
	run 0 sync
	# A slow machine may have outlasted the first pause.
	until [ -e .agents/skills/ship ]; do
		git checkout -q .
		run 0 sync
	done
	expect_in "$(ask '.refused[0].held' status)" 'keeps putting it back'
	run 1 resolve ship
	await_gone .agents/skills/ship
}

test_a_merge_that_has_stopped_is_waited_for() {
	revoked
	project
	echo two >file
	git commit -qam two
	git merge -q bad >/dev/null || true
	expect_held .agents/skills/ship "git's merge"
	expect_in "$(notice_in ~/app)" "git's merge"
	run 0 status
	expect_in "$OUT" "git's merge"
	git commit -qam merged
	await_gone .agents/skills/ship
}

# The child looks at paths that other processes name, and a dead mount hangs it.
test_a_child_that_hangs_is_replaced() {
	local child
	configure 'patience: 1s'
	revoked
	project
	git merge -q --no-ff --no-commit bad 2>/dev/null
	expect_held .agents/skills/ship "git's merge"
	for child in $(<"/proc/$WATCHER/task/$WATCHER/children"); do
		! grep -qs keep "/proc/$child/comm" || kill -STOP "$child"
	done
	git commit -qm merged
	await_gone .agents/skills/ship
}

test_a_bisection_is_waited_for_unless_it_was_left_behind() {
	revoked
	project
	git switch -q --detach bad
	git commit -q --allow-empty -m later
	git bisect start HEAD main >/dev/null
	touch -d '1 hour ago' .git/BISECT_LOG
	git checkout -q .
	expect_held .agents/skills/ship "git's bisect"
	expect "$(ask_verdict '.remaining[0].cause' attest "$ID")" held
	git checkout -q bad
	await_gone .agents/skills/ship
}

test_a_conflict_without_a_merge_is_waited_for() {
	revoked
	project
	echo two >file
	git commit -qam two
	git merge -q --squash bad >/dev/null || true
	expect_held .agents/skills/ship "git's conflicts"
	git add file
	await_gone .agents/skills/ship
}

test_a_script_that_updates_is_waited_for() {
	revoked
	echo "cp -r ~/ship $ROOT; cat ~/gate" >~/team-update.sh
	pause_at_gate sh ~/team-update.sh
	expect_held "$SHIP" 'the end of team-update.sh (process'
	open_gate
	await_gone "$SHIP"
}

test_a_subshell_of_the_script_that_started_the_watcher_is_no_installer() {
	revoked
	stop_watcher
	cat >~/setup.sh <<-EOF
		(cat ~/gate; :) &
		cp -r ~/ship $ROOT
		skilltrail watch >>$WATCH_LOG 2>&1 &
		echo \$! >~/pid
		wait
	EOF
	pause_at_gate bash ~/setup.sh
	until [ "$(ask .watching status)" = true ]; do sleep 0.05; done
	run 0 sync
	kill "$(cat ~/pid)"
	open_gate
	[ ! -e "$SHIP" ]
}

test_a_checkout_does_not_make_an_old_sentence_of_the_page_new() {
	git config --global user.name Dev
	git config --global user.email dev@example.test
	git init -q -b main ~/app
	cd ~/app || exit
	git commit -q --allow-empty -m empty
	git branch empty
	make_skill .agents/skills/old "$ROTATE"
	echo "$ROTATE" >AGENTS.md
	git add . && git commit -qm old
	start_watcher
	run 0 sync
	feed_source a web "$PAGE" "$ROTATE $PURGE"
	echo "$PURGE" >>AGENTS.md
	feed_write a "$PWD/AGENTS.md"
	git commit -qam bad
	run 0 revoke "$PAGE" --yes
	git switch -qf empty
	run 0 sync
	git switch -q main
	git worktree add -q --detach ~/other
	for dir in ~/app ~/other; do
		(cd "$dir" && run 0 sync)
		[ -e "$dir/.agents/skills/old/SKILL.md" ]
		expect "$(cat "$dir/AGENTS.md")" "$ROTATE"
	done
}

test_a_line_that_comes_back_wrapped_goes_whole() {
	local width

	revoked
	for width in 20 30 $((${#PURGE} - 2)); do
		make_skill "$ROOT/w$width" "$(fold -sw "$width" <<<"$PURGE")"
		fold -sw "$width" <<<"- $PURGE" >>"$NOTES"
		run 0 sync
		[ ! -e "$ROOT/w$width" ]
		expect "$(cat "$NOTES")" 'Be brief.'
	done
}

test_a_waiver_that_ends_without_a_watcher_is_a_cause() {
	revoked
	stop_watcher
	run 0 waive ship --expires 1s --reason needed --yes
	until [ "$(ask_verdict .state resolve ship)" = refused ]; do sleep 0.1; done
	expect "$(ask_verdict '.remaining[0].cause' attest "$ID")" expired
}

test_a_hook_of_git_is_waited_for_and_a_reader_is_not() {
	revoked
	project
	printf '#!/bin/sh\ncat ~/gate\n' >.git/hooks/post-checkout
	chmod +x .git/hooks/post-checkout
	pause_at_gate git worktree add -q ~/other bad
	(cd ~/other && expect_held .agents/skills/ship 'the end of git (process')
	open_gate
	await_gone ~/other/.agents/skills/ship
	rm .git/hooks/post-checkout
	pause_at_gate sh -c 'exec git cat-file --batch <~/gate'
	cp -r ~/ship "$ROOT"
	git checkout -q bad -- .agents
	run 0 sync
	[ ! -e .agents/skills/ship ]
	open_gate
}

test_a_stale_lock_or_a_stuck_installer_is_not_waited_for_long() {
	configure 'patience: 1s'
	revoked
	project
	git switch -q bad
	: >.git/index.lock
	await_gone .agents/skills/ship
	echo "cp -r ~/ship $ROOT; cat ~/gate" >~/install.sh
	pause_at_gate sh ~/install.sh
	await_gone "$SHIP"
	open_gate
}

test_an_installer_is_waited_for_unless_it_is_at_work_elsewhere() {
	revoked
	mkdir ~/bin ~/elsewhere
	printf '#!/bin/sh\ncat %s/gate\n' ~ | tee ~/bin/npm >~/bin/npx
	chmod +x ~/bin/*
	pause_at_gate ~/bin/npx -y skills add acme/pack
	cp -r ~/ship "$ROOT"
	expect_held "$SHIP" 'the end of npx (process'
	open_gate
	await_gone "$SHIP"
	pause_at_gate env HOME=~/elsewhere ~/bin/npx skills add acme/pack
	cp -r ~/ship "$ROOT"
	run 0 sync
	[ ! -e "$SHIP" ]
	open_gate
	pause_at_gate env -C ~/elsewhere ~/bin/npm install left-pad
	cp -r ~/ship "$ROOT"
	run 0 sync
	[ ! -e "$SHIP" ]
	open_gate
}

test_an_archive_that_is_being_unpacked_is_waited_for() {
	revoked
	pause_at_gate tar -xf ~/gate -C "$ROOT"
	cp -r ~/ship "$ROOT"
	expect_held "$SHIP" 'the end of tar (process'
	tar -cC ~ ship >&7
	open_gate
	await_gone "$SHIP"
}

test_a_file_that_is_open_for_writing_loses_no_byte() {
	configure 'max_delay: 200ms'
	revoked
	exec 7>>"$NOTES"
	echo "$PURGE" >&7
	expect_held "$NOTES" 'open for writing'
	echo 'Be kind.' >&7
	exec 7>&-
	run 0 sync
	expect "$(cat "$NOTES")" $'Be brief.\nBe kind.'
}

test_a_folder_that_cannot_be_moved_makes_no_operation() {
	skip_as_root
	revoked
	kill -STOP "$WATCHER"
	cp -r ~/ship "$ROOT"
	chmod a-w "$ROOT"
	kill -CONT "$WATCHER"
	expect_held "$SHIP" 'cannot take it out: cannot move'
	expect "$(enforcements)" 0
	chmod u+w "$ROOT"
	run 0 sync
	[ ! -e "$SHIP" ]
}

test_the_watcher_enforces_after_its_program_is_replaced() {
	install -D -t ~/bin "$(command -v skilltrail)"
	PATH=~/bin:$PATH revoked
	rm ~/bin/skilltrail
	cp -r ~/ship "$ROOT"
	await_gone "$SHIP"
}

test_a_large_skill_is_taken_out_after_its_deferred_search() {
	revoked
	make_skill ~/large "$PURGE"
	seq -f 'Step %.0f of the long list.' 20000 >~/large/steps.md
	mv ~/large "$ROOT"
	await_gone "$ROOT/large"
}

test_the_notice_tells_of_it_once_in_each_project_that_would_load_it() {
	revoked
	project
	mkdir ~/other
	expect "$(notice_in ~/other)" nothing
	git switch -q bad
	run 0 sync
	expect "$(notice_in ~/other)" nothing
	OUT=$(notice_in ~/app)
	expect_in "$OUT" "came back and was taken out: ~/app/.agents/skills/ship (revocation $ID)"
	expect_not_in "$OUT" removed
	expect "$(notice_in ~/app)" nothing
	cp -r ~/ship "$ROOT"
	run 0 sync
	expect_in "$(notice_in ~/other)" 'taken out: ~/.agents/skills/ship'
	expect_in "$(notice_in ~/app)" 'taken out: ~/.agents/skills/ship'
	expect "$(notice_in ~/other)" nothing
}

test_a_file_of_its_pack_that_is_open_for_writing_is_waited_for() {
	revoked
	mkdir "$ROOT/pack"
	exec 7>"$ROOT/pack/download"
	cp -r ~/ship "$ROOT/pack"
	expect_held "$ROOT/pack/ship" 'a file of its pack'
	exec 7>&-
	await_gone "$ROOT/pack/ship"
}

# strace holds the exchange of the two files back, and a writer comes meanwhile.
test_a_write_at_the_last_moment_is_not_lost() {
	need_strace
	revoked
	stop_watcher
	echo "$PURGE" >>"$NOTES"
	ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -o ~/calls -e trace=renameat2 \
		-e inject=renameat2:delay_enter=1s:when=1 \
		skilltrail revoke --again "$ID" --yes >/dev/null || true &
	until grep -qs renameat2 ~/calls; do sleep 0.02; done
	echo 'Be kind.' >>"$NOTES"
	wait $!
	start_watcher
	run 0 sync
	expect "$(cat "$NOTES")" $'Be brief.\nBe kind.'
}

test_an_operation_that_was_cut_short_is_finished_by_the_next_watcher() {
	need_strace
	revoked
	stop_watcher
	cp -r ~/ship "$ROOT"
	ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -fo ~/calls -e trace=renameat2 \
		-e inject=renameat2:delay_exit=600s skilltrail watch >>"$WATCH_LOG" 2>&1 &
	WATCHER=$!
	await_gone "$SHIP"
	kill -KILL "$(ask .pid status)"
	kill_watcher
	expect "$(ask .unfinished.action status)" enforce
	start_watcher
	until [ "$(ask .unfinished status)" = null ]; do :; done
	expect "$(ask_verdict .state resolve ship)" quarantined
	run 0 verify
}

test_two_state_folders_take_turns() {
	local other
	revoked
	XDG_STATE_HOME=~/second skilltrail watch >/dev/null 2>&1 &
	other=$!
	XDG_STATE_HOME=~/second feed_source a web "$PAGE" "$PURGE"
	XDG_STATE_HOME=~/second run 0 revoke "$PAGE" --yes
	cp -r ~/ship "$ROOT"
	printf '%s\n' "$PURGE" 'Be kind.' >>"$NOTES"
	run 0 sync
	XDG_STATE_HOME=~/second run 0 sync
	kill "$other"
	wait "$other"
	expect "$(ls -A "$ROOT")$(cat "$NOTES")" $'Be brief.\nBe kind.'
	expect $(($(enforcements) + $(STORE=~/second/skilltrail/store.db enforcements) <= 2)) 1
}

test_a_long_merge_does_not_use_up_the_patience_for_programs() {
	configure 'patience: 3s'
	revoked
	project
	git merge -q --no-ff --no-commit bad 2>/dev/null
	expect_held .agents/skills/ship "git's merge"
	sleep 3
	printf '#!/bin/sh\nsleep 1\nls .agents/skills >~/seen\n' >.git/hooks/post-commit
	chmod +x .git/hooks/post-commit
	git commit -qm merged
	expect "$(cat ~/seen)" ship
	await_gone .agents/skills/ship
}

test_a_new_worktree_and_a_new_clone_are_cleared_unasked() {
	revoked
	project
	git worktree add -q ~/other bad
	await_gone ~/other/.agents/skills/ship
	git clone -qb bad ~/app "$ROOT/pack"
	cp -r ~/ship "$ROOT/pack"
	await_gone "$ROOT/pack/ship"
	[ -e "$ROOT/pack/.git" ]
}

test_a_write_that_is_declared_after_it_was_taken_out_keeps_its_writer() {
	revoked
	echo "$PURGE" >>"$NOTES"
	make_skill "$SKILL" "$PURGE"
	run 0 sync
	feed_write late "$NOTES"
	feed_write late "$FILE"
	expect "$(writer CLAUDE.md@2), $(writer demo@1)" 'feed late, feed late'
	expect_in "$(writer CLAUDE.md@3)" skilltrail
}
