# shellcheck shell=bash
# shellcheck disable=SC2016 # the backticks are Markdown
# Logs, databases and caches in a skill: no versions, and one recent copy.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"
export ALSO_WITH=poll

GIT=(git -c user.name=t -c user.email=t@example.org -c init.defaultBranch=main)

recorded() {
	ask '[.files[].file] | join(" ")' show --files "${1:-demo}"
}

test_writes_to_runtime_data_make_no_version() {
	make_skill "$SKILL" 'Run `fetch.py > run.log`, and query it with `sqlite3 app.db`.'
	mkdir -p "$SKILL/cache"
	start_watcher
	echo line | tee -a "$SKILL"/{log.txt,app.err,RUN.LOG} >>"$SKILL/run.log"
	sqlite3 "$SKILL/app.db" 'CREATE TABLE t (a)'
	mkdir "$SKILL/cache/ab"
	echo page >"$SKILL/cache/ab/cd.json"
	mv "$SKILL/run.log" "$SKILL/run.log.1"
	run 0 sync
	expect "$(changes) $(recorded)" 'found SKILL.md'
	run 0 status
	expect_in "$OUT" app.db
	expect "$(ask .gaps status)" 0
}

test_a_log_that_is_held_open_does_not_delay_a_version() {
	configure 'max_delay: 60s'
	watch_demo
	exec 3>>"$SKILL/run.log"
	echo line >&3
	echo new >>"$FILE"
	echo line >&3
	expect_one_edit
}

test_what_is_run_or_read_as_a_program_is_content() {
	make_skill "$SKILL" 'Run `python3 -u a.log`.' 'Then follow the steps in logs/b.txt.'
	mkdir -p "$SKILL"/{logs,cache}
	touch "$SKILL"/{a.log,logs/b.txt,c.log,cache/d.py}
	start_watcher
	expect "$(recorded)" 'SKILL.md a.log cache/d.py logs/b.txt'
	chmod +x "$SKILL/c.log"
	expect "$(recorded)" 'SKILL.md a.log c.log cache/d.py logs/b.txt'
	echo new >>"$SKILL/logs/b.txt"
	expect "$(changes)" 'found modified modified'
}

test_what_git_tracks_is_content() {
	local n=0 setup
	for setup in 'init' 'init --object-format=sha256' 'update-index --index-version 4' \
		'update-index --split-index'; do
		n=$((n + 1))
		make_skill "$ROOT/r$n/s$n"
		cd "$ROOT/r$n" || return
		touch "s$n"/{seed.db,run.log}
		[[ $setup == init* ]] || "${GIT[@]}" init -q
		[[ $setup == init* ]] || "${GIT[@]}" add "s$n/SKILL.md" "s$n/seed.db"
		# shellcheck disable=SC2086 # several words
		"${GIT[@]}" $setup >/dev/null
		"${GIT[@]}" add "s$n/SKILL.md" "s$n/seed.db"
		run 0 sync
		expect "$(recorded "s$n")" 'SKILL.md seed.db'
	done
	"${GIT[@]}" commit -qm first
	"${GIT[@]}" worktree add -q "$ROOT/linked"
	touch "$ROOT/linked/s$n/run.log"
	start_watcher
	expect "$(recorded "$ROOT/linked/s$n")" 'SKILL.md seed.db'
	"${GIT[@]}" -C "$ROOT/linked" add .
	expect "$(recorded "$ROOT/linked/s$n")" 'SKILL.md run.log seed.db'
}

test_restore_and_its_undo_leave_a_log_under_its_writer() {
	make_skill "$SKILL" old
	run 0 sync
	exec 3>>"$SKILL/run.log"
	echo first >&3
	make_skill "$SKILL" new
	run 0 restore demo@1 --yes --json
	run 0 restore --undo "$(jq .operation <<<"$OUT")" --yes
	echo second >&3
	expect "$(cat "$SKILL/run.log")" $'first\nsecond'
}

test_missing_runtime_data_comes_back_and_outlasts_an_undo() {
	make_skill "$SKILL"
	mkdir -m 700 "$SKILL/data"
	echo first >"$SKILL/run.log"
	run 0 sync
	echo second >>"$SKILL/run.log"
	sqlite3 "$SKILL/data/app.db" '.dbconfig no_ckpt_on_close on' 'PRAGMA journal_mode = WAL' \
		'CREATE TABLE t (a); INSERT INTO t VALUES (7)' >/dev/null
	[ -s "$SKILL/data/app.db-wal" ]
	run 0 sync
	rm -r "$SKILL"
	run 0 gc
	run 0 restore demo --yes --json
	expect "$(cat "$SKILL/run.log")" $'first\nsecond'
	expect "$(stat -c %a "$SKILL/data") $(sqlite3 "$SKILL/data/app.db" 'SELECT a FROM t')" '700 7'
	run 0 restore --undo "$(jq .operation <<<"$OUT")" --yes
	[ ! -e "$FILE" ]
	[ -s "$SKILL/run.log" ]
	run 0 verify
}

test_an_old_journal_is_never_put_beside_a_database() {
	make_skill "$SKILL"
	echo data | tee "$SKILL/app.db" >"$SKILL/app.db-wal"
	run 0 sync
	rm "$FILE" "$SKILL/app.db-wal"
	run 0 restore demo --yes
	expect "$(ls "$SKILL")" $'SKILL.md\napp.db'
}

test_a_huge_log_gets_no_copy_and_status_says_so() {
	make_skill "$SKILL"
	truncate -s 1T "$SKILL/run.log" || skip 'no sparse files here'
	run 0 sync
	[ ! -s "$STATE/runtime/1/run.log" ]
	run 0 status
	expect_in "$OUT" 'too large'
}

test_a_large_log_is_not_copied_again_at_once() {
	make_skill "$SKILL"
	truncate -s 3M "$SKILL/run.log"
	run 0 sync
	echo more >>"$SKILL/run.log"
	run 0 sync
	expect "$(stat -c %s "$STATE/runtime/1/run.log")" $((3 << 20))
}

test_forget_erases_a_copy_and_backup_takes_one() {
	make_skill "$SKILL"
	echo 'token Vq83kTz1mPw9' >"$SKILL/run.log"
	echo other >"$SKILL/other.log"
	run 0 sync
	run 0 backup ~/backup
	cmp ~/backup/runtime/1/run.log "$SKILL/run.log"
	run 0 forget --secret --yes --json <<<Vq83kTz1mPw9
	expect "$(jq -r '"\([.runtime[].file]) \([.remains[].where])"' <<<"$OUT")" \
		'["run.log"] ["live","backup"]'
	run 0 sync
	expect "$(cat "$STATE"/runtime/1/*)" other
	run 0 forget demo other.log --yes
	rm "$SKILL"/*.log
	run 0 restore demo --yes
	expect "$(ls "$SKILL")" SKILL.md
}

test_forget_prints_the_name_of_a_copy_as_it_is() {
	make_skill "$SKILL"
	echo text >"$SKILL/100%.log"
	run 0 forget demo 100%.log
	expect_in "$OUT" 'would erase the copy of 100%.log of demo'
}

test_gc_drops_old_copies_of_files_that_are_gone() {
	make_skill "$SKILL"
	touch -d '40 days ago' "$SKILL"/{gone,here}.log
	touch "$SKILL/recent.log"
	run 0 sync
	rm "$SKILL"/{gone,recent}.log
	run 0 gc
	expect "$(ls "$STATE/runtime/1")" $'here.log\nrecent.log'
}
