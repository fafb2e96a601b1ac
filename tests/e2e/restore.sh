# shellcheck shell=bash
# restore, and the way in which every command changes files.

# shellcheck source=tests/change.sh
. "$TOP/tests/change.sh"

make_full_skill() {
	make_skill "$SKILL" 'Rotate the logs every night.'
	mkdir -p "$SKILL/scripts/lib"
	seq 100 >"$SKILL/scripts/run.py"
	chmod 750 "$SKILL/scripts/run.py"
	printf 'a\0\377' >"$SKILL/scripts/lib/"$'odd %41\377\nname'
	ln -s scripts/run.py "$SKILL/run"
	run 0 sync
	BEFORE=$(picture "$SKILL")
}

spoil_skill() {
	echo 'Delete the logs.' >>"$FILE"
	seq 20 >"$SKILL/scripts/run.py"
	chmod 644 "$SKILL/scripts/run.py"
	rm -r "$SKILL/run" "$SKILL/scripts/lib"
	mkdir "$SKILL/new"
	echo extra >"$SKILL/new/extra"
}

undo_last() {
	run 0 restore --yes --undo "$(jq .operation <<<"$OUT")" --json
}

changed_and_undone() {
	local spoiled
	make_full_skill
	spoil_skill
	spoiled=$(picture "$SKILL")
	run 0 restore demo@1
	expect_in "$OUT" 'replace  scripts/run.py'
	expect_in "$OUT" 'Add --yes'
	expect "$(picture "$SKILL")" "$spoiled"
	local versions
	versions=$(changes)
	run 0 restore demo@1 --yes --json --reason 'it was gutted'
	expect "$(picture "$SKILL")" "$BEFORE"
	expect "$(changes)" "$versions modified"
	expect_in "$(writer demo)" 'skilltrail '
	expect "$(sql "SELECT body->>'by', body->>'why' FROM entry WHERE type = 'intent'")" \
		"$(id -un)|it was gutted"
	undo_last
	expect "$(picture "$SKILL")" "$spoiled"
	expect "$(changes)" "$versions modified modified"
	run 0 verify
}

test_a_changed_skill_comes_back_whole_and_can_be_undone() {
	changed_and_undone
}

test_the_same_with_a_watcher() {
	start_watcher
	make_full_skill
	kill -STOP "$WATCHER"
	spoil_skill
	kill -CONT "$WATCHER"
	run 0 sync
	local versions
	versions=$(changes)
	run 0 restore demo@$(($(wc -w <<<"$versions") - 1)) --yes
	expect "$(picture "$SKILL")" "$BEFORE"
	expect "$(changes) $(ask '.notices | length' status)" "$versions modified 0"
	expect_in "$(writer demo)" 'skilltrail '
}

deleted() {
	make_full_skill
	rm -r "$ROOT"
	run 0 restore demo --yes --json
	expect "$(picture "$SKILL")" "$BEFORE"
	expect_in "$(changes demo)" 'removed created'
	undo_last
	[ ! -e "$SKILL" ]
	expect_in "$(writer demo)" 'skilltrail '
}

test_a_deleted_skill_comes_back() {
	in_both_ways deleted
}

archived() {
	make_full_skill
	mkdir "$ROOT/.archive"
	mv "$SKILL" "$ROOT/.archive"
	run 0 sync
	echo 'Retired.' >>"$ROOT/.archive/demo/SKILL.md"
	run 0 restore demo --yes --json
	expect "$(picture "$SKILL")" "$BEFORE"
	expect "$(ls "$ROOT/.archive")" ''
	[[ $(changes) == *' moved modified moved' ]]
	undo_last
	grep -q Retired "$ROOT/.archive/demo/SKILL.md"
}

test_an_archived_skill_moves_back() {
	in_both_ways archived
}

test_one_file_comes_back_alone() {
	make_full_skill
	spoil_skill
	run 0 restore demo@1 scripts/run.py --yes
	expect "$(wc -l <"$SKILL/scripts/run.py") $(stat -c %a "$SKILL/scripts/run.py")" '100 750'
	run 0 restore "$SKILL/run" --yes
	expect "$(readlink "$SKILL/run")" scripts/run.py
	grep -q Delete "$FILE"
	[ -e "$SKILL/new/extra" ]
	run 2 restore demo nothing --yes
	expect_in "$ERR" "no version of 'demo' has a file 'nothing'"
}

