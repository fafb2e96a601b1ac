# shellcheck shell=bash
# What a version holds, and what it leaves out.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"
export ALSO_WITH='fanotify poll'

# usage: changed_files SKILL
# Prints the files that the latest version changed.
changed_files() {
	settle
	sql "SELECT group_concat(value, ' ') FROM json_each((
		SELECT body FROM entry WHERE type = 'version' AND name = '$1'
		ORDER BY seq DESC LIMIT 1), '\$.files')"
}

test_a_gutted_side_file_is_a_version() {
	mkdir -p "$SKILL/scripts"
	seq 100 >"$SKILL/scripts/run.py"
	configure 'max_delay: 60s'
	watch_demo
	seq 20 >"$SKILL/scripts/run.py"
	expect "$(ask '.versions[0] | "+\(.added) -\(.removed)"' log)" '+0 -80'
	expect "$(skilltrail show demo@1 scripts/run.py)" "$(seq 100)"
}

test_a_removed_side_file_is_a_version() {
	mkdir -p "$SKILL/a/b"
	echo text >"$SKILL/a/b/c"
	watch_demo
	rm -r "$SKILL/a"
	expect_one_edit
	run 2 show demo a/b/c
}

test_a_change_of_mode_is_a_version() {
	watch_demo
	chmod 755 "$FILE"
	expect_one_edit
	run 0 diff demo
	expect_in "$OUT" 755
}

test_any_bytes_come_back_exactly() {
	mkdir -p "$SKILL"
	printf '\xef\xbb\xbfa\r\n\0\xff\xfe no newline' >"$FILE"
	head -c 100000 /dev/urandom >"$SKILL/noise"
	run 0 sync
	expect_stored demo "$FILE"
	expect_stored demo "$SKILL/noise"
}

test_a_link_in_a_skill_is_stored_as_a_link() {
	echo 'private text' >~/secret
	watch_demo
	ln -s ~/secret "$SKILL/link"
	run 0 diff demo
	expect_in "$OUT" ~/secret
	expect_not_in "$OUT" 'private text'
	expect_one_edit
	ln -sfn /nowhere "$SKILL/link"
	run 0 diff demo
	expect_in "$OUT" /nowhere
}

test_a_skill_within_a_skill_is_its_own() {
	make_skill "$SKILL/parts/inner" old
	watch_demo
	echo new >>"$SKILL/parts/inner/SKILL.md"
	expect "$(history_by_name)" 'demo found, inner found, inner modified'
	run 2 show demo parts/inner/SKILL.md
}

test_saving_an_inner_skill_by_way_of_a_backup_leaves_the_outer_alone() {
	local inner=$SKILL/inner
	make_skill "$inner" old
	echo notes >"$inner/notes"
	be_patient
	watch_demo
	mv "$inner/SKILL.md" "$inner/SKILL.md~"
	make_skill "$inner" new
	expect "$(history_by_name)" 'demo found, inner found, inner modified'
}

test_a_folder_that_stops_being_a_skill_joins_the_one_around_it() {
	make_skill ~/dots/inner
	mkdir -p "$SKILL/inner"
	ln -s ~/dots/inner/SKILL.md "$SKILL/inner/SKILL.md"
	echo text >"$SKILL/inner/notes"
	watch_demo
	rm -r ~/dots
	expect "$(skilltrail show demo inner/notes)" text
}

test_ignored_folders_are_neither_stored_nor_watched() {
	local dir
	mkdir -p "$SKILL"/{node_modules,.git,env}/{1..50}
	: >"$SKILL/env/pyvenv.cfg"
	make_skill "$SKILL/node_modules/1/extra"
	configure 'max_watches: 20'
	watch_demo
	for dir in node_modules .git env; do
		echo text >"$SKILL/$dir/1/file"
	done
	run 0 sync
	expect "$(history_by_name)" 'demo found, extra found'
	expect "$(notices)" ''
	expect "$(ask '.gaps, .ignored[]' status)" "0
$SKILL/env
$SKILL/node_modules"
}

