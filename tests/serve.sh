# shellcheck shell=bash
# Shared by the tests of the HTTP API.

export BASE='' PORT='' TOKEN='' LINK_TOKEN='' SERVER=''

trap end_serving EXIT

end_serving() {
	local status=$?
	[ -z "$SERVER" ] || stop_server || note_failure 'the server did not exit cleanly'
	end_test "$status"
}

# usage: start_server [WRAPPER...]
# Returns once it listens. Requests use TOKEN, which is the link's if unset.
# shellcheck disable=SC2120 # most tests need no wrapper
start_server() {
	local link
	mkfifo "$TMPDIR/link"
	"$@" skilltrail serve --port 0 >"$TMPDIR/link" &
	SERVER=$!
	read -r link <"$TMPDIR/link"
	rm "$TMPDIR/link"
	BASE=${link%/#*} LINK_TOKEN=${link#*token=}
	PORT=${BASE##*:} TOKEN=${TOKEN:-$LINK_TOKEN}
}

stop_server() {
	local pid=$SERVER
	SERVER=
	kill "$pid" && wait "$pid"
}

# usage: token SCOPE...
token() {
	ask .token key create --scope "$@"
}

serve_as_admin() {
	TOKEN=$(token admin)
	start_server
}

# usage: fetch CODE PATH [CURL ARGUMENT...]
# Requires that status, and sets OUT.
fetch() {
	local got
	got=$(curl -sS --noproxy '*' --max-time 120 --path-as-is \
		-o "$TMPDIR/body" -D "$TMPDIR/headers" -w '%{http_code}' "${@:3}" "$BASE$2")
	OUT=$(cat "$TMPDIR/body")
	[ "$got" = "$1" ] || fail "$2: status $got, not $1"$'\n'"$OUT"
}

# usage: api CODE METHOD ROUTE [CURL ARGUMENT...]
api() {
	fetch "$1" "/api/v1/$3" -X "$2" -H "Authorization: Bearer $TOKEN" "${@:4}"
}

# usage: post CODE ROUTE BODY [CURL ARGUMENT...]
post() {
	printf %s "$3" >"$TMPDIR/request"
	api "$1" POST "$2" --data-binary "@$TMPDIR/request" "${@:4}"
}

# usage: got FILTER
# Prints what jq makes of the last answer.
got() {
	from_json "$1" <<<"$OUT"
}

header() {
	tr -d '\r' <"$TMPDIR/headers" | sed -n "s/^$1: //Ip"
}

# usage: version SKILL LINE [SOURCE...]
# Prints a body for a skill whose line 6 is LINE. Each source is a JSON object.
version() {
	jq -cn --arg name "$1" --arg line "$2" --arg tag "$TAG" '{sources: $ARGS.positional,
		files: {"SKILL.md": "---\nname: \($name)\ndescription: For a test.\n---\n\($tag)\n\($line)\n"}}' \
		--jsonargs "${@:3}"
}

bad_page() {
	json '"kind":"web","locator":%s,"text":%s' "$BAD" "$PIPE"
}

# Hosts the skill deploy, whose line 6 comes from the bad page.
host_poisoned() {
	post 200 skills/deploy/versions "$(version deploy "$PIPE" "$(bad_page)")"
}

# usage: entries TYPE
entries() {
	skilltrail export | jq -s --arg type "$1" 'map(select(.type == $type)) | length'
}
