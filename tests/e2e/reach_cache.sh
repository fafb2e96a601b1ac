# shellcheck shell=bash
# The watcher keeps what it found for the hook, but never once it is untrue.
# shellcheck source=tests/reach.sh
. "$TOP/tests/reach.sh"

HARNESS=claude-code
BALLAST=100000

# The findings, without the news of what has changed.
findings() {
	skilltrail-hook $HARNESS <<<'{}' | jq -r .systemMessage |
		search -oE '(DARK|DUPLICATE|GONE) [a-z-]+|BLIND|cannot check skills' | xargs
}

# By the watcher itself. The whole process is also charged for workers that end.
bytes_read() {
	awk '$1 == "rchar:" { print $2 }' "/proc/$WATCHER/task/$WATCHER/io"
}

# A fresh look reads every skill, and so shows in the count of bytes.
begin() {
	make_skill ~/.pi/agent/skills/ballast "$(printf "%${BALLAST}s" .)"
	start_watcher "$@"
	bytes_read >/dev/null 2>&1 || skip 'the kernel does not tell what a process reads'
}

# Waits until an answer comes from memory. Only old enough files are trusted.
expect_kept() {
	local before tries
	expect "$(findings)" "$1"
	for ((tries = 0; tries < 300; tries++)); do
		before=$(bytes_read)
		expect "$(findings)" "$1"
		(($(bytes_read) - before >= BALLAST)) || return 0
	done
	fail 'every answer was worked out afresh'
}

test_a_change_to_an_instruction_file_is_seen() {
	make_skill "$CLAUDE/one"
	make_skill "$ROOT/two"
	route_to one
	begin
	expect_kept ''
	touch -r CLAUDE.md ~/times
	route_to two
	touch -r ~/times CLAUDE.md
	expect_kept 'DARK two'
	echo 'Use the one skill. See @more.md' >CLAUDE.md
	expect_kept ''
	cp AGENTS.md more.md
	expect_kept 'DARK two'
	rm more.md
	mkdir -p .claude/rules
	expect_kept ''
	cp AGENTS.md .claude/rules/new.md
	expect_kept 'DARK two'
	rm .claude/rules/new.md
	expect_kept ''
	cp AGENTS.md ~/CLAUDE.md
	expect_kept 'DARK two'
}

test_a_change_to_settings_or_rules_is_seen() {
	make_skill "$CLAUDE/one"
	route_to one
	begin
	expect_kept ''
	echo '{"skillOverrides": {"one": "off"}}' >~/.claude/settings.json
	expect_kept 'DARK one'
	rm ~/.claude/settings.json
	expect_kept ''
	mkdir -p ~/.config/skilltrail/rules/harnesses
	expect_kept ''
	echo '[' >~/.config/skilltrail/rules/harnesses/mine.yaml
	expect "$(findings)" 'cannot check skills'
}

