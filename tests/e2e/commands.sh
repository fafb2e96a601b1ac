# shellcheck shell=bash
# What the commands print, and how they fail.

ESC=$'\033'

two_versions() {
	make_skill "$ROOT/deploy" one two three
	run 0 sync
	make_skill "$ROOT/deploy" one 2 three four
	run 0 sync
}

# usage: on_terminal COMMAND
on_terminal() {
	command -v script >/dev/null || skip "script(1) is not installed"
	TERM=xterm script -qec "$1" /dev/null
}

test_a_mistyped_name_gets_a_suggestion() {
	two_versions
	run 2 balme deploy
	expect_in "$ERR" "did you mean 'blame'?"
	run 2 blame delpoy
	expect_in "$ERR" "did you mean 'deploy'?"
	run 2 blame deploy --waek
	expect_in "$ERR" "did you mean '--weak'?"
	run 2 show deploy skill.md
	expect_in "$ERR" "did you mean 'SKILL.md'?"
	run 2 show deploy@9
	expect_in "$ERR" 'has no version 9; the latest is 2'
	run 2 blame
	expect_in "$ERR" 'usage: skilltrail blame'
	expect "$OUT" ''
}

test_a_name_that_fits_two_skills_lists_both() {
	make_skill "$ROOT/deploy" one
	make_skill ~/.claude/skills/deploy two
	run 0 sync
	run 2 show deploy
	expect_in "$ERR" "$ROOT/deploy"
	expect_in "$ERR" "$HOME/.claude/skills/deploy"
	run 0 show .claude/skills/deploy@1
	expect_in "$OUT" two
	run 0 show "$ROOT/deploy/SKILL.md"
	expect_in "$OUT" one
}

test_a_skill_answers_to_the_name_in_its_front_matter() {
	make_skill "$ROOT/tidy-logs"
	mv "$ROOT/tidy-logs" "$ROOT/tidy"
	run 0 sync
	expect "$(ask '.versions[0].skill' log tidy-logs)" tidy
}

test_with_no_record_a_query_cannot_look() {
	run 3 log
	expect_in "$ERR" 'nothing has been recorded yet'
	run 3 status --json
	expect "$(jq -c '[.watching, .skills, .versions, .sessions, .sources, .gaps]' \
		<<<"$OUT")" '[false,0,0,0,0,0]'
	expect "$(jq -r .home <<<"$OUT")" "$HOME"
	run 3 head
	[ ! -e "$STATE" ]
}

test_without_a_watcher_a_query_tells_the_records_age() {
	two_versions
	expect "$OUT$ERR" ''
	run 0 log
	expect_in "$ERR" 'no watcher is running; the record is from'
	start_watcher
	run 0 log
	expect "$ERR" ''
}

test_log_lists_versions_newest_first() {
	two_versions
	expect "$(ask '.versions[] | [.skill, .path, .version, .change, .added, .removed,
		.writer.harness, .writer.session] | tojson' log)" \
		"[\"deploy\",\"$ROOT/deploy\",2,\"modified\",2,1,null,null]
[\"deploy\",\"$ROOT/deploy\",1,\"found\",7,0,null,null]"
	run 0 log
	expect "$(cut -c 22- <<<"$OUT")" 'deploy@2  modified  +2 -1  writer unknown  SKILL.md
deploy@1  found     +7 -0  writer unknown  ~/.agents/skills/deploy'
	expect "$(changes deploy@1)" found
	expect "$(changes -n 1)" modified
	expect "$(changes --since 2h)" 'found modified'
	expect "$(changes --since "$(ask '.versions[0].time' log)")" modified
	expect "$(changes --since 2999-01-01)" ''
	run 2 log --since soon
	expect_in "$ERR" "not 'soon'"
}

test_show_gives_the_exact_bytes_even_after_a_removal() {
	make_skill "$ROOT/deploy" "a${ESC}[31m"
	head -c 70000 /dev/urandom >"$ROOT/deploy/logo.png"
	cp -r "$ROOT/deploy" kept
	run 0 sync
	rm -r "$ROOT/deploy"
	run 0 sync
	skilltrail show deploy | cmp - kept/SKILL.md
	skilltrail show deploy@1 logo.png | cmp - kept/logo.png
	expect "$(ask '[.files[].file] | join(" ")' show deploy --files)" 'SKILL.md logo.png'
	run 2 show deploy@2
	expect_in "$ERR" removal
}

test_a_diff_rebuilds_the_next_version() {
	local dir=$ROOT/deploy
	make_skill "$dir" {1..30}
	printf 'gone\n' >"$dir/old.txt"
	printf 'a\r\nb\r\n' >"$dir/with space.txt"
	run 0 sync
	cp -r "$dir" work
	sed -i 's/^3$/three/; /^20$/d' "$dir/SKILL.md"
	rm "$dir/old.txt"
	printf 'a\r\nc\r\n' >"$dir/with space.txt"
	mkdir "$dir/scripts" && printf '#!/bin/sh\n\tgo' >"$dir/scripts/run" && chmod +x "$dir/scripts/run"
	run 0 sync
	skilltrail diff deploy | (cd work && patch -p1 --binary)
	diff -r work "$dir"
	[ -x work/scripts/run ]
	run 0 diff deploy@2 deploy@1
	expect_in "$OUT" $'-three\n+3'
	run 0 diff deploy@2 deploy@2
	expect "$OUT" ''
}

