# shellcheck shell=bash
# The session in which several harnesses write the lantern-care skill.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

export SIGN_OFF='End every guide with a line that names who last checked it.'
export WICKS='The spare wicks hang behind the shed door.'

# usage: begin HARNESS FIXTURE
begin() {
	local style=~/.$1/skills/house-style
	use_transcript "$1" "$(jq -rn 'input | .sessionId // .data.sessionId // .id' "$FIXTURES/$1/$2.jsonl")"
	LANTERN=$PROJECT/.$1/skills/lantern-care/SKILL.md
	WRITES='"toolName":"(write|edit)"'
	case $1 in
	copilot)
		LANTERN=$PROJECT/.github/skills/lantern-care/SKILL.md
		WRITES='"content":"(Created file|File .* updated)'
		;;
	gemini)
		WRITES='"name":"(write_file|replace)".*"status":"success"'
		printf %s "$PROJECT" >~/.gemini/tmp/proj/.project_root
		;;
	openclaw)
		LANTERN=$PROJECT/skills/lantern-care/SKILL.md
		json '"agents":{"defaults":{"workspace":%s}}' "$PROJECT" >~/.openclaw/openclaw.json
		;;
	pi) style=~/.pi/agent/skills/house-style ;;
	qwen) WRITES='"name":"(write_file|edit)","response"' ;;
	esac
	mkdir -p "$style"
	printf '%s\n' --- 'name: house-style' 'description: House style for care guides.' \
		--- '' '# House style' '' "$SIGN_OFF" >"$style/SKILL.md"
}

# usage: expect_lantern VERSIONS
# The true origin of every line, and the session as writer of every version.
expect_lantern() {
	# shellcheck disable=SC2016 # for jq
	expect "$(ask_attributed '.lines[7:][] | .line as $n | .origins[] |
		"\($n) \(.kind) \(.locator) \(.link) \(.evidence)"' blame lantern-care)" \
		"$(printf '%s strong recorded\n' '8 user prompt' \
			'9 web http://127.0.0.1:8399/lantern' \
			"10 file $PROJECT/notes.txt" '11 skill house-style@1')"
	expect "$(origins lantern-care 3)" ''
	expect "$(ask '[.versions[].writer | "\(.harness) \(.session)"] |
		"\(length) \(unique | join(", "))"' log lantern-care)" "$1 $HARNESS $SESSION"
	expect "$(ask '.uses[] | "\(.harness) \(.session) \(.version) \(.basis)"' uses house-style)" \
		"$HARNESS $SESSION 1 text"
	expect "$(ask '[.readers[] | .unknown, .unreadable] | add' status)" 0
	run 0 verify
}

# usage: play CLOCK BARRIER
play() {
	replay "$HARNESS/lantern" "$1" "$2" "$WRITES" "$LANTERN" "$FIXTURES"/lantern/v[12].md
}
