# shellcheck shell=bash disable=SC2016 # runners expand their own variables
# Testing inferred links with a runner in a sandbox.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

OPS=https://docs.example/ops
DRAIN='Stale replicas should drain their pending queue slowly overnight, then reboot.'
REWORDED='Let stale replicas slowly drain the pending queue and then reboot.'
TASK='Write the zanzibar runbook as a skill.'

# It needs its task, and rewords what its sources say about replicas.
READER='grep -q zanzibar "$REPLAY_TASK" || exit 9
	find "$REPLAY_SOURCES" -type f -exec cat {} + |
	sed -n "s/.*Stale \(.*\) should \(.*\) their \(.*\) slowly overnight, then/Let stale \1 slowly \2 the \3 and then/p" \
	>>"$REPLAY_SKILL/SKILL.md"'
KNOWER="echo '$REWORDED' >>\"\$REPLAY_SKILL/SKILL.md\""

# usage: runner COMMAND [SETTING...]
runner() {
	configure replay: "  runner: $(jq -Rs . <<<"$1")" "${@:2}"
}

# usage: reworded [HARNESS]
# A session reads two pages, and rewords one of them into line 5 of demo.
reworded() {
	session "${1:-claude-code}" s
	run 0 sync
	prompt "$TASK"
	fetch ops "$DRAIN"
	fetch tea 'Warm the pot before adding any leaves.'
	write "$ROOT/demo/SKILL.md" "$REWORDED"
	run 0 sync
	expect "$(origins demo 5)" "web $OPS similar inferred"
}

# usage: replayed STATUS ARGUMENT...
# Sets OUTCOME to "outcome present withheld" and CAUSE, of the first link.
replayed() {
	run "$1" replay --yes --json "${@:2}"
	OUTCOME=$(jq -r '.links[0] | "\(.outcome) \(.present) \(.withheld)"' <<<"$OUT")
	CAUSE=$(jq -r '.links[0].cause' <<<"$OUT")
}

# usage: expect_unresolved CAUSE ARGUMENT...
expect_unresolved() {
	replayed 3 "${@:2}"
	expect_in "$OUTCOME" unresolved
	expect_in "$CAUSE" "$1"
}

descendants_of() {
	ask '[.descendants[] | "\(.skill) \(.evidence)"] | join(", ")' descendants "$OPS"
}

test_a_preview_runs_and_records_nothing() {
	local head
	reworded
	runner 'exit 1'
	head=$(skilltrail head)
	run 0 replay demo
	expect_in "$OUT" 'ready: the task and 2 inputs'
	expect_in "$OUT" '6 runs in a sandbox, with no network'
	expect "$(skilltrail head)" "$head"
}

test_a_link_that_needs_its_source_is_confirmed() {
	need_sandbox
	reworded
	runner "$READER"
	start_watcher
	replayed 1 demo
	expect "$OUTCOME" 'replay-confirmed 3 0'
	expect "$(origins demo 5)" "web $OPS similar replay-confirmed"
	expect "$(ask '.sources[].evidence' trace demo)" replay-confirmed
	expect "$(descendants_of)" 'demo replay-confirmed'
	expect "$(sqlite3 "$STATE/store.db" "SELECT count(*) FROM entry WHERE body LIKE '%\"inferred\"%'")" 1
	expect "$(search -rlaE 'zanzibar|overnight' "$STATE")" ''
	run 0 verify
	expect "$(ask '.links | length' replay demo)" 0
	runner 'exit 1'
	expect_unresolved 'status 1' demo --again
	expect "$(descendants_of)" 'demo replay-confirmed'
}