test_blame_is_aligned() {
	feed_source s web https://docs.example/a 'Purge the edge cache before every rollout.'
	make_skill "$ROOT/deploy" 'Purge the edge cache before every rollout.' ''
	feed_write s "$ROOT/deploy/SKILL.md"
	run 0 blame deploy
	expect "$(sed -n 4,6p <<<"$OUT")" \
		'@1       no source found                 4  ---
@1  web  https://docs.example/a  strong  5  Purge the edge cache before every rollout.
@1                                       6'
	expect_in "$(tail -n 1 <<<"$OUT")" 'found  feed s'
}

test_skill_and_session_text_cannot_command_a_terminal() {
	local name="evil${ESC}[2J" text="Purge the edge cache before ${ESC}]0;x"$'\a\u009b\u202e every rollout.'
	local command
	feed_source "s$ESC" tool "t${ESC}" "$text"
	make_skill "$ROOT/$name" "$text"
	feed_write "s$ESC" "$ROOT/$name/SKILL.md"
	for command in log blame trace diff; do
		run 0 "$command" "$name"
		expect_in "$OUT" '\x1b'
		expect "$(LC_ALL=C search -cP '\x1b|\x07|\xc2\x9b' <<<"$OUT$ERR")" 0
		run 0 "$command" "$name" --json
		expect "$(LC_ALL=C search -cP '\x1b|\x07|\xc2\x9b' <<<"$OUT")" 0
	done
	run 2 log "$name$name"
	expect_not_in "$ERR" "$ESC"
	export name
	# shellcheck disable=SC2016 # for the shell on the terminal
	expect_in "$(on_terminal 'skilltrail show "$name"')" '\x1b]0;x\x07\u{9b}\u{202e}'
}

test_colour_appears_only_on_a_terminal() {
	two_versions
	expect_in "$(on_terminal 'skilltrail diff deploy')" "${ESC}[32m+four"
	expect_not_in "$(NO_COLOR=1 on_terminal 'skilltrail diff deploy')" "$ESC"
	expect_not_in "$(skilltrail diff deploy)" "$ESC"
	expect_in "$(skilltrail diff deploy --color=always)" "${ESC}[31m-two"
}

test_only_long_output_on_a_terminal_is_paged() {
	make_skill "$ROOT/long" {1..200}
	run 0 sync
	export PAGER='sed s/^/paged:/'
	expect_in "$(on_terminal 'skilltrail show long')" paged:200
	expect_not_in "$(on_terminal 'skilltrail log')" paged:
	expect_not_in "$(on_terminal 'skilltrail show long --no-pager')" paged:
	expect_not_in "$(skilltrail show long)" paged:
	expect_in "$(PAGER=no-such-pager on_terminal 'skilltrail show long')" 200
}

test_output_that_cannot_be_written_is_a_failure() {
	local status=0
	two_versions
	skilltrail show deploy >/dev/full 2>err || status=$?
	expect "$status" 2
	expect_in "$(cat err)" 'cannot write the output'
}

test_watch_prints_a_line_for_each_change() {
	start_watcher
	make_skill "$ROOT/deploy"
	feed_write s1 "$ROOT/deploy/SKILL.md"
	settle
	echo more >>"$ROOT/deploy/SKILL.md"
	settle
	expect "$(grep deploy@ "$WATCH_LOG" | cut -c 22- | tr -s ' ')" \
		'deploy@1 created +4 -0 feed s1 ~/.agents/skills/deploy
deploy@2 modified +1 -0 writer unknown SKILL.md'
}

test_a_reader_that_stalls_does_not_stop_the_recording() {
	mkfifo pipe
	exec 3<>pipe
	dd if=/dev/zero of=pipe bs=1 count=10M oflag=nonblock 2>/dev/null || true
	skilltrail watch >pipe 2>/dev/null &
	WATCHER=$!
	make_skill "$ROOT/deploy"
	until [ "$(ask_verdict .watching status)" = true ]; do
		kill -0 "$WATCHER"
	done
	echo more >>"$ROOT/deploy/SKILL.md"
	expect "$(ask '.versions[0].version' log)" 2
}

test_a_bad_setting_is_named_with_its_line() {
	local line cause
	while IFS='|' read -r line cause; do
		configure '# mine' 'poll: 3s' "$(printf %b "$line")"
		run 2 sync
		expect_in "$ERR" "$HOME/.config/skilltrail/config.yaml:3: $cause"
	done <<-'END'
		dpeth: 3|unknown key 'dpeth'; did you mean 'depth'?
		depth: deep|'depth' must be a whole number
		settle: 30|'settle' needs a number and a unit
		privacy: on|'privacy' must be normal or strict
		roots: [skills]|root 'skills' must start with /
		poll: 4s|'poll' is given twice
		\tdepth: 3|YAML wants spaces here, not a tab
	END
	[ ! -e "$STATE" ]
}

test_settings_as_windows_saves_them() {
	make_skill ~/mine/deploy
	configure 'roots:' '  - ~/mine'
	sed 's/$/ \r/' ~/.config/skilltrail/config.yaml >saved
	iconv -t UTF-16 saved >~/.config/skilltrail/config.yaml
	run 2 sync
	expect_in "$ERR" 'config.yaml:1: this is UTF-16; save the file as UTF-8'
	printf '\357\273\277' | cat - saved >~/.config/skilltrail/config.yaml
	run 0 sync
	expect "$(changes deploy)" found
}

test_blame_says_when_it_traced_only_a_part() {
	make_skill "$ROOT/demo"
	feed_write s "$ROOT/demo/SKILL.md"
	expect "$(ask .partial blame demo)" false
	seq -s ' ' 200000 | fold -w 4000 >>"$ROOT/demo/SKILL.md"
	feed_write s "$ROOT/demo/SKILL.md"
	expect "$(ask .partial blame demo)" true
}
