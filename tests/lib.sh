# shellcheck shell=bash
# What every end-to-end test starts with. Any command that fails ends the test.
set -eEuo pipefail
shopt -s inherit_errexit

export ROOT=$HOME/.agents/skills
export STATE=$HOME/.local/state/skilltrail
export FIXTURES=$TOP/fixtures
export WATCH_LOG=$TMPDIR/watch.log
# A loaded machine must not make the hook give up on the watcher.
export SKILLTRAIL_WAIT=1000
export OUT='' ERR='' WATCHER='' ALSO_WITH=''

trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
trap end_test EXIT

end_test() {
	local status=$?
	if [ -n "$WATCHER" ] && ! stop_watcher; then
		echo "the watcher did not exit cleanly" >&2
		status=1
	fi
	if [ "$status" != 0 ] && [ "$status" != 77 ] && [ -e "$WATCH_LOG" ]; then
		tail -n 20 "$WATCH_LOG" | sed 's/^/watch: /' >&2
	fi
	exit "$status"
}

fail() {
	local i=0
	echo "$*" >&2
	while caller $i >&2; do
		i=$((i + 1))
	done
	exit 1
}

skip() {
	echo "$*"
	exit 77
}

# usage: run STATUS ARGUMENT...
# Runs skilltrail, requires that exit status, and sets OUT and ERR.
run() {
	local want=$1 got=0
	shift
	skilltrail "$@" >"$TMPDIR/out" 2>"$TMPDIR/err" || got=$?
	OUT=$(tr -d '\0' <"$TMPDIR/out") ERR=$(cat "$TMPDIR/err")
	[ "$got" = "$want" ] ||
		fail "skilltrail $*: status $got, not $want"$'\n'"$OUT"$'\n'"$ERR"
}

# usage: ask FILTER ARGUMENT...
# Prints what jq makes of a command's JSON.
ask() {
	local filter=$1
	shift
	skilltrail "$@" --json | jq -r "$filter"
}

# usage: expect ACTUAL EXPECTED
expect() {
	[ "$1" = "$2" ] || fail "expected:"$'\n'"$2"$'\n'"but got:"$'\n'"$1"
}

# usage: expect_in TEXT PART
expect_in() {
	[[ $1 == *"$2"* ]] || fail "expected '$2' in:"$'\n'"$1"
}

expect_not_in() {
	[[ $1 != *"$2"* ]] || fail "did not expect '$2' in:"$'\n'"$1"
}

# usage: start_watcher [WRAPPER...]
# Returns once the watcher has recorded what is on the disk.
# shellcheck disable=SC2120 # most tests need no wrapper
start_watcher() {
	# A test that has chosen its back end is not run again.
	echo "${SKILLTRAIL_BACKEND:+$ALSO_WITH}" >"$AGAIN"
	"$@" skilltrail watch >>"$WATCH_LOG" 2>&1 &
	WATCHER=$!
	until skilltrail status --json 2>/dev/null | jq -e -s '.[0].watching' >/dev/null; do
		kill -0 "$WATCHER" || fail "the watcher did not start"
	done
	[ "${SKILLTRAIL_BACKEND:-}" != fanotify ] || need_fanotify
}

need_fanotify() {
	local note
	note=$(ask '.backend_note // empty' status)
	[ -z "$note" ] || skip "$note"
}

need_sandbox() {
	bwrap --unshare-all --unshare-user --ro-bind / / --proc /proc \
		--size 4096 --tmpfs /tmp true 2>/dev/null ||
		skip 'bubblewrap is missing, or cannot make a sandbox here'
}

# Gives the home to an ordinary user, and sets AS_USER to a command that runs
# another as that user, with a copy of skilltrail that only root can change.
make_ordinary_user() {
	[ "$(id -u)" = 0 ] || skip 'only root can become another user'
	AS_USER=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	install -D -t "$TMPDIR/programs" "$(command -v skilltrail)"{,-hook}
	PATH=$TMPDIR/programs:$PATH
	chmod a+x "$HOME"/.. "$HOME"/../..
	chown -R 65534:65534 "$HOME"
	"${AS_USER[@]}" skilltrail --version >/dev/null ||
		skip 'another user cannot reach the folder for temporary files'
}

stop_watcher() {
	local pid=$WATCHER
	WATCHER=
	kill -CONT "$pid" && kill "$pid" && wait "$pid"
}

# A barrier on events and their attribution: unlike sync, it does not rescan.
settle() {
	local state
	while state=$(ask '"\(.watching) \(.backlog > 0)"' status 2>/dev/null) &&
		[ "$state" = 'true true' ]; do :; done
	expect "$state" 'true false'
}

# usage: configure LINE...
configure() {
	[[ $* != *backend:* ]] || unset SKILLTRAIL_BACKEND
	mkdir -p ~/.config/skilltrail
	printf '%s\n' "$@" >~/.config/skilltrail/config.yaml
}

# usage: make_skill DIR [LINE...]
# The given lines start at line 5.
make_skill() {
	local dir=$1
	shift
	mkdir -p "$dir"
	printf '%s\n' --- "name: ${dir##*/}" 'description: For a test.' --- "$@" \
		>"$dir/SKILL.md"
}

# usage: changes [SKILL]
# Prints the kind of each change, oldest first, on one line.
changes() {
	ask '[.versions[].change] | reverse | join(" ")' log "$@"
}

# usage: origins SKILL LINE [FILE]
# Prints "kind locator link evidence" for each origin of the line.
origins() {
	ask ".lines[$2 - 1].origins[] | \"\(.kind) \(.locator) \(.link) \(.evidence)\"" \
		blame "$1" "${@:3}"
}

# usage: writer SKILL[@N]
writer() {
	ask '.versions[0].writer | "\(.harness) \(.session)"' log "$1"
}

# usage: feed_source SESSION KIND LOCATOR TEXT
feed_source() {
	printf %s "$4" | jq -cRs --arg session "$1" --arg kind "$2" --arg locator "$3" \
		'{type: "source", $session, $kind, $locator, text: .}' | skilltrail feed
}

# usage: feed_write SESSION PATH
feed_write() {
	jq -cn --arg session "$1" --arg path "$2" '{type: "write", $session, $path}' |
		skilltrail feed
}