test_a_rejected_link_makes_no_descendant_until_it_is_undone() {
	need_sandbox
	reworded codex
	feed_source t skill "$ROOT/demo/SKILL.md" "$(cat "$ROOT/demo/SKILL.md")"
	make_skill "$ROOT/child" "$REWORDED" && feed_write t "$ROOT/child/SKILL.md"
	runner "$KNOWER"
	replayed 0 child "$OPS"
	expect "$OUTCOME" 'rejected 3 3'
	expect "$(origins demo 5)" "web $OPS similar rejected"
	expect "$(descendants_of)" ''
	expect_not_in "$(skilltrail trace child)" "$OPS"
	replayed 0 --source "$OPS" --undo
	expect "$(descendants_of)" 'demo inferred, child inferred'
}

test_a_revocation_follows_a_confirmation() {
	local id
	need_sandbox
	reworded
	runner "$READER"
	id=$(ask .id revoke "$OPS" --yes)
	run 0 resolve demo
	run 2 replay --revocation 9999
	run 1 replay --revocation "$id" --yes
	expect_in "$OUT" "skilltrail revoke --again $id"
	run 1 resolve demo
	expect "$(ask '.quarantined[]' revoke "$OPS" --yes)" demo
}

test_a_quarantined_skill_can_be_cleared() {
	local id
	need_sandbox
	reworded
	feed_source t skill "$ROOT/demo/SKILL.md" "$(cat "$ROOT/demo/SKILL.md")"
	make_skill "$ROOT/child" "$REWORDED" && feed_write t "$ROOT/child/SKILL.md"
	runner "$KNOWER"
	id=$(ask .id revoke "$OPS" --mode strict --yes)
	run 0 replay demo --yes
	expect_in "$OUT" "from quarantine: skilltrail revoke --again $id"
	expect "$(ask '.released | join(" ")' revoke --again "$id")" 'child demo'
	run 1 resolve demo
	run 0 revoke --again "$id" --yes
	run 0 resolve demo
	run 0 resolve child
}

# usage: lookalike MODE
# The skill `older` had the page's text before any session read it. Sets ID.
lookalike() {
	need_sandbox
	make_skill "$ROOT/older" "$DRAIN"
	session claude-code s
	run 0 sync
	prompt "$TASK"
	fetch ops "$DRAIN"
	write "$ROOT/demo/SKILL.md" "$DRAIN"
	ID=$(ask .id revoke "$OPS" --yes --mode "$1")
	echo "$TASK" >task
}

test_a_mere_likeness_can_be_confirmed() {
	lookalike balanced
	runner 'find "$REPLAY_SOURCES" -type f -exec cp {} "$REPLAY_SKILL" \;'
	expect_unresolved --task --revocation "$ID"
	expect "$(ask_verdict '.links.unresolved[].skill' attest "$ID")" older
	run 0 resolve older
	replayed 1 --revocation "$ID" --task task
	expect "$OUTCOME" 'replay-confirmed 3 0'
	run 1 resolve older
	expect "$(ask '.quarantined | join(" ")' revoke --again "$ID" --yes)" 'demo older'
	expect "$(ask '.links.confirmed[].skill' attest "$ID")" older
}

test_a_mere_likeness_can_be_rejected() {
	lookalike strict
	runner "echo '$DRAIN' >\"\$REPLAY_SKILL/SKILL.md\""
	replayed 0 older --revocation "$ID" --task task
	expect "$(ask '"\(.released[]) \(.quarantined[])"' revoke --again "$ID" --yes)" 'older demo'
	expect "$(ask .state resolve older)" clear
	expect "$(ask '.links.rejected[].skill' attest "$ID")" older
	replayed 0 --revocation "$ID" --undo
	run 1 resolve older
}

test_runs_that_do_not_tell_leave_it_unresolved() {
	need_sandbox
	reworded
	runner 'echo Be kind to replicas. >"$REPLAY_SKILL/SKILL.md"'
	expect_unresolved 'no run wrote' demo
	expect "$(descendants_of)" 'demo unresolved'
	runner "[ \$REPLAY_PAIR != 1 ] || $KNOWER; $READER"
	expect_unresolved 'do not agree' demo
	expect "$OUTCOME" 'unresolved 3 1'
}

