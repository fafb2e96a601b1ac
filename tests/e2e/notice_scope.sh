# shellcheck shell=bash
# The notice is about one project and one harness, and uses up no other's.

# shellcheck source=tests/notice.sh
. "$TOP/tests/notice.sh"
# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"

TOLD='changed by an agent'

begin() {
	start_watcher
	expect "$(notice)$(notice ~/other)$(notice . codex)" ''
}

test_a_projects_news_is_told_only_there() {
	mkdir sub
	begin
	by_agent .claude/skills/deploy/SKILL.md
	expect "$(notice ~/other)$(notice . codex)$(notice ~)" ''
	expect_in "$(notice sub)" "$TOLD: deploy"
	expect "$(notice)" ''
}

test_news_of_the_home_is_told_in_each_project_and_harness() {
	make_skill "$ROOT/mine"
	ln -s "$ROOT/mine" "$CLAUDE"
	git worktree add -q ~/side
	begin
	by_agent "$ROOT/mine/SKILL.md"
	expect_in "$(notice ~/other)" "$TOLD: mine"
	expect_in "$(notice . codex)" "$TOLD: mine"
	expect_in "$(notice ~/side)" "$TOLD: mine"
	expect "$(notice)" ''
}

test_an_item_in_a_worktree_is_told_there() {
	local side=~/app/.claude/worktrees/side
	git worktree add -q $side
	begin
	expect "$(notice $side)" ''
	by_agent $side/.claude/skills/deploy/SKILL.md
	expect "$(notice)" ''
	expect_in "$(notice $side)" "$TOLD: deploy"
}

test_nested_parent_imported_and_linked_items_count() {
	local file
	make_skill web/.claude/skills/build
	mkdir ~/dots
	echo @style.md >~/dots/CLAUDE.md
	echo Hello. | tee ~/dots/style.md >~/CLAUDE.md
	ln -s ~/dots/CLAUDE.md ~/.claude
	begin
	expect "$(notice web)" ''
	for file in web/.claude/skills/build/SKILL.md ~/CLAUDE.md ~/dots/{CLAUDE,style}.md; do
		by_agent "$file"
		expect "$(notice . codex)" ''
		expect_in "$(notice)" "$TOLD"
	done
}

test_a_plugin_that_is_off_is_no_news() {
	install_plugin 1.0.0 "$TAG"
	echo '{"enabledPlugins": {"kit@shop": false}}' >~/.claude/settings.json
	echo '{"enabledPlugins": {"kit@shop": true}}' >.claude/settings.json
	begin
	install_plugin 1.1.0 "$LABEL"
	expect "$(notice ~/other)" ''
	expect_in "$(notice)" 'pack kit was updated'
}

test_a_first_notice_tells_of_the_last_day_only() {
	make_skill "$CLAUDE/early"
	make_skill "$CLAUDE/late"
	run 0 sync
	by_agent "$CLAUDE/early/SKILL.md"
	run 0 sync
	sql 'UPDATE entry SET time = time - 25 * 3600 * 1000'
	by_agent "$CLAUDE/late/SKILL.md" "$TAG"
	expect_in "$(notice ~/other)" "1 skill $TOLD: late;"
}

test_refused_content_is_told_where_it_loads() {
	run 0 sync
	cp -r .claude/skills/deploy ~/saved
	run 0 revoke deploy --yes
	cp -r ~/saved .claude/skills/deploy
	expect "$(notice ~/other)$(notice . codex)" ''
	expect_in "$(notice)" 'REVOKED content is back as deploy'
	expect_in "$(notice)" 'REVOKED content is back as deploy'
}

test_the_state_of_folders_that_have_gone_is_dropped() {
	local i size
	for i in 1 2 3 4; do
		mkdir ~/tmp$i
		git worktree add -q ~/side$i
		expect "$(notice ~/tmp$i)$(notice ~/side$i)" ''
		rmdir ~/tmp$i
		git worktree remove ~/side$i
		size[i]=$(cat "$STATE"/told/* | grep -oE '"(project|top)"' | wc -l)
	done
	expect "${size[4]}" "${size[1]}"
}

test_a_file_that_another_hides_is_told_to_those_that_read_it() {
	echo Hello. >AGENTS.md
	begin
	by_agent AGENTS.md
	expect "$(notice)" ''
	expect_in "$(notice . codex)" "$TOLD: AGENTS.md"
	echo @AGENTS.md >>CLAUDE.md
	by_agent AGENTS.md "$TAG"
	expect_in "$(notice)" "$TOLD: AGENTS.md"
}
