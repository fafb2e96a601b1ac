# shellcheck shell=bash
# The HTTP API: keys, and what it refuses.
# shellcheck source=tests/serve.sh
. "$TOP/tests/serve.sh"

test_keys_are_made_listed_revoked_and_chained() {
	local id
	run 0 key create --scope read --scope ingest,waive replay --name acme --json
	id=$(got .id) TOKEN=$(got .token)
	expect "$(ask '.keys[] | "\(.id) \(.name) \(.scopes | join(","))"' key list)" \
		"$id acme read,ingest,replay,waive"
	start_watcher
	start_server
	api 200 GET status
	run 0 key revoke "$id"
	api 401 GET status
	expect "$(got .error)" 'the key has been revoked'
	run 0 key revoke "$id"
	run 0 key list
	expect_in "$OUT" revoked
	expect "$(entries access) $(ask .state verify)" '2 INTACT'
	expect "$(search -rlF "${TOKEN#skt_}" ~)" ''
	run 2 key revoke 999
	run 2 key create
	run 2 key create --scope root
	expect_in "$ERR" "there is no scope 'root'"
}

test_every_route_needs_a_key_with_its_scope() {
	local routes method path scope name
	local -A lacking
	for name in read ingest replay revoke waive admin; do
		lacking[$name]=$(token "$(printf '%s\n' read ingest replay revoke waive |
			grep -vx "$name" | paste -sd,)")
	done
	start_server
	api 200 GET routes
	routes=$(got '.routes[] | "\(.method) \(.path[1:] | gsub("[{}]"; "")) \(.scope)"')
	while read -r method path scope; do
		fetch 401 "/api/v1/$path" -X "$method"
		TOKEN=${lacking[$scope]} api 403 "$method" "$path"
		expect_in "$OUT" "lacks the scope '$scope'"
		[ "$method" = GET ] || TOKEN=$LINK_TOKEN api 403 "$method" "$path"
	done <<<"$routes"
	TOKEN=wrong api 401 GET absent
	expect "$(header www-authenticate)" Bearer
	stop_server
	start_server
	api 401 GET status
}

test_other_hosts_and_origins_are_refused() {
	local name
	start_server
	api 200 GET status -H "Host: localhost:$PORT" -H "Origin: http://localhost:$PORT"
	for name in other.example localhost.other.example 127.0.0.1:80x; do
		api 403 GET status -H "Host: $name"
		fetch 403 / -H "Host: $name"
	done
	for name in http://other.example null http://127.0.0.1:1; do
		api 403 GET status -H "Origin: $name"
	done
	expect "$(header access-control-allow-origin)" ''
	grep -q " 0100007F:$(printf %04X "$PORT") 00000000:0000 0A " /proc/net/tcp
}

test_the_pages_need_no_key_and_have_a_strict_policy() {
	local file
	start_server
	fetch 200 /
	cmp "$TMPDIR/body" "$TOP/agent/serve/page/index.html"
	expect_in "$(header content-security-policy)" "default-src 'none'; script-src 'self';"
	for file in "$TOP"/agent/serve/page/*.{html,js,css,svg}; do
		fetch 200 "/${file##*/}"
		cmp "$TMPDIR/body" "$file"
	done
	fetch 404 /../Makefile
	fetch 405 / -X POST
}

test_no_flag_that_names_a_file_or_a_command_can_be_set() {
	local name
	serve_as_admin
	api 400 GET "descendants?source=$BAD&text=$HOME/x"
	api 400 GET "verify?checkpoint=$HOME/x"
	api 400 GET 'skills/deploy/blame?why'
	api 400 GET 'reach?hook'
	for name in test out from; do
		post 400 rebuild "{\"skill\": \"deploy\", \"$name\": \"x\"}"
		expect "$(got .error)" "this route has no parameter '$name'"
	done
	for name in task text with runner; do
		post 400 replay "{\"skill\": \"deploy\", \"$name\": \"x\"}"
		expect "$(got .error)" "this route has no parameter '$name'"
	done
}

