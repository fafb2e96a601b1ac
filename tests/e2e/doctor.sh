# shellcheck shell=bash
# shellcheck disable=SC2016 # dollar signs are meant as they stand

# No test may reach a real systemd. This one fails on the word in $REFUSE.
mkdir "$TMPDIR/bin"
printf '%s\n' '#!/bin/bash' '[[ $* != *"${REFUSE:-nothing}"* ]]' >"$TMPDIR/bin/systemctl"
chmod +x "$TMPDIR/bin/systemctl"
PATH=$TMPDIR/bin:$PATH

healthy() {
	make_skill "$ROOT/demo" one
	run 0 setup --yes
	start_watcher
	cd "$TMPDIR" || exit
}

# usage: expect_problem NAME TEXT
# It is the only problem. Sets FIX.
expect_problem() {
	local problems
	run 1 doctor --json
	expect "$ERR" ''
	problems=$(jq '[.checks[] | select(.state == "problem")]' <<<"$OUT")
	expect "$(jq -r '[.[].name] | join(" ")' <<<"$problems")" "$1"
	expect_in "$(jq -r '.[0].detail' <<<"$problems")" "$2"
	FIX=$(jq -er '.[0].fix' <<<"$problems")
}

test_all_is_well_and_absent_harnesses_go_unmentioned() {
	mkdir -p ~/.claude ~/.config/opencode
	healthy
	run 0 doctor --json
	expect "$(jq -r '[.checks[].name] | unique | join(" ")' <<<"$OUT")" \
		'credentials hook keys quarantine reader roots sandbox service settings store watcher watches'
	expect "$(jq -r '[.checks[].harness // empty] | unique | join(" ")' <<<"$OUT")" \
		'claude-code opencode'
}

test_a_new_home_is_told_what_to_do_and_left_alone() {
	mkdir ~/.claude
	REFUSE=is-enabled run 1 doctor
	expect_in "$OUT" 'the service is not set up'
	expect_in "$OUT" 'claude-code: not installed'
	expect_in "$OUT" 'fix: skilltrail setup --yes'
	REFUSE=show-environment run 1 doctor
	expect_in "$OUT" 'fix: nohup'
	expect "$(find ~ -mindepth 1)" ~/.claude
}

test_an_error_in_the_hook_rules_is_reported_once() {
	mkdir -p ~/.claude ~/.config/skilltrail/rules
	echo 'mine: {fiel: x}' >~/.config/skilltrail/rules/hooks.yaml
	echo '{' >~/.claude/settings.json
	run 1 doctor --json
	expect "$(jq -r '.checks[] | select(.detail | contains("hooks.yaml")) | .name' <<<"$OUT")" \
		settings
}

test_no_skills_is_blind() {
	start_watcher
	run 3 doctor
	expect_in "$OUT" 'no root has a skill'
}

test_the_service_is_disabled_stale_or_stopped() {
	healthy
	REFUSE=is-enabled expect_problem service 'not enabled'
	sed -i 's|^ExecStart=.*|ExecStart=/gone/skilltrail watch|' \
		~/.config/systemd/user/skilltrail.service
	expect_problem service 'out of date'
	eval "$FIX"
	stop_watcher
	expect_problem watcher 'no watcher'
	expect_in "$FIX" 'systemctl --user restart'
}

test_a_hook_whose_program_is_gone_is_fixed_as_told() {
	local old="$TMPDIR/it's \$old" harness
	mkdir -p ~/.claude ~/.pi/agent "$old"
	healthy
	for harness in claude-code pi; do
		install "$(command -v skilltrail)"{,-hook} "$old"
		"$old/skilltrail" setup --yes --no-service --harness $harness
		run 0 doctor
		rm "$old/skilltrail-hook"
		expect_problem hook "cannot run '$old/skilltrail-hook'"
		eval "$FIX"
		run 0 doctor
	done
}

test_a_hook_added_by_hand_counts_and_is_never_run() {
	mkdir ~/.claude
	healthy
	by_hand() {
		jq -n --arg command "$1" '{hooks: {SessionStart: [{hooks: [{$command}]}]}}' \
			>~/.claude/settings.json
	}
	by_hand 'skilltrail-hook claude-code'
	run 0 doctor
	by_hand '$HOME/bin/skilltrail-hook claude-code'
	expect_problem hook "$HOME/bin/skilltrail-hook"
	by_hand '$(touch ran)/skilltrail-hook claude-code'
	run 3 doctor
	[ ! -e ran ]
	echo '{' >~/.claude/settings.json
	expect_problem 'hook roots' settings.json
}

