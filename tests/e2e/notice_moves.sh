# shellcheck shell=bash
# What the notice says when git and a session change one item.

# shellcheck source=tests/notice.sh
. "$TOP/tests/notice.sh"

DEPLOY=.claude/skills/deploy

branch_off() {
	git switch -qc task
	echo "$ROTATE" >>$DEPLOY/SKILL.md
	commit
	notice >/dev/null
}

test_a_switch_does_not_cover_an_edit_to_the_same_file() {
	branch_off
	git switch -q main
	by_agent $DEPLOY/SKILL.md
	expect_in "$(notice)" '1 skill changed by an agent: deploy'
}

test_a_switch_does_not_cover_an_edit_to_another_file() {
	branch_off
	git switch -q main
	by_agent $DEPLOY/notes.md
	expect_in "$(notice)" '1 skill changed by an agent: deploy'
}

test_a_switch_by_a_session_says_nothing() {
	branch_off
	git switch -q main
	feed_write s "$PWD/$DEPLOY/SKILL.md"
	expect "$(notice)" ''
}
