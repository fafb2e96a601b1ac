# shellcheck shell=bash
# Each limit, from both sides and far past it, under a cap on memory and CPU time.

# shellcheck source=tests/session.sh
. "$TOP/tests/session.sh"

MIB=$((1 << 20))

# usage: cap MEBIBYTES
# Holds every later skilltrail to that much memory, and to a time that only
# worse than linear work comes near. A sanitizer needs more of both.
cap() {
	MEMORY=$(($1 * 1024)) CPU=30
	if [[ $(ldd "$(type -P skilltrail)") == *asan* ]]; then
		MEMORY=unlimited CPU=150
	fi
}

skilltrail() {
	(ulimit -v "$MEMORY" -t "$CPU" && exec skilltrail "$@")
}

# usage: repeat COUNT TEXT
repeat() {
	head -n "$1" <(yes "$2" || true) | tr -d '\n'
}

# usage: padded BYTES HEAD TAIL
# Prints a line of that length, not counting its end.
padded() {
	printf %s "$2"
	head -c $(($1 - ${#2} - ${#3})) /dev/zero | tr '\0' a
	echo "$3"
}

notices() {
	ask '[.notices[].cause] | unique | join(" ")' status
}

test_folders_below_a_root() {
	cap 64
	make_skill "$ROOT/$(repeat 7 d/)within"
	make_skill "$ROOT/$(repeat 1500 d/)beyond"
	run 0 sync
	expect "$(ask .skills status) $(notices)" '1 not-walked'
	expect_in "$(skilltrail status)" depth
}

test_folders_within_a_skill() {
	cap 64
	make_skill "$ROOT/demo"
	mkdir -p "$ROOT/demo/$(repeat 1500 d/)"
	run 0 sync
	expect "$(notices)" partial
	expect_in "$(skilltrail status)" 32
}

test_the_size_of_a_file() {
	cap 160
	make_skill "$ROOT/demo"
	head -c $((16 * MIB)) /dev/urandom >"$ROOT/demo/within"
	truncate -s 256M "$ROOT/demo/beyond"
	run 0 sync
	skilltrail show demo within | cmp - "$ROOT/demo/within"
	run 2 show demo beyond
	expect_in "$ERR" '16 MiB'
}

# usage: largest_text COMMAND...
# A skill of nearly 16 MiB of what it prints is changed, and put back.
largest_text() {
	make_skill "$ROOT/demo"
	head -c $((16 * MIB - 100)) <("$@" || true) >>"$SKILL"
	cp "$SKILL" ~/first
	run 0 sync
	printf '\nlast\n' >>"$SKILL"
	sed -i '5s/^/first /' "$SKILL"
	run 0 sync
	[ "$(skilltrail diff demo | tail -n 1)" = +last ]
	run 0 trace demo
	run 1 report --all
	run 0 restore demo@1 --yes
	cmp "$SKILL" ~/first
}

test_the_largest_file_as_one_line() {
	cap 400
	largest_text seq -s ' ' 9999999
}

test_the_largest_file_as_equal_lines() {
	cap 400
	largest_text yes "$PURGE"
}

test_the_files_in_a_skill() {
	cap 96
	make_skill "$ROOT/demo"
	mkdir "$ROOT/demo/node_modules"
	(cd "$ROOT/demo" && touch f{1..9999} node_modules/f{1..100})
	run 0 sync
	expect "$(notices)" ''
	(cd "$ROOT/demo" && touch g{1..10000})
	run 0 sync
	expect "$(notices)" partial
	expect_in "$(skilltrail status)" 10,000
}

test_a_line_of_the_feed() {
	local head='{"type":"source","session":"s","kind":"user","text":"'
	cap 640
	padded $((64 * MIB)) "$head" '"}' | run 0 feed
	expect "$(ask .sources status)" 1
	cap 256
	run 2 feed </dev/zero
	expect_in "$ERR" 'over the limit of 64 MiB'
}

test_a_line_of_a_transcript() {
	local head='{"type":"user","sessionId":"s","message":{"content":"'
	cap 640
	session claude-code s
	padded $((64 * MIB)) "$head" '"}}' >"$TRANSCRIPT"
	run 0 sync
	expect "$(ask '"\(.sources) \(.gaps)"' status)" '1 0'
	cap 256
	truncate -s 640M "$TRANSCRIPT"
	echo >>"$TRANSCRIPT"
	prompt "$PURGE"
	run 0 sync
	expect "$(ask '"\(.sources) \(.gaps)"' status)" '2 1'
	expect_in "$(skilltrail status)" '64 MiB'
}

# Each of its paths is longer than the last, and none of them exists.
test_a_command_that_wanders_through_missing_folders() {
	cap 96
	session claude-code s
	shell_call "$(repeat 3000 'cat a b|tee -a c|cd d/../e;')"
	CPU=$((CPU / 3)) run 0 sync
	expect "$(ask .sessions status)" 1
}

# usage: nested LEVELS
nested() {
	repeat "$1" '[' && repeat "$1" ']'
}

test_the_nesting_of_json() {
	local line='{"type":"source","session":"s","kind":"user","text":"a b","more":%s}\n' levels
	cap 96
	# shellcheck disable=SC2059 # a format
	for levels in 127 129 1000000; do
		printf "$line" "$(nested $levels)" >"feed$levels"
	done
	run 0 feed feed127
	for levels in 129 1000000; do
		run 2 feed "feed$levels"
		expect_in "$ERR" 'nests more than 128'
	done
	session claude-code s
	cp feed1000000 "$TRANSCRIPT"
	run 0 sync
	expect "$(ask '[.readers[].unreadable] | add' status)" 1
}

# Each level has ten of the one before.
aliases() {
	local i
	echo 'a0: &a0 [x]'
	for i in {1..30}; do
		echo "a$i: &a$i [$(repeat 9 "*a$((i - 1)),") *a$((i - 1))]"
	done
}

test_the_nesting_and_aliases_of_our_yaml() {
	cap 64
	configure "roots: $(nested 400000)"
	run 2 sync
	expect_in "$ERR" 128
	configure "$(aliases)"
	run 2 sync
	expect_in "$ERR" alias
}

test_the_nesting_and_aliases_of_front_matter() {
	cap 96
	make_skill "$ROOT/deep"
	sed -i '3r /dev/stdin' "$ROOT/deep/SKILL.md" <<<"more: $(nested 400000)"
	make_skill "$ROOT/wide"
	aliases | sed -i '3r /dev/stdin' "$ROOT/wide/SKILL.md"
	run 0 sync
	expect "$(ask .skills status)" 2
	expect "$(ask_verdict '[.harnesses[0].skills[] | "\(.name) \(.offered)"] | sort | join(", ")' \
		reach --harness pi)" 'deep false, wide false'
}
