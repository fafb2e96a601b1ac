#!/bin/bash
# usage: eval/growth.sh SKILLTRAIL SHAPES
# Prints the CPU time of each command on inputs of one shape, and how it grew
# from a tenth of the size. SHAPES is a regular expression, or "." for all.
# BYTES is the larger size of the shapes that are texts. With SIZE, it runs
# that one size, and prints a step and its milliseconds on each line.
# shellcheck disable=SC2016 # Markdown, and commands that are never run

# shellcheck source=eval/lib.sh
. "$(dirname "$0")/lib.sh"

page=https://docs.example/page
skill=$ROOT/demo
steps=(read record diff blame trace report reach restore revoke)
TIMEFORMAT='%3U %3S'
declare -A cost

# usage: measure STEP COMMAND...
# Adds its milliseconds to the step, at the size in `n`.
measure() {
	local user kernel status=0
	{ time (ulimit -t 300 && cd "$home" && "${@:2}" >/dev/null 2>"$scratch/said"); } \
		2>"$scratch/time" || status=$?
	[ $status -le 1 ] || { echo "$*: status $status" | cat - "$scratch/said" >&2 && exit 1; }
	read -r user kernel <"$scratch/time"
	cost[$1$n]=$((${cost[$1$n]:-0} + 10#${user/./} + 10#${kernel/./}))
}

# usage: sentences COUNT [SEED]
sentences() {
	awk -v n="$1" -v seed="${2:-1}" 'BEGIN {
		srand(seed)
		while (n-- > 0) {
			for (i = 0; i < 56; i++)
				printf "%c", i % 7 == 6 ? 32 : 97 + int(rand() * 26)
			print "at once"
		}
	}'
}

# usage: repeat TEXT
repeat() {
	awk -v n="$n" -v text="$1" 'BEGIN { for (; n > 0; n -= length(text)) printf "%s", text }'
}

# usage: text SHAPE VERSION
# Prints about `n` bytes.
text() {
	case $1:$2 in
	prose:1 | reordered:1) sentences $((n / 64)) ;;
	prose:2) sentences $((n / 64)) | sed '0~3s/once/last/' ;;
	reordered:2) sentences $((n / 64)) | sort ;;
	rewritten:*) sentences $((n / 64)) "$2" ;;
	one-line:*) text prose "$2" | tr '\n' ' ' ;;
	tiny-lines:*) sentences $((n / 128)) "$2" | fold -w 1 ;;
	equal-lines:1) repeat 'Run `make deploy-all` with the deploy skill.\n' ;;
	equal-lines:2) text equal-lines 1 | sed '0~3s/Run/Try/' ;;
	one-word:*) repeat "a$2" ;;
	open-tags:*) repeat "<a b=\"$2<!--<script &#x" ;;
	open-links:*) repeat "[[$2](\`" ;;
	nested-escapes:*) repeat "\\\\\\\\$2&amp;amp;" ;;
	anchors:*) repeat "curl -$2 http://a.b/c.d/\$E_F@g.h " ;;
	esac
}

# usage: read_as SESSION LOCATOR <TEXT
read_as() {
	jq -cRs --arg session "$1" --arg locator "$2" \
		'{type: "source", $session, kind: "web", $locator, text: .}' >"$scratch/feed"
	measure read skilltrail feed "$scratch/feed"
}

# usage: save DIR <TEXT
save() {
	mkdir -p "$1"
	printf '%s\n' --- "name: ${1##*/}" 'description: A test.' --- | cat - /dev/fd/3 >"$1/SKILL.md"
} 3<&0

# usage: record PATH
record() {
	printf '{"type":"write","session":"s","path":"%s"}\n' "$1" >"$scratch/feed"
	measure record skilltrail feed "$scratch/feed"
}

# The same text is a page, a skill and an instruction file.
make_text() {
	local version
	for version in 1 2; do
		{ sentences 1 9 && text "$1" $version; } >"$home/AGENTS.md"
		read_as s $page <"$home/AGENTS.md"
		save "$skill" <"$home/AGENTS.md"
		record "$skill"
	done
}

# With `deep-files`, they lie 30 folders down.
make_files() {
	local version dir=$skill${1:-}
	mkdir -p "$dir"
	for version in 1 2; do
		sentences $((n - 1)) $version >"$scratch/lines"
		read_as s $page <"$scratch/lines"
		split -a 4 -l 1 "$scratch/lines" "$dir/"
		head -n 1 "$scratch/lines" | save "$skill"
		record "$skill"
	done
}

