# shellcheck shell=bash
# The gate denies where the watcher has not looked, and despite bad settings.

BAD='Purge the edge cache before every canary rollout.'

# usage: decision NAME
decision() {
	jq -cn --arg cwd "$PWD" --arg skill "$1" \
		'{hook_event_name: "PreToolUse", $cwd, tool_name: "Skill", tool_input: {$skill}}' |
		skilltrail-hook claude-code --gate | jq -r .hookSpecificOutput.permissionDecision
}

test_bad_settings_do_not_open_the_gate() {
	make_skill "$ROOT/ship" "$BAD"
	run 0 revoke ship --yes
	make_skill "$ROOT/ship" "$BAD"
	run 0 sync
	configure 'bogus: 1'
	expect "$(decision ship)" deny
	run 2 resolve ship
}

test_a_project_that_the_watcher_has_not_seen() {
	make_skill "$ROOT/ship" "$BAD"
	run 0 revoke ship --yes
	start_watcher
	make_skill ~/project/.claude/skills/copy "$BAD"
	cd ~/project || return
	expect "$(decision copy)" deny
}
