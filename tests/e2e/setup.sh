# shellcheck shell=bash
# shellcheck disable=SC2016 # dollar signs are meant as they stand

CLAUDE=~/.claude/settings.json
HERMES=~/.hermes/config.yaml
UNIT=~/.config/systemd/user/skilltrail.service

# No test may reach a real systemd. This one fails on the word in $REFUSE.
mkdir "$TMPDIR/bin"
printf '%s\n' '#!/bin/bash' 'echo "$*" >>"$TMPDIR/systemctl"' \
	'[[ $* != *"${REFUSE:-nothing}"* ]]' >"$TMPDIR/bin/systemctl"
chmod +x "$TMPDIR/bin/systemctl"
PATH=$TMPDIR/bin:$PATH
mkdir -p ~/.claude ~/.codex ~/.gemini ~/.hermes ~/.config/opencode ~/.pi/agent

files() {
	find ~ -type f -exec sha256sum {} + | sort
}

# usage: round_trip FILE TEXT...
# No byte may be lost, and undo must be exact, even after a later edit.
round_trip() {
	local file=$1 text note='// later'
	[[ $file == *.json ]] || note='# later'
	for text in "${@:2}"; do
		printf %b "$text" | tee "$file" >"$TMPDIR/original"
		run 0 setup --yes
		grep -q skilltrail-hook "$file"
		cmp "$file.skilltrail.bak" "$TMPDIR/original"
		run 0 setup --undo --yes
		cmp "$file" "$TMPDIR/original"
		run 0 setup --yes
		printf '\n%s\n' "$note" | tee -a "$file" >>"$TMPDIR/original"
		run 0 setup --undo --yes
		expect "$(cat "$file")" "$(cat "$TMPDIR/original")"
	done
}

test_a_preview_changes_nothing() {
	run 0 setup
	expect_in "$OUT" '+    "SessionStart": ['
	expect_in "$OUT" 'start codex and trust the hook'
	expect "$(files)" ''
	expect "$(cat "$TMPDIR/systemctl")" '--user show-environment'
}

test_everything_is_added_once_and_removed_again() {
	local before
	export CODEX_HOME=~/.codex SKILLTRAIL_ROOTS=100%
	expect "$(ask '[.harnesses[].action] | unique[], length' setup --yes)" $'create\n6'
	expect_in "$(cat "$TMPDIR/systemctl")" "enable $UNIT"$'\n--user --quiet restart'
	expect_in "$(cat "$UNIT")" "\"CODEX_HOME=$HOME/.codex\""
	expect_in "$(cat "$UNIT")" "\"SKILLTRAIL_ROOTS=$HOME/100%%\""
	before=$(files)
	expect "$(ask '[.service, .harnesses[] | .action] | unique[]' setup --yes)" none
	run 0 setup --undo
	expect "$(files)" "$before"
	run 0 setup --undo --yes
	expect "$(files)" ''
	expect_in "$(cat "$TMPDIR/systemctl")" 'disable skilltrail.service'
}

test_json_is_kept_as_it_was_saved() {
	round_trip "$CLAUDE" '{"a":1}' '\xef\xbb\xbf{\r\n\t"a": 1 // why\r\n}\r\n' \
		'{"hooks":{"SessionStart":[{"hooks":[{"command":"x"}]}]}}' \
		'{\n  "hooks": {},\n  /* c */ "a": []\n}\n' '{"hooks":null}' '{}'
}

test_yaml_is_kept_as_it_was_saved() {
	round_trip "$HERMES" 'a: é' 'hooks: {} # none\r\nb: 1\r\n' 'hooks:\nb: 1\n' \
		'a: &x 1\nb: *x\nc: |\n  text\n' 'hooks: {other: [1]}\n' \
		'hooks:\n  pre_llm_call:\n  - command: x\n    timeout: 5\n# end\nb: 1\n'
}

test_json5_is_kept_as_it_was_saved() {
	local file=~/.openclaw/openclaw.json text
	mkdir ~/.openclaw
	for text in "// mine\n{\n  a: 'it\\\\'s \"so\" \\\\x41\\\\\n', \$b: [+1, .5, 0xFF, -Infinity,],\n}\n" \
		"{plugins: {allow: ['x',], /* c */ entries: {}}}" \
		"{\r\n\tplugins: {\r\n\t\tallow: [\r\n\t\t\t'x' // mine\r\n\t\t],\r\n\t},\r\n}\r\n" \
		'{"plugins": {"allow": [], "entries": {"x": {"enabled": true}}}}' '{}'; do
		printf %b "$text" | tee "$file" >"$TMPDIR/original"
		run 0 setup --yes --no-service --harness openclaw
		grep -q '"allowConversationAccess": true' "$file"
		expect "$(ask '[.harnesses[].action] | unique[]' setup --harness openclaw)" none
		run 0 setup --undo --yes
		cmp "$file" "$TMPDIR/original"
		expect "$(find ~/.openclaw -name '*skilltrail*')" ''
		run 0 setup --yes --no-service --harness openclaw
		printf '\n// later\n' | tee -a "$file" >>"$TMPDIR/original"
		run 0 setup --undo --yes
		cmp "$file" "$TMPDIR/original"
	done
}