test_a_change_to_the_skills_is_seen() {
	make_skill "$CLAUDE/group/one"
	route_to one
	begin
	expect_kept 'DARK one'
	ln -s group/one "$CLAUDE/one"
	expect_kept ''
	ln -sfn nowhere "$CLAUDE/one"
	expect_kept 'DARK one'
	rm -r "${CLAUDE:?}"/*
	expect_kept 'GONE one'
}

test_a_change_that_makes_no_version_is_seen() {
	make_skill "$CLAUDE/one"
	mkdir -p "$CLAUDE/node_modules/two"
	route_to one two
	begin
	expect_kept ''
	make_skill "$CLAUDE/node_modules/two"
	expect_kept 'DARK two'
	rm -r "$CLAUDE/node_modules/two"
	expect_kept ''
	echo 'Steps.' >"$CLAUDE/two.md"
	expect_kept ''
	printf -- '---\ndescription: Steps\n---\n' >"$CLAUDE/two.md"
	expect_kept 'DARK two'
}

test_a_write_by_a_hard_link_is_seen() {
	make_skill "$CLAUDE/one"
	echo 'Steps.' >~/notes.md
	ln ~/notes.md "$CLAUDE/two.md"
	route_to one two
	begin
	expect_kept ''
	printf -- '---\ndescription: Steps\n---\n' >~/notes.md
	expect_kept 'DARK two'
}

test_copies_in_an_unwatched_plugin_that_come_to_differ_are_seen() {
	make_skill ~/one/skills/deploy
	mkdir -p ~/one/skills/deploy/scripts ~/.claude/plugins
	echo true >~/one/skills/deploy/scripts/run
	cp -R ~/one ~/two
	jq -n --arg home ~ '{plugins: {"one@m": {installPath: "\($home)/one"},
		"two@m": {installPath: "\($home)/two"}}}' >~/.claude/plugins/installed_plugins.json
	echo '{"enabledPlugins": {"one@m": true, "two@m": true}}' >~/.claude/settings.json
	route_to deploy
	begin
	expect_kept ''
	echo false >~/two/skills/deploy/scripts/run
	expect_kept 'DUPLICATE deploy'
}

test_each_harness_and_directory_has_its_own_answer() {
	make_skill "$ROOT/one"
	route_to one
	mkdir ~/other
	begin
	expect_kept 'DARK one'
	HARNESS=codex expect_kept ''
	(cd ~/other && expect "$(findings)" '')
	expect_kept 'DARK one'
}

test_the_answer_outlasts_a_rescan() {
	local before
	make_skill "$ROOT/one"
	route_to one
	begin
	expect_kept 'DARK one'
	run 0 sync
	before=$(bytes_read)
	expect "$(findings)" 'DARK one'
	expect $(($(bytes_read) - before < BALLAST)) 1
}

# The very next answer comes from memory.
expect_ready() {
	local before
	before=$(bytes_read)
	expect "$(findings)" "$1"
	(($(bytes_read) - before < BALLAST)) || fail 'the answer was worked out afresh'
}

test_the_answer_is_ready_after_a_change() {
	local before
	make_skill "$CLAUDE/one"
	make_skill "$ROOT/two"
	route_to one
	begin
	expect_kept ''
	route_to two
	run 0 sync
	expect_ready 'DARK two'
	before=$(bytes_read)
	make_skill "$CLAUDE/two"
	await_bytes $((before + BALLAST))
	expect "$(findings)" ''
}

test_a_new_version_of_a_memory_leaves_the_routes_alone() {
	local memory=~/.claude/projects/-app/memory before
	make_skill "$ROOT/two"
	route_to two
	mkdir -p "$memory"
	echo one >"$memory/MEMORY.md"
	begin
	expect_kept 'DARK two'
	before=$(bytes_read)
	echo two >>"$memory/MEMORY.md"
	settle
	expect "$(findings)" 'DARK two'
	(($(bytes_read) - before < BALLAST)) || fail 'the routes were worked out afresh'
}

# While ~/mark exists, the watcher is held up at the first of many skills.
begin_held() {
	local i
	make_skill "$CLAUDE/a" "HOLD $(printf "%${BALLAST}s" .)"
	for i in {1..40}; do make_skill "$CLAUDE/group/s$i"; done
	route_to a
	begin env LD_PRELOAD="$(dirname "$(command -v skilltrail)")/tests/preload/trip.so" \
		ASAN_OPTIONS="$ASAN_OPTIONS:verify_asan_link_order=0" \
		TRIP_HOW=hold TRIP_ON=HOLD TRIP_MARK="$HOME/mark" TRIP_IN=skilltrail
	expect_kept ''
	run 0 sync
	: >~/mark
}

await_bytes() {
	until (($(bytes_read) >= $1)); do sleep 0.02; done
}

test_a_request_interrupts_work_ahead() {
	local before
	begin_held
	before=$(bytes_read)
	route_to s1
	until [ -s ~/mark ]; do sleep 0.02; done
	SKILLTRAIL_WAIT=0 findings >/dev/null
	rm ~/mark
	# The first skill, and then both again.
	await_bytes $((before + 3 * BALLAST))
	expect_kept 'DARK s'
}

test_a_walk_that_a_hook_had_no_time_for_is_finished() {
	local before
	begin_held
	before=$(bytes_read)
	export SKILLTRAIL_ROUTES=$PWD/AGENTS.md
	findings >/dev/null
	rm ~/mark
	await_bytes $((before + 4 * BALLAST))
	expect_kept ''
}
