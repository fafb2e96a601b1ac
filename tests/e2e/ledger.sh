# shellcheck shell=bash
# Hermes's background review and curator, which leave only a ledger.
# shellcheck source=tests/database.sh
. "$TOP/tests/database.sh"

manifest() {
	{ [ ! -d "$1" ] || find "$1" -type f -exec sha256sum {} +; } |
		jq -Rn '[inputs | {path: .[66:], sha256: .[:64]}]'
}

# usage: entry ACTOR ACTION FOLDER EVIDENCE BEFORE AFTER
entry() {
	stamp
	jq -cn --arg id "$RANDOM$RANDOM" --arg ts "${STAMP%Z}000+00:00" --arg actor "$1" \
		--arg action "$2" --arg skill "${3##*/}" --argjson evidence "{$4}" \
		--argjson before "$5" --argjson after "$6" '$ARGS.named' \
		>>"${LEDGER:-$SKILLS/.curator_ledger.jsonl}"
}

# usage: deed ACTOR ACTION FOLDER EVIDENCE COMMAND
deed() {
	local before
	before=$(manifest "$3")
	carry_out "$5"
	entry "${@:1:4}" "$before" "$(manifest "$3")"
	next_tick
}

# usage: review LINE
review() {
	deed curator patch "$DEMO" '"session_id":"s1"' "echo '$1' >>$DEMO/SKILL.md"
}

