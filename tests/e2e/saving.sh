# shellcheck shell=bash
# Every way of saving gives one version, from events alone.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"
export ALSO_WITH='fanotify poll'

test_a_write_in_place_is_one_version() {
	configure 'max_delay: 60s'
	watch_demo
	make_skill "$SKILL" new
	expect_one_edit
	expect "$(ask '.versions[0] | "+\(.added) -\(.removed)"' log)" '+1 -1'
}

test_a_new_skill_is_one_version() {
	be_patient
	watch_demo
	make_skill "$ROOT/ops/fresh" text
	mkdir "$ROOT/ops/fresh/scripts"
	echo true >"$ROOT/ops/fresh/scripts/run"
	expect "$(changes fresh)" created
	expect "$(skilltrail show fresh scripts/run)" true
}

test_a_temporary_file_renamed_into_place_is_one_version() {
	watch_demo
	echo new >"$FILE.tmp.4242.1700000000"
	settle
	mv "$FILE.tmp.4242.1700000000" "$FILE"
	expect_one_edit
}

test_a_temporary_file_of_any_name_is_gone_before_it_settles() {
	be_patient
	watch_demo
	echo new >"$SKILL/draft"
	mv "$SKILL/draft" "$FILE"
	expect_one_edit
}

test_sed_in_place_is_one_version() {
	watch_demo
	sed -i s/old/new/ "$FILE"
	expect_one_edit
}

test_a_save_with_swap_and_backup_files_is_one_version() {
	configure 'max_delay: 60s'
	watch_demo
	echo swap >"$SKILL/.SKILL.md.swp"
	: >"$SKILL/4913"
	settle
	rm "$SKILL/4913"
	mv "$FILE" "$FILE~"
	sleep 0.2
	make_skill "$SKILL" new
	rm "$FILE~" "$SKILL/.SKILL.md.swp"
	expect_one_edit
}

test_a_slow_redirection_is_one_version() {
	configure 'max_delay: 60s'
	watch_demo
	{
		sleep 0.2
		echo first
		sleep 0.2
		echo second
	} >"$FILE"
	expect_one_edit
}

test_a_slow_redirection_into_a_new_folder_is_one_version() {
	configure 'max_delay: 60s'
	watch_demo
	mkdir "$ROOT/fresh"
	{
		sleep 0.3
		echo text
	} >"$ROOT/fresh/SKILL.md"
	expect "$(changes fresh)" created
	expect_stored fresh "$ROOT/fresh/SKILL.md"
}

test_a_file_emptied_and_then_filled_is_one_version() {
	configure 'max_delay: 60s'
	watch_demo
	: >"$FILE"
	sleep 0.2
	echo new >>"$FILE"
	expect_one_edit
}

test_a_file_left_empty_is_recorded() {
	watch_demo
	: >"$FILE"
	expect_one_edit
}

test_a_write_to_the_target_of_a_linked_file_is_one_version() {
	make_skill ~/dots/demo old
	mkdir -p "$SKILL"
	ln -s ~/dots/demo/SKILL.md "$FILE"
	start_watcher
	echo new >>~/dots/demo/SKILL.md
	expect_one_edit
	sed -i s/old/newer/ ~/dots/demo/SKILL.md
	expect "$(changes)" 'found modified modified'
}

test_a_write_in_a_linked_folder_is_one_version() {
	make_skill ~/dots/demo old
	mkdir -p "$ROOT"
	ln -s ~/dots/demo "$SKILL"
	start_watcher
	echo new >>~/dots/demo/SKILL.md
	expect_one_edit
	expect "$(ask '.versions[0].path' log)" ~/dots/demo
}

test_a_folder_link_pointed_elsewhere_is_one_version() {
	make_skill ~/one old
	make_skill ~/two new
	mkdir -p "$ROOT"
	ln -s ~/one "$SKILL"
	be_patient
	start_watcher
	ln -sfn ~/two "$SKILL"
	expect_one_edit
	echo ignored >>~/one/SKILL.md
	echo seen >>~/two/SKILL.md
	expect "$(changes)" 'found modified modified'
	expect_stored demo ~/two/SKILL.md
}

test_a_file_link_pointed_elsewhere_is_one_version() {
	mkdir -p "$SKILL"
	echo old >~/one.md
	echo new >~/two.md
	ln -s ~/one.md "$FILE"
	be_patient
	start_watcher
	ln -sfn ~/two.md "$FILE"
	expect_one_edit
}

test_a_link_on_the_way_to_a_linked_file_can_be_pointed_back() {
	make_skill ~/one old
	make_skill ~/two new
	mkdir -p "$SKILL"
	ln -s one ~/current
	ln -s ~/current/SKILL.md "$FILE"
	start_watcher
	ln -sfn two ~/current
	expect_one_edit
	echo notes >"$SKILL/notes"
	settle
	ln -sfn one ~/current
	expect_stored demo ~/one/SKILL.md
}

