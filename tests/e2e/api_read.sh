# shellcheck shell=bash
# The HTTP API: queries, pages, the stream of events, and the OpenAPI file.
# shellcheck source=tests/serve.sh
. "$TOP/tests/serve.sh"

two_versions() {
	make_skill "$ROOT/deploy" "$TAG"
	run 0 sync
	feed_source s web "$BAD" "$PIPE"
	make_skill "$ROOT/deploy" "$TAG" "$PIPE"
	echo notes >"$ROOT/deploy/a b.md"
	feed_write s "$ROOT/deploy/SKILL.md"
}

# usage: expect_same ROUTE ARGUMENT...
expect_same() {
	local status=0 want
	want=$(skilltrail "${@:2}" --json 2>/dev/null) || status=$?
	api 200 GET "$1"
	expect "$OUT" "$want"
	expect "$(header skilltrail-status)" "$status"
}

# usage: listen [CURL ARGUMENT...]
# Opens the stream on descriptor 5, and returns once the server has too.
listen() {
	local line
	# The stream ends by being cut, at one end or the other.
	exec 5< <(curl -sSN --noproxy '*' -H "Authorization: Bearer $TOKEN" "$@" \
		"$BASE/api/v1/events" || true)
	read -r line <&5
	expect_in "$line" ': after '
}

# Sets OUT to the next event's data and ID to its id.
next_event() {
	local line
	ID=
	while read -r line <&5; do
		case $line in
		id:*) ID=${line#id: } ;;
		data:*) OUT=${line#data: } && return ;;
		esac
	done
	fail 'the stream has ended'
}

test_each_query_gives_the_json_of_its_command() {
	two_versions
	start_server
	expect_same status status
	expect_same head head
	expect_same verify verify
	expect_same log log
	expect_same 'skills/deploy/log?version=1' log deploy@1
	expect_same skills/deploy/files show --files deploy
	expect_same 'skills/deploy/show?file=a+b.md' show deploy 'a b.md'
	expect_same skills/deploy/diff diff deploy
	expect_same 'skills/deploy@1/diff?against=2' diff deploy@2 deploy@1
	expect_same 'skills/deploy/blame?weak' blame deploy --weak
	expect_same "skills/${ROOT//\//%2F}%2Fdeploy/trace?weak=false" trace deploy
	expect_same skills/deploy/resolve resolve deploy
	expect_same skills/absent/resolve resolve absent
	expect_same "descendants?source=$BAD" descendants "$BAD"
	expect_same 'grep?text=CURL.-s&ignore_case&regex&history' grep -iE --history CURL.-s
	expect_same graph graph
	expect_same 'reach?harness=codex' reach --harness codex
	expect_same report report
	expect "$(header skilltrail-status)" 1
	expect_in "$(header skilltrail-note)" 'no watcher is running'
	api 200 HEAD report -I
	expect "$(header skilltrail-status)" 1
	api 200 GET skills
	expect "$(got '.skills[] | "\(.skill) \(.version) \(.writer.session) \(.state)"')" \
		'deploy 2 s clear'
}

test_serving_and_reading_make_no_record() {
	start_server
	api 200 GET verify
	expect "$(got .state) $(header skilltrail-status)" 'EMPTY 3'
	api 200 GET skills
	expect "$OUT" '{"skills":[]}'
	[ ! -e "$STATE" ]
}

test_a_preview_needs_only_read_and_changes_nothing() {
	local head
	two_versions
	start_server
	head=$(skilltrail head)
	api 200 GET "revocations/preview?source=$BAD&mode=strict"
	# The place in quarantine is named after the moment.
	expect "$(got 'del(.changes[].actions[].to)')" \
		"$(ask 'del(.changes[].actions[].to)' revoke "$BAD" --mode strict)"
	expect "$(got '.quarantined[0]')" deploy
	api 400 GET "revocations/preview?source=$BAD&yes"
	expect "$(skilltrail head)" "$head"
	[ -e "$ROOT/deploy/SKILL.md" ]
}

test_an_error_has_its_status_and_cause() {
	local code route cause
	two_versions
	start_server
	while read -r code route cause; do
		api "$code" GET "$route"
		expect_in "$(got .error)" "$cause"
	done <<-'EOF'
		404 skills/delpoy/blame did you mean 'deploy'?
		404 skills/deploy@9/resolve has no version 9
		404 skills/deploy/blame?file=x has no file 'x'
		404 skills/--help/log no skill '--help'
		404 skills/a/b/log there is no route
		405 feed takes POST
		400 descendants 'source' is missing
		400 log?since=never --since takes
		400 log?limit=0 from 1 to 10000
		400 log?cursor=x takes a number
		400 log?limit=1&limit=2 given twice
		400 graph?weak=perhaps true or false
		400 skills/deploy%00x/log holds a NUL
		400 skills/deploy%2/log two digits
	EOF
}

test_a_damaged_store_is_an_error_of_the_server() {
	two_versions
	start_server
	head -c 8192 /dev/zero | tr '\0' x | tee "$STATE/store.db-wal" >"$STATE/store.db"
	api 500 GET log
	expect_in "$(got .error)" 'is damaged'
	TOKEN=other api 503 GET log
}

# usage: page_through ROUTE FILTER [COMMAND...]
# Prints the items of all pages of two. The command runs after each page.
page_through() {
	local cursor=''
	while :; do
		api 200 GET "$1?limit=2${cursor:+&cursor=$cursor}"
		got "$2"
		cursor=$(got '.next // empty')
		[ -n "$cursor" ] || return 0
		"${@:3}"
	done
}

add_skill() {
	make_skill "$(mktemp -d "$ROOT/new-XXXX")"
	skilltrail sync >/dev/null 2>&1
}

