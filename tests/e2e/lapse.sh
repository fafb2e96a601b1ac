# shellcheck shell=bash
# What comes and goes while the watcher reads no events leaves a gap.
# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"

export ALSO_WITH=fanotify

# usage: while_paused COMMAND...
while_paused() {
	run 0 sync
	kill -STOP "$WATCHER"
	until grep -q '^State:.T' "/proc/$WATCHER/status"; do :; done
	"$@"
	kill -CONT "$WATCHER"
	run 0 sync
}

expect_lapses() {
	local count
	count=$(ask '[.recent_gaps[] | select(.cause == "lapse")] | length' status)
	expect "$count" "$1"
}

pass_files() {
	local file
	for file; do
		echo 'Come and gone.' >"$file"
		rm "$file"
	done
}

# usage: pass_skill FOLDER [TOP]
pass_skill() {
	make_skill "$1"
	rm -r "${2:-$1}"
}

test_a_file_that_comes_and_goes_in_a_pause_is_a_gap() {
	mkdir -p "$SKILL/scripts" "$SKILL/logs"
	watch_demo
	while_paused pass_files "$SKILL/extra.md"
	expect_lapses 1
	while_paused pass_files "$SKILL/scripts/run.sh"
	expect_lapses 2
	# A program is no runtime data, wherever it lies.
	while_paused pass_files "$SKILL/logs/run.sh"
	expect_lapses 3
	expect "$(changes demo)" found
}

test_a_skill_that_comes_and_goes_in_a_pause_is_a_gap() {
	mkdir -p ~/.gemini/extensions
	watch_demo
	while_paused pass_skill "$ROOT/brief"
	expect_lapses 1
	while_paused pass_skill ~/.claude/skills/brief ~/.claude
	expect_lapses 2
	while_paused pass_skill ~/.gemini/extensions/x/skills/brief ~/.gemini/extensions/x
	expect_lapses 3
}

make_noise() {
	echo more >>"$SKILL/run.log"
	echo '{}' >>~/.claude/projects/work/session.jsonl
	mkdir "$SKILL/__pycache__" "$SKILL/cache" "$SKILL/logs/today" ~/unrelated
	pass_files "$SKILL/other.log" "$SKILL/logs/out.json" ~/notes.md \
		~/.agents/notes.md ~/.gemini/extensions/enabled.json
}

test_runtime_data_and_unrelated_files_in_a_pause_are_no_gap() {
	mkdir -p "$SKILL/logs" ~/.claude/projects/work ~/.gemini/extensions
	echo first >"$SKILL/run.log"
	watch_demo
	while_paused make_noise
	expect_lapses 0
}
