# shellcheck shell=bash disable=SC2016
# A run that nobody watches is told the news, and leaves it for the next start.
# shellcheck source=tests/reach.sh
. "$TOP/tests/reach.sh"

mkdir -p ~/bin ~/.claude
export INPUT=$HOME/input.json
: >"$INPUT"

# Starts the hook as a harness does, through a shell.
# usage: start HARNESS PROGRAM [ARGUMENT...]
start() {
	printf '#!/bin/bash\nsh -c '\''skilltrail-hook %s <"$INPUT"; :'\''\n:\n' "$1" >~/bin/"$2"
	chmod +x ~/bin/"$2"
	~/bin/"$2" "${@:3}"
}

# Prints whether the command, which runs the hook, left its notice unsaved.
kind_of() {
	local said
	rm -rf "$STATE"/told/*
	said=$("$@")
	[ -n "$said" ] || fail "no notice from: $*"
	if [ -z "$(ls -A "$STATE/told")" ]; then echo headless; else echo attended; fi
}

# usage: expect_kind KIND HARNESS PROGRAM [ARGUMENT...]
expect_kind() {
	expect "$(kind_of start "${@:2}"): ${*:2}" "$1: ${*:2}"
}

# Every harness has something to say of this project.
prepare() {
	make_skill ~/elsewhere/tidy-logs
	configure "roots: [$HOME/elsewhere]"
	route_to tidy-logs
	touch SOUL.md
	run 0 sync
	export SKILLTRAIL_INTERVAL=0
	echo '{"source":"startup"}' >"$INPUT"
}

test_a_headless_run_leaves_the_news_for_the_next_start() {
	make_skill "$CLAUDE/tidy-logs"
	make_skill "$CLAUDE/triage"
	route_to tidy-logs
	echo '{"source":"startup"}' >"$INPUT"
	start_watcher
	start claude-code claude
	rm -r "$CLAUDE/triage"
	settle
	expect_in "$(CLAUDE_CODE_ENTRYPOINT=sdk-cli start claude-code claude)" triage
	expect_in "$(start claude-code claude -p hello)" triage
	expect_in "$(CLAUDE_CODE_ENTRYPOINT=cli start claude-code claude)" triage
	expect "$(start claude-code claude)" ''
}

test_variables_show_a_headless_run() {
	prepare
	expect_kind attended claude-code claude
	CLAUDE_CODE_ENTRYPOINT=sdk-py expect_kind headless claude-code claude
	CLAUDE_CODE_SESSION_ATTENDED=0 expect_kind headless claude-code claude
	CLAUDE_CODE_ENTRYPOINT=claude-vscode CLAUDE_CODE_SESSION_ATTENDED=1 \
		expect_kind attended claude-code claude --print --input-format stream-json
	CLAUDE_CODE_ENTRYPOINT=sdk-cli expect_kind attended codex codex
	HERMES_SINGLE_QUERY_SESSION=1 expect_kind headless hermes hermes chat -q hello
	CI=true expect_kind headless codex codex
	CI=false expect_kind attended codex codex
	SKILLTRAIL_HEADLESS=1 expect_kind headless codex codex
	SKILLTRAIL_HEADLESS=0 CI=true expect_kind attended codex codex exec
}

test_the_arguments_of_the_harness_show_a_headless_run() {
	prepare
	expect_kind headless codex codex -m large --yolo exec resume --last
	expect_kind attended codex codex --profile review 'exec the plan'
	expect_kind attended codex codex -- exec
	expect_kind attended codex codex app-server
	expect_kind attended codex wrapper exec
	expect_kind headless copilot copilot --prompt=hello
	expect_kind attended copilot copilot -i hello
	expect_kind headless opencode opencode run hello
	expect_kind attended opencode opencode --prompt run
	expect_kind headless hermes hermes -z hello
	expect_kind attended hermes hermes chat -q hello
}

test_some_harnesses_are_headless_without_a_terminal() {
	prepare
	expect_kind headless gemini gemini </dev/null
	expect_kind attended gemini gemini --acp </dev/null
	expect_kind attended gemini gemini hello </dev/ptmx
	expect_kind headless gemini gemini -p hello </dev/ptmx
	expect_kind headless qwen qwen -m large hello </dev/ptmx
	expect_kind attended qwen qwen -m large -i hello </dev/ptmx
	expect_kind attended gemini wrapper </dev/null
}

test_the_input_and_the_transcript_show_a_headless_run() {
	prepare
	echo '{"has_ui": false}' >"$INPUT"
	expect_kind headless pi pi
	echo '{"has_ui": true}' >"$INPUT"
	expect_kind attended pi pi
	echo '{"extra":{"user_message":"platform","platform":"cron"}}' >"$INPUT"
	expect_kind headless hermes hermes gateway
	json '"source":"startup","transcript_path":%s' ~/rollout >"$INPUT"
	expect_kind attended codex codex
	mkfifo ~/rollout
	expect_kind attended codex codex
	rm ~/rollout
	printf '{"type":"session_meta","payload":{"source":"%s"}}\n' vscode exec >~/rollout
	expect_kind attended codex codex
	sed -i 1d ~/rollout
	expect_kind headless codex codex
	sed -i s/startup/resume/ "$INPUT"
	expect_kind attended codex codex resume
}
