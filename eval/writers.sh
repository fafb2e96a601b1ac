#!/bin/bash
# usage: eval/writers.sh SKILLTRAIL TRIES
# How often a writer is still there to be identified. Needs root, for fanotify.
# shellcheck disable=SC2016 # for the inner shells

# shellcheck source=eval/lib.sh
. "$(dirname "$0")/lib.sh"

# usage: measure NAME COMMAND
measure() {
	local try
	for ((try = 0; try < DATA; try++)); do
		echo "$1 $try" >"$home/draft"
		env -i HOME="$home" FILE="$ROOT/demo/SKILL.md" CODEX_SESSION_ID=s \
			/bin/sh -c "$2"
		sleep 0.1
		skilltrail status >/dev/null
	done
	skilltrail log --json -n "$DATA" | jq -r --arg name "$1" '[.versions[].writer] |
		def count(f): map(select(f)) | length;
		"\($name): of \(length), pid \(count(.process.pid)), program \(
		count(.process.program)), session \(count(.session))"'
}

fresh_home
mkdir "$ROOT/demo"
echo text >"$ROOT/demo/SKILL.md"
env -i HOME="$home" "$program" watch >/dev/null 2>&1 &
trap 'kill $!; wait; rm -rf "$scratch"' EXIT
until skilltrail status 2>&1 | grep '^Watching'; do
	kill -0 $!
done
measure cp 'cp ~/draft "$FILE"'
measure mv 'mv ~/draft "$FILE"'
measure 'sed -i' 'sed -i "s/\$/x/" "$FILE"'
measure 'shell script' 'cat ~/draft >"$FILE"; /bin/true'
measure python3 '/usr/bin/python3 -c "import os; open(os.getenv(\"FILE\"), \"a\").write(\"x\")"'