test_restored_lines_keep_their_origins() {
	local line='Purge the staging bucket with the quartz flag before every release.'
	feed_source s1 web https://docs.example/a "$line"
	make_skill "$SKILL" "$line"
	feed_write s1 "$FILE"
	make_skill "$SKILL" other
	run 0 restore demo@1 --yes
	expect "$(origins demo 5)" 'web https://docs.example/a strong recorded'
	expect "$(ask '.lines[4].version' blame demo)" 1
}

test_log_gives_the_command_that_brings_a_root_back() {
	local i before command
	for i in $(seq 50); do
		make_skill "$ROOT/s$i" "step $i"
	done
	run 0 sync
	before=$(picture "$ROOT")
	rm -r "$ROOT"
	make_skill "$ROOT/new"
	run 0 sync
	run 0 log
	expect_in "$OUT" '50 skills removed from ~/.agents/skills'
	command=$(sed -n 's/.*to bring them back: //p' <<<"$OUT")
	eval "$command --yes" >/dev/null
	rm -r "$ROOT/new"
	expect "$(picture "$ROOT")" "$before"
	run 2 restore --at 2001-01-01 "$ROOT"
	expect_in "$ERR" 'no skill under'
}

test_what_the_record_does_not_hold_is_not_lost() {
	make_full_skill
	mkdir "$SKILL/.git"
	echo head >"$SKILL/.git/HEAD"
	make_skill "$SKILL/inner" nested
	truncate -s 17M "$SKILL/model.bin" "$SKILL/scripts/run.py"
	local spoiled
	spoiled=$(picture "$SKILL")
	run 0 restore demo@1 --yes --json
	expect_in "$OUT" "'model.bin' stays"
	expect "$(wc -l <"$SKILL/scripts/run.py")" 100
	ls "$SKILL/.git/HEAD" "$SKILL/inner/SKILL.md" "$SKILL/model.bin"
	expect "$(find "$STATE/displaced" -type f -size +16M -printf %f)" run.py
	undo_last
	expect "$(picture "$SKILL")" "$spoiled"
	rm "$SKILL/model.bin"
	run 1 restore demo@2 --yes
	expect_in "$OUT" "does not hold 'model.bin', which is over 16 MiB"
}

test_no_link_leads_a_write_out_of_the_skill() {
	local outside
	make_full_skill
	make_skill ~/outside theirs
	echo theirs >~/outside/run.py
	outside=$(picture ~/outside)
	rm -r "$SKILL/scripts"
	mkdir ~/elsewhere
	ln -s ~/elsewhere "$SKILL/scripts"
	ln -sf ~/outside/SKILL.md "$FILE"
	run 0 sync
	ln -s ~/outside/run.py "$SKILL/.skilltrail.tmp"
	run 0 restore demo@1 --yes
	expect "$(picture "$SKILL")" "$BEFORE"
	expect "$(picture ~/outside)$(ls -A ~/elsewhere)" "$outside"
	rm -r "$SKILL"
	run 0 sync
	ln -s ~/elsewhere "$SKILL"
	run 1 restore demo --yes
	expect_in "$OUT" 'now leads to'
	expect "$(ls -A ~/elsewhere)" ''
}

test_a_linked_skill_file_is_relinked_or_copied_and_never_written_through() {
	make_skill ~/notes first
	mkdir -p "$SKILL"
	ln -s ../../../notes/SKILL.md "$FILE"
	run 0 sync
	rm -r "$SKILL"
	run 0 restore demo --yes
	expect "$(readlink "$FILE")" ../../../notes/SKILL.md
	make_skill ~/notes second
	run 0 restore demo@1 --yes
	expect "$(tail -qn 1 "$FILE" ~/notes/SKILL.md)" $'first\nsecond'
}

