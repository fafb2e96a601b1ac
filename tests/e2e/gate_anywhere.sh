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

test_a_command_that_changes_folder_first() {
	local command want
	make_skill "$ROOT/ship" "$BAD"
	run 0 revoke ship --yes
	make_skill "$ROOT/ship" "$BAD"
	make_skill "$ROOT/other"
	while read -r want command; do
		expect "$(jq -cn --arg cwd "$PWD" --arg command "$command" \
			'{hook_event_name: "PreToolUse", $cwd, tool_name: "Bash", tool_input: {$command}}' |
			skilltrail-hook claude-code --gate | search -c '"deny"') $command" "$want $command"
	done <<-END
		1 cd $ROOT && cat ship/SKILL.md
		1 cd $ROOT; cd ship; head SKILL.md
		1 (cd $ROOT && python3 ship/run.py)
		0 cd $ROOT && cat other/SKILL.md
		0 cd $ROOT && ls
	END
}

test_a_project_that_the_watcher_has_not_seen() {
	make_skill "$ROOT/ship" "$BAD"
	run 0 revoke ship --yes
	start_watcher
	make_skill ~/project/.claude/skills/copy "$BAD"
	cd ~/project || return
	expect "$(decision copy)" deny
}
