# shellcheck shell=bash
# What git brings into a linked worktree has an origin too.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

# usage: pull_from REMOTE ARGUMENTS
# The skill is a worktree whose branch follows the remote "fork".
pull_from() {
	local git=$TMPDIR/main/.git
	session claude-code s1
	make_skill "$ROOT/demo" "$PURGE"
	mkdir -p "$git/worktrees/demo"
	echo "gitdir: $git/worktrees/demo" >"$ROOT/demo/.git"
	echo ../.. >"$git/worktrees/demo/commondir"
	echo 'ref: refs/heads/topic' >"$git/worktrees/demo/HEAD"
	printf '%s\n' '[remote "origin"]' $'\turl = https://git.example/origin' \
		'[branch "topic"]' $'\tremote = fork' \
		'[remote "fork"]' '  url=https://git.example/fork' >"$git/config"
	sync_now
	next_tick
	shell_call "git -C $ROOT/demo pull $2"
	carry_out "echo '$LABEL' >> $SKILL"
	shell_result "git -C $ROOT/demo pull $2" 'Done.'
	next_tick
	sync_now
	expect "$(origins demo 6)" "web https://git.example/$1 strong recorded"
}

test_a_pull_is_from_the_named_remote() {
	pull_from origin '-X theirs origin main'
}

test_a_pull_is_from_the_remote_that_the_branch_follows() {
	pull_from fork --rebase
}
