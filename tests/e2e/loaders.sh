# shellcheck shell=bash
# How settings and trust change what the harnesses load, and what is recorded.
# shellcheck disable=SC2016,SC2088 # backticks and tildes are text here
# shellcheck source=tests/reach.sh
. "$TOP/tests/reach.sh"

test_cursors_skills_are_recorded_but_never_judged() {
	make_skill ~/.cursor/skills/tidy
	mkdir ~/.claude
	route_to tidy
	expect "$(ask_verdict '[.harnesses[].harness] | join(" ")' reach)" claude-code
	expect "$(judged claude-code '.routes[0].reason')" \
		'it is only in ~/.cursor/skills, which claude-code does not read'
	run 2 reach --harness cursor
	expect_in "$ERR" 'its loading rules are not known'
	run 0 sync
	expect "$(ask '.versions[].path' log)" ~/.cursor/skills/tidy
}
