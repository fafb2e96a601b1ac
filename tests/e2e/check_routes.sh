# shellcheck shell=bash disable=SC2016
# The routes that check reports, with a base and without.

git init -qb main ~/app
cd ~/app || exit

skills() {
	local dir
	for dir; do
		mkdir -p "$dir"
		printf -- '---\nname: %s\ndescription: Does one thing.\n---\nStep one.\n' "${dir##*/}" >"$dir/SKILL.md"
	done
}

# usage: route FILE NAME...
route() {
	mkdir -p "$(dirname "$1")"
	printf 'Use the `%s` skill.\n' "${@:2}" >>"$1"
}

user_only() {
	sed -i '2i disable-model-invocation: true' "$1/SKILL.md"
}

save() {
	git add -A
	git -c user.name=Dev -c user.email=dev@example.com commit -qm change --allow-empty
}

found() {
	ask_verdict '[.findings[] | "\(.rule) \(.file):\(.line)"] | sort | join(", ")' check "$@"
}

# Requires these findings of the change since the last commit, and undoes it.
expect_brought() {
	save
	expect "$(found --base HEAD~)" "$1"
	git reset -q --hard HEAD~
}

test_each_way_to_break_a_route_is_reported_at_every_line() {
	local lines='CLAUDE.md:1, @ CLAUDE.md:3'
	skills .claude/skills/{qa,tests}
	route CLAUDE.md qa tests qa
	save
	run 0 check
	rm -r .claude/skills/qa
	run 1 check --base HEAD
	expect_in "$OUT" 'it was .claude/skills/qa/SKILL.md'
	expect_brought "GONE ${lines/@/GONE}"
	rm -r .claude/skills/qa
	skills .claude/skills/quality
	expect_brought "GONE ${lines/@/GONE}"
	mkdir skills && mv .claude/skills/qa skills
	expect_brought "GONE ${lines/@/GONE}"
	mkdir .claude/skills/old && mv .claude/skills/qa .claude/skills/old
	expect_brought "DARK ${lines/@/DARK}"
	mkdir -p .agents/skills && mv .claude/skills/qa .agents/skills
	expect_brought "DARK ${lines/@/DARK}"
	user_only .claude/skills/qa
	expect_brought "DARK ${lines/@/DARK}"
	echo '{"skillOverrides": {"qa": "off"}}' >.claude/settings.json
	expect_brought "DARK ${lines/@/DARK}"
	mkdir .claude/commands && echo 'Another.' >.claude/commands/qa.md
	expect_brought "DUPLICATE ${lines/@/DUPLICATE}"
	rm -r .claude/skills/qa
	sed -i /qa/d CLAUDE.md
	expect_brought ''
	rm -r .claude
	expect_brought 'GONE CLAUDE.md:1, GONE CLAUDE.md:2, GONE CLAUDE.md:3'
}

test_a_route_that_was_broken_before_is_not_reported_again() {
	skills .claude/skills/{old/qa,tests}
	route CLAUDE.md qa at-home
	save
	expect "$(found)" 'DARK CLAUDE.md:1, MISSING CLAUDE.md:2'
	sed -i '1i Be brief.' CLAUDE.md
	expect_brought ''
	sed -i 's/^Use/Always use/' CLAUDE.md
	expect_brought ''
	mkdir .claude/rules && mv CLAUDE.md .claude/rules/skills.md
	expect_brought ''
	mv CLAUDE.md AGENTS.md
	expect_brought ''
	rm -r .claude/skills/old
	expect_brought ''
	sed -i '1i Before a release, load the `qa` skill.' CLAUDE.md
	expect_brought 'DARK CLAUDE.md:1'
	route CLAUDE.md elsewhere
	run 0 check --base HEAD
	expect_brought 'MISSING CLAUDE.md:3'
}

test_harnesses_that_share_a_file_give_one_finding() {
	skills .agents/skills/{qa,tests}
	route AGENTS.md qa
	mkdir .claude
	ln -s ../.agents/skills .claude/skills
	ln -s AGENTS.md CLAUDE.md
	save
	run 0 check
	rm -r .agents/skills/qa
	expect_brought 'GONE AGENTS.md:1'
	rm .claude/skills
	expect_brought 'DARK AGENTS.md:1'
	sed -i 4d .agents/skills/qa/SKILL.md
	run 1 check --base HEAD
	expect_in "$OUT" 'qa (codex): .agents/skills/qa/SKILL.md: '
}

test_a_harness_that_the_repository_does_not_use_is_not_asked() {
	skills .claude/skills/qa
	route CLAUDE.md qa
	route AGENTS.md qa
	save
	run 0 check
	sed -i /^description/d .claude/skills/qa/SKILL.md
	rm AGENTS.md
	expect_brought ''
	rm -r .claude/skills/qa
	expect_brought 'GONE AGENTS.md:1, GONE CLAUDE.md:1'
	mkdir .codex && touch .codex/config.toml
	save
	expect "$(found)" 'DARK AGENTS.md:1'
	git rm -rq .codex .claude CLAUDE.md
	skills .opencode/skills/qa .agents/skills/tests
	expect_brought ''
}

test_routes_count_in_nested_files_subagents_commands_and_skills() {
	skills .claude/skills/{qa,tests} web/.claude/skills/styles
	route web/CLAUDE.md qa styles
	route .claude/commands/ship.md qa
	route .claude/skills/tests/SKILL.md qa
	route docs/guide.md qa
	route tests/fixtures/sample/CLAUDE.md qa
	echo '@docs/guide.md' >CLAUDE.md
	mkdir .claude/agents
	printf -- '---\nname: checker\nskills: [qa]\n---\n' >.claude/agents/checker.md
	save
	expect "$(found)" ''
	rm -r .claude/skills/qa
	expect_brought "$(printf 'GONE %s, ' .claude/{agents/checker.md:3,commands/ship.md:1,skills/tests/SKILL.md:6} docs/guide.md:1)GONE web/CLAUDE.md:1"
	rm -r web/.claude
	expect_brought 'GONE web/CLAUDE.md:2'
}

