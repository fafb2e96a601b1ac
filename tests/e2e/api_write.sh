# shellcheck shell=bash
# The HTTP API: the feed, hosted skills, revoking, and retries.
# shellcheck source=tests/serve.sh
. "$TOP/tests/serve.sh"

HOSTED=$STATE-hosted/skills
WAIVER='{"skill": "deploy", "expires": "1h", "reason": "the release is today"}'

revoke() {
	post 200 revocations "{\"source\": \"$BAD\"}"
}

expect_state() {
	api 200 GET "skills/$1/resolve"
	expect "$(got .state)" "$2"
}

test_a_fed_write_gets_its_writer_and_origins() {
	local lines
	start_watcher
	serve_as_admin
	make_skill "$ROOT/deploy" "$PIPE"
	lines=$(bad_page | jq -c --arg cwd "$ROOT" '{session: "s", harness: "acme"} as $who
		| $who + . + {type: "source"}, $who + {type: "write", $cwd, path: "deploy/SKILL.md"}')
	post 200 feed "$lines"
	expect "$(got .lines)" 2
	post 200 feed "$lines"
	expect "$(changes deploy) $(writer deploy) $(entries attribution)" 'created acme s 1'
	expect "$(origins deploy 5)" "web $BAD strong recorded"
	post 400 feed "$lines"$'\n{"type": "write"}'
	expect "$(got .error)" 'body:3: "session" is missing'
}

life_of_a_hosted_skill() {
	local body
	serve_as_admin
	host_poisoned
	expect "$(got '"\(.version) \(.change) \(.writer.harness) \(.fresh) \(.resolution.allowed)"')" \
		'1 created api true true'
	expect "$(origins deploy 6)" "web $BAD strong recorded"
	host_poisoned
	expect "$(got '"\(.version) \(.fresh)"')" '1 false'

	body=$(version deploy "$PIPE" | jq -c '.session = "two"
		| .files["bin/go"] = {base64: "AP8K", executable: true}')
	post 200 skills/deploy/versions "$body"
	expect "$(got '"\(.version) \(.change) \(.writer.session) \(.files[])"')" '2 modified two bin/go'
	expect "$(skilltrail show deploy bin/go | od -An -tx1)" ' 00 ff 0a'
	expect "$(ask .mode show deploy bin/go)" 0755
	post 200 skills/deploy/versions "$(jq -c '.session = "other"' <<<"$body")"
	expect "$(got '"\(.version) \(.writer.session)"')" '2 two'
	post 200 skills/deploy/versions "$(version deploy "$PIPE" | jq -c '.session = "three"')"
	expect "$(got '"\(.version) \(.writer.session) \(.files[])"')" '3 three bin/go'

	mkdir deploy # where the server runs, and no concern of its clients
	post 200 skills/release/versions "$(version release "$PIPE" '{"kind": "skill", "locator": "deploy"}')"
	api 200 GET "descendants?source=$BAD"
	expect "$(got '[.descendants[] | "\(.skill) \(.hops)"] | join(", ")')" 'deploy 1, release 2'
	api 200 DELETE skills/release
	expect "$(got '"\(.change) \(.resolution.allowed)"')" 'removed false'
	api 404 DELETE skills/never
	expect "$(ask .state verify)" INTACT
}

test_a_hosted_skill_has_versions_and_lineage() {
	life_of_a_hosted_skill
}

test_a_running_watcher_takes_on_hosted_skills() {
	export ALSO_WITH='poll fanotify'
	start_watcher
	life_of_a_hosted_skill
}

test_a_bad_version_is_refused_whole() {
	local name change cause
	serve_as_admin
	host_poisoned
	for name in .. %2E%2E%2Fx a%2Fb .hidden node_modules; do
		post 400 "skills/$name/versions" "$(version x y)"
	done
	while IFS='#' read -r change cause; do
		post 400 skills/deploy/versions "$(version deploy changed | jq -c "$change")"
		expect_in "$(got .error)" "$cause"
	done <<-EOF
		.files["../../x"] = ""#no name for a file
		.files["$HOME/x"] = ""#no name for a file
		.files["a//b"] = ""#no name for a file
		.files["a\\nb"] = ""#no name for a file
		.files["SKILL.md/x"] = ""#within a file
		.files[".git/config"] = ""#no part of the skill
		.files["inner/SKILL.md"] = ""#no part of the skill
		.files.x = {base64: "a"}#not valid
		.files["a\\u0000b"] = ""#holds a NUL
		.files.x = {text: "", mode: "755"}#no field 'mode'
		.files.x = {text: "", executable: "true"}#true or false
		.files.x = 1#must be a string
		.files = []#SKILL.md
		.source = []#no field 'source'
		.sources = [{kind: "web", locator: "https://a.example"}]#sources[0]: "text" is missing
		.sources = [{kind: "skill", locator: "absent"}]#sources[0]: 
	EOF
	run 0 sync
	expect "$(changes)" created
	expect "$(cd "$HOSTED/.." && find . -type f)" ./skills/deploy/SKILL.md
	post 200 skills/deploy/versions '{"files": {"a": "\u0000\": \\", "SKILL.md": "b"}}'
}

test_a_source_is_revoked_waived_rebuilt_and_attested() {
	local id
	start_watcher
	serve_as_admin
	host_poisoned
	post 200 revocations "{\"source\": \"$BAD\", \"preview\": true}"
	expect_state deploy clear
	revoke
	id=$(got .id)
	expect_state deploy quarantined
	expect_in "$(skilltrail export | jq -r 'select(.type == "revocation").body | fromjson.by')" 'key '

	post 200 skills/copy/versions "$(version copy "$PIPE")"
	expect "$(got .resolution.allowed)" false
	post 200 waivers "$WAIVER"
	expect_state deploy waived
	api 200 DELETE waivers/deploy
	expect_state deploy quarantined

	post 200 rebuild '{"skill": "deploy"}'
	expect_state deploy clear
	expect "$(tail -n +5 "$HOSTED/deploy/SKILL.md")" "$TAG"
	post 200 attestations "{\"revocation\": $id}"
	echo "$OUT" >account.json
	run 0 attest --verify account.json
	api 200 DELETE "revocations/$id"
	expect_state copy clear
	api 404 DELETE revocations/9999
}

test_a_platform_can_send_a_clean_version_of_a_quarantined_skill() {
	serve_as_admin
	host_poisoned
	revoke
	host_poisoned
	expect "$(got .resolution.allowed)" false
	post 200 skills/deploy/versions "$(version deploy 'Wear a green hat.')"
	expect "$(got .resolution.allowed)" true
}

test_a_replay_takes_its_texts_from_the_request() {
	local drain='Stale replicas should drain their pending queue slowly overnight, then reboot.'
	local reworded='Let stale replicas slowly drain the pending queue and then reboot.'
	need_sandbox
	configure replay: "  runner: grep -q runbook \$REPLAY_TASK && if grep -rq Stale \$REPLAY_SOURCES;
    then echo '$reworded' >>\$REPLAY_SKILL/SKILL.md; fi"
	serve_as_admin
	post 200 skills/demo/versions "$(version demo "$reworded" \
		"{\"kind\": \"web\", \"locator\": \"$BAD\", \"text\": \"$drain\"}")"
	expect "$(origins demo 6)" "web $BAD similar inferred"
	post 200 replay "{\"skill\": \"demo\", \"source\": \"$BAD\",
		\"task_text\": \"Write the runbook.\", \"source_text\": \"$drain\"}"
	expect "$(got '.links[0].outcome')" replay-confirmed
}

test_a_retry_with_a_key_gets_the_first_answer_after_a_restart() {
	local first
	serve_as_admin
	post 200 skills/deploy/versions "$(version deploy one)" -H 'Idempotency-Key: a'
	first=$OUT
	post 200 skills/deploy/versions "$(version deploy two)" -H 'Idempotency-Key: b'
	stop_server
	start_server
	post 200 skills/deploy/versions "$(version deploy one)" -H 'Idempotency-Key: a'
	expect "$OUT $(header idempotent-replayed)" "$first true"
	expect "$(changes deploy)" 'created modified'
	post 422 skills/deploy/versions "$(version deploy three)" -H 'Idempotency-Key: a'
	TOKEN=$(token ingest)
	post 200 skills/deploy/versions "$(version deploy three)" -H 'Idempotency-Key: a'
	expect "$(got .version)" 3
}

test_retries_at_the_same_time_do_the_work_once_and_store_no_token() {
	local i pids=()
	serve_as_admin
	for i in 1 2 3 4 5 6; do
		mkdir "$TMPDIR/$i"
		TMPDIR=$TMPDIR/$i post 200 keys '{"scopes": ["read"]}' -H 'Idempotency-Key: k' &
		pids+=($!)
	done
	for i in "${pids[@]}"; do
		wait "$i"
	done
	OUT=$(sort -u "$TMPDIR"/[1-6]/body)
	expect "$(wc -l <<<"$OUT") $(entries access)" '1 2'
	expect "$(search -rlF -e "$(got .token)" -e "$TOKEN" ~)" ''
}

test_a_failure_is_not_kept_for_a_retry() {
	serve_as_admin
	post 404 waivers "$WAIVER" -H 'Idempotency-Key: w'
	host_poisoned
	revoke
	post 200 waivers "$WAIVER" -H 'Idempotency-Key: w'
}

test_a_plain_repeat_is_a_retry_until_something_changes() {
	local first head
	serve_as_admin
	host_poisoned
	revoke
	first=$OUT head=$(skilltrail head)
	revoke
	expect "$OUT $(skilltrail head)" "$first $head"
	make_skill "$ROOT/late" "$PIPE"
	revoke
	expect "$(header idempotent-replayed)" ''
	[ ! -e "$ROOT/late" ]
	post 200 waivers "$WAIVER"
	post 200 waivers "$WAIVER"
	expect "$(entries waiver)" 1
	api 200 DELETE waivers/deploy
	post 200 waivers "$WAIVER"
	expect_state deploy waived
}
