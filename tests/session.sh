# shellcheck shell=bash
# Plays the part of Claude Code or Codex: replays a fixture, or makes up a
# session whose calls are really carried out.

export PROJECT=$HOME/proj
export SKILL=$ROOT/demo/SKILL.md
export HARNESS='' SESSION='' TRANSCRIPT='' CALL=''
CALLS=0 STAMP=''

now_ms() {
	echo $((${EPOCHREALTIME/./} / 1000))
}

# Sets STAMP to the present, or to the milliseconds in AT.
stamp() {
	local ms=${AT:-$((${EPOCHREALTIME/./} / 1000))}
	printf -v STAMP '%(%FT%T)T.%03dZ' $((ms / 1000)) $((ms % 1000))
}

# Files are stamped by a coarse clock. This puts two acts in different ticks.
next_tick() {
	sleep 0.03
}

# usage: record FORMAT [TEXT...]
# Appends an object with these fields. Each %s is a text, as a JSON string.
record() {
	local format=$1 text head='' values=()
	shift
	for text; do
		quote "$text"
		values+=("$JSON")
	done
	stamp
	[[ $HARNESS != @(claude-code|qwen) ]] ||
		head="\"sessionId\":\"$SESSION\",\"cwd\":\"$PROJECT\","
	# shellcheck disable=SC2059 # the caller's format
	printf "{\"timestamp\":\"$STAMP\",%s$format}\n" "$head" "${values[@]}" \
		>>"$TRANSCRIPT"
}

# usage: use_transcript HARNESS SESSION [SUBAGENT]
use_transcript() {
	HARNESS=$1 SESSION=$2
	case $1 in
	codex) TRANSCRIPT=~/.codex/sessions/2026/12/25/rollout-${3:-$2}.jsonl ;;
	gemini) TRANSCRIPT=~/.gemini/tmp/proj/chats/${3:+$2/}${3:-session-$2}.jsonl ;;
	copilot) TRANSCRIPT=~/.copilot/session-state/$2/events.jsonl ;;
	qwen)
		TRANSCRIPT=~/.qwen/projects/proj/chats/$2.jsonl
		[ -z "${3:-}" ] || TRANSCRIPT=~/.qwen/projects/proj/subagents/$2/agent-$3.jsonl
		;;
	openclaw) TRANSCRIPT=~/.openclaw/agents/main/sessions/$2.jsonl ;;
	pi) TRANSCRIPT=~/.pi/agent/sessions/--proj--/$2.jsonl ;;
	*) TRANSCRIPT=~/.claude/projects/proj/$2${3:+/subagents/agent-$3}.jsonl ;;
	esac
	mkdir -p "${TRANSCRIPT%/*}" "$PROJECT" "$ROOT"
}

# usage: session HARNESS SESSION
# Starts the session, or goes back to it.
session() {
	use_transcript "$@"
	if [ "$1" = codex ] && [ ! -e "$TRANSCRIPT" ]; then
		record '"type":"session_meta","payload":{"id":%s,"cwd":%s}' \
			"$2" "$PROJECT"
	fi
}

# usage: prompt TEXT [FIELDS]
prompt() {
	if [ "$HARNESS" = codex ]; then
		item '"type":"UserMessage","content":[{"type":"text","text":%s}]' "$1"
	else
		record '"type":"user",'"${2:+$2,}"'"message":{"content":%s}' "$1"
	fi
}

# usage: item FORMAT [TEXT...]
item() {
	record '"type":"event_msg","payload":{"type":"item_completed","item":{'"$1}}" \
		"${@:2}"
}

# usage: call TOOL FORMAT [TEXT...]
# Claude Code's record of a call. The format gives the fields of its input.
call() {
	CALL=call$((++CALLS))
	record '"type":"assistant","message":{"content":[{"type":"tool_use","id":%s,"name":%s,"input":{'"$2}}]}" \
		"$CALL" "$1" "${@:3}"
}

# usage: result TEXT [PART_FIELDS [RECORD_FIELDS]]
result() {
	record '"type":"user",'"${3:+$3,}"'"message":{"content":[{'"${2:+$2,}"'"type":"tool_result","tool_use_id":%s,"content":%s}]}' \
		"$CALL" "$1"
}

