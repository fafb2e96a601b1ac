# shellcheck shell=bash
# Where skills are looked for, and how the walk gets there.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"
export ALSO_WITH='fanotify poll'

HOME_ROOTS=(.claude/skills .claude/plugins/cache/market/tool/1.0.0/skills
	.agents/skills .codex/skills .codex/plugins/cache/market/tool/1/skills
	.gemini/skills .gemini/extensions/tool/skills
	.hermes/skills/category .hermes/profiles/work/skills .hermes/plugins/tool/skills
	.config/opencode/skills .config/opencode/skill .opencode/skills
	.pi/agent/skills .pi/agent/git/host/owner/repo/skills
	.copilot/skills .cursor/skills .qwen/skills .openclaw/skills
	.openclaw/workspace/skills .openclaw/agents/main/agent/workshop-skills)
PROJECT_ROOTS=(.claude/skills .agents/skills .codex/skills .gemini/skills
	.hermes/skills .opencode/skills .opencode/skill .pi/skills
	.cursor/skills .github/skills .qwen/skills)

# usage: fill_roots DIR ROOT...
# Makes a skill in each, and prints their paths, sorted.
fill_roots() {
	local root
	for root in "${@:2}"; do
		make_skill "$1/$root/demo" "$root"
		echo "$1/$root/demo"
	done | sort
}

# usage: paths CHANGE
paths() {
	ask ".versions[] | select(.change == \"$1\") | .path" log | sort
}

# usage: claude_session CWD
claude_session() {
	mkdir -p ~/.claude/projects/p
	jq -cn --arg cwd "$1" '{type: "user", $cwd, sessionId: "s1", uuid: "u1",
		timestamp: (now | todate), message: {role: "user", content: "Hello."}}' \
		>>~/.claude/projects/p/s1.jsonl
}

test_the_roots_of_all_harnesses_are_searched() {
	local made
	made=$(fill_roots ~ "${HOME_ROOTS[@]}")
	run 0 sync
	expect "$(paths found)" "$made"
}

test_the_roots_of_all_harnesses_may_appear_later() {
	local made
	start_watcher
	made=$(fill_roots ~ "${HOME_ROOTS[@]}")
	expect "$(paths created)" "$made"
	expect "$(gaps)" ''
}

test_the_harnesses_own_variables_move_their_roots() {
	local made
	export CLAUDE_CONFIG_DIR=~/a CODEX_HOME=~/b GEMINI_CLI_HOME=~/c \
		HERMES_HOME=~/d XDG_CONFIG_HOME=~/e PI_CODING_AGENT_DIR=~/f
	made=$(fill_roots ~ {a,b,c/.gemini,d,e/opencode,f}/skills)
	run 0 sync
	expect "$(paths found)" "$made"
}

test_project_roots_are_learned_from_a_session() {
	local made
	made=$(fill_roots ~/project "${PROJECT_ROOTS[@]}")
	start_watcher
	expect "$(changes)" ''
	claude_session ~/project
	expect "$(paths found)" "$made"
	echo new >>~/project/.pi/skills/demo/SKILL.md
	expect "$(paths modified)" ~/project/.pi/skills/demo
}

test_project_roots_are_learned_up_to_the_top_of_the_repository() {
	mkdir -p ~/work/project/{.git,src/deep}
	make_skill ~/work/project/.claude/skills/inside
	make_skill ~/work/.claude/skills/outside
	claude_session ~/work/project/src/deep
	run 0 sync
	expect "$(history_by_name)" 'inside found'
}

test_a_project_is_remembered_after_its_transcript_has_gone() {
	mkdir ~/project
	claude_session ~/project
	run 0 sync
	rm -r ~/.claude
	start_watcher
	make_skill ~/project/.agents/skills/demo
	expect "$(changes)" created
}

test_roots_come_from_the_settings() {
	# shellcheck disable=SC2016 # for skilltrail to expand
	configure 'roots:' '  - ~/one' '  - ${PLACE}/two' '  - ~/many/*/skills'
	make_skill ~/one/a
	make_skill ~/place/two/b
	make_skill ~/many/x/skills/c
	make_skill ~/many/x/other/d
	PLACE=~/place run 0 sync
	expect "$(PLACE=~/place history_by_name)" 'a found, b found, c found'
}

test_roots_come_from_the_environment() {
	make_skill ~/one/a
	make_skill ~/two/b
	SKILLTRAIL_ROOTS=~/one/::two run 0 sync
	expect "$(history_by_name)" 'a found, b found'
}

test_sync_tells_of_a_root_that_the_watcher_lacks() {
	make_skill ~/one/a
	watch_demo
	SKILLTRAIL_ROOTS=~/one run 0 sync
	expect_in "$ERR" "does not cover '$HOME/one'"
	SKILLTRAIL_ROOTS=$ROOT run 0 sync
	expect "$ERR" ''
}

test_a_root_that_is_no_longer_set_removes_nothing() {
	make_skill ~/one/demo
	SKILLTRAIL_ROOTS=~/one run 0 sync
	run 0 sync
	expect "$(changes)" found
	expect "$(ask .uncovered status)" 1
}

