# shellcheck shell=bash
# An answer that a limit may have changed says so, and no other does.

# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

DOCS=https://docs.example

# usage: limits COMMAND...
# Prints the names of the limits in its JSON, on one line.
limits() {
	ask_verdict '[(.versions[0] // .).limits[].limit] | unique | join(" ")' "$@"
}

# usage: expect_limit NAME COMMAND...
# The command names that limit and no other, in both forms. '' stands for none.
expect_limit() {
	local got text
	got=$(limits "${@:2}")
	expect "$got" "$1"
	text=$(skilltrail "${@:2}" || [ $? = 3 ])
	if [ -n "$1" ]; then
		expect_in "$text" 'LIMIT '
	else
		expect_not_in "$text" 'LIMIT '
	fi
}

# usage: prose SEED LINES
# Lines of twelve made-up words, 84 bytes each.
prose() {
	awk -v seed="$1" -v n="$2" 'BEGIN {
		srand(seed)
		for (i = 1; i <= n * 12; i++) {
			for (j = 0; j < 6; j++)
				printf "%c", 97 + int(rand() * 26)
			printf i % 12 ? " " : "\n"
		}
	}'
}

test_an_ordinary_history_meets_no_limit() {
	session claude-code s
	fetch ops "$PURGE"
	write "$SKILL" "$PURGE"
	run 0 sync
	by_hand "echo '$ROTATE' >>$SKILL"
	run 0 sync
	expect_limit '' blame demo
	expect_limit '' trace demo
	expect_limit '' log demo
	expect_limit '' descendants "$DOCS/other"
	run 0 descendants "$DOCS/other"
	run 0 revoke "$DOCS/other"
}

test_a_revert_to_any_version_brings_its_origins_back() {
	local i
	session claude-code s
	fetch ops 'Purge it.'
	make_demo
	shell "curl -s $DOCS/ops >>$SKILL"
	run 0 sync
	cp "$SKILL" ~/second
	for i in {1..66}; do
		make_skill "$ROOT/demo" "$i"
		run 0 sync
	done
	cp ~/second "$SKILL"
	run 0 sync
	expect "$(origins demo 5)" "$(from_page ops)"
}

test_a_diff_that_may_not_be_the_shortest() {
	make_demo
	prose 1 3000 | fold -w 1 >"$ROOT/demo/letters"
	run 0 sync
	expect_limit '' log demo
	prose 2 3000 | fold -w 1 >"$ROOT/demo/letters"
	run 0 sync
	expect "$(limits log demo) $(limits diff demo)" 'diff diff'
	run 0 log -n 1 demo
	expect_in "$OUT" 'LIMIT demo@3: too much was rearranged'
	skilltrail diff demo >~/patch
	expect_in "$(head -n 1 ~/patch)" '# too much was rearranged'
}

test_more_edited_lines_than_can_be_compared() {
	session claude-code s
	fetch ops "$PURGE $ROTATE"
	fetch db "$VACUUM $LABEL"
	write "$SKILL" "$VACUUM $LABEL"
	write "$ROOT/demo/notes.md" "$PURGE $ROTATE"
	run 0 sync
	by_hand "prose 1 30000 >$ROOT/demo/A.txt"
	run 0 sync
	by_hand "sed -i -s '5,\$s/\$/ Now./' $ROOT/demo/*"
	run 0 sync
	expect "$(origins demo 5)" "$(from_page db)"
	expect_in "$(limits blame demo notes.md)" changed-lines
	expect_in "$(limits trace demo)" changed-lines
	expect_in "$(limits descendants "$DOCS/ops")" changed-lines
	run 3 revoke "$DOCS/ops"
	expect_in "$OUT" 'LIMIT demo@3: too many lines changed'
	run 3 revoke "$DOCS/ops" --yes
	expect_in "$(ask_verdict '.not_claimed[]' attest "$(ask '.revocations[0].id' status)")" \
		'That all of demo@3 was traced: too many lines changed'
	# The skill never held this one, so it cannot have lost it.
	run 0 revoke "$DOCS/other"
}