# usage: shell_call COMMAND
shell_call() {
	if [ "$HARNESS" = codex ]; then
		CALL=call$((++CALLS))
		quote "$1"
		record '"type":"response_item","payload":{"type":"custom_tool_call","name":"exec","call_id":%s,"input":%s}' \
			"$CALL" "text(await tools.exec_command({cmd: $JSON}));"
	else
		call Bash '"command":%s' "$1"
	fi
}

# usage: shell_result COMMAND OUTPUT
shell_result() {
	if [ "$HARNESS" = codex ]; then
		item '"type":"CommandExecution","id":%s,"command":["bash","-lc",%s],"cwd":%s,"status":"completed","aggregated_output":%s' \
			"exec-$CALL" "$1" "file://$PROJECT" "$2"
		record '"type":"response_item","payload":{"type":"custom_tool_call_output","call_id":%s,"output":%s}' \
			"$CALL" $'Script completed\nWall time 0.1 seconds\nOutput:\n'"$2"
	else
		result "$2"
	fi
}

# usage: page NAME TEXT
# What curl gives for any URL that ends in the name.
page() {
	mkdir -p "$TMPDIR/web"
	printf '%s\n' "$2" >"$TMPDIR/web/$1"
}

# Stands in for the program, so that no test opens a socket.
curl() {
	local word name='' out='' last=''
	for word; do
		[ "$last" != -o ] || out=$word
		[[ $word != http*://* ]] || name=${word%%[?#]*}
		last=$word
	done
	if [ -n "$out" ]; then
		cat "$TMPDIR/web/${name##*/}" >"$out"
	else
		cat "$TMPDIR/web/${name##*/}"
	fi
}

carry_out() {
	(cd "$PROJECT" && eval "$1")
}

# usage: shell COMMAND
# The session runs the command.
shell() {
	local output
	shell_call "$1"
	output=$(carry_out "$1")
	shell_result "$1" "$output"
	next_tick
}

# usage: fetch NAME TEXT
# The session reads https://docs.example/NAME.
fetch() {
	page "$1" "$2"
	shell "curl -s https://docs.example/$1"
}

# usage: write FILE LINE...
# The session writes a file whose given lines start at line 5.
write() {
	local file=$1 text
	shift
	printf -v text '%s\n' --- 'name: demo' 'description: For a test.' --- "$@"
	mkdir -p "${file%/*}"
	if [ "$HARNESS" = codex ]; then
		CALL=call$((++CALLS))
		record '"type":"response_item","payload":{"type":"custom_tool_call","name":"apply_patch","call_id":%s,"input":%s}' \
			"$CALL" "*** Add File: $file"$'\n+'"${text//$'\n'/$'\n+'}"
		printf %s "$text" >"$file"
		item '"type":"FileChange","id":%s,"status":"completed","changes":{%s:{"type":"add","content":%s}}' \
			"$CALL" "$file" "$text"
	else
		call Write '"file_path":%s,"content":%s' "$file" "$text"
		printf %s "$text" >"$file"
		result 'File created successfully'
	fi
	next_tick
}

# usage: edit FILE LINE
# Claude Code adds a line with its Edit tool.
edit() {
	call Edit '"file_path":%s,"old_string":"","new_string":%s' "$1" "$2"
	echo "$2" >>"$1"
	result 'The file has been updated successfully.'
	next_tick
}

# usage: replace FILE OLD NEW
# Claude Code replaces a string with its Edit tool.
replace() {
	local text
	text=$(<"$1")
	call Edit '"file_path":%s,"old_string":%s,"new_string":%s' "$@"
	printf '%s\n' "${text/"$2"/"$3"}" >"$1"
	result 'The file has been updated successfully.'
	next_tick
}

# usage: read_file FILE
# Claude Code reads it with its Read tool.
read_file() {
	call Read '"file_path":%s' "$1"
	result "$(<"$1")"
	next_tick
}

# usage: by_hand COMMAND
by_hand() {
	next_tick
	carry_out "$1"
	next_tick
}

# usage: make_demo [LINE...]
# A recorded skill at $SKILL.
# shellcheck disable=SC2120 # the lines are optional
make_demo() {
	make_skill "$ROOT/demo" "$@"
	run 0 sync
	next_tick
}

# usage: from_page NAME
# What origins prints for a copy from that page.
from_page() {
	echo "web https://docs.example/$1 strong recorded"
}

# usage: replay FIXTURE now|stale BARRIER [PATTERN FILE STATE...]
# Appends the fixture to the transcript, stamped now or as it was. Just before
# each record that matches the pattern, the file takes its next state. The
# barrier follows that record, and the last one. BEFORE_RESULT may name one for
# the moment between the write and its record.
replay() {
	local fixture=$1 clock=$2 barrier=$3 pattern=${4:-^$} file=${5:-} line
	local states=("${@:6}") n=0 wrote rest
	local -A stamps=()
	while IFS= read -r line; do
		wrote=false
		# Only Gemini CLI writes a record again, and that keeps its stamp.
		[ "$HARNESS" = gemini ] || stamps=()
		if [[ $line =~ $pattern ]]; then
			mkdir -p "${file%/*}"
			cat "${states[n++]}" >"$file"
			wrote=true
			${BEFORE_RESULT:-true}
		fi
		if [ "$clock" = now ]; then
			stamp
			rest=$line
			while [[ $rest =~ \"timestamp\":\"([^\"]*)(.*) ]]; do
				rest=${BASH_REMATCH[2]}
				: "${stamps[${BASH_REMATCH[1]}]:=$STAMP}"
				line=${line//"${BASH_REMATCH[1]}"/${stamps[${BASH_REMATCH[1]}]}}
			done
			line=${line//_at_ms\"/_at_ms_once\"}
		fi
		printf '%s\n' "${line//\/home\/dev/$HOME}" >>"$TRANSCRIPT"
		if $wrote; then
			$barrier
			next_tick
		fi
	done <"$FIXTURES/$fixture.jsonl"
	expect "$n" "${#states[@]}"
	$barrier
}

sync_now() {
	run 0 sync
}

# usage: seed_tea ROOT
seed_tea() {
	mkdir -p "$1/tea-basics"
	printf '%s\n' --- 'name: tea-basics' 'description: House rules for making tea.' \
		--- '# Tea basics' 'Warm the pot before adding any leaves.' \
		>"$1/tea-basics/SKILL.md"
}

# usage: expect_oolong STEPS VERSIONS PAGE_ORIGIN
# The true origin of every line, and the session as writer of every version.
expect_oolong() {
	local want=(
		'6 user prompt'
		"7 web $3"
		'8 skill tea-basics@1 strong recorded'
		"9 file $PROJECT/docs/kettle.txt strong recorded"
		'10 web http://127.0.0.1:8080/tips.txt strong recorded'
		'11 web http://127.0.0.1:8080/late.txt strong recorded'
	)
	# Line 6 is reworded in the last step, so its grades vary.
	# shellcheck disable=SC2016 # for jq
	expect "$(ask_attributed '.lines[] | .line as $n | .origins[] | "\($n) \(.kind) \(.locator)" +
		if $n == 6 then "" else " \(.link) \(.evidence)" end' blame oolong | uniq)" \
		"$(printf '%s\n' "${want[@]:0:$(($1 > 3 ? 6 : 5))}")"
	expect "$(ask '[.versions[].writer | "\(.harness) \(.session)"] |
		"\(length) \(unique | join(", "))"' log oolong)" "$2 $HARNESS $SESSION"
	run 0 verify
}

# usage: arrive_at_once FIXTURE FILE STATE
# The last state of the file and the whole transcript, with its old stamps.
arrive_at_once() {
	local text
	text=$(<"$FIXTURES/$1.jsonl")
	mkdir -p "${2%/*}"
	cat "$3" >"$2"
	printf '%s\n' "${text//\/home\/dev/$HOME}" >"$TRANSCRIPT"
	touch -r "$2" "$TRANSCRIPT"
}
