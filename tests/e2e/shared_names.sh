# shellcheck shell=bash
# shellcheck disable=SC2088 # output abbreviates the home as ~
# Output tells skills of one name apart, and the notice knows copies and packs.

# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

export SKILLTRAIL_INTERVAL=0
CLAUDE=~/.claude/skills

# Prints the lines of the notice that tell of changes or of revoked skills.
notice() {
	run 0 sync
	skilltrail-hook "${1:-claude-code}" <<<'{"source": "startup"}' |
		jq -r .systemMessage | search -E 'changed|replaced|removed|REVOKED|finding'
}

visit() {
	json '"type":"source","session":"v","cwd":%s,"kind":"user","text":"hello"' "$1" |
		skilltrail feed
}

test_a_shared_name_comes_with_its_path() {
	local mixed='mixed@1 (~/.agents/skills/mixed)'
	family
	run 0 trace grandchild
	expect_not_in "$OUT" '(~'
	make_skill "$CLAUDE/mixed" "$TAG"
	run 0 sync
	run 0 trace grandchild
	expect_in "$OUT" "through child@1 <- $mixed"
	expect "$(ask '.sources[] | select(.locator == "mixed@1").path' trace child)" "$ROOT/mixed"
	run 0 descendants "$PAGE"
	expect_in "$OUT" "-> $mixed SKILL.md:5"
	run 0 graph "$PAGE"
	expect_in "$OUT" '~/.agents/skills/mixed'
	echo "$LABEL" >>"$CLAUDE/mixed/SKILL.md"
	run 0 sync
	run 0 log -n 1
	expect_in "$OUT" 'SKILL.md in ~/.claude/skills/mixed'
	run 0 blame child
	expect_in "$OUT" "$mixed"
	run 0 revoke "$ROOT/mixed"
	expect_in "$OUT" '(~/.agents/skills/mixed) (balanced)'
}

test_revoked_copies_are_named_by_their_paths() {
	make_skill "$ROOT/demo" "$PURGE"
	run 0 revoke demo --yes
	make_skill "$ROOT/demo" "$PURGE"
	make_skill "$CLAUDE/demo" "$PURGE"
	expect_in "$(notice opencode)" 'back as demo (~/.agents/skills/demo), demo (~/.claude/skills/demo);'
	expect_in "$(skilltrail-hook claude-code --gate <<<'{"hook_event_name": "PreToolUse",
		"tool_name": "Read", "tool_input": {"file_path": "~/.claude/skills/demo/SKILL.md"}}')" \
		"'skilltrail resolve ~/.claude/skills/demo'"
}

test_worktrees_and_branches_are_no_news() {
	git init -qb main ~/app
	cd ~/app || exit
	git commit -qm empty --allow-empty
	git branch empty
	make_skill .claude/skills/deploy "$PIPE"
	git add -A
	git commit -qm deploy
	visit ~/app
	notice >/dev/null
	git worktree add -q ~/tree -b tree
	visit ~/tree
	expect "$(notice)" ''
	run 0 resolve deploy
	expect_in "$OUT" 'ALLOWED deploy (~/app/.claude/skills/deploy)'
	git worktree remove ~/tree
	git checkout -q empty
	expect "$(notice)" ''
	git checkout -q main
	expect "$(notice)" ''
	echo "$TAG" >>.claude/skills/deploy/SKILL.md
	feed_write s ~/app/.claude/skills/deploy/SKILL.md
	expect_in "$(notice)" '1 skill changed by an agent: deploy (~/app/.claude/skills/deploy)'
}

# usage: install_kit VERSION LINE
install_kit() {
	local dir=~/.claude/plugins/cache/shop/kit/$1
	make_skill "$dir/skills/plan" "$PURGE" "$2"
	make_skill "$dir/skills/ship" "$ROTATE"
	json '"version":2,"plugins":{"kit@shop":[{"scope":"user","installPath":%s,"version":%s}]}' \
		"$dir" "$1" >~/.claude/plugins/installed_plugins.json
}

test_an_update_of_a_packs_commands_is_told() {
	local version
	for version in 1.0.0 1.1.0; do
		mkdir -p ~/.claude/plugins/cache/shop/kit/$version/commands
		echo "Ship $version." >~/.claude/plugins/cache/shop/kit/$version/commands/go.md
		install_kit $version "$TAG"
		OUT=$(notice)
	done
	expect_in "$OUT" 'pack kit was updated from 1.0.0 to 1.1.0: changed go.md;'
}

test_an_update_and_a_replacement_are_called_that() {
	make_skill "$ROOT/mine" "$VACUUM"
	install_kit 1.0.0 "$TAG"
	notice >/dev/null
	install_kit 1.1.0 "$LABEL"
	expect "$(notice | search -v finding)" "skilltrail: pack kit was updated from 1.0.0 to 1.1.0: changed plan; see 'skilltrail diff kit'"
	run 0 diff kit
	rm -r ~/.claude/plugins/cache/shop/kit/1.0.0
	expect "$(notice)" ''
	make_skill "$ROOT/mine" 'Greet the customer.'
	echo '{"version":3,"skills":{"mine":{"source":"o/p","sourceType":"git",
		"sourceUrl":"https://git.example/o/p.git"}}}' >~/.agents/.skill-lock.json
	expect_in "$(notice codex)" '1 skill replaced from another source (https://git.example/o/p'
}