test_the_user_can_add_to_what_is_ignored() {
	mkdir -p ~/.config/skilltrail/rules "$SKILL/cache"
	printf '%s\n' 'folders: [cache]' 'files: ["*.log"]' \
		>~/.config/skilltrail/rules/ignore.yaml
	watch_demo
	echo text | tee "$SKILL"/{cache/a,run.log,b.tmp}
	expect "$(changes)" found
}

test_a_state_folder_within_a_skill_is_left_out() {
	export XDG_STATE_HOME=$SKILL/state
	watch_demo
	echo new >>"$FILE"
	expect_one_edit
	run 2 show demo state/skilltrail/fingerprint.key
}

test_a_fifo_is_listed_and_never_opened() {
	watch_demo
	mkfifo "$SKILL/pipe"
	expect_one_edit
	expect "$(changed_files demo)" pipe
}

test_devices_and_sockets_are_listed_and_never_opened() {
	be_patient
	watch_demo
	perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Local => shift) or die' \
		"$SKILL/socket"
	ln -s /dev/zero "$SKILL/endless"
	mkdir "$ROOT/endless"
	ln -s /dev/zero "$ROOT/endless/SKILL.md"
	expect_one_edit
	expect "$(changed_files demo)" 'endless socket'
	mknod "$SKILL/zero" c 1 5 || skip 'cannot make a device'
	expect "$(changed_files demo)" zero
	expect "$(ask '.versions[0].added' log)" 0
	run 0 verify
}

test_a_link_to_a_folder_copies_nothing_from_it() {
	mkdir ~/.ssh
	echo 'private text' >~/.ssh/key
	watch_demo
	ln -s ~/.ssh "$SKILL/keys"
	expect "$(changed_files demo)" keys
	run 2 show demo keys/key
	expect "$(sql "SELECT count(*) FROM blob WHERE hash =
		x'$(sha256sum <~/.ssh/key | cut -c 1-64)'")" 0
}

test_a_fifo_named_skill_md_makes_no_skill() {
	mkdir -p "$ROOT/pipe"
	mkfifo "$ROOT/pipe/SKILL.md"
	watch_demo
	expect "$(history_by_name)" 'demo found'
}

test_odd_names_are_recorded_and_survive_a_restart() {
	local name names=('two words' -dash $'new\nline' $'esc\e[2J' $'bad\xff' '*'
		"q'\"\\" 日本語 "$(printf 'x%.0s' {1..255})")
	mkdir -p "$ROOT"
	be_patient
	start_watcher
	for name in "${names[@]}"; do
		make_skill "$ROOT/$name" text
		echo side >"$ROOT/$name/$name"
	done
	for name in "${names[@]}"; do
		expect "$(skilltrail show -- "$ROOT/$name" "$name")" side
	done
	stop_watcher
	run 0 sync
	expect "$(ask '"\(.skills) \(.versions)"' status)" '9 9'
	expect_not_in "$(cat "$WATCH_LOG")" $'\e'
	run 0 verify
}

test_a_file_of_16_mib_is_stored() {
	make_skill "$SKILL"
	truncate -s 16M "$SKILL/data"
	run 0 sync
	expect_stored demo "$SKILL/data"
}

test_a_file_over_16_mib_is_followed_by_its_hash() {
	mkdir -p "$SKILL"
	truncate -s $((16 * 1024 * 1024 + 1)) "$SKILL/data"
	watch_demo
	printf x | dd of="$SKILL/data" bs=1 seek=9000000 conv=notrunc status=none
	expect_one_edit
	run 2 show demo data
	expect_in "$ERR" '16 MiB'
	run 0 verify
}

test_a_skill_with_over_10000_files_is_marked_partial() {
	make_skill "$SKILL"
	(cd "$SKILL" && touch f{1..9999})
	run 0 sync
	expect "$(notices)" ''
	touch "$SKILL/more"
	run 0 sync
	expect "$(notices)" partial
	expect_stored demo "$FILE"
}