test_a_nested_file_may_use_the_skills_of_the_top() {
	skills .gemini/skills/qa
	route web/GEMINI.md qa
	save
	expect "$(found)" ''
	echo '{"skills": {"disabled": ["qa"]}}' >.gemini/settings.json
	expect_brought 'DARK web/GEMINI.md:1'
}

test_a_pack_is_judged_as_if_it_were_installed() {
	skills skills/{plan,review,ship}
	route skills/ship/SKILL.md review
	save
	expect "$(found)" ''
	rm -r skills/plan
	expect_brought ''
	rm -r skills/review
	expect_brought 'GONE skills/ship/SKILL.md:6'
	sed -i 4d skills/review/SKILL.md
	expect_brought 'DARK skills/ship/SKILL.md:6'
	mkdir skills/team && mv skills/review skills/team
	expect_brought ''
}

test_a_plugin_loads_by_its_manifest() {
	skills skills/{review,ship}
	mkdir .claude-plugin
	echo '{"name": "kit"}' >.claude-plugin/plugin.json
	route skills/ship/SKILL.md kit:review
	route commands/go.md review
	route agents/checker.md review
	route CLAUDE.md ship
	save
	expect "$(found)" ''
	mkdir skills/old && mv skills/review skills/old
	expect_brought 'DARK agents/checker.md:1, DARK commands/go.md:1, DARK skills/ship/SKILL.md:6'
	echo '{"name": "tools"}' >.claude-plugin/plugin.json
	expect_brought 'GONE skills/ship/SKILL.md:6'
	rm -r skills/ship
	expect_brought 'GONE CLAUDE.md:1'
}

test_the_home_and_the_environment_have_no_say() {
	skills .claude/skills/qa ~/.claude/skills/{qa,at-home}
	echo 'Differs.' >>~/.claude/skills/qa/SKILL.md
	route CLAUDE.md qa at-home
	route ~/private.md private
	printf '@~/private.md\n@%s/private.md\n' "$HOME" >>CLAUDE.md
	mkdir -p ~/etc/claude-code
	echo '{"skillOverrides": {"qa": "off"}}' | tee ~/.claude/settings.json >~/etc/claude-code/managed-settings.json
	save
	expect "$(SKILLTRAIL_ETC=~/etc SKILLTRAIL_ROUTES=~/private.md found)" 'MISSING CLAUDE.md:2'
}

test_a_skill_that_only_lists_another_is_blamed_only_for_a_change() {
	skills .claude/skills/{old/qa,tests,style} skills/{guide,ship}
	user_only skills/ship
	echo 'Related skills: `qa`, `style`.' >>.claude/skills/tests/SKILL.md
	printf 'When you are ready, run /ship.\nThe user types /ship.\n' >>skills/guide/SKILL.md
	save
	expect "$(found)" ''
	sed -i 's/The user types/It ends with/' skills/guide/SKILL.md
	expect_brought ''
	route .claude/skills/tests/SKILL.md qa
	expect_brought 'DARK .claude/skills/tests/SKILL.md:7'
	rm -r .claude/skills/style
	expect_brought 'GONE .claude/skills/tests/SKILL.md:6'
}

test_a_line_may_give_both_the_name_and_the_path_of_a_shipped_skill() {
	skills skills/{plan,review}
	echo 'Use the [`review`](skills/review/SKILL.md) skill.' >CLAUDE.md
	save
	rm -r skills/plan
	expect_brought ''
	rm -r skills/review
	expect_brought 'GONE CLAUDE.md:1'
}

test_a_manifest_above_the_repository_has_no_say() {
	skills .agents/skills/qa
	route AGENTS.md qa
	mkdir ~/.codex-plugin ~/scratch
	echo '{"name": "stray"}' >~/.codex-plugin/plugin.json
	expect "$(TMPDIR=~/scratch found)" ''
}

test_a_deleted_skill_is_gone_even_where_loading_is_not_known() {
	skills .cursor/skills/{qa,tests}
	route .cursor/rules/team.mdc qa
	route AGENTS.md qa
	save
	expect "$(found)" ''
	sed -i /^description/d .cursor/skills/qa/SKILL.md
	expect_brought ''
	rm -r .cursor/skills/qa
	expect_brought 'GONE .cursor/rules/team.mdc:1, GONE AGENTS.md:1'
	rm -r .cursor
	expect_brought 'GONE AGENTS.md:1'
}

test_a_plugin_may_use_its_own_skills_by_their_bare_names() {
	skills .agents/skills/qa
	route AGENTS.md qa
	mkdir .codex-plugin
	echo '{"name": "kit"}' >.codex-plugin/plugin.json
	save
	expect "$(found)" ''
	rm -r .agents/skills/qa
	expect_brought 'GONE AGENTS.md:1'
}

test_the_folder_of_one_harness_is_no_project_of_another() {
	skills .agents/skills/qa .claude/skills/tests
	route .codex/AGENTS.md qa
	expect "$(found)" ''
}

test_a_path_to_a_file_of_a_deleted_skill_is_a_broken_route() {
	skills .claude/skills/{qa,tests}
	echo 'Run `.claude/skills/qa/scripts/go.sh` first.' >CLAUDE.md
	echo 'See .claude/skills/tests/notes.md and lib/skills/other/a.py.' >>CLAUDE.md
	save
	expect "$(found)" ''
	rm -r .claude/skills/qa
	expect_brought 'GONE CLAUDE.md:1'
}