# usage: archive FOLDER
archive() {
	local before to=$SKILLS/.archive/${1##*/}
	before=$(manifest "$1")
	mkdir -p "${to%/*}" && mv "$1" "$to"
	entry curator archive "$1" '' "$before" "$(manifest "$to")"
}

# usage: actor SKILL[@N]
actor() {
	ask '.versions[0].writer | "\(.harness) \(.session) \(.actor)"' log "$1"
}

start() {
	hermes s1 "$@"
	DEMO=$SKILLS/demo
	make_skill "$DEMO"
	sync_now
	next_tick
}

# usage: merge BARRIER ARCHIVED
# The demo skill gains two lines of a page, and is then merged into ops-all.
merge() {
	local before
	extract a "$PURGE $ROTATE"
	add_line "$DEMO" "$PURGE"
	add_line "$DEMO" "$ROTATE"
	make_skill "$SKILLS/ops-all" "$LABEL"
	$1
	deed curator patch "$SKILLS/ops-all" '' "tail -n 2 $DEMO/SKILL.md >>$SKILLS/ops-all/SKILL.md"
	$1
	before=$(manifest "$DEMO")
	if $2; then archive "$DEMO"; else rm -r "$DEMO"; fi
	entry curator delete "$DEMO" '"absorbed_into":"ops-all","archived":'"$2" "$before" '[]'
	sync_now
}

test_a_review_has_the_sources_of_its_parent_session() {
	start ~/.hermes/profiles/work
	start_watcher
	extract a "$PURGE"
	review "$PURGE"
	expect "$(actor demo)" 'hermes s1 curator'
	expect_in "$(skilltrail log)" 'hermes curator s1'
	expect_recorded demo '5 web https://docs.example/a'
	run 0 verify
}

test_what_the_session_read_afterwards_is_no_origin() {
	start
	review "$PURGE"
	extract a "$PURGE"
	sync_now
	expect "$(actor demo), $(all_origins demo)" 'hermes s1 curator, '
}

test_the_ledger_and_the_transcript_may_come_late() {
	local read
	start
	read=$(now_ms)
	LEDGER=$TMPDIR/late review "$PURGE"
	sync_now
	expect "$(actor demo)" 'null null null'
	cp "$TMPDIR/late" "$SKILLS/.curator_ledger.jsonl"
	sync_now
	expect "$(actor demo)" 'hermes s1 curator'
	AT=$read extract a "$PURGE"
	sync_now
	expect_recorded demo '5 web https://docs.example/a'
}

test_only_the_content_that_the_ledger_names_is_its_actors() {
	start
	review "$PURGE"
	sync_now
	by_hand "echo '$ROTATE' >>$DEMO/SKILL.md"
	sync_now
	expect "$(actor demo)" 'null null null'
	by_hand "sed -i 6d $DEMO/SKILL.md"
	sync_now
	expect "$(actor demo), $(actor demo@2)" 'null null null, hermes s1 curator'
}

test_lines_are_only_inferred_if_somebody_else_wrote_in_between() {
	start
	extract a "$PURGE $ROTATE $VACUUM $LABEL"
	review "$PURGE"
	review "$ROTATE"
	sync_now
	expect_recorded demo '5 web https://docs.example/a' '6 web https://docs.example/a'
	by_hand "echo '$VACUUM' >>$DEMO/SKILL.md"
	review "$LABEL"
	sync_now
	expect "$(origins demo 7)" 'web https://docs.example/a strong inferred'
}

test_the_agents_own_change_gains_its_actor() {
	start
	say "$PURGE"
	use skill_manage '"action":"patch","name":"demo","new_string":%s' "$PURGE"
	deed agent patch "$DEMO" '"session_id":"s1"' "echo '$PURGE' >>$DEMO/SKILL.md"
	get '{"success": true}'
	sync_now
	expect "$(actor demo)" 'hermes s1 agent'
	expect_recorded demo '5 user prompt'
}

test_a_side_file_that_is_gutted() {
	start
	seq 100 >"$DEMO/run.py"
	sync_now
	deed curator write_file "$DEMO" '"file_path":"run.py"' "seq 20 >$DEMO/run.py"
	sync_now
	expect "$(actor demo) $(ask '.versions[0].removed' log)" 'hermes null curator 80'
}

test_an_archived_skill_shows_as_such() {
	start
	archive "$DEMO"
	sync_now
	expect "$(ask '.versions[0] | "\(.change) \(.writer.actor) \(.writer.action)"' log demo)" \
		'moved curator archive'
	expect_in "$(skilltrail log)" '.archive/demo, archived'
}

test_merged_lines_keep_their_origins() {
	start
	merge sync_now true
	expect_recorded ops-all '6 skill demo@2' '7 skill demo@2'
	expect "$(ask '.sources[] | select(.kind == "web") | "\(.locator) \(.evidence)"' trace ops-all)" \
		'https://docs.example/a recorded'
	expect "$(ask '.versions[0].writer | "\(.actor) \(.merged_from)"' log ops-all)" 'curator ["demo"]'
	expect "$(ask '.versions[0].writer | "\(.action) \(.merged_into)"' log demo)" 'archive ops-all'
	expect_in "$(skilltrail log)" 'SKILL.md, merged from demo'
	expect_in "$(skilltrail log)" 'merged into ops-all, archived'
	run 0 verify
}

test_a_route_to_an_archived_skill_names_the_one_that_took_it_in() {
	start
	merge sync_now true
	echo 'Use the demo skill.' >AGENTS.md
	run 1 reach --harness hermes
	expect_in "$OUT" 'DARK demo'
	expect_in "$OUT" 'its text is now in ops-all'
}

test_a_merged_skill_that_is_deleted_outright() {
	start
	start_watcher
	merge settle false
	expect "$(ask '.versions[0] | "\(.change) \(.writer.merged_into)"' log demo)" 'removed ops-all'
	expect "$(origins ops-all 6 | sed 's/@[0-9]//')" 'skill demo strong recorded'
}

test_a_merge_from_before_the_first_run() {
	hermes s1
	DEMO=$SKILLS/demo
	make_skill "$DEMO"
	merge true true
	expect "$(actor ops-all)" 'hermes null curator'
	expect_in "$(origins ops-all 6)" 'skill demo@1 strong'
}

test_a_rewritten_or_damaged_ledger_changes_nothing() {
	local before
	start
	merge sync_now true
	before=$(ask .hash head)
	sed -i '1i {"id":"x","actor":"curator","after":[{"path":"a","sha256":3},7]}\nnot json' \
		"$SKILLS/.curator_ledger.jsonl"
	sync_now
	expect "$(ask .hash head)" "$before"
	expect "$(ask '.readers[0] | "\(.unknown) \(.unreadable)"' status)" '1 1'
}