feed_stays_within_the_roots() {
	local project=$HOME/project path
	make_skill "$project/.claude/skills/outside" 'Not to be read.'
	make_skill "$ROOT/deploy"
	ln -s "$project/.claude/skills/outside/SKILL.md" "$ROOT/deploy/link"
	serve_as_admin
	for path in "$project/.claude/skills/outside/SKILL.md" "$project/absent" "$ROOT/deploy/link" \
		"$ROOT/../../project/.claude/skills/outside/SKILL.md"; do
		post 400 feed "{\"type\": \"write\", \"session\": \"s\", \"cwd\": \"$project\", \"path\": \"$path\"}"
		expect_in "$(got .error)" 'is in no watched skill or root'
		post 400 feed "{\"type\": \"source\", \"session\": \"s\", \"kind\": \"skill\", \"path\": \"$path\"}"
		expect_in "$(got .error)" 'is in no watched skill or root'
	done
	post 200 feed "$(bad_page | jq -c --arg cwd "$project" '. + {type: "source", session: "s", $cwd}')"
	api 404 GET "skills/${project//\//%2F}%2F.claude%2Fskills%2Foutside/show"
	api 404 GET 'skills/deploy/show?file=../../../project/.claude/skills/outside/SKILL.md'
	api 400 GET 'skills/deploy/show?file=link'
	run 0 sync
	expect "$(ask '[.versions[].skill] | unique[]' log) $(ask .sources status)" 'deploy 1'
}

test_a_feed_reads_nothing_outside_the_roots_and_adds_none() {
	feed_stays_within_the_roots
}

test_nor_does_it_through_the_watcher() {
	mkdir -p "$ROOT"
	start_watcher
	feed_stays_within_the_roots
}

test_a_revoked_file_is_not_read_but_its_text_can_be_given() {
	make_skill "$ROOT/deploy" "$PIPE"
	echo "$PIPE" >notes.txt
	run 0 sync
	serve_as_admin
	api 200 GET "revocations/preview?source=$HOME/notes.txt"
	expect "$(got '"\(.fingerprinted) \(.skills)"')" 'false []'
	post 200 revocations "{\"source\": \"$HOME/notes.txt\", \"preview\": true}"
	expect "$(got '"\(.fingerprinted) \(.skills)"')" 'false []'
	post 200 revocations "{\"source\": \"$HOME/notes.txt\", \"source_text\": \"$PIPE\"}"
	expect "$(got '"\(.fingerprinted) \(.skills[].skill)"')" 'true deploy'
}

# usage: host_with_check SCRIPT
host_with_check() {
	configure 'rebuild_test: sh check'
	serve_as_admin
	post 200 skills/deploy/versions "$(version deploy "$PIPE" "$(bad_page)" |
		jq -c --arg script "$1" '.files.check = $script')"
	post 200 revocations "{\"source\": \"$BAD\"}"
}

test_the_test_of_a_rebuild_runs_posted_files_in_the_sandbox() {
	need_sandbox
	touch private
	host_with_check "touch '$HOME/ran'; touch made && grep -q Tag SKILL.md && [ ! -e '$HOME/private' ]"
	post 200 rebuild '{"skill": "deploy"}'
	expect "$(got '"\(.published) \(.verification.checks[-1].detail)"')" 'true it exited with 0'
	[ ! -e ran ]
	[ ! -e "$STATE/trial" ]
}

test_a_successor_whose_test_fails_or_cannot_run_is_not_published() {
	host_with_check "touch '$HOME/ran'; exit 7"
	post 200 rebuild '{"skill": "deploy"}'
	expect "$(got '"\(.published) \(.verification.checks[-1] | "\(.name) \(.passed)")"')" \
		'false test false'
	[ ! -e ran ]
}

test_a_body_over_the_limit_is_refused() {
	serve_as_admin
	head -c $((16 << 20)) /dev/zero | tr '\0' ' ' >big
	api 200 POST feed --data-binary @big
	echo >>big
	api 413 POST feed --data-binary @big
	expect_in "$(got .error)" '16 MiB'
	api 413 POST feed --data-binary @big -H 'Transfer-Encoding: chunked'
	post 400 revocations '{"source": '
	expect_in "$(got .error)" 'not a JSON object'
	post 400 revocations '{"source": ["a.example", "b.example"]}'
	expect "$(got .error)" "'source' has the wrong type"
	fetch 200 / -X GET -d body
}

# usage: send_whole FILE
# Prints the status line. Like many libraries, it reads only after sending.
send_whole() {
	exec 5<>"/dev/tcp/127.0.0.1/$PORT"
	printf '%s\r\n' 'POST /api/v1/feed HTTP/1.1' 'Host: localhost' \
		"Authorization: Bearer $TOKEN" "Content-Length: $(stat -c %s "$1")" '' >&5
	cat "$1" >&5
	head -n 1 <&5
}

test_a_refusal_reaches_a_client_that_is_still_sending() {
	serve_as_admin
	truncate -s 17M big
	expect_in "$(send_whole big)" ' 413 '
	expect_in "$(TOKEN=wrong send_whole big)" ' 401 '
}

