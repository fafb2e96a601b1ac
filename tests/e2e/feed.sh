# shellcheck shell=bash
# The feed, which any agent can write.

LINE='Purge the edge cache before every canary rollout.'

# usage: event KEY=VALUE...
event() {
	jq -cn '$ARGS.positional | map(capture("(?<key>[^=]*)=(?<value>.*)"))
		| from_entries' --args "$@"
}

page() {
	event type=source session=s1 kind=web locator=https://docs.example/a "text=$LINE" "$@"
}

deploy_written() {
	event type=write session=s1 "path=$ROOT/deploy/SKILL.md" "$@"
}

test_a_fed_write_gets_its_writer_and_origins() {
	start_watcher
	feed_source s1 web https://docs.example/a "Notes. $LINE More notes."
	make_skill "$ROOT/deploy" "$LINE" 'Wear a green hat on release day.'
	feed_write s1 "$ROOT/deploy/SKILL.md"
	expect "$(writer deploy)" 'feed s1'
	expect "$(origins deploy 5)" 'web https://docs.example/a strong recorded'
	expect "$(origins deploy 6)" ''
}

test_a_path_that_climbs_out_of_a_root_records_nothing() {
	make_skill ~/elsewhere/stray
	make_skill "$ROOT/deploy"
	start_watcher
	event type=write session=s1 "path=$ROOT/../../elsewhere/stray/SKILL.md" |
		skilltrail feed || [ $? = 2 ]
	expect "$(ask '.versions[].skill' log)" deploy
}

test_a_fed_write_is_recorded_at_once_in_a_folder_that_had_another_name() {
	configure 'backend: poll' 'poll: 1h'
	make_skill "$ROOT/a" old
	start_watcher
	mv "$ROOT/a" "$ROOT/b"
	make_skill "$ROOT/a" new
	feed_write s1 "$ROOT/a/SKILL.md"
	feed_write s1 "$ROOT/b/SKILL.md"
	# A query would make the watcher look again.
	expect "$(sqlite3 "$STATE/store.db" "SELECT count(*) FROM entry WHERE name = 'b'")" 1
}

test_it_works_the_same_without_a_watcher() {
	run 0 sync
	make_skill "$ROOT/deploy" "$LINE"
	{ page harness=acme && deploy_written harness=acme; } | run 0 feed
	expect "$(changes deploy)" created
	expect "$(writer deploy)" 'acme s1'
	expect "$(origins deploy 5)" 'web https://docs.example/a strong recorded'
}

test_a_version_that_is_recorded_already_gets_its_writer() {
	start_watcher
	make_skill "$ROOT/deploy" "$LINE"
	expect "$(writer deploy)" 'null null'
	{ page && deploy_written; } | run 0 feed
	expect "$(changes deploy)" created
	expect "$(writer deploy)" 'feed s1'
}

test_a_write_that_changes_nothing_claims_no_earlier_edit() {
	start_watcher
	make_skill "$ROOT/deploy" "$LINE"
	settle
	make_skill "$ROOT/deploy" "$LINE"
	{ page && deploy_written; } | run 0 feed
	expect "$(writer deploy)" 'null null'
}

test_the_next_edit_by_hand_is_not_the_sessions() {
	start_watcher
	make_skill "$ROOT/deploy"
	{ page && deploy_written; } | run 0 feed
	echo "$LINE" >>"$ROOT/deploy/SKILL.md"
	expect "$(writer deploy@2)" 'null null'
	expect "$(origins deploy 5)" 'web https://docs.example/a strong inferred'
}

test_a_source_read_after_the_write_is_no_origin() {
	make_skill "$ROOT/deploy" "$LINE"
	{ deploy_written && page; } | run 0 feed
	expect "$(origins deploy 5)" ''
	make_skill "$ROOT/late" "$LINE"
	{
		page session=s2 time=2026-03-01T10:00:00Z
		event type=write session=s2 "path=$ROOT/late/SKILL.md" time=2026-03-01T09:00:00Z
	} | run 0 feed
	expect "$(writer late)" 'feed s2'
	expect "$(ask '.lines[4].origins[] | select(.session == "s2")' blame late)" ''
}

test_one_id_in_two_harnesses_is_two_sessions() {
	make_skill "$ROOT/deploy" "$LINE"
	{ page harness=one && deploy_written harness=two; } | run 0 feed
	expect "$(origins deploy 5)" ''
}

test_a_skill_source_needs_only_its_path() {
	make_skill "$ROOT/basics" "$LINE"
	make_skill "$ROOT/deploy" "$LINE"
	{
		event type=source session=s1 kind=skill "locator=$ROOT/basics/SKILL.md"
		deploy_written
	} | run 0 feed
	expect "$(origins deploy 5)" 'skill basics@1 strong recorded'
}

