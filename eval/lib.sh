# shellcheck shell=bash
# What each benchmark starts with: its arguments, and a home of its own.
set -euo pipefail
export LC_ALL=C

if [ $# != 2 ]; then
	echo "usage: $0 SKILLTRAIL DATA" >&2
	exit 2
fi
program=$(realpath "$1")
export DATA=$2
scratch=$(mktemp -d)
home=$scratch/home
export ROOT=$home/.agents/skills
trap 'rm -rf "$scratch"' EXIT

skilltrail() {
	env -i HOME="$home" "$program" "$@"
}

fresh_home() {
	rm -rf "$home"
	mkdir -p "$ROOT"
}

# usage: write_event PATH
write_event() {
	jq -cn --arg path "$1" '{type: "write", session: "s", $path}'
}
