# shellcheck shell=bash
# For the tests of reach and the hook. They start in a project.

export CLAUDE=$HOME/.claude/skills
mkdir -p ~/app/.git
cd ~/app || exit

# usage: route_to NAME...
route_to() {
	# shellcheck disable=SC2016 # Markdown
	printf 'Use the `%s` skill.\n' "$@" | tee CLAUDE.md GEMINI.md >AGENTS.md
}

# usage: judged HARNESS FILTER [OPTION...]
judged() {
	ask_verdict ".harnesses[0] | $2" reach --harness "$1" "${@:3}"
}

# usage: verdicts HARNESS [OPTION...]
verdicts() {
	judged "$1" '[.routes[].verdict] | join(" ")' "${@:2}"
}

# usage: expect_route HARNESS VERDICT PART_OF_THE_REASON
expect_route() {
	expect "$(verdicts "$1")" "$2"
	expect_in "$(judged "$1" '.routes[0].reason')" "$3"
}

# Pastes the fix from the text output into a shell, as a user would. With
# several harnesses in use they are shown it, and paste it, more than once.
expect_cure() {
	local fix
	run 1 reach --harness "$1"
	fix=$(sed -n 's/^    fix: //p' <<<"$OUT")
	[ -n "$fix" ] || fail "no fix in:"$'\n'"$OUT"
	(cd / && sh -ec "$fix" && sh -ec "$fix")
	run 0 reach --harness "$1"
}
