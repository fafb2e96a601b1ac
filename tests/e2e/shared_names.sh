# shellcheck shell=bash
# shellcheck disable=SC2088 # output abbreviates the home as ~
# Output tells skills of one name apart, and the notice knows copies and packs.

# shellcheck source=tests/lineage.sh
. "$TOP/tests/lineage.sh"

export SKILLTRAIL_INTERVAL=0
export GIT_AUTHOR_NAME=Dev GIT_AUTHOR_EMAIL=dev@example.test
export GIT_COMMITTER_NAME=Dev GIT_COMMITTER_EMAIL=dev@example.test
CLAUDE=~/.claude/skills

# Prints the lines of the notice that tell of changes or of revoked skills.
notice() {
	run 0 sync
	skilltrail-hook claude-code <<<'{"source": "startup"}' |
		jq -r .systemMessage | search -E 'last notice|REVOKED|updated|finding'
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
	run 0 resolve mixed
	expect_in "$OUT" 'ALLOWED mixed (~/.'
	run 0 revoke "$ROOT/mixed"
	expect_in "$OUT" '(~/.agents/skills/mixed) (balanced)'
}

test_revoked_copies_are_named_by_their_paths() {
	make_skill "$ROOT/demo" "$PURGE"
	run 0 revoke demo --yes
	make_skill "$ROOT/demo" "$PURGE"
	make_skill "$CLAUDE/demo" "$PURGE"
	expect_in "$(notice)" 'back as demo (~/.agents/skills/demo), demo (~/.claude/skills/demo);'
}

test_worktrees_and_branches_are_no_news() {
	git init -qb main ~/app
	cd ~/app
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
	git worktree remove ~/tree
	git checkout -q empty
	expect "$(notice)" ''
	git checkout -q main
	expect "$(notice)" ''
	echo "$TAG" >>.claude/skills/deploy/SKILL.md
	expect_in "$(notice)" '1 skill changed since the last notice: deploy (~/app/.claude/skills/deploy)'
}
