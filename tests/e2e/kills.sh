# shellcheck shell=bash
# SIGKILL at random moments, for commands and for the watcher behind them.
# With SOAK the tests make 1,000 kills in all.

# shellcheck source=tests/change.sh
. "$TOP/tests/change.sh"
# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

SHIM=$(dirname "$(command -v skilltrail)")/tests/preload/fail.so
RANDOM=${SEED:-1}
KILLS=0 STATUS=0 PROMISED='' SENTENCE=''

# A moment is a count of changes to files, or of milliseconds. Each range grows
# after a kill and shrinks after a miss, so that on any machine it comes to
# span the whole of the work.
declare -A RANGE=([change]=60 [clock]=60)

# usage: tally UNIT STATUS
tally() {
	case $2 in
	137) KILLS=$((KILLS + 1)) RANGE[$1]=$((RANGE[$1] * 11 / 10 + 1)) ;;
	0) RANGE[$1]=$((RANGE[$1] * 7 / 10 + 1)) ;;
	*) fail "status $2: $(cat "$TMPDIR/said")" ;;
	esac
}

# usage: killed_at_change N ARGUMENT...
# Becomes skilltrail, which dies halfway through its Nth change to a file.
killed_at_change() {
	exec env LD_PRELOAD="$SHIM" ASAN_OPTIONS="$ASAN_OPTIONS:verify_asan_link_order=0" \
		FAIL_HOW=kill FAIL_AT="$1" FAIL_BELOW="${BELOW:-$HOME}" skilltrail "${@:2}"
}

seconds() {
	printf '%d.%03d' $(($1 / 1000)) $(($1 % 1000))
}

# usage: kill_command UNIT MOMENT ARGUMENT...
kill_command() {
	STATUS=0
	if [ "$1" = change ]; then
		(killed_at_change "${@:2}") || STATUS=$?
	else
		timeout --foreground --preserve-status -s KILL "$(seconds "$2")" \
			skilltrail "${@:3}" || STATUS=$?
	fi >"$TMPDIR/said" 2>&1
	tally "$1" "$STATUS"
}

watcher_lives() {
	[[ " $(jobs -rp | xargs) " == *" $WATCHER "* ]]
}

# usage: kill_watcher_under UNIT MOMENT ARGUMENT...
# The command must outlive the watcher and succeed. MEANWHILE may name work to
# do before it, while the watcher looks on.
kill_watcher_under() {
	local command status=0 at=$2
	[ "$1" = change ] || at=1000000
	killed_at_change "$at" watch >>"$WATCH_LOG" 2>&1 &
	WATCHER=$!
	until [[ $(skilltrail status --json) == *'"watching":true'* ]] || ! watcher_lives; do
		:
	done
	${MEANWHILE:-true}
	skilltrail "${@:3}" >"$TMPDIR/said" 2>&1 &
	command=$!
	if [ "$1" = change ]; then wait $command || true; else sleep "$(seconds "$2")"; fi
	! watcher_lives || kill -KILL "$WATCHER" || true
	wait "$WATCHER" || status=$?
	WATCHER='' STATUS=0 KILLS=$((KILLS + 1))
	expect $status 137
	wait $command || fail "${*:3}: $(cat "$TMPDIR/said")"
}

# usage: endanger ARGUMENT...
# Runs the command, kills it or its watcher, and sets STATUS to its own.
endanger() {
	local units=(change change clock) victims=(command command watcher_under)
	local unit=${units[RANDOM % 3]} victim=${victims[RANDOM % 3]} moment
	moment=$((1 + RANDOM % RANGE[$unit]))
	echo "after $KILLS kills: $victim at $unit $moment: $*"
	[ "$victim" != command ] || ${MEANWHILE:-true}
	"kill_$victim" "$unit" "$moment" "$@" 2> >(sed /Killed/d >&2)
	run 0 verify ${PROMISED:+--head "$PROMISED"}
	[ "$STATUS" != 0 ] || PROMISED=$(ask .hash head)
}

# usage: more_kills QUICK SOAK
more_kills() {
	local long=${SOAK:+$2}
	[ "$KILLS" -lt "${long:-$1}" ]
}

# Recovery is itself killed, until it gets through.
recover() {
	endanger sync
	while [ "$STATUS" != 0 ]; do
		endanger sync
	done
	expect "$(ask .unfinished status)" null
}

# No version repeats the one before it, and no other entry repeats any, but
# that a source may be revoked anew.
expect_nothing_twice() {
	expect "$(sql "SELECT seq FROM (SELECT seq, version, body ->> 'tree' AS tree,
		lag(body ->> 'tree') OVER w AS last, row_number() OVER w AS n FROM entry
		WHERE type = 'version' WINDOW w AS (PARTITION BY skill ORDER BY seq))
		WHERE tree = last OR version != n")" ''
	expect "$(sql "SELECT type, group_concat(seq), body FROM entry
		WHERE type NOT IN ('version', 'gap') AND body ->> 'revocation' IS NOT 0
		GROUP BY type, skill, version, body HAVING count(*) > 1")" ''
}