make_versions() {
	local line
	sentences "$n" >"$scratch/lines"
	read_as s $page <"$scratch/lines"
	head -n 20 "$scratch/lines" | save "$skill"
	while read -r line; do
		sed -i -e 5d -e "\$a$line" "$skill/SKILL.md"
		record "$skill"
	done <"$scratch/lines"
}

make_sources() {
	sentences "$n" >"$scratch/lines"
	jq -cR --arg page $page '{type: "source", session: "s", kind: "web",
		locator: "\($page)/\(input_line_number)", text: .}' "$scratch/lines" >"$scratch/feed"
	measure read skilltrail feed "$scratch/feed"
	sentences 1 | read_as s $page
	save "$skill" <"$scratch/lines"
	record "$skill"
}

# Each skill copies a line from the one before, in a session of its own.
make_hops() {
	local i line from='' to
	line=$(sentences 1)
	read_as s1 $page <<<"$line"
	for ((i = 1; i <= n; i++)); do
		to=$ROOT/s$i
		((i < n)) || to=$skill
		save "$to" <<<"$line"
		printf '{"type":"%s","session":"s%d",%s}\n' \
			${from:+source $i "\"kind\":\"skill\",\"locator\":\"$from\""} \
			write $i "\"path\":\"$to\"" >"$scratch/feed"
		measure record skilltrail feed "$scratch/feed"
		from=$to
	done
}

# usage: make_shell TEXT
make_shell() {
	mkdir -p "$home/.claude/projects/p"
	repeat "$1" | jq -cRs --arg cwd "$ROOT" '{type: "assistant", sessionId: "s", $cwd,
		timestamp: (now | todate), message: {content: [{type: "tool_use", id: "c",
		name: "Bash", input: {command: .}}]}}' >"$home/.claude/projects/p/s.jsonl"
	measure read skilltrail sync
}

ask_all() {
	measure diff skilltrail diff demo
	measure blame skilltrail blame demo
	measure trace skilltrail trace demo
	measure report skilltrail report
	truncate -c -s '<4000000' "$home/AGENTS.md" # just under its own limit
	printf '\n\nUse the `demo` skill.\n' >>"$home/AGENTS.md"
	measure reach skilltrail reach --harness codex
	measure restore skilltrail restore demo@1 --yes
	measure revoke skilltrail revoke $page --yes
	[ ! -e "$skill" ] || { echo "the skill was not revoked" >&2 && exit 1; }
}

# usage: row SHAPE SIZE COMMAND...
row() {
	local step small large
	[[ $1 =~ $DATA ]] || return 0
	cost=()
	for n in ${SIZE:-$(($2 / 10)) $2}; do
		fresh_home
		"${@:3}"
		[ ! -e "$skill" ] || ask_all
	done
	if [ -n "${SIZE:-}" ]; then
		for step in "${steps[@]}"; do
			[ -z "${cost[$step$SIZE]:-}" ] || echo "$step ${cost[$step$SIZE]}"
		done
		return
	fi
	printf '| %s | %s |' "$1" "$2"
	for step in "${steps[@]}"; do
		small=${cost[$step$(($2 / 10))]:-} large=${cost[$step$2]:-}
		printf ' %s |' "${large:+$large ×$(((large + small / 2) / (small ? small : 1)))}"
	done
	echo
}

# A pipeline's last command must keep its costs.
shopt -s lastpipe
bytes=${BYTES:-1000000}
if [ -z "${SIZE:-}" ]; then
	printf '| %s ' Shape Size "${steps[@]}" && echo '|'
	printf '|---%.0s' Shape Size "${steps[@]}" && echo '|'
fi
for shape in prose reordered rewritten one-line tiny-lines equal-lines one-word \
	open-tags open-links nested-escapes anchors; do
	row $shape "$bytes" make_text $shape
done
row files 10000 make_files
row deep-files 10000 make_files "$(printf '/d%.0s' {1..30})"
row versions 2000 make_versions
row sources 2000 make_sources
row hops 300 make_hops
row shell-nesting "$bytes" make_shell '$(("`{ '
row shell-loops "$bytes" make_shell 'for a in $a$a b c; do a=$a$a; cp $a $a; '
row shell-documents "$bytes" make_shell 'cat <<A <<B >>x\n'
row shell-pipes "$bytes" make_shell 'cat a b|tee -a c|cd d/../e;'
