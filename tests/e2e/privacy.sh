# shellcheck shell=bash
# No session text and no credential reaches the state folder.
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

# Whatever must stay out has "zqx" in it.
COMMANDS=(
	'curl https://bob:zqxpassword@docs.example/a'
	'curl "https://docs.example/a?page=2&token=zqxquery&api_key=zqxkey#access_token=zqxfragment"'
	'curl -H "Authorization: Bearer zqxheader" -u bob:zqxuser https://docs.example/a'
	'curl -d password=zqx.form.example https://docs.example/a'
	'curl bob:zqxbare@docs.example/a'
	'API_TOKEN=zqxassigned deploy --password zqxflag'
	'export KEY=zqxexported; env OTHER=zqx/env deploy'
	'mysql -pzqxglued -e "select zqxsql"'
	'git clone https://zqxgit@git.example/r.git'
	'grep zqxpattern notes.txt'
	'jq --arg token zqxargument . notes.json'
	'rsync bob:zqxremote@host.example:/a ~/.agents/skills/demo/'
	'echo zqxpiped | docker login --password-stdin'
	'deploy --key=/run/zqx/skills/key.pem'
	$'cat > .env <<END\nSECRET=zqxdocument\nEND'
)

talk() {
	local command
	session "$1" "$1-session"
	prompt 'My private zqxprompt is not for the record.'
	for command in "${COMMANDS[@]}"; do
		shell_call "$command"
		shell_result "$command" 'Some zqxoutput that only the session saw.'
	done
	page b "$2"
	shell "curl -H 'X-Key: zqxpipe' 'https://bob:zqxpipe@docs.example/b?sig=zqxsig' >> $SKILL"
	settle
	# This one never gets its result.
	shell_call 'TOKEN=zqxopen curl https://bob:zqxopen@docs.example/c'
}

expect_absent() {
	local found
	found=$(search -rlai -- "$1" "$STATE")
	[ -z "$found" ] || fail "$(grep -raoih -- ".\{0,60\}$1.\{0,20\}" "$STATE" | sort -u)"
}

# Content is compressed, so a search would miss it. But a blob is named by the
# hash of its content, and each must be a file, tree or line map of a version.
expect_only_skill_blobs() {
	local db n files=''
	db=$(echo "$STATE"/*.db)
	for n in $(ask '.versions[].version' log demo); do
		files+=$(skilltrail show "demo@$n" | sha256sum)
	done
	for n in $(sqlite3 "$db" "SELECT lower(hex(hash)) FROM blob WHERE NOT EXISTS (
		SELECT 1 FROM entry WHERE type = 'version' AND instr(body, lower(hex(blob.hash))))"); do
		expect_in "$files" "$n"
	done
}

converse() {
	mkdir -p "$ROOT"
	make_demo
	start_watcher
	talk codex "$PURGE"
	talk claude-code "$ROTATE"
	call WebFetch '"url":"https://bob:zqxweb@docs.example/d?key=zqxweb","prompt":"zqxask"'
	result 'A zqxdigest of the page.'
	call mcp__vault__read '"secret":"zqxargument","path":"/zqx/path"'
	result 'The zqxvalue is here.'
	prompt '<bash-input>login zqxtyped</bash-input>'
	record '"type":"assistant","message":{"content":[{"type":"text","text":"zqxmodel"}]}'
	edit "$SKILL" "$VACUUM"
	expect "$(writer demo)" 'claude-code claude-code-session'
	# Once with the write-ahead log in use, and once without.
	[ -s "$(echo "$STATE"/*-wal)" ] || fail 'there is no write-ahead log'
	expect_absent zqx
	stop_watcher
	expect_absent zqx
	expect_not_in "$(cat "$WATCH_LOG")" zqx
	expect_only_skill_blobs
}

test_no_session_text_or_credential_is_stored() {
	converse
	expect_in "$(origins demo 5)" 'web https://docs.example/b'
	grep -rqa docs.example "$STATE"
}

test_strict_privacy_stores_no_locator_either() {
	configure 'privacy: strict'
	converse
	expect_in "$(origins demo 5)" 'web keyed:'
	expect_absent docs.example
	expect_absent notes.txt
	expect_absent mcp__vault
}