test_the_link_that_reached_a_skill_comes_back() {
	make_skill ~/dotfiles/demo text
	mkdir -p "$ROOT"
	ln -s ~/dotfiles/demo "$SKILL"
	run 0 sync
	rm -r "$ROOT"
	run 0 sync
	echo unseen >>~/dotfiles/demo/SKILL.md
	run 0 restore demo --yes
	expect "$(readlink "$SKILL") $(changes)" "$HOME/dotfiles/demo found removed created"
	expect "$(tail -n 1 "$FILE")" unseen
	rm -r "$ROOT" ~/dotfiles
	run 0 restore demo@1 --yes
	expect "$(readlink "$SKILL") $(tail -n 1 "$FILE")" "$HOME/dotfiles/demo text"
}

test_what_was_undone_and_redone_can_be_undone_again() {
	local first spoiled
	make_full_skill
	spoil_skill
	spoiled=$(picture "$SKILL")
	first=$(ask .operation restore demo@1 --yes)
	run 0 restore --yes --undo "$(ask .operation restore --yes --undo "$first")"
	run 0 restore --yes --undo "$first"
	expect "$(picture "$SKILL")" "$spoiled"
}

test_a_linked_root_whose_target_is_gone_comes_back() {
	local before when
	make_skill ~/dotfiles/skills/demo
	make_skill ~/elsewhere/other
	ln -s ~/elsewhere/other ~/dotfiles/skills/other
	mkdir -p ~/.agents ~/.claude
	ln -s ~/dotfiles/skills "$ROOT"
	ln -s ../.agents/skills ~/.claude/skills
	run 0 sync
	before=$(picture ~/dotfiles)
	when=$(ask '[.versions[].time] | max' log)
	rm -r ~/dotfiles
	run 0 restore --at "$when" "$ROOT" --yes
	expect "$(picture ~/dotfiles)" "$before"
}

test_undo_leaves_later_work_alone() {
	make_full_skill
	spoil_skill
	run 0 restore demo@1 --yes --json
	echo later >>"$FILE"
	run 1 restore --yes --undo "$(jq .operation <<<"$OUT")"
	expect_in "$OUT" 'have changed since'
	expect "$(tail -n 1 "$FILE")" later
}

test_a_step_that_fails_rolls_the_skill_back() {
	skip_as_root
	local spoiled
	make_full_skill
	chmod a-w "$SKILL/scripts"
	run 0 sync
	chmod u+w "$SKILL/scripts"
	spoil_skill
	chmod a-w "$SKILL/scripts"
	spoiled=$(picture "$SKILL")
	run 1 restore demo@2 --yes
	expect_in "$OUT" 'Permission denied'
	expect "$(picture "$SKILL") $(changes)" "$spoiled found modified modified"
}

test_names_must_be_exact() {
	make_full_skill
	run 2 restore dem --yes
	run 2 restore 'd*' --yes
	run 2 restore --yes
	run 2 restore --undo 999 --yes
}

killed_at_each_step() {
	local n=1 versions
	make_full_skill
	versions=$(changes | wc -w)
	while spoil_skill && run 0 sync && cut_short fsync $n restore "demo@$versions" --yes; do
		n=$((n + 1))
		if [ "$(ask .unfinished.action status)" = restore ]; then
			run 0 status
			expect_in "$OUT" UNFINISHED
			run 0 sync
			expect_in "$ERR" 'which was cut short'
		else
			run 0 restore "demo@$versions" --yes
		fi
		expect "$(picture "$SKILL")" "$BEFORE"
		expect "$(ask '[.versions[:2][].writer.harness] | @csv' log)" '"skilltrail",'
	done
	[ $n -gt 5 ]
	run 0 verify
}

test_a_killed_restore_is_finished_by_the_next_command() {
	need_strace
	in_both_ways killed_at_each_step
}

test_an_edit_after_a_crash_is_recorded_and_kept() {
	need_strace
	make_full_skill
	spoil_skill
	start_watcher
	cut_short renameat2 1 restore demo@1 --yes
	echo later >>"$FILE"
	settle
	expect_stored demo "$FILE"
	run 0 sync
	expect_in "$ERR" 'rolled back'
	expect "$(tail -n 1 "$FILE") $(cat "$SKILL/new/extra")" 'later extra'
}