test_lines_that_end_in_a_carriage_return_alone() {
	make_skill "$ROOT/demo" "$PURGE" "$ROTATE"
	sed 's/$/\r/' "$SKILL" >"$ROOT/demo/windows.md"
	tr '\n' '\r' <"$SKILL" >"$ROOT/demo/mac.md"
	run 0 sync
	run 0 blame demo mac.md
	expect_in "$ERR" 'end in CR alone'
	run 0 blame demo windows.md
	expect_not_in "$ERR" 'end in CR alone'
}

test_a_call_that_has_had_no_result_for_long() {
	local written
	session claude-code s
	make_demo
	page ops "$PURGE"
	AT=$(($(now_ms) - 3600000)) shell_call "curl -s $DOCS/ops >>$SKILL"
	touch -d '1 hour ago' "$TRANSCRIPT"
	echo "$PURGE" >>"$SKILL"
	written=$(now_ms)
	run 0 sync
	expect "$(writer demo)" 'null null'
	expect_limit call-time log demo
	expect_limit call-time blame demo
	expect_limit call-time trace demo
	expect_limit call-time descendants "$DOCS/ops"
	run 3 descendants "$DOCS/ops"
	run 3 revoke "$DOCS/ops"
	AT=$written result ''
	run 0 sync
	expect "$(writer demo)" 'claude-code s'
	expect_limit '' blame demo
}

test_too_many_calls_on_one_path() {
	local i
	session claude-code s
	make_demo
	page ops "$PURGE"
	shell "curl -s $DOCS/ops >>$SKILL"
	for i in {1..257}; do
		shell_call "chmod u+w $SKILL"
		result ''
	done
	run 0 sync
	expect_limit calls blame demo
	run 3 descendants "$DOCS/ops"
}

test_a_pipe_with_too_many_sources() {
	local i
	session claude-code s
	make_demo
	for i in {1..17}; do
		prose "$i" 1 >"$PROJECT/$i.md"
	done
	shell "cat $(echo {1..16}.md) >$ROOT/demo/within.md"
	run 0 sync
	expect_limit '' trace demo
	shell "cat $(echo {1..17}.md) >>$SKILL"
	run 0 sync
	expect_limit call-sources blame demo
	expect_limit '' blame demo within.md
	run 0 trace demo
	expect_not_in "$OUT" unlisted
	expect_limit call-sources descendants "$PROJECT/17.md"
}

test_a_result_with_too_many_sources() {
	local i
	configure 'privacy: strict'
	session claude-code s
	for i in {1..17}; do
		prose "$i" 30 >"$PROJECT/$i.md"
	done
	shell "cat $(echo {1..17}.md)"
	write "$ROOT/other/SKILL.md" "$ROTATE"
	write "$SKILL" "$(cat "$PROJECT/17.md")"
	run 0 sync
	expect_in "$(limits blame "$ROOT/demo")" call-sources
	expect_limit '' blame "$ROOT/other"
}

# usage: unread_write COMMAND
# The command, which is too much to read, stands for one that pipes in a page.
unread_write() {
	session claude-code s
	make_demo
	shell_call "$1"
	echo "$PURGE" >>"$SKILL"
	result ''
	next_tick
	run 0 sync
	expect_limit command log demo
	expect_limit command blame demo
	run 3 descendants "$DOCS/ops"
	make_skill "$ROOT/later" "$ROTATE"
	run 0 sync
	expect_limit '' blame later
}

test_a_command_that_nests_too_deeply() {
	unread_write "$(printf '{ %.0s' {1..30}) curl $DOCS/ops >>$SKILL$(printf '; }%.0s' {1..30})"
}

test_a_loop_with_too_many_values() {
	unread_write "for f in $(echo /x/{1..64}) $SKILL; do curl $DOCS/ops >>\$f; done"
}

