# shellcheck shell=bash
# Shared by the tests of the commands that change skills.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"

# usage: picture DIR
# Prints the type, mode, link and content of all that is in it.
picture() {
	(cd "$1" && find . -printf '%y %m %p %l\n' | sort &&
		find . -type f -exec sha256sum {} + | sort)
}

# usage: in_both_ways FUNCTION
# Runs it without a watcher, and then in an emptied home with one.
in_both_ways() {
	"$1"
	chmod -R u+w ~
	find ~ -mindepth 1 -delete
	start_watcher
	"$1"
}

# Puts the state folder on another file system than the skills.
state_elsewhere() {
	if [ ! -w /dev/shm ] || [ "$(stat -c %d /dev/shm)" = "$(stat -c %d ~)" ]; then
		skip 'there is no second file system'
	fi
	XDG_STATE_HOME=$(mktemp -d -p /dev/shm)
	export XDG_STATE_HOME STATE=$XDG_STATE_HOME/skilltrail
	STORE=$STATE/store.db
	trap 'end_elsewhere' EXIT
}

end_elsewhere() {
	local status=$?
	[ -z "$WATCHER" ] || stop_watcher || status=1
	rm -rf "$XDG_STATE_HOME"
	end_test "$status"
}

# usage: cut_short CALL COUNT ARGUMENT...
# Kills skilltrail as it makes that system call for the COUNTth time. Fails if
# it ended before that.
cut_short() {
	local status=0
	ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -o /dev/null -e "trace=$1" \
		-e "inject=$1:signal=KILL:when=$2" skilltrail "${@:3}" >/dev/null || status=$?
	[ "$status" = 0 ] || [ "$status" = 137 ] || fail "status $status"
	[ "$status" = 137 ]
} 2>/dev/null

need_strace() {
	strace -o /dev/null true 2>/dev/null || skip 'strace cannot run here'
}