test_a_side_file_and_a_removal_can_be_fed() {
	start_watcher
	make_skill "$ROOT/deploy"
	settle
	echo "$LINE" >"$ROOT/deploy/notes.md"
	{ page && deploy_written "path=$ROOT/deploy/notes.md"; } | run 0 feed
	expect "$(origins deploy 1 notes.md)" 'web https://docs.example/a strong recorded'
	rm -r "$ROOT/deploy"
	deploy_written session=s2 | run 0 feed
	expect "$(changes deploy)" 'created modified removed'
	expect "$(writer deploy)" 'feed s2'
}

test_removals_can_be_fed_after_they_have_been_recorded() {
	make_skill "$ROOT/deploy"
	make_skill "$ROOT/other" unlike
	start_watcher
	rm -r "$ROOT/deploy"
	run 0 sync
	rm -r "$ROOT/other"
	run 0 sync
	feed_write s2 "$ROOT/deploy/SKILL.md"
	expect "$(writer deploy), $(writer other)" 'feed s2, null null'
}

test_a_write_in_a_project_root_teaches_the_project() {
	make_skill ~/app/.claude/skills/deploy "$LINE"
	cd ~/app || exit
	{ page && deploy_written path=.claude/skills/deploy/SKILL.md; } | run 0 feed
	expect "$(origins deploy 5)" 'web https://docs.example/a strong recorded'
}

test_a_write_outside_the_roots_is_refused() {
	make_skill ~/elsewhere/deploy
	deploy_written "path=$HOME/elsewhere/deploy/SKILL.md" >in
	run 2 feed <in
	expect_in "$ERR" "stdin:1: '$HOME/elsewhere/deploy/SKILL.md' is in no watched skill"
	deploy_written "path=$ROOT/nothing/SKILL.md" >in
	run 2 feed <in
	expect_in "$ERR" 'stdin:1: cannot find'
}

refuses_bad_lines() {
	local line cause n=0
	while IFS='|' read -r line cause; do
		n=$((n + 1))
		{ page "session=before$n" && echo && echo "$line" && page "session=after$n"; } >in.jsonl
		run 2 feed in.jsonl
		expect_in "$ERR" "in.jsonl:3: $cause"
		expect "$(ask .sources status)" "$n"
	done <<-'END'
		{"type":"source"|not a JSON object on one line: it ends too early
		[1]|not a JSON object
		{"type":"read","session":"s"}|"type" must be source or write
		{"type":"write","path":"/a"}|"session" is missing
		{"type":"write","session":7,"path":"/a"}|"session" must be a string
		{"type":"source","session":"s","kind":"page","text":"a"}|"kind" must be user, web
		{"type":"source","session":"s","kind":"web","text":"a"}|"locator" is missing
		{"type":"source","session":"s","kind":"user"}|"text" is missing
		{"type":"source","session":"s","kind":"user","text":"a","time":"noon"}|"time" must be
		{"type":"source","session":"s","kind":"skill","locator":"/no/SKILL.md"}|cannot read the skill
	END
}

test_a_bad_line_is_named_and_the_lines_before_are_kept() {
	refuses_bad_lines
}

test_a_bad_line_does_not_end_the_watcher() {
	start_watcher
	refuses_bad_lines
	settle
}

test_a_line_past_a_limit_is_refused() {
	{ page && head -c $((64 * 1024 * 1024 + 1)) /dev/zero | tr '\0' x; } >long
	run 2 feed long
	expect_in "$ERR" 'long:2: the line is over the limit of 64 MiB'
	expect "$(ask .sources status)" 1
	{ printf '{"a":' && printf '[%.0s' {1..200}; } >deep
	run 2 feed deep
	expect_in "$ERR" 'deep:1: not a JSON object on one line: it nests more than 128'
}

test_lines_are_counted_across_batches() {
	head -c 100000 /dev/zero | tr '\0' ' ' >blank
	for _ in {1..60}; do
		cat blank && page
	done >in
	echo oops >>in
	run 2 feed in
	expect_in "$ERR" 'in:61: '
}

test_a_feed_as_windows_saves_it() {
	local n=0 form
	for form in "sed 1s/^/\xef\xbb\xbf/;s/$/\r/" "iconv -t UTF-16" "head -c -1"; do
		n=$((n + 1))
		make_skill "$ROOT/s$n" "$LINE"
		{ page "session=$n" && deploy_written "session=$n" "path=$ROOT/s$n/SKILL.md"; } | $form >in
		run 0 feed in
		expect "$(origins "s$n" 5)" 'web https://docs.example/a strong recorded'
	done
}

test_an_open_pipe_holds_nobody_up() {
	mkfifo pipe
	skilltrail feed <pipe &
	local feeder=$!
	exec 3>pipe
	page >&3
	start_watcher 3>&-
	make_skill "$ROOT/deploy" "$LINE"
	deploy_written >&3
	exec 3>&-
	wait "$feeder"
	expect "$(origins deploy 5)" 'web https://docs.example/a strong recorded'
}