# Sets SENTENCE to words that no other has.
invent() {
	local letters=bdfgklmnprtvz vowels=aeiou i
	SENTENCE=Then
	for ((i = 0; i < 36; i++)); do
		((i % 4)) || SENTENCE+=' '
		SENTENCE+=${letters:RANDOM % 13:1}${vowels:RANDOM % 5:1}
	done
}

# The session copies a new page into one of three skills.
PAGES=(0 0 0)
copy_a_page() {
	local n=$((RANDOM % 3))
	invent
	fetch "s$n-$((++PAGES[n]))" "$SENTENCE"
	edit "$ROOT/s$n/SKILL.md" "$SENTENCE"
	((RANDOM % 3)) || by_hand "seq $RANDOM >$ROOT/s$n/numbers"
}

test_while_recording() {
	local n file
	session claude-code long
	for n in 0 1 2; do
		make_skill "$ROOT/s$n"
	done
	run 0 sync
	while more_kills 12 400; do
		MEANWHILE=copy_a_page endanger sync
		[ "$STATUS" = 0 ] || continue
		for file in "$ROOT"/*/*; do
			expect_stored "${file%/*}" "$file" 2>/dev/null
		done
	done
	run 0 sync
	expect_nothing_twice
	expect "$(ask .sources status)" $((PAGES[0] + PAGES[1] + PAGES[2]))
	for n in 0 1 2; do
		expect "$(ask '.lines[4:][].origins[] | "\(.locator) \(.evidence)"' blame "s$n")" \
			"$(seq -f "https://docs.example/s$n-%.0f recorded" "${PAGES[n]}")"
	done
}

# usage: fill_skill N
# Each N gives other files, contents, modes and links.
fill_skill() {
	rm -rf "${SKILL%/*}"/{lib*,run}
	make_skill "${SKILL%/*}" "Take step $1."
	mkdir -p "${SKILL%/*}/lib$1/deep"
	(cd "${SKILL%/*}" && seq "${1}000" | tee script "lib$1/deep/a" >"lib$1/b" &&
		chmod "7${1}4" script && ln -s "lib$1/b" run)
}

restores() {
	ask '[.versions[] | select(.writer.harness == "skilltrail")] | length' log
}

test_while_restoring() {
	local demo=${SKILL%/*} n before count=0 pictures=()
	mkdir -p "$demo/.git"
	echo 'Never recorded, so never to be touched.' >"$demo/.git/HEAD"
	for n in 1 2 3; do
		fill_skill $n
		run 0 sync
		pictures[n]=$(picture "$ROOT")
	done
	while more_kills 12 300; do
		n=$((1 + RANDOM % 3))
		echo "Work that is not yet recorded, $KILLS $RANDOM." | tee "$demo/work" >~/work
		before=$(picture "$ROOT")
		endanger restore "demo@$n" --yes
		[ "$STATUS" != 0 ] || expect "$(picture "$ROOT")" "${pictures[n]}"
		recover
		if [ "$(picture "$ROOT")" != "$before" ]; then
			expect "$(picture "$ROOT")" "${pictures[n]}"
			skilltrail show "demo@$(($(ask .versions status) - 1))" work 2>/dev/null |
				cmp - ~/work
			count=$((count + 1))
		fi
		expect "$(restores)" $count
	done
	expect_nothing_twice
}

in_force() {
	ask '.revocations[].id' status
}

revoke_and_undo() {
	local name before after id
	feed_source s web https://bad.example/ "$PURGE"
	for name in one two three; do
		make_skill "$ROOT/$name" "$PURGE"
		mkdir -p "$ROOT/$name/.git/empty"
		seq 5000 | tee "$ROOT/$name/.git/unrecorded" >"$ROOT/$name/data"
		feed_write s "$ROOT/$name/SKILL.md"
	done
	make_skill "$ROOT/clean" "$LABEL"
	ln -s one "$ROOT/alias"
	before=$(picture "$ROOT")
	after=$(grep -E ' \.(/clean.*| )$' <<<"$before")
	run 0 sync
	while id=$(in_force) && { [ -n "$id" ] || more_kills 8 150; }; do
		if [ -z "$id" ]; then
			endanger revoke https://bad.example/ --yes
		else
			endanger revoke --undo "$id" --yes
		fi
		[ "$STATUS" != 0 ] || [ "$(in_force)" != "$id" ] || fail 'it did nothing'
		recover
		case $(in_force | wc -l) in
		0) expect "$(picture "$ROOT")" "$before" && run 0 resolve two ;;
		1) expect "$(picture "$ROOT")" "$after" && run 1 resolve two ;;
		*) fail 'it was revoked twice' ;;
		esac
	done
	expect_nothing_twice
}

test_while_revoking() {
	revoke_and_undo
}

# Here a move is a copy and a removal.
test_while_revoking_across_file_systems() {
	state_elsewhere
	BELOW=/ revoke_and_undo
}