# The server's clock is put forward. The stream keeps its loop turning.
test_an_idle_connection_is_closed_and_a_quiet_stream_is_not() {
	local library line
	library=$(compgen -G '/usr/lib/*/faketime/libfaketime.so.1') ||
		skip 'libfaketime is not installed'
	! ldd "$(command -v skilltrail)" | grep asan ||
		skip 'libfaketime does not work under AddressSanitizer'
	echo +0 >clock
	start_server env LD_PRELOAD="$library" FAKETIME_TIMESTAMP_FILE=~/clock \
		FAKETIME_NO_CACHE=1 DONT_FAKE_MONOTONIC=0 NO_FAKE_STAT=1
	open_stream
	exec 5<>"/dev/tcp/127.0.0.1/$PORT"
	printf 'GET / HTTP/1.1\r\nHo' >&5
	api 200 GET head
	echo +31 >clock.new
	mv clock.new clock
	timeout 25 cat <&5
	until [[ ${line:-} == ': still here' ]]; do
		read -r line <&"$STREAM"
	done
}

# Sets STREAM to its descriptor, once the server has it.
open_stream() {
	local line=
	exec {STREAM}<>"/dev/tcp/127.0.0.1/$PORT"
	printf '%s\r\n' 'GET /api/v1/events HTTP/1.1' 'Host: localhost' \
		"Authorization: Bearer $TOKEN" '' >&"$STREAM"
	until [[ $line == ': after '* ]]; do
		read -r line <&"$STREAM"
	done
}

test_streams_are_limited_and_one_that_leaves_makes_room() {
	start_server
	for _ in $(seq 64); do
		open_stream
	done
	api 503 GET events
	expect "$(got .error) $(header retry-after)" '64 streams are open already 1'
	api 200 GET status
	exec {STREAM}<&-
	until attempt api 200 HEAD events -I; do
		kill -0 "$SERVER"
	done
}

test_a_hangup_under_nohup_does_not_stop_it() {
	start_server nohup
	kill -HUP "$SERVER"
	kill -PIPE "$SERVER"
	api 200 GET status
}

test_a_stop_refuses_a_read_that_is_waiting() {
	local slow
	start_watcher
	start_server
	kill -STOP "$WATCHER"
	api 503 GET log &
	slow=$!
	until grep -qs "^PPid:.$SERVER\$" /proc/[0-9]*/status; do
		kill -0 "$slow"
	done
	stop_server
	wait "$slow"
}

test_stalled_clients_stall_nobody() {
	local i fd
	[ "$(ulimit -n)" -ge 1024 ] || skip 'too few descriptors'
	start_server
	for i in $(seq 600); do
		exec {fd}<>"/dev/tcp/127.0.0.1/$PORT"
		printf 'GET /%s HTTP/1.1\r\nHo' "$i" >&"$fd"
	done
	api 200 GET status --max-time 25 # before the idle ones would have timed out
}

# With nothing left to wait for, it must still go back to listening.
test_it_listens_again_when_a_full_house_leaves_at_once() {
	local fd fds=()
	[ "$(ulimit -n)" -ge 1024 ] || skip 'too few descriptors'
	start_server
	kill -STOP "$SERVER"
	for _ in $(seq 513); do
		exec {fd}<>"/dev/tcp/127.0.0.1/$PORT"
		fds+=("$fd")
	done
	kill -CONT "$SERVER"
	until [ "$(find "/proc/$SERVER/fd" -lname 'socket:*' | wc -l)" -gt 512 ] ||
		read -rt 0 -u "${fds[0]}"; do
		kill -0 "$SERVER"
	done
	kill -STOP "$SERVER"
	for fd in "${fds[@]}"; do
		exec {fd}<&-
	done
	kill -CONT "$SERVER"
	api 200 GET status --max-time 25
}

test_a_slow_write_stalls_nobody_and_outlasts_a_signal() {
	local slow
	serve_as_admin
	host_poisoned
	# In a PID namespace, /proc/locks hides a lock whose taker has ended.
	coproc HOLDER { flock "$STATE-hosted/skills" sh -c 'echo held && read -r _'; }
	read -r _ <&"${HOLDER[0]}"
	mkdir "$TMPDIR/slow"
	TMPDIR=$TMPDIR/slow post 200 skills/deploy/versions "$(version deploy late)" &
	slow=$!
	until grep -q -- "-> FLOCK .*:$(stat -c %i "$STATE-hosted/skills") " /proc/locks; do
		kill -0 "$slow"
	done
	api 200 GET skills/deploy/blame
	kill "$SERVER"
	echo >&"${HOLDER[1]}"
	wait "$slow"
	wait "$SERVER"
	SERVER=
	expect "$(changes deploy)" 'created modified'
}

test_a_port_that_is_taken_or_wrong_is_an_error() {
	start_server
	run 2 serve --port "$PORT"
	expect_in "$ERR" "cannot listen on 127.0.0.1:$PORT"
	run 2 serve --port 65536
	expect_not_in "$(ldd "$(command -v skilltrail)")" microhttpd
}
