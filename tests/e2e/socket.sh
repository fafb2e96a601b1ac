# shellcheck shell=bash
# shellcheck disable=SC2016 # for perl
# The watcher's socket: who is let in, and clients that stall or race.

# shellcheck source=tests/watcher.sh
. "$TOP/tests/watcher.sh"

CONNECT='use IO::Socket::UNIX; $SIG{PIPE} = "IGNORE"; chdir $ENV{STATE} or die;
	sub peer { IO::Socket::UNIX->new("control") or die "$!\n" }'

# usage: stall COUNT TEXT
# While that many clients have each sent the text and do nothing more, an edit
# must be recorded, and a query and a sync answered.
stall() {
	local before
	before=$(ask .versions status)
	perl -e "$CONNECT"'
		my @peers = map { my $s = peer(); syswrite $s, $ARGV[1]; $s } 1 .. $ARGV[0];
		exit(0 != system q(echo more >>"$FILE" && skilltrail status --json && skilltrail sync))
	' "$@" >"$TMPDIR/status"
	expect "$(jq -r '"\(.watching) \(.versions)"' "$TMPDIR/status")" "true $((before + 1))"
}

test_a_stalled_client_stalls_nobody() {
	watch_demo
	stall 1 ''
	stall 1 '{"do":"wa'
	stall 1 $'{"do":"feed","bytes":1000}\n{"type":'
}

test_more_stalled_clients_than_there_is_room_for_stall_nobody() {
	watch_demo
	stall 400 '{"do":"wa'
}

test_clients_that_never_read_their_replies_stall_nobody() {
	watch_demo
	stall 300 $'{"do":"wait"}\n'
	# This one asks until the replies have filled its socket.
	perl -e "$CONNECT"'
		my $s = peer();
		for (1 .. 2000) {
			syswrite $s, qq({"do":"wait"}\n) or last;
			select undef, undef, undef, 0.001;
		}
		exit(0 != system qw(skilltrail sync))'
}

test_a_client_that_talks_nonsense_is_hung_up_on() {
	local text
	watch_demo
	for text in $'nonsense\n' $'{"do":"feed","bytes":-1}\n' \
		$'{"do":"feed","bytes":999999999999}\n' "$(printf '%040000d' 0)"; do
		expect "$(perl -e "$CONNECT"'
			my $s = peer(); syswrite $s, shift; print <$s>' "$text")" ''
	done
	settle
}

test_another_user_is_refused_even_if_the_modes_let_them_in() {
	local ask='my $s = peer(); syswrite $s, qq({"do":"wait"}\n); print scalar <$s>'
	local other=(setpriv --reuid=65533 --regid=65533 --clear-groups)
	make_ordinary_user
	start_watcher "${AS_USER[@]}"
	expect_in "$("${AS_USER[@]}" perl -e "$CONNECT $ask")" backend
	chmod a+x ~/.local ~/.local/state "$STATE"
	expect "$("${other[@]}" perl -e "$CONNECT $ask" 2>&1 || true)" 'Permission denied'
	chmod a+rw "$STATE/control"
	expect "$("${other[@]}" perl -e "$CONNECT $ask" 2>&1)" ''
}

test_of_watchers_that_start_at_once_one_stays() {
	local pids=() pid status
	make_skill "$SKILL" old
	for _ in {1..5}; do
		skilltrail watch >>"$WATCH_LOG" 2>&1 &
		pids+=($!)
	done
	until WATCHER=$(ask_verdict '.pid // empty' status 2>/dev/null) && [ -n "$WATCHER" ]; do
		kill -0 "${pids[@]}" 2>/dev/null || fail 'no watcher stayed'
	done
	for pid in "${pids[@]}"; do
		[ "$pid" != "$WATCHER" ] || continue
		status=0
		wait "$pid" || status=$?
		expect "$status" 2
	done
	expect "$(grep -c 'already running' "$WATCH_LOG") $(changes)" '4 found'
}

# usage: keep_writing NAME ROUNDS
# Whatever a command has acknowledged must be in the record, under its writer.
keep_writing() {
	local round
	for ((round = 1; round <= $2; round++)); do
		make_skill ~/"$1" "round $round"
		mv ~/"$1/SKILL.md" "$ROOT/$1"
		if ((round % 2)); then
			skilltrail sync
		else
			feed_write "$1" "$ROOT/$1/SKILL.md"
			expect "$(writer "$1")" "feed $1"
		fi
		expect_stored "$1" "$ROOT/$1/SKILL.md"
	done
}

test_commands_race_a_watcher_that_comes_and_goes() {
	local name pids=() rounds=${SOAK:+200}
	: "${rounds:=6}"
	mkdir -p "$ROOT"/{a,b,c}
	run 0 sync
	for name in a b c; do
		(trap - EXIT && keep_writing "$name" "$rounds") &
		pids+=($!)
	done
	while kill -0 "${pids[@]}" 2>/dev/null; do
		start_watcher
		if ((RANDOM % 2)); then stop_watcher; else kill_watcher; fi
	done
	for name in "${pids[@]}"; do
		wait "$name"
	done
	expect "$(ask .versions status)" $((3 * rounds))
	run 0 verify
}

# A file that is held open keeps every one of them waiting.
test_one_more_waiting_client_than_there_is_room_for_is_hung_up_on() {
	[ "$SKILLTRAIL_BACKEND" != poll ] || skip 'polling does not see open files'
	configure 'max_delay: 10m'
	watch_demo
	kill -STOP "$WATCHER"
	perl -e "$CONNECT"'
		open my $file, ">>", $ENV{FILE} or die;
		syswrite $file, "more\n";
		my @peers = map { my $s = peer(); syswrite $s, qq({"do":"sync"}\n); $s } 1 .. 257;
		kill CONT => $ENV{WATCHER};
		sysread pop @peers, my $nothing, 1 and die "the last was answered\n";
		close $file;
		readline($_) =~ /backend/ or die "no answer\n" for @peers'
	expect_one_edit
}