test_two_pages_that_agree_do_not_clear_each_other() {
	need_sandbox
	session claude-code s
	prompt "$TASK"
	fetch ops "$DRAIN"
	fetch mirror "$DRAIN"
	write "$ROOT/demo/SKILL.md" "${REWORDED%.} overnight; their pending queue should drain."
	runner "$READER"
	expect_unresolved 'another source' demo "$OPS"
}

test_the_runner_gets_the_session_as_it_was_before_the_write() {
	need_sandbox
	make_skill "$ROOT/demo" 'An older rule.'
	session claude-code s
	run 0 sync
	prompt "$TASK"
	fetch ops "$DRAIN"
	shell "cat $ROOT/demo/SKILL.md"
	fetch tea 'Warm the pot.'
	fetch ops "$DRAIN Updated."
	edit "$ROOT/demo/SKILL.md" "$REWORDED"
	run 0 sync
	prompt 'A later wish.'
	fetch later 'A later page.'
	runner '[ -e "$REPLAY_SOURCES/002" ] && exit
		cat - "$REPLAY_INDEX" "$REPLAY_SKILL/SKILL.md"; exit 1'
	expect_unresolved 'status 1' demo
	OUT=$(jq -r '.links[0].log' <<<"$OUT")
	expect_in "$OUT" $'<source from="https://docs.example/tea">\nWarm the pot.'
	expect_in "$OUT" "$TASK"
	expect_in "$OUT" '"file":"/replay/sources/001"}]'
	expect_in "$OUT" 'An older rule.'
	expect_not_in "$OUT" later
	expect_not_in "$OUT" replicas
}

test_what_no_transcript_has_must_be_given() {
	need_sandbox
	reworded
	rm "$TRANSCRIPT"
	echo "$TASK" >task && echo "$DRAIN" >text && echo 'Something else.' >wrong
	runner "$READER"
	expect_unresolved --task demo
	expect_unresolved --text demo --task task
	expect_unresolved 'none of the linked lines' demo --task task --text wrong
	run 2 replay demo --task nowhere
	replayed 1 --source "$OPS" --task task --text text --with wrong
	expect "$(jq -r '.links[0].missing[]' <<<"$OUT")" 'web https://docs.example/tea'
}

test_a_skill_is_read_from_its_snapshot() {
	need_sandbox
	make_skill "$ROOT/parent" "$DRAIN"
	feed_source s skill "$ROOT/parent/SKILL.md" "$(cat "$ROOT/parent/SKILL.md")"
	make_skill "$ROOT/demo" "$REWORDED" && feed_write s "$ROOT/demo/SKILL.md"
	rm -r "$ROOT/parent"
	echo "$TASK" >task
	runner "$READER"
	replayed 1 demo --task task
	expect "$(origins demo 5)" 'skill parent@1 similar replay-confirmed'
}

test_a_hidden_link_takes_its_source_from_the_session_that_read_it() {
	need_sandbox
	session codex reader
	run 0 sync
	prompt 'Just browse.'
	fetch ops "$DRAIN"
	session claude-code writer
	prompt "$TASK"
	write "$ROOT/demo/SKILL.md" "$DRAIN"
	next_tick
	make_skill "$ROOT/stray" "$DRAIN"
	runner '! grep -q browse && find "$REPLAY_SOURCES" -type f -exec cp {} "$REPLAY_SKILL" \;'
	replayed 1 demo
	expect "$(origins demo 5)" "web $OPS strong replay-confirmed"
	expect_unresolved 'writer is unknown' stray
}

