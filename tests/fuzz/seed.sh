#!/bin/bash
# usage: tests/fuzz/seed.sh TARGET DIR
# Fills DIR with the target's seeds: pieces of the fixtures, each line of
# inputs/TARGET.txt with its backslashes read as by printf, and the files in
# inputs/TARGET/.
set -euo pipefail
shopt -s nullglob

here=$(cd "$(dirname "$0")" && pwd)
fixtures=$here/../../fixtures
target=$1 out=$2 count=0
mkdir -p "$out"

# usage: pieces DELIMITER FORMAT
pieces() {
	local piece
	while IFS= read -r -d "$1" piece; do
		count=$((count + 1))
		# shellcheck disable=SC2059 # the caller's format
		printf "$2" "$piece" >"$out/seed$count"
	done
}

# A few records at a time, since a short input is quick to run.
records() {
	split -l 4 - "$out/records"
}

# usage: strings FILTER FILE...
strings() {
	pieces '' %s < <(jq -nj "[inputs | $1 | strings] | unique[] + ([0] | implode)" "${@:2}")
}

case $target in
claude-code | codex | copilot | gemini | pi | qwen)
	cp "$fixtures/$target"/*.jsonl "$out"
	records < <(cat "$fixtures/$target"/*.jsonl)
	;;
openclaw)
	cp "$fixtures"/openclaw/*.jsonl "$out"
	records < <(jq -c '{position: 1, session: "s", cwd: "/home/dev", event_json: tojson}' "$fixtures"/openclaw/*.jsonl)
	;;
opencode)
	records < <(sqlite3 :memory: ".read '$fixtures/opencode/lantern.sql'" \
		"SELECT json_object('id', id, 'data', data, 'session', session_id,
		'cwd', '/home/dev', 'role', iif(rowid % 4, 'assistant', 'user')) FROM part")
	;;
json) pieces $'\n' %s <"$fixtures/pi/lantern.jsonl" ;;
shell) strings '.. | .command?, .cmd?' "$fixtures"/{claude-code,codex,gemini,pi}/*.jsonl ;;
markup | fingerprint | anchors)
	strings '.. | .text?, .content?' "$fixtures"/{claude-code,codex,gemini,pi}/*.jsonl
	;;
frontmatter | yaml)
	strings '.. | select(strings | test("^.?---"))' "$fixtures/discovery/codex.jsonl"
	cp "$fixtures"/oolong/*.md "$out"
	;;
routes) pieces $'\n' %b < <(cut -c 3- "$fixtures/routes.txt") ;;
diff)
	for old in "$fixtures"/oolong/*.md; do
		printf '%s\n\f%s' "$(<"$old")" "$(<"$fixtures/oolong/v4.md")" >"$out/${old##*/}"
	done
	;;
esac

[ ! -e "$here/inputs/$target.txt" ] || pieces $'\n' %b <"$here/inputs/$target.txt"
for file in "$here/inputs/$target"/*; do
	cp "$file" "$out"
done