test_a_hook_is_switched_off() {
	mkdir -p ~/.claude ~/.gemini app/.claude app/.gemini
	healthy
	cd ~/app || exit
	echo '{"disableAllHooks": true}' >.claude/settings.json
	expect_problem hook "'disableAllHooks' in '$PWD/.claude/settings.json'"
	echo '{"disableAllHooks": false}' >.claude/settings.local.json
	run 0 doctor
	jq '{hooksConfig: {disabled: [.hooks.SessionStart[0].hooks[0].command]}}' \
		~/.gemini/settings.json >.gemini/settings.json
	expect_problem hook hooksConfig.disabled
	rm -r ~/.gemini
	SKILLTRAIL_DISABLE=1 expect_problem hook SKILLTRAIL_DISABLE
}

# usage: codex_trusts EVENT GROUP
codex_trusts() {
	local event hash
	event=$(sed 's/\B[A-Z]/_&/g; s/.*/\L&/' <<<"$1")
	hash=$(jq -jcS --arg event "$event" ".hooks.$1[$2]"' | .event_name = $event |
		.hooks[0] |= {async: false, timeout: 600} + .' ~/.codex/hooks.json | sha256sum)
	printf '[hooks.state."%s"]\ntrusted_hash = "sha256:%s"\n' \
		"$HOME/.codex/hooks.json:$event:$2:0" "${hash%% *}" >>~/.codex/config.toml
}

# usage: edit_json FILE FILTER
edit_json() {
	local text
	text=$(jq "$2" "$1")
	echo "$text" >"$1"
}

test_codex_trusts_each_hook_by_its_hash() {
	mkdir ~/.codex
	echo '{"hooks": {"SessionStart": [{"hooks": [{"command": "true"}]}]}}' >~/.codex/hooks.json
	run 0 setup --yes --no-gate
	healthy
	codex_trusts SessionStart 0
	expect_problem hook 'not trusted'
	codex_trusts SessionStart 1
	run 0 doctor
	run 0 setup --yes --gate --no-service
	expect_problem hook 'does not run for PreToolUse (gate), UserPromptSubmit (gate) in'
	codex_trusts UserPromptSubmit 0
	expect_problem hook 'does not run for PreToolUse (gate) in'
	codex_trusts PreToolUse 0
	run 0 doctor
	edit_json ~/.codex/hooks.json '.hooks.PreToolUse[0].hooks[0].timeout = 5'
	expect_problem hook 'changed since it was trusted, so it does not run for PreToolUse'
	edit_json ~/.codex/hooks.json '.hooks.PreToolUse[0].hooks[0].timeout = 600'
	run 0 doctor
	echo 'enabled = false' >>~/.codex/config.toml
	expect_problem hook "switched off for PreToolUse (gate) by 'enabled'"
}

test_hermes_needs_consent_for_each_profile_event_and_command() {
	local work=~/.hermes/profiles/work hook
	hook="'$(realpath "$(command -v skilltrail-hook)")' hermes"
	approve() {
		jq -n '{approvals: [$ARGS.positional | _nwise(2) | {event: .[0], command: .[1]}]}' \
			--args "$@" >"$work/shell-hooks-allowlist.json"
	}
	mkdir -p ~/.hermes/profiles
	touch ~/.hermes/profiles/notes.txt
	echo 'hooks_auto_accept: no' >~/.hermes/config.yaml
	healthy
	expect_problem hook 'not trusted'
	sed -i 's/: no$/: true/' ~/.hermes/config.yaml
	run 0 doctor
	mkdir "$work"
	expect_problem hook "not installed in $work/config.yaml"
	run 0 setup --yes --gate --no-service --harness hermes
	approve pre_llm_call "$hook" pre_tool_call "$hook" post_tool_call "$hook --gate"
	expect_problem hook "does not run for pre_tool_call (gate) in '$work/config.yaml'"
	expect_in "$OUT" "in $HOME/.hermes/config.yaml, with the gate"
	HERMES_ACCEPT_HOOKS=1 run 0 doctor
	approve pre_llm_call "$hook" pre_tool_call "$hook --gate"
	run 0 doctor
	echo work >~/.hermes/active_profile
	run 0 doctor
	HERMES_SAFE_MODE=True expect_problem 'hook hook' HERMES_SAFE_MODE
	run 0 setup --yes --undo
	[ ! -e "$work/config.yaml" ]
}

test_a_gate_lacks_an_event_a_tool_or_its_program() {
	local file=~/.claude/settings.json
	mkdir ~/.claude
	healthy
	run 0 setup --yes --gate --no-service
	edit_json "$file" 'del(.hooks.UserPromptExpansion)'
	expect_problem hook 'is not installed for UserPromptExpansion'
	eval "$FIX"
	edit_json "$file" '.hooks.PreToolUse[0].matcher = "Skill|Bash"'
	expect_problem hook 'does not run for Read'
	edit_json "$file" '.hooks.PreToolUse[0].matcher = "*"'
	run 0 doctor
	edit_json "$file" '.hooks.PreToolUse[0].hooks[0].command = "/gone/skilltrail-hook x --gate"'
	expect_problem hook "cannot run '/gone/skilltrail-hook'"
}

test_a_hook_in_settings_that_the_harness_ignores_is_a_problem() {
	mkdir ~/.claude
	healthy
	sed -i '1a // mine' ~/.claude/settings.json
	expect_problem hook 'is ignored, since it has a comment'
	run 3 reach --harness claude-code
	expect_in "$OUT" 'settings.json: claude-code ignores all of it'
}

test_the_administrators_settings_count_most() {
	local policy=~/etc/claude-code/managed-settings.d/10.json
	export SKILLTRAIL_ETC=~/etc
	mkdir -p ~/.claude "${policy%/*}"
	echo '{"disableAllHooks": false, "allowManagedHooksOnly": true}' >~/.claude/settings.json
	healthy
	run 0 doctor
	echo '{"allowManagedHooksOnly": true}' >"$policy"
	expect_problem hook "'allowManagedHooksOnly' in '$policy'"
	expect_in "$FIX" administrator
	echo '{"disableAllHooks": true}' >"$policy"
	expect_problem hook "'disableAllHooks' in '$policy'"
}

test_a_plugin_lacks_its_manifest_or_is_not_enabled() {
	local file=~/.openclaw/openclaw.json
	mkdir ~/.openclaw
	healthy
	run 0 doctor
	rm ~/.openclaw/extensions/skilltrail/openclaw.plugin.json
	expect_problem hook "openclaw.plugin.json' lacks"
	eval "$FIX"
	edit_json "$file" '.plugins.allow = ["other"]'
	expect_problem hook "openclaw.json' lacks"
	eval "$FIX"
	edit_json "$file" '.plugins.entries.skilltrail.enabled = false'
	run 0 setup --yes --no-service
	expect_problem hook "switched off by 'plugins.entries.skilltrail.enabled'"
	echo '{"plugins": {"$include": "./plugins.json"}}' >"$file"
	echo '{}' >~/.openclaw/plugins.json
	expect_problem hook 'nor what it includes enables the plugin'
	echo '{entries: {skilltrail: {enabled: true, hooks: {allowConversationAccess: true}}}}' \
		>~/.openclaw/plugins.json
	run 0 doctor
}

test_copilots_gate_is_found_and_a_project_can_switch_it_off() {
	mkdir ~/.copilot ~/.qwen
	healthy
	run 0 setup --yes --gate --no-service
	run 0 doctor
	expect "$(search -cE '^ok +hook .*with the gate' <<<"$OUT")" 2
	mkdir -p .github/copilot
	echo '{"disableAllHooks": true}' >.github/copilot/settings.json
	expect_problem hook "'disableAllHooks' in '$PWD/.github/copilot/settings.json'"
}

test_a_folder_in_which_no_hook_runs_is_noted() {
	mkdir ~/.gemini
	healthy
	echo "{\"$PWD\": \"DO_NOT_TRUST\"}" >~/.gemini/trustedFolders.json
	run 0 doctor
	expect_in "$OUT" "gemini: no hook runs in '$PWD'"
	echo "{\"$PWD\": \"TRUST_FOLDER\"}" >~/.gemini/trustedFolders.json
	run 0 doctor
	expect_not_in "$OUT" 'no hook runs'
}

# usage: version_check HARNESS
version_check() {
	run 0 doctor --json
	jq -r --arg harness "$1" '.checks[] | select(.name == "version" and .harness == $harness) |
		"\(.state) \(.detail)"' <<<"$OUT"
}

test_a_newer_harness_is_noted_and_never_run() {
	local package=$TMPDIR/node_modules/@qwen-code/qwen-code
	mkdir -p ~/.qwen "$package/bin"
	healthy
	printf '#!/bin/sh\ntouch ~/ran\n' >"$package/bin/cli.js"
	chmod +x "$package/bin/cli.js"
	ln -s "$package/bin/cli.js" "$TMPDIR/bin/qwen"
	echo '{"name": "another", "version": "0.1.0"}' >"$package/package.json"
	expect_in "$(version_check qwen)" 'note cannot tell its version'
	echo '{"name": "@qwen-code/qwen-code", "version": "nightly"}' >"$package/package.json"
	expect_in "$(version_check qwen)" 'note cannot tell its version'
	echo '{"name": "@qwen-code/qwen-code", "version": "0.9.0"}' >"$package/package.json"
	expect_in "$(version_check qwen)" 'ok 0.9.0;'
	echo '{"name": "@qwen-code/qwen-code", "version": "0.1000.0-rc.1"}' >"$package/package.json"
	expect_in "$(version_check qwen)" "note 0.1000.0, by '$package/package.json', is newer"
	[ ! -e ~/ran ]
}

test_a_version_is_read_from_the_end_of_a_transcript() {
	local file=~/.claude/projects/app/s.jsonl
	mkdir -p "${file%/*}"
	healthy
	{
		echo '{"type": "system", "version": "2.0.0"}'
		printf '{"type": "system", "content": "%0600000d"}\n' 0
		echo '{"type": "system", "version": "99.0.1"}'
	} >"$file"
	expect_in "$(version_check claude-code)" "note 99.0.1, by '$file', is newer"
}

test_broken_settings_do_not_stop_the_other_checks() {
	local file
	mkdir -p ~/.claude ~/.config/skilltrail/rules/harnesses
	healthy
	stop_watcher
	for file in config rules/{ignore,anchors,report,routes,hooks,harnesses/x}; do
		echo 'dept: [' >~/.config/skilltrail/"$file".yaml
		run 1 doctor
		expect_in "$(grep 'PROBLEM  settings' <<<"$OUT")" "$file.yaml:"
		expect_in "$OUT" 'claude-code: in '
		expect_in "$OUT" '1 skill in 1 root'
		expect "$ERR" ''
		rm ~/.config/skilltrail/"$file".yaml
	done
}

test_the_watcher_has_older_settings_or_other_roots() {
	healthy
	mkdir ~/more
	rm ~/.config/systemd/user/skilltrail.service
	SKILLTRAIL_ROOTS=~/more expect_problem roots "does not cover '$HOME/more'"
	configure 'depth: 9'
	expect_problem settings 'has changed since'
}

test_limits_are_reached() {
	make_skill "$ROOT/a/b/deep" one
	configure 'depth: 1'
	healthy
	expect_problem roots not-walked
	stop_watcher
	configure 'max_watches: 2'
	start_watcher
	expect_problem watches 'max_watches reached'
}

test_a_reader_is_blind() {
	mkdir -p ~/.claude/projects/p
	seq -f '{"type":"novel","n":%.0f}' 9 >~/.claude/projects/p/s.jsonl
	healthy
	expect_problem reader s.jsonl
}

test_keys_are_exposed_or_lost_and_the_store_is_damaged() {
	healthy
	chmod 644 "$STATE/signing.key"
	expect_problem keys 'open to other users'
	eval "$FIX"
	run 0 doctor
	stop_watcher
	rm "$STATE/signing.key"
	echo short >"$STATE/fingerprint.key"
	run 1 doctor
	expect_in "$OUT" "signing.key' is missing"
	expect_in "$OUT" "fingerprint.key' is damaged"
	[ ! -e "$STATE/signing.key" ]
	seq 9999 >"$STATE/store.db"
	run 1 doctor
	expect_in "$OUT" 'PROBLEM  store'
}

test_a_missing_gate_is_a_problem_once_something_is_revoked_unless_declined() {
	state_of_hook() {
		ask_verdict '[.checks[] | select(.name == "hook").state] | join(" ")' doctor
	}
	mkdir -p ~/.claude
	healthy
	run 0 setup --yes --no-gate --no-service
	expect "$(state_of_hook)" ok
	mv ~/.config/skilltrail/ungated "$TMPDIR"
	expect "$(state_of_hook)" 'note ok'
	run 0 revoke demo --yes
	expect_problem hook 'the gate is not installed'
	mv "$TMPDIR/ungated" ~/.config/skilltrail
	expect "$(state_of_hook)" 'note ok'
	eval "$FIX" >/dev/null
	expect "$(state_of_hook)" ok
}