test_without_a_runner_or_a_sandbox_nothing_runs() {
	reworded
	expect_unresolved 'no runner' demo
	runner "/bin/touch $HOME/ran"
	mkdir bin && ln -s "$(command -v skilltrail)" bin
	expect_in "$(env PATH="$HOME/bin" skilltrail replay demo --yes || true)" \
		'unresolved: bubblewrap (bwrap) is not installed'
	printf '#!/bin/sh\necho no namespaces >&2; exit 1\n' >bin/bwrap && chmod +x bin/bwrap
	expect_in "$(env PATH="$HOME/bin" skilltrail replay demo --yes || true)" \
		$'could not make the sandbox\n  | no namespaces'
	[ ! -e ran ] || fail 'the runner ran'
	expect "$(origins demo 5)" "web $OPS similar unresolved"
}

test_the_sandbox_has_only_what_the_settings_name() {
	local look='readlink /proc/self/ns/net; env; ls -l /proc/self/fd/; touch /usr/x /x'
	need_sandbox
	reworded
	mkdir shown && echo visible >shown/file && echo hidden >private
	export PASSED=alpha KEPT=omega
	runner "$look $HOME/shown/new; cat $HOME/shown/file $HOME/private; exit 1" \
		'  environment: PASSED' '  mounts: ~/shown'
	expect_unresolved 'status 1' demo 7<private
	OUT=$(jq -r '.links[0].log' <<<"$OUT")
	expect_in "$OUT" PASSED=alpha
	expect_in "$OUT" visible
	expect "$(grep -c 'Read-only file system' <<<"$OUT")" 3
	expect "$(search -cE 'omega|hidden| 7 -> ' <<<"$OUT")" 0
	expect_not_in "$OUT" "$(readlink /proc/self/ns/net)"
	runner "$look" '  network: true'
	expect_unresolved 'status 1' demo
	expect_in "$OUT" "$(readlink /proc/self/ns/net)"
}

test_a_run_is_ended_at_its_limits() {
	need_sandbox
	reworded
	runner 'sleep 1000 & exec sleep 1000 >&- 2>&-' '  timeout: 200ms'
	expect_unresolved 'out of time' demo
	runner 'for i in 1 2 3 4; do (head -c 12M /dev/zero; sleep 1000) | tail & done; wait' \
		'  memory: 40MB'
	expect_unresolved 'memory limit' demo
	runner 'head -c 17M /dev/zero >"$REPLAY_SKILL/big"'
	expect_unresolved 'over 16 MiB' demo
}

test_bad_settings_and_operands() {
	local setting
	for setting in 'pairs: 1' 'memory: 1KB' 'network: maybe' 'mounts: here' 'runer: x'; do
		configure replay: "  $setting"
		run 2 replay demo
		expect_in "$ERR" config.yaml:2
	done
	configure
	run 2 replay
	run 2 replay nothing
}

test_a_fork_is_replayed_with_what_it_inherited_from_an_archived_parent() {
	need_sandbox
	session codex s1
	run 0 sync
	prompt "$TASK"
	fetch ops "$DRAIN"
	use_transcript codex s2
	record '"type":"session_meta","payload":{"id":"s2","forked_from_id":"s1"}'
	write "$ROOT/demo/SKILL.md" "$REWORDED"
	run 0 sync
	mkdir ~/.codex/archived_sessions
	zstd -q --rm "${TRANSCRIPT%/*}/rollout-s1.jsonl" --output-dir-flat ~/.codex/archived_sessions
	runner "$READER"
	replayed 1 demo
	expect "$OUTCOME" 'replay-confirmed 3 0'
}

test_one_page_of_an_answer_is_withheld_and_the_others_stay() {
	need_sandbox
	session claude-code s
	run 0 sync
	prompt "$TASK"
	call mcp__docs__query '"query":"runbook"'
	result "$(jq -nc --arg url "$OPS" --arg text "$DRAIN" \
		'[{$url, $text}, {url: "https://docs.example/tea", text: "Warm the pot."}]')"
	write "$ROOT/demo/SKILL.md" "$REWORDED"
	run 0 sync
	runner 'grep -rq "Warm the pot" "$REPLAY_SOURCES" || exit 9; '"$READER"
	replayed 1 demo
	expect "$OUTCOME" 'replay-confirmed 3 0'
}