test_a_list_of_allowed_plugins_is_never_started_or_emptied() {
	local file=~/.openclaw/openclaw.json
	mkdir ~/.openclaw
	echo '{"plugins": {"allow": []}}' >"$file"
	run 0 setup --yes --no-service
	expect "$(jq -c .plugins.allow "$file")" '[]'
	echo '{"plugins": {"allow": ["x"]}}' >"$file"
	run 0 setup --yes --no-service
	expect "$(jq -c .plugins.allow "$file")" '["x","skilltrail"]'
	sed -i 's/"x", //' "$file"
	run 0 setup --yes --undo
	expect "$(jq -c . "$file")" '{"plugins":{"allow":["skilltrail"]}}'
}

test_plugin_settings_that_are_included_or_broken_are_left_alone() {
	local file=~/.openclaw/openclaw.json
	mkdir ~/.openclaw
	echo "{plugins: {\$include: './p.json5'}}" | tee "$file" >"$TMPDIR/original"
	run 0 setup --yes --no-service
	expect_in "$OUT" 'under plugins.entries.skilltrail, set enabled and'
	cmp "$file" "$TMPDIR/original"
	printf "{\n a: 'open\n}" >"$file"
	run 2 setup --yes --no-service
	expect_in "$ERR" 'openclaw.json:2: a string is not closed'
	echo '{plugins: {entries: []}}' >"$file"
	run 2 setup --yes --no-service
	expect_in "$ERR" "'entries' must be a map"
}

test_a_gate_whose_program_is_gone_denies_nothing_in_copilot() {
	install -D "$(command -v skilltrail)"{,-hook} -t "$TMPDIR/old"
	"$TMPDIR/old/skilltrail" setup --yes --gate --no-service --harness copilot
	rm -r "$TMPDIR/old"
	sh -c "$(jq -r '.hooks.PreToolUse[0].hooks[0].command' ~/.copilot/hooks/skilltrail.json)"
	run 0 setup --yes --undo
	expect "$(files)" ''
}

test_a_broken_file_is_refused_and_the_rest_are_done() {
	printf '{\n"a": 1,\n}' >"$CLAUDE"
	echo mine | install -D /dev/stdin ~/.pi/agent/extensions/skilltrail.ts
	run 2 setup --yes --json
	expect_in "$ERR" "$CLAUDE:2: JSON allows no comma"
	expect "$(jq -r '[.harnesses[].action] | join(" ")' <<<"$OUT")" \
		'failed create create create create failed'
	expect "$(cat "$CLAUDE")" $'{\n"a": 1,\n}'
}

test_links_and_modes_are_kept() {
	echo '{}' >real && chmod 640 real && ln -s ../real "$CLAUDE"
	run 0 setup --yes --harness claude-code
	expect "$(readlink "$CLAUDE") $(stat -c %a real)" '../real 640'
	expect "$(jq '.hooks.SessionStart | length' real)" 1
	[ ! -e "$HERMES" ]
}

test_a_moved_program_is_followed_to_any_folder() {
	local dir="$TMPDIR/it's \"100%\" \$HOME"
	run 0 setup --yes
	install -D -t "$dir" "$(command -v skilltrail)"
	printf '#!/bin/sh\necho "moved $1"\n' >"$dir/skilltrail-hook"
	chmod +x "$dir/skilltrail-hook"
	"$dir/skilltrail" setup --yes
	expect "$(jq -r '.hooks[][].hooks[].command' "$CLAUDE" | sh | uniq)" 'moved claude-code'
	expect_in "$(cat "$UNIT")" 's \"100%%\" $$HOME/skilltrail" watch'
}

test_without_systemd_the_hooks_are_still_added() {
	REFUSE=show-environment run 0 setup --yes
	expect_in "$OUT" 'start the watcher yourself'
	[ ! -e "$UNIT" ]
	grep -q skilltrail-hook "$CLAUDE"
	REFUSE=restart run 2 setup --yes
	expect_in "$ERR" "restart skilltrail.service' failed"
}

# Nor a real sudo. This one only notes what it is given.
fake_sudo() {
	printf '%s\n' '#!/bin/bash' 'echo "$*" >>~/sudo' \
		'[ "$1" != install ] || cat >~/unit.service' >"$TMPDIR/bin/sudo"
	chmod +x "$TMPDIR/bin/sudo"
	install -m 666 /dev/null "$TMPDIR/systemctl"
}

