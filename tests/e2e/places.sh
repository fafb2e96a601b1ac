# shellcheck shell=bash
# The watcher looks wherever a harness's settings say that it loads from.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"
# shellcheck source=tests/reach.sh
. "$TOP/tests/reach.sh"
export ALSO_WITH='fanotify poll'

# usage: external_dirs LIST
external_dirs() {
	mkdir -p ~/.hermes
	echo "skills: {external_dirs: [$1]}" >~/.hermes/config.yaml
}

has_root() {
	ask "any(.roots[]; .path == \"$1\")" status
}

test_a_root_comes_and_goes_with_the_settings() {
	make_skill ~/team/api-style 'Version every endpoint.'
	start_watcher
	external_dirs ~/team
	settle
	expect "$(has_root ~/team) $(changes)" 'true found'
	make_skill ~/team/api-style 'Anything goes.'
	settle
	expect "$(changes)" 'found modified'
	external_dirs ''
	settle
	make_skill ~/team/api-style 'Nothing loads this.'
	settle
	expect "$(has_root ~/team) $(changes)" 'false found modified'
	external_dirs ~/team
	settle
	expect "$(changes)" 'found modified modified'
}

test_broken_settings_take_no_root_away_and_are_named() {
	make_skill ~/team/api-style 'Version every endpoint.'
	external_dirs ~/team
	start_watcher
	echo 'broken: [' >>~/.hermes/config.yaml
	settle
	make_skill ~/team/api-style 'Anything goes.'
	settle
	expect "$(changes)" 'found modified'
	run 0 status
	expect_in "$OUT" 'any folders that it names are not known'
	expect "$(ask_verdict '.checks[] | select(.name == "roots").state' doctor)" problem
	external_dirs ~/team
	settle
	run 0 status
	expect_not_in "$OUT" 'are not known'
}

test_settings_that_broke_while_nothing_ran_take_no_root_away() {
	make_skill ~/team/api-style 'Version every endpoint.'
	make_skill ~/app/tools/lint-all 'Lint.'
	external_dirs ~/team
	echo '{"skills": {"paths": ["tools"]}}' >opencode.json
	run 0 sync
	echo '{' >opencode.json
	make_skill ~/app/tools/lint-all 'Skip it.'
	run 0 sync
	expect "$(changes lint-all)" 'found modified'
	run 1 doctor
	expect_in "$OUT" "some may be missed: $HOME/app/opencode.json"
	echo 'broken: [' >>~/.hermes/config.yaml
	run 0 sync
	make_skill ~/team/api-style 'Anything goes.'
	run 0 sync
	expect "$(changes api-style)" 'found modified'
	external_dirs ''
	run 0 sync
	expect "$(has_root ~/team)" false
}

test_a_projects_settings_add_roots() {
	make_skill ~/app/tools/lint-all 'Lint.'
	start_watcher
	run 0 sync
	mkdir .pi
	echo '{"skills": ["../tools"]}' >.pi/settings.json
	settle
	expect "$(history_by_name)" 'lint-all found'
}

test_asking_in_a_project_has_it_recorded() {
	cd ~ || exit
	start_watcher
	make_skill ~/app/.claude/skills/demo 'Steps.'
	cd ~/app || exit
	route_to demo
	expect "$(verdicts claude-code)" REACHABLE
	cd ~ || exit
	settle
	expect "$(changes demo)" found
}

test_a_skill_among_dependencies_is_recorded_where_a_harness_looks() {
	local deps=~/.agents/skills/demo/node_modules
	make_skill ~/.agents/skills/demo 'Steps.'
	make_skill ~/.claude/plugins/cache/m/kit/1/node_modules/unread 'No harness looks here.'
	mkdir -p "$deps/plain"
	start_watcher
	make_skill "$deps/kit/skills/buried" 'Codex loads this.'
	make_skill "$CLAUDE/__pycache__" 'Claude Code loads this.'
	run 0 sync
	make_skill "$deps/kit/skills/buried" 'Changed.'
	settle
	expect "$(history_by_name)" '__pycache__ created, buried created, buried modified, demo found'
	rm -r "$deps"
	settle
	expect "$(changes buried)" 'created modified removed'
}