test_pages_hold_each_item_once_while_the_log_grows() {
	local name all
	for name in a b c d e f; do
		make_skill "$ROOT/$name" one two three
	done
	run 0 sync
	start_server
	expect "$(page_through skills '.skills[].skill' | sort | xargs)" 'a b c d e f'
	expect "$(jq -c '[has("next"), (.skills | length)]' "$TMPDIR/body")" '[false,2]'
	expect "$(page_through skills/a/blame '.lines[].line' | xargs)" '1 2 3 4 5 6 7'
	all=$(ask '.versions[].seq' log)
	expect "$(page_through log '.versions[].seq' add_skill)" "$all"
	api 200 GET 'skills?cursor=99'
	expect "$OUT" '{"skills":[]}'
}

test_events_arrive_live_and_resume_by_number() {
	local first
	two_versions
	start_watcher
	start_server
	listen
	make_skill "$ROOT/fresh"
	next_event
	expect "$(got '"\(.seq) \(.type) \(.skill) \(.change)"')" "$ID version fresh created"
	first=$ID
	listen -H "Last-Event-ID: $((first - 1))" -G -d after=0
	next_event
	expect "$ID" "$first"
	listen -G -d after=0
	for seq in $(seq "$first"); do
		next_event
		expect "$ID" "$seq"
	done
	api 409 GET 'events?after=9999'
	stop_server
	cat <&5 >/dev/null
}

test_a_stream_ends_with_its_key() {
	run 0 key create --scope read --json
	TOKEN=$(got .token)
	start_server
	listen
	run 0 key revoke "$(got .id)"
	make_skill "$ROOT/secret"
	run 0 sync
	expect "$(grep . <&5)" $'event: error\ndata: {"error":"the key has been revoked"}'
}

test_the_openapi_file_has_the_routes_scopes_and_parameters() {
	serve_as_admin
	fetch 200 /api/v1/openapi.json
	cmp "$TMPDIR/body" "$TOP/schema/openapi.json"
	api 200 GET routes
	expect "$(got '.routes[] | [.method, .path, .scope] + (.parameters | sort) | join(" ")' | sort)" \
		"$(jq -r '.components.parameters as $shared | .paths | to_entries[] | .key as $path
			| .value | to_entries[] | [(.key | ascii_upcase), $path, .value.security[0].key[0]]
			+ ([.value.parameters[]? | $shared[.["$ref"] | split("/")[-1]]
				| select(.in != "header") | .name]
			+ (.value.requestBody.content["application/json"].schema.properties // {} | keys)
			| sort) | join(" ")' "$TOP/schema/openapi.json" | sort)"
}

# usage: sample OPERATION COMMAND...
sample() {
	"${@:2}"
	jq -c --arg id "$1" '{($id): .}' <<<"$OUT" >>"$TMPDIR/samples"
}

test_the_answer_of_every_route_fits_its_schema() {
	local name id
	serve_as_admin
	sample submitVersion host_poisoned
	sample feed post 200 feed ''
	sample listRoutes api 200 GET routes
	sample listSkills api 200 GET skills
	sample skillLog api 200 GET skills/deploy/log
	for name in status head verify log graph packs reach report; do
		sample "$name" api 200 GET "$name"
	done
	for name in files show diff blame trace uses resolve; do
		sample "$name" api 200 GET "skills/deploy/$name"
	done
	sample descendants api 200 GET "descendants?source=$BAD"
	sample grep api 200 GET 'grep?text=curl'
	sample previewRevocation api 200 GET "revocations/preview?source=$BAD"
	sample replay post 200 replay '{"skill": "deploy"}'
	sample revoke post 200 revocations "{\"source\": \"$BAD\"}"
	id=$(got .id)
	sample waive post 200 waivers '{"skill": "deploy", "expires": "1h", "reason": "r"}'
	sample endWaiver api 200 DELETE waivers/deploy
	sample rebuild post 200 rebuild '{"skill": "deploy"}'
	sample undoRebuild api 200 DELETE "rebuild/$(got .operation)"
	sample attest post 200 attestations "{\"revocation\": $id}"
	sample undoRevocation api 200 DELETE "revocations/$id"
	sample removeSkill api 200 DELETE skills/deploy
	sample createKey post 200 keys '{"scopes": ["read"]}'
	sample revokeKey api 200 DELETE "keys/$(got .id)"
	sample listKeys api 200 GET keys
	jq -s add "$TMPDIR/samples" >"$TMPDIR/answers.json"
	jq '([.paths[][] | {key: .operationId, value: .responses["200"].content["application/json"].schema}
		| select(.value)] | from_entries) as $all
		| {components, properties: $all, required: ($all | keys)}' \
		"$TOP/schema/openapi.json" >"$TMPDIR/schema.json"
	/usr/bin/python3 -m jsonschema -i "$TMPDIR/answers.json" "$TMPDIR/schema.json"
}

test_single_files_are_listed_and_queried_with_their_kind() {
	make_skill "$ROOT/demo"
	mkdir -p ~/.claude
	echo 'Be brief.' >~/.claude/CLAUDE.md
	run 0 sync
	serve_as_admin
	api 200 GET skills
	expect "$(got '[.skills[].kind] | sort | join(" ")')" 'instructions skill'
	api 200 GET 'skills?kind=skill'
	expect "$(got '.skills[].skill')" demo
	api 400 GET 'skills?kind=notes'
	api 200 GET "skills/${HOME//\//%2F}%2F.claude%2FCLAUDE.md@1/blame"
	expect "$(got '.lines[].text')" 'Be brief.'
	api 200 GET status
	expect "$(got '"\(.skills) \(.other_items)"')" '1 1'
}
