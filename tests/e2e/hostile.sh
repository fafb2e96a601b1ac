# shellcheck shell=bash
# Odd names, odd files and races, through the commands that change things.

# shellcheck source=tests/store.sh
. "$TOP/tests/store.sh"
# shellcheck source=tests/change.sh
. "$TOP/tests/change.sh"

BAD=https://bad.example/

# usage: safely STATUS ARGUMENT...
# What it prints must be UTF-8 with no command for a terminal, and JSON if asked.
safely() {
	run "$@"
	iconv -f UTF-8 -t UTF-8 <<<"$OUT$ERR" >/dev/null
	expect_not_in "$OUT$ERR" $'\e'
	[[ $* != *--json* ]] || jq -e . <<<"$OUT" >/dev/null
}

# usage: learn DIR [FILE]
# Its second version has the bad page's line, in that file too.
learn() {
	make_skill "$TMPDIR/demo" 'Keep this line.'
	mv "$TMPDIR/demo" "$1"
	ln -s "$1" "$TMPDIR/way"
	run 0 sync
	feed_source s web "$BAD" "$PURGE"
	echo "$PURGE" | tee -a "$1/SKILL.md" >"$1/${2:-notes}"
	feed_write s "$TMPDIR/way"
	rm "$TMPDIR/way"
}

test_an_odd_name_survives_every_command() {
	# shellcheck disable=SC2016 # never to be run
	local name=$'-a\nb\e[2J\xff\'"\\%s*$(touch ran)@1x' dir before id json command
	dir=$ROOT/$name
	mkdir -p "$ROOT"
	learn "$dir" "$name"
	ln -s -- "$name" "$ROOT/$name-link"
	before=$(picture "$ROOT")
	for json in '' --json; do
		for command in log diff blame trace graph resolve forget; do
			safely 0 "$command" "$dir" $json
		done
		safely 0 status $json
		safely 0 descendants "$BAD" $json
		safely 0 restore "$dir@1" --yes $json
		[ ! -e "$dir/$name" ]
		safely 0 restore "$dir@2" --yes $json
		expect "$(picture "$ROOT")" "$before"
		safely 0 revoke "$BAD" --yes $json
		expect "$(ls -A "$ROOT")" ''
		safely 1 resolve "$dir" $json
		id=$(ask '.revocations[].id' status)
		skilltrail attest "$id" >"$TMPDIR/attestation"
		safely 0 attest --verify "$TMPDIR/attestation" $json
		safely 0 revoke --undo "$id" --yes $json
		expect "$(picture "$ROOT")" "$before"
	done
	safely 0 revoke "$BAD" --yes
	safely 0 rebuild "$dir" --yes
	expect "$(tail -n +5 "$dir/SKILL.md")" 'Keep this line.'
	expect_verdict 0 INTACT
	[ ! -e ran ]
}

# Opening a FIFO would wait for ever.
test_a_fifo_in_place_of_one_of_our_files_hangs_nothing() {
	local file command status
	record one
	configure 'depth: 8'
	skilltrail checkpoint >/dev/null
	save_state sound
	for file in "$STATE"/* "$STORE"-{wal,shm,journal} ~/.config/skilltrail/config.yaml; do
		for command in log checkpoint sync; do
			load_state sound
			rm -f "$file"
			mkfifo "$file"
			status=0
			timeout -s KILL 60 skilltrail $command >/dev/null 2>"$TMPDIR/said" || status=$?
			[ $status = 0 ] || [[ $status = 2 && -s $TMPDIR/said ]] ||
				fail "$command with a FIFO at $file: status $status"
		done
	done
}

test_a_fifo_or_device_in_place_of_a_transcript_hangs_nothing() {
	mkdir -p ~/.claude/projects/p ~/.hermes/skills ~/.local/share/opencode
	mkfifo ~/.claude/projects/p/a.jsonl ~/.hermes/state.db ~/.claude/settings.json \
		~/.local/share/opencode/opencode.db ~/.claude.json
	ln -s /dev/zero ~/.claude/projects/p/b.jsonl
	watch_demo
	run 0 sync
	expect "$(changes)" found
}

# usage: at_once COMMAND...
# Runs them all together. One may be turned away, but not all, and not in silence.
at_once() {
	local i pids=() passed=0 status
	for ((i = 1; i <= $#; i++)); do
		# shellcheck disable=SC2086
		skilltrail ${!i} >/dev/null 2>"$TMPDIR/said$i" &
		pids[i]=$!
	done
	for i in "${!pids[@]}"; do
		status=0
		wait "${pids[i]}" || status=$?
		echo "${!i}: status $status: $(cat "$TMPDIR/said$i")"
		[ $status != 0 ] || passed=$((passed + 1))
		[ $status = 0 ] || [[ $status = 2 && -s $TMPDIR/said$i ]] || fail "status $status"
	done
	[ $passed != 0 ]
}

race_changes() {
	local round rounds=${SOAK:+50} first second
	mkdir -p "$ROOT"
	learn "$SKILL"
	second=$(picture "$ROOT")
	run 0 restore demo@1 --yes
	first=$(picture "$ROOT")
	for ((round = 0; round < ${rounds:-2}; round++)); do
		at_once 'restore demo@'{2,1,2}' --yes' sync gc
		[ "$(picture "$ROOT")" = "$first" ] || expect "$(picture "$ROOT")" "$second"
		run 0 restore demo@2 --yes
		at_once "revoke $BAD --yes"{,,}
		expect "$(ls -A "$ROOT")$(ask '.revocations | length' status)" 1
		at_once "revoke --undo $(ask '.revocations[].id' status) --yes"{,}
		expect "$(picture "$ROOT")" "$second"
	done
	expect "$(ask .unfinished status)" null
	expect_verdict 0 INTACT
}

test_commands_that_change_skills_race_each_other() {
	in_both_ways race_changes
}