test_a_command_with_too_many_arguments() {
	unread_write "curl $DOCS/ops | tee -a $(printf -- '-a %.0s' {1..4096}) $SKILL"
}

test_a_command_that_writes_too_many_paths() {
	unread_write "$(printf ': >/x/%d; ' {1..4096}) curl $DOCS/ops >>$SKILL"
}

test_a_command_that_expands_too_far() {
	unread_write "a=$(prose 1 500 | tr -d ' \n'); : $(printf '$%s ' a{,,,,,,,,,}{,,,,,,,,,}); curl $DOCS/ops >>$SKILL"
}

test_a_line_with_too_many_origins() {
	local i text
	text=$(prose 1 25)
	for i in {1..9}; do
		feed_source s web "$DOCS/$i" "$text"
		[ "$i" -ge 8 ] || continue
		make_skill "$ROOT/of-$i" "$text"
		feed_write s "$ROOT/of-$i/SKILL.md"
	done
	expect_limit '' blame of-8
	expect_limit origins blame of-9
	expect_limit origins descendants "$DOCS/9"
	run 0 descendants "$DOCS/10"
}

test_a_line_from_far_down_in_another_skill() {
	make_skill "$ROOT/long" "$(prose 1 13000)"
	run 0 sync
	feed_source a web "$DOCS/ops" "$PURGE"
	echo "$PURGE" >>"$ROOT/long/SKILL.md"
	feed_write a "$ROOT/long/SKILL.md"
	feed_source b skill "$ROOT/long/SKILL.md" "$PURGE"
	make_skill "$ROOT/child" "$PURGE"
	feed_write b "$ROOT/child/SKILL.md"
	expect_limit source-text trace child
	expect_limit '' blame child
	expect_limit source-text descendants "$DOCS/ops"
	run 3 revoke "$DOCS/ops"
}

test_a_text_too_long_to_look_up_whole() {
	local i lost=0
	make_demo
	prose 1 11000 >~/long
	for i in {5001..5008}; do
		feed_source s web "$DOCS/$i" "$(sed -n "${i}p" ~/long)"
	done
	feed_source s web "$DOCS/ops" "$PURGE"
	next_tick
	# Few lines, so that each is searched for rewording too.
	make_skill "$ROOT/demo" "$(paste -d ' ' - - - - - - - - - - - - - - - - <~/long)"
	run 0 sync
	expect_limit lookups blame demo
	expect_limit '' descendants "$DOCS/ops"
	for i in {5001..5008}; do
		[ "$(ask_verdict .blind descendants "$DOCS/$i")" = true ] || continue
		lost=$((lost + 1))
	done
	[ "$lost" != 0 ]
}

test_added_text_past_the_limit_by_an_unknown_writer() {
	feed_source s web "$DOCS/ops" "$PURGE"
	next_tick
	make_skill "$ROOT/demo" "$(prose 1 13000)" "$PURGE"
	run 0 sync
	expect_in "$(limits blame demo)" added-text
	expect "$(ask '.descendants[].skill' descendants "$DOCS/ops")" demo
	rm -r "$ROOT/demo"
	run 0 sync
	run 3 descendants "$DOCS/ops"
	run 0 descendants "$DOCS/other"
}

test_added_text_past_the_limit_in_files_that_can_be_searched() {
	feed_source s web "$DOCS/ops" "$PURGE"
	feed_source s web "$DOCS/db" "$VACUUM"
	next_tick
	make_skill "$ROOT/demo"
	prose 1 7000 >"$ROOT/demo/a.txt"
	prose 2 7000 >"$ROOT/demo/b.txt"
	echo "$PURGE" >"$ROOT/demo/c.txt"
	run 0 sync
	expect_limit added-text descendants "$DOCS/ops"
	run 0 descendants "$DOCS/db"
	expect "$(ask '.descendants[].skill' descendants "$DOCS/ops" --search)" demo
	expect_limit '' descendants "$DOCS/ops" --search
}