test_git_checkout_is_one_version() {
	local git=(git -C "$ROOT" -c user.name=t -c user.email=t@example.org)
	make_skill "$SKILL" old
	"${git[@]}" init -q -b old
	"${git[@]}" add .
	"${git[@]}" commit -qm old
	"${git[@]}" checkout -qb new
	make_skill "$SKILL" new
	echo notes >"$SKILL/notes"
	"${git[@]}" add .
	"${git[@]}" commit -qm new
	"${git[@]}" checkout -q old
	be_patient
	start_watcher
	"${git[@]}" checkout -q new
	expect_one_edit
	expect_stored demo "$SKILL/notes"
}

test_a_folder_removed_and_copied_back_is_one_version() {
	make_skill ~/next/demo new
	configure 'max_delay: 60s'
	watch_demo
	rm -r "$SKILL"
	sleep 0.3
	cp -r ~/next/demo "$SKILL"
	expect_one_edit
}

test_a_folder_removed_and_copied_back_unchanged_is_no_version() {
	configure 'max_delay: 60s'
	watch_demo
	cp -r "$SKILL" ~/copy
	rm -r "$SKILL"
	sleep 0.3
	cp -r ~/copy "$SKILL"
	expect "$(changes)" found
	echo new >>"$FILE"
	expect_one_edit
}

test_a_removed_skill_that_returns_goes_on_with_its_numbers() {
	watch_demo
	rm -r "$SKILL"
	await_output removed
	make_skill "$SKILL" new
	expect "$(changes demo)" 'found removed created'
	expect "$(skilltrail show demo@1 | tail -n 1)" old
}

test_a_move_is_one_version_of_the_same_skill() {
	watch_demo
	mkdir -p ~/.claude/skills
	mv "$SKILL" ~/.claude/skills/other
	expect "$(changes)" 'found moved'
	echo new >>~/.claude/skills/other/SKILL.md
	expect "$(changes other)" 'found moved modified'
}

test_a_move_with_an_edit_is_one_version() {
	be_patient
	watch_demo
	mv "$SKILL" "$ROOT/other"
	echo new >>"$ROOT/other/SKILL.md"
	expect "$(changes)" 'found moved'
	expect_stored other "$ROOT/other/SKILL.md"
}

test_a_move_out_of_every_root_is_a_removal() {
	watch_demo
	mv "$SKILL" ~/away
	expect "$(changes)" 'found removed'
	echo new >>~/away/SKILL.md
	expect "$(changes)" 'found removed'
}

test_a_copy_is_a_skill_of_its_own() {
	configure 'max_delay: 60s'
	watch_demo
	cp -r "$SKILL" "$ROOT/other"
	expect "$(history_by_name)" 'demo found, other created'
}

test_a_renamed_link_is_one_move() {
	make_skill ~/dots/demo old
	mkdir -p "$ROOT"
	ln -s ~/dots/demo "$SKILL"
	start_watcher
	mv "$SKILL" "$ROOT/other"
	expect "$(history_by_name)" 'demo found, other moved'
}

test_temporary_files_are_no_version() {
	local name
	watch_demo
	for name in .SKILL.md.swp SKILL.md~ '#SKILL.md#' SKILL.md.tmp.1.2 \
		sedAb12Cd tmp.Ab12Cd34Ef; do
		echo text >"$SKILL/$name"
	done
	ln -s user@host.1 "$SKILL/.#SKILL.md"
	expect "$(changes)" found
	run 0 sync
	expect "$(changes)" found
}

test_writes_that_change_nothing_are_no_version() {
	configure 'max_delay: 60s'
	watch_demo
	touch "$FILE" "$SKILL"
	settle
	: >>"$FILE"
	settle
	make_skill "$SKILL" old
	settle
	sed -i s/absent/new/ "$FILE"
	expect "$(changes)" found
}

test_an_edit_that_keeps_size_and_time_is_seen() {
	configure 'max_delay: 60s'
	watch_demo
	cp -p "$FILE" ~/before
	make_skill "$SKILL" new
	touch -r ~/before "$FILE"
	expect_one_edit
}

test_a_file_held_open_is_recorded_after_the_longest_delay() {
	configure 'max_delay: 300ms'
	watch_demo
	exec 3>>"$FILE"
	echo new >&3
	await_output modified
	expect_one_edit
}

test_writes_that_never_pause_are_recorded_after_the_longest_delay() {
	configure 'settle: 500ms' 'max_delay: 600ms'
	watch_demo
	until grep -q modified "$WATCH_LOG"; do
		echo more >>"$FILE"
		sleep 0.02
	done
}

# A watcher that gets no processor in between cannot see the first write, so
# only failing every time counts.
test_two_writes_100_ms_apart_are_two_versions() {
	local try
	export ALSO_WITH=fanotify
	watch_demo
	for try in {1..8}; do
		echo "first $try" >>"$FILE"
		sleep 0.1
		echo "second $try" >>"$FILE"
		[ "$(ask '.versions[0].added' log)" != 1 ] || return 0
	done
	fail 'the two writes were always one version'
}