test_a_bad_setting_names_its_file_line_and_cause() {
	configure 'depth: 3' 'settle: soon'
	run 2 watch
	expect_in "$ERR" "config.yaml:2: 'settle' needs a number and a unit"
	configure 'roots:' '  - /fine' '  - relative'
	run 2 sync
	expect_in "$ERR" "config.yaml:3: root 'relative'"
}

test_a_root_that_vanishes_is_watched_when_it_returns() {
	watch_demo
	rm -r ~/.agents
	expect "$(changes)" 'found removed'
	make_skill "$ROOT/other"
	expect "$(changes other)" created
	echo new >>"$ROOT/other/SKILL.md"
	expect "$(changes other)" 'created modified'
}

test_a_home_that_vanishes_is_watched_when_it_returns() {
	export XDG_STATE_HOME=$HOME/state HOME=$HOME/lab/home
	make_skill ~/.claude/skills/old
	start_watcher
	rm -r "${HOME%/home}"
	settle
	make_skill ~/.claude/skills/new
	expect "$(history_by_name)" 'new created, old found, old removed'
	rm -r ~ && make_skill ~/.claude/skills/third unlike
	expect "$(ask '.versions | length' log third)" 1
}

test_a_root_replaced_by_another_gives_only_the_differences() {
	make_skill "$ROOT/same"
	make_skill "$ROOT/gone"
	be_patient
	watch_demo
	cp -r "$ROOT" ~/next
	rm -r ~/next/gone
	echo new >>~/next/demo/SKILL.md
	mv "$ROOT" ~/last
	mv ~/next "$ROOT"
	expect "$(history_by_name)" \
		'demo found, demo modified, gone found, gone removed, same found'
	echo newer >>"$FILE"
	expect "$(changes demo)" 'found modified modified'
}

test_a_linked_root_can_be_pointed_elsewhere() {
	make_skill ~/one/demo old
	make_skill ~/two/demo new
	mkdir ~/.agents
	ln -s ~/one "$ROOT"
	start_watcher
	ln -sfn ~/two "$ROOT"
	expect_one_edit
	echo newer >>~/two/demo/SKILL.md
	expect "$(changes)" 'found modified modified'
}

test_a_dangling_link_counts_once_its_target_appears() {
	mkdir -p "$ROOT"
	ln -s ~/dots/skills/demo "$SKILL"
	start_watcher
	make_skill ~/dots/skills/demo
	expect "$(changes)" created
}

test_a_root_that_is_a_file_counts_once_it_is_a_folder() {
	mkdir ~/.agents
	echo text >"$ROOT"
	start_watcher
	rm "$ROOT"
	make_skill "$SKILL"
	expect "$(changes)" created
}

test_what_lies_below_the_depth_limit_is_listed_as_not_walked() {
	make_skill "$ROOT/1/2/3/4/5/6/7/eight"
	make_skill "$ROOT/1/2/3/4/5/6/7/8/nine"
	run 0 sync
	expect "$(history_by_name)" 'eight found'
	expect "$(ask '.notices[] | "\(.cause) \(.path)"' status)" \
		"not-walked $ROOT/1/2/3/4/5/6/7/8/nine"
	configure 'depth: 9'
	run 0 sync
	expect "$(ask .skills status) $(notices)" '2 '
}

test_folders_too_many_to_list_as_not_walked_are_summed_up() {
	configure 'depth: 1'
	mkdir -p "$ROOT"/group/{1..60}
	run 0 sync
	run 0 status
	expect_in "$OUT" 'more places than are listed'
	expect "$(ask .gaps status)" 21
}

test_a_lower_depth_limit_removes_nothing() {
	make_skill "$ROOT/group/demo"
	run 0 sync
	configure 'depth: 1'
	run 0 sync
	expect "$(changes)" found
}

test_the_walk_survives_link_loops() {
	mkdir -p "$ROOT/group" "$SKILL"
	ln -s self "$ROOT/self"
	ln -s ping "$ROOT/pong"
	ln -s pong "$ROOT/ping"
	ln -s .. "$ROOT/group/up"
	ln -s . "$SKILL/here"
	ln -s SKILL.md "$ROOT/group/SKILL.md"
	watch_demo
	echo new >>"$FILE"
	expect_one_edit
	expect "$(gaps)" ''
}

test_one_real_directory_is_one_skill_under_its_own_name() {
	mkdir -p ~/.claude/skills ~/.gemini "$ROOT"
	ln -s "$ROOT" ~/.gemini/skills
	ln -s "$SKILL" ~/.claude/skills/alias
	watch_demo
	ln -s demo "$ROOT/another"
	echo new >>~/.claude/skills/alias/SKILL.md
	expect "$(history_by_name)" 'demo found, demo modified'
	rm ~/.claude/skills/alias "$ROOT/another" ~/.gemini/skills
	expect_one_edit
}

test_a_skill_counts_under_its_real_root_rather_than_a_link_to_it() {
	make_skill "$SKILL"
	mkdir ~/.claude
	ln -s "$ROOT" ~/.claude/skills
	run 0 sync
	expect "$(ask '.roots[] | select(.skills > 0) | .path' status)" "$ROOT"
}
