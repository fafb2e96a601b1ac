# shellcheck shell=bash disable=SC2016
# Routes to skills that are nowhere, and having no routes at all.

# shellcheck source=tests/reach.sh
. "$TOP/tests/reach.sh"

missing() {
	judged claude-code '[.notes[] | select(.kind == "MISSING") | "\(.name):\(.line)"] | join(" ")'
}

test_a_plain_request_for_a_skill_that_is_nowhere_is_a_note() {
	make_skill "$CLAUDE/tidy-logs"
	cat >CLAUDE.md <<-'END'
		Use the `tidy-logs` skill.
		Use `/dex` skill to track tasks.
		For widgets, use the `foo` skill.
		Always invoke the release-notes skill first.
		Load the skill called **triage**, then call Skill(ops:deploy).
		Review it with the $second-look skill.
	END
	expect "$(missing)" 'dex:2 foo:3 release-notes:4 triage:5 ops:deploy:5 second-look:6'
	expect "$(verdicts claude-code)" REACHABLE
	run 0 reach
	expect_in "$OUT" 'note: MISSING dex: ~/app/CLAUDE.md:2 asks for this skill'
	expect_in "$OUT" 'MISSING second-look'
	run 0 reach --sarif
	expect "$(jq -c '.runs[0].results[0] | [.ruleId, .level,
		(.locations[0].physicalLocation | .artifactLocation.uri, .region.startLine)]' <<<"$OUT")" \
		'["MISSING","note","CLAUDE.md",2]'
}

test_built_in_names_placeholders_and_ordinary_words_are_not_missing() {
	make_skill "$CLAUDE/tidy-logs"
	make_skill skills/shipped
	make_skill docs/by-path
	cat >CLAUDE.md <<-'END'
		Use the `/compact` skill, use the `simplify` skill, and use the `skill-creator` skill.
		Use the `skill-name` skill, use the `<name>` skill, or use the `NAME` skill.
		Use the `my-skill` skill, and use the `plugin:skill` skill.
		Use the right skill. Use a `testing` skill. Use the project-specific skill.
		Use the built-in skill, but never use the `retired` skill.
		The `retired` skill was removed. It tends to "undertrigger" skills.
		Use `pnpm` and `/health`. For example, use the `pdf` skill.
		allowed-tools: Skill(anything)
		Use the `shipped` skill. Use the `by-path` skill, in docs/by-path/SKILL.md.
		```
		Use the `fenced` skill.
		```
	END
	expect "$(missing)" ''
}

test_a_subagent_may_preload_a_missing_skill() {
	mkdir -p .claude/agents
	printf -- '---\nname: checker\nskills:\n  - house-style\n---\n' >.claude/agents/checker.md
	expect "$(missing)" house-style:4
}

test_having_no_routes_reads_otherwise_than_an_unreadable_file() {
	make_skill "$CLAUDE/tidy-logs"
	echo 'Be brief.' >CLAUDE.md
	run 3 reach
	expect_in "$OUT" 'claude-code: no routes to check; 1 of 1 skill offered'
	expect_in "$OUT" 'This is normal'
	expect "$(judged claude-code '[.blind, .unreadable] | tojson')" '[true,[]]'
	run 0 sync
	expect "$(ask_verdict '.checks[] | select(.name == "roots").state' doctor)" ok
	echo '{' >~/.claude/settings.json
	run 3 reach
	expect_in "$OUT" 'BLIND: something that it reads is unreadable'
	expect_not_in "$OUT" 'This is normal'
	expect_not_in "$OUT" 'no routes'
	expect "$(ask_verdict '.checks[] | select(.name == "roots").state' doctor)" problem
}