test_the_fanotify_service_replaces_the_users_own() {
	local unit=/etc/systemd/system/skilltrail-65534.service
	fake_sudo
	mkdir -p ~/.config/skilltrail/rules/harnesses
	echo '{name: acme, home: "${LD_BIND_NOW}"}' \
		>~/.config/skilltrail/rules/harnesses/acme.yaml
	make_ordinary_user
	export LD_BIND_NOW=1 CODEX_HOME=~/.codex
	"${AS_USER[@]}" skilltrail setup --yes
	expect_in "$(cat "$UNIT")" LD_BIND_NOW
	expect_in "$("${AS_USER[@]}" skilltrail setup --fanotify)" "would create $unit"
	[ ! -e ~/sudo ]
	"${AS_USER[@]}" skilltrail setup --fanotify --yes
	expect "$(cat ~/sudo)" "install -m 644 /dev/stdin $unit
systemctl --quiet daemon-reload
systemctl --quiet enable $unit
systemctl --quiet restart ${unit##*/}"
	[ ! -e "$UNIT" ]
	expect "$(grep -E '^(User|Ambient|Environment)' ~/unit.service)" "User=65534
Environment=\"SKILLTRAIL_ETC=$SKILLTRAIL_ETC\"
Environment=\"CODEX_HOME=$CODEX_HOME\"
Environment=\"HOME=$HOME\"
AmbientCapabilities=CAP_SYS_ADMIN"
	if command -v systemd-analyze; then
		expect "$(systemd-analyze verify --man=no ~/unit.service 2>&1 |
			search -F unit.service | search -v 'Special user')" ''
	fi
}

test_no_privilege_goes_to_a_program_that_the_user_can_replace() {
	local path
	fake_sudo
	make_ordinary_user
	run 2 setup --fanotify --yes --harness pi
	expect_in "$ERR" 'run this as the user'
	for path in "$TMPDIR"/programs{,/skilltrail}; do
		chown 65534 "$path"
		expect_in "$("${AS_USER[@]}" skilltrail setup --fanotify --yes 2>&1 || true)" \
			"others than root can change '$path'"
	done
	[ ! -e ~/sudo ]
}

test_a_user_can_add_a_harness() {
	mkdir -p ~/.acme ~/.config/skilltrail/rules
	echo 'acme: {folder: ~/.acme, file: hooks.json, kind: json, event: Start}' \
		>~/.config/skilltrail/rules/hooks.yaml
	run 0 setup --yes --no-service
	expect_in "$(jq -r '.hooks.Start[0].hooks[0].command' ~/.acme/hooks.json)" \
		"skilltrail-hook' acme"
}

gates() {
	{ grep -rlE -- "' [a-z-]+ --gate|GATE = true" ~ || true; } | wc -l
}

test_the_gate_comes_by_default_and_stays_away_once_declined() {
	local plain gated
	echo '{"a": 1}' >"$CLAUDE"
	run 0 setup --no-gate
	run 0 setup --yes
	expect_in "$OUT" 'not gated: a skill typed as /name'
	expect "$(jq -r '.hooks.PreToolUse[0].matcher' "$CLAUDE") $(gates)" 'Skill|Read|Bash 6'
	gated=$(files)
	run 0 setup --yes --no-gate
	expect "$(jq -c '.hooks | keys' "$CLAUDE") $(gates)" '["SessionStart"] 0'
	plain=$(files)
	run 0 setup --yes
	expect_in "$OUT" "'skilltrail setup --gate' adds the gate"
	expect "$(files)" "$plain"
	run 0 setup --yes --gate
	expect "$(files)" "$gated"
	run 0 setup --yes --gate --undo
	run 0 setup --yes
	expect "$(files)" "$plain"
	run 2 setup --yes --gate --no-gate
	run 0 setup --yes --undo
	expect "$(find ~ -type f -exec cat {} +)" '{"a": 1}'
}

test_the_gate_can_be_declined_or_taken_for_one_harness() {
	run 0 setup --yes --no-gate --harness codex
	run 0 setup --yes
	expect "$(gates)" 5
	run 0 setup --yes --no-gate
	run 0 setup --yes --gate --harness pi
	run 0 setup --yes
	expect "$(gates)" 1
}

test_undo_keeps_a_comment_apart_from_the_value_before_it() {
	printf '{model: a,# mine\n}\n' >"$HERMES"
	run 0 setup --yes --harness hermes --no-service
	echo '# later' >>"$HERMES"
	run 0 setup --undo --yes --harness hermes
	expect "$(cat "$HERMES")" $'{model: a # mine\n}\n# later'
}

test_a_preview_masks_the_keys_around_an_edit() {
	printf '{\n  "api_key": "q8Zr2LmX0vTb7NcY4kHs"\n}\n' >"$CLAUDE"
	run 0 setup --harness claude-code
	expect_in "$OUT" '"api_key"'
	expect_not_in "$OUT" q8Zr2LmX0vTb7NcY4kHs
}
